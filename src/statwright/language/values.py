"""Values as people read them and as JSON carries them."""

import unicodedata
from collections.abc import Set
from fractions import Fraction
from typing import Any

from msgspec import Struct, structs

from statwright import limits
from statwright.errors import LimitError
from statwright.language.operators import simplest
from statwright.language.syntax.tree import Number, Value

# A whole number nearer to 0 than this is within every limit.
SMALL = 2**30
_STORED_BOUND = 10**limits.STORED_DIGITS
_COMPUTED_BOUND = 10**limits.COMPUTED_DIGITS


def fold(name: str) -> str:
    """The form in which names are compared: case, spacing and Unicode spelling do not count."""
    return caseless(" ".join(name.split()))


def caseless(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def show_value(value: Value) -> str:
    """`37`, `1.5`, `1/3`, `yes`, or the text itself."""
    if type(value) is int or type(value) is str:
        return str(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(show_value, value))
    if type(value) is Fraction and value.denominator > 1 and 100 % value.denominator == 0:
        whole, hundredths = divmod(int(abs(value) * 100), 100)
        return f"{'-' if value < 0 else ''}{whole}.{hundredths:02}".rstrip("0")
    return str(value)


def show_signed(value: Value) -> str:
    positive = isinstance(value, int | Fraction) and value >= 0
    return f"{'+' if positive else ''}{show_value(value)}"


def plain(data: Any) -> Any:
    """Any result as dicts, lists and scalars, with fractions as strings such as `5/8`."""
    if data is None or isinstance(data, int | str | float):
        return data
    if isinstance(data, Fraction):
        return str(data)
    if hasattr(data, "plain"):
        return data.plain()
    if isinstance(data, Struct):
        data = structs.asdict(data)
    if isinstance(data, dict):
        return {str(key): plain(value) for key, value in data.items()}
    return [plain(item) for item in (sorted(data) if isinstance(data, Set) else data)]


def computed(number: Number) -> Number:
    """The number in its simplest form, unless it has outgrown what a formula may give."""
    return _check_digits(number, _COMPUTED_BOUND, limits.COMPUTED_DIGITS, "a formula's result")


def check_result(result: Any) -> Any:
    """Like `computed`, for a value that may not be a number."""
    return computed(result) if isinstance(result, (int, Fraction)) else result


def storable(number: Number) -> Number:
    if type(number) is int and -SMALL < number < SMALL:
        return number
    return _check_digits(number, _STORED_BOUND, limits.STORED_DIGITS, "a stored number")


def _check_digits(number: Number, bound: int, digits: int, what: str) -> Number:
    if -bound < number.numerator < bound and number.denominator < bound:
        return simplest(number)
    raise LimitError(f"That number is too large: {what} has at most {digits} digits.")
