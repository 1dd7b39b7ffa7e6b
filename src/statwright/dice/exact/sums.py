"""Sums of independent outcomes.

Write a distribution as a polynomial, with outcomes as exponents and weights as coefficients.
Then adding two is a product, and adding many alike is a power.
"""

import operator
from collections.abc import Callable, Iterable
from math import gcd
from typing import Any

from statwright.dice.exact.distribution import Distribution, certain, combine
from statwright.dice.exact.work import Work, power_bits

# Below this many pairs of outcomes, a loop beats the round trip to FLINT.
_FEW_PAIRS = 150


def add(work: Work, left: Distribution, right: Distribution) -> Distribution:
    """For whole outcomes."""
    pairs = len(left.weights) * len(right.weights)
    if pairs > _FEW_PAIRS and len(left.weights) > 2 < len(right.weights):
        stride = gcd(_stride(left), _stride(right))
        length = _length(left, stride) + _length(right, stride) - 1
        if 2 * length < pairs:
            bits = left.bits + right.bits
            _spend_on_polynomial(work, length, bits)
            product = _polynomial(left, stride) * _polynomial(right, stride)
            low = min(left.weights) + min(right.weights)
            weights = spaced(map(int, product.coeffs()), low, stride)
            return Distribution(weights, left.denominator * right.denominator)
    return combine(work, left, right, operator.add, 1)


def add_alike(work: Work, die: Distribution, count: int) -> Distribution:
    """The sum of `count` independent copies, whose outcomes are whole."""
    if count == 1:
        return die
    if count == 0:
        return certain(0)
    bits = power_bits(die.denominator, count)
    work.spend_on_weights(len(die.weights), bits)
    denominator = die.denominator**count
    if len(die.weights) < 2:
        return Distribution({n * count: w**count for n, w in die.weights.items()}, denominator)
    stride = _stride(die)
    sides, low = _length(die, stride), min(die.weights) * count
    length = (sides - 1) * count + 1
    if sides == 2:
        work.spend_on_products(length, bits, die.bits, 5)
        weights = _binomial(die.weights[min(die.weights)], die.weights[max(die.weights)], count)
    elif sides > len(die.weights) ** min(count, 4):
        # With faces this far apart, most coefficients would be 0.
        return repeat(die, count, lambda left, right: add(work, left, right))
    else:
        _spend_on_polynomial(work, length, bits)
        weights = [*map(int, (_polynomial(die, stride) ** count).coeffs())]
    return Distribution(spaced(weights, low, stride), denominator)


def add_fair(work: Work, count: int, sides: int, lowest: int) -> Distribution:
    """The sum of fair dice whose faces run up from `lowest` without a gap.

    Differentiating ((1 - x^s) / (1 - x))^n gives each coefficient from three earlier ones,
    and the second half mirrors the first.
    """
    length = (sides - 1) * count + 1
    work.spend_on_weights(length, power_bits(sides, count), 5)
    if count == 1:
        return Distribution(dict.fromkeys(range(lowest, lowest + sides), 1), sides)
    # Leading zeros stand for the coefficients before the first.
    rising, weight = [0] * min(sides, length) + [1], 1
    far, farther = sides * (count + 1), length + sides
    for k in range(1, (length + 1) // 2):
        weight = (
            (k + count - 1) * weight + (k - far) * rising[k] + (farther - k) * rising[k - 1]
        ) // k
        rising.append(weight)
    del rising[: min(sides, length)]
    weights = rising + rising[: length // 2][::-1]
    return Distribution(dict(enumerate(weights, lowest * count)), sides**count)


def repeat(
    die: Distribution, count: int, join: Callable[[Distribution, Distribution], Distribution]
) -> Distribution:
    """One or more copies, joined one at a time: doubling would pair two large distributions."""
    joined = die
    for _ in range(count - 1):
        joined = join(joined, die)
    return joined


def spaced(coefficients: Iterable[int], first: int, stride: int) -> dict[int, int]:
    """Weights for outcomes that are evenly spaced."""
    return {first + stride * place: weight for place, weight in enumerate(coefficients) if weight}


def _binomial(miss: int, hit: int, count: int) -> list[int]:
    weights = [miss**count]
    for hits in range(count):
        weights.append(weights[-1] * ((count - hits) * hit) // ((hits + 1) * miss))
    return weights


def _stride(source: Distribution) -> int:
    first = next(iter(source.weights))
    return gcd(*[outcome - first for outcome in source.weights])


def _length(source: Distribution, stride: int) -> int:
    length: int = (max(source.weights) - min(source.weights)) // stride + 1
    return length


def _polynomial(source: Distribution, stride: int) -> Any:
    import flint

    outcomes, weight = (
        range(min(source.weights), max(source.weights) + 1, stride),
        source.weights.get,
    )
    return flint.fmpz_poly([weight(outcome, 0) for outcome in outcomes])


def _spend_on_polynomial(work: Work, length: int, bits: int) -> None:
    work.spend_on_weights(length, bits, 8)
    work.spend(length * bits // 12)
