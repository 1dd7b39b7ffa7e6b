"""Refuses comparisons that are well typed, but almost certainly mistakes."""

from collections.abc import Callable

from statwright.errors import ExpressionError, did_you_mean
from statwright.language import resolved
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node
from statwright.language.types import Type


def check_compares_choice_by_key(node: tree.Compare) -> None:
    """`stat == cool` would compare two scores, where it surely asks which stat was picked."""
    match node.left, node.right:
        case resolved.Part(resolved.Local(name), "", keys), tree.Name(key) if key in keys:
            reason = f"To ask which was picked, write {name}.key {node.operator} '{key}'."
            raise ExpressionError(f"{reason} To compare numbers, write {name} + 0.", node.column)


def check_is_a_test(node: Node, typing: Callable[[Node], Type]) -> None:
    """`count(4d6, 6)` would count every die, since 6 is not 0."""
    if type(node) is tree.Compare or tree.mentions_this(node):
        return
    if typing(node).kind in ("whole", "number"):
        face = node.value if type(node) is tree.Constant else "…"
        reason = f"This must test each die. Write this == {face}, or this >= {face}."
        raise ExpressionError(reason, node.column)


def check_spelling(written: Node, other: Type) -> None:
    """Catch a comparison with a text that the other side can never be.

    A constant with no column was not written by the user, but stands for something such as
    `this.key`.
    """
    if other.choices is None or len(other.choices) < 2:
        return
    for item in written.items if isinstance(written, tree.Items) else (written,):
        if isinstance(item, tree.Constant) and item.column and item.value not in other.choices:
            text = str(item.value)
            reason = f"This is never '{text}'.{did_you_mean(text, sorted(other.choices))}"
            raise ExpressionError(reason, item.column)
