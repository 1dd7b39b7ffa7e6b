"""Bring a stored character back under the rules as they are today."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec import structs

from statwright.character.moved_trackers import with_trackers_moved
from statwright.character.record import Record, StoredValue, to_stored
from statwright.character.state import State
from statwright.errors import RefusedError, StatwrightError
from statwright.language.values import fold, storable
from statwright.rules.model.inputs import Input
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset

_T = TypeVar("_T")
_PYTHON_TYPES = {"whole": int, "number": int, "flag": bool, "text": str, "dice": str, "list": tuple}


def restore(ruleset: Ruleset, record: Record, rules: Rules | None = None) -> State:
    """`rules` stand in for those of the record's options."""
    if renames := ruleset.base.spec.renamed:
        record = with_renamed_keys(record, renames)
    rules = rules or ruleset.rules(record.options)
    try:
        record = with_trackers_moved(ruleset, record)
        entries = tuple(
            structs.replace(
                entry,
                fields=_converted_to_input_types(entry.fields, rules.lists[entry.list].fields),
            )
            if entry.list in rules.lists
            else entry
            for entry in record.entries
        )
        inputs = _converted_to_input_types(record.inputs, rules.inputs)
        record = structs.replace(record, ruleset=ruleset.id, inputs=inputs, entries=entries)
        return State(rules, record).with_grants()
    except StatwrightError as error:
        raise RefusedError(
            f"{record.name} does not fit {ruleset.name}. {error}", who=record.name
        ) from None


def _converted_to_input_types(
    stored: dict[str, StoredValue], known: Mapping[str, Input]
) -> dict[str, StoredValue]:
    """Values of another type than their input now has are read again, as if typed."""
    conformed = dict(stored)
    for key, value in stored.items():
        if (wanted := known.get(key)) is None:
            continue
        if type(value) is not _PYTHON_TYPES[wanted.type.kind]:
            conformed[key] = to_stored(wanted.read(value))
        elif type(value) is int:
            storable(value)
    return conformed


def renamed_key(key: str, renames: Mapping[str, str]) -> str:
    """What a key is called now. A part follows its stat."""
    head, dot, part = key.partition(".")
    if key in renames:
        return fold(renames[key])
    return fold(renames[head]) + dot + part if head in renames else key


def with_renamed_keys(record: Record, renames: Mapping[str, str]) -> Record:
    def name(key: str) -> str:
        return renamed_key(key, renames)

    def keys(table: dict[str, _T], prefix: str = "") -> dict[str, _T]:
        moved = {}
        for key, value in table.items():
            new = name(prefix + key).removeprefix(name(prefix))
            # Where both are stored the old one stays as it is, so that neither is lost.
            moved[key if new in table else new] = value
        return moved

    entries = tuple(
        structs.replace(
            entry,
            list=name(entry.list),
            fields={
                key: name(value) if isinstance(value, str) and value in renames else value
                for key, value in keys(entry.fields, f"{entry.list}.").items()
            },
            changes=keys(entry.changes),
        )
        for entry in record.entries
    )
    return structs.replace(
        record,
        method=name(record.method),
        options=tuple(map(name, record.options)),
        inputs=keys(record.inputs),
        gains=keys(record.gains),
        printed=keys(record.printed),
        effects=tuple(structs.replace(e, changes=keys(e.changes)) for e in record.effects),
        entries=entries,
    )
