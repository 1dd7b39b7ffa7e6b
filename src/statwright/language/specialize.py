"""Specialize a formula to known parameters, so that it reads only what it then needs."""

from contextlib import suppress

from statwright.errors import StatwrightError
from statwright.language.resolved import Adjustment, Ask, Each, Field, Given, Local, Part, Stored
from statwright.language.scalar.compiler import NO_FRAME, Formula, Params
from statwright.language.syntax.tree import (
    Constant,
    Dice,
    If,
    Logic,
    Name,
    Node,
    map_children,
    walk,
)

_VARYING = (Name, Part, Stored, Adjustment, Local, Field, Each, Ask, Dice)


def specialize(node: Node, params: Params) -> Node:
    """The same formula with these parameters written in and whatever they decide worked out."""
    match node:
        case Local() if node.name in params:
            return Constant(params[node.name])
        case Given(operand=Local(name=name)):
            return Constant(name in params)
        case Constant():
            return node
    node = map_children(node, lambda child: specialize(child, params))
    match node:
        case Part(selector=Constant(value=str(pick))) if pick in node.keys:
            return Name(node.keys[pick])
        case Logic() if Constant(node.operator == "or") in map(_bare, node.operands):
            return Constant(node.operator == "or")
        case If():
            node = _pruned(node)
    if not any(isinstance(each, _VARYING) for each in walk(node)):
        # What fails here may sit in a branch that is never taken.
        with suppress(StatwrightError):
            return Constant(Formula(node)(NO_FRAME))
    return node


def _bare(node: Node) -> Node | None:
    return Constant(node.value) if isinstance(node, Constant) else None


def _pruned(node: If) -> Node:
    branches, otherwise = [], node.otherwise
    for condition, result in node.branches:
        if not isinstance(condition, Constant):
            branches.append((condition, result))
        elif condition.value:
            otherwise = result
            break
    return If(tuple(branches), otherwise) if branches else otherwise
