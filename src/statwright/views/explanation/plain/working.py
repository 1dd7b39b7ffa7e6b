"""A working is a tree of arithmetic over named numbers, less the terms that change nothing."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, TypeAlias

from msgspec import Struct, structs

from statwright.language.operators import ARITHMETIC, simplest
from statwright.views.explanation.context import ExplainedValue


class Precedence(IntEnum):
    """How tightly a working binds. One that binds too loosely for its place is bracketed."""

    WORDS = 0
    SUM = 1
    PRODUCT = 2
    WHOLE = 3


class Working(Struct, frozen=True, kw_only=True):
    """A node of the tree: a `Term`, a `Sum` or a `Phrase`."""

    value: Any
    # The true statements that chose this branch of the formula.
    because: "tuple[Working, ...]" = ()
    precedence: Precedence = Precedence.WHOLE

    @property
    def is_constant(self) -> bool:
        """Whether it has only the formula's own numbers, and none of the character's."""
        return not any(isinstance(each, Term) and (each.label or each.note) for each in self.walk())

    def walk(self) -> "Iterator[Working]":
        """This node and all below it, from left to right."""
        yield self
        match self:
            case Term(note=parts) | Phrase(parts=parts):
                for child in (part for part in parts if isinstance(part, Working)):
                    yield from child.walk()
            case Sum():
                for _, child in self.terms:
                    yield from child.walk()

    def bracketed(self, at_least: Precedence) -> "Parts":
        return (self,) if self.precedence >= at_least else ("(", self, ")")

    def add_reasons(self, reasons: "Iterable[Working]") -> "Working":
        return structs.replace(self, because=(*reasons, *self.because))


Parts: TypeAlias = tuple[str | Working, ...]


class Term(Working, frozen=True, kw_only=True):
    """One value: a bare number, `Level 5`, or `4 (pace for run)`."""

    label: str = ""
    note: Parts = ()
    # The value that it names, which can have a line of its own beneath.
    subject: ExplainedValue | None = None
    # The stat that it is a part of, and its short label for use straight after that stat.
    stat: str = ""
    part: str = ""
    # Such as `as given`, if it is the stored number of the value that is being explained.
    origin: str = ""
    # A setting is left out when it is a factor of 1, though a Mod of 1 is shown.
    setting: bool = False
    # An amount's sign becomes the sum's operator: `− Curse 2`, where a Mod gives `+ Mod (−2)`.
    amount: bool = False


class Sum(Working, frozen=True, kw_only=True):
    terms: tuple[tuple[str, Working], ...]
    precedence: Precedence = Precedence.SUM


class Phrase(Working, frozen=True, kw_only=True):
    """Words and signs around other workings, which are already bracketed as they need."""

    parts: Parts
    precedence: Precedence = Precedence.WORDS


def join_with_and(workings: Sequence[Working]) -> Parts:
    """`a, b and c`."""
    parts: list[str | Working] = []
    for index, each in enumerate(workings):
        if index:
            parts.append(" and " if index == len(workings) - 1 else ", ")
        parts += each.bracketed(Precedence.PRODUCT if len(workings) > 1 else Precedence.SUM)
    return tuple(parts)


def make_sum(signed: Iterable[tuple[str, Working]]) -> Working:
    """The sum without its zeros. One stays if nothing else in the sum is the character's."""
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
    if all(term.is_constant for _, term in kept):
        named = [term for _, term in terms if not term.is_constant]
        first = next(iter(named or (term for _, term in terms if term.because)), None)
        kept = [(sign, term) for sign, term in terms if term.value or term is first]
    match kept:
        case []:
            return Term(value=0)
        case [("+", only)]:
            return only.add_reasons(because)
    return Sum(value=total, terms=tuple(kept), because=tuple(because))


def make_product(left: Working, operator: str, right: Working) -> Working:
    value = simplest(ARITHMETIC[operator].apply(left.value, right.value))
    if operator == "//":
        return make_rounding(make_product(left, "/", right), value, "rounded down")
    if operator != "%" and _is_needless_factor(right, left):
        return left
    if operator == "*" and _is_needless_factor(left, right):
        return right
    sign = " × " if operator == "*" else " ÷ "
    parts = (*left.bracketed(Precedence.PRODUCT), sign, *right.bracketed(Precedence.WHOLE))
    if operator == "%":
        return Phrase(value=value, parts=("the remainder of ", *parts))
    return Phrase(value=value, parts=parts, precedence=Precedence.PRODUCT)


def _is_needless_factor(factor: Working, other: Working) -> bool:
    """Whether it is a 1 that can go. A setting stays if the other factor names nothing."""
    if not isinstance(factor, Term) or factor.value != 1:
        return False
    return factor.is_constant or (factor.setting and not other.is_constant)


def make_negation(operand: Working) -> Working:
    if isinstance(operand, Term) and operand.is_constant:
        return structs.replace(operand, value=-operand.value)
    return make_sum([("-", operand)]) if operand.value else operand


def make_rounding(operand: Working, value: Any, words: str) -> Working:
    """Such as `7 ÷ 2, rounded down`, or the operand alone if rounding did not change it."""
    if operand.value == value:
        return operand
    return Phrase(value=value, parts=(*operand.bracketed(Precedence.PRODUCT), f", {words}"))


def make_min_or_max(function: str, operands: Sequence[Working], *, as_limit: bool) -> Working:
    """With `as_limit`, it caps the first named operand, and is mentioned only if it changes it."""
    highest = function == "max"
    winner = (max if highest else min)(operands, key=lambda each: each.value)
    named = [each for each in operands if not each.is_constant]
    if len(named) > 1 and not as_limit:
        words = [["the lower of ", "the higher of "], ["the lowest of ", "the highest of "]]
        parts = (words[len(operands) > 2][highest], *join_with_and(operands))
        return Phrase(value=winner.value, parts=parts)
    if not named:
        return winner
    if named[0].value == winner.value:
        return named[0]
    but = ", but at least " if highest else ", but at most "
    parts = (*named[0].bracketed(Precedence.SUM), but, *winner.bracketed(Precedence.PRODUCT))
    return Phrase(value=winner.value, parts=parts)
