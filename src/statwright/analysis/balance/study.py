"""Put a balance report together."""

from collections.abc import Sequence
from typing import Any

from statwright.analysis import limits
from statwright.analysis.balance.chances import study_checks
from statwright.analysis.balance.changes import compare_studies, duel_changes
from statwright.analysis.balance.duels import Duels, armed, study_duels
from statwright.analysis.balance.model import Balance, CheckTable, GameStudy, MethodStudy
from statwright.analysis.balance.spreads import MethodDistribution
from statwright.analysis.balance.typical_character import TypicalCharacter
from statwright.analysis.balance.worth import WorthStudy
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.build_request import BuildRequest, leaves_scores_open
from statwright.analysis.forecast.matchup import can_fight
from statwright.character.build.legality import score_range
from statwright.errors import StatwrightError
from statwright.facade.character import Character
from statwright.language.values import show_value
from statwright.rules.compile.methods import Method


def make_balance(
    requests: Sequence[BuildRequest],
    sample: Any,
    seed: int,
    fights: Any = 0,
    tested: Character | None = None,
) -> Balance:
    """For one game, or for a game and then its variant. Duels are of `tested`, if one is given."""
    size = limits.read_count(sample, limits.BALANCE_SAMPLE, "The sample", least=100, key="sample")
    fights = limits.read_count(fights, limits.BALANCE_FIGHTS, "The fights", least=0, key="fights")
    duels = Duels(fights, seed)
    studies: list[GameStudy] = []
    fighters: list[Character] = []
    for request in requests:
        fighter = tested and tested.moved_to(request.game)
        study, typical = _study_game(request, size, seed, studies[0].checks if studies else [])
        if fights and can_fight(fighter or Character(request.game, typical.state)):
            like = studies[0].duels.weapons if studies and studies[0].duels else None
            fighters.append(fighter or armed(_entered(request, typical), duels, like))
            described = tested.name if tested else _describe(typical)
            attributes = list(zip(typical.attributes, study.worth, strict=True))
            study.duels = study_duels(fighters[-1], described, attributes, duels)
        studies.append(study)
    changes = compare_studies(studies[0], studies[1], size) if studies[1:] else None
    if changes and (before := studies[0].duels) and (after := studies[1].duels):
        old, new = fighters
        can_meet = old.state.rules.family == new.state.rules.family
        changes.duels = duel_changes(before, after, duels.gain(new, old) if can_meet else 0)
    return Balance(
        studies=studies,
        changes=changes,
        given={key: str(value) for layer in requests[-1].layers for key, value in layer.items()},
        options=list(dict.fromkeys(requests[-1].options)),
        sample=size,
        seed=seed,
    )


def _entered(request: BuildRequest, typical: TypicalCharacter) -> Character:
    """Under the method that has no budget, so that any item can be tried."""
    method = "entered" if "entered" in request.rules.methods else typical.state.record.method
    return Character(request.game, typical.state.replace(method=method))


def _describe(typical: TypicalCharacter) -> str:
    scores = ", ".join(f"{each.label} {each.typical}" for each in typical.attributes)
    return f"a typical character ({scores})" if scores else "a new character"


def study_methods(
    request: BuildRequest, sample: int, seed: int
) -> tuple[list[MethodStudy], TypicalCharacter]:
    usual = Blueprint(request)
    methods, distributions = [], []
    for method in sorted(request.rules.methods.values(), key=lambda each: each is not usual.method):
        if leaves_scores_open(method):
            found, distribution = _study_method(request, method, sample, seed)
            methods.append(found)
            distributions += [distribution] if distribution else []
    return methods, TypicalCharacter(usual.state, distributions, usual.given)


def _study_game(
    request: BuildRequest, sample: int, seed: int, like: Sequence[CheckTable]
) -> tuple[GameStudy, TypicalCharacter]:
    methods, typical = study_methods(request, sample, seed)
    checks, cases = study_checks(typical, like)
    study = WorthStudy(typical, cases)
    worth, idle = list(map(study.worth, typical.attributes)), list(study.unused_attributes())
    game = request.game
    found = GameStudy(
        ruleset=game.id, name=game.name, methods=methods, checks=checks, worth=worth, idle=idle
    )
    return found, typical


def _study_method(
    request: BuildRequest, method: Method, sample: int, seed: int
) -> tuple[MethodStudy, MethodDistribution | None]:
    found = MethodStudy(key=method.key, label=method.label, about=method.about)
    request = request._replace(method=method.key)
    try:
        blueprint = Blueprint(request)
        if assumed := _assumed_budget(blueprint):
            blueprint = Blueprint(request._replace(layers=[*request.layers, assumed]))
            [(key, budget)] = assumed.items()
            found.note = (
                f"It has no budget of its own, so {key}={show_value(budget)} is assumed."
                " Give another to change that."
            )
        distribution = MethodDistribution(blueprint, sample, seed)
        for spread in distribution.spreads():
            (found.fixed if spread.lowest == spread.highest else found.spreads).append(spread)
    except StatwrightError as error:
        found.note = " ".join(str(error).split())
        return found, None
    return found, distribution


def _assumed_budget(blueprint: Blueprint) -> dict[str, Any]:
    """Enough for scores halfway from the human average to the peak, or halfway up their ranges."""
    if len(blueprint.missing_budget_keys) != 1:
        return {}
    conversion, middling = blueprint.rules.conversion, {}
    for key, score in blueprint.open.items():
        low, high = score_range(blueprint.state, score)
        if conversion:
            middling[key] = (conversion.average + conversion.peak) // 2
        elif low is not None and high is not None:
            middling[key] = (low + high) // 2
    budget = blueprint.draft(middling).review.budget
    return {blueprint.missing_budget_keys[0]: budget.spent} if budget else {}
