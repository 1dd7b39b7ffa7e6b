"""Finds the named rolls and the pools that a tree mentions."""

from collections.abc import Container

from statwright.dice.odds_budget import OddsBudget
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE
from statwright.language.nesting import stack_safe
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node

# A tree may be looked through again for every value of something in it.
STEPS_PER_NODE = 20


@stack_safe
def has_pool_call(node: Node) -> bool:
    is_pool_call = type(node) is tree.Call and FUNCTIONS[node.function].reads_dice
    return is_pool_call or any(map(has_pool_call, tree.children(node)))


def is_pool(node: Node, names: Container[str], pool_names: Container[str]) -> bool:
    """Whether the node may be a pool. Those `names` that are not `pool_names` are numbers."""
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


def names_in(work: OddsBudget, node: Node, but: Node | None = None) -> set[str]:
    """The node's free names, `this` among them. The subtree `but` is skipped."""
    found: set[str] = set()
    # Each part, and the names that are given between it and the top.
    pending: list[tuple[Node, tuple[str, ...]]] = [(node, ())]
    for part, given in pending:
        if part is but or type(part) is tree.Constant:
            continue
        if type(part) is tree.Bound:
            found.update(() if part.name in given else [part.name])
        elif type(part) is tree.Where:
            for name, roll in part.rolls:
                pending.append((roll, given))
                given += (name,)
            pending.append((part.body, given))
        else:
            pending += [(child, given) for child in tree.children(part)]
            if type(part) is tree.Call and part.arguments[1:] and _takes_a_formula(part):
                pending[-1] = part.arguments[-1], (*given, tree.THIS)
    work.spend(STEPS_PER_NODE * len(pending))
    return found


def _takes_a_formula(call: tree.Call) -> bool:
    return FUNCTIONS[call.function].takes[-1] in PER_DIE
