"""Dice in an effect on a value, which keep to the same rules as a number would."""

from statwright import dice
from statwright.character.state import State
from statwright.language.resolved import Adjustment, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import (
    Bound,
    Call,
    Chain,
    Constant,
    Node,
    Where,
    map_children,
    walk,
)

_AMOUNT = "amount"


def apply_effect_formula(state: State, key: str, rolled: Node) -> Node:
    """As much of the roll as the value's `effect` formula counts."""
    target = state.program.definitions.get(key)
    if not (target and (rule := target.effect_rule)):
        return rolled
    once = sum(type(each) is Local for each in walk(rule.node)) == 1

    def substitute(node: Node) -> Node:
        if type(node) is Local:
            return rolled if once else Bound(_AMOUNT)
        return map_children(node, substitute)

    return substitute(rule.node) if once else Where(substitute(rule.node), ((_AMOUNT, rolled),))


def change_in_value(state: State, key: str, rolled: Node) -> Node:
    """How far the roll moves the value, whose formula may put a floor round its effects."""
    target = state.program.definitions.get(key)
    if not target or key not in state.values:
        return rolled

    def adds_total(node: Node) -> bool:
        if type(node) is not Chain or any(sign not in "+-" for sign, _ in node.rest):
            return _is_total(node, key)
        return any(
            adds_total(term) for sign, term in (("+", node.first), *node.rest) if sign == "+"
        )

    def substitute(node: Node) -> Node:
        if not times_added(node, key):
            return Constant(Formula(node)(state.frame))
        if adds_total(node):
            return Chain(Constant(Formula(node)(state.frame)), (("+", rolled),))
        return map_children(node, substitute)

    if times_added(target.node, key) != 1:
        return rolled
    now = state.values[key]
    moved = Chain(substitute(target.node), (("-" if now >= 0 else "+", Constant(abs(now))),))
    # Where no fall of the dice meets the floor, the report shows the dice alone.
    return rolled if dice.bounds(moved) == dice.bounds(rolled) else moved


def times_added(node: Node, key: str) -> int:
    """How often it reaches the total of that value's effects, by arithmetic and calls alone."""
    if type(node) is Chain:
        return sum(times_added(each, key) for each in (node.first, *(t for _, t in node.rest)))
    if type(node) is Call:
        return sum(times_added(each, key) for each in node.arguments)
    return _is_total(node, key)


def _is_total(node: Node, key: str) -> bool:
    return type(node) is Adjustment and (node.key, node.source) == (key, "all")
