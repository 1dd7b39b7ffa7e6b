"""A stored character with all of its values worked out."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.record import Effect, Entry, Record, StoredValue, Tracker, to_stored
from statwright.errors import UnknownNameError
from statwright.language.operators import simplest
from statwright.language.resolved import Local, Part, slot
from statwright.language.scalar.compiler import NO_FRAME, Frame, Params
from statwright.language.scalar.emitter import part_key
from statwright.language.specialize import specialize
from statwright.language.syntax.tree import Constant, Name, Node, Number, Value
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.inputs import Input
from statwright.rules.model.program import FormulaEffect, TrackerShape
from statwright.rules.rules import Rules


class Contribution(NamedTuple):
    """What one effect, or one entry's effect, does to one value."""

    name: str
    key: str
    published: int | str
    lasting: bool
    from_entry: bool
    # A number, or the formula effect that the sheet works out.
    applied: Number | FormulaEffect


class Purchase(NamedTuple):
    name: str
    key: str
    cost: int


class State:
    """Immutable once made. Unknown keys in the record are kept there, and play no part."""

    __slots__ = ("contributions", "frame", "program", "purchases", "record", "rules", "values")

    def __init__(self, rules: Rules, record: Record) -> None:
        self.rules, self.record = rules, record
        self.program = rules.program
        self.contributions: list[Contribution] = []
        self.purchases: list[Purchase] = []
        stored = _stored(rules, record)
        lists: dict[str, list[Params]] = {key: [] for key in rules.lists}
        adjustments = {}
        if record.effects or record.entries or record.trackers or record.printed:
            adjustments = self._gather(stored, lists)
        self.values = dict(stored)
        self.frame = Frame(self.values, stored, adjustments, lists)
        self.program.compute(self.frame)

    def replace(self, **changes: Any) -> "State":
        return State(self.rules, structs.replace(self.record, **changes))

    def storing(self, inputs: Mapping[str, Value]) -> "State":
        """The state with these inputs changed."""
        stored = dict(self.record.inputs)
        for key, value in inputs.items():
            if value != self.frame.stored.get(key):
                store(stored, self.rules.inputs[key], value)
        return self if stored == self.record.inputs else self.replace(inputs=stored)

    def gaining(self, inputs: Mapping[str, Any]) -> "State":
        """Like `storing`, for changes made in play, which creation's limits do not cover."""
        state, gains = self.storing(inputs), dict(self.record.gains)
        for key in self.rules.plain_scores.intersection(inputs):
            gains[key] = gains.get(key, 0) + inputs[key] - self.frame.stored.get(key, inputs[key])
        gains = {key: gain for key, gain in gains.items() if gain}
        return state if gains == self.record.gains else state.replace(gains=gains)

    def ungained(self) -> "State":
        """The state with its plain scores as they were at creation."""
        stored, gains = self.frame.stored, self.record.gains
        created = {
            k: stored[k] - gains[k] for k in self.rules.plain_scores & gains.keys() & stored.keys()
        }
        return self.replace(inputs=self.record.inputs | created, gains={}) if created else self

    def settled(self) -> "State":
        """The state with every lasting condition that now holds set for good."""
        values, stored = self.values, self.frame.stored
        fresh = [
            key for key in self.rules.lasting_conditions if values.get(key) and not stored[key]
        ]
        return self.storing(dict.fromkeys(fresh, True)) if fresh else self

    def unaffected(self, *, rested: bool = False) -> "State":
        """The state without effects and, if `rested`, without wounds and the like."""
        record, known = self.record, self.rules.inputs
        inputs = record.inputs
        if rested:
            inputs = {k: v for k, v in inputs.items() if not (k in known and known[k].temporary)}
        if not self.contributions and len(inputs) == len(record.inputs):
            return self
        entries = tuple(structs.replace(entry, changes={}) for entry in record.entries)
        return self.replace(inputs=inputs, effects=(), entries=entries)

    def definition(self, name: str) -> Definition:
        """The value that a typed name means, which this character must have."""
        definition = self.program.definitions[self.program.names.key(name)]
        if definition.key not in self.values:
            owner = self.program.definitions[definition.stat or definition.key]
            missing = definition if owner.key in self.values else owner
            raise UnknownNameError(f"{self.record.name} has no {missing.label}.")
        return definition

    def amount(self, contribution: Contribution) -> Number:
        applied = contribution.applied
        return self.values[applied.value_key] if isinstance(applied, FormulaEffect) else applied

    @property
    def trackers(self) -> dict[str, Tracker]:
        """Those in use. One whose key the rules have since taken is kept, and plays no part."""
        taken = self.rules.definitions
        return {key: each for key, each in self.record.trackers.items() if key not in taken}

    def entries(self) -> Iterator[tuple[Entry, EntryList, Params]]:
        """Each entry that the rules know, with its list and all of its fields."""
        for entry in self.record.entries:
            if owner := self.rules.lists.get(entry.list):
                fields = {k: f.default for k, f in owner.fields.items() if f.default is not None}
                for key, value in entry.fields.items():
                    if key in owner.fields:
                        fields[key] = _revived(value, owner.fields[key].type.kind == "number")
                yield entry, owner, fields | {"name": entry.name}

    def _gather(self, stored: dict[str, Any], lists: dict[str, list[Params]]) -> dict[str, Number]:
        shapes = self._track(stored)
        self.program = self.rules.variation(shapes)
        for effect in self.record.effects:
            self._contribute(effect, None)
        for entry, owner, fields in self.entries():
            lists[owner.key].append(fields)
            if owner.cost and owner.paid_from:
                cost = owner.cost(NO_FRAME, fields)
                self.purchases.append(Purchase(entry.name, key_of(owner.paid_from, fields), cost))
            if entry.changes and fields["active"]:
                guard = specialize(owner.suspended.node, fields) if owner.suspended else None
                never = isinstance(guard, Constant) and not guard.value
                self._contribute(entry, None if never else guard)

        totals: dict[str, Number] = {}
        formulas = []
        for _, key, _, lasting, _, applied in self.contributions:
            if isinstance(applied, FormulaEffect):
                formulas.append(applied)
                continue
            for source in ("all", "net", "lasting" if lasting else "passing"):
                totals[slot(source, key)] = totals.get(slot(source, key), 0) + applied
        for key, gap in self.record.printed.items():
            for source in ("all", "net", "lasting"):
                totals[slot(source, key)] = totals.get(slot(source, key), 0) + gap
        for _, key, cost in self.purchases:
            totals[slot("net", key)] = totals.get(slot("net", key), 0) - cost
        self.program = self.rules.variation(shapes, formulas)
        return totals

    def _track(self, stored: dict[str, Any]) -> tuple[TrackerShape, ...]:
        shapes = []
        for key, tracker in self.trackers.items():
            shapes.append(TrackerShape(key, tracker.name, tracker.max is not None))
            if tracker.max is None:
                stored[key] = tracker.value
            else:
                stored[f"{key}.max"], stored[f"{key}.lost"] = tracker.max, tracker.lost
        return tuple(shapes)

    def _contribute(self, source: Effect | Entry, guard: Node | None) -> None:
        name, from_entry = source.name, isinstance(source, Entry)
        lasting = isinstance(source, Entry) or source.lasting
        for key, published in source.changes.items():
            target = self.program.definitions.get(key)
            if target is None or not target.takes_effects:
                continue
            applied: Number | FormulaEffect
            if guard or isinstance(published, str):
                applied = FormulaEffect(name, key, str(published), lasting, guard, from_entry)
            elif target.effect_rule:
                applied = target.effect_rule(NO_FRAME, {"amount": published})
            else:
                applied = published
            self.contributions.append(
                Contribution(name, key, published, lasting, from_entry, applied)
            )


def store(inputs: dict[str, StoredValue], wanted: Input, value: Value) -> None:
    """Play that is back at its default is forgotten, so that a healed wound leaves no trace."""
    if wanted.play and value == wanted.default:
        inputs.pop(wanted.key, None)
    else:
        inputs[wanted.key] = to_stored(value)


def key_of(target: Name | Part, params: Params) -> str:
    """The key that an assignment or a purchase names."""
    if isinstance(target, Name):
        return target.key
    assert isinstance(target.selector, Local)
    return part_key(target.keys, params.get(target.selector.name, "nothing"), target.part)


def _stored(rules: Rules, record: Record) -> dict[str, Any]:
    given = record.inputs
    if not given.keys() <= rules.inputs.keys():
        given = {key: value for key, value in given.items() if key in rules.inputs}
    stored = {**rules.defaults}
    for key in rules.optional_stats.keys() & given:
        stored |= rules.optional_stats[key]
    stored |= given
    for key in rules.fractional.intersection(given):
        stored[key] = _revived(given[key], True)
    return stored


def _revived(value: Any, fractional: bool) -> Any:
    return simplest(Fraction(value)) if fractional and isinstance(value, str) else value
