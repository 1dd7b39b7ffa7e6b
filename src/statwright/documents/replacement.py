"""Lay a roster's character over the one that it replaces, keeping what a roster cannot carry."""

from collections.abc import Set

from msgspec import structs

from statwright.character.build.inputs import input_change
from statwright.character.build.legality import review
from statwright.character.record import Record, StoredValue
from statwright.character.state import State
from statwright.facade.character import Character
from statwright.facade.game import Game
from statwright.language.values import fold


def merged(game: Game, new: Record, filled: Set[str], old: Record) -> tuple[Record, list[str]]:
    """The record to save, and what was kept. `filled` are the keys and lists that the file has."""
    if old.ruleset != new.ruleset:
        lost = _parts(old)
        return new, [f"The game is another, so these are lost: {lost}."] if lost else []
    if old.method == new.method and not _parts(old):
        return new, []
    names = {fold(entry.name) for entry in new.entries}
    entries = tuple(e for e in old.entries if e.list not in filled and fold(e.name) not in names)
    kept = structs.replace(new, effects=old.effects, entries=entries, trackers=old.trackers)
    notices = (
        [f"Kept, since the file cannot carry them: {parts}."] if (parts := _parts(kept)) else []
    )
    arrived = game.restore(new).state
    kept = structs.replace(kept, inputs=_of_absent_pools(arrived, old) | kept.inputs)
    state = game.restore(structs.replace(kept, entries=entries + new.entries)).state
    state = _with_points_left(state.with_grants(), arrived, filled)
    if _same(Character(game, state), game.restore(old)):
        # A roster adds gains to scores, so even an equal one would lose how they were built.
        return old, notices
    if state.rules.methods[new.method].play and old.method in state.rules.methods:
        built = state.replace(method=old.method)
        if not review(built).problems:
            return built.record, notices
        notices.append(f"Now '{new.method}', since the build does not fit '{old.method}'.")
    return state.record, notices


def _of_absent_pools(arrived: State, old: Record) -> dict[str, StoredValue]:
    """What was spent of the pools that only the kept entries bring."""
    names = arrived.rules.names
    keys = (
        key for stat in names.by_when - arrived.values.keys() for key in names.stat_inputs[stat]
    )
    return {key: old.inputs[key] for key in keys if key in old.inputs}


def _with_points_left(state: State, arrived: State, filled: Set[str]) -> State:
    """A roster's points are those left after purchases, so kept entries are not paid for twice."""
    for key in filled & {purchase.key for purchase in state.purchases}:
        definition = state.definition(key)
        if definition.is_settable:
            change = input_change(state.unaffected(), definition, arrived.unaffected().values[key])
            state = state.storing(dict([change]))
    return state


def _same(new: Character, old: Character) -> bool:
    fields = ("name", "options", "entries")
    alike = all(getattr(new.record, each) == getattr(old.record, each) for each in fields)
    return alike and new.typed() == old.typed()


def _parts(record: Record) -> str:
    lists = dict.fromkeys(entry.list for entry in record.entries)
    return ", ".join([*lists, *(each for each in ("effects", "trackers") if getattr(record, each))])
