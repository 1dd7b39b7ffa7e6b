"""Tables: rows by name, number or range, looked up like functions."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from statwright.errors import ExpressionError, InputError, RefusedError, did_you_mean
from statwright.language import types
from statwright.language.resolved import Apply
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.tree import Constant, Node, Value
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.load.mistakes import AlreadyReportedError
from statwright.rules.model.inputs import plain_signs, read_number
from statwright.rules.model.names import LookupTable

_LONGEST_ROW = 200
_RANGE = regex(r"(-?[0-9]{1,30})? ?(?:-|\.\.|to) ?(-?[0-9]{1,30})?|(-?[0-9]{1,30})\+")


def make_table(rows: dict[str, Any]) -> LookupTable:
    if rolled := _rolled_table(rows):
        return rolled
    cells = dict(_cells(rows))
    if any(types.type_of(each) is None for each in cells.values() if each != ()):
        # A list of mixed things is a row of numbered columns.
        lists = ((key, each) for key, each in cells.items() if isinstance(each, tuple))
        cells = {(*key, str(n)): item for key, each in lists for n, item in enumerate(each, 1)}
    found: dict[str, set[Type | None]] = {}
    for key, cell in cells.items():
        found.setdefault(key[-1], set()).add(types.type_of(cell))
    whole = types.common_type(set().union(*found.values()))
    columns = {} if whole else {key: types.common_type(each) for key, each in found.items()}
    depths = set(map(len, cells))
    if len(depths) != 1 or not (whole or (depths != {1} and all(columns.values()))):
        raise InputError(
            "A table needs rows of one shape: all numbers, all text, all lists or all columns."
        )
    return LookupTable(cells, whole, {key: each for key, each in columns.items() if each})


def _rolled_table(written: dict[str, Any]) -> LookupTable | None:
    """A table that has a `roll` and numbered rows. Among named rows, `roll` is only a row."""
    rows = {key: cell for key, cell in written.items() if fold(key) != "roll"}
    dice = [cell for key, cell in written.items() if key not in rows]
    numbered = [read_number(key) is not None or bool(_span(key)) for key in rows]
    if not (dice and any(numbered)):
        return None
    if not all(numbered) or type(dice[0]) is not str:
        raise InputError(
            'To roll on a table, give it dice such as roll = "2d6", and number its rows.'
        )
    if any(isinstance(cell, dict | list | bool) for cell in rows.values()):
        raise InputError("Each row of a table that is rolled on is one number or one text.")
    return LookupTable(dict(_cells(rows)), None, {}, dice[0])


def _cells(table: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], Value]]:
    for key, cell in table.items():
        number = read_number(key)
        row = fold(key) if number is None else str(number)
        if isinstance(cell, dict):
            yield from (((row, *rest), value) for rest, value in _cells(cell))
        else:
            yield (row,), _constant(cell)


def _constant(cell: Any) -> Value:
    if isinstance(cell, list):
        if len(cell) > _LONGEST_ROW:
            raise InputError(f"A list in a table has at most {_LONGEST_ROW} items.")
        return tuple(map(_constant, cell))
    value = cell if isinstance(cell, str | bool) else read_number(cell)
    if value is None:
        raise InputError(f"'{cell}' cannot be in a table.")
    return value


def _span(row: str) -> tuple[float, float] | None:
    """`1-4`, `17+` or `..0`."""
    found = _RANGE.fullmatch(plain_signs(row))
    if not found or not any(found.groups()):
        return None
    low, high = found[1] or found[3], found[2]
    return int(low) if low else -inf, int(high) if high else inf


def depth_of(table: LookupTable) -> int:
    if not table.cells:
        raise AlreadyReportedError
    return len(next(iter(table.cells)))


def lookup(name: str, table: LookupTable, arguments: Sequence[Node], column: int) -> Apply:
    if len(arguments) != (wanted := depth_of(table)):
        example = f"{name}({', '.join(['…'] * wanted)})"
        values = "one value" if wanted == 1 else f"{wanted} values"
        raise ExpressionError(f"The table '{name}' is looked up by {values}: {example}.", column)
    gives = table.type or _column_type(name, table, arguments[-1])

    def cell(*row: Value) -> Value:
        return table.cells[find_row(name, table, *row)]

    return Apply(name, cell, lambda *_: gives, tuple(arguments), column=column)


def find_row(name: str, table: LookupTable, *row: Value) -> tuple[str, ...]:
    key = tuple(fold(str(each)) for each in row)
    if key not in table.cells and (key := _in_ranges(table, row) or key) not in table.cells:
        raise RefusedError(f"The table '{name}' has no row for {', '.join(key)}.")
    return key


def _column_type(name: str, table: LookupTable, last: Node) -> Type:
    if type(last) is Constant and (found := table.columns.get(fold(str(last.value)))):
        return found
    advice = did_you_mean(str(last.value) if type(last) is Constant else "", table.columns)
    reason = f"The columns of '{name}' differ in type, so write out which one is meant.{advice}"
    raise ExpressionError(reason, last.column)


def _in_ranges(table: LookupTable, row: tuple[Value, ...]) -> tuple[str, ...] | None:
    """The first row that covers these values. At each level a row's own number comes first."""
    keys = list(table.cells)
    for level, value in enumerate(row):
        name = fold(str(value))
        exact = [key for key in keys if key[level] == name]
        if exact or isinstance(value, str | bool | tuple):
            keys = exact
        else:
            keys = [k for k in keys if (span := _span(k[level])) and span[0] <= value <= span[1]]
    return next(iter(keys), None)


def item_of(items: Node, place: int, column: int) -> Apply:
    """`slots(level)[1]`: the first of a list."""

    def typing(found: Type) -> Type:
        return found.item or found

    def item(found: Any) -> Any:
        if not isinstance(found, tuple):
            return found
        if not 0 < place <= len(found):
            raise RefusedError(f"A list of {len(found)} has no item {place}. The first is [1].")
        return found[place - 1]

    return Apply(f"item_{place}", item, typing, (items,), column=column)
