"""Paths into a JSON record, such as `actions[name = Bite].damage[0].dice`.

A path only ever narrows or descends, so following one takes no longer than reading the record.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from statwright.documents.limits import MAPPING_STEPS
from statwright.documents.quotes import shortened
from statwright.errors import InputError
from statwright.language.allowance import Allowance
from statwright.language.values import fold
from statwright.limits import EXPRESSION_LENGTH

# The fields and list positions that lead from a record to something in it.
Trail: TypeAlias = tuple[str | int, ...]

_STEP = re.compile(r"\[([^\[\]]+)\]|(?:^|\.)([^.\[\]]+)")
_TEST = re.compile(r"(!?)([^=~]+)(?:([=~])(.*))?", re.DOTALL)
_LETTERS_A_STEP = 50


class Found(NamedTuple):
    value: Any
    trail: Trail = ()


class Meter:
    """The work of reading one file through a mapping."""

    def __init__(self) -> None:
        refusal = f"A mapping takes at most {MAPPING_STEPS:,} steps over one file. Split the file."
        self._work = Allowance(MAPPING_STEPS, refusal)

    def spend(self, steps: int = 0, text: str = "") -> None:
        self._work.spend(steps + len(text) // _LETTERS_A_STEP)


class Path:
    """The empty path leads to where it starts."""

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        steps = list(_STEP.finditer(text[:EXPRESSION_LENGTH]))
        if "".join(step[0] for step in steps) != text:
            raise InputError(
                f"'{shortened(text)}' is not a path. Write one such as speed.walk, armor[0].value"
                " or skills[name = Stealth].bonus."
            )
        self._steps = [step[2].strip() if step[2] else _selector(step[1].strip()) for step in steps]

    def follow(self, start: Found, meter: Meter) -> list[Found]:
        """All that it leads to. A list stands for each of its items, and null for nothing."""
        found = [start]
        for step in self._steps:
            meter.spend(len(found))
            if isinstance(step, str):
                found = [each for parent in found for each in _children(parent, step)]
            elif isinstance(step, int):
                found = found[step : step + 1]
            else:
                found = [each for each in found if step.passes(each, meter)]
        meter.spend(len(found) + 1)
        return found


class _Test(NamedTuple):
    path: Path
    negated: bool
    # `=`, `~` for "contains", or None if the path need only lead somewhere.
    relation: str | None
    text: str

    def passes(self, item: Found, meter: Meter) -> bool:
        found = self.path.follow(item, meter)
        return any(self._fits(each.value, meter) for each in found) != self.negated

    def _fits(self, value: Any, meter: Meter) -> bool:
        if not self.relation:
            return True
        if isinstance(value, dict | list):
            return False
        meter.spend(text=(text := str(value)))
        return fold(text) == self.text if self.relation == "=" else self.text in fold(text)


def _selector(text: str) -> int | _Test:
    if re.fullmatch("[0-9]{1,9}", text):
        return int(text)
    if not (test := _TEST.fullmatch(text)):
        raise InputError(f"[{shortened(text)}] needs a number, or the name of a field to test.")
    return _Test(Path(test[2]), bool(test[1]), test[3], fold(test[4] or ""))


def _children(parent: Found, field: str) -> Iterator[Found]:
    value = parent.value.get(field) if isinstance(parent.value, dict) else None
    trail = (*parent.trail, field)
    if isinstance(value, list):
        yield from (Found(each, (*trail, n)) for n, each in enumerate(value) if each is not None)
    elif value is not None:
        yield Found(value, trail)
