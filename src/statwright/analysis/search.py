"""Find the best builds by choosing one score at a time, for all partial builds at once.

Partial builds that have cost the same, and agree on all that is still to be read, have the same
futures. Only the best few of them go on, so the search is exhaustive without visiting every build.
"""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from statwright.analysis.market import Market
from statwright.analysis.spending import DEAD_END
from statwright.analysis.staging import Plan
from statwright.language import columns, kernels
from statwright.language.columns import Array, Column
from statwright.language.kernels import Meter, Operation
from statwright.language.steps import Graph, Run

# Builds tried in one go, and partial builds held for one score. These bound the memory.
_BLOCK = 1 << 19
_WIDTH = 1 << 20
_CELL_WORK, _ROW_WORK, _MERGE_WORK = 20, 500, 1_500
# Merging is given up for a score once it has left this share of a large block.
_FUTILE = 0.9
_EXCEEDS = Operation(operator.gt)


class OutOfWorkError(Exception):
    pass


class Allowance:
    """A meter that stops whatever goes past its work."""

    def __init__(self, work: float) -> None:
        self._left = work

    def __call__(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise OutOfWorkError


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

    def only(self, rows: Array | slice) -> "Partials":
        def pick(column: Column) -> Column:
            return columns.rearranged(column, lambda array: array[rows])

        remembered = list(map(pick, self.remembered))
        return Partials(self.places[rows], self.state[rows], pick(self.gained), remembered)


class Search:
    def __init__(self, graph: Graph, market: Market, plan: Plan, keep: int, meter: Meter) -> None:
        self._graph, self._market, self._keep, self._meter = graph, market, keep, meter
        self._stages, self._join = plan.stages, Operation(plan.join)
        searched = [stage.key for stage in plan.stages]
        self._order = searched + [key for key in market.values if key not in searched]
        self._spending = market.spending(self._order)
        self._start = Partials(np.zeros((1, 0), np.int16), np.zeros(1, np.intp), None, [])
        self._best = self._start.only(slice(0))

    def run(self) -> None:
        """If the meter stops it, `builds` still has the best so far."""
        batches: Iterable[Partials] = [self._start]
        for index in range(len(self._stages)):
            batches = self._extended(index, batches)
            if index < len(self._stages) - 1:
                batches = self._pooled(batches)
        for batch in batches:
            found = _stacked([self._best, batch]) if self._best.size else batch
            gains = np.broadcast_to(columns.ranks(found.gained), found.size)
            # Between equals the cheaper wins, which leaves more for the other scores.
            self._best = found.only(np.lexsort((found.state, -gains))[: self._keep])

    def builds(self) -> list[dict[str, int]]:
        """Best first, with the scores that were not searched filled in."""
        builds = []
        for places, state in zip(self._best.places.tolist(), self._best.state, strict=True):
            places += self._spending.fill(len(places), state)
            chosen = zip(self._order, places, strict=True)
            builds.append({key: int(self._market.values[key][place]) for key, place in chosen})
        return builds

    def _extended(self, index: int, batches: Iterable[Partials]) -> Iterator[Partials]:
        values = self._market.values[self._stages[index].key]
        column, rows = columns.wholes(values[:, None]), max(1, _BLOCK // len(values))
        for batch in batches:
            for start in range(0, batch.size, rows):
                if found := self._extend(index, batch.only(slice(start, start + rows)), column):
                    yield found

    def _extend(self, index: int, batch: Partials, values: Column) -> Partials | None:
        """Try every value of the next score, down the block, with every build, across it."""
        stage, onward = self._stages[index], self._spending.onward[index]
        earlier = self._stages[index - 1].remembered if index else []
        given = dict(zip(earlier, batch.remembered, strict=True))
        run = Run(given | {self._graph.inputs[stage.key]: values}, self._meter)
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
            np.column_stack([batch.places.take(row, axis=0), value.astype(np.int16)]),
            onward[value, batch.state.take(row)],
            columns.rearranged(gained, pick),
            [columns.rearranged(run(step), pick) for step in stage.remembered],
        )

    def _keep_contenders(self, kept: Array, gained: Column) -> None:
        """Leave in `kept` only finished builds that could be among the best."""
        if self._best.size == self._keep:
            bar = columns.unpacked(self._best.gained, (self._keep,)).tolist()[-1]
            kept &= gained is not None and columns.holds(self._apply(_EXCEEDS, gained, bar))
        if np.count_nonzero(kept) > self._keep:
            gains = np.broadcast_to(columns.ranks(gained), kept.shape)
            kept &= gains >= np.partition(gains[kept], -self._keep)[-self._keep]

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
        if batch.size <= self._keep:
            return batch
        self._meter(batch.size * _MERGE_WORK)
        parts = [columns.numbered(each)[:2] for each in batch.remembered]
        future, _ = columns.joined([*parts, (batch.state, int(batch.state.max()) + 1)])
        future = future.astype(columns.narrowest(int(future.max())), copy=False)
        gains = np.broadcast_to(columns.ranks(batch.gained), batch.size)
        order = np.lexsort((-gains, future))
        future = future[order]
        kept = np.ones(batch.size, bool)
        kept[self._keep :] = future[self._keep :] != future[: -self._keep]
        return batch.only(order[kept])

    def _apply(self, operation: Operation, *operands: Column) -> Column:
        return kernels.apply(operation, operands, self._meter)


def _stacked(batches: Sequence[Partials]) -> Partials:
    def stack(parts: Iterable[Column]) -> Column:
        return columns.stacked([(p, each.size) for p, each in zip(parts, batches, strict=True)])

    places, states, gains, remembered = zip(*batches, strict=True)
    return Partials(
        np.concatenate(places),
        np.concatenate(states),
        None if gains[0] is None else stack(gains),
        list(map(stack, zip(*remembered, strict=True))),
    )
