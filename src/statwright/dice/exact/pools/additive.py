"""Totals to which each die adds by itself, such as counts and symbols.

Several totals are digits of one long number. Then one die is a distribution over such numbers,
and many dice are its sum, which `sums` does quickly.
"""

from collections.abc import Iterable, Sequence
from functools import partial, reduce

from statwright.dice.exact.distribution import Distribution, certain, transform
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    PoolNode,
    PoolTerm,
    SourcePool,
)
from statwright.dice.exact.pools.rerolls import RerollTracker, joined_pools
from statwright.dice.exact.sums import add, add_copies
from statwright.dice.odds_budget import OddsBudget


def is_additive(terms: Sequence[PoolTerm], pools: Iterable[PoolNode]) -> bool:
    """`pools` are all those under the terms."""
    derived = {each.function for each in pools if type(each) is DerivedPool}
    return derived <= {"pool"} and None not in [term.gains for term in terms]


def solve_additive(
    work: OddsBudget, terms: Sequence[PoolTerm], pools: Sequence[PoolNode], count: int
) -> Distribution:
    """The odds of that many totals, as a tuple. `pools` has each pool after its parts."""
    lows, highs = [0] * count, [0] * count
    for term in terms:
        gains, most = (0, *(term.gains or {}).values()), term.pools[0].most
        low, high = min(gains) * most, max(gains) * most
        for place, times in term.adds_to:
            lows[place] += times * (low if times > 0 else high)
            highs[place] += times * (high if times > 0 else low)
    strides, stride, origin = [], 1, 0
    for low, high in zip(lows, highs, strict=True):
        strides.append(stride)
        origin += low * stride
        stride *= high - low + 1

    packed = _packed_totals(work, terms, pools, strides)

    work.spend_on_weights(len(packed.weights), packed.bits, 1 + 2 * count)
    digits = [
        [(number - origin) // stride % (high - low + 1) + low for number in packed.weights]
        for stride, low, high in zip(strides, lows, highs, strict=True)
    ]
    outcomes = zip(*digits, strict=True) if count else [()] * len(packed.weights)
    return Distribution(
        dict(zip(outcomes, packed.weights.values(), strict=True)), packed.denominator
    )


def _packed_totals(
    work: OddsBudget, terms: Sequence[PoolTerm], pools: Sequence[PoolNode], strides: list[int]
) -> Distribution:
    """The odds of the sum of each total times its stride."""
    gains = {pool: dict.fromkeys(pool.values, 0) for pool in pools}
    for term in terms:
        worth, own = 0, term.gains or {}
        for place, times in term.adds_to:
            worth += strides[place] * times
        for pool in joined_pools(work, term.pools[0]):
            work.spend(10 + len(own))
            for face in (so_far := gains[pool]):
                so_far[face] += own[face] * worth
    tracker = RerollTracker(work, lambda pool, face: gains[pool][face], pools)

    def total(source: SourcePool, dice: IdenticalDice) -> Distribution:
        if source in tracker.rerolls:
            one = tracker.one_die(source, dice)
        else:
            one = dice.follow(lambda die: transform(work, die, gains[source].__getitem__, 2))
        return add_copies(work, one, dice.count)

    sources = [pool for pool in pools if isinstance(pool, SourcePool)]
    parts = [total(source, dice) for source in sources for dice in source.groups]
    return reduce(partial(add, work), parts) if parts else certain(0)
