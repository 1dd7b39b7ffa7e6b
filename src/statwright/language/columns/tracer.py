"""Trace resolved formulas into steps: what the compiler does for one character, for many."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from statwright.language import resolved
from statwright.language.columns.arrays import FAULT, integer_column, to_list
from statwright.language.columns.graph import GraphEvaluator, GraphNode, OperationGraph, Term, reads
from statwright.language.columns.kernels import ColumnOperation
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.operators import ARITHMETIC, COMPARISONS, INLINE_CHAIN, PRODUCTS
from statwright.language.scalar.compiler import NO_FRAME, Formula, Frame, Params, SheetValue
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node
from statwright.language.types import FLAG
from statwright.language.values import computed


class Tracer(OperationGraph):
    """A sheet on which some stored inputs vary, and all else is as in `frame`.

    A value is traced when it is first read, so the cost follows the question and not the game.
    """

    def __init__(
        self, definitions: Mapping[str, SheetValue], frame: Frame, varying: Iterable[str]
    ) -> None:
        super().__init__(varying)
        self._definitions, self._frame = definitions, frame
        # For each key, whether the character has that value, and what it then is.
        self._traced: dict[str, tuple[Term, Term]] = {}
        # The known ranges of some inputs. A flag that is the same over its range is a constant.
        self.ranges: Mapping[str, range] = {}

    def value(self, key: str) -> Term:
        """A fault wherever the character lacks it."""
        present, value = self._trace_key(key)
        return value if present is True else self.choose(present, value, FAULT)

    def present(self, key: str) -> Term:
        return self._trace_key(key)[0]

    def sound(self, key: str) -> Term:
        """Whether the value is absent, or else can be computed without an error."""
        present, value = self._trace_key(key)
        return self.choose(present, self.known(value), True)

    def stored(self, key: str) -> Term:
        return self.inputs.get(key) or self._frame.stored.get(key, FAULT)

    def formula(self, node: Node) -> Term:
        for key in resolved.keys_read(node):
            self._trace_key(key)
        return self._trace(node, {})

    def ask(self, node: resolved.Ask, arguments: Sequence[Term]) -> Term:
        """A check's chance, which only a subclass that knows the checks can give."""
        return FAULT

    def may_vary(self, key: str) -> bool:
        """A subclass may give False for a value that is the same for everyone, to skip tracing."""
        return True

    def _trace_key(self, key: str) -> tuple[Term, Term]:
        # A chain of values may be far longer than Python's stack is deep.
        pending, values = [key], self._frame.values
        while key not in self._traced:
            if (latest := pending.pop()) in self._traced:
                continue
            definition = self._definitions[latest]
            if not self.may_vary(latest):
                self._traced[latest] = latest in values, values.get(latest, FAULT)
            elif waiting := [each for each in definition.reads if each not in self._traced]:
                pending += [latest, *waiting]
            else:
                self._traced[latest] = self._trace_definition(definition)
        return self._traced[key]

    def _trace_definition(self, definition: SheetValue) -> tuple[Term, Term]:
        present = self._trace(definition.present, {}) if definition.present else True
        value = self._trace(definition.node, {})
        if definition.type == FLAG and len(reads(value)) == 1:
            value = self._fold_constant_flag(value, *reads(value))
        return present, self.call(computed, value) if definition.type.needs_guard else value

    def _fold_constant_flag(self, flag: Term, key: str) -> Term:
        """A flag such as `dead` is constant if its one input's range never changes it."""
        if not (span := self.ranges.get(key)):
            return flag
        run = GraphEvaluator({self.inputs[key]: integer_column(np.array(span))})
        seen = set(to_list(run(flag), len(span)))
        return seen.pop() if len(seen) == 1 else flag

    @stack_safe
    def _trace(self, node: Node, entry: Params) -> Term:
        match node:
            case tree.Name():
                return self.value(node.key)
            case tree.Constant():
                return node.value
            case tree.Chain():
                return self._trace_chain(node, entry)
            case resolved.Stored():
                return self.stored(node.key)
            case resolved.Adjustment():
                return self._frame.adjustments.get(resolved.slot(node.source, node.key), 0)
            case tree.If():
                return self._trace_if(node.branches, node.otherwise, entry)
            case tree.Call() if FUNCTIONS[node.function].safe:
                function = partial(self.call, FUNCTIONS[node.function].apply)
                arguments = self._trace_all(node.arguments, entry)
                picks = FUNCTIONS[node.function].prefers
                return reduce(function, arguments) if picks else function(*arguments)
            case tree.Call() | tree.Where():
                return self._trace_as_one_step(node, entry)
            case tree.Compare():
                sides = self._trace_all((node.left, node.right), entry)
                return self.call(COMPARISONS[node.operator].apply, *sides)
            case tree.Logic(operator="and"):
                operands = self._trace_all(node.operands, entry)
                return reduce(lambda left, right: self.choose(left, right, False), operands)
            case tree.Logic():
                operands = self._trace_all(node.operands, entry)
                return reduce(lambda left, right: self.choose(left, True, right), operands)
            case tree.Unary(operator="-"):
                return self.call(operator.mul, self._trace(node.operand, entry), -1)
            case tree.Unary():
                return self.call(operator.not_, self._trace(node.operand, entry))
            case tree.Label():
                return self._trace(node.operand, entry)
            case tree.Items():
                return self.call(_make_tuple, *self._trace_all(node.items, entry))
            case resolved.Apply():
                return self.call(node.function, *self._trace_all(node.arguments, entry))
            case resolved.Each():
                items = [self._trace(node.body, each) for each in self._frame.lists[node.list]]
                return self.call(_make_tuple, *items)
            case resolved.Field():
                return entry.get(node.name, FAULT)
            case resolved.Part():
                return self._trace_part(node, entry, self.value, FAULT)
            case resolved.Given():
                return self._trace_given(node.operand, entry)
            case resolved.Ask():
                return self.ask(node, self._trace_all([each for _, each in node.keywords], entry))
        raise AssertionError(node)

    def _trace_all(self, nodes: Iterable[Node], entry: Params) -> list[Term]:
        return [self._trace(node, entry) for node in nodes]

    def _trace_as_one_step(self, node: Node, entry: Params) -> Term:
        """One step, which runs the formula as one character would, on what it reads."""
        terms: dict[str, Term] = {}

        def reading(part: Node) -> Node:
            inside = type(part) is not resolved.Each and any(map(_is_pool, tree.walk(part)))
            if part is node or inside:
                return tree.map_children(part, reading)
            terms[name := str(len(terms))] = self._trace(part, entry)
            return resolved.Local(name)

        formula = Formula(reading(node))

        def run(*values: Any) -> Any:
            known = zip(terms, values, strict=True)
            return formula(NO_FRAME, {name: value for name, value in known if value is not FAULT})

        return self.apply(ColumnOperation(run, lenient=True), *terms.values())

    def _trace_chain(self, node: tree.Chain, entry: Params) -> Term:
        total = self._trace(node.first, entry)
        for symbol, operand in node.rest:
            term = self._trace(operand, entry)
            if symbol == "-":
                # As a sum, whose terms a search may then take in any order.
                total = self.call(operator.add, total, self.call(operator.mul, term, -1))
            else:
                total = self.call(ARITHMETIC[symbol].apply, total, term)
            if symbol in PRODUCTS and len(node.rest) > INLINE_CHAIN:
                total = self.call(computed, total)
        return total

    def _trace_if(
        self, branches: Sequence[tuple[Node, Node]], otherwise: Node, entry: Params
    ) -> Term:
        undecided = []
        for condition, result in branches:
            test = self._trace(condition, entry)
            if type(test) is GraphNode or test is FAULT:
                undecided.append((test, self._trace(result, entry)))
            elif test:
                otherwise = result
                break
        chosen = self._trace(otherwise, entry)
        for test, then in reversed(undecided):
            chosen = self.choose(test, then, chosen)
        return chosen

    def _trace_given(self, operand: Node, entry: Params) -> Term:
        match operand:
            case tree.Name():
                return self.present(operand.key)
            case resolved.Stored():
                return operand.key in self._frame.stored
            case resolved.Field():
                return operand.name in entry
            case resolved.Part():
                return self._trace_part(operand, entry, self.present, False)
        raise AssertionError(operand)

    def _trace_part(
        self, node: resolved.Part, entry: Params, read: Callable[[str], Term], lacking: Term
    ) -> Term:
        pick = self._trace(node.selector, entry)
        if pick is FAULT:
            return FAULT
        if type(pick) is GraphNode:
            for choice, key in node.keys.items():
                lacking = self.choose(self.call(operator.eq, pick, choice), read(key), lacking)
            return lacking
        return read(node.keys[pick]) if pick in node.keys else lacking


def _is_pool(node: Node) -> bool:
    """Whether it may be one, and so cannot stand alone as a column."""
    if type(node) is tree.Call:
        return FUNCTIONS[node.function].gives == "pool"
    return type(node) is tree.Bound


def _make_tuple(*items: Any) -> tuple[Any, ...]:
    return items
