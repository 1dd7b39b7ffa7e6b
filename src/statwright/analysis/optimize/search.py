"""Find the best builds by choosing one score at a time, for all partial builds at once.

Partial builds that have cost the same, and agree on all that is still to be read, have the same
futures. Only the best few of them go on, so the search is exhaustive without visiting every build.
"""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from statwright.analysis.budget_graph import DEAD_END
from statwright.analysis.optimize.ceilings import Ceilings
from statwright.analysis.optimize.intervals import around
from statwright.analysis.optimize.point_buy import Market
from statwright.analysis.optimize.search_plan import Plan
from statwright.language.columns import arrays, kernels
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import Graph
from statwright.language.columns.kernels import Meter, Operation
from statwright.language.syntax.tree import Number

# Builds tried in one go, and partial builds held for one score. These bound the memory.
_BLOCK = 1 << 19
_WIDTH = 1 << 20
_HOPES = 1 << 15
_CELL_WORK, _ROW_WORK, _MERGE_WORK = 20, 500, 1_500
# Merging is given up for a score once it has left this share of a large block.
_FUTILE = 0.9
# So few builds cost less to carry on than to merge or to bound.
_FEW = 32
_EXCEEDS = Operation(operator.gt)


class Partials(NamedTuple):
    # A row for each build, with the place of each score so far among its values.
    places: Array
    # Its state in the spending, its gains so far, and each step that its stage remembers.
    state: Array
    gained: Column
    remembered: list[Column]

    @property
    def size(self) -> int:
        return len(self.state)

    def in_blocks(self, rows: int) -> Iterable["Partials"]:
        if 0 < self.size <= rows:
            return [self]
        return (self.only(slice(start, start + rows)) for start in range(0, self.size, rows))

    def only(self, rows: Array | slice) -> "Partials":
        def pick(column: Column) -> Column:
            return arrays.rearranged(column, lambda array: array[rows])

        remembered = list(map(pick, self.remembered))
        return Partials(self.places[rows], self.state[rows], pick(self.gained), remembered)


class Search:
    def __init__(self, graph: Graph, market: Market, plan: Plan, keep: int) -> None:
        self._market, self._keep = market, keep
        self._stages, self._join = plan.stages, Operation(plan.join)
        searched = [stage.key for stage in plan.stages]
        # Those with the least choice are filled first, so that the rest can still share evenly.
        filled = (key for key in market.values if key not in searched)
        self._order = searched + sorted(filled, key=lambda key: len(market.values[key]))
        self._spending = market.spending(self._order)
        self._ceilings = Ceilings(graph, market, plan, self._spending)
        self._start = Partials(np.zeros((1, 0), np.int16), np.zeros(1, np.intp), None, [])
        self._best = self._start.only(slice(0))
        self._meter: Meter = kernels.unmetered
        # The greatest gain that enough builds have been seen to reach, in any run.
        self._bar: Number | None = None

    def run(self, meter: Meter, *, bounded: bool = False, beam: int | None = None) -> None:
        """If the meter stops it, `builds` still has the best so far.

        If `bounded`, builds that cannot equal the best yet seen are dropped early. With `beam`,
        only that many of the most hopeful go on from each score, so the run proves nothing.
        """
        self._meter, self._best = meter, self._start.only(slice(0))
        batches: Iterator[Partials] = iter([self._start])
        for index in range(len(self._stages)):
            batches = self._extended(index, batches)
            if index < len(self._stages) - 1:
                batches = self._pooled(self._hopeful(index, batches) if bounded else batches)
                batches = self._most_hopeful(index, batches, beam) if beam else batches
        for batch in batches:
            found = _stacked([self._best, batch]) if self._best.size else batch
            gains = arrays.ranks(found.gained, found.size)
            # Between equals the cheaper wins, which leaves more for the other scores.
            self._best = found.only(np.lexsort((found.state, -gains))[: self._keep])
            if self._best.size == self._keep and found.gained is not None:
                self._bar = self._last if self._bar is None else max(self._bar, self._last)

    def builds(self) -> list[dict[str, int]]:
        """Best first, with the scores that were not searched filled in."""
        builds = []
        for places, state in zip(self._best.places.tolist(), self._best.state, strict=True):
            places += self._spending.fill(len(places), state)
            chosen = zip(self._order, places, strict=True)
            builds.append({key: int(self._market.values[key][place]) for key, place in chosen})
        return builds

    def _extended(self, index: int, batches: Iterable[Partials]) -> Iterator[Partials]:
        rows = max(1, _BLOCK // len(self._market.values[self._stages[index].key]))
        for batch in batches:
            for block in batch.in_blocks(rows):
                if found := self._extend(index, block):
                    yield found

    def _extend(self, index: int, batch: Partials) -> Partials | None:
        """Try every value of the next score, down the block, with every build, across it."""
        stage, onward = self._stages[index], self._spending.onward[index]
        earlier = self._stages[index - 1].remembered if index else []
        given = dict(zip(earlier, batch.remembered, strict=True))
        run = self._market.alone(stage.key).extended(given, self._meter)
        kept = (onward != DEAD_END).take(batch.state, axis=1)
        self._meter(kept.size * _CELL_WORK)
        if stage.conditions:
            kept &= run.meeting(stage.conditions, kept.shape)
        gained = batch.gained
        if stage.gain is not None:
            gain = run(stage.gain)
            gained = gain if gained is None else self._apply(self._join, gained, gain)
        if index == len(self._stages) - 1:
            self._keep_contenders(kept, gained)
        cells = np.flatnonzero(kept)
        if not len(cells):
            return None
        self._meter(len(cells) * _ROW_WORK)
        value, row = np.divmod(cells, batch.size)

        def pick(array: Array) -> Array:
            if array.shape == kept.shape:
                return array.take(cells)
            return array.take(value if array.ndim == 2 else row)

        return Partials(
            np.concatenate([batch.places.take(row, axis=0), value[:, None]], 1, dtype=np.int16),
            onward[value, batch.state.take(row)],
            arrays.rearranged(gained, pick),
            [arrays.rearranged(run(step), pick) for step in stage.remembered],
        )

    def _keep_contenders(self, kept: Array, gained: Column) -> None:
        """Leave in `kept` only finished builds that could be among the best."""
        if self._best.size == self._keep:
            kept &= gained is not None and arrays.holds(self._apply(_EXCEEDS, gained, self._last))
        if np.count_nonzero(kept) > self._keep:
            gains = arrays.ranks(gained, kept.shape)
            kept &= gains >= np.partition(gains[kept], -self._keep)[-self._keep]

    @property
    def _last(self) -> Any:
        """The gain of the worst of the best."""
        return arrays.listed(self._best.gained, self._best.size)[-1]

    def _hopeful(self, index: int, batches: Iterable[Partials]) -> Iterator[Partials]:
        for batch in (block for each in batches for block in each.in_blocks(_HOPES)):
            if self._bar is None or batch.size <= _FEW:
                yield batch
            elif not (hopeless := self._ceiling(index, batch) < around(self._bar).low).all():
                yield batch.only(np.flatnonzero(~hopeless))

    def _most_hopeful(
        self, index: int, batches: Iterable[Partials], beam: int
    ) -> Iterator[Partials]:
        for batch in batches:
            if batch.size <= beam:
                yield batch
            else:
                yield batch.only(np.argsort(-self._ceiling(index, batch), kind="stable")[:beam])

    def _ceiling(self, index: int, batch: Partials) -> Array:
        return self._ceilings.after(index, batch.state, batch.gained, batch.remembered, self._meter)

    def _pooled(self, batches: Iterator[Partials]) -> Iterator[Partials]:
        held: list[Partials] = []
        for batch in batches:
            held.append(self._merged(batch))
            if held[-1].size > _FUTILE * batch.size > _BLOCK // 8:
                break
            if sum(each.size for each in held) > _WIDTH:
                held = [self._merged(_stacked(held))]
                if held[0].size > _WIDTH // 2:
                    yield held.pop()
        if held:
            yield self._merged(_stacked(held)) if held[1:] else held[0]
        yield from batches

    def _merged(self, batch: Partials) -> Partials:
        """The best few of each set of builds that have the same future."""
        if batch.size <= max(self._keep, _FEW):
            return batch
        self._meter(batch.size * _MERGE_WORK)
        parts = [arrays.numbered(each)[:2] for each in batch.remembered]
        future, _ = arrays.joined([*parts, (batch.state, int(batch.state.max()) + 1)])
        future = future.astype(arrays.narrowest(int(future.max())), copy=False)
        gains = arrays.ranks(batch.gained, batch.size)
        order = np.lexsort((-gains, future))
        future = future[order]
        kept = np.ones(batch.size, bool)
        kept[self._keep :] = future[self._keep :] != future[: -self._keep]
        return batch.only(order[kept])

    def _apply(self, operation: Operation, *operands: Column) -> Column:
        return kernels.apply(operation, operands, self._meter)


def _stacked(batches: Sequence[Partials]) -> Partials:
    def stack(parts: Iterable[Column]) -> Column:
        return arrays.stacked([(p, each.size) for p, each in zip(parts, batches, strict=True)])

    places, states, gains, remembered = zip(*batches, strict=True)
    return Partials(
        np.concatenate(places),
        np.concatenate(states),
        None if gains[0] is None else stack(gains),
        list(map(stack, zip(*remembered, strict=True))),
    )
