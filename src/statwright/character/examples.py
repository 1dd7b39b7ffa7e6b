"""A ruleset's worked examples: read them, and run them."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from statwright.character.character import Character
from statwright.character.game import Game, is_file_name, ruleset
from statwright.errors import InputError, StatwrightError, UnknownNameError, hint
from statwright.language.values import show_value
from statwright.rules.inputs import find_key, read_number
from statwright.rules.reader import flatten, parse_toml, read_text

_VERBS = ("do", "effect", "remove", "calc", "check", "add", "drop", "track", "edit")
_Shape = TypeVar("_Shape")


class Step(Struct, forbid_unknown_fields=True, kw_only=True):
    do: str = ""
    effect: str = ""
    remove: str = ""
    calc: str = ""
    check: str = ""
    # `add` names a list, and `entry` the entry.
    add: str = ""
    entry: str = ""
    drop: str = ""
    track: str = ""
    edit: bool = False
    with_: dict[str, Any] = field(default={}, name="with")
    rounds: int | None = None
    lasting: bool = False
    expect: dict[str, Any] = {}
    gives: dict[str, Any] = {}
    chance: str | int | float | None = None
    refused: bool = False

    def __post_init__(self) -> None:
        if sum(bool(getattr(self, verb)) for verb in _VERBS) != 1:
            raise ValueError(f"A step has exactly one of {', '.join(_VERBS)}")
        if (self.gives and not self.calc) or (self.chance is not None and not self.check):
            raise ValueError("'gives' goes with 'calc', and 'chance' with 'check'")

    def apply(self, character: Character) -> Character:
        """The character after this step. Dice are seeded, so that an example always repeats."""
        given = dict(flatten(self.with_))
        if self.do:
            return character.do(self.do, seed=0, **given)
        if self.effect:
            return character.with_effect(self.effect, given, self.rounds, self.lasting)
        if self.remove:
            return character.without_effect(self.remove)
        if self.add:
            return character.with_entry(self.add, self.entry, given)
        if self.drop:
            return character.without_entry(self.drop)
        if self.track:
            return character.with_tracker(self.track, **given)
        return character.edit(given) if self.edit else character


class Example(Struct, forbid_unknown_fields=True, kw_only=True):
    name: str
    new: dict[str, Any] = {}
    method: str | None = None
    options: list[str] = []
    steps: list[Step] = []
    expect: dict[str, Any] = {}
    refused: bool = False

    def create(self, game: Game, name: str, method: str | None = None) -> Character:
        return game.new(name, dict(flatten(self.new)), self.method or method, self.options, seed=0)


class _Examples(Struct, forbid_unknown_fields=True):
    ruleset: str
    method: str | None = None
    example: list[Example] = []


class Verdict(Struct):
    name: str
    # Empty if the example passed.
    failures: list[str]


def read_file(path: Path, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.convert(parse_toml(read_text(path), path.name), shape)
    except msgspec.ValidationError as error:
        raise InputError(f"{path.name}: {str(error).replace('`$.', '`')}") from None


def run_examples(path: Path) -> list[Verdict]:
    file = read_file(path, _Examples)
    if not file.example:
        raise InputError(f"{path.name} has no [[example]].")
    game = ruleset(path.parent / file.ruleset if is_file_name(file.ruleset) else file.ruleset)
    return [Verdict(each.name, _run(each, game, file.method)) for each in file.example]


def _run(example: Example, game: Game, method: str | None) -> list[str]:
    try:
        character = example.create(game, "Example", method)
    except StatwrightError as error:
        return _judge_refusal(error, example.refused, "creation")
    if example.refused:
        return ["creation: should have been refused"]
    failures = [f"creation: {each}" for each in _mismatches(example.expect, character)]
    for number, step in enumerate(example.steps, start=1):
        where = f"step {number}"
        try:
            after = step.apply(character)
            found = _answers(step, after)
        except StatwrightError as error:
            if faults := _judge_refusal(error, step.refused, where):
                return failures + faults
            found = []
        else:
            if step.refused:
                return [*failures, f"{where}: should have been refused"]
            character = after
        failures += [f"{where}: {each}" for each in found + _mismatches(step.expect, character)]
    return failures


def _judge_refusal(error: StatwrightError, expected: bool, where: str) -> list[str]:
    """A misspelt name is a fault in the example, and does not count as the refusal it expects."""
    misspelt = "There is no " in str(error) and " called '" in str(error)
    return [] if expected and not misspelt else [f"{where}: {error}"]


def _answers(step: Step, character: Character) -> list[str]:
    given = dict(flatten(step.with_))
    if step.calc:
        return _mismatches(step.gives, character.calc(step.calc, **given))
    if step.check and step.chance is None:
        character.check(step.check, **given)
    elif step.check:
        return _mismatches(
            {"chance": step.chance}, {"chance": character.chance(step.check, **given)}
        )
    return []


def _mismatches(expected: dict[str, Any], actual: Character | Mapping[str, Any]) -> list[str]:
    found = []
    for key, wanted in flatten(expected):
        try:
            value = actual[key] if isinstance(actual, Character) else _output(actual, key)
        except StatwrightError as error:
            found.append(str(error))
            continue
        if not _same(value, wanted):
            found.append(f"{key} is {_literal(value)}, not {_literal(wanted)}")
    return found


def _output(outputs: Mapping[str, Any], name: str) -> Any:
    if (key := find_key(name, outputs)) is None:
        raise UnknownNameError(f"It gives no '{name}'.{hint(name, outputs)}")
    return outputs[key]


def _same(value: Any, wanted: Any) -> bool:
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return value == read_number(wanted)
    return bool(
        list(value) == wanted
        if isinstance(value, tuple)
        else value is wanted or (isinstance(value, str) and value == wanted)
    )


def _literal(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else show_value(value)
