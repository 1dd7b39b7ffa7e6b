"""A working: arithmetic over named numbers, built so that whatever changes nothing drops out."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, TypeAlias

from msgspec import Struct, structs

from statwright.language.operators import ARITHMETIC, simplest
from statwright.views.explanation.context import ExplainedValue


class Precedence(IntEnum):
    """How tightly a working holds together. One that is too loose for its place is bracketed."""

    WORDS = 0
    SUM = 1
    PRODUCT = 2
    WHOLE = 3


class Working(Struct, frozen=True, kw_only=True):
    value: Any
    # True statements, which chose this working over another.
    because: "tuple[Working, ...]" = ()

    @property
    def binding(self) -> Precedence:
        return Precedence.WHOLE

    @property
    def inner(self) -> "Sequence[Working]":
        return ()

    def given(self, reasons: "Iterable[Working]") -> "Working":
        return structs.replace(self, because=(*reasons, *self.because))


Parts: TypeAlias = tuple[str | Working, ...]


class Term(Working, frozen=True, kw_only=True):
    """One value: a bare number, `Level 5`, or `4 (pace for run)`."""

    label: str = ""
    note: Parts = ()
    # What it names, whose own working can be shown beneath.
    subject: ExplainedValue | None = None
    # The stat that it is a part of, and its label where that stat goes without saying.
    stat: str = ""
    part: str = ""
    # How it got there, if it is the stored number of the very value that is being explained.
    origin: str = ""
    # A setting is not worth a mention as a factor of 1, though a Mod of 1 is.
    setting: bool = False
    # An amount lends its sign to the sum: `− Curse 2`, where a Mod gives `+ Mod (−2)`.
    amount: bool = False

    @property
    def inner(self) -> Sequence[Working]:
        return [part for part in self.note if isinstance(part, Working)]


class Sum(Working, frozen=True, kw_only=True):
    terms: tuple[tuple[str, Working], ...]

    @property
    def binding(self) -> Precedence:
        return Precedence.SUM

    @property
    def inner(self) -> Sequence[Working]:
        return [term for _, term in self.terms]


class Phrase(Working, frozen=True, kw_only=True):
    """Words and signs around other workings, which are already bracketed as they need."""

    parts: Parts
    binds: Precedence = Precedence.WORDS

    @property
    def binding(self) -> Precedence:
        return self.binds

    @property
    def inner(self) -> Sequence[Working]:
        return [part for part in self.parts if isinstance(part, Working)]


def walk_working(working: Working) -> Iterator[Working]:
    """The working and all that it is made of, from left to right."""
    yield working
    for each in working.inner:
        yield from walk_working(each)


def is_constant(working: Working) -> bool:
    """Whether it is only the formula's own numbers, with nothing of the character's."""
    return not any(
        isinstance(each, Term) and (each.label or each.note) for each in walk_working(working)
    )


def bracketed(working: Working, at_least: Precedence) -> Parts:
    return (working,) if working.binding >= at_least else ("(", working, ")")


def join_with_and(workings: Sequence[Working]) -> Parts:
    """`a, b and c`."""
    parts: list[str | Working] = []
    for index, each in enumerate(workings):
        if index:
            parts.append(" and " if index == len(workings) - 1 else ", ")
        parts += bracketed(each, Precedence.PRODUCT if len(workings) > 1 else Precedence.SUM)
    return tuple(parts)


def make_sum(signed: Iterable[tuple[str, Working]]) -> Working:
    """The sum without its zeros, unless they are all that the character puts into it."""
    terms: list[tuple[str, Working]] = []
    because: list[Working] = []
    for sign, term in signed:
        if sign == "+" and isinstance(term, Sum):
            terms += term.terms
            because += term.because
        else:
            terms.append((sign, term))
    total = simplest(sum(term.value if sign == "+" else -term.value for sign, term in terms))
    kept = [(sign, term) for sign, term in terms if term.value]
    if all(is_constant(term) for _, term in kept):
        telling = [term for _, term in terms if not is_constant(term)] or [
            t for _, t in terms if t.because
        ]
        kept = [(s, term) for s, term in terms if term.value or any(term is t for t in telling[:1])]
    match kept:
        case []:
            return Term(value=0)
        case [("+", only)]:
            return only.given(because)
    return Sum(value=total, terms=tuple(kept), because=tuple(because))


def make_product(left: Working, operator: str, right: Working) -> Working:
    value = simplest(ARITHMETIC[operator].apply(left.value, right.value))
    if operator == "//":
        return make_rounding(make_product(left, "/", right), value, "rounded down")
    if (
        operator != "%"
        and _is_needless_factor(right)
        and (is_constant(right) or not is_constant(left))
    ):
        return left
    if (
        operator == "*"
        and _is_needless_factor(left)
        and (is_constant(left) or not is_constant(right))
    ):
        return right
    sign = " × " if operator == "*" else " ÷ "
    parts = (*bracketed(left, Precedence.PRODUCT), sign, *bracketed(right, Precedence.WHOLE))
    if operator == "%":
        return Phrase(value=value, parts=("the remainder of ", *parts))
    return Phrase(value=value, parts=parts, binds=Precedence.PRODUCT)


def _is_needless_factor(factor: Working) -> bool:
    return (
        isinstance(factor, Term) and factor.value == 1 and (factor.setting or is_constant(factor))
    )


def make_negation(operand: Working) -> Working:
    if isinstance(operand, Term) and is_constant(operand):
        return structs.replace(operand, value=-operand.value)
    return make_sum([("-", operand)]) if operand.value else operand


def make_rounding(operand: Working, value: Any, words: str) -> Working:
    """The operand with words after it that say how it became the value, if it had to."""
    if operand.value == value:
        return operand
    return Phrase(value=value, parts=(*bracketed(operand, Precedence.PRODUCT), f", {words}"))


def make_min_or_max(function: str, rivals: Sequence[Working], *, as_limit: bool) -> Working:
    """`min` or `max`. As a limit on its first named rival, it is mentioned only where it bites."""
    highest = function == "max"
    winner = (max if highest else min)(rivals, key=lambda rival: rival.value)
    named = [rival for rival in rivals if not is_constant(rival)]
    if len(named) > 1 and not as_limit:
        words = [["the lower of ", "the higher of "], ["the lowest of ", "the highest of "]]
        return Phrase(
            value=winner.value, parts=(words[len(rivals) > 2][highest], *join_with_and(rivals))
        )
    if not named:
        return winner
    if named[0].value == winner.value:
        return named[0]
    but = ", but at least " if highest else ", but at most "
    parts = (*bracketed(named[0], Precedence.SUM), but, *bracketed(winner, Precedence.PRODUCT))
    return Phrase(value=winner.value, parts=parts)
