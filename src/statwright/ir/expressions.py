"""Expressions, each with the range of its values. They fold as they are made.

No arithmetic wraps round: where a result might not fit in a word, its operands are checked at run
time. Addresses and counters are the exception. They have the whole range, and are never checked.
"""

from typing import Any, TypeAlias

from msgspec import Struct

LOWEST, HIGHEST = -(2**31), 2**31 - 1
_LARGEST_RESULT, _LARGEST_FACTOR = 2**30, 2**15
_MASK_BITS = 16
FULL_MASK = 2**_MASK_BITS - 1
_WITH_EFFECTS = frozenset(["checked", "divide", "look_up", "draw", "below", "call"])


class UnsupportedError(Exception):
    """Something cannot be compiled, or a compiled program has met something that was not."""


class Expr(Struct, frozen=True, gc=False):
    op: str
    args: tuple[Any, ...]
    low: int = LOWEST
    high: int = HIGHEST

    def __bool__(self) -> bool:
        raise TypeError("This is known only at run time.")

    def __add__(self, other: "Word") -> "Word":
        return add(self, other)

    __radd__ = __add__

    def __sub__(self, other: "Word") -> "Word":
        return subtract(self, other)

    def __rsub__(self, other: "Word") -> "Word":
        return subtract(other, self)

    def __mul__(self, other: "Word") -> "Word":
        return multiply(self, other)

    __rmul__ = __mul__

    def __lt__(self, other: "Word") -> "Word":
        return less(self, other)

    def __gt__(self, other: "Word") -> "Word":
        return less(other, self)

    def __le__(self, other: "Word") -> "Word":
        return not_(less(other, self))

    def __ge__(self, other: "Word") -> "Word":
        return not_(less(self, other))


Word: TypeAlias = int | Expr


class Region:
    """Words of memory, whose address is settled when the program is assembled."""

    def __init__(self, size: int = 1) -> None:
        self.size, self.start = size, Expr("address", (self,))

    def __getitem__(self, index: Word) -> Expr:
        return load(self.start, index) if isinstance(index, int) else load(self.start + index)


class Odds(Struct, frozen=True):
    """What a roll can come to."""

    values: tuple[int, ...]
    weights: tuple[int, ...]


def load(base: Word, offset: int = 0, low: int = LOWEST, high: int = HIGHEST) -> Expr:
    return Expr("load", (base, offset), low, high)


def draw(odds: Odds) -> Word:
    return _make("draw", (odds,), min(odds.values), max(odds.values))


def below(count: Word) -> Word:
    """At random, from 0 up."""
    return _make("below", (count,), 0, bounds(count)[1] - 1)


def bounds(word: Word) -> tuple[int, int]:
    return (word, word) if isinstance(word, int) else (word.low, word.high)


def assuming(word: Word, low: int, high: int) -> Word:
    """The same word, where it is known to be in this range."""
    if isinstance(word, int):
        return word
    return _make(word.op, word.args, max(low, word.low), min(high, word.high))


def wrapping(word: Expr) -> Expr:
    """The same word, for arithmetic that may wrap round."""
    return Expr(word.op, word.args)


def checked(word: Word, low: int, high: int) -> Word:
    """The same word. The program stops if it is outside this range."""
    least, most = bounds(word)
    if low <= least and most <= high:
        return word
    if most < low or high < least:
        raise UnsupportedError("A number is too large.")
    return Expr("checked", (word, low, high), max(low, least), min(high, most))


def add(a: Word, b: Word) -> Word:
    if isinstance(a, int):
        if isinstance(b, int):
            return a + b
        a, b = b, a
    assert isinstance(a, Expr)
    if b == 0:
        return a
    low, high = bounds(b)
    if HIGHEST in (a.high, high):
        return Expr("add", (a, b))
    if a.low + low < -_LARGEST_RESULT or a.high + high > _LARGEST_RESULT:
        return add(_within(a, _LARGEST_RESULT // 2), _within(b, _LARGEST_RESULT // 2))
    return Expr("add", (a, b), a.low + low, a.high + high)


def subtract(a: Word, b: Word) -> Word:
    if isinstance(b, int):
        return add(a, -b)
    if a == b:
        return 0
    if b.op == "subtract" and b.args[0] == a:
        return assuming(b.args[1], bounds(a)[0] - b.high, bounds(a)[1] - b.low)
    low, high = bounds(a)
    if HIGHEST in (high, b.high):
        return Expr("subtract", (a, b))
    if low - b.high < -_LARGEST_RESULT or high - b.low > _LARGEST_RESULT:
        return subtract(_within(a, _LARGEST_RESULT // 2), _within(b, _LARGEST_RESULT // 2))
    return Expr("subtract", (a, b), low - b.high, high - b.low)


def multiply(a: Word, b: Word) -> Word:
    if isinstance(a, int) and isinstance(b, int):
        return a * b
    a, b = sorted((a, b), key=_size)
    if a == 0 or b == 1:
        return a
    if a == 1:
        return b
    if _size(b) >= HIGHEST:
        return Expr("multiply", (a, b))
    if _size(a) * _size(b) > _LARGEST_RESULT:
        a = a if isinstance(a, int) else _within(a, _LARGEST_FACTOR)
        b = _within(b, _LARGEST_RESULT // _size(a))
    products = [x * y for x in bounds(a) for y in bounds(b)]
    return _make("multiply", (a, b), min(products), max(products))


def floor_divide(a: Word, b: Word) -> Word:
    """The program stops unless `b` is positive, or known to be negative."""
    if isinstance(a, int) and isinstance(b, int):
        return a // b
    if bounds(b)[1] < 0:
        a, b = 0 - a, 0 - b
    b = checked(b, 1, HIGHEST)
    if b == 1:
        return a
    quotients = [x // y for x in bounds(a) for y in bounds(b)]
    return _make("divide", (a, b), min(quotients), max(quotients))


def less(a: Word, b: Word) -> Word:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high < b_low or a_low >= b_high:
        return a_high < b_low
    return b if a == 0 and (b_low, b_high) == (0, 1) else Expr("less", (a, b), 0, 1)


def equal(a: Word, b: Word) -> Word:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high < b_low or b_high < a_low or a == b:
        return a == b
    if (a_low, a_high) == (0, 1) and isinstance(b, int):
        return a if b else not_(a)
    return Expr("equal", (a, b), 0, 1)


def not_(a: Word) -> Word:
    if isinstance(a, int):
        return not a
    if a.low > 0 or a.high < 0:
        return False
    is_double = a.op == "not" and bounds(a.args[0]) == (0, 1)
    return a.args[0] if is_double else Expr("not", (a,), 0, 1)


def all_of(*flags: Word) -> Word:
    """Each is 0 or 1, and all are worked out."""
    return _joined("and", flags, True)


def any_of(*flags: Word) -> Word:
    return _joined("or", flags, False)


def _joined(op: str, flags: tuple[Word, ...], neutral: bool) -> Word:
    found: Word = neutral
    for flag in flags:
        if isinstance(flag, Expr):
            found = flag if found is neutral or found == flag else Expr(op, (found, flag), 0, 1)
        elif bool(flag) is not neutral:
            return not neutral
    return found


def bit(number: Word) -> Word:
    """A mask with one bit set. Numbers that differ by a multiple of 16 share theirs."""
    if isinstance(number, int):
        return 1 << number % _MASK_BITS
    return Expr("shift", (1, Expr("and", (number, _MASK_BITS - 1))), 1, FULL_MASK)


def union(*masks: Word) -> Word:
    found: Word = 0
    for mask in (each for each in masks if each != 0):
        found = mask if found == 0 else Expr("or", (found, mask), 0, FULL_MASK)
    return found


def overlap(a: Word, b: Word) -> Word:
    """Whether two masks have a bit in common."""
    return 0 not in (a, b) and not_(not_(Expr("and", (a, b))))


def select(test: Word, a: Word, b: Word) -> Word:
    """`test` is 0 or 1. A check in the one that is not chosen does not stop the program."""
    if isinstance(test, int) or a == b:
        return b if test == 0 else a
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if (a, b) == (1, 0) or (a, b) == (0, 1):
        return test if a == 1 else not_(test)
    if b == 0 and (a_low, a_high) == (0, 1) and is_pure(a):
        return all_of(test, a)
    if a == 1 and (b_low, b_high) == (0, 1) and is_pure(b):
        return any_of(test, b)
    return Expr("select", (test, a, b), min(a_low, b_low), max(a_high, b_high))


def lesser(a: Word, b: Word) -> Word:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high <= b_low or b_high <= a_low or a == b:
        return a if a_high <= b_low else b
    return Expr("min", (a, b), min(a_low, b_low), min(a_high, b_high))


def greater(a: Word, b: Word) -> Word:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high <= b_low or b_high <= a_low or a == b:
        return b if a_high <= b_low else a
    return Expr("max", (a, b), max(a_low, b_low), max(a_high, b_high))


def look_up(table: tuple[int, ...], index: Word) -> Word:
    if isinstance(index, int):
        return table[index]
    low, high = _within(min(table), _LARGEST_RESULT), _within(max(table), _LARGEST_RESULT)
    assert isinstance(low, int) and isinstance(high, int)
    if table == tuple(range(low, low + len(table))):
        return assuming(index, 0, len(table) - 1) + low
    if len(table) == 2:
        return select(assuming(index, 0, 1), table[1], table[0])
    return _make("look_up", (table, index), low, high)


def _make(op: str, args: tuple[Any, ...], low: int, high: int) -> Word:
    return low if low == high else Expr(op, args, low, high)


def _size(word: Word) -> int:
    return abs(word) if isinstance(word, int) else max(-word.low, word.high)


def _within(word: Word, size: int) -> Word:
    return checked(word, -size, size)


def is_pure(word: object) -> bool:
    """Whether working it out can neither stop the program nor change anything."""
    return type(word) is not Expr or (word.op not in _WITH_EFFECTS and all(map(is_pure, word.args)))
