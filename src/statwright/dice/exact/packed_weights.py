"""Weights side by side in one long integer.

Shifting the integer adds to every outcome at once, and multiplying two adds their
distributions, so long as no weight outgrows its slot.
"""

from collections.abc import Iterable
from itertools import compress, count
from math import gcd

# Taking a slot by a shift copies the whole integer, which only suits a short one.
_SHORT = 4_000


def slot_bits(weight_bits: int) -> int:
    """A whole number of bytes."""
    return (weight_bits + 7) // 8 * 8


def unpack(packed: int, width: int) -> list[int]:
    size = packed.bit_length()
    if size < _SHORT:
        mask = (1 << width) - 1
        return [packed >> at & mask for at in range(0, size, width)]
    raw, step = packed.to_bytes((size + 7) // 8, "little"), width // 8
    return [int.from_bytes(raw[at : at + step], "little") for at in range(0, len(raw), step)]


def common_stride(outcomes: Iterable[int], origin: int) -> int:
    """The longest stride that reaches every outcome from the origin."""
    stride = 0
    for outcome in outcomes:
        if (stride := gcd(stride, outcome - origin)) == 1:
            break
    return stride or 1


def weights_by_outcome(weights: list[int], first: int, stride: int) -> dict[int, int]:
    """Weights by outcome, lowest first, where the outcomes are evenly spaced."""
    if stride < 0:
        weights, first, stride = weights[::-1], first + stride * (len(weights) - 1), -stride
    if 0 not in weights:
        return dict(zip(count(first, stride), weights))
    return {first + stride * at: weights[at] for at in compress(range(len(weights)), weights)}
