"""One value for many characters at once, held exactly in NumPy arrays.

Columns of different shapes broadcast, and a value that is the same for everyone stays a scalar.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any, TypeAlias

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from statwright.language.operators import divide

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

# Stands where working out one character's value would have raised.
FAULT: Any = type("Fault", (), {"__repr__": lambda _: "FAULT"})()

WIDEST = 2**63 - 1
# A range this short is numbered by subtraction, which is far quicker than sorting.
_SHORT_RANGE = 1 << 16
# The smallest integer type for each number of binary digits.
_WIDTHS = [np.int8] * 8 + [np.int16] * 8 + [np.int32] * 16 + [np.int64] * 32


class NumberColumn(Struct, frozen=True, eq=False):
    """Flags, or numerators over one denominator. Every numerator lies in `low`..`high`."""

    array: Array
    low: int
    high: int
    denominator: int = 1


class CodedColumn(Struct, frozen=True, eq=False):
    """Places in a table of anything else: texts, numbers past 64 bits, and faults."""

    array: Array
    table: Sequence[Any]


# Numbers, Coded or a scalar.
Column: TypeAlias = Any


class IntegerOverflowError(Exception):
    """No machine integer is sure to hold the result."""


def narrowest_dtype(*bounds: int) -> Any:
    """The smallest integer type that holds these numbers and their negatives."""
    if (size := max(map(abs, bounds))) > WIDEST:
        raise IntegerOverflowError
    return _WIDTHS[size.bit_length()]


def varies(column: Column) -> bool:
    return type(column) in (NumberColumn, CodedColumn)


def flag_column(array: Array) -> NumberColumn:
    return NumberColumn(array, 0, 1)


def integer_column(array: Array) -> Column:
    """A column from an array of whole numbers, which may be Python's own."""
    if array.dtype == object:
        return from_table(np.arange(array.size).reshape(array.shape), array.ravel().tolist())
    low, high = int(array.min()), int(array.max())
    return NumberColumn(array.astype(narrowest_dtype(low, high), copy=False), low, high)


def from_table(places: Array, table: Sequence[Any]) -> Column:
    """The column of `table[place]`, in the quickest form that holds it exactly."""
    kinds = set(map(type, table))
    if kinds == {bool}:
        return flag_column(np.array(table).take(places))
    if kinds <= {int, bool, Fraction}:
        denominator = 1
        for each in {number.denominator for number in table}:
            denominator = min(lcm(denominator, each), WIDEST + 1)
        numerators = [each.numerator * (denominator // each.denominator) for each in table]
        low, high = min(numerators), max(numerators)
        if max(-low, high, denominator) <= WIDEST:
            array = np.array(numerators, narrowest_dtype(low, high)).take(places)
            return NumberColumn(array, low, high, denominator)
    seen: dict[Any, int] = {}
    renumbered = [seen.setdefault(value, len(seen)) for value in table]
    if len(seen) < len(table):
        places = np.array(renumbered, narrowest_dtype(len(seen))).take(places)
    return CodedColumn(places, list(seen))


def map_array(column: Column, change: Callable[[Array], Array]) -> Column:
    """The column with its cells picked, repeated or reshaped."""
    return structs.replace(column, array=change(column.array)) if varies(column) else column


def concatenate(parts: Sequence[tuple[Column, int]]) -> Column:
    """Several columns, each with its length, end to end."""
    first = parts[0][0]
    if all(
        type(each) is NumberColumn and each.denominator == first.denominator for each, _ in parts
    ):
        low, high = min(each.low for each, _ in parts), max(each.high for each, _ in parts)
        array = np.concatenate([each.array for each, _ in parts])
        return NumberColumn(array, low, high, first.denominator)
    places, table = [], list[Any]()
    for column, length in parts:
        codes, count, meaning = factorize(column)
        places.append(np.broadcast_to(codes.astype(np.intp) + len(table), length))
        table += map(meaning, range(count))
    return from_table(np.concatenate(places), table)


def true_mask(column: Column) -> Array:
    """Where a column of flags is true. A fault is not."""
    if type(column) is CodedColumn:
        return np.array([value is True for value in column.table]).take(column.array)
    return np.asarray(column.array if varies(column) else column is True, bool)


def ranks(column: Column, shape: int | Shape) -> Array:
    """Integers of that shape, in the same order as a column of numbers."""
    array: Array = column.array if varies(column) else np.zeros((), np.int8)
    if type(column) is CodedColumn:
        order = sorted(value for value in column.table if value is not FAULT)
        rank = {value: place for place, value in enumerate(order)}
        array = np.array([rank.get(value, -1) for value in column.table]).take(array)
    array = array.view(np.int8) if array.dtype == bool else array
    return array if array.shape in (shape, (shape,)) else np.broadcast_to(array, shape)


def factorize(column: Column) -> tuple[Array, int, Callable[[int], Any]]:
    """A code from 0 for each cell, how many codes there are, and the value that each means."""
    if type(column) is CodedColumn:
        return column.array, len(column.table), column.table.__getitem__
    if not varies(column):
        return np.zeros((), np.int8), 1, lambda _: column
    array, low, high, denominator = structs.astuple(column)
    if array.dtype == bool:
        return array.view(np.int8), 2, bool
    numerators: Sequence[int] = range(low, high + 1)
    if high - low < _SHORT_RANGE:
        codes = np.subtract(array, low, dtype=narrowest_dtype(low, high, high - low))
    else:
        found, codes = np.unique(array, return_inverse=True)
        numerators = found.tolist()
    if denominator == 1:
        return codes, len(numerators), numerators.__getitem__
    return codes, len(numerators), lambda code: divide(numerators[code], denominator)


def combine_codes(parts: Sequence[tuple[Array, int]]) -> tuple[Array, int]:
    """One code for each combination of several codes, the last counting fastest."""
    codes, size = parts[0]
    for more, count in parts[1:]:
        if size * count > WIDEST:
            found, codes = np.unique(codes, return_inverse=True)
            size = len(found)
        size *= count
        width = narrowest_dtype(size)
        codes = codes.astype(width, copy=False) * width(count) + more.astype(width, copy=False)
    return codes, size


def distinct_rows(columns: Sequence[Column]) -> tuple[Array, list[tuple[Any, ...]]]:
    """The combinations of values that occur, and each cell's place among them."""
    coded = [factorize(column) for column in columns]
    codes, size = combine_codes([(array, count) for array, count, _ in coded])
    flat = codes.ravel()
    if size <= max(_SHORT_RANGE, flat.size):
        example = np.full(size, -1)
        example[flat] = np.arange(flat.size)
        places = (np.cumsum(example >= 0) - 1).take(codes)
        example = example[example >= 0]
    else:
        _, example, places = np.unique(codes, return_index=True, return_inverse=True)
    values = [
        map(meaning, np.broadcast_to(array, codes.shape).flat[example].tolist())
        for array, _, meaning in coded
    ]
    return places, list(zip(*values, strict=True))


def unique_values(column: Column) -> list[Any]:
    """Each value that occurs, once."""
    if not varies(column):
        return [column]
    found = np.unique(column.array)
    return to_list(structs.replace(column, array=found), len(found))


def cell_count(columns: Sequence[Column]) -> int:
    """How many characters these columns cover between them."""
    return prod(np.broadcast_shapes(*(each.array.shape for each in columns if varies(each))))


def to_list(column: Column, length: int) -> list[Any]:
    """Python's own values, for a short column of that many cells."""
    if not varies(column):
        return [column] * length
    items: list[Any] = column.array.ravel().tolist()
    if type(column) is CodedColumn:
        return [column.table[each] for each in items]
    return items if column.denominator == 1 else [divide(n, column.denominator) for n in items]


def to_array(column: Column, shape: Shape) -> Array:
    """A read-only array for use elsewhere: flags, 64-bit integers, or else Python's own values.

    A fault becomes None.
    """
    if type(column) is NumberColumn and column.denominator == 1:
        array = column.array if column.array.dtype == bool else column.array.astype(np.int64)
    elif type(column) is bool or (type(column) is int and abs(column) <= WIDEST):
        array = np.array(column, bool if type(column) is bool else np.int64)
    else:
        codes, count, meaning = factorize(column)
        table = (None if value is FAULT else value for value in map(meaning, range(count)))
        array = np.fromiter(table, object, count)[codes, ...]
    return np.broadcast_to(array, shape)
