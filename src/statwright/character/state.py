"""A stored character with all of its values worked out."""

from collections.abc import Container, Mapping
from typing import Any

from msgspec import structs

from statwright import limits
from statwright.character.grants import entries_with_grants
from statwright.character.modifiers import Contribution, Purchase, SheetModifiers
from statwright.character.record import (
    Effect,
    Entry,
    Record,
    StoredValue,
    Tracker,
    number_from_stored,
    to_stored,
)
from statwright.errors import LimitError, UnknownNameError
from statwright.language.scalar.compiler import Frame, Params
from statwright.language.syntax.tree import Number, Value
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.inputs import Input
from statwright.rules.model.program import CheckModifier, FormulaEffect
from statwright.rules.model.reserved import QUANTITY
from statwright.rules.model.triggers import TriggerIndex
from statwright.rules.rules import Rules


class State:
    """Immutable once made. Unknown keys in the record are kept there, and play no part."""

    __slots__ = ("frame", "modifiers", "out", "program", "record", "rules", "values")
    # Whether they are out of the fight, once `is_out` has been asked.
    out: bool

    def __init__(
        self, rules: Rules, record: Record, modifiers: SheetModifiers | None = None
    ) -> None:
        """`modifiers` spares gathering them again, where only the inputs have changed."""
        self.rules, self.record = rules, record
        self.modifiers = found = modifiers or SheetModifiers(rules, record)
        self.program = found.program
        stored = _input_values(rules, record)
        stored |= found.tracker_values
        self.values = dict(stored)
        self.frame = Frame(self.values, stored, found.adjustments, found.lists)
        self.program.compute(self.frame)

    @property
    def contributions(self) -> list[Contribution]:
        """What its effects and entries do to its values, and what its present conditions do."""
        holding = (each for each in self.rules.carried if self.values.get(each.condition))
        return [*self.modifiers.contributions, *map(Contribution.of_condition, holding)]

    @property
    def check_changes(self) -> list[CheckModifier]:
        """What is added to its checks at present."""
        changes = (*self.modifiers.check_changes, *self.rules.carried_to_checks)
        return [each for each in changes if not (each.suspended and each.suspended(self.frame))]

    @property
    def purchases(self) -> list[Purchase]:
        return self.modifiers.purchases

    @property
    def effects(self) -> list[Effect]:
        """Its effects, with the changes and type of each ready-made one filled in."""
        return self.modifiers.effects

    @property
    def triggers(self) -> TriggerIndex:
        return self.modifiers.triggers

    def replace(self, **changes: Any) -> "State":
        return State(self.rules, structs.replace(self.record, **changes))

    def with_inputs(self, inputs: Mapping[str, Value]) -> "State":
        """The state with these inputs changed."""
        old, stored, changed = self.frame.stored, dict(self.record.inputs), {}
        for key, value in inputs.items():
            if value != old.get(key):
                changed[key] = value
                store_input(stored, self.rules.inputs[key], value)
        if not changed:
            return self
        record = structs.replace(self.record, inputs=stored)
        update = changed.keys() <= old.keys() and self.program.update(frozenset(changed))
        if not update:
            return State(self.rules, record, self.modifiers)
        frame = Frame(self.values | changed, {**old, **changed}, *self.frame[2:])
        update(frame)
        return self._with_sheet(record, frame)

    def with_counts(self, **counts: dict[str, int]) -> "State":
        """With other counts of what is spent. No value depends on those, so the sheet is shared."""
        record = structs.replace(self.record, **counts)
        return self if record == self.record else self._with_sheet(record, self.frame)

    def _with_sheet(self, record: Record, frame: Frame) -> "State":
        """For a record that has the same modifiers, and whose values are worked out already."""
        state = State.__new__(State)
        state.rules, state.record = self.rules, record
        state.modifiers, state.program = self.modifiers, self.program
        state.values, state.frame = frame.values, frame
        return state

    def with_inputs_from_play(self, inputs: Mapping[str, Any]) -> "State":
        """Like `with_inputs`, for changes made in play, which creation's limits do not cover."""
        state = self.with_inputs(inputs)
        if self.rules.plain_scores.isdisjoint(inputs):
            return state
        gains = dict(self.record.gains)
        for key in self.rules.plain_scores.intersection(inputs):
            gains[key] = gains.get(key, 0) + inputs[key] - self.frame.stored.get(key, inputs[key])
        gains = {key: gain for key, gain in gains.items() if gain}
        return state if gains == self.record.gains else state.replace(gains=gains)

    def as_created(self) -> "State":
        """The state with its plain scores as they were at creation."""
        stored, gains = self.frame.stored, self.record.gains
        created = {
            k: stored[k] - gains[k] for k in self.rules.plain_scores & gains.keys() & stored.keys()
        }
        return self.replace(inputs=self.record.inputs | created, gains={}) if created else self

    def with_consequences(self) -> "State":
        """The state with all that its entries grant, and each lasting condition set for good.

        An effect that can do nothing to them ends.
        """
        state = self.with_grants() if self.modifiers.has_grants else self
        state = state._without_immune_effects() if self.rules.has_immunities else state
        return state._with_lasting_conditions() if self.rules.lasting_conditions else state

    def with_grants(self) -> "State":
        state = self
        if not self.modifiers.has_grants:
            return state
        for _ in range(limits.GRANT_DEPTH + 1):
            before = state.record.entries
            entries = entries_with_grants(state.rules, state.record, state.modifiers, state.frame)
            if entries == before:
                return state
            state = state.replace(entries=entries)
        last = next(each for each in (*entries, *before) if (each in entries) != (each in before))
        raise LimitError(
            f"Entries may grant one another at most {limits.GRANT_DEPTH} deep. {last.name} comes "
            "later than that, or its coming takes it away again."
        )

    def immunity_reasons(self, effect: Effect) -> dict[str, str]:
        """Why they are immune, by condition. The empty key stands for the whole effect."""
        ready, known = self.rules.effects.get(effect.source), self.rules.definitions
        if ready and ready.unless and ready.unless(self.frame):
            return {"": ready.reason}
        changed = (known[key] for key in effect.changes if key in known and key in self.values)
        return {
            each.key: each.reason for each in changed if each.unless and each.unless(self.frame)
        }

    def _without_immune_effects(self) -> "State":
        kept = tuple(
            stored
            for stored, whole in zip(self.record.effects, self.effects, strict=True)
            if not self._is_immune_to(whole)
        )
        return self.replace(effects=kept) if len(kept) < len(self.record.effects) else self

    def _is_immune_to(self, effect: Effect) -> bool:
        reasons = self.immunity_reasons(effect)
        return "" in reasons or (0 < len(reasons) == len(effect.changes) and not effect.each_turn)

    def _with_lasting_conditions(self) -> "State":
        values, stored = self.values, self.frame.stored
        fresh = [
            key for key in self.rules.lasting_conditions if values.get(key) and not stored[key]
        ]
        return self.with_inputs(dict.fromkeys(fresh, True)) if fresh else self

    def lasting_inputs(self, kept: Container[str] = ()) -> dict[str, StoredValue]:
        """The stored inputs, without temporary ones such as wounds unless they are `kept`."""
        known, inputs = self.rules.inputs, self.record.inputs.items()
        return {k: v for k, v in inputs if k in kept or not (k in known and known[k].temporary)}

    def without_effects(self, *, rested: bool = False, traits: bool = False) -> "State":
        """The state without effects and, if `rested`, without wounds and the like.

        With `traits`, catalogue items that are not possessions, such as a class, keep theirs.
        """
        record = self.record
        inputs = self.lasting_inputs() if rested else record.inputs
        if not self.modifiers.contributions and len(inputs) == len(record.inputs):
            return self
        entries = tuple(self._without_changes(each, traits) for each in record.entries)
        return self.replace(inputs=inputs, effects=(), entries=entries)

    def _without_changes(self, entry: Entry, traits: bool) -> Entry:
        owner = self.rules.lists.get(entry.list)
        item = owner and owner.item_of(entry.source)
        if traits and owner and item and QUANTITY not in owner.fields:
            return entry
        return structs.replace(entry, changes=dict.fromkeys(item.changes if item else (), 0))

    def definition(self, name: str) -> Definition:
        """The value that a typed name means, which this character must have."""
        definition = self.program.definitions[self.program.names.key(name)]
        if definition.key not in self.values:
            owner = self.program.definitions[definition.stat or definition.key]
            missing = definition if owner.key in self.values else owner
            raise UnknownNameError(
                f"{self.record.name} has no {missing.label}.", kind="absent", who=self.record.name
            )
        return definition

    def amount(self, contribution: Contribution) -> Number:
        applied = contribution.applied
        return self.values[applied.value_key] if isinstance(applied, FormulaEffect) else applied

    def amount_before_stacking(self, contribution: Contribution) -> Number:
        """Its amount had no other of its type outranked it."""
        applied = contribution.applied
        if isinstance(applied, FormulaEffect):
            offer: Number = self.values[applied.offer_key]
            return offer
        return applied or contribution.outranked

    @property
    def trackers(self) -> dict[str, Tracker]:
        """Those in use. One whose key the rules have since taken is kept, and plays no part."""
        return self.modifiers.trackers

    def entries(self) -> list[tuple[Entry, EntryList, Params]]:
        """Each entry that the rules know, with its list and all of its fields."""
        return self.modifiers.entries


def store_input(inputs: dict[str, StoredValue], wanted: Input, value: Value) -> None:
    """Play that is back at its default is forgotten, so that a healed wound leaves no trace."""
    if wanted.play and value == wanted.default:
        inputs.pop(wanted.key, None)
    else:
        inputs[wanted.key] = to_stored(value)


def _input_values(rules: Rules, record: Record) -> dict[str, Any]:
    given = record.inputs
    if not given.keys() <= rules.inputs.keys():
        given = {key: value for key, value in given.items() if key in rules.inputs}
    stored = {**rules.defaults}
    for key in rules.optional_stats.keys() & given:
        stored |= rules.optional_stats[key]
    stored |= given
    for key in rules.fractional.intersection(given):
        stored[key] = number_from_stored(given[key])
    return stored
