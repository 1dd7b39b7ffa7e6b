"""Word a change to one character from the stored fields that it moved: `took off Belt`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from statwright.language.values import fold, show_value
from statwright.phrases import join_words, upper_first
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import GEAR
from statwright.views.history.step_kind import ChangedRecord, FieldEdit

_MOST_FIELDS = 4


def copy_words(touched: ChangedRecord, _fields: Mapping[str, Any]) -> str:
    return "was kept in the bestiary" if touched.kind == "creature" else "was copied in"


def rename_words(touched: ChangedRecord, _fields: Mapping[str, Any]) -> str | None:
    return next((f"was renamed from {e.old}" for e in touched.edits if e.path == ("name",)), None)


def edit_words(touched: ChangedRecord, _fields: Mapping[str, Any]) -> str:
    notes = all(edit.path == ("inputs", "notes") for edit in touched.edits)
    return "had their notes changed" if notes else "was edited"


def always_words(_touched: ChangedRecord, fields: Mapping[str, Any]) -> str:
    return "chose to react without being asked" if fields["always"] else "chose to be asked again"


def _word_list_change(
    section: str,
    word: Callable[[str, Sequence[FieldEdit], Mapping[str, Any]], str],
    touched: ChangedRecord,
    fields: Mapping[str, Any],
) -> str | None:
    """The words for the effect, entry or tracker that the step named."""
    own = [edit for edit in touched.edits if edit.path[0] == section and len(edit.path) > 1]
    if not own:
        return None
    # An entry may bring or take others with it.
    asked = fold(str(fields.get("name", "")))
    key = next((edit.path[1] for edit in own if edit.path[1] == asked), own[0].path[1])
    own = [edit for edit in own if edit.path[1] == key]
    first = own[0]
    whole = first.new or first.old if len(first.path) == 2 else None
    typed = str(fields.get("name") or first.path[1])
    name = whole["name"] if whole else upper_first(typed)
    return word(name, own, fields)


def _word_effect(name: str, edits: Sequence[FieldEdit], fields: Mapping[str, Any]) -> str:
    path, _, new = edits[0]
    if len(path) > 2:
        return f"had the effect {name} changed"
    if new is None:
        return f"lost the effect {name}"
    value, rounds = new.get("value"), new.get("rounds")
    words = f"gained the effect {name}" + f" {value}" * (value is not None)
    return f"{words} for {rounds} round{'s' * (rounds != 1)}" if rounds else words


def _word_entry(name: str, edits: Sequence[FieldEdit], fields: Mapping[str, Any]) -> str:
    path, _, new = edits[0]
    if len(path) == 2:
        return f"added {name} to {title(new['list']).title()}" if new else f"dropped {name}"
    if [edit.path[2:] for edit in edits] == [("fields", "active")]:
        worn = str(fields.get("list", "")).lower() == GEAR
        off, on = ("took off", "put on") if worn else ("switched off", "switched on")
        return f"{off if new is False else on} {name}"
    moved = dict.fromkeys(map(_word_field, edits))
    return f"changed {name} ({join_words(list(moved)[:_MOST_FIELDS])})"


def _word_field(edit: FieldEdit) -> str:
    if edit.path[2] != "fields":
        return "effects" if edit.path[2] == "changes" else edit.path[2]
    label = title(edit.path[-1]).lower()
    return f"{label} {show_value(edit.new)}" if isinstance(edit.new, int) else label


def _word_tracker(name: str, edits: Sequence[FieldEdit], fields: Mapping[str, Any]) -> str:
    path, old, new = edits[0]
    if len(path) == 2:
        return f"{'stopped' if new is None else 'began'} tracking {name}"
    if edits[1:] or path[2] not in ("value", "lost"):
        return f"changed {name}"
    gain = ((new or 0) - (old or 0)) * (-1 if path[2] == "lost" else 1)
    return f"{'gained' if gain > 0 else 'lost'} {abs(gain)} {name}"


effect_words = partial(_word_list_change, "effects", _word_effect)
entry_words = partial(_word_list_change, "entries", _word_entry)
tracker_words = partial(_word_list_change, "trackers", _word_tracker)
