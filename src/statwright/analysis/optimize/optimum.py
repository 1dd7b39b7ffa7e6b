"""The best point buy for a goal."""

from collections.abc import Sequence
from typing import Any, NoReturn

from msgspec import Struct

from statwright.analysis import limits
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.build_request import BuildRequest, assumed_defaults_note, is_point_buy
from statwright.analysis.optimize.solver import solve
from statwright.character.build.creation import find_method
from statwright.character.build.legality import Budget, score_range
from statwright.errors import InputError, LimitError, RefusedError
from statwright.facade.character import Character
from statwright.language import types
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import computed
from statwright.rules.model.inputs import Input

_EFFORT = Input(key="effort", label="The effort", type=types.NUMBER, min=0, max=limits.EFFORT)


class Optimum(Struct, kw_only=True):
    ruleset: str
    method: str
    options: tuple[str, ...]
    goal: str
    require: list[str]
    best: Number
    # Whether no legal build can do better.
    proved: bool
    # Best first: every score of the method, as it would be typed. They differ where it matters.
    builds: list[dict[str, Value]]
    # The goal's value, and the points spent, for each build.
    results: list[Number]
    budgets: list[Budget | None]
    # Each score's short name.
    labels: dict[str, str]
    # The open scores that nothing in the search reads. They share out what is left.
    filled: list[str]
    # Scores that are not bought, and other choices that the formulas read, as they were held.
    held: dict[str, Value]
    # The name under which a build was saved, if one was, and that step in the history.
    saved: str | None = None
    step: int | None = None


def find_optimum(
    request: BuildRequest, goal: str, require: Sequence[str], top: int, effort: Any
) -> tuple[Optimum, list[Character]]:
    blueprint = Blueprint(request := request._replace(method=choose_point_buy(request)))
    if dealt := _dealt_scores(blueprint):
        blueprint = Blueprint(request._replace(layers=[*request.layers, dealt]))
    blueprint.require_budget()
    blueprint.assume_scores_in_range()
    aim = blueprint.goal(goal)
    keep = limits.read_count(top, limits.BUILDS, "The number of builds", key="top")
    effort = _EFFORT.read(f"{effort:.12f}" if isinstance(effort, float) else effort)
    solution = solve(blueprint, aim, blueprint.requirements(require), keep, effort)
    if not solution.proved and not solution.scores:
        raise LimitError(
            "The search reached its work limit before it found a build that meets every"
            " requirement. Fix some scores, or allow more effort."
        )
    if not solution.scores:
        refuse_formulas(blueprint, any_build(blueprint), [goal, *require], unmet_message(require))
    characters = [blueprint.game.accept(draft, "") for draft in solution.drafts]
    results = [computed(blueprint.run(scores)(aim) + 0) for scores in solution.scores]
    optimum = Optimum(
        ruleset=blueprint.game.id,
        method=blueprint.method.key,
        options=blueprint.options,
        goal=goal,
        require=list(require),
        best=results[0],
        proved=solution.proved,
        builds=[blueprint.scores_of(each) for each in characters],
        results=results,
        budgets=[draft.review.budget for draft in solution.drafts],
        labels=blueprint.labels,
        filled=[each.key for key, each in blueprint.open.items() if key not in solution.searched],
        held=dealt | blueprint.assumed_defaults,
    )
    return optimum, characters


def _dealt_scores(blueprint: Blueprint) -> dict[str, Value]:
    """One deal of the scores that the method rolls or lays out, since only the rest are bought."""
    if not (dealt := [score for score in blueprint.open.values() if score.is_dealt]):
        return {}
    draft = blueprint.draft({})
    stored = (draft.state or draft.legal_state("These values cannot be used:")).frame.stored
    return {score.key: stored[score.input] for score in dealt}


def choose_point_buy(request: BuildRequest) -> str:
    """The method asked for, or else the game's point buy."""
    rules = request.rules
    method = find_method(rules, request.method)
    others = [key for key, each in rules.methods.items() if is_point_buy(each)]
    if not others:
        raise InputError(f"{request.game.name} has no point buy to optimize.")
    if is_point_buy(method):
        return method.key
    if request.method:
        raise InputError(f"The method '{method.key}' is not a point buy. Use '{others[0]}'.")
    return others[0]


def unmet_message(require: Sequence[str]) -> str:
    if not require:
        return "No legal build has a value for that goal."
    return f"No legal character meets {' and '.join(f'`{text}`' for text in require)}."


def any_build(blueprint: Blueprint) -> Character:
    """A legal point buy. If the given values allow none, it raises what `new` would."""
    legal = solve(blueprint, 0, [], 1).scores
    return blueprint.character(legal[0] if legal else _nearest_to_legal(blueprint))


def refuse_formulas(
    blueprint: Blueprint, example: Character, formulas: Sequence[str], message: str
) -> NoReturn:
    """Raise the error of a formula that fails for the example, or else refuse with the message."""
    for text in formulas:
        example.evaluate(text)
    raise RefusedError(f"{message} {assumed_defaults_note(blueprint.assumed_defaults)}".strip())


def _nearest_to_legal(blueprint: Blueprint) -> dict[str, int]:
    """Each open score at the end of its range that best shows what is wrong."""
    state = blueprint.state
    ranges = {key: score_range(state, score) for key, score in blueprint.open.items()}
    lowest = {key: low for key, (low, _) in ranges.items() if low is not None}
    highest = {key: high for key, (_, high) in ranges.items() if high is not None}
    budget = blueprint.draft(highest).review.budget
    short = budget and budget.total is not None and budget.spent < budget.total
    return highest if short and blueprint.method.exact else lowest
