"""Every way to spend a budget on scores in turn, as a graph of the running totals."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from statwright.analysis import limits
from statwright.analysis.generate.exact_random import WeightedRows
from statwright.errors import LimitError
from statwright.language.columns.arrays import Array

DEAD_END = -1


class BudgetGraph:
    """A state is a place in `totals[n]`, which lists what the first n scores can cost."""

    def __init__(self, costs: Sequence[Array], budget: int, *, exact: bool) -> None:
        self._costs, self._budget, self._exact = costs, budget, exact
        self.totals: list[Array] = [np.zeros(1, costs[0].dtype if costs else int)]
        # For each score, the state that each of its values leads to from each state.
        self.next_state: list[Array] = []
        price_lists = [sorted(each.tolist()) for each in costs]
        least, most = (sum(prices[end] for prices in price_lists) for end in (0, -1))
        for each, prices in zip(costs, price_lists, strict=True):
            least, most = least - prices[0], most - prices[-1]
            self._add_score(each, prices, budget - most if exact else None, budget - least)
        # For each state, the last state, and so the greatest total, that it can lead to.
        # Last comes one for a dead end.
        self._best_final_state = [np.arange(len(self.totals[-1]) + 1)]
        self._best_final_state[0][-1] = DEAD_END
        for next_state in self.next_state[::-1]:
            ends = self._best_final_state[0].take(next_state)
            next_state[ends == DEAD_END] = DEAD_END
            self._best_final_state.insert(0, np.concatenate([ends.max(axis=0), [DEAD_END]]))
        nothing_will_do = budget == 0 if exact else budget >= 0
        self.possible = len(self.totals[-1]) > 0 if costs else nothing_will_do

    def _add_score(self, costs: Array, prices: list[int], floor: int | None, ceiling: int) -> None:
        """Add a score, keeping the totals from `floor` to `ceiling`. `prices` are in order."""
        before = self.totals[-1]
        if len(costs) * len(before) > limits.PRICE_STEPS:
            limit = f"the limit of {limits.PRICE_STEPS:,} for one score"
            raise LimitError(f"The ways to spend this budget are past {limit}.")
        reached = np.add.outer(costs, before)
        hopeless = reached > ceiling
        if floor is not None:
            hopeless |= reached < floor
        if _leaves_no_gap(before, prices):
            low, high = int(before[0]) + prices[0], int(before[-1]) + prices[-1]
            low = low if floor is None else max(low, floor)
            totals = np.arange(low, min(high, ceiling) + 1, dtype=np.int64)
            next_state = reached - low
        else:
            totals = np.unique(reached[~hopeless])
            next_state = totals.searchsorted(reached)
        next_state[hopeless] = DEAD_END
        self.totals.append(totals)
        self.next_state.append(next_state)

    @cached_property
    def completions(self) -> list[Array]:
        """For each state, how many builds finish it. Last comes a 0, for a dead end."""
        completions = [np.array([1] * len(self.totals[-1]) + [0], object)]
        for next_state in self.next_state[::-1]:
            completions.insert(0, np.append(completions[0][next_state].sum(axis=0), 0))
        return completions

    def sample(self, rng: np.random.Generator, count: int) -> list[Array]:
        """Builds drawn evenly, as a place among each score's values."""
        state, places = np.zeros(count, np.int64), []
        for next_state, chances in zip(self.next_state, self._value_weights, strict=True):
            places.append(chances.sample(rng, state))
            state = next_state[places[-1], state]
        return places

    @cached_property
    def _value_weights(self) -> list[WeightedRows]:
        """A value is as likely as the number of builds that it leaves open."""

        def row(index: int, state: int) -> list[int]:
            return list(self.completions[index + 1][self.next_state[index][:, state]])

        return [
            WeightedRows(partial(row, n), len(self.totals[n])) for n in range(len(self.next_state))
        ]

    def affordable(self, done: int, index: int) -> Array:
        """For each value of a later score, whether each state after `done` scores might buy it."""
        others = [each for n, each in enumerate(self._costs) if n >= done and n != index]
        left = self._budget - np.add.outer(self._costs[index], self.totals[done])
        possible: Array = left >= sum(int(each.min()) for each in others)
        return (
            possible & (left <= sum(int(each.max()) for each in others))
            if self._exact
            else possible
        )

    def fill(self, first: int, state: int) -> list[int]:
        """Values for the scores from `first` on, spending as much as can be, as evenly."""
        end, places = self._best_final_state[first][state], []
        for index in range(first, len(self.next_state)):
            left = int(self.totals[-1][end] - self.totals[index][state])
            next_state, sharing = self.next_state[index][:, state], len(self.next_state) - index
            open_ = np.flatnonzero(self._best_final_state[index + 1][next_state] == end)
            unevenness = abs(self._costs[index][open_[::-1]] * sharing - left)
            places.append(int(open_[::-1][unevenness.argmin()]))
            state = next_state[places[-1]]
        return places


def _leaves_no_gap(totals: Array, prices: Sequence[int]) -> bool:
    """Whether their sums take every number between two ends, so that none need be looked for."""
    if not len(totals) or totals.dtype == object:
        return False
    unbroken = totals[-1] - totals[0] == len(totals) - 1
    return unbroken and all(dearer - price <= len(totals) for price, dearer in pairwise(prices))
