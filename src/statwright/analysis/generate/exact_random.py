"""Random numbers with exactly the chances asked for, however large the denominator."""

import random
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from statwright.language.columns.arrays import WIDEST, Array

# Random bits in a draw. The row's number takes the bits above them.
_BITS = 40
_TABLE_SIZE = 1 << 16


def numpy_generator(seed: int | None) -> np.random.Generator:
    """NumPy takes no negative seed, and every other command does."""
    return np.random.default_rng(random.Random(seed).getrandbits(128))


def python_generator(rng: np.random.Generator) -> random.Random:
    return random.Random(rng.bytes(16))


def integer_dtype(numbers: Sequence[int], headroom: int = 2) -> type:
    """Machine integers if `headroom` times the largest would fit, and otherwise Python's."""
    return np.int64 if max(map(abs, numbers), default=0) * headroom <= WIDEST else object


def integer_array(numbers: Sequence[int], headroom: int = 2) -> Array:
    return np.array(numbers, integer_dtype(numbers, headroom))


class WeightedRows:
    """Several rows of whole-number weights, all of one length, from which places are drawn."""

    def __init__(self, row: Callable[[int], Sequence[int]], rows: int = 1) -> None:
        self._row = row
        self._bounds = np.concatenate([self._row_bounds(index) for index in range(rows)])
        self._length = len(self._bounds) // rows

    def sample(self, rng: np.random.Generator, rows: Array) -> Array:
        """A place in each of these rows."""
        leading = rng.integers(1 << _BITS, size=len(rows))
        tickets = (rows.astype(np.int64, copy=False) << _BITS) + leading
        found = self._bounds.searchsorted(tickets)
        places: Array = found - rows * self._length
        # Only a draw that lands on a bound needs more than its leading bits.
        for draw in np.flatnonzero(self._bounds.take(found) == tickets):
            ends = list(accumulate(self._row(rows[draw])))
            rest = python_generator(rng).randrange(ends[-1])
            places[draw] = bisect_right(ends, (int(leading[draw]) * ends[-1] + rest) >> _BITS)
        return places

    def _row_bounds(self, index: int) -> Array:
        """The leading bits of where each weight ends, after the row's number."""
        ends = list(accumulate(self._row(index)))
        bounds = [(index << _BITS) + (end << _BITS) // (ends[-1] or 1) for end in ends]
        return np.array(bounds, np.int64)


def weighted_sampler(
    values: Array, weights: Sequence[int]
) -> Callable[[np.random.Generator, int], Array]:
    """A way to draw many of these values."""
    if (total := sum(weights)) <= _TABLE_SIZE:
        table = np.repeat(values, weights)
        return lambda rng, count: table.take(rng.integers(total, size=count, dtype=np.uint16))
    chances = WeightedRows(lambda _: weights)
    return lambda rng, count: values.take(chances.sample(rng, np.zeros(count, np.int64)))
