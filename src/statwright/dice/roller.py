"""Rolls an expression."""

import os
import random
from collections.abc import Callable, Sequence
from functools import lru_cache

from statwright.dice.expression import (
    Expression,
    list_result_error,
    parse_and_check,
    tree_of,
    with_source_text,
)
from statwright.dice.record import Roll
from statwright.dice.roll_compiler import Program, RollCompiler
from statwright.dice.thrower import Roller
from statwright.errors import ExpressionError
from statwright.language.syntax.tree import Node, Where

# Apart from the `random` module's own generator, which any other code may seed.
_unseeded = random.Random()
_unseeded_bits = _unseeded.getrandbits
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unseeded.seed)


def roll(
    expression: Expression,
    *,
    seed: int | None = None,
    rng: random.Random | None = None,
    tape: Callable[[Sequence[int], list[int]], list[int]] | None = None,
) -> Roll:
    """Roll with `rng` if given, or else repeatably from `seed`, or else at random."""
    if rng is None and seed is not None:
        rng = random.Random(seed)
    roller = Roller(_unseeded_bits if rng is None else rng.getrandbits, [])
    roller.tape = tape
    try:
        tree, program = compile_roll(expression if type(expression) is str else tree_of(expression))
        return Roll(program(roller), tree, roller.entries, roller.named)
    except ExpressionError as error:
        raise with_source_text(error, expression) from None


@lru_cache(maxsize=1024)
def compile_roll(expression: Expression) -> tuple[Node, Program]:
    tree, result = parse_and_check(expression, is_typed=True)
    if result.kind == "list" and type(tree) is not Where:
        raise list_result_error(tree)
    return tree, RollCompiler().value(tree)
