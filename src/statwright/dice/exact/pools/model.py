"""The graph of pools that an expression reads. Two mentions of one roll are one object."""

from collections.abc import Callable, Iterator, Sequence, Set
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

from msgspec import Struct, structs

from statwright.dice.exact.die_modifiers import DieModifiers
from statwright.dice.exact.distribution import Distribution
from statwright.dice.pool import FixedModifier


class IdenticalDice(Struct, frozen=True):
    """Independent dice with the same odds. A plain number has no `faces` to be rerolled on.

    If they explode into further dice, `die` is a fresh roll, and `steps` are still to be applied.
    """

    die: Distribution
    count: int
    faces: Sequence[int] | None = None
    steps: Sequence[FixedModifier] = ()
    modifiers: DieModifiers | None = None

    def follow(self, gain: Callable[[Distribution], Distribution]) -> Distribution:
        """The `gain` of one die, and of each that it explodes into, added up."""
        return self.modifiers.total_gain(self.steps, gain) if self.modifiers else gain(self.die)


class SourcePool(Struct, eq=False):
    """Dice that are independent of all others. Only a `named` source can be read twice."""

    groups: list[IdenticalDice]
    # The values that a die may have, and the most dice that there can be.
    values: set[int]
    most: int
    named: bool = False


class DerivedPool(Struct, eq=False):
    """A function of pools that gives a pool."""

    function: str
    pools: tuple["PoolNode", ...]
    numbers: tuple[Any, ...]
    values: set[int]
    most: int


class RerolledPool(Struct, eq=False):
    """Its one pool, after each die that shows one of the values in `again` is rolled again."""

    pools: tuple["PoolNode"]
    again: Set[int]
    values: set[int]
    most: int


PoolNode: TypeAlias = SourcePool | DerivedPool | RerolledPool


class PoolTerm(Struct, eq=False):
    """A number read from pools: the sum of each die's `gains`, or else a function's result."""

    pools: tuple[PoolNode, ...]
    gains: dict[int, int] | None
    function: str
    numbers: tuple[Any, ...]
    # The index of each total that it is part of, and its coefficient there.
    adds_to: list[tuple[int, int]]


class LimitedReroll(Struct):
    """A reroll of at most some dice, which is solved once for each set of `new` dice.

    Only those rolls count that replace just as many of each kind, as the total at `place` tells.
    """

    new: SourcePool
    kinds: Sequence[IdenticalDice]
    most: int
    place: int

    def cases(self) -> Iterator[tuple[int, list[IdenticalDice]]]:
        """Each value of that total, with its new dice."""
        for chosen in combinations_with_replacement(range(len(self.kinds) + 1), self.most):
            counts = [chosen.count(kind) for kind in range(len(self.kinds))]
            total = sum([count * (self.most + 1) ** kind for kind, count in enumerate(counts)])
            pairs = zip(self.kinds, counts, strict=True)
            yield total, [structs.replace(kind, count=count) for kind, count in pairs if count]


def with_dependencies(pools: Sequence[PoolNode]) -> list[PoolNode]:
    """Those pools and all that they are made of, each once and after its parts."""
    if len(pools) == 1 and type(pools[0]) is SourcePool:
        return [*pools]
    found: dict[PoolNode, None] = {}
    pending = [*reversed(pools)]
    while pending:
        pool = pending[-1]
        if isinstance(pool, SourcePool) or not (new := [p for p in pool.pools if p not in found]):
            found[pending.pop()] = None
        else:
            pending += reversed(new)
    return [*found]


class NoFastMethodError(Exception):
    """No fast method applies, so the hands of a named roll or a call must be enumerated."""

    # The named roll to enumerate, where that is known.
    name: str | None = None


class VaryingValueError(Exception):
    """A plan needs a value that varies, so there must be one plan for each.

    `key` is a name or a node's id. `odds` is None for a reading of a named pool, which may not
    be independent of the rest.
    """

    def __init__(self, key: str | int, node: Any, odds: Distribution | None) -> None:
        self.key, self.node, self.odds = key, node, odds
