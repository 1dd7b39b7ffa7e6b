"""Read TOML tables into plain tables of a known shape.

The tables stay plain so that overlays can be merged into them. Shorthand is spelled out, keys
are case-folded, and each table and formula is marked with where it was written. Whatever does
not fit the shape is reported and left out.
"""

import re
from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from statwright import limits
from statwright.errors import did_you_mean
from statwright.language.values import fold
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import (
    ByScore,
    Grants,
    GrantSpec,
    IncludedSpec,
    Place,
    RawItem,
    RawItems,
    SourceText,
    Spec,
    TableCell,
)
from statwright.rules.load.toml import Table as Table

NOT_IN_NAMES = ":=,`"
# These are copied into the labels of other things, so they are kept as short as names.
SHORT_TEXTS = frozenset(["id", "name", "label", "short", "unit", "pattern"])

_SCALARS = {str: "text in quotes", int: "a whole number", bool: "true or false"}
# Where an item cannot be a table, `hp.max = …` means the same as `"hp.max" = …`. Each such type
# has the name that the published schema gives it.
DOTTED_ITEMS = {SourceText: "dotted-source", str: "dotted-str", Any: "dotted-any"}
_MOST_NESTING = 8
_LARGEST = 10**limits.STORED_DIGITS


def read_table(raw: Any, shape: type[Spec], at: str | Place, report: MistakeLog) -> Table:
    """`at` is the file's name, or a place inside it."""
    table: Table = _read(raw, shape, Place(at) if isinstance(at, str) else at, report)
    return table


@cache
def fields_of(shape: type[Spec]) -> dict[str, Any]:
    """Each key that a file may write, with its type."""
    hints: Table = {}
    for base in reversed(shape.__mro__):
        hints |= vars(base).get("__annotations__", None) or getattr(base, "__annotations__", {})
    names = zip(shape.__struct_encode_fields__, shape.__struct_fields__, strict=True)
    return {written: _without_none(hints[name]) for written, name in names if name != "at"}


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) in (UnionType, Union):
        return next(each for each in get_args(annotation) if each is not NoneType)
    return annotation


def _read(raw: Any, shape: Any, at: Place, report: MistakeLog) -> Any:
    """The value in the given shape, or None if it cannot be."""
    if fault := _why_invalid(raw):
        report.add(at, fault)
        return None
    if shape is SourceText:
        if isinstance(raw, str | int | float):
            return SourceText(str(raw).lower() if isinstance(raw, bool) else str(raw), at)
        if isinstance(raw, list) and raw and all(type(item) is int for item in raw):
            return SourceText(f"({', '.join(map(str, raw))},)", at)
        wanted = 'a formula in quotes, such as "level + 1"'
    elif shape in _SCALARS:
        if type(raw) is shape:
            return raw
        wanted = _SCALARS[shape] + (", without quotes" if isinstance(raw, str) else "")
    elif shape is Any or shape is TableCell:
        if _is_plain(raw, _MOST_NESTING if shape is TableCell else 0):
            return raw
        wanted = "a number, text, true or false, or a list of those"
    elif shape is RawItems:
        if isinstance(raw, dict):
            return _read_raw_items(raw, at, report)
        wanted = "a table of items, each under a heading of its own"
    elif shape is ByScore and isinstance(raw, dict):
        return _read_named(raw, SourceText, at, report)
    elif shape is ByScore:
        return (source := _read(raw, SourceText, at, report)) and {"": source}
    elif shape is Grants:
        return {at.key: _read_list(raw, GrantSpec, at, report) or []}
    elif (origin := get_origin(shape)) is None:
        return _read_spec(raw, shape, at, report)
    elif origin is list:
        return _read_list(raw, get_args(shape)[0], at, report)
    elif origin is Literal:
        if isinstance(raw, str) and fold(raw) in get_args(shape):
            return fold(raw)
        written = raw if isinstance(raw, str) else ""
        report.add(
            at, f"This cannot be '{written or '…'}'.{did_you_mean(written, get_args(shape))}"
        )
        return None
    elif isinstance(raw, dict):
        return _read_named(raw, get_args(shape)[1], at, report)
    else:
        wanted = "a table of names, such as { name = … }"
    report.add(at, f"This must be {wanted}.")
    return None


def _read_list(raw: Any, shape: Any, at: Place, report: MistakeLog) -> list[Any] | None:
    items = raw if isinstance(raw, list) else [raw]
    read = [
        _read(item, shape, at.child(str(number)) if isinstance(item, dict) else at, report)
        for number, item in enumerate(items, start=1)
    ]
    return None if None in read else read


def _read_spec(raw: Any, shape: type[Spec], at: Place, report: MistakeLog) -> Table | None:
    fields = fields_of(shape)
    table: Table = {"at": at}
    if isinstance(raw, dict):
        written = [(fold(key), value, at.child(key)) for key, value in raw.items()]
    elif shape.shorthand:
        written = [(shape.shorthand, raw, at)]
    else:
        report.add(at, f"This must be a table of its own, under a heading such as [{at.key}].")
        return None
    for key, value, place in written:
        if key not in fields:
            key = _report_unknown_key(key, isinstance(value, dict), shape, place, report)
            if not key or key in raw:
                continue
        if key in table:
            report.add(place, "This key is used twice; letter case does not count.")
        elif key in SHORT_TEXTS and isinstance(value, str) and len(value) > limits.NAME_LENGTH:
            report.add(place, f"This has at most {limits.NAME_LENGTH} characters.")
        elif shape is IncludedSpec and isinstance(value, str):
            table[key] = value
        elif (read := _read(value, fields[key], place, report)) is not None:
            table[key] = read
    for exclusive_keys in shape.exclusive_keys:
        _blank_exclusive_keys(exclusive_keys, table, shape, report)
    return table


def _is_section(shape: Any) -> bool:
    return isinstance(shape, type) and issubclass(shape, Spec) and not shape.shorthand


def _report_unknown_key(
    key: str, is_table: bool, shape: type[Spec], at: Place, report: MistakeLog
) -> str:
    """Report an unknown key. Reading goes on with the key meant, so one slip is one mistake."""
    from difflib import get_close_matches

    # A number or a text was not meant for a key that takes a table of its own.
    fitting = [k for k, f in fields_of(shape).items() if is_table or not _is_section(f)]
    meant = get_close_matches(key[:100], fitting, n=1, cutoff=0.75)
    if meant:
        advice = f"Did you mean '{meant[0]}'?"
    else:
        advice = shape.unknown_key_advice or f"Choose from: {', '.join(fields_of(shape))}."
    report.add(at, f"'{key}' is not a key that goes here. {advice}", corrected=bool(meant))
    return meant[0] if meant else ""


def _blank_exclusive_keys(
    exclusive_keys: tuple[str, ...], table: Table, shape: type[Spec], report: MistakeLog
) -> None:
    """Writing one of these keys blanks the others, in whatever the table is laid over."""
    if written := [key for key in exclusive_keys if key in table]:
        if len(written) > 1:
            report.add(table["at"], f"Give '{written[0]}' or '{written[1]}', not both.")
        blank = shape()
        table |= {key: getattr(blank, key) for key in exclusive_keys if key != written[0]}


def _read_named(raw: Table, shape: Any, at: Place, report: MistakeLog) -> Table:
    table: Table = {}
    for name, value in flatten(raw) if shape in DOTTED_ITEMS else raw.items():
        key = fold(name)
        if key in table or not (_is_name(key) or shape is IncludedSpec):
            _report_name(name, at, report, twice=key in table)
        elif (read := _read(value, shape, at.child(name), report)) is not None:
            table[key] = read
    return table


def _read_raw_items(raw: Table, at: Place, report: MistakeLog) -> Table:
    """Under the place where it was written, so that merging keeps each file's version."""
    items: Table = {}
    origin = f"{at.file}:{at.key}"
    for name, item in raw.items():
        key = name if name.isidentifier() and name.isascii() and name.islower() else fold(name)
        if key in items or not _is_name(key):
            _report_name(name, at, report, twice=key in items)
        else:
            items[key] = {origin: RawItem(item, Place(at.file, f"{at.key}.{name}"))}
    return items


def _report_name(name: str, at: Place, report: MistakeLog, *, twice: bool) -> None:
    if twice:
        report.add(at.child(name), "This name is used twice; letter case does not count.")
    else:
        rule = f"1 to {limits.NAME_LENGTH} characters, and none of {' '.join(NOT_IN_NAMES)}"
        report.add(at.child(name[:40]), f"A name has {rule}")


def _is_name(key: str) -> bool:
    plain = set(key).isdisjoint(NOT_IN_NAMES) and not _why_invalid(key)
    return plain and 0 < len(key) <= limits.NAME_LENGTH


def flatten(raw: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as dotted keys."""
    for key, value in raw.items():
        if isinstance(value, dict) and len(prefix + key) < limits.NAME_LENGTH:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _why_invalid(raw: Any) -> str:
    """Why this text or number can go nowhere in a ruleset."""
    if type(raw) is str:
        if len(raw) > limits.RULE_TEXT_LENGTH:
            return f"A text has at most {limits.RULE_TEXT_LENGTH:,} characters."
        if not raw.isprintable() and re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", raw):
            return "This has a control character in it. To get a backslash, write it twice."
    elif isinstance(raw, int | float) and not -_LARGEST < raw < _LARGEST:
        return f"A number has at most {limits.STORED_DIGITS} digits."
    return ""


def _is_plain(raw: Any, depth: int) -> bool:
    """Whether it is a scalar, a list of scalars, or tables of those down to this depth."""
    if isinstance(raw, dict):
        return depth > 0 and all(
            not _why_invalid(k) and _is_plain(v, depth - 1) for k, v in raw.items()
        )
    items = raw if isinstance(raw, list) else [raw]
    return all(isinstance(item, str | int | float) and not _why_invalid(item) for item in items)
