"""The language's operators as dice use them: truth is 1 or 0, and numbers stay in bounds."""

from fractions import Fraction
from typing import Any

from statwright import limits
from statwright.errors import ExpressionError, LimitError
from statwright.language.operators import simplest
from statwright.language.syntax.tree import Node, Number

TOO_LARGE: int = 10**limits.COMPUTED_DIGITS
DIVISIONS = ("/", "//", "%")


def check_number(number: Number) -> Number:
    """The number in its simplest form, if it is within the limit."""
    if abs(number.numerator) >= TOO_LARGE or number.denominator >= TOO_LARGE:
        raise LimitError(f"A result is past the limit of {limits.COMPUTED_DIGITS} digits.")
    return simplest(number)


def check_result(result: Any) -> Any:
    """A value as an outcome."""
    return check_number(result) if isinstance(result, (int, Fraction)) else result


def division_by_zero_error(divisor: Node) -> ExpressionError:
    return ExpressionError("This can be 0, and nothing can be divided by 0.", divisor.column)
