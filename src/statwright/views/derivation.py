"""One step of an explanation: a formula, and the same with its values written in."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from statwright.character.state import State
from statwright.language import resolved
from statwright.language.operators import SUMS
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax import tree
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Chain, Constant, Label, Name, Node, Value
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.program import FormulaEffect


class Step(Struct, kw_only=True):
    key: str
    label: str
    value: Value
    # Empty for a plain stored input.
    formula: str = ""
    # The formula with its values written in. It is itself a formula, which gives `value`.
    working: str = ""
    # The conditions that chose this branch of the formula.
    because: list[str] = []


class Reading:
    """Rewrites one resolved formula as two plain ones: with names, and with values."""

    def __init__(self, state: State, params: Any = None) -> None:
        self._state, self._params = state, params
        self._because: list[str] = []
        self.reads: list[str] = []

    def step(self, definition: Definition) -> Step:
        key = definition.label if ":" in definition.key else definition.key
        return self.worked(
            key, definition.label, self._state.values[definition.key], definition.node
        )

    def worked(self, key: str, label: str, value: Value, node: Node) -> Step:
        taken = self._taken(node)
        self.reads[:0] = resolved.keys_read(taken)
        if isinstance(taken, resolved.Stored) and taken.key == key:
            return Step(key=key, label=label, value=value)
        formula, working = show(self._named(taken)), show(self._valued(taken))
        return Step(
            key=key,
            label=label,
            value=value,
            formula=formula,
            working=working,
            because=self._because,
        )

    def _value(self, node: Node) -> Any:
        return Formula(node)(self._state.frame, self._params)

    def _taken(self, node: Node) -> Node:
        """The formula without the branches not taken, or the effects that there are none of."""
        match node:
            case tree.If():
                for condition, result in node.branches:
                    holds = self._value(condition)
                    self.reads += resolved.keys_read(condition)
                    self._because.append(f"{show(self._named(condition))} is {str(holds).lower()}")
                    if holds:
                        return self._taken(result)
                return self._taken(node.otherwise)
            case tree.Logic():
                for count, operand in enumerate(node.operands, start=1):
                    if self._value(operand) == (node.operator == "or"):
                        node = tree.Logic(node.operator, node.operands[:count])
                        break
            case Chain():
                terms = [(sign, self._taken(term)) for sign, term in [("", node.first), *node.rest]]
                return self._tidied(terms)
            case resolved.Part():
                return Name(node.keys[self._value(node.selector)])
            case resolved.Each() | resolved.Given():
                return node
        return tree.map_children(node, self._taken)

    def _tidied(self, terms: list[tuple[str, Node]]) -> Node:
        """The chain without the effects that there are none of."""
        if terms[1][0] in SUMS:
            terms[0] = ("+", terms[0][1])
            kept = [(sign, term) for sign, term in terms if not self._empty(term)]
            terms = kept if kept and kept[0][0] == "+" else terms
        return _chain(terms)

    def _empty(self, node: Node) -> bool:
        return isinstance(node, resolved.Adjustment) and not self._terms(node)

    def _terms(self, node: resolved.Adjustment) -> list[tuple[str, Any]]:
        terms = [
            (each.name, each.applied)
            for each in self._state.contributions
            if each.key == node.key and not isinstance(each.applied, FormulaEffect)
            if node.source != ("passing" if each.lasting else "lasting")
        ]
        if node.source == "net":
            terms += [
                (p.name, -p.cost) for p in self._state.purchases if p.key == node.key and p.cost
            ]
        return terms

    def _named(self, node: Node) -> Node:
        match node:
            case Label(operand=Name(key=key)) if ":" in key:
                return Name(node.text.casefold())
            case resolved.Stored():
                return tree.Call("stored", (Name(node.key),))
            case resolved.Adjustment():
                bought = node.source == "net" and node.key in self._state.rules.purses
                words = {"lasting": "lasting_effects", "passing": "passing_effects"}
                return Name(
                    "purchases_and_effects" if bought else words.get(node.source, "effects")
                )
            case resolved.Local() | resolved.Field():
                return Name(node.name)
            case resolved.Part(selector=resolved.Local(name=name) | resolved.Field(name=name)):
                return Name(f"{name}.{node.part}".rstrip("."))
            case resolved.Given():
                return tree.Call("given", (self._named(node.operand),))
            case resolved.Apply(name=""):
                return self._named(node.arguments[0])
            case resolved.Apply():
                return tree.Call(node.name, _spread(node.arguments, self._named))
        return tree.map_children(node, self._named)

    def _valued(self, node: Node) -> Node:
        match node:
            case resolved.Adjustment():
                return _sum(self._terms(node))
            case resolved.Apply(name="sum", arguments=[resolved.Each() as each]):
                names = [fields["name"] for fields in self._state.frame.lists[each.list]]
                return _sum([t for t in zip(names, self._value(each), strict=True) if t[1]])
            case (
                Name() | resolved.Stored() | resolved.Local() | resolved.Given() | resolved.Apply()
            ):
                return Constant(self._value(node))
            case Chain():
                terms = [("+", node.first), *node.rest]
                return _chain([(sign, self._valued(term)) for sign, term in terms])
        return tree.map_children(node, self._valued)


def _spread(arguments: tuple[Node, ...], change: Callable[[Node], Node]) -> tuple[Node, ...]:
    spread: list[Node] = []
    for each in arguments:
        if isinstance(each, resolved.Each):
            spread += [Name(each.list), change(each.body)]
        else:
            spread.append(change(each))
    return tuple(spread)


def _sum(terms: list[tuple[str, Any]]) -> Node:
    labelled: list[tuple[str, Node]] = [("+", Label(Constant(n), name)) for name, n in terms]
    return _chain(labelled) if terms else Constant(0)


def _chain(terms: list[tuple[str, Node]]) -> Node:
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
