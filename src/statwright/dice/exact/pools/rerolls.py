"""Follows one die from its first roll through every pool that keeps it or rerolls it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from statwright.dice.exact.die_modifiers import fresh_die
from statwright.dice.exact.distribution import Distribution, merge_cases
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    NoFastMethodError,
    PoolNode,
    RerolledPool,
)
from statwright.dice.exact.sums import add
from statwright.dice.odds_budget import OddsBudget
from statwright.dice.pool import Pool
from statwright.language.nesting import stack_safe


class RerollTracker:
    """`gain` is what a die adds for showing a face in one pool. It adds that for each it is in."""

    def __init__(
        self, work: OddsBudget, gain: Callable[[PoolNode, int], int], pools: Sequence[PoolNode]
    ) -> None:
        self.work, self._gain = work, gain
        self.rerolls: defaultdict[PoolNode, list[RerolledPool]] = defaultdict(list)
        self._new_rolls: dict[tuple[PoolNode, Sequence[int]], Distribution] = {}
        for pool in pools:
            if isinstance(pool, RerolledPool):
                for part in joined_pools(work, pool.pools[0]):
                    if isinstance(part, DerivedPool):
                        raise NoFastMethodError
                    self.rerolls[part].append(pool)

    def one_die(self, source: PoolNode, dice: IdenticalDice) -> Distribution:
        """What one of the dice adds, along with its rerolls and the dice that it explodes into."""
        return dice.follow(partial(self._follow, source, dice.faces))

    def _outcomes(self, weights: dict[int, int], gain: int) -> dict[int, int]:
        """The weight of each outcome, for faces that all have the same gain."""
        return {gain: sum(weights.values())}

    @stack_safe
    def _follow(
        self, pool: PoolNode, faces: Sequence[int] | None, die: Distribution
    ) -> Distribution:
        kinds: defaultdict[tuple[int, tuple[PoolNode, ...]], dict[int, int]] = defaultdict(dict)
        for face, weight in die.weights.items():
            gain, stays_in, rolled_for = 0, [pool], list[PoolNode]()
            for each in stays_in:
                self.work.spend(15 + 5 * len(self.rerolls[each]))
                gain += self._gain(each, face)
                for later in self.rerolls[each]:
                    (rolled_for if faces and face in later.again else stays_in).append(later)
            kinds[gain, tuple(rolled_for)][face] = weight
        cases = []
        for (gain, pools), weights in kinds.items():
            case = Distribution(self._outcomes(weights, gain), die.denominator)
            for each in pools:
                case = add(self.work, case, self._new_roll(each, faces or ()))
            cases.append(case)
        return merge_cases(self.work, cases)

    def _new_roll(self, pool: PoolNode, faces: Sequence[int]) -> Distribution:
        if (pool, faces) not in self._new_rolls:
            fresh = fresh_die(self.work, Pool(1, faces))
            self._new_rolls[pool, faces] = self._follow(pool, faces, fresh)
        return self._new_rolls[pool, faces]


def joined_pools(work: OddsBudget, pool: PoolNode) -> Iterator[PoolNode]:
    """The pools that `pool(…)` put together, each as often as it was given."""
    pending = [pool]
    while pending:
        work.spend(10)
        if isinstance(part := pending.pop(), DerivedPool) and part.function == "pool":
            pending += part.pools
        else:
            yield part
