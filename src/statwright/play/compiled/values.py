"""The values of formulas, where some are known only at run time.

A value is a constant, an `Expr` for a whole number or a flag, a `Ratio` or a `Choice`, or a tuple
of those.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from math import lcm, prod
from typing import Any

from msgspec import Struct

from statwright.errors import StatwrightError
from statwright.ir import expressions as ir
from statwright.ir.expressions import Expr, UnsupportedError, Word
from statwright.language.operators import ARITHMETIC, COMPARISONS, simplest

# No number that is kept in memory is further from 0.
LARGEST = 2**20
_MOST_CASES, _WIDEST_TABLE = 4_096, 1_024


class Ratio(Struct, frozen=True):
    numerator: Word
    # Positive.
    denominator: Word


class Choice(Struct, frozen=True):
    """One of a few constants, such as texts."""

    index: Expr
    options: tuple[Any, ...]


class Domain(Struct, frozen=True):
    """How one word holds a value: as a numerator in this range, or as an index of `options`."""

    low: int
    high: int
    denominator: int = 1
    options: tuple[Any, ...] = ()

    @classmethod
    def of(cls, value: Any) -> "Domain":
        if isinstance(value, int | Expr | Fraction | Ratio):
            numerator, denominator = _as_ratio(value)
            if isinstance(denominator, int):
                return cls(*ir.bounds(numerator), denominator)
        elif type(value) is Choice or is_known(value):
            options = value.options if type(value) is Choice else (value,)
            return cls(0, len(options) - 1, 1, options)
        raise UnsupportedError("A value that changes in play does not fit in one number.")

    def joined(self, other: "Domain") -> "Domain":
        if self.options or other.options:
            options = tuple(dict.fromkeys(self._as_options + other._as_options))
            return Domain(0, len(options) - 1, 1, options)
        common = lcm(self.denominator, other.denominator)
        ends = [n * common // d.denominator for d in (self, other) for n in (d.low, d.high)]
        return Domain(min(ends), max(ends), common)

    @property
    def _as_options(self) -> tuple[Any, ...]:
        if not self.options and self.low < self.high:
            raise UnsupportedError("A value that changes in play is not always a number.")
        return self.options or (self.decode(self.low),)

    @property
    def storable(self) -> "Domain":
        if self.low >= -LARGEST and self.high <= LARGEST:
            return self
        low, high = (max(-LARGEST, min(LARGEST, end)) for end in (self.low, self.high))
        return Domain(low, high, self.denominator)

    @property
    def widest(self) -> "Domain":
        """For a range that keeps on growing, so that compiling comes to an end."""
        return (
            self if self.options else Domain(-LARGEST * (self.low < 0), LARGEST, self.denominator)
        )

    def encode(self, value: Any) -> Word:
        if not self.options:
            numerator, denominator = _as_ratio(value)
            assert isinstance(denominator, int)
            return ir.checked(numerator * (self.denominator // denominator), self.low, self.high)
        if type(value) is Choice:
            return ir.look_up(tuple(map(self.options.index, value.options)), value.index)
        return self.options.index(value)

    def decode(self, word: Word) -> Any:
        word = ir.assuming(word, self.low, self.high)
        if self.options:
            return self.options[word] if isinstance(word, int) else Choice(word, self.options)
        return _ratio(word, self.denominator)


def is_known(value: Any) -> bool:
    kind = type(value)
    return all(map(is_known, value)) if kind is tuple else kind not in (Expr, Ratio, Choice)


def truth(value: Any) -> Word:
    if type(value) is Ratio:
        value = value.numerator
    if type(value) is Expr:
        return ir.not_(ir.not_(value))
    found: Word = tabulate(bool, [value]) if type(value) is Choice else bool(value)
    return found


def select(test: Word, a: Any, b: Any) -> Any:
    if isinstance(test, int) or a == b:
        return b if test == 0 else a
    if isinstance(a, int | Expr) and isinstance(b, int | Expr):
        return ir.select(test, a, b)
    domain = Domain.of(a).joined(Domain.of(b))
    return domain.decode(ir.select(test, domain.encode(a), domain.encode(b)))


def arithmetic(operator: str, a: Any, b: Any) -> Any:
    if is_known(a) and is_known(b):
        return ARITHMETIC[operator].apply(a, b)
    (a_top, a_bottom), (b_top, b_bottom) = _as_ratio(a), _as_ratio(b)
    if operator == "*":
        return _ratio(a_top * b_top, a_bottom * b_bottom)
    if a_bottom != b_bottom:
        a_top, b_top, a_bottom = a_top * b_bottom, b_top * a_bottom, a_bottom * b_bottom
    if operator in ("+", "-"):
        return _ratio(a_top + b_top if operator == "+" else a_top - b_top, a_bottom)
    if b_top == 0:
        raise ZeroDivisionError
    if operator == "/":
        sign = -1 if ir.bounds(b_top)[1] < 0 else 1
        return _ratio(a_top * sign, ir.checked(b_top * sign, 1, ir.HIGHEST))
    quotient = ir.floor_divide(a_top, b_top)
    if operator == "//":
        return quotient
    low, high = ir.bounds(b_top)
    return _ratio(ir.assuming(a_top - quotient * b_top, min(0, low), max(0, high - 1)), a_bottom)


def total(values: Sequence[Any]) -> Any:
    found = 0
    for each in values:
        found = arithmetic("+", found, each)
    return found


def compare(operator: str, a: Any, b: Any) -> Word:
    apply = COMPARISONS[operator].apply
    if is_known(a) and is_known(b):
        return bool(apply(a, b))
    if operator == "in" and type(b) is tuple:
        return ir.any_of(*(compare("==", a, each) for each in b))
    if not all(isinstance(each, int | Expr | Fraction | Ratio) for each in (a, b)):
        return truth(tabulate(apply, [a, b]))
    (a_top, a_bottom), (b_top, b_bottom) = _as_ratio(a), _as_ratio(b)
    left, right = a_top * b_bottom, b_top * a_bottom
    if operator in ("==", "!="):
        return ir.equal(left, right) if operator == "==" else ir.not_(ir.equal(left, right))
    found: Word = apply(left, right)
    return found


def extreme(function: str, a: Any, b: Any) -> Any:
    """`min` or `max`."""
    if isinstance(a, int | Expr) and isinstance(b, int | Expr):
        return ir.lesser(a, b) if function == "min" else ir.greater(a, b)
    return select(compare("<=" if function == "min" else ">=", a, b), a, b)


def floor(value: Any) -> Word:
    return ir.floor_divide(*_as_ratio(value))


def whole(value: Any) -> Word:
    if not isinstance(value, int | Expr):
        raise UnsupportedError("A fraction that changes in play is used as a whole number.")
    return value


def tabulate(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Call a Python function now, for every case of its arguments, to look up at run time."""
    index, cases = every_case(arguments, _WIDEST_TABLE, _MOST_CASES)
    if isinstance(index, int):
        return function(*cases[index])
    results = []
    for case in cases:
        try:
            results.append(function(*case))
        except (StatwrightError, ZeroDivisionError):
            results.append(_FAILS)
    return one_of(index, results)


_FAILS = object()


def one_of(index: Word, constants: Sequence[Any]) -> Any:
    """The constant at that index."""
    sound = list(dict.fromkeys(each for each in constants if each is not _FAILS))
    if not sound:
        raise UnsupportedError("A formula cannot be worked out.")
    if len(sound) == 1 and _FAILS not in constants:
        return sound[0]
    domain = Domain(0, len(sound) - 1, 1, tuple(sound))
    if all(isinstance(each, int | Fraction) for each in sound):
        denominator = lcm(*(each.denominator for each in sound))
        domain = Domain(int(min(sound) * denominator), int(max(sound) * denominator), denominator)
    words: Any = {each: domain.encode(each) for each in sound} | {_FAILS: domain.low - 1}
    word = ir.look_up(tuple(words[each] for each in constants), index)
    # A check is kept from folding away, even if only one value can pass it.
    word = ir.checked(word, domain.low, domain.high)
    return word if domain.low == domain.high and not domain.options else domain.decode(word)


def every_case(values: Sequence[Any], widest: int, most: int) -> tuple[Word, list[tuple[Any, ...]]]:
    """The constants that these values can be, and which of those they are.

    Of a number that has over twice `widest` values, that many near 0 are taken. Any other stops
    the program.
    """
    indexed = [_cases(each, widest, most) for each in values]
    if prod(len(options) for _, options in indexed) > most:
        raise UnsupportedError("A roll or a table depends on too much that changes in play.")
    index: Word = 0
    for own, options in indexed:
        index = index * len(options) + own
    return index, list(product(*(options for _, options in indexed)))


def _cases(value: Any, widest: int, most: int) -> tuple[Word, Sequence[Any]]:
    if is_known(value):
        return 0, [value]
    if type(value) is tuple:
        return every_case(value, widest, most)
    if type(value) is Choice:
        return value.index, value.options
    domain = Domain.of(value)
    widest *= 1 + (domain.high - domain.low < 2 * widest)
    low = max(domain.low, min(-widest // 8, domain.high - widest + 1))
    high = min(domain.high, low + widest - 1)
    index = ir.checked(domain.encode(value), low, high) - low
    return index, [domain.decode(each) for each in range(low, high + 1)]


def _as_ratio(value: Any) -> tuple[Word, Word]:
    return (value, 1) if type(value) is Expr else (value.numerator, value.denominator)


def _ratio(numerator: Word, denominator: Word) -> Any:
    if denominator == 1:
        return numerator
    if isinstance(numerator, int) and isinstance(denominator, int):
        return simplest(Fraction(numerator, denominator))
    return Ratio(numerator, denominator)


def loosened(word: Word, low: int | None, high: int | None) -> Word:
    """The same number, as if it could be anything in this range, so that code for it is shared."""
    low = -LARGEST if low is None else max(low, -LARGEST)
    high = LARGEST if high is None else min(high, LARGEST)
    word = ir.checked(word, low, high)
    if isinstance(word, int):
        return Expr("add", (word, 0), low, high)
    return Expr(word.op, word.args, low, high)
