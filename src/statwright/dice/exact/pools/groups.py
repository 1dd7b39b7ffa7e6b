"""Sorts the dice of a sweep into groups, within which they are independent and alike.

Rerolls and explosions tie dice together only by how many there are of each kind. Given that three
of five dice were rerolled, two stayed and show in both pools, three show only in the first, and
three fresh dice only in the second. So the sweep starts from every such set of counts at once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import gcd
from typing import NamedTuple

from statwright.dice.exact.distribution import Distribution, certain
from statwright.dice.exact.pools.model import PoolNode, SourcePool
from statwright.dice.exact.pools.rerolls import RerollTracker
from statwright.dice.exact.sums import add, add_copies
from statwright.dice.odds_budget import OddsBudget


class DiceGroup(NamedTuple):
    weights: dict[int, int]
    # The pools that its dice are in, as a number with one digit for each pool.
    shown: int


class DiceGroups(RerollTracker):
    """`start` is the odds of how many dice are in each group, whatever faces they then show.

    Each of its outcomes has one digit for each of the `groups`.
    """

    def __init__(
        self,
        work: OddsBudget,
        base: int,
        shown: Callable[[PoolNode, int], int],
        pools: Sequence[PoolNode],
    ) -> None:
        """`shown` is a group's number, for a die that is in one pool and on one face."""
        super().__init__(work, shown, pools)
        self.base, self.start = base, certain(0)
        self.groups: list[DiceGroup] = []
        self._units: dict[tuple[object, ...], int] = {}
        self._by_unit: dict[int, DiceGroup] = {}

    def add(self, source: SourcePool, shown: int) -> None:
        for alike in source.groups:
            if alike.modifiers or source in self.rerolls:
                one = self.one_die(source, alike)
            else:
                unit = self._add_group(alike.die.weights, shown)
                one = Distribution({unit: 1}, alike.die.denominator)
            self.start = add(self.work, add_copies(self.work, one, alike.count), self.start)

    def _follow(
        self, pool: PoolNode, faces: Sequence[int] | None, die: Distribution
    ) -> Distribution:
        """Outcomes that end in a single die in the same pools are merged into one group."""
        odds = super()._follow(pool, faces, die)
        weights, mixed = {}, defaultdict[int, Counter[int]](Counter)
        for outcome, ways in odds.weights.items():
            if group := self._by_unit.get(outcome):
                self.work.spend(5 * len(group.weights))
                mixed[group.shown].update({face: w * ways for face, w in group.weights.items()})
            else:
                weights[outcome] = ways
        for shown, by_face in mixed.items():
            weights |= self._outcomes(by_face, shown)
        return Distribution(weights, odds.denominator)

    def _outcomes(self, weights: dict[int, int], shown: int) -> dict[int, int]:
        """Adds a die to the group with those weights. A die that nothing reads joins no group."""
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
