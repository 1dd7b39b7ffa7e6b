"""What each form asks for. Every control is an `Input`, drawn by the one `forms.field` macro."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.build.printed import as_printed, is_printable, printed_name
from statwright.character.entry_arguments import usable_entries
from statwright.documents.roster.columns import roster_columns
from statwright.errors import Problem
from statwright.facade.character import Character
from statwright.language import types
from statwright.language.values import fold, show_value
from statwright.play.moves import available_actions, untargeted_entry_moves
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.methods import Method
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Action
from statwright.rules.model.program import CHECKS
from statwright.rules.model.reserved import END_ROUND, GEAR
from statwright.rules.model.reserved import NOTES as NOTES
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset
from statwright.service.campaign import Campaign
from statwright.service.sharing import permissions

_MOST_NAMED = 12
_KINDS = {"text": types.TEXT, "whole": types.WHOLE, "flag": types.FLAG}


class FormField(NamedTuple):
    input: Input
    value: Any = None


class InputSections(NamedTuple):
    """A character's inputs, sorted by how often they are wanted."""

    stats: list[FormField]
    details: list[FormField]
    # The dotted parts of stats, such as their dice.
    parts: list[FormField]
    play: list[FormField]


def make_input(label: str, kind: str = "text", *, optional: bool = True, **more: Any) -> Input:
    """An input of the app's own, such as a name, rather than the ruleset's."""
    return Input(key=label, label=label, type=_KINDS[kind], optional=optional, **more)


def text(value: Any) -> str:
    """A value as a control holds it, in a form that reads back the same."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else show_value(value)


def parameter_fields(
    inputs: Mapping[str, Input], character: Character, given: Mapping[str, Any] | None = None
) -> list[FormField]:
    """Required ones first. A pick offers only what this character has."""
    found = []
    for key, each in sorted(inputs.items(), key=lambda item: not item[1].required):
        if each.hidden and not each.required:
            continue
        if each.picks and not each.may_lack:
            choices = {k: label for k, label in each.choices.items() if k in character}
            each = structs.replace(each, choices=choices)
        elif each.lists:
            held = (one.name for one in usable_entries(character.state, each))
            each = structs.replace(each, choices=names_as_choices("{}", held))
        found.append(FormField(each, (given or {}).get(key)))
    return found


def character_inputs(
    rules: Rules, character: Character | None, allowed: Set[str] | None, *, play: bool
) -> InputSections:
    """Scores are as they were at creation, which is what an edit corrects."""
    typed = (character.typed() | character.typed(play=False)) if character else {}
    found = InputSections([], [], [], [])
    for definition, stored in _editable_values(rules):
        key, is_part = definition.key, definition.stat not in ("", definition.key)
        absent = is_part and rules.names.needs_score(definition.stat) and key not in typed
        if absent or (stored.play and not play) or not (allowed is None or stored.key in allowed):
            continue
        # A notation, or a number that moves another, has none of the stored input's bounds.
        free = definition.notations or definition.adjusts
        wanted = Input(key=key, label="", type=types.TEXT) if free else stored
        wanted = structs.replace(wanted, key=key, label=definition.label, about=definition.about)
        wanted.optional |= key in rules.names.optional
        section = found.parts if is_part else found.stats if definition.stat else found.details
        (found.play if stored.play else section).append(FormField(wanted, typed.get(key)))
    return found._replace(details=notes_last(found.details))


def notes_last(asked: Iterable[FormField]) -> list[FormField]:
    return sorted(asked, key=lambda each: each.input.key == NOTES)


def printed_numbers(character: Character) -> list[FormField]:
    """Each derived number on the sheet. One that is not printed is empty."""
    bare, found = as_printed(character.state), []
    for definition in roster_columns(bare.rules):
        if is_printable(definition) and (value := bare.values.get(definition.key)) is not None:
            is_set = definition.key in bare.record.printed
            about = "Empty it to follow the rules." if is_set else f"The rules give {text(value)}."
            wanted = make_input(definition.label, about=about)
            named = structs.replace(wanted, key=printed_name(definition))
            found.append(FormField(named, value if is_set else None))
    return found


def option_sets(ruleset: Ruleset, offered: Iterable[str] | None) -> dict[str, list[str]]:
    """Options by their `one_of` set. Those in none come last, under an empty name."""
    sets: dict[str, list[str]] = {}
    for key in ruleset.options if offered is None else offered:
        sets.setdefault(fold(ruleset.options[key].one_of), []).append(key)
    return dict(sorted(sets.items(), key=lambda item: not item[0]))


def effect_targets(character: Character) -> dict[str, dict[str, str]]:
    """The labels of what a player would pick, under the sheet's own headings.

    That is the numbers on the sheet, less those that are only counted: budgets and points to spend.
    """
    rules, definitions = character.state.rules, character.state.program.definitions
    methods = rules.methods.values()
    counted = (
        permissions.values_read_by(rules, [each.budget for each in methods]) & rules.inputs.keys()
    )
    counted |= rules.purses
    groups: dict[str, dict[str, str]] = {}
    for panel in sorted(character.sheet().panels, key=lambda each: bool(each.pools)):
        keys = [f"{pool.key}.max" for pool in panel.pools] + [cell.key for cell in panel.cells]
        keys += [part.key for cell in panel.cells for part in cell.parts if part]
        for each in map(definitions.__getitem__, keys):
            is_tally = each.key in counted or (each.input and each.input.play and each.stat)
            if each.takes_effects and (each.key.endswith(".max") or not is_tally):
                groups.setdefault(panel.label, {})[each.key] = each.label
    checks = {CHECKS + key: each.label for key, each in rules.checks.items()}
    return groups | ({"Checks": checks} if checks else {})


def effect_target_labels(character: Character) -> dict[str, str]:
    """The label of everything that an effect may name, checks included."""
    state = character.state
    values = {key: each.label for key, each in state.program.definitions.items()}
    return values | {CHECKS + key: each.label for key, each in state.rules.checks.items()}


def lacks_roll(rules: Rules, key: str) -> bool:
    """Whether a player might expect to roll this list's entries, and the game has no way to."""
    owner = rules.lists[key]
    used = any(each.tool and key in each.tool.lists for each in rules.actions.values())
    return not (key == GEAR or owner.check or owner.catalogue or used)


def formula_suggestions(rules: Rules) -> list[str]:
    """The keys to suggest for a formula."""
    return [key for key, each in rules.definitions.items() if each.takes_effects]


def actions_for(characters: Sequence[Character]) -> list[Action]:
    """What every one of them may be able to do now, to no one else, the commonest first."""
    first, *others = ([a for a in available_actions(c.state) if not a.target] for c in characters)
    shared = [{action.key for action in each} for each in others]
    actions = [action for action in first if all(action.key in each for each in shared)]
    # It is declared before a game's own actions, and the Tracker does it by itself.
    return sorted(actions, key=lambda action: action.key == END_ROUND)


def entry_moves(character: Character) -> list[str]:
    """The names by which their entries' own actions are taken."""
    return list(dict.fromkeys(each.label for each in untargeted_entry_moves(character.state)))


def quick_actions(rules: Rules) -> list[Action]:
    return [action for action in rules.actions.values() if action.quick]


def takes_number_pad(action: Action) -> bool:
    """Whether it is quick and needs one number alone, which a pad of buttons can give."""
    needed = [each for each in action.params.values() if each.required]
    return action.quick and len(needed) == 1 and needed[0].type.numeric


def pool_argument(action: Action, pool: str) -> dict[str, str]:
    """The parameter, if any, that points the action at this pool."""
    picks = (p for p in action.params.values() if p.picks and not p.count and pool in p.choices)
    return next(({each.key: pool} for each in picks), {})


def labels(methods: Mapping[str, Method]) -> dict[str, str]:
    return {key: method.label for key, method in methods.items()}


def names_as_choices(wording: str, names: Iterable[str]) -> dict[str, str]:
    """Names as the choices of a drop-down."""
    return {name: wording.format(name) for name in names}


def game_names(campaign: Campaign, but: str = "") -> dict[str, str]:
    return {each.id: each.name for each in campaign.games() if each.id != but}


def messages_by_key(problems: Iterable[Problem]) -> dict[str, str]:
    return {problem.key: problem.message for problem in problems}


def names_of(characters: Iterable[Character]) -> str:
    names = [each.name for each in characters]
    if len(names) <= _MOST_NAMED:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1:,} others"


def _editable_values(rules: Rules) -> Iterator[tuple[Definition, Input]]:
    """Each value that can be typed, with the input that typing it moves."""
    behind = {each.typed for each in rules.definitions.values()}
    for key, each in rules.definitions.items():
        stored = rules.inputs.get(each.moved_key)
        if stored and not each.hidden and key not in behind:
            yield each, stored
