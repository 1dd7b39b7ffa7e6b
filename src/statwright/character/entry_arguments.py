"""An entry that a procedure takes as a parameter."""

from collections.abc import Iterator
from typing import NamedTuple

from statwright.character.state import State
from statwright.errors import RefusedError, did_you_mean
from statwright.language.scalar.compiler import Frame, Params
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.inputs import TRACKERS, Input
from statwright.rules.model.reserved import QUANTITY


class EntryArgument(NamedTuple):
    """A snapshot of an entry, with its holder's sheet."""

    list: str
    name: str
    fields: Params
    frame: Frame
    # Its holder's id, once it is in a scene.
    holder: int | None = None

    def refreshed(self, state: State, holder: int) -> "EntryArgument":
        """The entry as it is in this state. A dropped one keeps the fields that it had."""
        found = (fields for entry, _, fields in state.entries() if entry.name == self.name)
        if self.list == TRACKERS:
            found = (each.fields for each in _trackers(state) if each.name == self.name)
        return EntryArgument(self.list, self.name, next(found, self.fields), state.frame, holder)


def usable_entries(state: State, wanted: Input) -> Iterator[EntryArgument]:
    """The character's entries that can fill this parameter."""
    if TRACKERS in wanted.lists:
        yield from _trackers(state)
    for entry, owner, fields in state.entries():
        if owner.key in wanted.lists and fields.get(QUANTITY, 1):
            if wanted.without_actions and (item := owner.item_of(entry.source)) and item.acts:
                continue
            test = wanted.lists[owner.key]
            if test is None or test(state.frame, fields):
                yield EntryArgument(owner.key, entry.name, fields, state.frame)


def _trackers(state: State) -> Iterator[EntryArgument]:
    for key, tracker in state.trackers.items():
        numbers = {"value": state.values[key], "max": state.values.get(f"{key}.max", 0)}
        yield EntryArgument(TRACKERS, tracker.name, {"name": tracker.name, **numbers}, state.frame)


def is_untrained(state: State, wanted: Input, name: object) -> bool:
    """Whether they must do without this entry: they lack it, and one that they have names it."""
    if not (wanted.otherwise and isinstance(name, str)):
        return False
    named = [
        str(fields.get(key, ""))
        for _, owner, fields in state.entries()
        for key, field in owner.fields.items()
        if field.entry_of and field.entry_of in wanted.lists
    ]
    if not named:
        return False
    held = (each.name for each in usable_entries(state, wanted))
    return entry_key(name) in set(map(entry_key, named)).difference(map(entry_key, held))


def find_usable_entry(state: State, wanted: Input, name: str) -> EntryArgument:
    fitting, key = list(usable_entries(state, wanted)), None
    for each in fitting:
        if each.name == name or entry_key(each.name) == (key := key or entry_key(name)):
            return each
    who = state.record.name
    message = f"{who} has no {'tracker called ' * (TRACKERS in wanted.lists)}{name}."
    for entry, owner, fields in state.entries():
        if entry_key(entry.name) == entry_key(name):
            message = f"{who}'s {entry.name} cannot be used for that."
            test = wanted.lists.get(owner.key)
            if lacks := test and sorted(test.locals_read - fields.keys()):
                message += f" It has no '{lacks[0]}'."
            if not fields.get(QUANTITY, 1):
                message = f"{who} has no {entry.name} left."
    advice = did_you_mean(name, [each.name for each in fitting])
    raise RefusedError(message + advice, key=wanted.key, who=who)
