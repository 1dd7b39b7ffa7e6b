"""Bounds in floating point, always rounded outward. NaN means that nothing is known.

They only prune the search. Every result is worked out exactly.
"""

import math
import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from statwright.language.columns import arrays, kernels
from statwright.language.columns.arrays import Array, Column
from statwright.language.functions import FUNCTIONS
from statwright.language.operators import COMPARISONS, divide
from statwright.language.values import computed

# Several times the error of one operation, and the least that does not underflow.
_RELATIVE_ERROR, _TINY = 2.0**-48, sys.float_info.min


class Interval(NamedTuple):
    low: Any
    high: Any


UNKNOWN = Interval(math.nan, math.nan)
_BOOLEAN_FUNCTIONS: set[Callable[..., Any]] = {
    operator.not_,
    kernels.is_known,
    *(each.apply for each in COMPARISONS.values()),
}


def interval_around(column: Column) -> Interval:
    near: Any
    if type(column) is arrays.NumberColumn:
        near = column.array / float(column.denominator)
    elif type(column) is arrays.CodedColumn:
        near = np.array(list(map(_to_float, column.table))).take(column.array)
    else:
        near = _to_float(column)
    error = _rounding_error(near)
    return Interval(near - error, near + error)


def has_interval_rule(function: Callable[..., Any]) -> bool:
    return function in _RULES


def apply_to_intervals(function: Callable[..., Any], *operands: Interval) -> Interval:
    """All that the function can give, for any values within these."""
    with np.errstate(all="ignore"):
        return _round_outward(*_RULES[function](*operands))


def _to_float(value: Any) -> float:
    fits = isinstance(value, int | Fraction) and -sys.float_info.max < value < sys.float_info.max
    return float(value) if fits else math.nan


def _round_outward(low: Array, high: Array) -> Interval:
    return Interval(low - _rounding_error(low), high + _rounding_error(high))


def _rounding_error(near: Any) -> Any:
    return abs(near) * _RELATIVE_ERROR + _TINY


def _apply_monotonic(function: Callable[..., Any], *operands: Interval) -> Interval:
    return Interval(*map(function, *operands))


def _apply_at_corners(function: Callable[..., Any], left: Interval, right: Interval) -> Interval:
    results = [function(a, b) for a in left for b in right]
    return Interval(reduce(np.minimum, results), reduce(np.maximum, results))


def _divide(top: Interval, bottom: Interval) -> Interval:
    apart = (bottom.low > 0) | (bottom.high < 0)
    return _apply_at_corners(
        np.divide, top, _apply_monotonic(lambda end: np.where(apart, end, math.nan), bottom)
    )


def _absolute(number: Interval) -> Interval:
    low, high = number
    return Interval(np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high))


def _union_of_branches(_condition: Interval, then: Interval, otherwise: Interval) -> Interval:
    return Interval(np.minimum(then.low, otherwise.low), np.maximum(then.high, otherwise.high))


def _round_to_integers(number: Interval) -> Interval:
    return Interval(np.floor(number.low), np.ceil(number.high))


_RULES: dict[Callable[..., Any], Callable[..., Interval]] = {
    operator.add: partial(_apply_monotonic, np.add),
    operator.mul: partial(_apply_at_corners, np.multiply),
    divide: _divide,
    operator.floordiv: lambda top, bottom: _round_to_integers(
        _round_outward(*_divide(top, bottom))
    ),
    min: partial(_apply_monotonic, np.minimum),
    max: partial(_apply_monotonic, np.maximum),
    abs: _absolute,
    kernels.choose: _union_of_branches,
    computed: lambda number: number,
    **dict.fromkeys(_BOOLEAN_FUNCTIONS, lambda *_: Interval(0.0, 1.0)),
    **{FUNCTIONS[name].apply: _round_to_integers for name in ("floor", "ceil", "trunc", "round")},
}
