"""Sums of independent whole outcomes.

Write a distribution as a polynomial, with outcomes as exponents and weights as coefficients.
Then adding two is a product, and adding many alike is a power.
"""

import operator
from functools import partial, reduce
from itertools import compress
from math import comb, gcd
from typing import Any

from statwright import limits
from statwright.dice.exact.distribution import Distribution, certain, combine, sum_weights
from statwright.dice.exact.packed_weights import (
    common_stride,
    slot_bits,
    unpack,
    weights_by_outcome,
)
from statwright.dice.odds_budget import OddsBudget, power_bits

# Below these sizes Python is about as quick as FLINT, which then need not be loaded at all.
_FEW_PAIRS = 200
_FEW_BITS = 4_000
_FEW_FACES = 8
# A list with this many places for each pair of outcomes is still quicker than a dictionary.
_PLACES_PER_PAIR = 4


def add(work: OddsBudget, left: Distribution, right: Distribution) -> Distribution:
    if right.denominator == 1 == len(right.weights) and 1 in right.weights.values():
        [shift] = right.weights
        work.spend_on_weights(len(left.weights), left.bits, 2)
        moved = {outcome + shift: weight for outcome, weight in left.weights.items()}
        return Distribution(moved, left.denominator, left.in_order)
    pairs = len(left.weights) * len(right.weights)
    if pairs > _FEW_PAIRS and len(left.weights) > 2 < len(right.weights):
        (low, high), (other_low, other_high) = left.ends, right.ends
        stride = gcd(common_stride(left.weights, low), common_stride(right.weights, other_low))
        length = (high - low + other_high - other_low) // stride + 1
        if 2 * length < pairs:
            _spend_on_polynomial(work, length, left.bits + right.bits)
            product = _polynomial(left, stride) * _polynomial(right, stride)
            weights = weights_by_outcome([*map(int, product.coeffs())], low + other_low, stride)
            return Distribution(weights, left.denominator * right.denominator, in_order=True)
    elif left.in_order and right.in_order and pairs <= _FEW_PAIRS:
        (low, high), (other_low, other_high) = left.ends, right.ends
        if (length := high - low + other_high - other_low + 1) <= pairs:
            work.spend_on_products(pairs, left.bits, right.bits)
            ways, origin, others = [0] * length, low + other_low, [*right.weights.items()]
            for outcome, weight in left.weights.items():
                place = outcome - origin
                for other, other_weight in others:
                    ways[place + other] += weight * other_weight
            weights = weights_by_outcome(ways, origin, 1)
            return Distribution(weights, left.denominator * right.denominator, in_order=True)
    return combine(work, left, right, operator.add, 1)


def multiply(work: OddsBudget, left: Distribution, right: Distribution) -> Distribution:
    """Products that lie close together are added up in a list, which leaves them in order."""
    (low, high), (other_low, other_high) = left.ends, right.ends
    pairs, length = len(left.weights) * len(right.weights), high * other_high + 1
    if low < 0 or other_low < 0 or length > min(_PLACES_PER_PAIR * pairs, limits.ODDS_OUTCOMES):
        return combine(work, left, right, operator.mul)
    work.spend_on_products(pairs, left.bits, right.bits)
    # Where both sides have the same odds, each pair of unequal outcomes is needed only once.
    is_square = left.weights == right.weights
    ways, others = [0] * length, [] if is_square else [*right.weights.items()]
    for outcome, weight in left.weights.items():
        for other, other_weight in others:
            ways[outcome * other] += weight * other_weight
        if is_square:
            ways[outcome * outcome] += weight * weight
            others.append((outcome, 2 * weight))
    weights = {product: ways[product] for product in compress(range(length), ways)}
    return Distribution(weights, left.denominator * right.denominator, in_order=True)


def add_copies(work: OddsBudget, die: Distribution, count: int) -> Distribution:
    """The sum of `count` independent copies."""
    if count < 2:
        return die if count else certain(0)
    bits, faces = power_bits(die.denominator, count), len(die.weights)
    work.spend_on_weights(faces, bits)
    denominator = die.denominator**count
    if faces < 2:
        return Distribution({n * count: w**count for n, w in die.weights.items()}, denominator)
    low, high = die.ends
    stride = common_stride(die.weights, low)
    span = (high - low) // stride
    length, width = span * count + 1, slot_bits(bits)
    if length * width < _FEW_BITS:
        work.spend(50 + 4 * length)
        packed = 0
        for outcome, weight in die.weights.items():
            packed += weight << (outcome - low) // stride * width
        weights = unpack(packed**count, width)
    elif 2 < faces <= _FEW_FACES and (splits := comb(count + faces - 1, count)) <= length:
        work.spend_on_weights(splits, bits, 6)
        work.spend_on_products(splits, bits // 2, bits // 2)
        return Distribution(_multinomial_sum(die.weights, count), denominator)
    elif span >= faces ** min(count, 4):
        # With faces this far apart, most coefficients would be 0. The dice are added one at a
        # time, since doubling would pair two large distributions.
        return reduce(partial(add, work), (die for _ in range(count)))
    else:
        _spend_on_polynomial(work, length, bits)
        weights = [*map(int, (_polynomial(die, stride) ** count).coeffs())]
    return Distribution(
        weights_by_outcome(weights, low * count, stride), denominator, in_order=True
    )


def _multinomial_sum(die: dict[int, int], count: int) -> dict[int, int]:
    """Go through each way to split the dice among the faces, where few of those share a sum."""
    *others, (last, last_weight) = die.items()
    # The sum so far, with the dice that are left taken to show the last face.
    splits = [(last * count, 1, count)]
    for face, weight in others:
        earlier, splits, step = splits, [], face - last
        for total, ways, left in earlier:
            for placed in range(left + 1):
                splits.append((total + placed * step, ways, left - placed))
                ways = ways * (weight * (left - placed)) // (placed + 1)
    powers = [last_weight**left for left in range(count + 1)]
    return sum_weights(
        [each[0] for each in splits], [ways * powers[left] for _, ways, left in splits]
    )


def add_fair(work: OddsBudget, count: int, sides: int, lowest: int) -> Distribution:
    """The sum of fair dice whose faces run up from `lowest` without a gap.

    Differentiating ((1 - x^s) / (1 - x))^n gives each coefficient from three earlier ones,
    and the second half mirrors the first.
    """
    length = (sides - 1) * count + 1
    work.spend_on_weights(length, power_bits(sides, count), 5)
    if count == 1:
        return Distribution(dict.fromkeys(range(lowest, lowest + sides), 1), sides, in_order=True)
    if count == 2:
        triangle = (*range(1, sides), *range(sides, 0, -1))
        return Distribution(dict(enumerate(triangle, 2 * lowest)), sides * sides, in_order=True)
    # Leading zeros stand for the coefficients before the first.
    rising, weight = [0] * sides + [1], 1
    far, farther = sides * (count + 1), length + sides
    for k in range(1, (length + 1) // 2):
        weight = (
            (k + count - 1) * weight + (k - far) * rising[k] + (farther - k) * rising[k - 1]
        ) // k
        rising.append(weight)
    del rising[:sides]
    weights = rising + rising[: length // 2][::-1]
    return Distribution(dict(enumerate(weights, lowest * count)), sides**count, in_order=True)


def count_hits(work: OddsBudget, count: int, hits: int, sides: int) -> Distribution:
    """How many dice hit, when `hits` of their sides do: each binomial term from the last."""
    misses = sides - hits
    if not (hits and misses):
        return certain(count if hits else 0)
    work.spend_on_weights(count + 1, power_bits(sides, count), 8)
    weights = {0: (weight := misses**count)}
    for hit in range(1, count + 1):
        weights[hit] = weight = weight * ((count + 1 - hit) * hits) // (hit * misses)
    return Distribution(weights, sides**count, in_order=True)


def _polynomial(source: Distribution, stride: int) -> Any:
    import flint

    (low, high), weight = source.ends, source.weights.get
    return flint.fmpz_poly([weight(outcome, 0) for outcome in range(low, high + 1, stride)])


def _spend_on_polynomial(work: OddsBudget, length: int, bits: int) -> None:
    work.spend_on_weights(length, bits, 8)
    work.spend(length * bits // 14)
