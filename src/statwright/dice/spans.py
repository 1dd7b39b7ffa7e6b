"""Arithmetic on the two ends of a range, either of which may be open."""

from collections.abc import Callable
from math import inf
from typing import Any, TypeAlias

from statwright.language.operators import ARITHMETIC
from statwright.language.values import computed

# The lowest and the highest: each a number, or a float infinity.
Span: TypeAlias = tuple[Any, Any]


def calculate(sign: str, left: Any, right: Any) -> Any:
    """Arithmetic in which an infinity never meets a number, which may not fit in a float."""
    open_ends = [end for end in (left, right) if isinstance(end, float)]
    if not open_ends:
        return computed(ARITHMETIC[sign].apply(left, right))
    if sign == "+":
        return open_ends[0]
    if not (left and right) or (sign != "*" and not isinstance(left, float)):
        return 0
    return inf if (left > 0) == (right > 0) else -inf


def monotonic_bounds(apply: Callable[..., Any], spans: list[Span]) -> Span:
    """For a function that never falls as an argument rises."""
    low, high = (
        ends[0] if len(ends) == 1 and isinstance(ends[0], float) else apply(*ends)
        for ends in zip(*spans, strict=True)
    )
    return low, high


def corner_bounds(apply: Callable[[Any, Any], Any], left: Span, right: Span) -> Span:
    return min_and_max([apply(a, b) for a in left for b in right])


def min_and_max(values: Any) -> Span:
    return min(values), max(values)
