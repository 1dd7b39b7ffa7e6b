"""Bounds the time and memory that odds may take.

Every method pays for its work before doing it, in steps of about one small multiplication
and dictionary update. The count depends only on the expression, so what is refused on one
machine is refused on all.
"""

from collections.abc import Iterable
from math import log2
from typing import Any

from statwright import limits
from statwright.errors import LimitError
from statwright.language.budget import WorkBudget
from statwright.language.operators import simplest
from statwright.language.syntax.tree import Number

_DENOMINATOR_BITS = (10**limits.ODDS_DIGITS).bit_length() - 1
OUTCOME_TOO_LARGE: int = 10**limits.ODDS_OUTCOME_DIGITS
# Adding or copying this many bits of a long integer takes about one step.
BITS_PER_STEP = 1_000


class OddsBudget(WorkBudget, gc=False):
    left: float = limits.ODDS_STEPS
    refusal: str = (
        f"The odds are past the limit of {limits.ODDS_STEPS:,} steps of work. "
        "Try fewer dice, fewer sides or a lower depth."
    )

    def spend_on_weights(self, count: int, bits: int, steps_each: int = 1) -> None:
        """Pay for making that many outcomes, with weights of that many bits."""
        if bits > _DENOMINATOR_BITS or count > limits.ODDS_OUTCOMES:
            check_size(count, bits)
        self.spend(count * steps_each * (1 + bits // BITS_PER_STEP))

    def spend_on_products(self, count: int, bits: int, other_bits: int, extra: int = 0) -> None:
        """Pay for that many products of two weights, and `extra` steps beside each."""
        if bits + other_bits - 1 > _DENOMINATOR_BITS:
            check_size(0, bits + other_bits)
        long_steps = (bits + other_bits) // 400 + bits * other_bits // 30_000
        self.spend(20 + count * (1 + extra + long_steps))


def check_size(outcomes: int, bits: int = 0) -> None:
    if outcomes > limits.ODDS_OUTCOMES:
        raise LimitError(f"The odds are past the limit of {limits.ODDS_OUTCOMES:,} outcomes.")
    if bits > _DENOMINATOR_BITS:
        raise LimitError(
            f"The odds are past the limit of {limits.ODDS_DIGITS:,} digits in their denominator."
        )


def checked_outcome(number: Number) -> Number:
    """The number in its simplest form, if it may be an outcome."""
    if type(number) is int and abs(number) < OUTCOME_TOO_LARGE:
        return number
    if abs(number.numerator) >= OUTCOME_TOO_LARGE or number.denominator >= OUTCOME_TOO_LARGE:
        raise LimitError(
            f"The odds are past the limit of {limits.ODDS_OUTCOME_DIGITS} digits in an outcome."
        )
    return simplest(number)


def checked_outcomes(outcomes: Iterable[Any]) -> None:
    for each in outcomes:
        if type(each) is tuple:
            checked_outcomes(each)
        elif type(each) is not str and not (type(each) is int and abs(each) < OUTCOME_TOO_LARGE):
            checked_outcome(each)


def power_bits(base: int, exponent: int) -> int:
    """Enough bits for `base ** exponent`, unless it is far past the limit."""
    if base > 1 and exponent > _DENOMINATOR_BITS:
        return exponent
    return int(log2(base) * exponent + 1.001) if base > 1 else 1
