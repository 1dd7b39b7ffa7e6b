"""Entries that come with another, as a class brings its features."""

from typing import TYPE_CHECKING

from statwright.character.record import Entry, check_count
from statwright.language.values import fold

if TYPE_CHECKING:
    from statwright.character.state import State


def entries_with_grants(state: "State") -> tuple[Entry, ...]:
    """Its entries, with those that others now grant and without those that none does."""
    due: dict[tuple[str, str], str] = {}
    granting = {(each[0].list, each[0].source): each for each in state.modifiers.granting}
    # From those that were chosen, so that two which grant each other do not keep each other.
    pending = [each for each in state.modifiers.granting if not each[0].granted]
    for entry, item, fields in pending:
        for owner, key, when in item.grants:
            if (owner, key) not in due and (when is None or when(state.frame, fields)):
                due[owner, key] = entry.name
                pending += filter(None, [granting.get((owner, key))])
    entries = [
        each for each in state.record.entries if not each.granted or (each.list, each.source) in due
    ]
    had, names = {(each.list, each.source) for each in entries}, {fold(e.name) for e in entries}
    for (owner, key), giver in due.items():
        name = state.rules.lists[owner].catalogue.label(key)
        if (owner, key) not in had and fold(name) not in names:
            names.add(fold(name))
            entries.append(Entry(owner, name, source=key, granted=giver))
    check_count(len(entries), "entries")
    return tuple(entries)
