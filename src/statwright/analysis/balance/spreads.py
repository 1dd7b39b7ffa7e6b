"""Each value's spread under a method: exact where it reads few scores, and otherwise sampled."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import fsum, gcd, hypot, prod, sqrt
from operator import ge, le

import numpy as np
from msgspec import structs

from statwright.analysis import limits
from statwright.analysis.balance.model import HistogramBar, Spread
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.generate.population import CharacterGenerator, Population
from statwright.analysis.optimize.solver import unproved_conditions
from statwright.errors import LimitError
from statwright.language.columns import arrays
from statwright.language.columns.arrays import FAULT, Array, Column
from statwright.language.columns.graph import GraphEvaluator, Term, reads
from statwright.language.syntax.tree import Number
from statwright.rules.compile.definitions import Definition

OutcomeWeights = dict[Number, int]

_MOST_BARS = 32


class MethodDistribution:
    """How each value is distributed among the characters that one method makes."""

    def __init__(self, blueprint: Blueprint, sample: int, seed: int) -> None:
        self.blueprint, self._size, self._seed = blueprint, sample, seed
        self._generator = CharacterGenerator(blueprint)
        self._sampler = self._generator.sampler
        # If the method can make no legal character, this raises the reason.
        self._generator.population(1, seed)
        ranges = [
            blueprint.sheets.call(compare, blueprint.sheets.inputs[key], int(end))
            for key, values in self._sampler.values.items()
            for compare, end in ((ge, values.min()), (le, values.max()))
        ]
        # What throws some draws away changes the chances of the rest.
        self._filters = unproved_conditions(blueprint, self._sampler.remaining_conditions, ranges)
        self._most_rows = limits.BALANCE_CELLS // (len(blueprint.sheets) + 1)
        self._grids: dict[frozenset[str], tuple[GraphEvaluator, Array]] = {}
        self._tallies: dict[Term, tuple[OutcomeWeights, bool]] = {}

    def spreads(self) -> list[Spread]:
        """A part with the same spread as its stat, such as a full pool's maximum, is left out."""
        found: dict[str, Spread] = {}
        for key, definition in self.blueprint.rules.definitions.items():
            if _is_reported(definition) and (spread := self._spread(definition)):
                owner = found.get(definition.stat)
                if not owner or structs.replace(owner, key=key, label=spread.label) != spread:
                    found[key] = spread
        return list(found.values())

    def tally(self, term: Term) -> tuple[OutcomeWeights, bool]:
        """The weight of each outcome in rising order, and whether the weights are exact."""
        if not reads(term):
            return ({} if term is FAULT else {term: 1}), True
        if term not in self._tallies:
            keys = reads(term).union(*map(reads, self._filters))
            if exact := self._can_enumerate(keys):
                run, weights = self._grid(keys)
                self._tallies[term] = _sum_weights(run(term), weights), exact
            else:
                everyone = np.ones(self._size, np.int64)
                self._tallies[term] = _sum_weights(self._sample.column(term), everyone), exact
        return self._tallies[term]

    @cached_property
    def _sample(self) -> Population:
        if self._size > self._most_rows:
            raise LimitError(
                f"For a game this large, the sample is limited to {self._most_rows:,}."
            )
        return self._generator.population(self._size, self._seed)

    def _spread(self, definition: Definition) -> Spread | None:
        tally, exact = self.tally(self.blueprint.sheets.value(definition.key))
        return _summarize(definition, tally, exact=exact) if tally else None

    def _can_enumerate(self, keys: frozenset[str]) -> bool:
        values = self._sampler.values
        known = keys <= values.keys()
        most = min(limits.EXACT_COMBINATIONS, self._most_rows)
        return known and prod(len(values[key]) for key in keys) <= most

    def _grid(self, keys: frozenset[str]) -> tuple[GraphEvaluator, Array]:
        if keys not in self._grids:
            run = self.blueprint.run_grid({key: self._sampler.values[key] for key in sorted(keys)})
            weights = self._sampler.weights(sorted(keys))
            weights = np.where(run.meeting(self._filters, weights.shape), weights, 0)
            # Values come grouped by what they read, so one large grid at a time is enough.
            self._grids = {keys: (run, weights)}
        return self._grids[keys]


def _is_reported(definition: Definition) -> bool:
    of_play = definition.input and definition.input.play
    counted = definition.role == "condition" or (definition.type.numeric and not of_play)
    return counted and not definition.hidden


def _sum_weights(column: Column, weights: Array) -> OutcomeWeights:
    places, outcomes = arrays.distinct_rows([column])
    totals = np.zeros(len(outcomes), weights.dtype)
    np.add.at(totals, np.broadcast_to(places, weights.shape), weights)
    pairs = zip((outcome for (outcome,) in outcomes), totals.tolist(), strict=True)
    return dict(sorted(pair for pair in pairs if pair[1] and pair[0] is not FAULT))


def percentile(tally: Mapping[Number, int], percent: int) -> Number:
    running = list(accumulate(tally.values()))
    return list(tally)[bisect_left(running, Fraction(percent * running[-1], 100))] + 0


def _summarize(definition: Definition, tally: OutcomeWeights, *, exact: bool) -> Spread:
    total = sum(tally.values())
    shares = {outcome + 0: weight / total for outcome, weight in tally.items()}
    mean = fsum(float(outcome) * share for outcome, share in shares.items())
    return Spread(
        key=definition.key,
        label=definition.label,
        flag=definition.type.kind == "flag",
        exact=exact,
        mean=mean,
        deviation=hypot(*((float(each) - mean) * sqrt(share) for each, share in shares.items())),
        lowest=min(shares),
        low=percentile(tally, 5),
        median=percentile(tally, 50),
        high=percentile(tally, 95),
        highest=max(shares),
        bars=_histogram(shares),
    )


def _histogram(shares: Mapping[Number, float]) -> list[HistogramBar]:
    if len(shares) <= _MOST_BARS:
        return [HistogramBar(outcome, outcome, share) for outcome, share in shares.items()]
    lowest, span = min(shares), max(shares) - min(shares)
    whole = all(type(outcome) is int for outcome in shares)
    # Each bar covers equally many of the possible outcomes, or the chart would look combed.
    step = gcd(*(int(outcome - lowest) for outcome in shares)) if whole else 0
    width = (span // step // _MOST_BARS + 1) * step if whole else Fraction(span, _MOST_BARS)
    totals: dict[int, float] = defaultdict(float)
    for outcome, share in shares.items():
        totals[min((outcome - lowest) // width, _MOST_BARS - 1)] += share
    return [
        HistogramBar(lowest + place * width, lowest + (place + 1) * width - step, share)
        for place, share in totals.items()
    ]
