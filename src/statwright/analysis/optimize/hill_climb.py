"""Good builds for a search that could not be finished."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from statwright.analysis.blueprint import Blueprint, Scores
from statwright.analysis.generate.exact_random import generator
from statwright.analysis.optimize.point_buy import Market
from statwright.analysis.optimize.search import Search
from statwright.analysis.optimize.search_plan import Plan
from statwright.language.allowance import Allowance, OutOfWorkError
from statwright.language.columns import arrays
from statwright.language.columns.graph import Term

_RANDOM_BUILDS = 1 << 13
_STARTS = 4
# How many scores change at once.
_NEIGHBORHOOD = 3
_SETTING_UP_WORK, _COUNTING_WORK = 20_000_000, 3_000


class Climber:
    """Climbs from several builds, by solving exactly for a few scores with the others fixed."""

    def __init__(
        self, blueprint: Blueprint, market: Market, plan: Plan, goal: Term, keep: int, work: float
    ) -> None:
        self._blueprint, self._market, self._plan = blueprint, market, plan
        self._goal, self._keep, self._spend = goal, keep, Allowance(work).spend
        self._keys = [stage.key for stage in plan.stages]
        self._best: list[Scores] = []

    def improved(self, found: list[Scores]) -> list[Scores]:
        self._best = self._ranked(found)[: self._keep]
        with suppress(OutOfWorkError):
            for start in self._ranked(self._best[:1] + self._random()):
                self._climb(start)
        return self._best

    def _random(self) -> list[Scores]:
        """The best of many random builds that meet the plan's conditions."""
        values = self._market.values
        spending = self._market.spending(list(values))
        self._spend(_COUNTING_WORK * sum(each.size for each in spending.onward))
        places = spending.sample(generator(0), _RANDOM_BUILDS)
        scores = {key: values[key].take(at) for key, at in zip(values, places, strict=True)}
        wholes = {key: arrays.wholes(each) for key, each in scores.items()}
        run = self._blueprint.run(wholes, self._spend)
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
                near = self._around(here, free)
                self._best = self._ranked(self._best + near)[: self._keep]
                here = self._ranked([here, *near])[0]

    def _around(self, build: Scores, free: Sequence[str]) -> list[Scores]:
        self._spend(_SETTING_UP_WORK)
        pinned = self._market.pinned({key: build[key] for key in self._keys if key not in free})
        search = Search(self._blueprint.sheets, pinned, self._plan, self._keep)
        search.run(self._spend)
        return search.builds()

    def _ranked(self, builds: list[Scores]) -> list[Scores]:
        """Best first and each once. The earlier of two equals stays ahead, so climbing ends."""
        builds = list({tuple(each[key] for key in self._keys): each for each in builds}.values())
        if not builds:
            return []
        gains = arrays.ranks(self._blueprint.run_over(builds)(self._goal), len(builds))
        return [builds[n] for n in np.argsort(-gains, kind="stable")]
