"""Evaluates the rest of an expression, once the joint odds of its readings are known."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from statwright.dice.exact.distribution import Distribution, sum_weights
from statwright.dice.exact.pools.plan import PoolPlan
from statwright.dice.exact.rows import NotSimpleError, Rows
from statwright.dice.odds_budget import checked_outcome, checked_outcomes
from statwright.language.operators import simplest
from statwright.language.syntax.tree import Items, Node

# For each key to be added to the scope, its value in each outcome of the readings.
Columns: TypeAlias = dict[Any, Sequence[Any]]


def reading_columns(
    plan: PoolPlan, joint: Distribution, alone: Sequence[str], guesses: int
) -> tuple[Columns, list[int]]:
    """The columns, and each row's weight: 0 where a guessed reading has another value.

    An outcome of `joint` has the plan's totals, and then the named numbers in `alone`, which
    depend on no other name. The first `guesses` readings are the guessed ones.
    """
    work, ways = plan.solver.work, [*joint.weights.values()]
    work.spend_on_weights(len(ways), joint.bits, 3 + 2 * len(plan.readings))
    totals = [*zip(*joint.weights, strict=True)] or [()] * (len(plan.totals) + len(alone))
    columns: Columns = dict(zip(alone, totals[len(plan.totals) :], strict=True))
    for key, place, scale, offset, divisor in plan.readings:
        column: Sequence[Any] = totals[place]
        checked_outcome(max(map(abs, column), default=0) + abs(offset))
        if scale > 1:
            work.spend(40 * len(ways))
            column = [simplest(Fraction(each, scale)) for each in column]
        column = [each + offset for each in column] if offset else column
        columns[key] = [each // divisor for each in column] if divisor > 1 else column
    for key, *_ in plan.readings[:guesses]:
        pairs = zip(ways, columns[key], strict=True)
        ways = [weight if value == plan.scope[key] else 0 for weight, value in pairs]
    return columns, ways


def row_weights(columns: Columns, ways: Sequence[int]) -> dict[Any, int]:
    """The weight of each row that can come up."""
    return sum_weights(zip(*columns.values(), strict=True) if columns else [()] * len(ways), ways)


def evaluate_rows(
    plan: PoolPlan, rest: Node, columns: Columns, ways: Sequence[int]
) -> dict[Any, int]:
    """The weights of an expression that has no more dice to roll."""
    if id(rest) in columns:
        return sum_weights(columns[id(rest)], ways)
    if type(rest) is Items and rest.items and columns.keys() >= {*map(id, rest.items)}:
        return sum_weights(zip(*[columns[id(each)] for each in rest.items], strict=True), ways)
    whole = {each.key: columns[each.key] for each in plan.readings if each.scale == 1}
    try:
        weights = sum_weights(Rows(plan.work, len(ways), whole, plan.scope).values(rest), ways)
    except NotSimpleError:
        possible = row_weights(columns, ways)
        weights = sum_weights(plan.solver.evaluate(rest, [*columns], possible), possible.values())
    checked_outcomes(weights)
    return weights
