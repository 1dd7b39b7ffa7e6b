"""A batch of builds whose first few scores are chosen, held as columns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column


class PartialBuilds(NamedTuple):
    # A row for each build, with the place of each score so far among its values.
    places: Array
    # Its state in the budget graph, its part of the goal so far, and what later stages read of it.
    state: Array
    gained: Column
    carried_terms: list[Column]

    @property
    def size(self) -> int:
        return len(self.state)

    def in_blocks(self, rows: int) -> Iterable["PartialBuilds"]:
        if 0 < self.size <= rows:
            return [self]
        return (self.select(slice(start, start + rows)) for start in range(0, self.size, rows))

    def select(self, rows: Array | slice) -> "PartialBuilds":
        def pick(column: Column) -> Column:
            return arrays.map_array(column, lambda array: array[rows])

        carried_terms = list(map(pick, self.carried_terms))
        return PartialBuilds(self.places[rows], self.state[rows], pick(self.gained), carried_terms)


def concatenate(batches: Sequence[PartialBuilds]) -> PartialBuilds:
    def stack(parts: Iterable[Column]) -> Column:
        return arrays.concatenate([(p, each.size) for p, each in zip(parts, batches, strict=True)])

    places, states, gains, carried_terms = zip(*batches, strict=True)
    return PartialBuilds(
        np.concatenate(places),
        np.concatenate(states),
        None if gains[0] is None else stack(gains),
        list(map(stack, zip(*carried_terms, strict=True))),
    )
