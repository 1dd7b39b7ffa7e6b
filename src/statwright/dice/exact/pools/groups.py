"""Sorts the dice of a sweep into groups, within which they are independent and alike.

Rerolls and explosions tie dice together only by how many there are of each kind. Given that three
of five dice were rerolled, two stayed and show in both pools, three show only in the first, and
three fresh dice only in the second. So the sweep starts from every such set of counts at once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import gcd
from typing import NamedTuple

from statwright.dice.exact.die_modifiers import fresh_die
from statwright.dice.exact.distribution import Distribution, certain, merge_cases
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    NoFastMethodError,
    PoolNode,
    RerolledPool,
    SourcePool,
)
from statwright.dice.exact.sums import add, add_copies
from statwright.dice.odds_budget import OddsBudget
from statwright.dice.pool import Pool
from statwright.language.nesting import stack_safe


class DiceGroup(NamedTuple):
    weights: dict[int, int]
    # What one of its dice adds to the number that has a digit for each pool's dice on a face.
    shown: int


class DiceGroups:
    """`start` has the ways for each number of dice in each group, whatever faces they then show.

    Each of its outcomes has one digit for each of the `groups`.
    """

    def __init__(self, work: OddsBudget, base: int, shown: Callable[[PoolNode, int], int]) -> None:
        """`shown` is a group's number, for a die that is in one pool and on one face."""
        self.work, self.base, self._shown = work, base, shown
        self.groups: list[DiceGroup] = []
        self.start = certain(0)
        self._rerolls: defaultdict[PoolNode, list[RerolledPool]] = defaultdict(list)
        self._units: dict[tuple[object, ...], int] = {}
        self._by_unit: dict[int, DiceGroup] = {}
        self._new_rolls: dict[tuple[PoolNode, Sequence[int]], Distribution] = {}

    def follow(self, pool: RerolledPool) -> None:
        """Every reroll must be followed before a source is added."""
        for part in self._joined_pools(pool.pools[0]):
            self._rerolls[part].append(pool)

    def add(self, source: SourcePool, shown: int) -> None:
        for alike in source.groups:
            if alike.rules or source in self._rerolls:
                one = self._one_die(source, alike)
            else:
                one = Distribution(
                    {self._add_group(alike.die.weights, shown): 1}, alike.die.denominator
                )
            self.start = add(self.work, add_copies(self.work, one, alike.count), self.start)

    def _joined_pools(self, pool: PoolNode) -> Iterator[PoolNode]:
        pending = [pool]
        while pending:
            self.work.spend(10)
            if not isinstance(part := pending.pop(), DerivedPool):
                yield part
            elif part.function == "pool":
                pending += part.pools
            else:
                raise NoFastMethodError

    def _one_die(self, source: SourcePool, alike: IdenticalDice) -> Distribution:
        fates = partial(self._group_odds, source, alike.faces)
        return alike.rules.summed(alike.steps, fates) if alike.rules else fates(alike.die)

    @stack_safe
    def _group_odds(
        self, pool: PoolNode, faces: Sequence[int] | None, die: Distribution
    ) -> Distribution:
        """The groups that gain from a die that is rolled into the pool, and from its rerolls."""
        kinds: defaultdict[tuple[int, tuple[PoolNode, ...]], dict[int, int]] = defaultdict(dict)
        for face, weight in die.weights.items():
            shown, stays_in, rolled_for = 0, [pool], list[PoolNode]()
            for each in stays_in:
                self.work.spend(15 + 5 * len(self._rerolls[each]))
                shown += self._shown(each, face)
                for later in self._rerolls[each]:
                    (rolled_for if faces and face in later.again else stays_in).append(later)
            kinds[shown, tuple(rolled_for)][face] = weight
        cases = []
        for (shown, pools), weights in kinds.items():
            case = Distribution(self._join_group(weights, shown), die.denominator)
            for each in pools:
                case = add(self.work, case, self._new_roll(each, faces or ()))
            cases.append(case)
        return self._merge_groups(merge_cases(self.work, cases))

    def _new_roll(self, pool: PoolNode, faces: Sequence[int]) -> Distribution:
        if (pool, faces) not in self._new_rolls:
            fresh = fresh_die(self.work, Pool(1, faces))
            self._new_rolls[pool, faces] = self._group_odds(pool, faces, fresh)
        return self._new_rolls[pool, faces]

    def _merge_groups(self, fates: Distribution) -> Distribution:
        """Fates that each end in one die, in the same pools, need only one group between them."""
        weights, mixed = {}, defaultdict[int, Counter[int]](Counter)
        for outcome, ways in fates.weights.items():
            if group := self._by_unit.get(outcome):
                self.work.spend(5 * len(group.weights))
                mixed[group.shown].update({face: w * ways for face, w in group.weights.items()})
            else:
                weights[outcome] = ways
        for shown, faces in mixed.items():
            weights |= self._join_group(faces, shown)
        return Distribution(weights, fates.denominator)

    def _join_group(self, weights: dict[int, int], shown: int) -> dict[int, int]:
        """One die in the group that has those odds. A die that nothing reads needs none."""
        if not shown:
            return {0: sum(weights.values())}
        self.work.spend(50 + 5 * len(weights))
        common = gcd(*weights.values())
        weights = {face: weight // common for face, weight in sorted(weights.items())}
        if (key := (shown, *weights.items())) not in self._units:
            self._units[key] = self._add_group(weights, shown)
        return {self._units[key]: common}

    def _add_group(self, weights: dict[int, int], shown: int) -> int:
        unit: int = self.base ** len(self.groups)
        self._by_unit[unit] = group = DiceGroup(weights, shown)
        self.groups.append(group)
        return unit
