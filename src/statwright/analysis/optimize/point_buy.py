"""A point buy in numbers: the values that each open score may take, and what each costs."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import filterfalse
from math import lcm, prod

import numpy as np

from statwright.analysis import limits
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.budget_graph import BudgetGraph
from statwright.analysis.generate.exact_random import integer_dtype
from statwright.errors import LimitError
from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import GraphEvaluator, Term, flatten_operands, reads
from statwright.language.columns.kernels import Meter, unmetered
from statwright.language.operators import divide
from statwright.language.syntax.tree import Number

_LARGEST_GRID = 1 << 20


class ImpossibleError(Exception):
    """No character meets the conditions. Whoever set them says which is to blame."""


def allowed_mask(
    blueprint: Blueprint, key: str, values: Array, conditions: Iterable[Term]
) -> Array:
    """Which of a score's values meet those conditions that read no other score."""
    own = [each for each in conditions if reads(each) <= {key}]
    kept = blueprint.run_arrays({key: values}).meeting(own, len(values))
    if not kept.any():
        raise ImpossibleError
    return kept


class PointBuy:
    """The candidate `values` of each open score, with their `costs`.

    A build of these that fits the budget is legal if it also meets `joint_conditions`.
    """

    def __init__(
        self, blueprint: Blueprint, conditions: Sequence[Term], overspend: Number | None = None
    ) -> None:
        """With `overspend`, builds cost exactly that much more than the budget."""
        self.blueprint, self.sheets = blueprint, blueprint.sheets
        # A score whose bounds are all plain numbers is only ever offered values within them.
        plain = [
            k for k, (low, high) in blueprint.bounds.items() if not any(map(reads, low + high))
        ]
        conditions = [*blueprint.limit_conditions(in_range=plain), *conditions]
        if False in conditions:
            raise ImpossibleError
        self.joint_conditions = [each for each in conditions if len(reads(each)) > 1]
        self.exact = blueprint.overspend is not None and (
            blueprint.method.exact or overspend is not None
        )
        # Where costs cannot be priced score by score, the budget is one more condition.
        self.budget_conditions: list[Term] = []
        self.values: dict[str, Array] = {}
        # The ends of each range that only the limit on its length has set.
        self._truncated_ends: dict[str, list[int]] = {}
        self._single_score_runs: dict[str, GraphEvaluator] = {}
        prices, fixed = self._cost_terms(overspend)
        conditions += filter(reads, map(blueprint.sheets.known, prices.values()))
        for key in blueprint.open:
            values = self.values[key] = self._candidate_values(key)
            if own := [each for each in conditions if reads(each) == {key}]:
                self.values[key] = values[allowed_mask(blueprint, key, values, own)]
        self._tabulate_costs(prices, fixed)
        self._narrow_ranges()

    def budget_graph(self, first: Sequence[str] = ()) -> BudgetGraph:
        """It buys these scores first, and then the rest in the order of `values`."""
        order = dict.fromkeys([*first, *self.values])
        graph = BudgetGraph([self.costs[key] for key in order], self.budget, exact=self.exact)
        if not graph.possible:
            raise ImpossibleError
        return graph

    def values_at(self, places: Sequence[Array]) -> dict[str, Array]:
        """The scores of builds that are given as a place among each score's `values`."""
        return {key: self.values[key].take(at) for key, at in zip(self.values, places, strict=True)}

    def closest_to_budget(self) -> Number:
        """How near to the budget a build can come, `joint_conditions` aside."""
        return divide(int(self.budget_graph().totals[-1][-1]) - self.budget, self._scale)

    def with_fixed_scores(self, scores: Mapping[str, int]) -> "PointBuy":
        narrower = copy(self)
        narrower.values, narrower.costs = dict(self.values), dict(self.costs)
        narrower._single_score_runs = dict(self._single_score_runs)
        for key, value in scores.items():
            narrower._keep_values(key, self.values[key] == value)
        return narrower

    def single_score_run(self, key: str) -> GraphEvaluator:
        """Works out terms that read only this score, with a row for each of its values."""
        if key not in self._single_score_runs:
            self._single_score_runs[key] = self.blueprint.run_arrays(
                {key: self.values[key][:, None]}
            )
        return self._single_score_runs[key]

    def evaluate_everywhere(self, term: Term, meter: Meter = unmetered) -> Column | None:
        """The term for every combination of the scores that it reads, if those are few enough."""
        if len(reads(term)) == 1:
            return self.single_score_run(*reads(term))(term)
        values = {key: self.values[key] for key in reads(term)}
        if prod(map(len, values.values())) > _LARGEST_GRID:
            return None
        return self.blueprint.run_grid(values, meter)(term)

    def _cost_terms(self, overspend: Number | None) -> tuple[dict[str, Term], Number]:
        """The excess over the budget, as a term for each score and a constant."""
        sheets, total = self.sheets, self.blueprint.overspend
        parts = [] if total is None else flatten_operands(operator.add, total)
        if any(len(reads(part)) > 1 for part in parts):
            compare = operator.eq if self.exact else operator.le
            self.budget_conditions = [sheets.call(compare, total, overspend or 0)]
            self.joint_conditions += self.budget_conditions
            parts, overspend = [], 0
        prices, fixed = dict.fromkeys(self.blueprint.open, 0), -(overspend or 0)
        for part in parts:
            for key in reads(part):
                prices[key] = sheets.call(operator.add, prices[key], part)
            fixed += 0 if reads(part) else part
        return prices, fixed

    def _candidate_values(self, key: str) -> Array:
        lows, highs = ([*filterfalse(reads, side)] for side in self.blueprint.bounds[key])
        reach = limits.SCORE_VALUES - 1
        usual = self.blueprint.state.frame.stored[key]
        low = max(lows, default=min(highs, default=usual + reach // 2) - reach)
        high = min([*highs, low + reach])
        if low > high:
            raise ImpossibleError
        self._truncated_ends[key] = [low] * (not lows) + [high] * (high not in highs)
        return np.arange(low, high + 1, dtype=integer_dtype([low, high]))

    def _tabulate_costs(self, prices: Mapping[str, Term], fixed: Number) -> None:
        """Costs and the budget as whole numbers, in the smallest part of a point that any has."""
        costs: dict[str, list[Number]] = {
            key: arrays.to_list(self.evaluate_everywhere(price), len(self.values[key]))
            for key, price in prices.items()
        }
        everything = {fixed}.union(*costs.values())
        scale = self._scale = lcm(*(cost.denominator for cost in everything))
        self.budget = int(-fixed * scale)
        largest = int(max(max(everything), -min(everything)) * scale)
        width = integer_dtype([largest], 2 * len(costs) + 2)
        self.costs: dict[str, Array] = {
            key: np.array(each if scale == 1 else [int(cost * scale) for cost in each], width)
            for key, each in costs.items()
        }

    def _narrow_ranges(self) -> None:
        """Drop what the budget or the other scores rule out, until each range has real ends."""
        while True:
            before = sum(map(len, self.values.values()))
            self._narrow_by_budget()
            endless = [key for key in self.values if self._is_truncated(key)]
            if not endless:
                return
            for key in endless:
                self._narrow_by_others(key)
            if before == sum(map(len, self.values.values())):
                label = self.blueprint.rules.definitions[self.blueprint.open[endless[0]].key].label
                raise LimitError(
                    f"{label} can take more than {limits.SCORE_VALUES:,} values, which is the"
                    " limit. Give the method a 'min' and a 'max', or require a range."
                )

    def _narrow_by_budget(self) -> None:
        cheapest = {key: int(each.min()) for key, each in self.costs.items()}
        dearest = {key: int(each.max()) for key, each in self.costs.items()}
        spare, short = self.budget - sum(cheapest.values()), sum(dearest.values()) - self.budget
        for key, costs in list(self.costs.items()):
            if dearest[key] - cheapest[key] > spare:
                self._keep_values(key, costs <= cheapest[key] + spare)
            if self.exact and dearest[key] - cheapest[key] > short:
                self._keep_values(key, self.costs[key] >= dearest[key] - short)

    def _narrow_by_others(self, key: str) -> None:
        lows, highs = self.blueprint.bounds[key]
        for bounds, end, within in ((lows, min, operator.ge), (highs, max, operator.le)):
            for bound in bounds:
                endless = any(map(self._is_truncated, reads(bound)))
                if endless or (found := self.evaluate_everywhere(bound)) is None:
                    continue
                possible = arrays.unique_values(found)
                if arrays.FAULT not in possible:
                    self._keep_values(key, within(self.values[key], end(possible)))

    def _is_truncated(self, key: str) -> bool:
        values = self.values[key]
        return any(end in (values[0], values[-1]) for end in self._truncated_ends[key])

    def _keep_values(self, key: str, kept: Array) -> None:
        if not kept.any():
            raise ImpossibleError
        self.values[key], self.costs[key] = self.values[key][kept], self.costs[key][kept]
        self._single_score_runs.pop(key, None)
