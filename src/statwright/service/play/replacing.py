"""Ask before an entry, effect or tracker takes the place of one with the same name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from statwright.character.effects import find_effect
from statwright.character.entries import find_entry
from statwright.character.trackers import tracker_key_for
from statwright.errors import InputError, UnknownNameError
from statwright.facade.character import Character
from statwright.language.values import fold, show_value
from statwright.rules.model.inputs import find_key, title
from statwright.service.request import ask, can_ask
from statwright.service.transaction import Saved

# A thing's own name, and a line about it.
_Found = tuple[str, str] | None


class Existing(NamedTuple):
    id: int
    holder: str
    name: str
    details: str


def confirm_replacing(holders: Iterable[Saved], find: Callable[[Character], _Found]) -> list[int]:
    """Those for whom the person has agreed to replace what `find` finds."""
    held = [
        Existing(saved.id, saved.character.name, *found)
        for saved in (holders if can_ask() else ())
        if (found := find(saved.character))
    ]
    if held:
        ask("replace", held)
    return [each.id for each in held]


def describe_entry(list_name: str, name: str, character: Character) -> _Found:
    old = find_entry(character.state, name)
    # One in another list is not replaced: the addition is refused.
    if old is None or old.list != find_key(list_name, character.state.rules.lists):
        return None
    [panel] = [each for each in character.sheet().lists if each.key == old.list]
    [line] = [each for each in panel.entries if each.name == old.name]
    cells = [
        f"{column} {text}" for column, text in zip(panel.columns, line.cells, strict=True) if text
    ]
    return old.name, " · ".join(filter(None, [*cells, line.effects, line.notes]))


def describe_effect(name: str, character: Character) -> _Found:
    state = character.state
    if key := find_key(name, ready := state.rules.spec.effects):
        name = ready[key].label or title(key)
    old = find_effect(state, name)
    lines = (each for each in character.effects if old and fold(each.name) == fold(old.name))
    return next(((each.name, each.details) for each in lines), None)


def describe_tracker(name: str, character: Character) -> _Found:
    key = tracker_key_for(character.record, name)
    if (old := character.record.trackers.get(key)) is None:
        return None
    keys = [key] if old.max is None else [key, f"{key}.max"]
    return old.name, " of ".join(show_value(character[each]) for each in keys)


def require_tracker(holders: Iterable[Saved], name: str, *, changing: bool) -> None:
    """A form that sets no number starts no tracker. If it is `changing` one, it is stale."""
    for saved in holders:
        if describe_tracker(name, saved.character) is None:
            if changing:
                raise no_longer_has(saved.character, title(name))
            raise InputError("Give it a value, or a maximum.", key="value")


def no_longer_has(character: Character, name: str) -> UnknownNameError:
    return UnknownNameError(f"{character.name} no longer has {name}.")
