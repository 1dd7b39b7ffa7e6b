"""Put a balance report together."""

from collections.abc import Sequence
from typing import Any

from statwright.analysis import limits
from statwright.analysis.balance.chances import study_checks
from statwright.analysis.balance.changes import compare
from statwright.analysis.balance.model import Balance, CheckTable, MethodStudy, Study
from statwright.analysis.balance.spreads import Census
from statwright.analysis.balance.typical import Typical
from statwright.analysis.balance.worth import study_worth
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.recipe import Recipe, decides
from statwright.character.build.legality import score_range
from statwright.errors import StatwrightError
from statwright.language.values import show_value
from statwright.rules.compile.methods import Method


def make_balance(recipes: Sequence[Recipe], sample: Any, seed: int) -> Balance:
    """For one game, or for a game and then its variant."""
    size = limits.read_count(sample, limits.BALANCE_SAMPLE, "The sample", least=100, key="sample")
    studies: list[Study] = []
    for recipe in recipes:
        studies.append(_study(recipe, size, seed, studies[0].checks if studies else []))
    return Balance(
        studies=studies,
        changes=compare(studies[0], studies[1], size) if studies[1:] else None,
        given={key: str(value) for layer in recipes[-1].layers for key, value in layer.items()},
        options=list(dict.fromkeys(recipes[-1].options)),
        sample=size,
        seed=seed,
    )


def _study(recipe: Recipe, sample: int, seed: int, like: Sequence[CheckTable]) -> Study:
    usual = Blueprint(recipe)
    methods, censuses = [], []
    for method in sorted(recipe.rules.methods.values(), key=lambda each: each is not usual.method):
        if decides(method):
            found, census = _method(recipe._replace(method=method.key), method, sample, seed)
            methods.append(found)
            censuses += [census] if census else []
    typical = Typical(usual.state, censuses, usual.given)
    checks, yardsticks = study_checks(typical, like)
    worth, idle = study_worth(typical, yardsticks)
    game = recipe.game
    return Study(
        ruleset=game.id, name=game.name, methods=methods, checks=checks, worth=worth, idle=idle
    )


def _method(
    recipe: Recipe, method: Method, sample: int, seed: int
) -> tuple[MethodStudy, Census | None]:
    found = MethodStudy(key=method.key, label=method.label, about=method.about)
    try:
        blueprint = Blueprint(recipe)
        if assumed := _assumed_budget(blueprint):
            blueprint = Blueprint(recipe._replace(layers=[*recipe.layers, assumed]))
            [(key, budget)] = assumed.items()
            found.note = (
                f"It has no budget of its own, so {key}={show_value(budget)} is assumed."
                " Give another to change that."
            )
        census = Census(blueprint, sample, seed)
        for spread in census.spreads():
            (found.fixed if spread.lowest == spread.highest else found.spreads).append(spread)
    except StatwrightError as error:
        found.note = " ".join(str(error).split())
        return found, None
    return found, census


def _assumed_budget(blueprint: Blueprint) -> dict[str, Any]:
    """Enough for scores halfway from the human average to the peak, or halfway up their ranges."""
    if len(blueprint.budget_wanted) != 1:
        return {}
    conversion, middling = blueprint.rules.conversion, {}
    for key, score in blueprint.open.items():
        low, high = score_range(blueprint.state, score)
        if conversion:
            middling[key] = (conversion.average + conversion.peak) // 2
        elif low is not None and high is not None:
            middling[key] = (low + high) // 2
    budget = blueprint.draft(middling).review.budget
    return {blueprint.budget_wanted[0]: budget.spent} if budget else {}
