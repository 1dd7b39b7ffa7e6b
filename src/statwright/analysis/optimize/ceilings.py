"""How high the goal could still go from a partial build, so that hopeless ones can be dropped."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce

import numpy as np

from statwright.analysis.budget_graph import Spending
from statwright.analysis.optimize.intervals import UNKNOWN, Interval, around, has_rule, through
from statwright.analysis.optimize.point_buy import Market
from statwright.analysis.optimize.search_plan import Plan
from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import Graph, Term, Varying, schedule
from statwright.language.columns.kernels import Meter

_STEP_WORK, _ROW_WORK = 400_000, 60


class Ceilings:
    def __init__(self, graph: Graph, market: Market, plan: Plan, spending: Spending) -> None:
        self._graph, self._market, self._plan = graph, market, plan
        self._spending = spending
        self._extents: dict[Varying, Interval] = {}
        self._reaches: dict[int, dict[Varying, Array]] = {}

    def after(
        self, index: int, state: Array, gained: Column, remembered: Sequence[Column], meter: Meter
    ) -> Array:
        """The most that the gains can come to, for each build that has got past this stage."""
        plan = self._plan
        known = dict(zip(plan.stages[index].remembered, map(around, remembered), strict=True))
        known |= {
            step: Interval(*ends[:, state]) for step, ends in self._reach(index + 1, meter).items()
        }
        parts = [] if gained is None else [around(gained)]
        if (to_come := plan.gains_from(self._graph, index + 1)) is not None:
            parts.append(self._bounds(to_come, known, len(state), meter))
        total = reduce(partial(through, plan.join), parts) if parts else UNKNOWN
        return np.broadcast_to(total.high, len(state))

    def _bounds(
        self, term: Term, known: Mapping[Varying, Interval], rows: int, meter: Meter
    ) -> Interval:
        found = dict(known)
        for step in schedule([term], known):
            assert step.operation
            meter(_STEP_WORK + rows * _ROW_WORK)
            if has_rule(step.operation.function):
                operands = (found[x] if type(x) is Varying else around(x) for x in step.operands)
                found[step] = through(step.operation.function, *operands)
            else:
                found[step] = self._extent(step, meter)
        return found[term] if type(term) is Varying else around(term)

    def _extent(self, step: Varying, meter: Meter) -> Interval:
        """Its least and greatest over all builds."""
        if step not in self._extents:
            everywhere = self._market.over_all(step, meter)
            low, high = UNKNOWN if everywhere is None else around(everywhere)
            self._extents[step] = Interval(np.min(low), np.max(high))
        return self._extents[step]

    def _reach(self, done: int, meter: Meter) -> dict[Varying, Array]:
        """For each score still to be searched, the least and most that each state can afford."""
        if done not in self._reaches:
            reach = {}
            for index, stage in enumerate(self._plan.stages[done:], done):
                low, high = around(arrays.wholes(self._market.values[stage.key][:, None]))
                can = self._spending.affordable(done, index)
                meter(can.size * _ROW_WORK)
                least, most = np.where(can, low, np.inf), np.where(can, high, -np.inf)
                reach[self._graph.inputs[stage.key]] = np.array([least.min(0), most.max(0)])
            self._reaches[done] = reach
        return self._reaches[done]
