"""Numbers and pools of the player's own, which the ruleset lacks."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import structs

from statwright.character.dice_source import DiceSource
from statwright.character.moved_trackers import resolve_tracker_name, tracker_key
from statwright.character.parameters import read_stored_action, read_value, resolve_param_names
from statwright.character.record import Effect, Entry, Record, StoredAction, Tracker, check_count
from statwright.character.state import State
from statwright.errors import ConflictError, InputError, RefusedError, UnknownNameError, blame_field
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Name, walk
from statwright.language.values import show_value, storable
from statwright.rules.model.inputs import TRACKER_PARAMS, read_name
from statwright.rules.model.procedures import Action


def tracker_key_for(record: Record, name: str) -> str:
    """The key that a tracker of this name has, or would have."""
    return tracker_key(resolve_tracker_name(record, name))


def with_tracker(
    state: State, name: str, typed: Mapping[str, Any], dice_source: DiceSource
) -> State:
    with blame_field("name"):
        name = read_name(name, "A tracker's name")
    key = tracker_key_for(state.record, name)
    given: dict[str, Any] = {
        param: read_value(state, TRACKER_PARAMS[param], value, dice_source)
        for param, value in resolve_param_names(typed, TRACKER_PARAMS, "a tracker").items()
    }
    tracker = state.record.trackers.get(key) or _new_tracker(state, name, given)
    most = given.get("max", tracker.max)
    change = given.get("gain", 0) - given.get("lose", 0)
    refill = tracker.refill
    if "refill" in given:
        refill = (
            read_stored_action(state, given["refill"], complete=False) if given["refill"] else None
        )
    if most is None:
        if refill:
            raise InputError(f"Only a pool refills. Give {tracker.name} a max.", key="refill")
        tracker = Tracker(tracker.name, int(storable(given.get("value", tracker.value) + change)))
    else:
        lost = tracker.lost
        if tracker.max is None and key in state.record.trackers:
            lost = max(0, most - tracker.value)
        if "value" in given:
            # What the player reads off the sheet includes any effect on the pool.
            bonus = 0 if tracker.max is None else state.values[key] - tracker.max + tracker.lost
            if (lost := most + bonus - given["value"]) < 0:
                raise InputError(f"{tracker.name} is at most {most + bonus}, not {given['value']}.")
        lost = int(storable(max(0, lost - change)))
        tracker = Tracker(tracker.name, max=most, lost=lost, refill=refill)
    return state.replace(trackers=state.record.trackers | {key: tracker}).with_consequences()


def refill_trackers(state: State, action: Action, params: Mapping[str, Any]) -> State:
    """With every pool full that waits for this action, or for one that it stands in for."""

    def due(refill: StoredAction) -> bool:
        as_waited_for = (show_value(params.get(k, "")) == v for k, v in refill.params.items())
        return refill.action in action.refills or (
            refill.action == action.key and all(as_waited_for)
        )

    full = {
        key: structs.replace(each, lost=0)
        for key, each in state.record.trackers.items()
        if each.lost and each.refill and due(each.refill)
    }
    return (
        state.replace(trackers=state.record.trackers | full).with_consequences() if full else state
    )


def without_tracker(state: State, name: str) -> State:
    trackers = dict(state.record.trackers)
    key = tracker_key_for(state.record, name)
    if key not in trackers:
        raise _unknown_tracker_error(state, name)
    own = {key, f"{key}.max"}
    sources: list[Effect | Entry] = [*state.record.effects, *state.record.entries]
    for source in sources:
        formulas = [parse(amount) for amount in source.changes.values() if isinstance(amount, str)]
        names = [node.key for each in formulas for node in walk(each) if isinstance(node, Name)]
        if own.intersection([*source.changes, *map(state.program.names.find, names)]):
            raise RefusedError(f"{source.name} uses {trackers[key].name}. Remove that first.")
    del trackers[key]
    return state.replace(trackers=trackers).with_consequences()


def _new_tracker(state: State, name: str, given: Mapping[str, Any]) -> Tracker:
    if taken := state.rules.names.find(name):
        label = state.rules.definitions[taken].label
        raise ConflictError(
            f"This game already has {label}. Change it with an action or an edit.", key="name"
        )
    if "value" not in given and "max" not in given:
        raise UnknownNameError(
            f"{_unknown_tracker_error(state, name)} Start one with value=N or max=N.",
            who=state.record.name,
        )
    if not re.fullmatch(r"[^\W\d]\w*", tracker_key(name)):
        raise InputError(
            "A tracker's name starts with a letter, and has letters, digits and spaces.", key="name"
        )
    check_count(len(state.record.trackers) + 1, "trackers")
    return Tracker(name)


def _unknown_tracker_error(state: State, name: str) -> UnknownNameError:
    return UnknownNameError.among(
        f"tracker on {state.record.name}", name, state.record.trackers, who=state.record.name
    )
