"""Weighted outcomes, and the general ways to put them together."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from msgspec import Struct

from statwright import limits
from statwright.dice.odds_budget import OddsBudget, check_size, checked_outcome

_FRACTION_STEPS = 40
# Past this, the result tends to outgrow the processor's cache.
_CACHED_PAIRS = 5_000


class Distribution(Struct, frozen=True, gc=False):
    """Each outcome's chance is its weight, never 0, over the denominator.

    The chances may add up to less than 1. That is how one case of several is held, such as
    "the die exploded", until `merge_cases` puts the cases together.

    `in_order` promises whole outcomes in rising order, which saves checking.
    """

    weights: dict[Any, int]
    denominator: int = 1
    in_order: bool = False

    @property
    def bits(self) -> int:
        return self.denominator.bit_length()

    @property
    def mass(self) -> int:
        return sum(self.weights.values())

    @property
    def is_whole(self) -> bool:
        return self.in_order or {int}.issuperset(map(type, self.weights))

    @property
    def ends(self) -> tuple[int, int]:
        """The lowest and highest of whole outcomes, or zeros if there are none."""
        if not self.weights:
            return 0, 0
        if self.in_order:
            return next(iter(self.weights)), next(reversed(self.weights))
        return min(self.weights), max(self.weights)

    @property
    def outcome_steps(self) -> int:
        """What it costs to calculate with an outcome and hash it, beyond an integer."""
        return 0 if self.is_whole else max(map(_outcome_cost, self.weights))

    def within_limit(self) -> "Distribution":
        """The distribution, if its whole outcomes are within the limit."""
        low, high = self.ends
        checked_outcome(high if high > -low else low)
        return self

    def split(self, test: Callable[[Any], bool]) -> "tuple[Distribution, Distribution]":
        """The case in which the test holds, and the case in which it fails."""
        holds, fails = {}, {}
        for outcome, weight in self.weights.items():
            if test(outcome):
                holds[outcome] = weight
            else:
                fails[outcome] = weight
        return Distribution(holds, self.denominator), Distribution(fails, self.denominator)


def certain(outcome: Any) -> Distribution:
    return Distribution({outcome: 1}, in_order=type(outcome) is int)


def sum_weights(outcomes: Iterable[Any], ways: Iterable[int]) -> dict[Any, int]:
    """The total weight of each outcome, leaving out those with none."""
    weights: dict[Any, int] = {}
    for outcome, weight in zip(outcomes, ways, strict=True):
        if weight:
            weights[outcome] = weights.get(outcome, 0) + weight
    check_size(len(weights))
    return weights


def transform(
    work: OddsBudget, source: Distribution, change: Callable[[Any], Any], steps_each: int = 5
) -> Distribution:
    work.spend_on_weights(len(source.weights), source.bits, steps_each)
    weights: dict[Any, int] = {}
    for outcome, weight in source.weights.items():
        changed = change(outcome)
        weights[changed] = weights.get(changed, 0) + weight
    return Distribution(weights, source.denominator)


def combine(
    work: OddsBudget,
    left: Distribution,
    right: Distribution,
    join: Callable[[Any, Any], Any],
    extra_steps: int = 0,
) -> Distribution:
    """`join` of two independent outcomes, pair by pair. Each call costs `extra_steps`."""
    pairs = len(left.weights) * len(right.weights)
    work.spend_on_products(pairs, left.bits, right.bits, extra_steps + 2 * (pairs > _CACHED_PAIRS))
    work.spend(2 * len(left.weights))
    weights: dict[Any, int] = {}
    so_far, others = weights.get, right.weights.items()
    for outcome, weight in left.weights.items():
        for other, other_weight in others:
            joined = join(outcome, other)
            weights[joined] = so_far(joined, 0) + weight * other_weight
        if len(weights) > limits.ODDS_OUTCOMES:
            check_size(len(weights))
    return Distribution(weights, left.denominator * right.denominator)


def scale_by_chance(
    work: OddsBudget, weight: int, denominator: int, result: Distribution
) -> Distribution:
    """The result, as a case whose chance is `weight` over `denominator`."""
    work.spend_on_products(len(result.weights), denominator.bit_length(), result.bits, 1)
    weights = {outcome: each * weight for outcome, each in result.weights.items()} if weight else {}
    return Distribution(weights, result.denominator * denominator)


def merge_cases(work: OddsBudget, cases: Sequence[Distribution]) -> Distribution:
    """Cases that exclude each other, as one distribution."""
    denominator = 1
    for case in cases:
        if case.weights:
            denominator = lcm(denominator, case.denominator)
            check_size(0, denominator.bit_length())
    weights: dict[Any, int] = {}
    so_far = weights.get
    for case in cases:
        scale = denominator // case.denominator
        extra = 1 if type(next(iter(case.weights), 0)) is int else _FRACTION_STEPS // 4
        work.spend_on_products(len(case.weights) + 2, case.bits, scale.bit_length(), extra)
        for outcome, weight in case.weights.items():
            weights[outcome] = so_far(outcome, 0) + weight * scale
    check_size(len(weights))
    return Distribution(weights, denominator)


def flat_map(
    work: OddsBudget, source: Distribution, then: Callable[[Any], Distribution]
) -> Distribution:
    """The odds of a second stage, where `then` gives its odds for each outcome of the first."""
    work.spend(100 * len(source.weights))
    cases = [
        scale_by_chance(work, weight, source.denominator, then(outcome))
        for outcome, weight in source.weights.items()
    ]
    return merge_cases(work, cases)


def _outcome_cost(outcome: Any) -> int:
    if isinstance(outcome, tuple):
        return 2 + len(outcome) + sum(map(_outcome_cost, outcome))
    return _FRACTION_STEPS if isinstance(outcome, Fraction) else 0
