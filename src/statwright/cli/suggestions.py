"""What the Tab key offers for each kind of argument.

Every command imports this module, so the engine is imported only once Tab is pressed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from click import Context, Parameter

from statwright.cli.command import open_campaign
from statwright.errors import StatwrightError
from statwright.language.values import fold

if TYPE_CHECKING:
    from statwright.facade.character import Character, Game
    from statwright.rules.model.inputs import Input
    from statwright.rules.model.procedures import Procedure
    from statwright.rules.rules import Rules

Completer = Callable[[Context, Parameter, str], list[str]]
# Candidates for the word being typed, whether or not they start with it.
Candidates = Callable[[Context, str], Iterable[str]]
# The same for what follows a name, given the character and the words since.
CharacterCandidates = Callable[["Character", Sequence[str], str], Iterable[str]]


def _completer(source: Candidates) -> Completer:
    def complete(context: Context, _: Parameter, typed: str) -> list[str]:
        start = typed.casefold()
        try:
            found = dict.fromkeys(source(context, typed))
        except (StatwrightError, OSError):
            return []  # The command itself will say what is wrong.
        return [each for each in found if each.casefold().startswith(start)]

    return complete


def _character_completer(candidates: CharacterCandidates) -> Completer:
    """For a command's `words`, which start with a name unless it has `who` or `--all`."""

    def source(context: Context, typed: str) -> Iterable[str]:
        from statwright.service.parameters import ALL

        words = list(context.params.get("words") or ())
        who = ALL if context.params.get("everyone") else context.params.get("who")
        if not (who or words):
            return _names_and_groups(context, typed)
        chosen = open_campaign(context).select(who or words.pop(0))
        return [each for saved in chosen for each in candidates(saved.character, words, typed)]

    return _completer(source)


@_completer
def first_character_entries(context: Context, _typed: str) -> list[str]:
    name = context.params.get("attacker") or context.params.get("giver") or ""
    return [entry.name for entry in open_campaign(context).get(name).record.entries]


def _character_names(context: Context, _typed: str = "") -> list[str]:
    return [row.name for row in open_campaign(context).roster(details=False).rows]


@_completer
def creatures(context: Context, typed: str) -> list[str]:
    return [
        row.name for row in open_campaign(context).bestiary(typed, details=False, bundled=True).rows
    ]


def _groups(context: Context, typed: str) -> list[str]:
    mark = "@" * typed.startswith("@")
    return [mark + group.name for group in open_campaign(context).groups()]


def _names_and_groups(context: Context, typed: str) -> list[str]:
    return _complete_comma_list(typed, [*_character_names(context), *_groups(context, "@")])


def _complete_comma_list(typed: str, choices: Iterable[str]) -> list[str]:
    earlier, comma, _ = typed.rpartition(",")
    taken = set(map(fold, earlier.split(",")))
    return [earlier + comma + choice for choice in choices if fold(choice) not in taken]


def _game_and_rules(context: Context) -> "tuple[Game, Rules]":
    """The game that the command names, or else that of its character."""
    campaign, given = open_campaign(context), context.params
    options = list(given.get("options") or ())
    if given.get("ruleset"):
        game = campaign.load_game(given["ruleset"])
    else:
        character = campaign.get(given.get("name") or "")
        game = character.game
        options += character.record.options
    return game, game.ruleset.rules(game.ruleset.choose(options))


def _key_value_words(
    wanted: "Mapping[str, Input | None]", given: Iterable[str], typed: str
) -> Iterator[str]:
    """`key=` for each key not yet given and, after the sign, its choices."""
    key, equals, value = typed.partition("=")
    if not equals:
        used = {fold(word.partition("=")[0]) for word in given}
        yield from (f"{key}=" for key in wanted if key not in used)
    elif field := wanted.get(fold(key)):
        flags = ["true", "false"] if field.type.kind == "flag" else []
        choices = list(field.choices or field.named or flags)
        listed = _complete_comma_list(value, choices) if field.count else choices
        yield from (f"{key}={choice}" for choice in listed)


@_completer
def inputs(context: Context, typed: str) -> Iterable[str]:
    definitions = _game_and_rules(context)[1].definitions.values()
    wanted = {
        each.key: each.input
        for each in definitions
        if not each.hidden and each.role != "condition" and each.is_typed
    }
    return _key_value_words(wanted, context.params.get("values") or (), typed)


def _procedure_words(
    known: "Mapping[str, Procedure]", words: Sequence[str], typed: str
) -> Iterable[str]:
    from statwright.rules.model.inputs import find_key

    if not words:
        return known
    key = find_key(words[0], known)
    return _key_value_words(known[key].params, words[1:], typed) if key else []


@_character_completer
def checks(character: "Character", words: Sequence[str], typed: str) -> Iterable[str]:
    known: dict[str, Procedure] = dict(character.state.rules.checks)
    entries = character.state.entries()
    rollable = {e.name: known[each.check] for e, each, fields in entries if each.rolls(fields)}
    if not words:
        return [*known, *rollable]
    return _procedure_words(
        {fold(name): each for name, each in rollable.items()} | known, words, typed
    )


def _effect_target_keys(character: "Character", prefix: str = "") -> dict[str, None]:
    definitions = character.state.program.definitions
    return {prefix + key: None for key in character.values if definitions[key].takes_effects}


@_character_completer
def effects(character: "Character", words: Sequence[str], typed: str) -> Iterable[str]:
    if not words:
        return [*(each.name for each in character.effects), *character.state.rules.spec.effects]
    return _key_value_words(_effect_target_keys(character), words[1:], typed)


@_character_completer
def list_entries(character: "Character", words: Sequence[str], typed: str) -> Iterable[str]:
    lists = character.state.rules.lists
    if not words or not (owner := lists.get(fold(words[0]))):
        return [] if words else lists
    if len(words) == 1:
        return [entry.name for entry, each, _ in character.state.entries() if each is owner]
    fields = {key: field for key, field in owner.fields.items() if key != "name"}
    effects = _effect_target_keys(character, "effect.") if typed.startswith("e") else {}
    return _key_value_words({**fields, **effects}, words[2:], typed)


@_character_completer
def trackers(character: "Character", words: Sequence[str], typed: str) -> Iterable[str]:
    keys = dict.fromkeys(["value", "max", "lose", "gain"])
    return _key_value_words(keys, words[1:], typed) if words else character.record.trackers


def _entry_names(character: "Character") -> list[str]:
    return [entry.name for entry, _, _ in character.state.entries()]


games = _completer(lambda context, _: [game.id for game in open_campaign(context).games()])
characters = _completer(_character_names)
groups = _completer(_groups)
names_and_groups = _completer(_names_and_groups)
methods = _completer(lambda context, _: _game_and_rules(context)[1].methods)
options = _completer(lambda context, _: _game_and_rules(context)[0].ruleset.options)

actions = _character_completer(
    lambda each, *typed: _procedure_words(each.state.rules.actions, *typed)
)
calculators = _character_completer(
    lambda each, *typed: _procedure_words(each.state.rules.calculators, *typed)
)
entries = _character_completer(lambda each, *_: _entry_names(each))
values = _character_completer(lambda each, *_: [*each.values, *_entry_names(each)])
reactions = _character_completer(lambda each, *_: [one.label for one in each.sheet().reactions])
charges = _character_completer(lambda each, *_: [one.label for one in each.sheet().charges])
