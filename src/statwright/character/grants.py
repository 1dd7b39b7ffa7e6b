"""Entries that come with the game, an option or another entry, as a class brings features."""

from statwright.character.modifiers import SheetModifiers
from statwright.character.record import Entry, Record, check_count
from statwright.language.scalar.compiler import Frame, Params
from statwright.language.values import fold
from statwright.rules.compile.catalogue import Grant
from statwright.rules.rules import Rules


def entries_with_grants(
    rules: Rules, record: Record, modifiers: SheetModifiers, frame: Frame
) -> tuple[Entry, ...]:
    """Its entries, with those that others now grant and without those that none does."""
    due: dict[tuple[str, str], str] = {}
    granting = {
        (e.list, e.source): (e.name, item.grants, its) for e, item, its in modifiers.granting
    }
    # From those that were chosen, so that two which grant each other do not keep each other.
    pending: list[tuple[str, list[Grant], Params]] = [(by, [it], {}) for by, it in rules.grants]
    pending += [(e.name, item.grants, its) for e, item, its in modifiers.granting if not e.granted]
    for giver, grants, fields in pending:
        for owner, key, when in grants:
            if (owner, key) not in due and (when is None or when(frame, fields)):
                due[owner, key] = giver
                pending += filter(None, [granting.get((owner, key))])
    entries = [
        each for each in record.entries if not each.granted or (each.list, each.source) in due
    ]
    had, names = {(each.list, each.source) for each in entries}, {fold(e.name) for e in entries}
    for (owner, key), giver in due.items():
        name = rules.lists[owner].catalogue.label(key)
        if (owner, key) not in had and fold(name) not in names:
            names.add(fold(name))
            entries.append(Entry(owner, name, source=key, granted=giver))
    check_count(len(entries), "entries")
    return tuple(entries)
