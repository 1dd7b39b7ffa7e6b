"""What other rules make of the parts of a sheet that are not its values."""

from collections.abc import Iterator
from typing import NamedTuple

from statwright.character.state import State
from statwright.language.values import show_value
from statwright.views.report import SheetChange
from statwright.views.sheet import field_text, shown
from statwright.views.sheet_model import Sheet


class _SheetText(NamedTuple):
    # What it is a part of, such as an entry, and its key there.
    owner: str
    key: str
    label: str
    text: str


def sheet_changes(before: State, old: Sheet, after: State, new: Sheet) -> list[SheetChange]:
    """In entries, effects, tables and the way that a value is printed. `compare` has the rest."""
    same = [key for key, value in before.values.items() if after.values.get(key) == value]
    was, now = (
        {(each.owner, each.key): each for each in _sheet_texts(state, sheet, same)}
        for state, sheet in ((before, old), (after, new))
    )
    # An entry that comes or goes shows in its list.
    kept = {owner for owner, _ in was} & {owner for owner, _ in now}
    changes = []
    for place, each in (was | now).items():
        first, last = (side[place].text or None if place in side else None for side in (was, now))
        if each.owner in kept and first != last:
            told = f"{each.label} {first or 'none'} → {last or 'none'}"
            changes.append(SheetChange(each.key, each.label, first, last, told))
    return changes


def _sheet_texts(state: State, sheet: Sheet, keys: list[str]) -> Iterator[_SheetText]:
    yield _SheetText("", "subtitle", "Subtitle", sheet.subtitle)
    for key in keys:
        if not (definition := state.program.definitions[key]).hidden:
            yield _SheetText("", key, definition.label, shown(state, key))
    for effect in sheet.effects:
        yield _SheetText("", f"effects.{effect.name}", f"{effect.name}:", effect.details)
    for panel in sheet.panels:
        for row, row_keys, texts in zip(panel.rows, panel.keys, panel.table, strict=False):
            for key, column, text in zip(row_keys, panel.columns, texts, strict=True):
                yield _SheetText("", key, f"{panel.label}, {row}: {column}", text)
    for each in sheet.lists:
        yield _SheetText(
            "", each.key, f"{each.label}:", ", ".join(line.name for line in each.entries)
        )
        for line in each.entries:
            yield _SheetText(line.name, "effects", f"{line.name}: Effects", line.effects)
    # The sheet hides some fields, and play reads those too.
    for entry, owner, fields in state.entries():
        for key, field in owner.fields.items():
            text = field_text(field, fields.get(key, ""))
            yield _SheetText(entry.name, key, f"{entry.name}: {field.label}", text)
        for key, value in owner.values.items():
            text = show_value(value.formula(state.frame, fields))
            yield _SheetText(entry.name, key, f"{entry.name}: {value.label}", text)
