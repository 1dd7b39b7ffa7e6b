"""What the formulas of a fighter's rules mention."""

from collections.abc import Iterator
from functools import lru_cache

from statwright.character.state import State
from statwright.language.resolved import Apply, Ask
from statwright.language.syntax.tree import Constant, Node, walk
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.contents import formula_nodes
from statwright.rules.model.procedures import Action
from statwright.rules.model.reads import NameOf
from statwright.rules.rules import Rules


def reads_names(state: State) -> bool:
    """Whether what happens can turn on what a character is called."""
    return any(type(node) is Apply and type(node.function) is NameOf for node in _in_play(state))


def mentions_entry(state: State, owner: str, name: str) -> bool:
    """As `has(traits, 'Tough')` and `traits.tough.rank` do."""
    sheet = (
        tree for each in state.rules.definitions.values() for tree in (each.node, each.present)
    )
    wanted = entry_key(name)
    for node in (*_in_play(state), *(n for tree in sheet if tree for n in walk(tree))):
        if type(node) is Constant and entry_key(str(node.value)) == wanted:
            return True
        if type(node) is Apply and entry_key(node.name) == entry_key(f"{owner}.{name}"):
            return True
    return False


def checks_rolled(action: Action) -> list[str]:
    asks = (
        node for node in formula_nodes(action) if type(node) is Ask and node.question != "chance"
    )
    return list(dict.fromkeys(each.check for each in asks))


def _in_play(state: State) -> Iterator[Node]:
    yield from _in_procedures(state.rules)
    for entry, owner, _ in state.entries():
        if entry.source in owner.catalogue:
            yield from formula_nodes(owner.catalogue.actions(entry.source))


@lru_cache(maxsize=8)
def _in_procedures(rules: Rules) -> list[Node]:
    nodes = formula_nodes(
        [rules.actions, rules.checks, rules.effects, rules.fight, rules.triggers.held]
    )
    return [node for node in nodes if type(node) in (Apply, Constant)]
