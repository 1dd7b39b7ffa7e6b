"""Put each mistake, and each example that fails, at its place in the text."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from statwright.authoring.examples import ExampleResult
from statwright.errors import RulesetError, StatwrightError
from statwright.rules.load.positions import KeyPositions, Span, word_at
from statwright.rules.load.toml import TomlSyntaxError

TextName: TypeAlias = Literal["rules", "examples"]


class Mark(Struct):
    part: TextName
    message: str
    # Counted from 1.
    line: int
    # Offsets in the text, in code points.
    start: int
    end: int


def mark_mistakes(error: StatwrightError, part: TextName, text: str, file: str) -> list[Mark]:
    """`file` is what the text was called when it was loaded."""
    if isinstance(error, TomlSyntaxError):
        return [_mark(part, error.advice, text, word_at(text, error.offset))]
    if not isinstance(error, RulesetError):
        return [_mark(part, str(error), text, None)]
    positions, marks = KeyPositions(text), []
    for each in error.problems:
        if each.file == file:
            span, message = positions.find(each.key, each.column), each.message
        else:
            # It shows in a game that this extends, as when something that it reads is removed.
            span, message = positions.find("remove") or positions.find("extends"), str(each)
        marks.append(_mark(part, message, text, span))
    return sorted(marks, key=lambda mark: mark.start)


def mark_failures(results: Sequence[ExampleResult], text: str) -> Iterator[Mark]:
    failed = [(n, each) for n, result in enumerate(results, start=1) for each in result.failures]
    positions = KeyPositions(text if failed else "")
    for number, failure in failed:
        step = re.match(r"step (\d+)", failure)
        key = f"example.{number}.{f'steps.{step[1]}' if step else 'expect'}"
        message = f"{results[number - 1].name}, {failure}"
        yield _mark("examples", message, text, positions.find(key))


def _mark(part: TextName, message: str, text: str, span: Span | None) -> Mark:
    start, end = span or (0, 0)
    return Mark(part, message, text.count("\n", 0, start) + 1, start, end)
