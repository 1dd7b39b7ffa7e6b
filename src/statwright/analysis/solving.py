"""The best legal builds for a goal, within a limit on the work."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from operator import not_
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.market import ImpossibleError, Market
from statwright.analysis.sampling import exact_array
from statwright.analysis.search import Search
from statwright.analysis.staging import Plan, make_plan
from statwright.character.character import Character
from statwright.errors import LimitError
from statwright.language import columns
from statwright.language.steps import Run, Term, reads

Scores = dict[str, int]

# How many scores change at once in improving a build that is not proved best.
_NEIGHBORHOOD = 3
_SETTING_UP_WORK = 20_000_000


class Solution(NamedTuple):
    # Best first. With none, `proved` says whether there can be none.
    scores: list[Scores]
    characters: list[Character]
    proved: bool
    searched: list[str]


class _OutOfWorkError(Exception):
    pass


class _Allowance:
    def __init__(self, work: float) -> None:
        self._left = work

    def __call__(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise _OutOfWorkError


def solve(
    blueprint: Blueprint, goal: Term, required: Sequence[Term], keep: int, effort: float = 1
) -> Solution:
    """A rule that ties several scores together joins the search only once a result breaks it."""
    conditions = list(required)
    searching = _Allowance(effort * limits.SEARCH_WORK)
    while True:
        try:
            market = Market(blueprint, [*conditions, blueprint.sheets.known(goal)])
            joint = [each for each in conditions if len(reads(each)) > 1] + market.unpriced
            plan = make_plan(blueprint.sheets, market, goal, joint)
            search = Search(blueprint.sheets, market, plan, keep, searching)
        except ImpossibleError:
            return Solution([], [], True, [])
        proved = False
        with suppress(_OutOfWorkError):
            search.run()
            proved = True
        found = search.builds()
        if found and not proved:
            found = _improved(blueprint, market, plan, goal, found, effort)[:keep]
        drafts = [blueprint.draft(scores) for scores in found]
        refused = [each for each, d in zip(found, drafts, strict=True) if d.review.problems]
        if not (broken := [each for each in _broken(blueprint, refused) if each not in conditions]):
            characters = [blueprint.game.accept(draft, "") for draft in drafts]
            return Solution(found, characters, proved, [stage.key for stage in plan.stages])
        conditions += broken
        if not proved:
            searching = _Allowance(effort * limits.SEARCH_WORK / 10)


def exceptions(
    blueprint: Blueprint, conditions: Sequence[Term], within: Sequence[Term]
) -> list[Term]:
    """Those conditions that are not proved to hold for every build `within` these bounds."""
    sheets, allowance = blueprint.sheets, _Allowance(limits.SEARCH_WORK / 20)
    proved = []
    with suppress(_OutOfWorkError, LimitError):
        market = Market(blueprint, within)
        for condition in conditions:
            broken = sheets.choose(sheets.known(condition), sheets.call(not_, condition), True)
            search = Search(sheets, market, make_plan(sheets, market, 0, [broken]), 1, allowance)
            search.run()
            proved += [] if search.builds() else [condition]
    return [each for each in conditions if each not in proved]


def _run(blueprint: Blueprint, builds: Sequence[Scores]) -> Run:
    return blueprint.run(
        {key: columns.wholes(exact_array([each[key] for each in builds])) for key in builds[0]}
    )


def _broken(blueprint: Blueprint, builds: Sequence[Scores]) -> list[Term]:
    if not builds:
        return []
    run = _run(blueprint, builds)
    return [each for each in blueprint.legal if not columns.holds(run(each)).all()]


def _improved(
    blueprint: Blueprint, market: Market, plan: Plan, goal: Term, found: list[Scores], effort: float
) -> list[Scores]:
    """Climb from the best found, by solving exactly for a few scores with the others fixed."""
    keys = [stage.key for stage in plan.stages]
    allowance = _Allowance(max(effort, 1) * limits.SEARCH_WORK / 4)

    def ranked(builds: list[Scores]) -> list[Scores]:
        builds = list({tuple(each[key] for key in keys): each for each in builds}.values())
        gains = columns.unpacked(_run(blueprint, builds)(goal), (len(builds),)).tolist()
        return [builds[n] for n in sorted(range(len(builds)), key=gains.__getitem__, reverse=True)]

    def around(best: Mapping[str, int], free: Sequence[str]) -> list[Scores]:
        allowance(_SETTING_UP_WORK)
        pinned = market.pinned({key: best[key] for key in keys if key not in free})
        search = Search(blueprint.sheets, pinned, plan, len(found), allowance)
        search.run()
        return search.builds()

    start = None
    with suppress(_OutOfWorkError):
        while start != found[0]:
            start = found[0]
            for free in combinations(keys, min(_NEIGHBORHOOD, len(keys))):
                found = ranked(found + around(found[0], free))[: len(found)]
    return found
