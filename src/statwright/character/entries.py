"""Add, change and drop list entries.

An entry's cost is never taken from its pool: the pool is always shown less what its entries
cost. So a refund needs no bookkeeping, and points cannot be made or lost.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec import structs

from statwright.character.build.legality import keeping_limits
from statwright.character.dealer import NoDice
from statwright.character.effects import check_count, read_changes
from statwright.character.parameters import by_key, lacking, read_value
from statwright.character.record import Entry, to_stored
from statwright.character.state import State
from statwright.errors import ConflictError, RefusedError, UnknownNameError
from statwright.language.values import fold, show_value
from statwright.rules.compile.effects import change_target
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.inputs import Input, find_key, read_name, read_number

_EFFECT = "effect."


def with_entry(state: State, list_name: str, name: str, typed: Mapping[str, Any]) -> State:
    """Add the entry or, if it is there, change the keys given. `effect.KEY` gives an effect."""
    lists = state.rules.lists
    if (key := find_key(list_name, lists) or find_key(f"{list_name}s", lists)) is None:
        raise UnknownNameError.among("list", list_name, lists)
    name = read_name(name, "An entry's name")
    old = find_entry(state, name)
    if old and old.list != key:
        raise ConflictError(
            f"{state.record.name} already has {old.name}, in {list_label(state, old)}.",
            who=state.record.name,
        )
    if lists[key].check and find_key(name, state.rules.checks):
        raise ConflictError(f"'{name}' is one of the game's own checks. Choose another name.")
    new = _revised(state, lists[key], old or Entry(key, name), typed)
    entries = [new if each is old else each for each in state.record.entries]
    return _having(state, entries if old else [*entries, new])


def without_entry(state: State, name: str) -> State:
    entry = _had(state, name)
    return _having(state, [each for each in state.record.entries if each is not entry])


def handed_over(giver: State, receiver: State, name: str, typed: Any) -> tuple[State, State]:
    """Both, after the one has given an entry to the other. Like things join one pile."""
    entry, who = _had(giver, name), receiver.record.name
    fields = next((fields for each, _, fields in giver.entries() if each is entry), {})
    if "quantity" not in fields:
        raise RefusedError(f"{entry.name} is in {list_label(giver, entry)}, and cannot be given.")
    if receiver.rules.family != giver.rules.family or entry.list not in receiver.rules.lists:
        raise RefusedError(f"{who} is from another game than {giver.record.name}.", who=who)
    if not (has := fields["quantity"]):
        raise RefusedError(f"{giver.record.name} has no {entry.name} left.", who=giver.record.name)
    count = (
        has
        if typed is None
        else Input(key="quantity", label="Quantity", min=1, max=has).read(typed)
    )
    read_changes(receiver, entry.changes)
    if pile := find_entry(receiver, entry.name):
        theirs = next((fields for each, _, fields in receiver.entries() if each is pile), {})
        own = ("name", "quantity", "active")
        differs = any(theirs.get(k) != fields.get(k) for k in {*fields, *theirs} if k not in own)
        if differs or pile.changes != entry.changes:
            raise ConflictError(f"{who} has a different {pile.name}. Rename or drop one.", who=who)
        receiver = with_entry(
            receiver, pile.list, pile.name, {"quantity": theirs["quantity"] + count}
        )
    else:
        given = structs.replace(entry, fields=entry.fields | {"quantity": count})
        receiver = _having(receiver, [*receiver.record.entries, given])
    if count == has:
        return without_entry(giver, entry.name), receiver
    return with_entry(giver, entry.list, entry.name, {"quantity": has - count}), receiver


def _had(state: State, name: str) -> Entry:
    if (entry := find_entry(state, name)) is None:
        who, known = state.record.name, [each.name for each in state.record.entries]
        raise UnknownNameError.among(f"entry of {who}'s", name, known, who=who)
    return entry


def find_entry(state: State, name: str) -> Entry | None:
    return next((each for each in state.record.entries if fold(each.name) == fold(name)), None)


def list_label(state: State, entry: Entry) -> str:
    owner = state.rules.lists.get(entry.list)
    return owner.label if owner else entry.list


def _revised(state: State, owner: EntryList, entry: Entry, typed: Mapping[str, Any]) -> Entry:
    effects = {k[len(_EFFECT) :]: v for k, v in typed.items() if k.lower().startswith(_EFFECT)}
    plain = {key: value for key, value in typed.items() if not key.lower().startswith(_EFFECT)}
    wanted = {key: field for key, field in owner.fields.items() if key != "name"}
    fields = dict(entry.fields)
    for key, value in by_key(plain, wanted, owner.key).items():
        if value == "" and wanted[key].optional:
            fields.pop(key, None)
        else:
            fields[key] = to_stored(read_value(state, wanted[key], value, NoDice()))
    if missing := [key for key, field in wanted.items() if field.required and key not in fields]:
        raise lacking(f"An entry in {owner.key}", wanted, missing)

    dropped = [
        key for key, value in effects.items() if value in ("", None) or read_number(value) == 0
    ]
    changes = entry.changes | read_changes(
        state, {k: v for k, v in effects.items() if k not in dropped}
    )
    for name in dropped:
        known = fold(name) if fold(name) in changes else None
        program = state.program
        changes.pop(known or change_target(name, program.definitions, program.names)[0], None)
    return Entry(entry.list, entry.name, fields, changes)


def _having(before: State, entries: list[Entry]) -> State:
    check_count(len(entries), "entries")
    after = before.replace(entries=tuple(entries))
    extra: Counter[str] = Counter()
    for sign, state in ((1, after), (-1, before)):
        for purchase in state.purchases:
            extra[purchase.key] += sign * purchase.cost
    for key, cost in extra.items():
        if cost > 0 and after.values[after.definition(key).key] < 0:
            has = f"{before.record.name} has {show_value(before.values[key])}"
            raise RefusedError(
                f"That costs {cost} {after.definition(key).label}, and {has}.",
                key=key,
                who=before.record.name,
            )
    return keeping_limits(before, after.settled())
