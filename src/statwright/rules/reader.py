"""Read one TOML file into plain tables of a known shape.

The tables stay plain so that overlays can be merged into them. Shorthand is spelled out, keys
are case-folded, and each table and formula is marked with where it was written. Whatever does
not fit the shape is reported and left out.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin

from statwright import limits
from statwright.errors import InputError, LimitError, hint
from statwright.language.values import fold
from statwright.rules.report import Report, under
from statwright.rules.spec import Place, Source, Spec

Table: TypeAlias = dict[str, Any]

_SCALARS = {str: "text in quotes", int: "a whole number", bool: "true or false"}
_MOST_NESTING = 8


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode_text(file.read(limits.RULESET_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes, name: str) -> str:
    if len(data) > limits.RULESET_BYTES:
        raise LimitError(f"{name} is too large: a ruleset has at most 1 MB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None


def parse_toml(text: str, name: str) -> Table:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = " Use straight quotes, not curly ones." if set(text) & set("“”") else ""
        raise InputError(f"{name} is not valid TOML: {error}.{advice}") from None


def read_table(raw: Table, shape: type[Spec], file: str, report: Report) -> Table:
    table: Table = _read(raw, shape, Place(file), report)
    return table


@cache
def fields_of(shape: type[Spec]) -> dict[str, Any]:
    """Each key that a file may write, with its type."""
    hints: Table = {}
    for base in reversed(shape.__mro__):
        hints |= vars(base).get("__annotations__", None) or getattr(base, "__annotations__", {})
    names = zip(shape.__struct_encode_fields__, shape.__struct_fields__, strict=True)
    return {written: _required(hints[name]) for written, name in names if name != "at"}


def _required(annotation: Any) -> Any:
    if get_origin(annotation) in (UnionType, Union):
        return next(each for each in get_args(annotation) if each is not NoneType)
    return annotation


def _read(raw: Any, shape: Any, at: Place, report: Report) -> Any:
    """The value in the given shape, or None if it cannot be."""
    if shape is Source:
        if isinstance(raw, str | int | float):
            return {"text": str(raw).lower() if isinstance(raw, bool) else str(raw), "at": at}
        wanted = 'a formula in quotes, such as "level + 1"'
    elif shape in _SCALARS:
        if type(raw) is shape:
            return raw
        wanted = _SCALARS[shape]
    elif shape is Any:
        if _is_plain(raw, _MOST_NESTING):
            return raw
        wanted = "a number, text, true or false, or a list of those"
    elif (origin := get_origin(shape)) is None:
        return _read_spec(raw, shape, at, report)
    elif origin is list:
        items = raw if isinstance(raw, list) else [raw]
        read = [_read(item, get_args(shape)[0], at, report) for item in items]
        return None if None in read else read
    elif origin is Literal:
        if isinstance(raw, str) and fold(raw) in get_args(shape):
            return fold(raw)
        report.add(at, f"This cannot be '{raw}'.{hint(str(raw), get_args(shape))}")
        return None
    elif isinstance(raw, dict):
        return _read_named(raw, get_args(shape)[1], at, report)
    else:
        wanted = "a table of names, such as { name = … }"
    report.add(at, f"This must be {wanted}.")
    return None


def _read_spec(raw: Any, shape: type[Spec], at: Place, report: Report) -> Table | None:
    fields = fields_of(shape)
    table: Table = {"at": at}
    if isinstance(raw, dict):
        written = [(fold(key), value, under(at, key)) for key, value in raw.items()]
    elif shape.shorthand:
        written = [(shape.shorthand, raw, at)]
    else:
        report.add(at, f"This must be a table of its own, under a heading such as [{at.key}].")
        return None
    for key, value, place in written:
        if key not in fields:
            report.add(place, f"'{key}' is not a key that goes here.{hint(key, fields)}")
        elif (read := _read(value, fields[key], place, report)) is not None:
            table[key] = read
    return table


def _read_named(raw: Table, shape: Any, at: Place, report: Report) -> Table:
    table: Table = {}
    # Where the values cannot be tables, `hp.max = …` means the same as `"hp.max" = …`.
    dotted = shape in (Source, str, Any) and not at.key.lower().startswith("tables.")
    for name, value in flatten(raw) if dotted else raw.items():
        key = fold(name)
        if key in table:
            report.add(under(at, name), "This name is used twice; letter case does not count.")
        elif not key or len(key) > limits.NAME_LENGTH or set(key) & set(":=,`"):
            rule = f"1 to {limits.NAME_LENGTH} characters, and none of : = , `"
            report.add(under(at, name[:40]), f"A name has {rule}")
        elif (read := _read(value, shape, under(at, name), report)) is not None:
            table[key] = read
    return table


def flatten(raw: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as dotted keys."""
    for key, value in raw.items():
        if isinstance(value, dict) and prefix.count(".") < _MOST_NESTING:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_plain(raw: Any, depth: int) -> bool:
    if isinstance(raw, list | dict):
        items = raw.values() if isinstance(raw, dict) else raw
        return depth > 0 and all(_is_plain(item, depth - 1) for item in items)
    return isinstance(raw, str | int | float)
