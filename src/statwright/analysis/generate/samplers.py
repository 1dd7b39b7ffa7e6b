"""Random scores by each kind of method, and their exact chances."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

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
from statwright.character.build.creation import rolled_value, unassigned_numbers
from statwright.character.build.legality import ScoreArray, arrays_of
from statwright.character.state import State
from statwright.dice.exact.distribution import sum_weights
from statwright.errors import LimitError
from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import Term, reads
from statwright.language.specialize import bind
from statwright.language.syntax.tree import Node, Number
from statwright.rules.compile.methods import Score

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
    if not any(score.is_dealt for score in blueprint.scores):
        return _PointBuySampler(blueprint, required)
    return _MixedSampler(blueprint, conditions, required)


def _within(keys: Iterable[str], conditions: Iterable[Term]) -> list[Term]:
    own = set(keys)
    return [each for each in conditions if reads(each) <= own]


class _MixedSampler(ScoreSampler):
    """Draws each array, each roll and the point buy apart, since none bears on another.

    A roll that reads other scores, or whose odds are past the limits, is then made one at a time.
    """

    def __init__(
        self, blueprint: Blueprint, conditions: Sequence[Term], required: Sequence[Term]
    ) -> None:
        self._blueprint, state, method = blueprint, blueprint.state, blueprint.method
        self._parts: list[ScoreSampler] = [
            _ArraySampler(blueprint, array, conditions) for array in arrays_of(state, method)
        ]
        if bought := [key for key, score in blueprint.open.items() if not score.is_dealt]:
            self._parts.append(_PointBuySampler(blueprint.only(bought), _within(bought, required)))
        self._one_at_a_time: list[Score] = []
        for score in (each for each in method.rolled if each.input in blueprint.open):
            if score.reads.isdisjoint(blueprint.open) and (odds := _exact_odds(state, score)):
                self._parts.append(_DiceSampler(blueprint, score, odds, conditions))
            else:
                self._one_at_a_time.append(score)
                self.effort = _ROLLING_EFFORT
        self.values = {key: each for part in self._parts for key, each in part.values.items()}
        met = {each for part in self._parts for each in _within(part.values, conditions)}
        met.difference_update(*(part.remaining_conditions for part in self._parts))
        self.remaining_conditions = [each for each in conditions if each not in met]

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        drawn = {key: each for part in self._parts for key, each in part.sample(rng, count).items()}
        for score in self._one_at_a_time:
            drawn[score.input] = self._roll_each(score, drawn, python_generator(rng), count)
        return drawn

    def weights(self, keys: Sequence[str]) -> Array:
        weights = np.array(1, object)
        for part in self._parts:
            if own := [key for key in keys if key in part.values]:
                shape = [len(self.values[key]) if key in own else 1 for key in keys]
                weights = weights * part.weights(own).astype(object).reshape(shape)
        return weights

    def _roll_each(
        self, score: Score, drawn: Mapping[str, Column], rng: Random, count: int
    ) -> Column:
        read = {key: arrays.to_list(drawn[key], count) for key in drawn if key in score.reads}

        @cache
        def dice_for(*values: Any) -> tuple[State, Node]:
            assert score.roll
            state = self._blueprint.state.with_inputs(dict(zip(read, values, strict=True)))
            return state, bind(score.roll, state.frame, {})

        rows = (dice_for(*(each[row] for each in read.values())) for row in range(count))
        totals = [rolled_value(seen, score, dice.roll(tree, rng=rng).total) for seen, tree in rows]
        return arrays.from_table(np.arange(count), totals)


class _DiceSampler(ScoreSampler):
    """A condition on the score is met by rolling only the totals that meet it."""

    def __init__(
        self, blueprint: Blueprint, score: Score, odds: dice.Odds, conditions: Sequence[Term]
    ) -> None:
        self._key = key = score.input
        stored = [rolled_value(blueprint.state, score, total) for total in odds.weights]
        totals = sum_weights(stored, odds.weights.values())
        values = integer_array(list(totals))
        values = values[allowed_mask(blueprint, key, values, conditions)]
        self.values, self.remaining_conditions = {key: values}, []
        self._weights = [totals[value] for value in values.tolist()]
        self._column = arrays.integer_column(values)
        self._draw = weighted_sampler(self._column.array, self._weights)

    def sample(self, rng: np.random.Generator, count: int) -> dict[str, Column]:
        return {self._key: arrays.map_array(self._column, lambda _: self._draw(rng, count))}

    def weights(self, keys: Sequence[str]) -> Array:
        return np.array(self._weights, object)


def _exact_odds(state: State, score: Score) -> dice.Odds | None:
    if not (score.roll and state.rules.inputs[score.input].type.numeric):
        return None
    tree = bind(score.roll, state.frame, {})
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
    def __init__(self, blueprint: Blueprint, array: ScoreArray, conditions: Sequence[Term]) -> None:
        keys = [score.input for score in array.scores if score.input in blueprint.open]
        left = unassigned_numbers(blueprint.state, array, blueprint.given)
        if len(left) != len(keys):
            raise ImpossibleError
        self._left = integer_array(left)
        self._distinct, self._copies = np.unique(self._left, return_counts=True)
        self.values = dict.fromkeys(keys, self._distinct)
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
