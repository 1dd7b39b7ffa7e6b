"""What each operator and numeric function means, for the compiler, the roller and the odds."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from statwright.language.syntax.tree import Number


class Operator(NamedTuple):
    apply: Callable[[Any, Any], Any]
    # The `ast` class that does the same inline, where Python has one.
    syntax: str | None


class Function(NamedTuple):
    apply: Callable[..., Any]
    fewest: int = 1
    most: int | None = 1
    whole: bool = False
    # For `min` and `max`: the comparison that the winner of two satisfies.
    prefers: str | None = None


def simplest(number: Number) -> Number:
    """A whole fraction as an int."""
    return number.numerator if number.denominator == 1 else number


def divide(left: Number, right: Number) -> Number:
    return simplest(Fraction(left, right))


def round_half_away(number: Number) -> int:
    size = (2 * max(number, -number) + 1) // 2
    return size if number >= 0 else -size


SUMS = {"+": Operator(operator.add, "Add"), "-": Operator(operator.sub, "Sub")}
PRODUCTS = {
    "*": Operator(operator.mul, "Mult"),
    "/": Operator(divide, None),
    "//": Operator(operator.floordiv, "FloorDiv"),
    "%": Operator(operator.mod, "Mod"),
}
ARITHMETIC = SUMS | PRODUCTS
COMPARISONS = {
    "==": Operator(operator.eq, "Eq"),
    "!=": Operator(operator.ne, "NotEq"),
    "<": Operator(operator.lt, "Lt"),
    "<=": Operator(operator.le, "LtE"),
    ">": Operator(operator.gt, "Gt"),
    ">=": Operator(operator.ge, "GtE"),
    "in": Operator(lambda item, items: item in items, "In"),
}
FUNCTIONS = {
    "min": Function(min, 2, None, prefers="<="),
    "max": Function(max, 2, None, prefers=">="),
    "abs": Function(abs),
    "floor": Function(math.floor, whole=True),
    "ceil": Function(math.ceil, whole=True),
    "trunc": Function(math.trunc, whole=True),
    "round": Function(round_half_away, whole=True),
}
