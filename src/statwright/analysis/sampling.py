"""Random numbers with exactly the chances asked for, however large the denominator."""

import random
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from statwright.language.columns import WIDEST, Array

_BITS = 62
_TABLE_SIZE = 1 << 16


def generator(seed: int | None) -> np.random.Generator:
    """NumPy takes no negative seed, and every other command does."""
    return np.random.default_rng(random.Random(seed).getrandbits(128))


def python_generator(rng: np.random.Generator) -> random.Random:
    return random.Random(rng.bytes(16))


def exact_array(numbers: Sequence[int], headroom: int = 2) -> Array:
    """Machine integers if `headroom` times the largest would fit, and otherwise Python's."""
    fits = max(map(abs, numbers), default=0) * headroom <= WIDEST
    return np.array(numbers, np.int64 if fits else object)


def below(rng: np.random.Generator, bound: int, count: int) -> Array:
    if bound <= WIDEST:
        return rng.integers(bound, size=count)
    source = python_generator(rng)
    return np.array([source.randrange(bound) for _ in range(count)], object)


class Weights:
    """Draws places in a list of whole-number weights."""

    def __init__(self, weights: Sequence[int]) -> None:
        self._ends = list(accumulate(weights))
        self._total = self._ends[-1]
        if self._total <= _TABLE_SIZE:
            self._table = np.repeat(np.arange(len(weights)), weights)
        else:
            self._table = np.array([(end << _BITS) // self._total for end in self._ends])

    def sample(self, rng: np.random.Generator, count: int, values: Array) -> Array:
        """Each is one of `values`, which go with the weights."""
        if self._total <= _TABLE_SIZE:
            return values[self._table].take(rng.integers(self._total, size=count, dtype=np.uint16))
        leading = rng.integers(1 << _BITS, size=count)
        places = self._table.searchsorted(leading)
        # Only a draw that lands on a boundary needs more than its leading bits.
        for row in np.flatnonzero(self._table[places] == leading):
            rest = python_generator(rng).randrange(self._total)
            ticket = (int(leading[row]) * self._total + rest) >> _BITS
            places[row] = bisect_right(self._ends, ticket)
        return values.take(places)
