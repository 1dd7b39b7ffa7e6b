"""What a tree says about its named rolls, before anything is worked out."""

from collections.abc import Container

from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE
from statwright.language.nesting import any_depth
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node


def is_reading(node: Node) -> bool:
    return type(node) is tree.Call and FUNCTIONS[node.function].reads_dice


@any_depth
def has_reading(node: Node) -> bool:
    return is_reading(node) or any(map(has_reading, tree.children(node)))


def is_pool(node: Node, names: Container[str], pool_names: Container[str]) -> bool:
    """Whether it may be several dice. Of the `names`, only the `pool_names` may."""
    match node := tree.unlabelled(node):
        case tree.Dice():
            return not tree.counts_successes(node)
        case tree.Call(function):
            return FUNCTIONS[function].gives == "pool"
        case tree.Bound(name):
            return name in pool_names or name not in names
        case tree.If(branches, otherwise):
            results = [otherwise, *(result for _, result in branches)]
            return any(is_pool(each, names, pool_names) for each in results)
        case tree.Where(body):
            return is_pool(body, (), ())
    return False


@any_depth
def names_in(node: Node, but: Node | None = None) -> set[str]:
    """The names that it takes from outside, `this` among them, `but` for those in that part."""
    if node is but or type(node) is tree.Constant:
        return set()
    if type(node) is tree.Bound:
        return {node.name}
    if type(node) is tree.Where:
        names = names_in(node.body, but)
        for name, roll in reversed(node.rolls):
            names = (names - {name}) | names_in(roll, but)
        return names
    parts = [names_in(child, but) for child in tree.children(node)]
    if type(node) is tree.Call and parts[1:] and FUNCTIONS[node.function].takes[-1] in PER_DIE:
        parts[-1].discard(tree.THIS)
    return set().union(*parts)
