"""Where a program's regions and tables are, and what runs it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Protocol

from statwright.ir.builder import Builder, define
from statwright.ir.expressions import Expr, Odds, Region, Word, below, load, look_up, select

# A table of one entry for each way that the dice can fall is at most this long.
_FLAT_TABLE = 4_096
_THRESHOLD_STEPS = 2**30


class Machine(Protocol):
    """A program, with memory of its own. Only one thread may use it at a time."""

    def call(self, name: str, *arguments: int) -> int: ...

    def read(self, region: Region, size: int | None = None) -> Sequence[int]: ...

    def write(self, region: Region, words: Iterable[int]) -> None: ...


class Layout:
    """The regions that are listed lie together in that order. Others are placed as they are met."""

    def __init__(self, regions: Sequence[Region]) -> None:
        # Nothing is at address 0, so that it can stand for nobody.
        self.size = 1
        self._addresses: dict[Hashable, int] = {}
        self.tables: dict[int, tuple[int, ...]] = {}
        for each in regions:
            self.address(each)

    def address(self, thing: Region | tuple[int, ...]) -> int:
        """That of a region, or of a table of constants."""
        if (found := self._addresses.get(thing)) is None:
            found = self._addresses[thing] = self.size
            if isinstance(thing, Region):
                self.size += thing.size
            else:
                self.size += len(thing)
                self.tables[found] = thing
        return found


# Gives the expression that stands for a `draw` or a `below`.
Dice = Callable[[Expr], Word]


def at_random(roll: Expr) -> Word:
    """Each roll takes one value, with its chance."""
    if roll.op == "below":
        return Expr("random", roll.args, roll.low, roll.high)
    odds: Odds = roll.args[0]
    if (ways := sum(odds.weights)) <= _FLAT_TABLE:
        flat = (
            v for v, weight in zip(odds.values, odds.weights, strict=True) for _ in range(weight)
        )
        return look_up(tuple(flat), below(ways))
    return Expr("call", (_FROM_ALIASES, table(_aliases(odds)), len(odds.values)))


def table(words: Iterable[int]) -> Expr:
    """The address of these constants."""
    return Expr("address", (tuple(words),))


def _aliases(odds: Odds) -> list[int]:
    """Walker's method: for each of equal columns, a threshold and the values under and over it."""
    total, count = sum(odds.weights), len(odds.weights)
    heights = [weight * count for weight in odds.weights]
    columns = [(_THRESHOLD_STEPS, value, value) for value in odds.values]
    short = [n for n in range(count) if heights[n] < total]
    tall = [n for n in range(count) if heights[n] > total]
    while short:
        low, high = short.pop(), tall.pop()
        columns[low] = heights[low] * _THRESHOLD_STEPS // total, odds.values[low], odds.values[high]
        heights[high] -= total - heights[low]
        if heights[high] != total:
            (short if heights[high] < total else tall).append(high)
    return [word for column in columns for word in column]


def _from_aliases(code: Builder, columns: Expr, count: Expr) -> Word:
    column = code.let(columns + below(count) * 3)
    return select(below(_THRESHOLD_STEPS) < load(column), load(column, 1), load(column, 2))


_FROM_ALIASES = define(_from_aliases, 2)
