"""Another game's version of a character, by way of the traits that all games share.

A score becomes a standing, which is 0 at the human average and 1 at the human peak.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from statwright.analysis.blueprint import Blueprint
from statwright.analysis.build_request import BuildRequest
from statwright.analysis.score_fitter import ScoreFitter
from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.facade.character import Character, Game
from statwright.language.operators import divide
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import show_value
from statwright.limits import NAME_LENGTH
from statwright.rules.compile.conversion import Conversion
from statwright.rules.rules import Rules


class SourceScore(Struct):
    key: str
    label: str
    score: Number


class ScoreOrigin(Struct, kw_only=True):
    """Where one of the new character's numbers came from."""

    key: str
    label: str
    value: Value
    traits: list[str] = []
    # Empty where the original had no counterpart.
    sources: list[SourceScore] = []
    # 0 is the human average and 1 the human peak.
    standing: Number | None = None
    # What the sources come to on the new game's scale, before rounding down.
    scaled: Number | None = None
    note: str = ""


class GameScale(Struct):
    ruleset: str
    game: str
    average: int
    peak: int


class Converted(Struct, kw_only=True):
    original: str
    character: Character
    source: GameScale
    target: GameScale
    origins: list[ScoreOrigin]
    # What the original has and the new character does not.
    left_behind: list[str]
    caveat: str = "This is an approximation: only attributes carry over, scaled and rounded down."
    # The step in the history, if it was saved.
    step: int | None = None


def convert_character(
    original: Character, request: BuildRequest, name: str | None = None
) -> Converted:
    """From permanent scores: wounds and effects play no part. The request's values are kept."""
    game, before = request.game, original.state.without_effects(rested=True)
    if game.id == original.game.id:
        raise InputError(f"{original.name} is already in {game.name}.")
    unchecked_method = next((key for key, each in request.rules.methods.items() if each.play), None)
    blueprint = Blueprint(request._replace(method=unchecked_method))
    old = _conversion_rules(original.game, before.rules)
    new = _conversion_rules(game, blueprint.rules)
    definitions = blueprint.rules.definitions
    by_trait: dict[str, list[SourceScore]] = {}
    for key, mapped in old.attributes.items():
        for trait in mapped.traits if key in before.values else ():
            label, score = before.rules.definitions[key].label, mapped.score(before.frame)
            by_trait.setdefault(trait, []).append(SourceScore(key, label, score))

    scores: dict[str, int] = {}
    origins = {
        key: ScoreOrigin(key=key, label=definitions[key].label, value=0)
        for key in _attribute_keys(blueprint.state)
    }
    for key, origin in origins.items():
        stored = definitions[key].typed_key
        if stored in blueprint.given:
            origin.note = "given"
        elif peer := _mapped_peer(blueprint.rules, key, new):
            traits = new.attributes[key].traits if peer == key else ()
            _scale_from_traits(origin, traits, by_trait, old, new)
            scores[stored], note = ScoreFitter(blueprint.state, peer, new).fit(origin.scaled)
            origin.note = origin.note or note
        else:
            origin.note = "no counterpart, so the game's default"
    ending = f" ({game.id})"
    made = blueprint.character(scores, name or original.name[: NAME_LENGTH - len(ending)] + ending)
    for key, origin in origins.items():
        origin.value = made[key]
    used = {source.key for origin in origins.values() for source in origin.sources}
    return Converted(
        original=original.name,
        character=made,
        source=GameScale(original.game.id, original.game.name, old.average, old.peak),
        target=GameScale(game.id, game.name, new.average, new.peak),
        origins=list(origins.values()),
        left_behind=list(_list_left_behind(original, before, used)),
    )


def _conversion_rules(game: Game, rules: Rules) -> Conversion:
    if rules.conversion is None:
        raise RefusedError(
            f"{game.name} does not say how it compares with other games."
            " Its ruleset needs a [conversion] section."
        )
    return rules.conversion


def _attribute_keys(state: State) -> list[str]:
    rules = state.rules
    decided = (score for method in rules.methods.values() for score in method.scores)
    scores = {each.key for each in decided if rules.inputs[each.input].type.numeric}
    scores -= rules.rolled_for_play
    scores.update(rules.conversion.attributes if rules.conversion else ())
    return [key for key in rules.definitions if key in scores and key in state.values]


def _mapped_peer(rules: Rules, key: str, conversion: Conversion) -> str | None:
    """The attribute itself if it is mapped, or else a mapped one that is typed just as it is."""

    def shape(key: str) -> tuple[object, ...]:
        typed = rules.inputs[rules.definitions[key].typed_key]
        return typed.default, typed.min, typed.max

    if key in conversion.attributes:
        return key
    return next((each for each in conversion.attributes if shape(each) == shape(key)), None)


def _scale_from_traits(
    origin: ScoreOrigin,
    traits: Sequence[str],
    by_trait: Mapping[str, list[SourceScore]],
    old: Conversion,
    new: Conversion,
) -> None:
    """Several attributes of one trait are averaged, and then so are several traits."""
    origin.traits = [trait for trait in traits if trait in by_trait]
    if not origin.traits:
        origin.note = "no counterpart, so the human average"
        return
    groups = [by_trait[trait] for trait in origin.traits]
    origin.sources = list({each.key: each for group in groups for each in group}.values())
    score = _mean([_mean([each.score for each in group]) for group in groups])
    origin.standing = divide(score - old.average, old.peak - old.average)
    origin.scaled = divide(new.average + origin.standing * (new.peak - new.average), 1)


def _mean(numbers: Sequence[Number]) -> Number:
    return divide(sum(numbers), len(numbers))


def _list_left_behind(original: Character, state: State, used: set[str]) -> Iterator[str]:
    definitions, record = state.rules.definitions, original.record
    blank = Blueprint(BuildRequest(original.game, (), record.method, record.options)).state
    attributes, unchanged = _attribute_keys(state), Character(original.game, blank).typed()
    for key, value in Character(original.game, state).typed().items():
        if key in used or key not in definitions:
            continue
        if key in attributes or (value != unchanged.get(key) and definitions[key].input):
            text = show_value(value)
            yield f"{definitions[key].label} {text}" if len(text) <= 40 else definitions[key].label
    printed = record.printed.keys() & definitions.keys()
    yield from (f"the printed {definitions[key].label}" for key in sorted(printed))
    yield from (f"the option {option}" for option in record.options)
    yield from (entry.name for entry in record.entries)
    yield from (effect.name for effect in record.effects)
    yield from (tracker.name for tracker in record.trackers.values())
