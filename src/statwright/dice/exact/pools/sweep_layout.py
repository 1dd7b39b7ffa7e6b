"""Decides which pools a sweep places dice in directly, and which it derives from those."""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import inf
from typing import Any

from statwright.dice.exact.distribution import sum_weights
from statwright.dice.exact.pools.groups import DiceGroup, DiceGroups
from statwright.dice.exact.pools.model import (
    DerivedPool,
    PoolNode,
    PoolTerm,
    RerolledPool,
    SourcePool,
)
from statwright.dice.exact.pools.unplaced import KeptRange, UnplacedDice
from statwright.dice.odds_budget import OddsBudget
from statwright.language.functions import FUNCTIONS


class SweepLayout:
    """`sizes` has each direct pool, in the order of its digit, and `derived` the others."""

    def __init__(
        self, work: OddsBudget, terms: Sequence[PoolTerm], pools: Sequence[PoolNode]
    ) -> None:
        """`pools` has each pool after its parts."""
        self.work = work
        self.sizes: dict[PoolNode, int | None] = {}
        self.derived: list[DerivedPool] = []
        # A pool's source and its ranks there, where nothing reads the source's other dice.
        self._slices: dict[PoolNode, tuple[SourcePool, range]] = {}
        self._readers: dict[PoolNode, list[PoolTerm | DerivedPool | RerolledPool]] = {
            pool: [] for pool in pools
        }
        for reader in [*terms, *pools]:
            if not isinstance(reader, SourcePool):
                for part in reader.pools:
                    self._readers[part].append(reader)
        for pool in pools:
            if isinstance(pool, SourcePool):
                self.sizes[pool] = None if any(each.steps for each in pool.groups) else pool.most
            elif isinstance(pool, RerolledPool):
                self.sizes[pool] = self.sizes.get(pool.pools[0])
            elif len(self._readers[pool.pools[0]]) > 1 or not self._try_as_slice(pool):
                self.derived.append(pool)

    def _try_as_slice(self, pool: DerivedPool) -> bool:
        function, whole = FUNCTIONS[pool.function], pool.pools[0]
        if (
            not function.picks_by_rank
            or not self.sizes.get(whole)
            or isinstance(whole, RerolledPool)
        ):
            return False
        source, ranks = self._slices.pop(whole, (whole, range(whole.most)))
        assert isinstance(source, SourcePool)
        ranks = function.apply(ranks, *pool.numbers)
        del self.sizes[whole]
        self.sizes[pool], self._slices[pool] = len(ranks), (source, ranks)
        return True

    def starts_low(self) -> bool:
        """Whether to start at the lowest face. Dice of mixed sizes merge only from the top down."""
        low = [FUNCTIONS[each.function].starts_low for each in self.derived]
        for source, ranks in self._slices.values():
            low.append(ranks.stop < source.most - ranks.start and len(source.groups) == 1)
        return bool(low) and all(low)

    def runs_of_faces(self, terms: Sequence[PoolTerm], falling: bool) -> list[list[int]]:
        """Every face in order. Those that nothing tells apart form a run, and are placed as one."""
        faces = sorted(set[int]().union(*[each.values for each in self.sizes]), reverse=falling)
        folded: list[PoolTerm | DerivedPool] = [*self.derived]
        folded += [each for each in terms if each.gains is None]
        if not all(FUNCTIONS[each.function].folds_by_order for each in folded):
            return [[face] for face in faces]
        marks: list[Callable[[int], Any]] = [each.gains.get for each in terms if each.gains]
        marks += [n.__contains__ for each in folded for n in each.numbers if type(n) is frozenset]
        self.work.spend(len(faces) * (3 + len(marks)))
        return [[*run] for _, run in groupby(faces, lambda face: [mark(face) for mark in marks])]

    def build_groups(self, runs: list[list[int]], falling: bool) -> tuple[DiceGroups, UnplacedDice]:
        """The last face of each run stands for all of it."""
        sources = [self._slices[each][0] if each in self._slices else each for each in self.sizes]
        base = 2 + max([each.most for each in sources])
        digits = {pool: base**place for place, pool in enumerate(self.sizes)}
        groups = DiceGroups(
            self.work, base, lambda pool, face: digits[pool] * self._is_read(pool, face), sources
        )
        for pool, digit in zip(sources, digits.values(), strict=True):
            if isinstance(pool, SourcePool):
                groups.add(pool, digit)
        kept = {}
        for pool, (source, ranks) in self._slices.items():
            start = source.most - ranks.stop if falling else ranks.start
            kept[digits[pool]] = KeptRange(start, start + len(ranks), source.most)
        depths = [(digit, self._dice_that_matter(pool, falling)) for pool, digit in digits.items()]
        for shown in {group.shown for group in groups.groups}.difference(kept):
            if (depth := max([each for digit, each in depths if shown // digit % base])) < base:
                kept[shown] = KeptRange(0, int(depth))
        merged, last = groups.groups, {face: run[-1] for run in runs for face in run}
        if len(last) > len(runs):
            merged = [
                DiceGroup(sum_weights(map(last.get, weights), weights.values()), shown)
                for weights, shown in merged
            ]
        return groups, UnplacedDice(self.work, merged, base, kept, [run[-1] for run in runs])

    def _is_read(self, pool: PoolNode, face: int) -> bool:
        for each in self._readers[pool]:
            if type(each) is DerivedPool or (
                type(each) is PoolTerm and (each.gains or {}).get(face, 1)
            ):
                return True
        return False

    def _dice_that_matter(self, pool: PoolNode, falling: bool) -> float:
        """How many of the pool's dice, in the order placed, can matter to what reads it."""
        depth = 0
        for each in self._readers[pool]:
            if isinstance(each, DerivedPool) and FUNCTIONS[each.function].picks_by_rank:
                ranks = FUNCTIONS[each.function].apply(range(pool.most), *each.numbers)
                depth = max(depth, pool.most - ranks.start if falling else ranks.stop)
            elif not isinstance(each, RerolledPool):
                return inf
        return depth
