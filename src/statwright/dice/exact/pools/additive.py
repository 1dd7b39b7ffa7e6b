"""Totals to which each die adds by itself, such as counts and symbols.

Several totals are digits of one long number. Then one die is a distribution over such numbers,
and many dice are its sum, which `sums` does quickly.
"""

from collections.abc import Sequence
from functools import partial, reduce

from statwright.dice.exact.die_modifiers import fresh_die
from statwright.dice.exact.distribution import Distribution, certain, flat_map, transform
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    PoolNode,
    PoolTerm,
    RerolledPool,
    SourcePool,
)
from statwright.dice.exact.sums import add, add_copies
from statwright.dice.odds_budget import OddsBudget
from statwright.dice.pool import Pool
from statwright.language.nesting import stack_safe


def is_additive(term: PoolTerm, pools: Sequence[PoolNode]) -> bool:
    """`pools` are all those under the term."""
    return term.gains is not None and not any(
        type(each) is DerivedPool and each.function != "pool" for each in pools
    )


def solve_additive(work: OddsBudget, terms: Sequence[PoolTerm], count: int) -> Distribution:
    """The odds of that many totals, as a tuple."""
    lows, highs = [0] * count, [0] * count
    for term in terms:
        gains, most = (0, *(term.gains or {}).values()), term.pools[0].most
        for place, times in term.into:
            ends = (
                times * min(gains) * most,
                times * max(gains) * most,
            )
            lows[place] += min(ends)
            highs[place] += max(ends)
    strides, stride, origin = [], 1, 0
    for low, high in zip(lows, highs, strict=True):
        strides.append(stride)
        origin += low * stride
        stride *= high - low + 1

    dice = _GainsByPool(work)
    for term in terms:
        worth = sum([strides[place] * times for place, times in term.into])
        dice.count(term.pools[0], {face: gain * worth for face, gain in (term.gains or {}).items()})
    packed = dice.total()

    work.spend_on_weights(len(packed.weights), packed.bits, 1 + 2 * count)
    numbers = [number - origin for number in packed.weights]
    digits = [
        [number // stride % (high - low + 1) + low for number in numbers]
        for stride, low, high in zip(strides, lows, highs, strict=True)
    ]
    outcomes = zip(*digits, strict=True) if count else [()] * len(numbers)
    return Distribution(
        dict(zip(outcomes, packed.weights.values(), strict=True)), packed.denominator
    )


class _GainsByPool:
    """Follows each die from its first roll through every reroll."""

    def __init__(self, work: OddsBudget) -> None:
        self.work = work
        self.gains: dict[PoolNode, dict[int, int]] = {}
        self.rerolls: dict[PoolNode, list[RerolledPool]] = {}
        self._new_rolls: dict[tuple[RerolledPool, Sequence[int]], Distribution] = {}

    def count(
        self, pool: PoolNode, gains: dict[int, int], then: RerolledPool | None = None
    ) -> None:
        self.work.spend(20 + len(gains))
        if isinstance(pool, DerivedPool):
            for part in pool.pools:
                self.count(part, gains, then)
            return
        if pool not in self.gains:
            self.gains[pool], self.rerolls[pool] = dict.fromkeys(pool.values, 0), []
            if isinstance(pool, RerolledPool):
                self.count(pool.pools[0], {}, pool)
        so_far = self.gains[pool]
        for face in so_far if gains else ():
            so_far[face] += gains[face]
        self.rerolls[pool] += [then] if then else []

    def total(self) -> Distribution:
        parts = [
            add_copies(self.work, self._one_die(pool, group), group.count)
            for pool in self.gains
            if isinstance(pool, SourcePool)
            for group in pool.groups
        ]
        return reduce(partial(add, self.work), parts) if parts else certain(0)

    def _one_die(self, source: SourcePool, group: IdenticalDice) -> Distribution:
        if group.rules is None:
            return self._gain_odds(source, group.faces, group.die)
        return group.rules.summed(group.steps, partial(self._gain_odds, source, group.faces))

    @stack_safe
    def _gain_odds(
        self, pool: PoolNode, faces: Sequence[int] | None, die: Distribution
    ) -> Distribution:
        gains, rerolls = self.gains[pool], self.rerolls[pool]
        if not rerolls:
            return transform(self.work, die, gains.__getitem__, 2)

        def from_face(face: int) -> Distribution:
            result = certain(gains[face])
            for each in rerolls:
                if faces is not None and face in each.again:
                    later = self._new_roll(each, faces)
                else:
                    later = self._gain_odds(each, faces, certain(face))
                result = add(self.work, result, later)
            return result

        return flat_map(self.work, die, from_face)

    def _new_roll(self, pool: RerolledPool, faces: Sequence[int]) -> Distribution:
        if (pool, faces) not in self._new_rolls:
            fresh = fresh_die(self.work, Pool(1, faces))
            self._new_rolls[pool, faces] = self._gain_odds(pool, faces, fresh)
        return self._new_rolls[pool, faces]
