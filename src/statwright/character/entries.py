"""Add, change and drop list entries.

An entry's cost is never taken from its pool: the pool is always shown less what its entries
cost. So a refund needs no bookkeeping, and points cannot be made or lost.
"""

import itertools
from collections import Counter
from collections.abc import Mapping
from math import floor
from typing import Any

from msgspec import structs

from statwright import limits
from statwright.character.build.legality import enforce_limits
from statwright.character.build.printed import keep_printed_numbers
from statwright.character.dice_source import NoDice
from statwright.character.effects import read_changes
from statwright.character.entry_changes import changes_of, fields_of
from statwright.character.modifiers import target_key
from statwright.character.parameters import missing_params_error, read_value, resolve_param_names
from statwright.character.record import Entry, check_count, to_stored
from statwright.character.state import State
from statwright.errors import ConflictError, RefusedError, UnknownNameError
from statwright.language.scalar.compiler import NO_FRAME, Params
from statwright.language.values import fold, show_value
from statwright.rules.compile.effects import change_target
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.inputs import Input, find_key, plain_signs, read_name, read_number
from statwright.rules.model.reserved import QUANTITY
from statwright.rules.model.triggers import key_with_entry
from statwright.rules.rules import Rules

_EFFECT = "effect."


def with_entry(
    state: State, list_name: str, name: str, typed: Mapping[str, Any], item: str | None = None
) -> State:
    """Add the entry or, if it is there, change the keys given. `effect.KEY` gives an effect.

    A quantity that is typed with its sign is added to what they have.
    A new one is the catalogue's item of that name, if there is one. Naming an `item` links any
    entry to it, new or old, and an empty text keeps a new one from being linked.
    """
    owner, name = find_list(state.rules, list_name), read_name(name, "An entry's name")
    old = find_entry(state, name)
    if old and old.list != owner.key:
        raise ConflictError(
            f"{state.record.name} already has {old.name}, in {list_label(state, old)}.",
            who=state.record.name,
        )
    start = _link_to_catalogue(owner, old, name, item) if item or not old else old
    if not old and (twin := find_entry(state, start.name)):
        return with_entry(state, list_name, twin.name, typed, item)
    new = _apply_typed_fields(
        state, owner, start, _with_relative_quantity(_fields(state, old), typed) if old else typed
    )
    if not old and owner.rolls(fields_of(new, owner)) and find_key(name, state.rules.checks):
        raise ConflictError(f"'{name}' is one of the game's own checks. Choose another name.")
    if owner.partial:
        new = structs.replace(new, paid=_payment(state, owner, new, old))
    if new.source and (new.source != (old and old.source) or new.fields != (old and old.fields)):
        _check_prerequisites(state, owner, new, old)
    entries = [new if each is old else each for each in state.record.entries]
    return _with_entries(state, entries if old else [*entries, new])


def _payment(state: State, owner: EntryList, new: Entry, old: Entry | None) -> int:
    """What it has paid already, and as much of any rise in its cost as there are points for."""
    assert owner.cost and owner.paid_from
    fields = fields_of(new, owner)
    cost, had = owner.cost(NO_FRAME, fields), _fields(state, old) if old else {}
    rise = cost - (owner.cost(NO_FRAME, had) if had else 0)
    points = floor(state.values.get(target_key(owner.paid_from, fields), 0))
    paid: int = min(cost, (old.paid if old else 0) + max(0, min(rise, points)))
    return max(0, paid)


def _with_relative_quantity(had: Params, typed: Mapping[str, Any]) -> Mapping[str, Any]:
    counted = dict(typed)
    for key, text in typed.items():
        signed = isinstance(text, str) and plain_signs(text).strip().startswith(("+", "-"))
        if signed and fold(key) == QUANTITY and QUANTITY in had:
            counted[key] = f"{had['quantity']} {plain_signs(text)}"
    return counted


def find_list(rules: Rules, name: str) -> EntryList:
    plurals = (name, f"{name}s", f"{name}es")
    if (key := next(filter(None, (find_key(each, rules.lists) for each in plurals)), None)) is None:
        key = next((k for k, each in rules.lists.items() if fold(each.label) == fold(name)), None)
    if key is None:
        raise UnknownNameError.among("list", name, rules.lists)
    return rules.lists[key]


def _link_to_catalogue(owner: EntryList, old: Entry | None, name: str, item: str | None) -> Entry:
    """One that is linked later takes the item's fields and changes in place of its own."""
    catalogue = owner.catalogue
    key = catalogue.find(item or name) if item != "" else None
    if key is None:
        if item or owner.closed:
            known = map(catalogue.label, catalogue)
            raise UnknownNameError.among(f"item in {owner.label}", item or name, known, key="name")
        return Entry(owner.key, name)
    if old is None:
        return Entry(
            owner.key, catalogue.label(key) if catalogue.find(name) == key else name, source=key
        )
    if old.source == key:
        return old
    kept = {k: value for k, value in old.fields.items() if k not in catalogue[key].fields}
    return Entry(owner.key, old.name, kept, {} if catalogue[key].changes else old.changes, key)


def _check_prerequisites(state: State, owner: EntryList, entry: Entry, old: Entry | None) -> None:
    """Prerequisites are judged without passing effects. What was already unmet blocks nothing."""

    def unmet(each: Entry) -> list[str]:
        item = owner.item_of(each.source)
        if not (item and item.requirements):
            return []
        frame, fields = state.replace(effects=()).frame, fields_of(each, owner)
        return [r.message(frame, fields) for r in item.requirements if not r.that(frame, fields)]

    known = unmet(old) if old and old.source == entry.source else []
    if reasons := [each for each in unmet(entry) if each not in known]:
        who = state.record.name
        raise RefusedError(f"{who} cannot take {entry.name}. {' '.join(reasons)}", who=who)


def without_entry(state: State, name: str) -> State:
    entry = _get_entry(state, name)
    _refuse_if_granted(entry)
    own = _charges_spent(state, entry.name)
    state = state.with_counts(spent={k: n for k, n in state.record.spent.items() if k not in own})
    return _with_entries(state, [each for each in state.record.entries if each is not entry])


def _charges_spent(state: State, name: str) -> dict[str, int]:
    """Those that are counted for the entry of that name."""
    ending = key_with_entry("", name)
    return {key: count for key, count in state.record.spent.items() if key.endswith(ending)}


def transfer_entry(
    giver: State, receiver: State, name: str, typed: Any, *, unasked: bool = False
) -> tuple[State, State]:
    """The giver and receiver after an entry changes hands. Like items stack.

    It arrives with its effects off. If it is `unasked` and the receiver has something else of its
    name, it gets a number, since a refusal would tell the giver what they have.
    """
    entry, who = _get_entry(giver, name), receiver.record.name
    fields = _fields(giver, entry)
    _refuse_if_granted(entry)
    if QUANTITY not in fields:
        raise RefusedError(f"{entry.name} is in {list_label(giver, entry)}, and cannot be given.")
    if receiver.rules.family != giver.rules.family or entry.list not in receiver.rules.lists:
        raise RefusedError(f"{who} is from another game than {giver.record.name}.", who=who)
    if not (has := fields[QUANTITY]):
        raise RefusedError(f"{giver.record.name} has no {entry.name} left.", who=giver.record.name)
    count = (
        has if typed is None else Input(key=QUANTITY, label="Quantity", min=1, max=has).read(typed)
    )
    read_changes(receiver, {key: each for key, each in entry.changes.items() if each})
    stem = entry.name[: limits.NAME_LENGTH - 10]
    for called in itertools.chain([entry.name], (f"{stem} ({n})" for n in itertools.count(2))):
        pile = find_entry(receiver, called)
        if pile is None or _are_alike(entry, fields, pile, _fields(receiver, pile)):
            break
        if not unasked:
            raise ConflictError(f"{who} has a different {pile.name}. Rename or drop one.", who=who)
    if pile:
        total = _fields(receiver, pile)[QUANTITY] + count
        receiver = with_entry(receiver, pile.list, pile.name, {QUANTITY: total})
    else:
        given = structs.replace(entry, name=called, fields=entry.fields | {QUANTITY: count}, paid=0)
        if changes_of(entry, receiver.rules.lists[entry.list], fields):
            given.fields["active"] = False
        receiver = _with_entries(receiver, [*receiver.record.entries, given])
    # A wand is no fuller for changing hands.
    spent = dict(receiver.record.spent)
    for key, used in _charges_spent(giver, entry.name).items():
        theirs = key.removesuffix(entry.name) + (pile.name if pile else called)
        spent[theirs] = max(used, spent.get(theirs, 0))
    receiver = receiver.with_counts(spent=spent)
    if count == has:
        return without_entry(giver, entry.name), receiver
    return with_entry(giver, entry.list, entry.name, {QUANTITY: has - count}), receiver


def _fields(state: State, entry: Entry) -> Params:
    return next((fields for each, _, fields in state.entries() if each is entry), {})


def _are_alike(first: Entry, its: Params, second: Entry, theirs: Params) -> bool:
    compared = {*its, *theirs} - {"name", QUANTITY, "active"}
    return all(its.get(key) == theirs.get(key) for key in compared) and all(
        getattr(first, part) == getattr(second, part) for part in ("list", "changes", "source")
    )


def _refuse_if_granted(entry: Entry) -> None:
    if entry.granted:
        raise RefusedError(f"{entry.name} comes with {entry.granted}, and goes only with that.")


def _get_entry(state: State, name: str) -> Entry:
    if (entry := find_entry(state, name)) is None:
        who, known = state.record.name, [each.name for each in state.record.entries]
        raise UnknownNameError.among(f"entry of {who}'s", name, known, who=who)
    return entry


def find_entry(state: State, name: str) -> Entry | None:
    wanted = fold(name)
    return next((each for each in state.record.entries if fold(each.name) == wanted), None)


def list_label(state: State, entry: Entry) -> str:
    owner = state.rules.lists.get(entry.list)
    return owner.label if owner else entry.list


def _apply_typed_fields(
    state: State, owner: EntryList, entry: Entry, typed: Mapping[str, Any]
) -> Entry:
    effects = {k[len(_EFFECT) :]: v for k, v in typed.items() if k.lower().startswith(_EFFECT)}
    plain = {key: value for key, value in typed.items() if not key.lower().startswith(_EFFECT)}
    wanted = {key: field for key, field in owner.fields.items() if key != "name"}
    fields, item = dict(entry.fields), owner.item_of(entry.source)
    brought = item.fields if item else {}
    for key, value in resolve_param_names(plain, wanted, owner.key).items():
        if value == "" and wanted[key].optional:
            fields.pop(key, None)
        else:
            fields[key] = to_stored(read_value(state, wanted[key], value, NoDice()))
            if key in brought and fields[key] == to_stored(brought[key]):
                del fields[key]
    if missing := [
        key for key, field in wanted.items() if field.required and key not in fields | brought
    ]:
        raise missing_params_error(f"An entry in {owner.key}", wanted, missing)

    dropped = [
        key for key, value in effects.items() if value in ("", None) or read_number(value) == 0
    ]
    changes = entry.changes | read_changes(
        state, {k: v for k, v in effects.items() if k not in dropped}
    )
    for name in dropped:
        known = fold(name) if fold(name) in changes else None
        program = state.program
        key = known or change_target(name, program.definitions, program.names)[0]
        changes.pop(key, None)
        if item and key in item.changes:
            changes[key] = 0
    if item:
        given = changes_of(structs.replace(entry, changes={}), owner, fields_of(entry, owner))
        changes = {key: amount for key, amount in changes.items() if given.get(key) != amount}
    return structs.replace(entry, fields=fields, changes=changes)


def _with_entries(before: State, entries: list[Entry]) -> State:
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
    if before.record.printed and _entries_in_printed(after) != _entries_in_printed(before):
        after = keep_printed_numbers(after.with_grants(), before)
    return enforce_limits(before, after.with_consequences())


def _entries_in_printed(state: State) -> list[Entry]:
    return [entry for entry, owner, _ in state.entries() if owner.in_printed]
