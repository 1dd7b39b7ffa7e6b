"""Finds the named rolls and the pools that a tree mentions."""

from collections.abc import Container, Mapping

from statwright.dice.odds_budget import OddsBudget
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node

# A tree may be looked through again for every value of something in it.
STEPS_PER_NODE = 20


def reads_pools(node: Node) -> bool:
    calls = (each for each in tree.walk(node) if type(each) is tree.Call)
    return any(FUNCTIONS[each.function].reads_dice for each in calls)


def throws_dice(node: Node) -> bool:
    """Whether the node itself does, whatever is under it."""
    return type(node) is tree.Dice or (type(node) is tree.Call and FUNCTIONS[node.function].throws)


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
        elif type(part) is tree.Call:
            is_per_die = FUNCTIONS[part.function].is_per_die
            for place, child in enumerate(part.arguments):
                pending.append((child, (*given, tree.THIS) if is_per_die(place) else given))
        else:
            pending += [(child, given) for child in tree.children(part)]
    work.spend(STEPS_PER_NODE * len(pending))
    return found


def is_only_added(work: OddsBudget, name: str, node: Node) -> bool:
    """Whether only the total of that name can matter."""
    pools: list[Node] = []
    for each in tree.walk(node):
        work.spend(STEPS_PER_NODE)
        if type(each) is tree.Call:
            wanted = FUNCTIONS[each.function].wants(len(each.arguments))
            pools += [a for a, kind in zip(each.arguments, wanted, strict=True) if kind in POOLS]
        elif type(each) is tree.Where:
            pools += [roll for _, roll in each.rolls]
    for each in pools:
        match tree.unlabelled(each):
            case tree.Bound(mentioned) if mentioned == name:
                return False
            case tree.If(branches, otherwise):
                pools += [otherwise, *(result for _, result in branches)]
            case tree.Where(body):
                pools.append(body)
    return True


def written_out(work: OddsBudget, rolls: Mapping[str, Node], body: Node) -> Node | None:
    """The body with each roll in place of its name, if each is read just once, whatever falls."""
    unread, pending = set(rolls), [(each, True) for each in (body, *rolls.values())]
    for node, is_certain in pending:
        work.spend(STEPS_PER_NODE)
        if type(node) is tree.Bound and node.name in rolls:
            if node.name not in unread or not is_certain:
                return None
            unread.remove(node.name)
        elif type(node) is tree.Where:
            return None
        elif type(node) is tree.Call:
            wanted = FUNCTIONS[node.function].wants(len(node.arguments))
            is_certain &= node.function != "showing"
            for argument, kind in zip(node.arguments, wanted, strict=True):
                pending.append((argument, is_certain and kind not in PER_DIE))
        elif type(node) is not tree.Constant:
            is_certain &= type(node) not in (tree.If, tree.Logic)
            pending += [(child, is_certain) for child in tree.children(node)]

    def written(node: Node) -> Node:
        while type(node) is tree.Bound and node.name in rolls:
            node = rolls[node.name]
        return node if type(node) is tree.Constant else tree.map_children(node, written)

    return None if unread else written(body)
