"""Find the best builds by choosing one score at a time, for all partial builds at once.

Partial builds that have cost the same, and agree on all that is still to be read, have the same
futures. Only the best few of them go on, so the search is exhaustive without visiting every build.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from statwright.analysis.budget_graph import DEAD_END
from statwright.analysis.optimize.intervals import interval_around
from statwright.analysis.optimize.partial_builds import PartialBuilds, concatenate
from statwright.analysis.optimize.point_buy import PointBuy
from statwright.analysis.optimize.search_plan import SearchPlan
from statwright.analysis.optimize.upper_bounds import UpperBounds
from statwright.language.columns import arrays, kernels
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.kernels import ColumnOperation, Meter
from statwright.language.syntax.tree import Number

_Batches = Iterator[PartialBuilds]

# Builds tried in one go, and partial builds held for one score. These bound the memory.
_BLOCK_SIZE = 1 << 19
_MOST_HELD = 1 << 20
_BOUNDING_BLOCK = 1 << 15
_CELL_WORK, _ROW_WORK, _MERGE_WORK = 20, 500, 1_500
# Merging is given up for a score once it has left this share of a large block.
_POOR_MERGE_SHARE = 0.9
# So few builds cost less to carry on than to merge or to bound.
_SMALL_BATCH = 32
_EXCEEDS = ColumnOperation(operator.gt)


class BuildSearch:
    def __init__(self, point_buy: PointBuy, plan: SearchPlan, keep: int) -> None:
        self._point_buy, self._keep = point_buy, keep
        self._stages, self._join = plan.stages, ColumnOperation(plan.join)
        searched = [stage.key for stage in plan.stages]
        # Those with the least choice are filled first, so that the rest can still share evenly.
        filled = (key for key in point_buy.values if key not in searched)
        self._order = searched + sorted(filled, key=lambda key: len(point_buy.values[key]))
        self._budget_graph = point_buy.budget_graph(self._order)
        self._upper_bounds = UpperBounds(point_buy, plan, self._budget_graph)
        self._start = PartialBuilds(np.zeros((1, 0), np.int16), np.zeros(1, np.intp), None, [])
        self._best = self._start.select(slice(0))
        self._meter: Meter = kernels.unmetered
        # The greatest gain that enough builds have been seen to reach, in any run.
        self._score_to_beat: Number | None = None

    def run(self, meter: Meter, *, bounded: bool = False, beam: int | None = None) -> None:
        """If the meter stops it, `builds` still has the best so far.

        If `bounded`, builds that cannot equal the best yet seen are dropped early. With `beam`,
        only that many of the most hopeful go on from each score, so the run proves nothing.
        """
        self._meter, self._best = meter, self._start.select(slice(0))
        batches: _Batches = iter([self._start])
        for index in range(len(self._stages)):
            batches = self._extend_batches(index, batches)
            if index < len(self._stages) - 1:
                batches = self._prune_by_bound(index, batches) if bounded else batches
                batches = self._merge_batches(batches)
                batches = self._keep_beam(index, batches, beam) if beam else batches
        for batch in batches:
            found = concatenate([self._best, batch]) if self._best.size else batch
            gains = arrays.ranks(found.gained, found.size)
            # Between equals the cheaper wins, which leaves more for the other scores.
            self._best = found.select(np.lexsort((found.state, -gains))[: self._keep])
            if self._best.size == self._keep and found.gained is not None:
                worst, before = self._worst_kept_gain, self._score_to_beat
                self._score_to_beat = worst if before is None else max(before, worst)

    def builds(self) -> list[dict[str, int]]:
        """Best first, with the scores that were not searched filled in."""
        builds = []
        for places, state in zip(self._best.places.tolist(), self._best.state, strict=True):
            places += self._budget_graph.fill(len(places), state)
            chosen = zip(self._order, places, strict=True)
            builds.append({key: int(self._point_buy.values[key][place]) for key, place in chosen})
        return builds

    def _extend_batches(self, index: int, batches: _Batches) -> _Batches:
        rows = max(1, _BLOCK_SIZE // len(self._point_buy.values[self._stages[index].key]))
        for batch in batches:
            for block in batch.in_blocks(rows):
                if found := self._extend(index, block):
                    yield found

    def _extend(self, index: int, batch: PartialBuilds) -> PartialBuilds | None:
        """Try each value of the next score (the rows) with each build (the columns)."""
        stage, next_state = self._stages[index], self._budget_graph.next_state[index]
        earlier = self._stages[index - 1].carried_terms if index else []
        given = dict(zip(earlier, batch.carried_terms, strict=True))
        run = self._point_buy.single_score_run(stage.key).extended(given, self._meter)
        kept = (next_state != DEAD_END).take(batch.state, axis=1)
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

        return PartialBuilds(
            np.concatenate([batch.places.take(row, axis=0), value[:, None]], 1, dtype=np.int16),
            next_state[value, batch.state.take(row)],
            arrays.map_array(gained, pick),
            [arrays.map_array(run(step), pick) for step in stage.carried_terms],
        )

    def _keep_contenders(self, kept: Array, gained: Column) -> None:
        """Leave in `kept` only finished builds that could be among the best."""
        if self._best.size == self._keep:
            kept &= gained is not None and arrays.true_mask(
                self._apply(_EXCEEDS, gained, self._worst_kept_gain)
            )
        if np.count_nonzero(kept) > self._keep:
            gains = arrays.ranks(gained, kept.shape)
            kept &= gains >= np.partition(gains[kept], -self._keep)[-self._keep]

    @property
    def _worst_kept_gain(self) -> Any:
        return arrays.to_list(self._best.gained, self._best.size)[-1]

    def _prune_by_bound(self, index: int, batches: _Batches) -> _Batches:
        for batch in (block for each in batches for block in each.in_blocks(_BOUNDING_BLOCK)):
            if self._score_to_beat is None or batch.size <= _SMALL_BATCH:
                yield batch
                continue
            bounds = self._upper_bounds.after_stage(index, batch, self._meter)
            if not (hopeless := bounds < interval_around(self._score_to_beat).low).all():
                yield batch.select(np.flatnonzero(~hopeless))

    def _keep_beam(self, index: int, batches: _Batches, beam: int) -> _Batches:
        for batch in batches:
            if batch.size <= beam:
                yield batch
            else:
                bounds = self._upper_bounds.after_stage(index, batch, self._meter)
                yield batch.select(np.argsort(-bounds, kind="stable")[:beam])

    def _merge_batches(self, batches: _Batches) -> _Batches:
        held: list[PartialBuilds] = []
        for batch in batches:
            held.append(self._merge_equivalent(batch))
            if held[-1].size > _POOR_MERGE_SHARE * batch.size > _BLOCK_SIZE // 8:
                break
            if sum(each.size for each in held) > _MOST_HELD:
                held = [self._merge_equivalent(concatenate(held))]
                if held[0].size > _MOST_HELD // 2:
                    yield held.pop()
        if held:
            yield self._merge_equivalent(concatenate(held)) if held[1:] else held[0]
        yield from batches

    def _merge_equivalent(self, batch: PartialBuilds) -> PartialBuilds:
        """The best few of each set of builds that have the same future."""
        if batch.size <= max(self._keep, _SMALL_BATCH):
            return batch
        self._meter(batch.size * _MERGE_WORK)
        parts = [arrays.factorize(each)[:2] for each in batch.carried_terms]
        future, _ = arrays.combine_codes([*parts, (batch.state, int(batch.state.max()) + 1)])
        future = future.astype(arrays.narrowest_dtype(int(future.max())), copy=False)
        gains = arrays.ranks(batch.gained, batch.size)
        order = np.lexsort((-gains, future))
        future = future[order]
        kept = np.ones(batch.size, bool)
        kept[self._keep :] = future[self._keep :] != future[: -self._keep]
        return batch.select(order[kept])

    def _apply(self, operation: ColumnOperation, *operands: Column) -> Column:
        return kernels.apply(operation, operands, self._meter)
