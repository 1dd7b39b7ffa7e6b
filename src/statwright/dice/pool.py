"""A dice term with every number known: what both the roller and the odds work from."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import inf

from msgspec import Struct

from statwright import limits
from statwright.errors import ExpressionError, LimitError
from statwright.language.syntax.tree import (
    Constant,
    Dice,
    Modifier,
    Node,
    Number,
    parameters,
    unlabelled,
)

KEEPS = ("kh", "kl", "dh", "dl")
ADJUSTMENTS = ("min", "max", "cs")


class FixedModifier(Struct, frozen=True, gc=False):
    """A modifier. It has an amount, or else selects the values from `low` to `high`."""

    kind: str
    amount: int = 0
    low: float = -inf
    high: float = inf

    def selects(self, value: int) -> bool:
        return self.low <= value <= self.high

    def selected(self, faces: Sequence[int]) -> range:
        """The positions of the faces that it selects."""
        start = 0 if self.low == -inf else bisect_left(faces, self.low)
        return range(start, len(faces) if self.high == inf else bisect_right(faces, self.high))

    def kept_ranks(self, count: int) -> tuple[int, int]:
        """For a keep or drop: the slice that stays, of that many dice sorted lowest first."""
        amount = min(self.amount, count)
        if self.kind == "kh":
            return count - amount, count
        if self.kind == "kl":
            return 0, amount
        return (amount, count) if self.kind == "dl" else (0, count - amount)

    def adjust(self, value: int) -> int:
        """For `min`, `max` and `cs`: what a die showing that value is then worth."""
        if self.kind == "cs":
            return int(self.selects(value))
        return max(value, self.amount) if self.kind == "min" else min(value, self.amount)


class Pool(Struct, frozen=True, gc=False):
    """`faces` are in rising order, and are a range where the die is numbered from 1."""

    count: int
    faces: Sequence[int]
    steps: Sequence[FixedModifier] = ()


def kept_rank_range(steps: Sequence[FixedModifier], count: int) -> tuple[int, int]:
    """Any run of keeps and drops leaves one slice of the sorted dice."""
    start, stop = 0, count
    for step in steps:
        if step.kind in KEEPS:
            low, high = step.kept_ranks(stop - start)
            start, stop = start + low, start + high
    return start, stop


def fixed_pool(dice: Dice) -> Pool | None:
    """The pool, if all of its numbers are known without rolling or calculating."""
    values = []
    for node in parameters(dice):
        if type(node) is not Constant:
            node = unlabelled(node)
        if type(node) is not Constant or type(node.value) is not int:
            return None
        values.append(node.value)
    return make_pool(dice, values)


def make_pool(dice: Dice, values: Sequence[Number]) -> Pool:
    """The pool, given a value for each of the term's `parameters`."""
    remaining = iter(values)
    faces: Sequence[int]
    if not isinstance(count := next(remaining), int) or count < 0:
        raise _number_error(count, "The number of dice", dice.count, least=0)
    if isinstance(dice.sides, tuple):
        faces = tuple(sorted(dice.sides))
    elif not isinstance(sides := next(remaining), int) or sides < 1:
        raise _number_error(sides, "The number of sides", dice.sides, least=1)
    elif sides > limits.DIE_SIDES:
        raise LimitError(f"A die is past the limit of {limits.DIE_SIDES:,} sides.")
    else:
        faces = range(1, sides + 1)
    if not dice.modifiers:
        return Pool(count, faces)
    if len(dice.modifiers) > limits.DICE_MODIFIERS:
        raise LimitError(f"The dice are past the limit of {limits.DICE_MODIFIERS} modifiers.")
    steps = []
    for modifier in dice.modifiers:
        takes_value = modifier.amount or modifier.selector
        steps.append(_fix_modifier(modifier, next(remaining) if takes_value else faces[-1], faces))
    return Pool(count, faces, steps)


def _fix_modifier(modifier: Modifier, value: Number, faces: Sequence[int]) -> FixedModifier:
    kind, selector = modifier.kind, modifier.selector
    if modifier.amount:
        if not isinstance(value, int) or (value < 0 and kind in KEEPS):
            raise _number_error(value, f"The number after '{kind}'", modifier.amount, least=0)
        return FixedModifier(kind, value)
    if not isinstance(face := value, int):
        raise _number_error(value, "A face", selector.face if selector else modifier)
    sign = selector.operator if selector else "=="
    step = FixedModifier(kind, 0, -inf if sign == "<=" else face, inf if sign == ">=" else face)
    if kind in ("rr", "!", "!!") and step.selects(faces[0]) and step.selects(faces[-1]):
        happens = "is rerolled" if kind == "rr" else "explodes"
        raise ExpressionError(
            f"These dice would never stop: every face {happens}.", modifier.column
        )
    return step


def _number_error(value: Number, what: str, at: Node | Modifier, least: int = 0) -> ExpressionError:
    if isinstance(value, int):
        return ExpressionError(f"{what} must be at least {least}, not {value}.", at.column)
    reason = f"{what} must be whole, not {value}. Round it with floor, ceil or round."
    return ExpressionError(reason, at.column)
