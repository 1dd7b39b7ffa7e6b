"""Bounds in floating point, always rounded outward. NaN means that nothing is known.

They decide what is worth working out exactly, and never a result.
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
_SLACK, _TINY = 2.0**-48, sys.float_info.min


class Interval(NamedTuple):
    low: Any
    high: Any


UNKNOWN = Interval(math.nan, math.nan)
_FLAGS: set[Callable[..., Any]] = {
    operator.not_,
    kernels.is_known,
    *(each.apply for each in COMPARISONS.values()),
}


def around(column: Column) -> Interval:
    near: Any
    if type(column) is arrays.Numbers:
        near = column.array / float(column.denominator)
    elif type(column) is arrays.Coded:
        near = np.array(list(map(_float, column.table))).take(column.array)
    else:
        near = _float(column)
    error = _error(near)
    return Interval(near - error, near + error)


def has_rule(function: Callable[..., Any]) -> bool:
    return function in _RULES


def through(function: Callable[..., Any], *operands: Interval) -> Interval:
    """All that the function can give, for any values within these."""
    with np.errstate(all="ignore"):
        return _outward(*_RULES[function](*operands))


def _float(value: Any) -> float:
    fits = isinstance(value, int | Fraction) and -sys.float_info.max < value < sys.float_info.max
    return float(value) if fits else math.nan


def _outward(low: Array, high: Array) -> Interval:
    return Interval(low - _error(low), high + _error(high))


def _error(near: Any) -> Any:
    return abs(near) * _SLACK + _TINY


def _rising(function: Callable[..., Any], *operands: Interval) -> Interval:
    return Interval(*map(function, *operands))


def _corners(function: Callable[..., Any], left: Interval, right: Interval) -> Interval:
    results = [function(a, b) for a in left for b in right]
    return Interval(reduce(np.minimum, results), reduce(np.maximum, results))


def _quotient(top: Interval, bottom: Interval) -> Interval:
    apart = (bottom.low > 0) | (bottom.high < 0)
    return _corners(np.divide, top, _rising(lambda end: np.where(apart, end, math.nan), bottom))


def _size(number: Interval) -> Interval:
    low, high = number
    return Interval(np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high))


def _either(_condition: Interval, then: Interval, otherwise: Interval) -> Interval:
    return Interval(np.minimum(then.low, otherwise.low), np.maximum(then.high, otherwise.high))


def _rounded(number: Interval) -> Interval:
    return Interval(np.floor(number.low), np.ceil(number.high))


_RULES: dict[Callable[..., Any], Callable[..., Interval]] = {
    operator.add: partial(_rising, np.add),
    operator.mul: partial(_corners, np.multiply),
    divide: _quotient,
    operator.floordiv: lambda top, bottom: _rounded(_outward(*_quotient(top, bottom))),
    min: partial(_rising, np.minimum),
    max: partial(_rising, np.maximum),
    abs: _size,
    kernels.choose: _either,
    computed: lambda number: number,
    **dict.fromkeys(_FLAGS, lambda *_: Interval(0.0, 1.0)),
    **{FUNCTIONS[name].apply: _rounded for name in ("floor", "ceil", "trunc", "round")},
}
