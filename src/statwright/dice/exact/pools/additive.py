"""Totals to which each die adds by itself, such as counts and symbols.

Several totals are digits of one long number. Then one die is a distribution over such numbers,
and many dice are its sum, which `sums` does quickly.
"""

from collections.abc import Sequence
from functools import partial, reduce

from statwright.dice.exact.distribution import Distribution, certain, transform
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    PoolNode,
    PoolTerm,
    SourcePool,
    with_dependencies,
)
from statwright.dice.exact.pools.rerolls import RerollTracker, joined_pools
from statwright.dice.exact.sums import add, add_copies
from statwright.dice.odds_budget import OddsBudget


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
        for place, times in term.adds_to:
            ends = times * min(gains) * most, times * max(gains) * most
            lows[place] += min(ends)
            highs[place] += max(ends)
    strides, stride, origin = [], 1, 0
    for low, high in zip(lows, highs, strict=True):
        strides.append(stride)
        origin += low * stride
        stride *= high - low + 1

    packed = _packed_totals(work, terms, strides)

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


def _packed_totals(work: OddsBudget, terms: Sequence[PoolTerm], strides: list[int]) -> Distribution:
    """The odds of the sum of each total times its stride."""
    pools = with_dependencies([term.pools[0] for term in terms])
    gains = {pool: dict.fromkeys(pool.values, 0) for pool in pools}
    for term in terms:
        worth, own = (
            sum([strides[place] * times for place, times in term.adds_to]),
            term.gains or {},
        )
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
