"""Formulas as a graph of single operations on the few inputs that vary."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from statwright.language.columns import kernels
from statwright.language.columns.arrays import FAULT, Array, Column, Shape, true_mask
from statwright.language.columns.kernels import ColumnOperation, Meter, unmetered
from statwright.language.functions import FUNCTIONS
from statwright.language.operators import ARITHMETIC, COMPARISONS, DIVISIONS

CHOOSE = ColumnOperation(kernels.choose, lenient=True)
IS_KNOWN = ColumnOperation(kernels.is_known, lenient=True)

_FUNCTIONS = {each.apply for each in FUNCTIONS.values() if each.safe}
_DIVISIONS = {ARITHMETIC[symbol].apply for symbol in DIVISIONS}
_GIVE_NUMBERS = {each.apply for each in ARITHMETIC.values()} | _FUNCTIONS - {min, max}
_NEVER_FAIL = {
    *(ARITHMETIC[symbol].apply for symbol in "+*"),
    *(each.apply for each in COMPARISONS.values()),
    *_FUNCTIONS,
    operator.not_,
    kernels.choose,
}
_NEUTRAL: dict[Callable[..., Any], int] = {operator.add: 0, operator.mul: 1}


class GraphNode:
    """An operation whose result varies, or, with no operation, an input that does."""

    __slots__ = ("fallible", "number", "numeric", "operands", "operation", "reads")

    def __init__(
        self, number: int, operation: ColumnOperation | None, operands: tuple[Any, ...]
    ) -> None:
        # Steps are numbered as they are made, so each comes after its operands.
        self.number, self.operation, self.operands = number, operation, operands
        self.reads: frozenset[str] = frozenset().union(*map(reads, operands))
        self.fallible = operation is not None and _can_fail(operation.function, operands)
        # Whether it is sure to be a number and not a flag, so that adding 0 would change nothing.
        self.numeric: bool = (
            operation is None
            or operation.function in _GIVE_NUMBERS
            or (operation.function in (min, max) and all(map(_is_number, operands)))
        )

    def does(self, function: Callable[..., Any]) -> bool:
        return self.operation is not None and self.operation.function is function


# A Varying, a constant, or FAULT.
Term: TypeAlias = Any


def reads(term: Term) -> frozenset[str]:
    """The varying inputs that a term depends on."""
    return term.reads if type(term) is GraphNode else frozenset()


def fallible(term: Term) -> bool:
    return term.fallible if type(term) is GraphNode else term is FAULT


def _can_fail(function: Callable[..., Any], operands: tuple[Term, ...]) -> bool:
    if function is kernels.is_known:
        return False
    if function in _DIVISIONS:
        return type(operands[1]) is GraphNode or not operands[1] or fallible(operands[0])
    return function not in _NEVER_FAIL or any(map(fallible, operands))


class OperationGraph:
    """Makes steps. Whatever is constant is worked out at once, and equal steps are one."""

    def __init__(self, varying: Iterable[str]) -> None:
        self.inputs = {key: GraphNode(number, None, ()) for number, key in enumerate(varying)}
        for key, step in self.inputs.items():
            step.reads = frozenset([key])
        self._steps: dict[Any, GraphNode] = {}

    def __len__(self) -> int:
        return len(self.inputs) + len(self._steps)

    def call(self, function: Callable[..., Any], *operands: Term) -> Term:
        if function in _NEUTRAL:
            for kept, other in (operands, operands[::-1]):
                if type(other) is int and other == _NEUTRAL[function] and _is_number(kept):
                    return kept
        return self.apply(ColumnOperation(function), *operands)

    def apply(self, operation: ColumnOperation, *operands: Term) -> Term:
        kinds = tuple(map(type, operands))
        if GraphNode not in kinds:
            return operation.once(*operands)
        if not operation.lenient and type(FAULT) in kinds:
            return FAULT
        key = (operation, operands, kinds)
        if key not in self._steps:
            self._steps[key] = GraphNode(len(self), operation, operands)
        return self._steps[key]

    def choose(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if type(condition) is not GraphNode:
            return kernels.choose(condition, then, otherwise)
        if then is True and otherwise is False:
            return condition
        if then is otherwise and not condition.fallible:
            return then
        return self.apply(CHOOSE, condition, then, otherwise)

    def known(self, term: Term) -> Term:
        """Whether it can be worked out."""
        return self.apply(IS_KNOWN, term) if fallible(term) else True


def _is_number(term: Term) -> bool:
    return term.numeric if type(term) is GraphNode else type(term) is int


def conjuncts(condition: Term) -> list[Term]:
    """The parts of `a and b and c`, all of which hold just when the whole does."""
    parts, pending, seen = [], [condition], set()
    while pending:
        term = pending.pop()
        if type(term) is GraphNode and term.does(kernels.choose) and term.operands[2] is False:
            if term not in seen:
                seen.add(term)
                pending += term.operands[1::-1]
        elif term is not True:
            parts.append(term)
    return parts


def flatten_operands(
    function: Callable[..., Any], term: Term, through: Callable[..., Any] | None = None
) -> list[Term]:
    """The operands of a run of one operation, such as the terms of a sum, from left to right.

    Steps that do `through` to a single operand are left out, and do not end the run.
    """
    uses: dict[GraphNode, int] = {}
    pending = [term]
    while pending:
        step = pending.pop()
        if (
            type(step) is GraphNode
            and step.operation
            and step.operation.function in (function, through)
        ):
            uses[step] = uses.get(step, 0) + 1
            pending += step.operands if uses[step] == 1 else ()
    parts, pending = [], [term]
    while pending:
        # A shared step stays whole, or the run could be of exponential length.
        if type(step := pending.pop()) is GraphNode and uses.get(step) == 1:
            pending += step.operands[::-1]
        else:
            parts.append(step)
    return parts


def schedule(terms: Iterable[Term], done: Mapping[GraphNode, Any] | None = None) -> list[GraphNode]:
    """The steps that these terms need, except those done, in an order that can be run."""
    needed: set[GraphNode] = set()
    pending = list(terms)
    while pending:
        term = pending.pop()
        if type(term) is GraphNode and term not in needed and not (done and term in done):
            needed.add(term)
            pending += term.operands
    return sorted(needed, key=operator.attrgetter("number"))


class GraphEvaluator:
    """Works terms out over given columns, each step once."""

    def __init__(self, given: Mapping[GraphNode, Column], meter: Meter = unmetered) -> None:
        self._done, self._meter = dict(given), meter

    def __call__(self, term: Term) -> Column:
        if type(term) is not GraphNode:
            return term
        done = self._done
        for step in () if term in done else schedule([term], done):
            assert step.operation
            operands = [done[each] if type(each) is GraphNode else each for each in step.operands]
            done[step] = kernels.apply(step.operation, operands, self._meter)
        return done[term]

    def extended(self, given: Mapping[GraphNode, Column], meter: Meter) -> "GraphEvaluator":
        """Another run, which starts from all that this one has worked out."""
        return GraphEvaluator({**self._done, **given}, meter)

    def meeting(self, conditions: Iterable[Term], shape: int | Shape) -> Array:
        """Where all of them hold."""
        met = np.ones(shape, bool)
        for condition in conditions:
            met &= true_mask(self(condition))
        return met
