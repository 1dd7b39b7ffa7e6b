"""A list's entries in one cell, such as `Shield; Javelin {"quantity": 4}`.

The braces hold an entry's own fields. What else is stored of it has a dot before its name.
Trackers are written alike: `Arrows {"max": 20, "lost": 3}`.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec

from statwright.character.moved_trackers import tracker_key
from statwright.character.record import Entry, Tracker
from statwright.character.state import State
from statwright.decoding import converted
from statwright.documents.quotes import shorten
from statwright.errors import InputError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.compile.lists import EntryList
from statwright.rules.rules import Rules

# An empty cell says nothing about a list, so this says that it is empty.
EMPTY_LIST = "none"
TRACKERS_COLUMN = "trackers"

_NAME = re.compile(r'[\s;]*+(?:("(?:[^"\\]|\\.)*+")|([^;{"\n][^;{\n]*+))?[ \t]*+')


@lru_cache(maxsize=8)
def lists_by_label_input(rules: Rules) -> dict[str, EntryList]:
    """Each closed list, by the text input that may name one of its items: `class` for `classes`."""
    return {
        key: owner
        for owner in rules.lists.values()
        for key in (owner.key.removesuffix("s"), owner.key.removesuffix("es"))
        if owner.closed and key in rules.inputs and rules.inputs[key].type.kind == "text"
    }


def catalogue_entry(owner: EntryList, name: str) -> Entry | None:
    key = owner.catalogue.find(name)
    return Entry(owner.key, owner.catalogue.label(key), source=key) if key else None


def list_cells(state: State) -> dict[str, str]:
    """The cell of each list that has entries. A lone item goes in a cell such as `class`."""
    written: dict[str, list[str]] = {}
    for entry in state.record.entries:
        if (owner := state.rules.lists.get(entry.list)) and (text := _format_entry(owner, entry)):
            written.setdefault(owner.key, []).append(text)
    cells = {key: "; ".join(texts) for key, texts in written.items()}
    for key, owner in lists_by_label_input(state.rules).items():
        label, cell = str(state.frame.stored.get(key, "")), cells.get(owner.key, "")
        if not label and catalogue_entry(owner, cell) in state.record.entries:
            cells[key] = cells.pop(owner.key)
        elif not cell and catalogue_entry(owner, label):
            cells[owner.key] = EMPTY_LIST
    if trackers := msgspec.to_builtins(list(state.record.trackers.values())):
        cells[TRACKERS_COLUMN] = "; ".join(
            _format_item(each.pop("name"), each) for each in trackers
        )
    return cells


def _format_entry(owner: EntryList, entry: Entry) -> str:
    """Empty for one that will be granted again just as it is."""
    stored = msgspec.to_builtins(entry) | {"source": entry.source}
    details = stored.pop("fields", {})
    implied = _default_entry_fields(owner, entry.name)
    details |= {f".{key}": value for key, value in stored.items() if implied.get(key) != value}
    return "" if details.keys() == {".granted"} else _format_item(entry.name, details)


def _format_item(name: str, details: dict[str, Any]) -> str:
    if re.search('[;{"]', name) or fold(name) == EMPTY_LIST:
        name = json.dumps(name, ensure_ascii=False)
    return f"{name} {json.dumps(details, ensure_ascii=False)}" if details else name


def _default_entry_fields(owner: EntryList, name: str) -> dict[str, Any]:
    return {"list": owner.key, "name": name, "source": owner.catalogue.find(name) or ""}


def read_entries(owner: EntryList, cell: str) -> Iterator[Entry]:
    for name, details in _parse_items(cell):
        stored = {key[1:]: value for key, value in details.items() if key.startswith(".")}
        stored["fields"] = {key: value for key, value in details.items() if key[:1] != "."}
        entry = converted(_default_entry_fields(owner, name) | stored, Entry)
        if owner.closed and not entry.source:
            known = map(owner.catalogue.label, owner.catalogue)
            raise UnknownNameError.among(f"item in {owner.label}", shorten(name), known)
        yield entry


def read_trackers(cell: str) -> dict[str, Tracker]:
    parts = _parse_items(cell)
    return {tracker_key(name): converted(more | {"name": name}, Tracker) for name, more in parts}


def _parse_items(cell: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if fold(cell) == EMPTY_LIST:
        return
    decoder, at = json.JSONDecoder(parse_float=str), 0
    while (found := _NAME.match(cell, at)) and (any(found.groups()) or found.end() < len(cell)):
        try:
            name = found[2].strip() if found[2] else json.loads(found[1] or "")
            details, at = dict[str, Any](), found.end()
            if cell.startswith("{", at):
                details, at = decoder.raw_decode(cell, at)
        except (ValueError, RecursionError):
            raise InputError(
                f"'{shorten(found[0].strip() + cell[found.end() :])}' is not a name with"
                ' its fields, such as Arrow {"quantity": 20}.'
            ) from None
        yield name, details
