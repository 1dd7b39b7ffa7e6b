"""Plan a search: the order of the scores, and what is worked out and remembered after each."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from statwright.analysis import limits
from statwright.analysis.optimize.point_buy import PointBuy
from statwright.errors import LimitError
from statwright.language.columns import arrays
from statwright.language.columns.graph import (
    GraphNode,
    OperationGraph,
    Term,
    flatten_operands,
    reads,
    schedule,
)
from statwright.language.columns.kernels import ColumnOperation
from statwright.language.values import computed

_COMMUTATIVE = (operator.add, operator.mul, min, max)


class SearchStage(NamedTuple):
    key: str
    # What this score settles: conditions to meet, and a part of the goal unless that is None.
    conditions: list[Term]
    gain: Term
    # All that later stages need to know about the scores so far.
    carried_terms: list[GraphNode]


class SearchPlan(NamedTuple):
    stages: list[SearchStage]
    # Joins the gains into the goal, and never gives less for a greater gain so far.
    join: Callable[[Any, Any], Any]

    def gains_from(self, graph: OperationGraph, first: int) -> Term:
        """The gains of that stage and those after it together, or None if they have none."""
        gains = [stage.gain for stage in self.stages[first:] if stage.gain is not None]
        return reduce(partial(graph.call, self.join), gains) if gains else None


def make_plan(point_buy: PointBuy, goal: Term, conditions: Sequence[Term]) -> SearchPlan:
    graph = point_buy.sheets
    join, parts = _goal_parts(goal, point_buy)
    order = _in_order_of_mention([*conditions, *parts])
    if len(order) > limits.SEARCHED_SCORES:
        raise LimitError(f"A search covers at most {limits.SEARCHED_SCORES} scores.")
    regrouping = _TermRegrouper(graph, order)
    gains = regrouping.by_stage(join, regrouping.regroup(parts))
    conditions = [*regrouping.regroup(conditions), *map(graph.known, gains.values())]
    # A build whose goal cannot be worked out is dropped, so any number may stand in.
    gains = {place: graph.choose(graph.known(each), each, 0) for place, each in gains.items()}

    stage_of = regrouping.stage_of
    last_read: dict[GraphNode, int] = {}
    for step in schedule([*conditions, *gains.values()]):
        for operand in step.operands:
            if type(operand) is GraphNode:
                last_read[operand] = max(last_read.get(operand, 0), stage_of(step))
    stages = [
        SearchStage(
            key,
            [each for each in conditions if stage_of(each) == place],
            gains.get(place),
            [step for step, last in last_read.items() if stage_of(step) <= place < last],
        )
        for place, key in enumerate(order)
    ]
    return SearchPlan(stages, join)


def _goal_parts(goal: Term, point_buy: PointBuy) -> tuple[Callable[..., Any], list[Term]]:
    """The operation at the top of the goal, and its varying operands."""
    while type(goal) is GraphNode and goal.does(computed):
        goal = goal.operands[0]
    join: Callable[..., Any] = operator.add
    if type(goal) is GraphNode and goal.operation and goal.operation.function in _COMMUTATIVE:
        join = goal.operation.function
    parts = flatten_operands(join, goal, through=computed if join is operator.mul else None)
    if join is operator.mul and not _can_reorder_factors(parts, point_buy):
        join, parts = operator.add, [goal]
    return join, [part for part in parts if type(part) is GraphNode]


def _can_reorder_factors(factors: Sequence[Term], point_buy: PointBuy) -> bool:
    """Whether none is ever negative, and no product of them is too large for a formula."""
    largest = 1
    for factor in factors:
        if (found := point_buy.evaluate_everywhere(factor)) is None:
            return False
        numbers = [each for each in arrays.unique_values(found) if each is not arrays.FAULT]
        largest *= max([1, *(max(each.numerator, each.denominator) for each in numbers)])
        if min(numbers, default=0) < 0 or ColumnOperation(computed).once(largest) is arrays.FAULT:
            return False
    return True


def _in_order_of_mention(terms: Sequence[Term]) -> list[str]:
    """Scores that are read together end up together, so they can be forgotten sooner."""
    order: list[str] = []
    pending, seen = list(terms[::-1]), set()
    while pending:
        term = pending.pop()
        if type(term) is GraphNode and term not in seen:
            seen.add(term)
            pending += term.operands[::-1]
            if term.operation is None:
                order += term.reads
    return order


class _TermRegrouper:
    """Rewrites sums, products, minimums and maximums to take the scores in the search's order.

    Only a running total then has to be remembered, and not each of its terms.
    """

    def __init__(self, graph: OperationGraph, order: Sequence[str]) -> None:
        self._graph = graph
        self._places = {key: place for place, key in enumerate(order)}
        self._stages: dict[frozenset[str], int] = {frozenset(): -1}

    def stage_of(self, term: Term) -> int:
        if (scores := reads(term)) not in self._stages:
            self._stages[scores] = max(map(self._places.__getitem__, scores))
        return self._stages[scores]

    def by_stage(self, function: Callable[..., Any], parts: Iterable[Term]) -> dict[int, Term]:
        groups = defaultdict(list)
        parts = self._factor_products(parts) if function is operator.add else parts
        for part in sorted(parts, key=lambda part: (self.stage_of(part), len(reads(part)))):
            groups[self.stage_of(part)].append(part)
        join = partial(self._graph.call, function)
        return {place: reduce(join, group) for place, group in groups.items()}

    def _factor_products(self, terms: Iterable[Term]) -> list[Term]:
        """`a*z + b*z` as `(a + b) * z`, where z is settled last. Its upper bound is then lower."""
        rest, multiples = [], defaultdict(list)
        for term in terms:
            if type(term) is GraphNode and term.does(operator.mul):
                earlier, last = sorted(term.operands, key=self.stage_of)
                multiples[last].append(earlier)
            else:
                rest.append(term)
        add = partial(self._graph.call, operator.add)
        return rest + [
            self._graph.call(operator.mul, reduce(add, sorted(each, key=self.stage_of)), last)
            for last, each in multiples.items()
        ]

    def regroup(self, terms: Sequence[Term]) -> list[Term]:
        operands: dict[GraphNode, Sequence[Term]] = {}
        pending = list(terms)
        while pending:
            step = pending.pop()
            if len(reads(step)) > 1 and step not in operands:
                function = step.operation.function
                free = function in _COMMUTATIVE
                operands[step] = flatten_operands(function, step) if free else step.operands
                pending += operands[step]
        made: dict[Any, Term] = {}
        for step in sorted(operands, key=operator.attrgetter("number")):
            assert step.operation
            parts = [made.get(each, each) for each in operands[step]]
            if (function := step.operation.function) in _COMMUTATIVE:
                groups = self.by_stage(function, parts).values()
                made[step] = reduce(partial(self._graph.call, function), groups)
            else:
                made[step] = self._graph.apply(step.operation, *parts)
        return [made.get(term, term) for term in terms]
