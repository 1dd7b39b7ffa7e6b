"""A saved tracker keeps its name, though its bundled game may since have taken that key."""

import re

from msgspec import structs

from statwright.character.record import EffectChanges, Record
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Name, Node, map_children
from statwright.language.values import fold
from statwright.rules.ruleset import Ruleset

# How the key of such a tracker starts.
MOVED_PREFIX = "own_"


def tracker_key(name: str) -> str:
    return re.sub("[ -]", "_", fold(name))


def resolve_tracker_name(record: Record, name: str) -> str:
    """A typed name, or the key of the moved tracker that has that name."""
    if record.trackers:
        head, dot, part = name.partition(".")
        tracker = record.trackers.get(key := MOVED_PREFIX + tracker_key(head))
        if tracker and tracker_key(tracker.name) != key:
            return key + dot + part
    return name


def with_trackers_moved(ruleset: Ruleset, record: Record) -> Record:
    """Effects go with the tracker that they change or read."""
    rules = ruleset.rules(record.options)
    taken = record.trackers.keys() & rules.definitions.keys()
    if not taken or not (taken := taken & ruleset.bundled_names):
        return record

    def key(name: str) -> str:
        return MOVED_PREFIX + name if name.partition(".")[0] in taken else name

    def rename_in_formula(node: Node) -> Node:
        return Name(key(node.key)) if type(node) is Name else map_children(node, rename_in_formula)

    def changes(old: EffectChanges) -> EffectChanges:
        new = {
            key(k): v if isinstance(v, int) else show(rename_in_formula(parse(v)))
            for k, v in old.items()
        }
        return dict(sorted(new.items()))

    return structs.replace(
        record,
        trackers={key(name): each for name, each in record.trackers.items()},
        effects=tuple(structs.replace(e, changes=changes(e.changes)) for e in record.effects),
        entries=tuple(structs.replace(e, changes=changes(e.changes)) for e in record.entries),
    )
