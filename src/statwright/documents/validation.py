"""Check a stored character from a file as strictly as if it had been typed in."""

import shlex
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from statwright import limits
from statwright.character.effects import read_changes
from statwright.character.moved_trackers import MOVED_PREFIX, tracker_key
from statwright.character.parameters import read_stored_action
from statwright.character.record import (
    Effect,
    EffectChanges,
    Entry,
    Record,
    StoredAction,
    StoredValue,
    Tracker,
    check_count,
    to_stored,
)
from statwright.character.state import State
from statwright.errors import InputError, LimitError
from statwright.facade.character import Game
from statwright.language import types
from statwright.language.values import fold, storable
from statwright.play.durations import as_copy
from statwright.rules.model.inputs import Input, read_name, read_text
from statwright.rules.model.program import CHECKS
from statwright.rules.rules import Rules

_ROUNDS = Input(key="rounds", label="An effect's rounds", min=1)
_VALUE = Input(key="value", label="An effect's value", min=1)
_LOST = Input(key="lost", label="A tracker's points lost", min=0)


def validate_record(game: Game, record: Record) -> tuple[Record, list[str]]:
    """The record as it may be saved, and its notices. The first fault is raised.

    What the rules do not know is kept, as the campaign keeps it, and is named in a notice.
    """
    character = game.restore(check_structure(game, record))
    state = character.state
    for effect in state.record.effects:
        _check_changes(state, effect.changes, valued=effect.value is not None)
        _check_stored_action(state, effect.each_turn, complete=True)
    for entry in state.record.entries:
        # On an item from a catalogue, 0 cancels one of its changes.
        _check_changes(state, {k: each for k, each in entry.changes.items() if each}, valued=False)
    for tracker in state.record.trackers.values():
        _check_stored_action(state, tracker.refill, complete=False)
    if record.entries:
        # An entry's own formulas run only when a sheet is drawn.
        character.sheet()
    notices = character.notices
    if unknown := ", ".join(dict.fromkeys(_unknown_names(game, state))):
        notices.append(f"Kept, though {game.name} has no such thing: {unknown}.")
    if ended := ", ".join(each.name for each in record.effects if each.until):
        notices.append(f"Ended, since it waited for a turn in a fight: {ended}.")
    # Places in a turn order, and fighters' ids, belong to the campaign that they came from.
    copy = as_copy(state).record
    kept = {each.name for each in copy.effects}
    if ended := ", ".join(e.name for e in record.effects if e.hangs_on and e.name not in kept):
        notices.append(f"Ended, since it hung on an effect of another's: {ended}.")
    return copy, notices


def check_structure(game: Game, record: Record) -> Record:
    """Check and normalize the record's names, counts and types, without running any formula."""
    for what in ("options", "effects", "entries", "trackers"):
        check_count(len(getattr(record, what)), what)
    name = read_name(record.name, "A character's name")
    _check_names([record.method], "A method")
    _check_names(record.options, "An option")
    _check_names((effect.name for effect in record.effects), "An effect")
    _check_names((entry.name for entry in record.entries), "An entry")
    _check_names({entry.source for entry in record.entries} - {""}, "A catalogue's item")
    _check_names({entry.granted for entry in record.entries} - {""}, "An entry's giver")
    _check_names({entry.list for entry in record.entries}, "A list")
    tables: list[Mapping[str, StoredValue]] = [record.inputs, record.gains, record.printed]
    tables += _all_effect_changes(record)
    for table in tables + [entry.fields for entry in record.entries]:
        _check_table(table)
    for effect in record.effects:
        _check_effect(effect)
    for key, gap in record.printed.items():
        Input(key=key, label=f"The gap of '{key}'", type=types.NUMBER).read(gap)
    _check_names((tracker.name for tracker in record.trackers.values()), "A tracker")
    for key, tracker in record.trackers.items():
        _check_tracker(key, tracker)
    effects = tuple(sorted(record.effects, key=lambda effect: fold(effect.name)))
    rules = game.ruleset.rules(record.options)
    entries = tuple(_read_entry(rules, entry) for entry in record.entries)
    inputs = _read_inputs(record.inputs, rules.inputs)
    return structs.replace(record, name=name, effects=effects, inputs=inputs, entries=entries)


def _check_names(names: Iterable[str], what: str) -> None:
    seen: set[str] = set()
    for name in names:
        if read_name(name, f"{what}'s name") != name:
            raise InputError(f"{what}'s name has stray spaces: {name!r}.")
        if (key := fold(name)) in seen:
            raise InputError(f"{what} called '{name}' is there twice.")
        seen.add(key)


def _check_table(table: Mapping[str, StoredValue]) -> None:
    if len(table) > limits.RULESET_VALUES:
        raise LimitError(f"A character has at most {limits.RULESET_VALUES:,} values.")
    for key, value in table.items():
        if not key.isprintable() or len(key) > limits.NAME_LENGTH:
            raise InputError(f"{key[:40]!r} cannot be a key.")
        if isinstance(value, int):
            storable(value)
        else:
            read_text(value if isinstance(value, str) else ",".join(value), f"'{key}'")


def _check_effect(effect: Effect) -> None:
    for wanted, number in ((_ROUNDS, effect.rounds), (_VALUE, effect.value)):
        if number is not None:
            wanted.read(number)
    _check_names(filter(None, [effect.source]), "A ready-made effect")
    _check_names(filter(None, [effect.type]), "A type")
    for link in filter(None, [effect.holds, effect.hangs_on]):
        _check_names([link.name], "A linked effect")
    if effect.until and effect.rounds:
        raise InputError(f"{effect.name} lasts for some rounds or until a turn, not both.")


def _check_changes(state: State, changes: EffectChanges, *, valued: bool) -> None:
    known = {k: each for k, each in changes.items() if k in state.values or _is_check(state, k)}
    read_changes(state, known, valued=valued)


def _is_check(state: State, key: str) -> bool:
    return key.startswith(CHECKS) and key.removeprefix(CHECKS) in state.rules.checks


def _check_stored_action(
    state: State, stored_action: StoredAction | None, *, complete: bool
) -> None:
    if stored_action is None:
        return
    _check_names([stored_action.action], "An action")
    _check_table(stored_action.params)
    if stored_action.action in state.rules.actions:
        words = [
            stored_action.action,
            *(f"{key}={value}" for key, value in stored_action.params.items()),
        ]
        read_stored_action(state, shlex.join(words), complete=complete, stored=True)


def _check_tracker(key: str, tracker: Tracker) -> None:
    own = tracker_key(tracker.name)
    if key not in (own, MOVED_PREFIX + own) or not key.replace("_", "a").isalnum():
        raise InputError(f"{key[:40]!r} cannot be the key of a tracker called '{tracker.name}'.")
    storable(tracker.value)
    storable(tracker.max or 0)
    _LOST.read(tracker.lost)
    if tracker.refill and tracker.max is None:
        raise InputError(f"Only a pool refills, and {tracker.name} has no maximum.")


def _read_inputs(
    stored: Mapping[str, StoredValue], known: Mapping[str, Input]
) -> dict[str, StoredValue]:
    return {
        k: to_stored(known[k].read(value)) if k in known else value for k, value in stored.items()
    }


def _read_entry(rules: Rules, entry: Entry) -> Entry:
    if (owner := rules.lists.get(entry.list)) is None:
        return entry
    item = owner.item_of(entry.source)
    given = {"name", *entry.fields, *(item.fields if item else ())}
    for key, field in owner.fields.items():
        # An item that has left the catalogue took its fields with it, and gets a notice.
        if field.required and key not in given and (item or not entry.source):
            raise InputError(f"{entry.name}, in {entry.list}, needs '{key}'.")
    return structs.replace(entry, fields=_read_inputs(entry.fields, owner.fields))


def _all_effect_changes(record: Record) -> list[EffectChanges]:
    return [effect.changes for effect in record.effects] + [e.changes for e in record.entries]


def _unknown_names(game: Game, state: State) -> Iterator[str]:
    record, rules = state.record, state.rules
    if record.method not in rules.methods:
        yield f"method {record.method}"
    yield from (f"option {each}" for each in record.options if each not in game.ruleset.options)
    yield from (key for key in record.inputs if key not in rules.inputs)
    yield from (f"printed {key}" for key in record.printed if key not in state.program.definitions)
    for entry in record.entries:
        if owner := rules.lists.get(entry.list):
            yield from (f"{entry.list}.{key}" for key in entry.fields if key not in owner.fields)
            if entry.source and not owner.item_of(entry.source):
                yield f"item {entry.source} in {entry.list}"
        else:
            yield f"list {entry.list}"
    for changes in _all_effect_changes(record):
        for key in changes:
            if not (key in state.program.definitions or _is_check(state, key)):
                yield f"effect on {key}"
    yield from (
        f"effect {e.source}" for e in record.effects if e.source not in ("", *rules.effects)
    )
    stored_actions = [e.each_turn for e in record.effects] + [
        t.refill for t in record.trackers.values()
    ]
    yield from (f"action {d.action}" for d in stored_actions if d and d.action not in rules.actions)
