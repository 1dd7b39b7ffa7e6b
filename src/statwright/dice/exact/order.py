"""Comparisons, `min` and `max` of two outcomes, from running totals instead of every pair."""

from collections.abc import Callable, Iterator
from typing import Any

from statwright.dice.exact.distribution import Distribution
from statwright.dice.odds_budget import OddsBudget, power_bits


def compare(
    work: OddsBudget, left: Distribution, right: Distribution, holds: Callable[[Any, Any], Any]
) -> Distribution:
    """1 where the comparison holds, and 0 where it does not."""
    whole = left.mass * right.mass
    if len(right.weights) == 1 and left.in_order:
        [(target, other)] = right.weights.items()
        work.spend_on_products(len(left.weights), left.bits, right.bits, 3 + right.outcome_steps)
        passing = sum([weight for each, weight in left.weights.items() if holds(each, target)])
        passing *= other
    else:
        more = equal = 0
        for _, weight, other, _, other_before in _cumulative_weights(work, left, right):
            more += weight * other_before
            equal += weight * other
        passing = (whole - more - equal) * holds(0, 1) + equal * holds(0, 0) + more * holds(1, 0)
    weights = {0: whole - passing} if passing < whole else {}
    if passing:
        weights[1] = passing
    return Distribution(weights, left.denominator * right.denominator, in_order=True)


def max_or_min(
    work: OddsBudget, left: Distribution, right: Distribution, highest: bool
) -> Distribution:
    """The higher of the two, or else the lower."""
    weights = {}
    for outcome, weight, other, before, other_before in _cumulative_weights(
        work, left, right, falling=not highest
    ):
        if wins := weight * (other_before + other) + other * before:
            weights[outcome] = wins
    in_order = highest and left.in_order and right.in_order
    return Distribution(weights, left.denominator * right.denominator, in_order)


def extreme_die(work: OddsBudget, die: Distribution, count: int, highest: bool) -> Distribution:
    """The highest of that many dice, or else the lowest."""
    work.spend_on_weights(len(die.weights), bits := power_bits(die.denominator, count))
    work.spend_on_products(len(die.weights), bits // 2, bits // 2, 5)
    weights, so_far, before = {}, 0, 0
    for face in sorted(die.weights, reverse=not highest):
        so_far += die.weights[face]
        weights[face] = (within := so_far**count) - before
        before = within
    return Distribution(weights, die.denominator**count, in_order=highest)


def _cumulative_weights(
    work: OddsBudget, left: Distribution, right: Distribution, falling: bool = False
) -> Iterator[tuple[Any, int, int, int, int]]:
    """Each outcome in order, its weight on each side, and each side's weight before it."""
    count, sorting = len(left.weights) + len(right.weights), 0
    if not (left.in_order and right.in_order):
        sorting = left.outcome_steps + right.outcome_steps
    work.spend_on_products(2 * count, left.bits, right.bits, 3 + 3 * sorting)
    left_before = right_before = 0
    for outcome in sorted(left.weights | right.weights, reverse=falling):
        left_weight, right_weight = left.weights.get(outcome, 0), right.weights.get(outcome, 0)
        yield outcome, left_weight, right_weight, left_before, right_before
        left_before += left_weight
        right_before += right_weight
