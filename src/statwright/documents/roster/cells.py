"""Values as a spreadsheet's cells, such that Excel neither runs nor alters them."""

import re
from fractions import Fraction
from typing import TypeAlias

from statwright.language.syntax.tree import Value
from statwright.language.values import show_value

CellValue: TypeAlias = str | int | float | bool

# The byte-order mark is how Excel knows that a file is UTF-8.
CSV_ENCODING = "utf-8-sig"
# Excel keeps this many digits of a number.
EXACT_DIGITS = 15

_ESCAPE = "'"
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


def cell(value: Value | float | None) -> CellValue:
    """A number stays one only where a spreadsheet holds it exactly. None is an empty cell."""
    if value is None:
        return ""
    if isinstance(value, str | bool | float):
        return value
    text = show_value(value)
    if isinstance(value, tuple) or "/" in text or len(text.lstrip("-")) > EXACT_DIGITS:
        return text
    return float(value) if isinstance(value, Fraction) else value


def csv_cell(value: Value | float | None) -> str:
    """The text of a CSV field, before any quoting."""
    stored = cell(value)
    return escape_cell(stored) if isinstance(stored, str) else str(stored).lower()


def escape_cell(text: str) -> str:
    """The text, with an apostrophe wherever a spreadsheet could take it for something else."""
    text = _CELL_START.sub(_ESCAPE, text)
    return _ESCAPE + text if _needs_escape(text) else text


def unescape_cell(text: str) -> str:
    """The inverse of `escape_cell`."""
    if text.startswith(_ESCAPE) and _needs_escape(text):
        text = text[1:]
    first, *rest = _CELL_START.split(text)
    return first + "".join(each.removeprefix(_ESCAPE) for each in rest)


def _needs_escape(text: str) -> bool:
    bare = text.lstrip(_ESCAPE)
    return bool(_NOT_TAKEN_AS_TEXT.fullmatch(bare)) and not _HARMLESS_NUMBER.fullmatch(bare)
