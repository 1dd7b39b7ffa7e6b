"""Tell `sum(3d6, this * 2)`, which goes over a pool, from `sum(1d6, 1d4)`, which adds."""

from statwright.language.functions import FUNCTIONS
from statwright.language.syntax.tree import (
    THIS,
    Bound,
    Call,
    Chain,
    Constant,
    Name,
    Node,
    map_children,
    mentions_this,
    unlabelled,
)


def rewrite_sums(node: Node) -> Node:
    """With each `sum` that plainly adds written with `+`, so that every reader agrees on it."""
    node = map_children(node, rewrite_sums)
    if not (type(node) is Call and node.function == "sum" and node.arguments[1:]):
        return node
    first, *rest = node.arguments
    # A name may be a tag or a list, which only a ruleset can tell.
    if node.keywords or Name in (type(unlabelled(each)) for each in node.arguments):
        return node
    if len(rest) == 1 and (is_pool_reference(first) or is_per_die_formula(rest[0])):
        return node
    return Chain(first, tuple(("+", each) for each in rest), column=node.column)


def is_pool_reference(node: Node) -> bool:
    """Whether it is a named roll, or a pool that a function gives."""
    match unlabelled(node):
        case Call(function):
            return function in FUNCTIONS and FUNCTIONS[function].gives == "pool"
        case Bound(name):
            return name != THIS
    return False


def is_per_die_formula(node: Node) -> bool:
    if type(node) is Constant:
        return node.value is True
    return mentions_this(node)
