"""The best legal builds for a goal, within a limit on the work."""

from collections.abc import Sequence
from contextlib import suppress
from operator import not_
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.blueprint import Blueprint, Scores
from statwright.analysis.optimize.hill_climb import HillClimber
from statwright.analysis.optimize.point_buy import ImpossibleError, PointBuy
from statwright.analysis.optimize.search import BuildSearch
from statwright.analysis.optimize.search_plan import make_plan
from statwright.character.build.creation import BuildResult
from statwright.errors import InputError, LimitError
from statwright.language.budget import BudgetSpentError, WorkBudget
from statwright.language.columns import arrays
from statwright.language.columns.graph import Term, reads

_BEAM_WIDTH = 128


class Solution(NamedTuple):
    # Best first. With none, `proved` says whether there can be none.
    scores: list[Scores]
    drafts: list[BuildResult]
    proved: bool
    searched: list[str]


def solve(
    blueprint: Blueprint, goal: Term, required: Sequence[Term], keep: int, effort: float = 1
) -> Solution:
    """A rule that ties several scores together joins the search only once a result breaks it."""
    conditions, work = list(required), effort * limits.SEARCH_WORK
    allowance = WorkBudget(work)
    while True:
        try:
            point_buy = PointBuy(blueprint, [*conditions, blueprint.sheets.known(goal)])
            joint = [each for each in conditions if len(reads(each)) > 1]
            plan = make_plan(point_buy, goal, joint + point_buy.budget_conditions)
            found, proved = _run_search(BuildSearch(point_buy, plan, keep), allowance)
        except ImpossibleError:
            return Solution([], [], True, [])
        if not proved:
            climber = HillClimber(point_buy, plan, goal, keep, work * limits.CLIMBING_SHARE)
            found = climber.improve(found)
        drafts = [blueprint.draft(scores) for scores in found]
        refused = [each for each, d in zip(found, drafts, strict=True) if d.review.problems]
        if not (broken := _broken_conditions(blueprint, refused, conditions)):
            return Solution(found, drafts, proved, [stage.key for stage in plan.stages])
        # Out of work, there is one more try, with every rule in it.
        conditions += broken if proved else blueprint.legal


def _run_search(search: BuildSearch, allowance: WorkBudget) -> tuple[list[Scores], bool]:
    """Most searches end at once. One that does not starts again, with good builds to beat."""
    with suppress(BudgetSpentError):
        search.run(allowance.part(limits.QUICK_WORK).spend)
        return search.builds(), True
    with suppress(BudgetSpentError):
        search.run(allowance.part(limits.SEEDING_WORK).spend, beam=_BEAM_WIDTH)
    good = search.builds()
    with suppress(BudgetSpentError):
        search.run(allowance.spend, bounded=True)
        return search.builds(), True
    return good + search.builds(), False


def unproved_conditions(
    blueprint: Blueprint, conditions: Sequence[Term], within: Sequence[Term]
) -> list[Term]:
    """Those conditions that are not shown to hold for every build `within` these bounds."""
    sheets, allowance = blueprint.sheets, WorkBudget(limits.PROVING_WORK)
    proved = []
    bounded = frozenset[str]().union(*map(reads, within))
    with suppress(LimitError, InputError):
        point_buy = PointBuy(blueprint.only(bounded), within)
        for condition in (each for each in conditions if reads(each) <= bounded):
            broken = sheets.choose(sheets.known(condition), sheets.call(not_, condition), True)
            search = BuildSearch(point_buy, make_plan(point_buy, 0, [broken]), 1)
            search.run(allowance.spend)
            proved += [] if search.builds() else [condition]
    return [each for each in conditions if each not in proved]


def _broken_conditions(blueprint: Blueprint, builds: list[Scores], known: list[Term]) -> list[Term]:
    """The rules that any of these builds breaks, apart from those that are `known`."""
    if not builds:
        return []
    run = blueprint.run_builds(builds)
    return [c for c in blueprint.legal if c not in known and not arrays.true_mask(run(c)).all()]
