"""What each operator means, for the compiler, the roller and the odds."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from statwright.language.syntax.tree import Number

# A longer chain is folded by a loop that guards each step; a shorter one is written inline.
INLINE_CHAIN = 12


class Operator(NamedTuple):
    apply: Callable[[Any, Any], Any]
    # The `ast` class that does the same inline, where Python has one.
    syntax: str | None


def simplest(number: Number) -> Number:
    """A whole fraction as an int."""
    return number.numerator if number.denominator == 1 else number


def divide(left: Number, right: Number) -> Number:
    return simplest(Fraction(left, right))


SUMS = {"+": Operator(operator.add, "Add"), "-": Operator(operator.sub, "Sub")}
PRODUCTS = {
    "*": Operator(operator.mul, "Mult"),
    "/": Operator(divide, None),
    "//": Operator(operator.floordiv, "FloorDiv"),
    "%": Operator(operator.mod, "Mod"),
}
DIVISIONS = ("/", "//", "%")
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
