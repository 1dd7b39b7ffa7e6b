"""Paths into a JSON record, such as `actions[name = Bite].damage[0].dice`.

A path only ever narrows or descends, so following one takes no longer than reading the record.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from statwright.documents.limits import MAPPING_STEPS, RECORD_STEPS
from statwright.documents.quotes import shorten
from statwright.errors import InputError, LimitError
from statwright.language.values import fold
from statwright.limits import EXPRESSION_LENGTH

# The fields and list positions that lead from a record to something in it.
Location: TypeAlias = tuple[str | int, ...]

_STEP = re.compile(r"\[([^\[\]]+)\]|(?:^|\.)([^.\[\]]+)")
_FILTER = re.compile(r"(!?)([^=~]+)(?:([=~])(.*))?", re.DOTALL)
_LETTERS_A_STEP = 50


class JsonNode(NamedTuple):
    value: Any
    location: Location = ()


class StepBudget:
    """The work of reading one file through a mapping, of which each record may take a part."""

    def __init__(self) -> None:
        self._spent, self._allowed = 0, MAPPING_STEPS

    def start_record(self) -> None:
        self._allowed = min(MAPPING_STEPS, self._spent + RECORD_STEPS)
        self.spend()

    def spend(self, steps: int = 0, text: str = "") -> None:
        self._spent += steps + len(text) // _LETTERS_A_STEP
        if self._spent > self._allowed:
            raise LimitError(
                f"A mapping takes at most {RECORD_STEPS:,} steps over one record or stat block."
                if self._allowed < MAPPING_STEPS
                else f"A mapping takes at most {MAPPING_STEPS:,} steps over a file. Split the file."
            )


class Path:
    """The empty path leads to where it starts."""

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        steps = list(_STEP.finditer(text[:EXPRESSION_LENGTH]))
        if "".join(step[0] for step in steps) != text:
            raise InputError(
                f"'{shorten(text)}' is not a path. Write one such as speed.walk, armor[0].value"
                " or skills[name = Stealth].bonus."
            )
        self._steps = [
            step[2].strip() if step[2] else _parse_selector(step[1].strip()) for step in steps
        ]

    def follow(self, start: JsonNode, budget: StepBudget) -> list[JsonNode]:
        """All that it leads to. A list stands for each of its items, and null for nothing."""
        found = [start]
        for step in self._steps:
            budget.spend(len(found))
            if isinstance(step, str):
                found = [each for parent in found for each in _children(parent, step)]
            elif isinstance(step, int):
                found = found[step : step + 1]
            else:
                found = [each for each in found if step.passes(each, budget)]
        budget.spend(len(found) + 1)
        return found


class _Filter(NamedTuple):
    path: Path
    negated: bool
    # `=`, `~` for "contains", or None if the path need only lead somewhere.
    relation: str | None
    text: str

    def passes(self, item: JsonNode, budget: StepBudget) -> bool:
        found = self.path.follow(item, budget)
        return any(self._matches(each.value, budget) for each in found) != self.negated

    def _matches(self, value: Any, budget: StepBudget) -> bool:
        if not self.relation:
            return True
        if isinstance(value, dict | list):
            return False
        budget.spend(text=(text := str(value)))
        return fold(text) == self.text if self.relation == "=" else self.text in fold(text)


def _parse_selector(text: str) -> int | _Filter:
    if re.fullmatch("[0-9]{1,9}", text):
        return int(text)
    if not (test := _FILTER.fullmatch(text)):
        raise InputError(f"[{shorten(text)}] needs a number, or the name of a field to test.")
    return _Filter(Path(test[2]), bool(test[1]), test[3], fold(test[4] or ""))


def _children(parent: JsonNode, field: str) -> Iterator[JsonNode]:
    value = parent.value.get(field) if isinstance(parent.value, dict) else None
    location = (*parent.location, field)
    if isinstance(value, list):
        yield from (
            JsonNode(each, (*location, n)) for n, each in enumerate(value) if each is not None
        )
    elif value is not None:
        yield JsonNode(value, location)
