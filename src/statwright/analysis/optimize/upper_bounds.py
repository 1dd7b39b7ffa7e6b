"""How high the goal could still go from a partial build, so that hopeless ones can be dropped."""

from collections.abc import Mapping
from functools import partial, reduce

import numpy as np

from statwright.analysis.budget_graph import BudgetGraph
from statwright.analysis.optimize.intervals import (
    UNKNOWN,
    Interval,
    apply_to_intervals,
    has_interval_rule,
    interval_around,
)
from statwright.analysis.optimize.partial_builds import PartialBuilds
from statwright.analysis.optimize.point_buy import PointBuy
from statwright.analysis.optimize.search_plan import SearchPlan
from statwright.language.columns.arrays import Array
from statwright.language.columns.graph import GraphNode, Term, schedule
from statwright.language.columns.kernels import Meter

_STEP_WORK, _ROW_WORK = 400_000, 60


class UpperBounds:
    def __init__(self, point_buy: PointBuy, plan: SearchPlan, budget_graph: BudgetGraph) -> None:
        self._point_buy, self._plan, self._budget_graph = point_buy, plan, budget_graph
        self._overall_intervals: dict[GraphNode, Interval] = {}
        self._affordable_cache: dict[int, dict[GraphNode, Array]] = {}

    def after_stage(self, index: int, builds: PartialBuilds, meter: Meter) -> Array:
        """The most that the gains can come to, for each build that has got past this stage."""
        plan, carried = self._plan, map(interval_around, builds.carried_terms)
        known = dict(zip(plan.stages[index].carried_terms, carried, strict=True))
        for score, ends in self._affordable_ranges(index + 1, meter).items():
            known[score] = Interval(*ends[:, builds.state])
        parts = [] if builds.gained is None else [interval_around(builds.gained)]
        if (to_come := plan.gains_from(self._point_buy.sheets, index + 1)) is not None:
            parts.append(self._term_interval(to_come, known, builds.size, meter))
        total = reduce(partial(apply_to_intervals, plan.join), parts) if parts else UNKNOWN
        return np.broadcast_to(total.high, builds.size)

    def _term_interval(
        self, term: Term, known: Mapping[GraphNode, Interval], rows: int, meter: Meter
    ) -> Interval:
        found = dict(known)
        for step in schedule([term], known):
            assert step.operation
            meter(_STEP_WORK + rows * _ROW_WORK)
            if has_interval_rule(step.operation.function):
                operands = (
                    found[x] if type(x) is GraphNode else interval_around(x) for x in step.operands
                )
                found[step] = apply_to_intervals(step.operation.function, *operands)
            else:
                found[step] = self._overall_interval(step, meter)
        return found[term] if type(term) is GraphNode else interval_around(term)

    def _overall_interval(self, step: GraphNode, meter: Meter) -> Interval:
        """Its least and greatest over all builds."""
        if step not in self._overall_intervals:
            everywhere = self._point_buy.evaluate_everywhere(step, meter)
            low, high = UNKNOWN if everywhere is None else interval_around(everywhere)
            self._overall_intervals[step] = Interval(np.min(low), np.max(high))
        return self._overall_intervals[step]

    def _affordable_ranges(self, done: int, meter: Meter) -> dict[GraphNode, Array]:
        """For each score still to be searched, the least and most that each state can afford."""
        if done not in self._affordable_cache:
            reach = {}
            for index, stage in enumerate(self._plan.stages[done:], done):
                score = self._point_buy.sheets.inputs[stage.key]
                low, high = interval_around(self._point_buy.evaluate_everywhere(score))
                can = self._budget_graph.affordable(done, index)
                meter(can.size * _ROW_WORK)
                least, most = np.where(can, low, np.inf), np.where(can, high, -np.inf)
                reach[score] = np.array([least.min(0), most.max(0)])
            self._affordable_cache[done] = reach
        return self._affordable_cache[done]
