"""Random scores by each kind of method, and their exact chances."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import numpy as np

from statwright import dice
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.generate.exact_random import exact_array, python_generator, weighted
from statwright.analysis.optimize.point_buy import ImpossibleError, Market, allowed
from statwright.analysis.optimize.solver import solve
from statwright.character.build.creation import array_left
from statwright.character.build.legality import score_range
from statwright.dice.exact.distribution import gathered
from statwright.errors import LimitError
from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import Term, reads
from statwright.language.specialize import bind
from statwright.language.syntax.tree import Node, Number
from statwright.rules.compile.methods import Score

# Exploding dice are followed until the chance of going further is no more than this.
_NEGLIGIBLE = Fraction(1, 2**64)
_DEPTHS = (10, 30, 70, 250, 1000)
_ROLLING_EFFORT = 100
# The share of the search's work limit that goes on finding how much can be spent.
_SOLVING_EFFORT = 0.1


class Draw(ABC):
    # What each open score can be, where that is known.
    values: dict[str, Array]
    # The conditions that a drawn character must still meet.
    unchecked: list[Term]
    # How much slower than usual it is to draw one.
    effort = 1

    @abstractmethod
    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]: ...

    @abstractmethod
    def weights(self, keys: Sequence[str]) -> Array:
        """How often each combination of these scores' `values` is drawn, with an axis for each."""


def make_draw(blueprint: Blueprint, required: Sequence[Term] = ()) -> Draw:
    """Raises `ImpossibleError` where it is plain that nobody qualifies."""
    blueprint.need_budget()
    conditions = [*blueprint.legal, *required]
    if False in conditions:
        raise ImpossibleError
    if blueprint.method.array:
        return _Arranged(blueprint, conditions)
    if any(score.roll for score in blueprint.scores):
        return _Rolled(blueprint, conditions)
    return _Bought(blueprint, required)


class _Rolled(Draw):
    """A condition on one score is met by rolling only the totals that meet it."""

    def __init__(self, blueprint: Blueprint, conditions: Sequence[Term]) -> None:
        self._blueprint = blueprint
        self.values, self._weights = {}, {}
        # Dice whose odds are past the limits are rolled one at a time.
        self._trees: dict[str, Node] = {}
        for key, score in blueprint.open.items():
            assert score.roll
            tree = bind(score.roll, blueprint.state.frame, {})
            if odds := _odds(tree):
                totals = gathered(self._in_range(score, [*odds.weights]), odds.weights.values())
                values = exact_array(list(totals))
                self.values[key] = values[allowed(blueprint, key, values, conditions)]
                self._weights[key] = [totals[value] for value in self.values[key].tolist()]
            else:
                self._trees[key], self.effort = tree, _ROLLING_EFFORT
        self._columns = {key: arrays.wholes(each) for key, each in self.values.items()}
        self._samplers = {k: weighted(c.array, self._weights[k]) for k, c in self._columns.items()}
        self.unchecked = [
            each for each in conditions if len(reads(each)) > 1 or reads(each) & self._trees.keys()
        ]

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        return {key: self._sample(rng, count, key) for key in self._blueprint.open}

    def weights(self, keys: Sequence[str]) -> Array:
        each = [np.array(self._weights[key], object) for key in keys]
        return reduce(np.multiply.outer, each, np.array(1, object))

    def _sample(self, rng: np.random.Generator, count: int, key: str) -> Column:
        if key in self._trees:
            source = python_generator(rng)
            totals = [dice.roll(self._trees[key], rng=source).total for _ in range(count)]
            return arrays.wholes(exact_array(self._in_range(self._blueprint.open[key], totals)))
        return arrays.rearranged(self._columns[key], lambda _: self._samplers[key](rng, count))

    def _in_range(self, score: Score, totals: Sequence[Number]) -> list[int]:
        low, high = score_range(self._blueprint.state, score)
        raised = (int(total if low is None else max(low, total)) for total in totals)
        return [total if high is None else min(high, total) for total in raised]


def _odds(tree: Node) -> dice.Odds | None:
    with suppress(LimitError):
        for depth in _DEPTHS:
            if (odds := dice.odds(tree, depth)).cutoff <= _NEGLIGIBLE:
                return odds
    return None


class _Bought(Draw):
    """Evenly from those legal, qualifying builds that leave the least of the budget unspent."""

    def __init__(self, blueprint: Blueprint, required: Sequence[Term]) -> None:
        excess = None if blueprint.method.exact else _fullest_excess(blueprint, required)
        self._market = Market(blueprint, [*blueprint.sound, *required], excess)
        self.values, self.unchecked = self._market.values, self._market.joint
        self._spending = self._market.spending(list(self.values))

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        places = self._spending.sample(rng, count)
        return {
            key: arrays.wholes(values.take(at))
            for (key, values), at in zip(self.values.items(), places, strict=True)
        }

    def weights(self, keys: Sequence[str]) -> Array:
        spending = self._market.spending([*keys, *(key for key in self.values if key not in keys)])
        state = np.array(0)
        for onward in spending.onward[: len(keys)]:
            state = np.vstack([onward.T, np.full(len(onward), -1)])[state]
        weights: Array = spending.ways[len(keys)][state, ...]
        return weights


def _fullest_excess(blueprint: Blueprint, required: Sequence[Term]) -> Number | None:
    if blueprint.excess is None:
        return None
    market = Market(blueprint, [*blueprint.sound, *required])
    best = (
        solve(blueprint, blueprint.excess, required, 1, _SOLVING_EFFORT) if market.joint else None
    )
    if not (best and best.proved):
        return market.fullest_excess()
    if not best.scores:
        raise ImpossibleError
    excess: Number = blueprint.run(best.scores[0])(blueprint.excess)
    return excess


class _Arranged(Draw):
    def __init__(self, blueprint: Blueprint, conditions: Sequence[Term]) -> None:
        left = array_left(blueprint.state, blueprint.method, blueprint.given)
        if len(left) != len(blueprint.open):
            raise ImpossibleError
        self._left = exact_array(left)
        self._distinct, self._copies = np.unique(self._left, return_counts=True)
        self.values = dict.fromkeys(blueprint.open, self._distinct)
        self.unchecked = list(conditions)

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        places = np.tile(np.arange(len(self._left))[:, None], count)
        shuffled = rng.permuted(places, axis=0)
        return {
            key: arrays.wholes(self._left.take(row))
            for key, row in zip(self.values, shuffled, strict=True)
        }

    def weights(self, keys: Sequence[str]) -> Array:
        places = np.indices([len(self._distinct)] * len(keys), sparse=True)
        weights = np.array(1, object)
        for index, place in enumerate(places):
            taken = sum(place == earlier for earlier in places[:index])
            weights = weights * np.maximum(self._copies[place] - taken, 0).astype(object)
        return weights
