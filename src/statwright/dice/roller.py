"""Rolls an expression. Its tree becomes nested closures once, and they serve every repeat."""

import os
import random
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

from statwright.dice.arithmetic import TOO_LARGE, checked, constant, division_by_zero
from statwright.dice.expression import Expression, located, parameters, read, unlabelled
from statwright.dice.pool import Pool, fixed_pool, make_pool
from statwright.dice.record import Roll
from statwright.dice.thrower import Roller
from statwright.errors import ExpressionError, StatwrightError
from statwright.language.operators import ARITHMETIC, COMPARISONS, FUNCTIONS
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Items,
    Logic,
    Node,
    Number,
    Unary,
)

Program: TypeAlias = Callable[[Roller], Any]

# Apart from the `random` module's own generator, which any other code may seed.
_unseeded = random.Random()
_unseeded_bits = _unseeded.getrandbits
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unseeded.seed)


def roll(
    expression: Expression, *, seed: int | None = None, rng: random.Random | None = None
) -> Roll:
    """Roll with `rng` if given, or else repeatably from `seed`, or else at random."""
    if rng is None and seed is not None:
        rng = random.Random(seed)
    roller = Roller(_unseeded_bits if rng is None else rng.getrandbits, [])
    try:
        tree, program = prepare(expression)
        return Roll(program(roller), tree, roller.entries)
    except ExpressionError as error:
        raise located(error, expression) from None


@lru_cache(maxsize=1024)
def prepare(expression: Expression) -> tuple[Node, Program]:
    tree = read(expression)
    return tree, _compile(tree)


def _compile(node: Node) -> Program:
    match unlabelled(node):
        case Constant(value):
            outcome = constant(value)
            return lambda _: outcome
        case Dice() as dice:
            return _dice(dice)
        case Chain() as chain:
            return _chain(chain)
        case Unary(sign, operand):
            inner = _compile(operand)
            return (lambda r: -inner(r)) if sign == "-" else (lambda r: int(not inner(r)))
        case Compare(sign, left, right):
            holds, first, second = COMPARISONS[sign].apply, _compile(left), _compile(right)
            return lambda roller: 1 if holds(first(roller), second(roller)) else 0
        case Logic(word, operands):
            decide, parts = all if word == "and" else any, [*map(_compile, operands)]
            return lambda roller: int(decide(part(roller) for part in parts))
        case If(branches, otherwise):
            return _choice([(_compile(c), _compile(r)) for c, r in branches], _compile(otherwise))
        case Call(function, arguments):
            apply, parts = FUNCTIONS[function].apply, [*map(_compile, arguments)]
            return lambda roller: apply(*[part(roller) for part in parts])
        case Items(items):
            parts = [*map(_compile, items)]
            return lambda roller: tuple([part(roller) for part in parts])
    raise AssertionError("`read` lets no other node through")


def _chain(chain: Chain) -> Program:
    first = _compile(chain.first)
    rest = [(ARITHMETIC[sign].apply, _compile(node), node) for sign, node in chain.rest]
    too_small = -TOO_LARGE

    def calculate(roller: Roller) -> Number:
        total: Number = first(roller)
        for apply, operand, node in rest:
            try:
                total = apply(total, operand(roller))
            except ZeroDivisionError:
                raise division_by_zero(node) from None
            if type(total) is not int or not too_small < total < TOO_LARGE:
                total = checked(total)
        return total

    return calculate


def _choice(branches: list[tuple[Program, Program]], otherwise: Program) -> Program:
    def choose(roller: Roller) -> Any:
        for condition, result in branches:
            if condition(roller):
                return result(roller)
        return otherwise(roller)

    return choose


def _dice(term: Dice) -> Program:
    # A faulty pool is only an error once it is rolled, as its branch may not be taken.
    with suppress(StatwrightError):
        if pool := fixed_pool(term):
            return _throw(term, pool)
    parts = [*map(_compile, parameters(term))]
    return lambda roller: _throw(term, make_pool(term, [part(roller) for part in parts]))(roller)


def _throw(term: Dice, pool: Pool) -> Program:
    faces, count = pool.faces, pool.count

    def plain(roller: Roller) -> int:
        drawn = roller.draw(faces, count)
        total = sum(drawn)
        roller.entries.append((term, drawn, total))
        return total

    def modified(roller: Roller) -> int:
        dice, total = roller.throw(pool)
        roller.entries.append((term, dice, total))
        return total

    return modified if pool.steps else plain
