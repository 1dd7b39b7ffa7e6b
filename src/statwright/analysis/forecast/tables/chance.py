"""Two ways to meet a chance: take one outcome at random, or split the row and take them all.

Each method is given arrays of cells, one cell for each row concerned. It returns its outcomes, and
then those arrays as they stand for each outcome.
"""

from typing import Protocol

import numpy as np

from statwright.analysis import limits
from statwright.analysis.forecast.tables.field import Field
from statwright.analysis.forecast.tables.lookup import Lotteries, Numbers, OutgrownError

# A row with less chance than this is dropped from a solution. Floats lose as much in rounding.
_NEGLIGIBLE = 1e-16


class Chance(Protocol):
    def pick(self, field: Field, counts: Numbers, *cells: Numbers) -> tuple[Numbers, ...]:
        """A number below each count, with all equally likely."""

    def draw(
        self, field: Field, lotteries: Lotteries, which: Numbers, *cells: Numbers
    ) -> tuple[Numbers, ...]:
        """An outcome of each of these lotteries."""

    def settle(self, field: Field) -> None:
        """A moment at which no cell is held, so rows may be rearranged."""


class Sampler:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.Generator(np.random.SFC64(abs(seed)))

    def bits(self, count: int, kind: type = np.uint32) -> Numbers:
        words = -(-count * np.dtype(kind).itemsize // 8)
        return self._rng.bit_generator.random_raw(words).view(kind)[:count]

    def pick(self, field: Field, counts: Numbers, *cells: Numbers) -> tuple[Numbers, ...]:
        picked = np.multiply(self.bits(len(counts)), counts, dtype=np.int64)
        picked >>= 32
        return picked, *cells

    def draw(
        self, field: Field, lotteries: Lotteries, which: Numbers, *cells: Numbers
    ) -> tuple[Numbers, ...]:
        bits = lotteries.bits
        slices = (which << bits) + (self.bits(len(which), np.uint16) >> (16 - bits))
        outcomes = lotteries.slices.at(slices)
        if len(shared := (outcomes == 0).nonzero()[0]):
            # Short of the slice's far edge, so that rounding cannot reach the next lottery.
            within = self._rng.random(len(shared)) * (1 - 1e-8)
            ends = lotteries.ends.array[: lotteries.ends.size]
            outcomes[shared] = ends.searchsorted((slices[shared] + within) / 2**bits, "right")
        return outcomes, *cells

    def settle(self, field: Field) -> None:
        pass


class Solver:
    """Each row has a weight. Rows that come to the same thing are merged: a Markov chain."""

    def __init__(self) -> None:
        self._work = 0
        self._has_split = False

    def pick(self, field: Field, counts: Numbers, *cells: Numbers) -> tuple[Numbers, ...]:
        if counts.max(initial=0) <= 1:
            return np.zeros(len(counts), np.intp), *cells
        source, picked = self._spread(field, counts)
        return picked, *self._split(field, source, picked, 1 / counts[source], cells)

    def draw(
        self, field: Field, lotteries: Lotteries, which: Numbers, *cells: Numbers
    ) -> tuple[Numbers, ...]:
        source, picked = self._spread(field, lotteries.sizes.array[which])
        outcomes = lotteries.first.array[which][source] + picked
        chances = lotteries.chances.array[outcomes]
        return outcomes, *self._split(field, source, picked, chances, cells)

    def settle(self, field: Field) -> None:
        if not self._has_split:
            return
        self._has_split = False
        key, room = field.rests.astype(np.int64), int(field.rests.max()) + 1
        for column in (*field.order.T[:-1], *field.states.T):
            size = int(column.max()) + 1
            if room * size >= 2**63:
                key, room = np.unique(key, return_inverse=True)[1], len(key)
            key, room = key * size + column, room * size
        ranked = key.argsort()
        key = key[ranked]
        firsts = np.concatenate([[True], key[1:] != key[:-1]]).nonzero()[0]
        weights = np.add.reduceat(field.weights[ranked], firsts)
        kept = (weights > _NEGLIGIBLE).nonzero()[0]
        field.keep(ranked[firsts[kept]])
        field.weights = weights[kept]

    def _spread(self, field: Field, counts: Numbers) -> tuple[Numbers, Numbers]:
        """For each outcome, the index of its count and its own number below that count."""
        total = int(counts.sum())
        self._work += total
        most = limits.SOLVED_DUEL_WORK if field.width == 2 else limits.SOLVED_WORK
        if len(field) + total > limits.SOLVED_ROWS or self._work > most:
            raise OutgrownError
        source = np.arange(len(counts)).repeat(counts)
        return source, np.arange(total) - (counts.cumsum() - counts)[source]

    def _split(
        self,
        field: Field,
        source: Numbers,
        picked: Numbers,
        chances: Numbers,
        cells: tuple[Numbers, ...],
    ) -> list[Numbers]:
        """The first outcome keeps the row, and each other one has a copy of it."""
        self._has_split = True
        rows, copied, size = (cells[0] // field.width)[source], picked.nonzero()[0], len(field)
        field.keep(np.concatenate([np.arange(size), rows[copied]]))
        moved = rows.copy()
        moved[copied] = np.arange(size, len(field))
        field.weights[moved] *= chances
        shift = (moved - rows) * field.width
        return [each[source] + shift for each in cells]
