"""What the formulas of a fighter's rules mention."""

from collections.abc import Iterator
from functools import lru_cache

from statwright.character.record import Entry
from statwright.character.state import State
from statwright.language.resolved import Apply, Each, Field
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.tree import Constant, Node, walk
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.contents import formula_nodes
from statwright.rules.rules import Rules


def is_read(state: State, entry: Entry, fields: Params) -> bool:
    """Whether a procedure names it, as `has(traits, 'Tough')` does, or adds up a field of it."""
    wanted = entry_key(entry.name)
    for node in _in_play(state):
        if type(node) is Constant and entry_key(str(node.value)) == wanted:
            return True
        if type(node) is Apply and entry_key(node.name) == entry_key(f"{entry.list}.{entry.name}"):
            return True
        if type(node) is Each and node.list == entry.list:
            read = {each.name for each in walk(node) if type(each) is Field}
            if any(fields.get(key) for key in read - {"name", "active"}):
                return True
    return False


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
    return [node for node in nodes if type(node) in (Apply, Constant, Each)]
