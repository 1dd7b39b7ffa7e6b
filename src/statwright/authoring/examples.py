"""A ruleset's worked examples: read them, and run them."""

# Ruff cannot tell that these are Structs, which copy their defaults.
# ruff: noqa: RUF012

from collections.abc import Callable, Mapping
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from statwright.authoring.load import is_file_name, ruleset
from statwright.character.dealer import Dealer, NoDice
from statwright.errors import InputError, StatwrightError, UnknownNameError, hint
from statwright.language.values import fold, show_value
from statwright.library.character import Character
from statwright.library.game import Game
from statwright.play import checks
from statwright.rules.load.layers import GAMES, bundled_ids
from statwright.rules.load.mistakes import Report, under
from statwright.rules.load.reader import flatten, read_table
from statwright.rules.load.spec import Spec, Typed
from statwright.rules.load.toml import parse_toml, read_text
from statwright.rules.model.inputs import find_key, read_number

_VERBS = ("do", "effect", "remove", "calc", "check", "add", "drop", "track", "edit")
_GOES_WITH = {
    "gives": "calc",
    "chance": "check",
    "rounds": "effect",
    "lasting": "effect",
    "entry": "add",
    "on": "do",
    "expect_on": "on",
}
_Shape = TypeVar("_Shape")


class ExampleStep(Spec, forbid_unknown_fields=True, kw_only=True):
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
    # The values to enter for a target, and those to expect of it afterward.
    on: dict[str, Any] | None = None
    expect_on: dict[str, Any] = {}
    gives: dict[str, Any] = {}
    chance: Typed = None
    refused: bool = False

    def vet(self, report: Report) -> None:
        if sum(bool(getattr(self, verb)) for verb in _VERBS) != 1:
            report.lacks(self.at, f"A step has exactly one of {', '.join(_VERBS)}.")
        for key, verb in _GOES_WITH.items():
            if getattr(self, key) != getattr(ExampleStep(), key) and getattr(self, verb) in (
                None,
                "",
            ):
                report.lacks(self.at, f"'{key}' goes with '{verb}'.")
        if self.refused and (self.gives or self.chance is not None):
            report.lacks(self.at, "A step that is refused has no 'gives' or 'chance'.")

    def apply(self, character: Character) -> Character:
        """The character after this step. Dice are seeded, so that an example always repeats."""
        given = dict(flatten(self.with_))
        if self.do:
            return character.perform(self.do, given, Dealer(0))[0]
        if self.effect:
            return character.with_effect(self.effect, given, self.rounds, self.lasting)
        if self.remove:
            return character.without_effect(self.remove)
        if self.add:
            return character.with_entry(self.add, self.entry, given)
        if self.drop:
            return character.without_entry(self.drop)
        if self.track:
            return character.track(self.track, given, Dealer(0))
        return character.edit(given) if self.edit else character

    def outcome(self, character: Character) -> tuple[Character, list[str]]:
        """The character after this step, and whatever is not as expected of its target."""
        if self.on is None:
            return self.apply(character), []
        target = character.game.new("Target", dict(flatten(self.on)), "entered")
        done = character.act(self.do, target, seed=0, **dict(flatten(self.with_)))
        return done.actor, [f"the target's {e}" for e in _mismatches(self.expect_on, done.target)]


class Example(Spec, forbid_unknown_fields=True, kw_only=True):
    name: str = ""
    new: dict[str, Any] = {}
    method: str | None = None
    options: list[str] = []
    steps: list[ExampleStep] = []
    expect: dict[str, Any] = {}
    refused: bool = False

    def create(self, game: Game, name: str, method: str | None = None) -> Character:
        return game.new(name, dict(flatten(self.new)), self.method or method, self.options, seed=0)


class _Examples(Spec, kw_only=True):
    misplaced = "An example starts with the line [[example]]."
    ruleset: str = ""
    method: str | None = None
    example: list[Example] = []


class Verdict(Struct):
    name: str
    # Empty if the example passed.
    failures: list[str]


def read_file(path: Path, shape: type[_Shape]) -> _Shape:
    """A bundled file that holds examples, such as a sample party."""
    return msgspec.convert(parse_toml(read_text(path), path.name), shape)


def examples_beside(rules_file: Path) -> Path:
    """`game.toml` has its examples in `game.examples.toml`, and `rules.toml` in `examples.toml`."""
    stem = "" if rules_file.stem == "rules" else f"{rules_file.stem}."
    return rules_file.with_name(f"{stem}examples.toml")


def run_examples(
    source: str | PathLike[str], load: Callable[[str | Path], Game] = ruleset
) -> list[Verdict]:
    """Run an examples file, the one beside a ruleset file, or that of a bundled game's id."""
    path, game = Path(source), None
    if isinstance(source, str) and fold(source) in bundled_ids():
        path = GAMES / fold(source) / "examples.toml"
    elif _is_ruleset(path):
        game, path = load(path), examples_beside(path)
        if not path.exists():
            raise InputError(f"{game.name} has no examples yet. Write them in {path}.")
    file = _read_examples(path, needs_ruleset=game is None)
    game = game or load(path.parent / file.ruleset if is_file_name(file.ruleset) else file.ruleset)
    game.ruleset.vet_options()
    return [
        Verdict(each.name or f"Example {number}", _run(each, game, file.method))
        for number, each in enumerate(file.example, start=1)
    ]


def _is_ruleset(path: Path) -> bool:
    keys = set(map(fold, parse_toml(read_text(path), path.name)))
    return "format" in keys and keys.isdisjoint(["example", "ruleset"])


def _read_examples(path: Path, *, needs_ruleset: bool) -> _Examples:
    report = Report(path.name)
    raw = parse_toml(read_text(path), path.name)
    file = msgspec.convert(read_table(raw, _Examples, path.name, report), _Examples)
    if not file.example:
        report.lacks(under(file.at, "example"), "There is no [[example]] to run.")
    if needs_ruleset and not file.ruleset:
        advice = 'Name the game at the top, as in ruleset = "my-game.toml".'
        report.lacks(under(file.at, "ruleset"), advice)
    for example in file.example:
        if example.refused and (example.steps or example.expect):
            report.add(example.at, "A character that is refused has no 'steps' or 'expect'.")
        for step in example.steps:
            step.vet(report)
    report.finish()
    return file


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
            after, found = step.outcome(character)
            found += _answers(step, after)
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
    misspelt = any(each.kind == "unknown" for each in error.problems)
    return [] if expected and not misspelt else [f"{where}: {error}"]


def _answers(step: ExampleStep, character: Character) -> list[str]:
    if step.calc:
        return _mismatches(step.gives, checks.calculate(character.state, step.calc, step.with_))
    if step.check and step.chance is None:
        character.attempt(step.check, step.with_, Dealer(0)).roll(Dealer(0))
    elif step.check:
        chance = character.attempt(step.check, step.with_, NoDice()).chance()
        return _mismatches({"chance": step.chance}, {"chance": chance})
    return []


def _mismatches(expected: dict[str, Any], actual: Character | Mapping[str, Any]) -> list[str]:
    found = []
    for key, wanted in expected.items():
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
    if isinstance(value, str):
        return f"'{value}'"
    return str(value).lower() if isinstance(value, bool) else show_value(value)
