"""Which pools a sweep deals straight from the dice, and which it works out from those."""

from collections.abc import Sequence
from math import inf

from statwright.dice.exact.pools.groups import Groups
from statwright.dice.exact.pools.model import Dice, Picked, Rerolled, Source, Term
from statwright.dice.exact.pools.unplaced import Kept, Unplaced
from statwright.dice.work import Work
from statwright.language.functions import FUNCTIONS


class Dealing:
    """`sizes` has each pool that is dealt, in the order of its digit, and `picked` the others."""

    def __init__(self, work: Work, terms: Sequence[Term], pools: Sequence[Dice]) -> None:
        """`pools` has each pool after its parts."""
        self.work = work
        self.sizes: dict[Dice, int | None] = {}
        self.picked: list[Picked] = []
        # A pool's source and its ranks there, where nothing reads the source's other dice.
        self._slices: dict[Dice, tuple[Source, range]] = {}
        self._readers: dict[Dice, list[Term | Picked | Rerolled]] = {pool: [] for pool in pools}
        for reader in [*terms, *pools]:
            if not isinstance(reader, Source):
                for part in reader.pools:
                    self._readers[part].append(reader)
        for pool in pools:
            if isinstance(pool, Source):
                self.sizes[pool] = None if any(each.steps for each in pool.groups) else pool.most
            elif isinstance(pool, Rerolled):
                self.sizes[pool] = self.sizes.get(pool.pools[0])
            elif len(self._readers[pool.pools[0]]) > 1 or not self._slice(pool):
                self.picked.append(pool)

    def _slice(self, pool: Picked) -> bool:
        function, whole = FUNCTIONS[pool.function], pool.pools[0]
        if not function.by_rank or not self.sizes.get(whole) or isinstance(whole, Rerolled):
            return False
        source, ranks = self._slices.pop(whole, (whole, range(whole.most)))
        assert isinstance(source, Source)
        ranks = function.apply(ranks, *pool.numbers)
        del self.sizes[whole]
        self.sizes[pool], self._slices[pool] = len(ranks), (source, ranks)
        return True

    def starts_low(self) -> bool:
        """Whether to try the lowest faces first. Unlike dice grow alike only from the top down."""
        low = [FUNCTIONS[each.function].starts_low for each in self.picked]
        for source, ranks in self._slices.values():
            low.append(ranks.stop < source.most - ranks.start and len(source.groups) == 1)
        return bool(low) and all(low)

    def deal(self, faces: Sequence[int], falling: bool) -> tuple[Groups, Unplaced]:
        sources = [self._slices[each][0] if each in self._slices else each for each in self.sizes]
        base = 2 + max([each.most for each in sources])
        digits = {pool: base**place for place, pool in enumerate(self.sizes)}
        groups = Groups(
            self.work, base, lambda pool, face: digits[pool] * self._is_read(pool, face)
        )
        for pool in sources:
            if isinstance(pool, Rerolled):
                groups.follow(pool)
        for pool, digit in zip(sources, digits.values(), strict=True):
            if isinstance(pool, Source):
                groups.add(pool, digit)
        kept = {}
        for pool, (source, ranks) in self._slices.items():
            start = source.most - ranks.stop if falling else ranks.start
            kept[digits[pool]] = Kept(start, start + len(ranks), source.most)
        depths = [(digit, self._depth(pool, falling)) for pool, digit in digits.items()]
        for shown in {group.shown for group in groups.groups}.difference(kept):
            if (depth := max([each for digit, each in depths if shown // digit % base])) < base:
                kept[shown] = Kept(0, int(depth))
        return groups, Unplaced(self.work, groups.groups, base, kept, faces)

    def _is_read(self, pool: Dice, face: int) -> bool:
        for each in self._readers[pool]:
            if type(each) is Picked or (type(each) is Term and (each.gains or {}).get(face, 1)):
                return True
        return False

    def _depth(self, pool: Dice, falling: bool) -> float:
        """How many of the pool's dice, in the order placed, can matter to what reads it."""
        depth = 0
        for each in self._readers[pool]:
            if isinstance(each, Picked) and FUNCTIONS[each.function].by_rank:
                ranks = FUNCTIONS[each.function].apply(range(pool.most), *each.numbers)
                depth = max(depth, pool.most - ranks.start if falling else ranks.stop)
            elif not isinstance(each, Rerolled):
                return inf
        return depth
