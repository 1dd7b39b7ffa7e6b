"""Parses an expression and checks its types, before any dice are rolled."""

import re
from typing import NoReturn, TypeAlias

from statwright.errors import ExpressionError
from statwright.language.checker import TypeChecker
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import THIS, Dice, Name, Node, map_children, walk
from statwright.language.types import Type

Expression: TypeAlias = str | Node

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


class _NoNamesChecker(TypeChecker):
    def _name(self, node: Name) -> NoReturn:
        if node.key == THIS:
            reason = "'this' stands for each die in turn, as in count(5d10, this >= 7)."
            raise ExpressionError(reason, node.column)
        raise ExpressionError(
            _unknown_name_message(node.key), node.column, kind="missing", missing=("character",)
        )


def tree_of(expression: Expression, is_typed: bool = False) -> Node:
    if isinstance(expression, str):
        return parse(expression, is_typed)
    if not isinstance(expression, Node):
        raise ExpressionError(f"Dice are written as text, such as '3d6', not {expression!r}.")
    return expression


def parse_and_check(expression: Expression, is_typed: bool = False) -> tuple[Node, Type]:
    """The tree and the type of its result. It may use only the names that its `where` gives."""
    tree = tree_of(expression, is_typed)
    return tree, _NoNamesChecker({}, rolls=True).type(tree)


def parse_for_odds(expression: Expression, is_typed: bool = False) -> tuple[Node, Type]:
    """The solver knows a node by its identity, so a given tree is copied to share no node."""
    tree, result = parse_and_check(expression, is_typed)
    return _copy_tree(tree) if tree is expression else tree, result


def _copy_tree(node: Node) -> Node:
    return map_children(node, _copy_tree)


def list_result_error(tree: Node) -> ExpressionError:
    reason = "This is a list, where one result is needed. For several dice, write pool(1d8, 1d6)."
    return ExpressionError(reason, tree.column)


def division_by_zero_error(divisor: Node) -> ExpressionError:
    return ExpressionError("This can be 0, and nothing can be divided by 0.", divisor.column)


def with_source_text(error: ExpressionError, expression: Expression) -> ExpressionError:
    """The error, with the text that its column points into."""
    if isinstance(expression, str):
        error.text = expression
    return error


def explodes(tree: Node) -> bool:
    terms = (node for node in walk(tree) if isinstance(node, Dice))
    return any(modifier.kind in ("!", "!!") for term in terms for modifier in term.modifiers)


def _unknown_name_message(key: str) -> str:
    reason = f"'{key}' is not dice. A name needs a character to take its value from."
    for pattern, dice in _RESPELLINGS:
        if found := re.fullmatch(pattern, key):
            return f"{reason} Did you mean {found.expand(dice)}?"
    return reason
