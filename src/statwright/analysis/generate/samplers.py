"""Random scores by each kind of method, and their exact chances."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import numpy as np

from statwright import dice
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.generate.exact_random import (
    integer_array,
    python_generator,
    weighted_sampler,
)
from statwright.analysis.optimize.point_buy import ImpossibleError, PointBuy, allowed_mask
from statwright.analysis.optimize.solver import solve
from statwright.character.build.creation import unassigned_array_scores
from statwright.character.build.legality import score_range
from statwright.dice.exact.distribution import sum_weights
from statwright.errors import LimitError
from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import Term, reads
from statwright.language.specialize import bind
from statwright.language.syntax.tree import Node, Number

# Exploding dice are followed until the chance of going further is no more than this.
_NEGLIGIBLE_CHANCE = Fraction(1, 2**64)
_EXPLOSION_DEPTHS = (10, 30, 70, 250, 1000)
_ROLLING_EFFORT = 100
# The share of the search's work limit that goes on finding how much can be spent.
_SOLVING_EFFORT = 0.1


class ScoreSampler(ABC):
    # What each open score can be, where that is known.
    values: dict[str, Array]
    # The conditions that a drawn character must still meet.
    remaining_conditions: list[Term]
    # How much slower than usual it is to draw one.
    effort = 1

    @abstractmethod
    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]: ...

    @abstractmethod
    def weights(self, keys: Sequence[str]) -> Array:
        """How often each combination of these scores' `values` is drawn, with an axis for each."""


def choose_sampler(blueprint: Blueprint, required: Sequence[Term]) -> ScoreSampler:
    """Raises `ImpossibleError` where it is plain that nobody qualifies."""
    blueprint.require_budget()
    conditions = [*blueprint.legal, *required]
    if False in conditions:
        raise ImpossibleError
    if blueprint.method.array:
        return _ArraySampler(blueprint, conditions)
    if any(score.roll for score in blueprint.scores):
        return _DiceSampler(blueprint, conditions)
    return _PointBuySampler(blueprint, required)


class _DiceSampler(ScoreSampler):
    """A condition on one score is met by rolling only the totals that meet it."""

    def __init__(self, blueprint: Blueprint, conditions: Sequence[Term]) -> None:
        self._blueprint = blueprint
        self.values, self._weights = {}, {}
        # Dice whose odds are past the limits are rolled one at a time.
        self._trees: dict[str, Node] = {}
        for key, score in blueprint.open.items():
            assert score.roll
            tree = bind(score.roll, blueprint.state.frame, {})
            if odds := _exact_odds(tree):
                totals = sum_weights(self._clamp_totals(key, odds.weights), odds.weights.values())
                values = integer_array(list(totals))
                self.values[key] = values[allowed_mask(blueprint, key, values, conditions)]
                self._weights[key] = [totals[value] for value in self.values[key].tolist()]
            else:
                self._trees[key], self.effort = tree, _ROLLING_EFFORT
        self._columns = {key: arrays.integer_column(each) for key, each in self.values.items()}
        self._samplers = {
            k: weighted_sampler(c.array, self._weights[k]) for k, c in self._columns.items()
        }
        self.remaining_conditions = [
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
            return arrays.integer_column(integer_array(self._clamp_totals(key, totals)))
        return arrays.map_array(self._columns[key], lambda _: self._samplers[key](rng, count))

    def _clamp_totals(self, key: str, totals: Iterable[Number]) -> list[int]:
        low, high = score_range(self._blueprint.state, self._blueprint.open[key])
        raised = (int(total if low is None else max(low, total)) for total in totals)
        return [total if high is None else min(high, total) for total in raised]


def _exact_odds(tree: Node) -> dice.Odds | None:
    with suppress(LimitError):
        for depth in _EXPLOSION_DEPTHS:
            if (odds := dice.odds(tree, depth)).cutoff <= _NEGLIGIBLE_CHANCE:
                return odds
    return None


class _PointBuySampler(ScoreSampler):
    """Evenly from those legal, qualifying builds that leave the least of the budget unspent."""

    def __init__(self, blueprint: Blueprint, required: Sequence[Term]) -> None:
        conditions, overspend = [*blueprint.computable_conditions, *required], None
        if not blueprint.method.exact and blueprint.overspend is not None:
            overspend = _closest_to_budget(PointBuy(blueprint, conditions), required)
        self._point_buy = point_buy = PointBuy(blueprint, conditions, overspend)
        self.values, self.remaining_conditions = point_buy.values, point_buy.joint_conditions
        self._budget_graph = point_buy.budget_graph()

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        scores = self._point_buy.values_at(self._budget_graph.sample(rng, count))
        return {key: arrays.integer_column(each) for key, each in scores.items()}

    def weights(self, keys: Sequence[str]) -> Array:
        graph, state = self._point_buy.budget_graph(keys), np.array(0)
        for next_state in graph.next_state[: len(keys)]:
            state = np.vstack([next_state.T, np.full(len(next_state), -1)])[state]
        weights: Array = graph.completions[len(keys)][state, ...]
        return weights


def _closest_to_budget(point_buy: PointBuy, required: Sequence[Term]) -> Number:
    """The cost less the budget of the build that spends most. Joint conditions take a search."""
    blueprint = point_buy.blueprint
    if point_buy.joint_conditions:
        best = solve(blueprint, blueprint.overspend, required, 1, _SOLVING_EFFORT)
        if best.proved and not best.scores:
            raise ImpossibleError
        if best.proved:
            overspend: Number = blueprint.run(best.scores[0])(blueprint.overspend)
            return overspend
    return point_buy.closest_to_budget()


class _ArraySampler(ScoreSampler):
    def __init__(self, blueprint: Blueprint, conditions: Sequence[Term]) -> None:
        left = unassigned_array_scores(blueprint.state, blueprint.method, blueprint.given)
        if len(left) != len(blueprint.open):
            raise ImpossibleError
        self._left = integer_array(left)
        self._distinct, self._copies = np.unique(self._left, return_counts=True)
        self.values = dict.fromkeys(blueprint.open, self._distinct)
        self.remaining_conditions = list(conditions)

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        places = np.tile(np.arange(len(self._left))[:, None], count)
        shuffled = rng.permuted(places, axis=0)
        return {
            key: arrays.integer_column(self._left.take(row))
            for key, row in zip(self.values, shuffled, strict=True)
        }

    def weights(self, keys: Sequence[str]) -> Array:
        places = np.indices([len(self._distinct)] * len(keys), sparse=True)
        weights = np.array(1, object)
        for index, place in enumerate(places):
            taken = sum(place == earlier for earlier in places[:index])
            weights = weights * np.maximum(self._copies[place] - taken, 0).astype(object)
        return weights
