"""Make a game's entries of what was read in a stat block."""

from statwright.character.entries import find_entry, find_list, with_entry
from statwright.character.state import State
from statwright.documents.mapping.prose import FoundEntry, Reading
from statwright.documents.quotes import shorten
from statwright.errors import InputError
from statwright.rules.model.reserved import NOTES

_QUOTED = 200


def with_found_entries(state: State, reading: Reading, notices: list[str]) -> State:
    """One whose figures the game cannot take is kept as its words."""
    for found in reading.entries:
        try:
            state = _with_entry(state, found)
        except InputError:
            found.list, found.item, found.inherited = reading.unread_list, "", {}
            found.fields = {NOTES: found.text}
            state = _with_entry(state, found)
        if unread := found.fields.get(NOTES):
            notices.append(
                f"Not understood in {found.name}, and kept as a note: {shorten(unread, _QUOTED)}"
            )
    return state


def _with_entry(state: State, found: FoundEntry) -> State:
    """A name that is taken gets its section in brackets, and then a number."""
    owner, stem = find_list(state.rules, found.list), found.name
    item = owner.catalogue.find(found.item) if found.item else None
    if item and found.item == stem:
        stem = owner.catalogue.label(item)
    name, number = stem, 1
    while find_entry(state, name):
        name = f"{stem} ({found.section.replace('_', ' ') if number == 1 else number})"
        number += 1
    inherited = {k.removeprefix(f"{owner.key}."): v for k, v in found.inherited.items()}
    fields = {k: v for k, v in inherited.items() if k in owner.fields} | found.fields
    return with_entry(state, owner.key, name, fields, item or "")
