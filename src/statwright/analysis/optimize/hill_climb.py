"""Good builds for a search that could not be finished."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from statwright.analysis.blueprint import Scores
from statwright.analysis.generate.exact_random import numpy_generator
from statwright.analysis.optimize.point_buy import PointBuy
from statwright.analysis.optimize.search import BuildSearch
from statwright.analysis.optimize.search_plan import SearchPlan
from statwright.language.budget import BudgetSpentError, WorkBudget
from statwright.language.columns import arrays
from statwright.language.columns.graph import Term

_RANDOM_BUILDS = 1 << 13
_STARTS = 4
# How many scores change at once.
_NEIGHBORHOOD = 3
_SETTING_UP_WORK, _COUNTING_WORK = 20_000_000, 3_000


class HillClimber:
    """Climbs from several builds, by solving exactly for a few scores with the others fixed."""

    def __init__(
        self, point_buy: PointBuy, plan: SearchPlan, goal: Term, keep: int, work: float
    ) -> None:
        self._blueprint, self._point_buy, self._plan = point_buy.blueprint, point_buy, plan
        self._goal, self._keep, self._spend = goal, keep, WorkBudget(work).spend
        self._keys = [stage.key for stage in plan.stages]
        self._best: list[Scores] = []

    def improve(self, found: list[Scores]) -> list[Scores]:
        self._best = self._rank_builds(found)[: self._keep]
        with suppress(BudgetSpentError):
            for start in self._rank_builds(self._best[:1] + self._random_starts()):
                self._climb(start)
        return self._best

    def _random_starts(self) -> list[Scores]:
        """The best of many random builds that meet the plan's conditions."""
        graph = self._point_buy.budget_graph()
        self._spend(_COUNTING_WORK * sum(each.size for each in graph.next_state))
        scores = self._point_buy.values_at(graph.sample(numpy_generator(0), _RANDOM_BUILDS))
        run = self._blueprint.run_arrays(scores, self._spend)
        conditions = [each for stage in self._plan.stages for each in stage.conditions]
        rows = np.flatnonzero(run.meeting(conditions, _RANDOM_BUILDS))
        gains = arrays.ranks(run(self._goal), _RANDOM_BUILDS)
        best = rows[np.argsort(-gains[rows], kind="stable")[:_STARTS]]
        return [{key: int(each[row]) for key, each in scores.items()} for row in best]

    def _climb(self, here: Scores) -> None:
        before = None
        while here != before:
            before = here
            for free in combinations(self._keys, min(_NEIGHBORHOOD, len(self._keys))):
                near = self._best_neighbors(here, free)
                self._best = self._rank_builds(self._best + near)[: self._keep]
                here = self._rank_builds([here, *near])[0]

    def _best_neighbors(self, build: Scores, free: Sequence[str]) -> list[Scores]:
        self._spend(_SETTING_UP_WORK)
        fixed = {key: build[key] for key in self._keys if key not in free}
        search = BuildSearch(self._point_buy.with_fixed_scores(fixed), self._plan, self._keep)
        search.run(self._spend)
        return search.builds()

    def _rank_builds(self, builds: list[Scores]) -> list[Scores]:
        """Best first and each once. The earlier of two equals stays ahead, so climbing ends."""
        builds = list({tuple(each[key] for key in self._keys): each for each in builds}.values())
        if not builds:
            return []
        gains = arrays.ranks(self._blueprint.run_builds(builds)(self._goal), len(builds))
        return [builds[n] for n in np.argsort(-gains, kind="stable")]
