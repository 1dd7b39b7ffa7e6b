"""A ruleset's worked examples: read them, and run them."""

# Ruff cannot tell that these are Structs, which copy their defaults.
# ruff: noqa: RUF012

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from statwright.authoring.example_scene import Cast
from statwright.authoring.example_steps import ExampleStep, StepResult
from statwright.authoring.lint import lint
from statwright.authoring.load import is_file_name, ruleset
from statwright.errors import InputError, StatwrightError
from statwright.facade.character import Character, Game
from statwright.language.values import fold
from statwright.rules.load.layers import GAMES, bundled_ids
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import flatten, read_table
from statwright.rules.load.spec import Spec
from statwright.rules.load.toml import parse_toml, read_text
from statwright.rules.model.inputs import title

_Shape = TypeVar("_Shape")


class Example(Spec, forbid_unknown_fields=True, kw_only=True):
    name: str = ""
    new: dict[str, Any] = {}
    method: str | None = None
    options: list[str] = []
    # More characters for its steps, each with the values to enter them from.
    others: dict[str, dict[str, Any]] = {}
    steps: list[ExampleStep] = []
    expect: dict[str, Any] = {}
    refused: bool = False

    def create(self, game: Game, name: str, method: str | None = None) -> Character:
        return game.new(name, dict(flatten(self.new)), self.method or method, self.options, seed=0)


class Examples(Spec, kw_only=True):
    unknown_key_advice = "An example starts with the line [[example]]."
    ruleset: str = ""
    method: str | None = None
    example: list[Example] = []

    def run(self, game: Game) -> list["ExampleResult"]:
        return [
            ExampleResult(each.name or f"Example {number}", _run(each, game, self.method))
            for number, each in enumerate(self.example, start=1)
        ]


class ExampleResult(Struct):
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
) -> list[ExampleResult]:
    """Run an examples file, the one beside a ruleset file, or that of a bundled game's id."""
    path, game = Path(source), None
    if isinstance(source, str) and fold(source) in bundled_ids():
        path = GAMES / fold(source) / "examples.toml"
    elif _is_ruleset(path):
        game, path = load(path), examples_beside(path)
        if not path.exists():
            raise InputError(f"{game.name} has no examples yet. Write them in {path}.")
    file = read_examples(read_text(path), path.name, needs_ruleset=game is None)
    game = game or load(path.parent / file.ruleset if is_file_name(file.ruleset) else file.ruleset)
    lint(game)
    return file.run(game)


def _is_ruleset(path: Path) -> bool:
    keys = set(map(fold, parse_toml(read_text(path), path.name)))
    return "format" in keys and keys.isdisjoint(["example", "ruleset"])


def read_examples(text: str, name: str, *, needs_ruleset: bool = False) -> Examples:
    report = MistakeLog(name)
    file = msgspec.convert(read_table(parse_toml(text, name), Examples, name, report), Examples)
    if not file.example:
        report.add_missing(file.at.child("example"), "There is no [[example]] to run.")
    if needs_ruleset and not file.ruleset:
        advice = 'Name the game at the top, as in ruleset = "my-game.toml".'
        report.add_missing(file.at.child("ruleset"), advice)
    for example in file.example:
        if example.refused and (example.steps or example.expect):
            report.add(example.at, "A character that is refused has no 'steps' or 'expect'.")
        for step in example.steps:
            step.validate(report)
    report.finish()
    return file


def _run(example: Example, game: Game, method: str | None) -> list[str]:
    try:
        cast = {"": example.create(game, "Example", method)}
    except StatwrightError as error:
        return _refusal_failures(error, example.refused, "creation")
    if example.refused:
        return ["creation: should have been refused"]
    for name, values in example.others.items():
        try:
            cast[name] = game.new(title(name), dict(flatten(values)), "entered", example.options, 0)
        except StatwrightError as error:
            return [f"creation: {error}"]
    done = StepResult(Cast(cast))
    failures = [f"creation: {each}" for each in done.cast.mismatches(example.expect)]
    for number, step in enumerate(example.steps, start=1):
        where = f"step {number}"
        try:
            after = step.take(done)
        except StatwrightError as error:
            if faults := _refusal_failures(error, step.refused, where):
                return failures + faults
            done = done._replace(faults=())
        else:
            if step.refused:
                return [*failures, f"{where}: should have been refused"]
            done = after
        found = [*done.faults, *done.cast.mismatches(step.expect)]
        failures += [f"{where}: {each}" for each in found]
    return failures


def _refusal_failures(error: StatwrightError, expected: bool, where: str) -> list[str]:
    """A misspelt name is a fault in the example, and does not count as the refusal it expects."""
    misspelt = any(each.kind == "unknown" for each in error.problems)
    return [] if expected and not misspelt else [f"{where}: {error}"]
