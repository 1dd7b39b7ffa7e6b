"""Partial evaluation: work out what is known of a formula, and keep the rest as a tree."""

from collections.abc import Callable
from typing import Any

from statwright.language.resolved import ON_THE_SHEET, Apply, Field, Local, Part, Stored
from statwright.language.scalar.compiler import NO_FRAME, Asker, Formula, Frame, Params
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import (
    Constant,
    Dice,
    If,
    Label,
    Logic,
    Name,
    Node,
    map_children,
    walk,
)

Value = Callable[[Node], Any]
# Whether a node's value is still unknown.
IsUnknown = Callable[[Node], bool]

_CACHE_SIZE = 4_096
MAY_HOLD_DICE = (Name, Part, Stored, Local, Field, Apply)


def bind(formula: Formula, frame: Frame, params: Params, ask: Asker | None = None) -> Node:
    """The formula as plain dice and numbers, for the roller or the odds."""
    return _memoized(formula, _bind_values, frame, params, ask)


def with_params(formula: Formula, params: Params) -> Node:
    """The formula with its parameters written in, so that it reads only what it then needs."""
    return _memoized(formula, _inline_params, NO_FRAME, params, None)


def prune_branches(node: If | Logic, value: Value, is_unknown: IsUnknown = lambda _: False) -> Node:
    """The node without the branches and operands that the known values rule out."""
    if isinstance(node, Logic):
        for place, operand in enumerate(node.operands):
            if is_unknown(operand):
                rest = node.operands[place:]
                return node if not place else Logic(node.operator, rest) if rest[1:] else operand
            if bool(value(operand)) == (node.operator == "or"):
                return Constant(node.operator == "or")
        return Constant(node.operator == "and")
    for place, (condition, result) in enumerate(node.branches):
        if is_unknown(condition):
            return If(node.branches[place:], node.otherwise) if place else node
        if value(condition):
            return result
    return node.otherwise


def _memoized(
    formula: Formula,
    work: Callable[[Formula, Value], Node],
    frame: Frame,
    params: Params,
    ask: Asker | None,
) -> Node:
    """The same values, read in the same order, always leave the same tree.

    So the cache maps the values read so far to the part to read next, or to the finished tree.
    """
    cache, seen = formula.specialized, ()
    while type(found := cache.get(seen)) is Formula:
        seen += (found.value(frame, params, ask),)  # type: ignore[assignment]
    if isinstance(found, Node):
        return found
    if len(cache) > _CACHE_SIZE:
        cache.clear()
    # A part may roll a check, so none is worked out twice.
    read: list[Any] = []

    def value(node: Node) -> Any:
        part = cache[tuple(read)] = formula.part(node)
        read.append(seen[len(read)] if len(read) < len(seen) else part(frame, params, ask))
        return read[-1]

    tree = work(formula, value)
    cache[tuple(read)] = tree
    return tree


def _bind_values(formula: Formula, value: Value) -> Node:
    def is_unknown(node: Node) -> bool:
        return any(id(each) in formula.random for each in walk(node))

    def bound(node: Node, labelled: bool) -> Node:
        if isinstance(node, Constant):
            return node
        if not is_unknown(node):
            known = Constant(value(node))
            # `(hero)d6` is shown as 1d6.
            known = (
                Constant(int(known.value)) if type(known.value) is bool and not labelled else known
            )
            return Label(known, node.key) if labelled and isinstance(node, Name) else known
        if id(node) in formula.random and isinstance(node, MAY_HOLD_DICE):
            return parse(value(node))
        if isinstance(node, If) and (rest := prune_branches(node, value, is_unknown)) is not node:
            return bound(rest, labelled)
        inside = labelled and not isinstance(node, Dice)
        return map_children(node, lambda child: bound(child, inside))

    return bound(formula.node, True)


def _inline_params(formula: Formula, value: Value) -> Node:
    def is_unknown(node: Node) -> bool:
        return any(isinstance(each, ON_THE_SHEET) for each in walk(node))

    def kept(node: Node) -> Node:
        if isinstance(node, Constant):
            return node
        if not is_unknown(node):
            return Constant(value(node))
        if isinstance(node, Part) and not is_unknown(node.selector):
            pick = value(node.selector)
            if pick in node.keys:
                return Name(node.keys[pick])
        if (
            isinstance(node, If | Logic)
            and (rest := prune_branches(node, value, is_unknown)) is not node
        ):
            return kept(rest)
        return map_children(node, kept)

    return kept(formula.node)
