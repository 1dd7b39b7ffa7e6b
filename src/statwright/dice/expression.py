"""Takes in an expression, and refuses what cannot be rolled whatever the dice show."""

import re
from typing import Literal, TypeAlias

from statwright.errors import ExpressionError, hint
from statwright.language.operators import FUNCTIONS
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Items,
    Label,
    Logic,
    Name,
    Node,
    Unary,
    Value,
    walk,
)

Expression: TypeAlias = str | Node
_Kind: TypeAlias = Literal["a number", "text", "a list"]

_RESPELLINGS = (
    (r"(d[0-9]+)_?adv\w*", r"2\1kh1"),
    (r"(d[0-9]+)_?dis\w*", r"2\1kl1"),
    (r"adv(antage)?", "2d20kh1"),
    (r"dis(adv(antage)?)?", "2d20kl1"),
    (r"(?:die|dice|w)([0-9]+)", r"d\1"),
    (r"d|die|dice", "d6"),
    (r"(d[0-9]+)[a-z]\w*", r"\1"),
    (r"([a-z_.]+)(d[0-9]+)", r"(\1)\2"),
)


def read(expression: Expression) -> Node:
    """A tree with no names, no unknown functions and no arithmetic on text."""
    if not isinstance(expression, (str, Node)):
        raise ExpressionError(f"Dice are written as text, such as '3d6', not {expression!r}.")
    tree = parse(expression) if isinstance(expression, str) else expression
    _require("a number", tree, _kind(tree))
    return tree


def located(error: ExpressionError, expression: Expression) -> ExpressionError:
    """The error, now able to point into the text that it is about."""
    if isinstance(expression, str):
        error.text = expression
    return error


def parameters(dice: Dice) -> list[Node]:
    """The count, the sides and what each modifier takes, in the order written."""
    found = [dice.count] if type(dice.sides) is tuple else [dice.count, dice.sides]
    for modifier in dice.modifiers:
        if taken := modifier.selector.face if modifier.selector else modifier.amount:
            found.append(taken)
    return found  # type: ignore[return-value]


def explodes(tree: Node) -> bool:
    terms = (node for node in walk(tree) if isinstance(node, Dice))
    return any(modifier.kind in ("!", "!!") for term in terms for modifier in term.modifiers)


def unlabelled(node: Node) -> Node:
    while type(node) is Label:
        node = node.operand
    return node


def _kind(node: Node) -> _Kind:
    kind: _Kind = "a number"
    operands: list[Node] | tuple[Node, ...]
    if type(node) is Constant:
        return _kind_of_value(node.value)
    if type(node) is Dice:
        operands = parameters(node)
    elif type(node) is Chain:
        operands = [node.first, *[operand for _, operand in node.rest]]
    elif type(node) is Label:
        return _kind(node.operand)
    elif type(node) is Unary:
        operands = [node.operand]
    elif type(node) is Logic:
        operands = node.operands
    elif type(node) is Call:
        _check_call(node)
        operands = node.arguments
    elif type(node) is Compare and node.operator in ("==", "!=", "in"):
        left = _kind(node.left)
        _require("a list" if node.operator == "in" else left, node.right, _kind(node.right))
        operands = []
    elif type(node) is Compare:
        operands = [node.left, node.right]
    elif type(node) is If:
        kind, operands = _kind(node.otherwise), [condition for condition, _ in node.branches]
        for _, result in node.branches:
            _require(kind, result, _kind(result))
    elif type(node) is Items:
        kind, operands = "a list", []
        for item in node.items:
            _kind(item)
    else:
        assert type(node) is Name, f"{type(node).__name__} is not part of the written language"
        raise ExpressionError(
            _about_name(node.key), node.column, kind="missing", missing=("character",)
        )
    for operand in operands:
        if type(operand) is not Constant or type(operand.value) is not int:
            _require("a number", operand, _kind(operand))
    return kind


def _kind_of_value(value: Value) -> _Kind:
    if isinstance(value, str):
        return "text"
    return "a list" if isinstance(value, tuple) else "a number"


def _require(wanted: _Kind, node: Node, found: _Kind) -> None:
    if found != wanted:
        raise ExpressionError(f"Expected {wanted} here, but this is {found}.", node.column)


def _check_call(call: Call) -> None:
    name, given = call.function, len(call.arguments)
    function = FUNCTIONS.get(name)
    if function is None:
        reason = f"Dice have no function called '{name}'.{hint(name, FUNCTIONS)}"
    elif call.keywords:
        reason = f"'{name}' takes no named arguments. To compare, write '=='."
    elif function.fewest <= given <= (function.most or given):
        return
    elif function.most:
        reason = f"'{name}' takes one number, not {given}."
    else:
        keep = "kh1" if name == "max" else "kl1"
        reason = f"'{name}' takes two numbers or more. For one die of several, write 2d20{keep}."
    raise ExpressionError(reason, call.column)


def _about_name(key: str) -> str:
    reason = f"'{key}' is not dice. A name needs a character to take its value from."
    for pattern, dice in _RESPELLINGS:
        if found := re.fullmatch(pattern, key):
            return f"{reason} Did you mean {found.expand(dice)}?"
    return reason
