"""One step of the full working: a formula, and the same with its values written in."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct

from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.operators import SUMS
from statwright.language.syntax import tree
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Chain, Constant, Label, Name, Node, Value
from statwright.views.explanation.context import (
    ExplainedValue,
    FormulaContext,
    asks_if_held,
    entry_reference,
)


class FormulaStep(Struct, kw_only=True):
    key: str
    label: str
    value: Value
    # Empty for a plain stored input.
    formula: str = ""
    # The formula with its values written in. It is itself a formula, which gives `value`.
    working: str = ""
    # The conditions that chose this branch of the formula.
    because: list[str] = []


class StepBuilder:
    """Rewrites one resolved formula as two plain ones: with names, and with values."""

    def __init__(self, context: FormulaContext) -> None:
        self._context, self._state, self._value = context, context.state, context.value
        # Each condition that was tried, and whether it held.
        self._conditions: list[tuple[Node, bool]] = []

    def step(self, subject: ExplainedValue) -> tuple[FormulaStep, list[ExplainedValue]]:
        """The step, and the values read by the branch taken and by the conditions tried."""
        taken = self._prune(subject.node)
        step = FormulaStep(key=subject.public_key, label=subject.label, value=subject.value)
        if not (isinstance(taken, resolved.Stored) and taken.key == subject.key):
            step.formula = show(self._with_names(taken))
            step.working = show(self._with_values(taken))
            step.because = [
                f"{show(self._with_names(condition))} is {str(held).lower()}"
                for condition, held in self._conditions
            ]
        read = (taken, *(condition for condition, _ in self._conditions))
        return step, self._context.values_read_by(tree.Items(read))

    @stack_safe
    def _prune(self, node: Node) -> Node:
        """The formula without the branches not taken, or the terms for absent effects."""
        match node:
            case tree.If():
                result, tried = self._context.taken_branch(node)
                self._conditions += tried
                return self._prune(result)
            case tree.Logic(operands=[own, last]) if self._context.is_effect_switch(last):
                if not self._value(last):
                    return self._prune(own)
            case tree.Logic():
                for count, operand in enumerate(node.operands, start=1):
                    if self._value(operand) == (node.operator == "or"):
                        node = tree.Logic(node.operator, node.operands[:count])
                        break
            case Chain():
                terms = [(sign, self._prune(term)) for sign, term in [("", node.first), *node.rest]]
                return self._drop_absent_effects(terms)
            case resolved.Part():
                return Name(node.keys[self._value(node.selector)])
            case resolved.Each() | resolved.Given() | tree.Where():
                return node
            case tree.Call() if FUNCTIONS[node.function].reads_dice:
                return node
        return tree.map_children(node, self._prune)

    def _drop_absent_effects(self, terms: list[tuple[str, Node]]) -> Node:
        if terms[1][0] in SUMS:
            terms[0] = ("+", terms[0][1])
            kept = [(sign, term) for sign, term in terms if not self._is_absent_effect(term)]
            terms = kept if kept and kept[0][0] == "+" else terms[:1] + kept
        return _flat_chain(terms)

    def _is_absent_effect(self, node: Node) -> bool:
        match node:
            case resolved.Adjustment():
                return not self._context.adjustment_parts(node)
            case Label(operand=Name(key=key)) if self._context.is_effect(key):
                # The sheet also holds a place for each condition that does not hold.
                return not self._value(node) and node.text not in self._active_effects
        return False

    @cached_property
    def _active_effects(self) -> set[str]:
        return {each.name for each in self._state.contributions}

    def _with_names(self, node: Node) -> Node:
        match node:
            case Label(operand=Name(key=key)) | Name(key=key) if self._context.is_effect(key):
                return Name(self._state.program.definitions[key].label.casefold())
            case resolved.Apply() if key := entry_reference(node):
                return Name(key)
            case resolved.Apply(name="has", arguments=[resolved.Each(list=owner), name]):
                return tree.Call("has", (Name(owner), self._with_names(name)))
            case tree.Logic() if asks_if_held(node):
                return self._with_names(node.operands[0])
            case resolved.Stored():
                return tree.Call("stored", (Name(node.key),))
            case resolved.Adjustment():
                bought = node.source == "net" and node.key in self._state.rules.purses
                words = {"lasting": "lasting_effects", "passing": "passing_effects"}
                words |= {each: each for each in resolved.penalty_totals_of(lasting=True)}
                return Name(
                    "purchases_and_effects" if bought else words.get(node.source, "effects")
                )
            case resolved.Local() | resolved.Field():
                return Name(node.name)
            case resolved.Part(selector=resolved.Local(name=name) | resolved.Field(name=name)):
                return Name(f"{name}.{node.part}".rstrip("."))
            case resolved.Part(selector=Name(key=key)):
                return Name(f"{key.removesuffix('.key')}.{node.part}".rstrip("."))
            case resolved.Ask():
                given = tuple((name, self._with_names(each)) for name, each in node.keywords)
                return tree.Call(node.question, (Name(node.check),), given)
            case resolved.Given():
                return tree.Call("given", (self._with_names(node.operand),))
            case resolved.Apply(name=""):
                return self._with_names(node.arguments[0])
            case resolved.Apply():
                return tree.Call(node.name, tuple(self._named_arguments(node)))
        return tree.map_children(node, self._with_names)

    def _named_arguments(self, call: resolved.Apply) -> Iterator[Node]:
        for each in call.arguments:
            if isinstance(each, resolved.Each):
                yield from (Name(each.list), self._with_names(each.body))
            else:
                yield self._with_names(each)

    def _with_values(self, node: Node) -> Node:
        match node:
            case resolved.Adjustment():
                parts = self._context.adjustment_parts(node)
                return _labelled_sum((name, amount) for name, amount, _ in parts)
            case resolved.Apply(name="sum", arguments=[resolved.Each() as each]):
                names = [fields["name"] for fields in self._state.frame.lists[each.list]]
                amounts = zip(names, self._value(each), strict=True)
                return _labelled_sum((name, amount) for name, amount in amounts if amount)
            case Name() | resolved.Stored() | resolved.Local() | resolved.Given():
                return Constant(self._value(node))
            case resolved.Apply() if any(type(each) is tree.Bound for each in tree.walk(node)):
                return tree.map_children(node, self._with_values)
            case resolved.Apply() | resolved.Ask() | resolved.Part():
                return Constant(self._value(node))
            case Chain():
                terms = [("+", node.first), *node.rest]
                return _flat_chain([(sign, self._with_values(term)) for sign, term in terms])
        return tree.map_children(node, self._with_values)


def _labelled_sum(terms: Iterable[tuple[str, Any]]) -> Node:
    labelled: list[tuple[str, Node]] = [("+", Label(Constant(n), name)) for name, n in terms]
    return _flat_chain(labelled) if labelled else Constant(0)


def _flat_chain(terms: list[tuple[str, Node]]) -> Node:
    """As it would be written by hand: `a + (b + -2 [Curse])` becomes `a + b - 2 [Curse]`."""
    rest: list[tuple[str, Node]] = []
    for sign, term in terms[1:]:
        if sign == "+" and isinstance(term, Chain) and term.rest[0][0] in SUMS:
            rest += [("+", term.first), *term.rest]
        else:
            rest.append((sign, term))
    for index, (sign, term) in enumerate(rest):
        match sign, term:
            case "+", Label(operand=Constant(value=int(amount)), text=name) if amount < 0:
                rest[index] = ("-", Label(Constant(-amount), name))
    return Chain(terms[0][1], tuple(rest)) if rest else terms[0][1]
