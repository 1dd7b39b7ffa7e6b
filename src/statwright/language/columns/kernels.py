"""Apply the language's operators to columns.

The general method applies the function to each distinct combination of its operands' values.
A kernel is a short cut in machine integers, taken only where the operands' ranges prove it safe.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import gcd, lcm, prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from statwright.errors import StatwrightError
from statwright.language.columns import arrays
from statwright.language.columns.arrays import (
    FAULT,
    CodedColumn,
    Column,
    IntegerOverflowError,
    NumberColumn,
    flag_column,
    narrowest_dtype,
)
from statwright.language.functions import FUNCTIONS
from statwright.language.operators import ARITHMETIC, COMPARISONS, simplest
from statwright.language.values import computed

# Is told of work as it is done, and may raise. The unit is one byte through one NumPy operation.
Meter: TypeAlias = Callable[[int], None]

CALL_WORK = 20_000
_KERNEL_WORK = 100_000
_MAPPED_CELL_WORK = 150
# With this few possible combinations, trying all beats finding out which occur.
_FEW = 512
_MACHINE = {NumberColumn, int, bool, Fraction}


class ColumnOperation(NamedTuple):
    function: Callable[..., Any]
    # Whether the function accepts FAULT. If not, any FAULT operand makes the result FAULT.
    lenient: bool = False
    work: int = CALL_WORK

    def once(self, *values: Any) -> Any:
        if not self.lenient and FAULT in values:
            return FAULT
        try:
            result = self.function(*values)
        except (StatwrightError, ZeroDivisionError):
            return FAULT
        return simplest(result) if type(result) is Fraction else result


def unmetered(_work: int) -> None:
    pass


def choose(condition: Any, then: Any, otherwise: Any) -> Any:
    return FAULT if condition is FAULT else then if condition else otherwise


def is_known(value: Any) -> bool:
    return value is not FAULT


def apply(operation: ColumnOperation, operands: Sequence[Column], meter: Meter) -> Column:
    kinds = set(map(type, operands))
    if NumberColumn not in kinds and CodedColumn not in kinds:
        return operation.once(*operands)
    if operation.function is choose and not arrays.varies(operands[0]):
        return choose(*operands)
    if kinds <= _MACHINE and (kernel := _KERNELS.get(operation.function)):
        try:
            result = kernel(*map(_as_numbers, operands))
        except IntegerOverflowError:
            return _apply_to_distinct_values(operation, operands, meter)
        meter(_KERNEL_WORK + (result.array.nbytes if arrays.varies(result) else 0))
        return result
    return _apply_to_distinct_values(operation, operands, meter)


def _apply_to_distinct_values(
    operation: ColumnOperation, operands: Sequence[Column], meter: Meter
) -> Column:
    cells = arrays.cell_count(operands)
    meter(_KERNEL_WORK + min(_FEW, cells) * CALL_WORK + cells * _MAPPED_CELL_WORK)
    coded = [arrays.factorize(each) for each in operands]
    possible = prod(count for _, count, _ in coded)
    if possible <= min(_FEW, cells) and operation.work <= CALL_WORK:
        every = product(*(map(meaning, range(count)) for _, count, meaning in coded))
        table = [operation.once(*values) for values in every]
        # A fault that no cell has would keep all later steps on this slow path.
        if FAULT not in table:
            places, _ = arrays.combine_codes([(codes, count) for codes, count, _ in coded])
            return arrays.from_table(places, table)
    places, combinations = arrays.distinct_rows(operands)
    meter(len(combinations) * operation.work)
    return arrays.from_table(places, [operation.once(*values) for values in combinations])


def _as_numbers(value: Column) -> NumberColumn:
    if type(value) is NumberColumn:
        return value
    top = value.numerator
    array = np.array(
        value if type(value) is bool else top, None if top in (0, 1) else narrowest_dtype(top)
    )
    return NumberColumn(array, top, top, value.denominator)


def _apply_in_range(
    function: Callable[..., Any],
    left: NumberColumn,
    right: NumberColumn,
    ends: Sequence[int],
    denominator: int,
) -> NumberColumn:
    """The function of the numerators, whose result is known to lie between these ends."""
    if denominator > arrays.WIDEST:
        raise IntegerOverflowError
    width = narrowest_dtype(*ends, left.low, left.high, right.low, right.high)
    array = function(left.array.astype(width, copy=False), right.array.astype(width, copy=False))
    return NumberColumn(array, min(ends), max(ends), denominator)


def _corners(
    function: Callable[[int, int], int], left: NumberColumn, right: NumberColumn
) -> list[int]:
    return [function(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]


def _multiply(left: NumberColumn, right: NumberColumn) -> NumberColumn:
    ends = _corners(operator.mul, left, right)
    return _apply_in_range(operator.mul, left, right, ends, left.denominator * right.denominator)


def _to_common_denominator(
    left: NumberColumn, right: NumberColumn
) -> tuple[NumberColumn, NumberColumn]:
    """The same numbers over one denominator."""
    if left.denominator == right.denominator:
        return left, right
    common = lcm(left.denominator, right.denominator)

    def widened(each: NumberColumn) -> NumberColumn:
        by = common // each.denominator
        return (
            _multiply(each, NumberColumn(np.array(by, narrowest_dtype(by)), by, by, by))
            if by > 1
            else each
        )

    return widened(left), widened(right)


def _monotone(scalar: Any, vector: Any, left: NumberColumn, right: NumberColumn) -> NumberColumn:
    """For a function that only rises, or only falls, with each operand."""
    left, right = _to_common_denominator(left, right)
    return _apply_in_range(vector, left, right, _corners(scalar, left, right), left.denominator)


def _require_nonzero(divisor: NumberColumn) -> None:
    if divisor.low <= 0 <= divisor.high:
        raise IntegerOverflowError


def _divide(left: NumberColumn, right: NumberColumn) -> NumberColumn:
    _require_nonzero(right)
    if right.low != right.high:
        raise IntegerOverflowError
    common = gcd(right.low, right.denominator)
    top = right.denominator // common * (1 if right.low > 0 else -1)
    array = np.full(right.array.shape, top, narrowest_dtype(top))
    return _multiply(left, NumberColumn(array, top, top, abs(right.low) // common))


def _floor_divide(left: NumberColumn, right: NumberColumn) -> NumberColumn:
    _require_nonzero(right)
    left, right = _to_common_denominator(left, right)
    return _apply_in_range(
        operator.floordiv, left, right, _corners(operator.floordiv, left, right), 1
    )


def _remainder(left: NumberColumn, right: NumberColumn) -> NumberColumn:
    _require_nonzero(right)
    left, right = _to_common_denominator(left, right)
    ends = (0, right.high - 1) if right.low > 0 else (right.low + 1, 0)
    return _apply_in_range(operator.mod, left, right, ends, left.denominator)


def _compare(function: Any, left: NumberColumn, right: NumberColumn) -> NumberColumn:
    left, right = _to_common_denominator(left, right)
    return flag_column(function(left.array, right.array))


def _absolute(number: NumberColumn) -> NumberColumn:
    ends = (max(0, number.low, -number.high), max(number.high, -number.low))
    return NumberColumn(abs(number.array), *ends, number.denominator)


def _select(condition: NumberColumn, then: NumberColumn, otherwise: NumberColumn) -> NumberColumn:
    test = condition.array
    if then.array.dtype == otherwise.array.dtype == bool:
        return flag_column((test & then.array) | (~test & otherwise.array))
    then, otherwise = _to_common_denominator(then, otherwise)
    ends = (then.low, then.high, otherwise.low, otherwise.high)
    return _apply_in_range(partial(np.where, test), then, otherwise, ends, then.denominator)


_KERNELS: dict[Callable[..., Any], Callable[..., Column]] = {
    ARITHMETIC["+"].apply: partial(_monotone, operator.add, operator.add),
    ARITHMETIC["*"].apply: _multiply,
    ARITHMETIC["/"].apply: _divide,
    ARITHMETIC["//"].apply: _floor_divide,
    ARITHMETIC["%"].apply: _remainder,
    FUNCTIONS["min"].apply: partial(_monotone, min, np.minimum),
    FUNCTIONS["max"].apply: partial(_monotone, max, np.maximum),
    FUNCTIONS["abs"].apply: _absolute,
    FUNCTIONS["floor"].apply: lambda number: _floor_divide(number, _as_numbers(1)),
    operator.not_: lambda flag: flag_column(~flag.array),
    choose: _select,
    is_known: lambda _: True,
    computed: lambda number: number,
    **{
        each.apply: partial(_compare, each.apply)
        for symbol, each in COMPARISONS.items()
        if symbol != "in"
    },
}
