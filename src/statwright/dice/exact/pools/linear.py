"""Finds linear combinations of readings. One total has far fewer outcomes than its parts."""

from collections.abc import Callable

from msgspec import Struct

from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.syntax.tree import Call, Chain, Constant, Node, unlabelled

# Larger numbers are left to the general method, which keeps each step within the limits.
_MOST_FACTOR = 1_000

_IsReading = Callable[[Node], bool | None]


class LinearForm(Struct, frozen=True, gc=False):
    """`(sum of coefficient * reading + offset) // divisor`."""

    parts: list[tuple[int, Node]]
    offset: int = 0
    divisor: int = 1

    def times(self, factor: int) -> "LinearForm":
        """Only the numerator is multiplied."""
        parts = [(factor * each, node) for each, node in self.parts]
        return LinearForm(parts, factor * self.offset, self.divisor)

    @property
    def is_whole(self) -> bool:
        calls = (node for _, node in self.parts if type(node) is Call)
        return all(FUNCTIONS[each.function].gives in ("whole", "pool") for each in calls)


def as_linear_form(node: Node, is_reading: _IsReading) -> LinearForm | None:
    """None if the node is not linear. `is_reading` gives None for a node to be left whole."""
    node = unlabelled(node)
    if type(node) is Constant:
        return LinearForm([], node.value) if type(node.value) is int else None
    if (verdict := is_reading(node)) or verdict is None or type(node) is not Chain:
        return LinearForm([(1, node)]) if verdict else None
    return _chain_as_linear_form(node, is_reading)


@stack_safe
def _chain_as_linear_form(chain: Chain, is_reading: _IsReading) -> LinearForm | None:
    total = as_linear_form(chain.first, is_reading)
    for sign, operand in chain.rest:
        other = total and as_linear_form(operand, is_reading)
        total = total and other and _apply_operator(total, sign, other)
    return total


def _apply_operator(left: LinearForm, sign: str, right: LinearForm) -> LinearForm | None:
    if sign == "-":
        if right.divisor > 1 and not right.is_whole:
            return None
        # For a whole y, -(y // k) is (k - 1 - y) // k.
        right = LinearForm(right.times(-1).parts, right.divisor - 1 - right.offset, right.divisor)
    if sign in ("+", "-"):
        plain, other = (left, right) if left.divisor == 1 else (right, left)
        if plain.divisor > 1 or (other.divisor > 1 and not plain.is_whole):
            return None
        # For a whole x, x + y // k is (k * x + y) // k.
        plain = plain.times(other.divisor) if other.divisor > 1 else plain
        parts = plain.parts + other.parts
        return LinearForm(parts, plain.offset + other.offset, other.divisor)
    if sign == "*" and not left.parts:
        left, right = right, left
    if right.parts or right.divisor > 1 or abs(right.offset) > _MOST_FACTOR:
        return None
    if sign == "*" and left.divisor == 1 and all(abs(n) <= _MOST_FACTOR for n, _ in left.parts):
        return left.times(right.offset)
    if sign == "//" and right.offset > 1 and left.divisor <= _MOST_FACTOR:
        return LinearForm(left.parts, left.offset, left.divisor * right.offset)
    return None
