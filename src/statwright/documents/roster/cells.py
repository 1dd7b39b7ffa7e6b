"""Values as a spreadsheet's cells, such that Excel neither runs nor alters them."""

import re
from fractions import Fraction
from typing import TypeAlias

from statwright.language.syntax.tree import Value
from statwright.language.values import show_value

Cell: TypeAlias = str | int | float | bool

# The byte-order mark is how Excel knows that a file is UTF-8.
CSV_ENCODING = "utf-8-sig"
# Excel keeps this many digits of a number.
EXACT_DIGITS = 15

_GUARD = "'"
_HARMLESS_NUMBER = re.compile(rf"0|-?[1-9][0-9]{{0,{EXACT_DIGITS - 1}}}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What a spreadsheet takes for a formula, a number, a time, a date or a truth value.
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"[=+\-@＝＋－＠].*|[($.]?[0-9][0-9 .,:/%$-]*(e[+-]?[0-9]+| ?[ap]m|\))?"
    rf"|{_MONTH}[ -][0-9]{{1,4}}|[0-9]{{1,2}}[ -]{_MONTH}|true|false",
    re.IGNORECASE | re.DOTALL,
)
# Opened with another separator, quotation marks hold nothing together, and a cell starts here.
_CELL_START = re.compile(r"""(?<=[;\t\r\n])(?=['" ]*+[=+\-@＝＋－＠])""")


def cell(value: Value | None) -> Cell:
    """A number stays one only where a spreadsheet holds it exactly. None is an empty cell."""
    if value is None:
        return ""
    if isinstance(value, str | bool):
        return value
    text = show_value(value)
    if isinstance(value, tuple) or "/" in text or len(text.lstrip("-")) > EXACT_DIGITS:
        return text
    return float(value) if isinstance(value, Fraction) else value


def csv_cell(value: Value | None) -> str:
    """The text of a CSV field, before any quoting."""
    held = cell(value)
    return guard(held) if isinstance(held, str) else str(held).lower()


def guard(text: str) -> str:
    """The text, with an apostrophe wherever a spreadsheet could take it for something else."""
    text = _CELL_START.sub(_GUARD, text)
    return _GUARD + text if _needs_guard(text) else text


def unguard(text: str) -> str:
    """The inverse of `guard`."""
    if text.startswith(_GUARD) and _needs_guard(text):
        text = text[1:]
    first, *rest = _CELL_START.split(text)
    return first + "".join(each.removeprefix(_GUARD) for each in rest)


def _needs_guard(text: str) -> bool:
    bare = text.lstrip(_GUARD)
    return bool(_NOT_TAKEN_AS_TEXT.fullmatch(bare)) and not _HARMLESS_NUMBER.fullmatch(bare)
