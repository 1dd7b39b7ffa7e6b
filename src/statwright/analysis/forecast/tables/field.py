"""Many fights at once, one to a row, with a column for each fighter.

A *cell* is an index into the flattened rows. Each side's standing fighters are also kept in a line,
so that picking one at random costs the same however many there are.
"""

from collections.abc import Sequence

import numpy as np

from statwright.analysis.forecast.tables.lookup import Numbers

_ARRAYS = ("states", "order", "line", "spots", "counts", "live", "rounds", "rests", "weights")


class Field:
    states: Numbers
    # The columns in the order of their turns.
    order: Numbers
    # Each side's columns with the standing first, and where each column is in that line.
    line: Numbers
    spots: Numbers
    # In each side's first column, how many of it are standing.
    counts: Numbers
    # Whether both sides are.
    live: Numbers
    rounds: Numbers
    # The attacks that are still to come in the present turn.
    rests: Numbers
    weights: Numbers

    def __init__(self, split: int, states: Sequence[int], standing: Sequence[bool]) -> None:
        """One fight. The second side begins at the column `split`."""
        self.width, self.split = len(states), split
        sides = range(split), range(split, self.width)
        # For each column, the first column and the size of its own side, and the other's first.
        sizes = [len(each) for each in sides]
        self.home, self.sizes = np.repeat([0, split], sizes), np.repeat(sizes, sizes)
        self.away = split - self.home
        small = np.min_scalar_type(-self.width - 1)
        line = [c for side in sides for c in sorted(side, key=lambda c: not standing[c])]
        self.states, self.line = np.array([states], np.int32), np.array([line], small)
        self.spots = self.line.argsort().astype(small)
        self.order, self.counts = self.line.copy(), np.zeros_like(self.line)
        self.counts[0, [0, split]] = [sum(standing[c] for c in side) for side in sides]
        self.live = self.standing(0) & self.standing(1)
        self.rounds, self.rests = np.ones(1, np.int8), np.zeros(1, np.int16)
        self.weights = np.ones(1)

    def __len__(self) -> int:
        return len(self.live)

    def copies(self, rows: Numbers) -> "Field":
        other = Field.__new__(Field)
        vars(other).update(vars(self))
        other.keep(rows)
        return other

    def keep(self, rows: Numbers) -> None:
        for name in _ARRAYS:
            setattr(self, name, getattr(self, name).take(rows, axis=0))

    def replace(self, rows: Numbers, other: "Field") -> None:
        """Put the other's rows in place of these, of which there may be more or fewer."""
        shared = min(len(rows), len(other))
        for name in _ARRAYS:
            own, theirs = getattr(self, name), getattr(other, name)
            _whole_rows(own)[rows[:shared]] = _whole_rows(theirs)[:shared]
            if shared < len(other):
                setattr(self, name, np.concatenate([own, theirs[shared:]]))
        if shared < len(rows):
            self.drop(rows[shared:])

    def drop(self, rows: Numbers) -> None:
        self.keep(np.delete(np.arange(len(self)), rows))

    def acting(self, position: int) -> Numbers:
        """In each row, the cell of the one at this position in the order."""
        cells = np.arange(0, self.states.size, self.width)
        cells += self.order[:, position]
        return cells

    def sides_at(self, heads: Numbers) -> tuple[Numbers, Numbers]:
        """The cells of each side that begins at one of these, padded, and which are its own."""
        sizes = self.sizes[heads % self.width]
        across = np.arange(sizes.max())
        inside = across < sizes[:, None]
        return heads[:, None] + across * inside, inside

    def standing(self, side: int) -> Numbers:
        return self.counts[:, side * self.split] > 0

    def turn_over(self, cells: Numbers, rising: Numbers) -> None:
        """These fighters have fallen, or are `rising`. No two are in the same row."""
        line, spots, counts = self.line.ravel(), self.spots.ravel(), self.counts.ravel()
        rows = cells // self.width
        bases = rows * self.width
        columns = cells - bases
        heads = bases + self.home.take(columns)
        # They change places with the last who is standing, or with the first who is not.
        edges = counts.take(heads) + rising - 1
        counts[heads] = left = edges + rising
        edges = edges + heads
        others, spot = line.take(edges), spots.take(cells)
        line[bases + spot], spots[bases + others] = others, spot
        line[edges], spots[cells] = columns, edges - bases
        self.live[rows.take((left == 0).nonzero()[0])] = False


def _whole_rows(array: Numbers) -> Numbers:
    """Each row as one item, which NumPy copies several times faster."""
    return array.view(f"V{array.itemsize * array.shape[1]}").ravel() if array.ndim > 1 else array
