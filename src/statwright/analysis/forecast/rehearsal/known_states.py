"""Each different state that fighters are met in, kept once, and the differences between them."""

from collections.abc import Hashable, Mapping
from typing import Any

from msgspec import structs

from statwright.character.record import Record
from statwright.character.state import State, store_input
from statwright.language.syntax.tree import Value
from statwright.play.context import encode_sorted
from statwright.play.scene import is_dead, is_out, points

# The fields of a record that make up a kit.
KIT_FIELDS = tuple(each for each in Record.__struct_fields__ if each not in ("name", "inputs"))


class Kit:
    """All of a state but its inputs: the effects, entries and so on, which outlast a wound."""

    __slots__ = ("facets", "name", "patched", "state")

    def __init__(self, state: State, name: str) -> None:
        self.state, self.name = state, name
        self.patched: dict[Patch, Kit] = {}
        # A hashable form of each part that a procedure may read.
        self.facets: dict[str, Hashable] = {
            each: encode_sorted(getattr(state.record, each)) for each in KIT_FIELDS
        }
        found = state.modifiers
        self.facets["granting"] = encode_sorted([entry for entry, _, _ in found.granting])
        self.facets["check_changes"] = tuple(
            (c.name, c.key, c.published, c.type, c.value, repr(c.suspended and c.suspended.node))
            for c in found.check_changes
        )


class Known:
    """A state, whoever is in it. Two that are stored alike are one object."""

    __slots__ = ("dead", "kit", "out", "patched", "points", "settled", "state")

    def __init__(self, state: State, kit: Kit) -> None:
        self.state, self.kit = state, kit
        self.out, self.dead, self.points = is_out(state), is_dead(state), points(state)
        # What it becomes by each patch, and once it is settled.
        self.patched: dict[Patch, Known] = {}
        self.settled: Known | None = None


class Patch:
    """What was written: inputs, with None for one that is forgotten, and whole fields."""

    __slots__ = ("fields", "inputs")

    def __init__(self, inputs: dict[str, Any], fields: dict[str, Any]) -> None:
        self.inputs, self.fields = inputs, fields


class Atlas:
    def __init__(self, by_name: bool) -> None:
        """Those who differ only by name share their states, unless `by_name`."""
        self.by_name = by_name
        self._kits: dict[Hashable, Kit] = {}
        self._known: dict[Hashable, Known] = {}
        self._patches: dict[object, Patch] = {}

    def __len__(self) -> int:
        return len(self._known)

    def of(self, state: State, kit: Kit | None = None) -> Known:
        kit = kit or self._kit_of(state)
        key = (kit, frozenset(state.record.inputs.items()))
        if (known := self._known.get(key)) is None:
            known = self._known[key] = Known(state, kit)
        return known

    def difference(self, before: Known, after: Known) -> Patch:
        old, new = before.state.record.inputs, after.state.record.inputs
        inputs = {key: new.get(key) for key, _ in old.items() ^ new.items()}
        was, now = before.kit.facets, after.kit.facets
        fields = {} if was is now else {k: now[k] for k in KIT_FIELDS if was[k] != now[k]}
        key = (frozenset(inputs.items()), *fields.items())
        if (patch := self._patches.get(key)) is None:
            written = {each: getattr(after.state.record, each) for each in fields}
            patch = self._patches[key] = Patch(inputs, written)
        before.patched[patch] = after
        return patch

    def patched(self, known: Known, patch: Patch) -> Known:
        if (after := known.patched.get(patch)) is None:
            kit = self._patched_kit(known.kit, patch) if patch.fields else known.kit
            inputs = known.state.record.inputs | patch.inputs
            if None in patch.inputs.values():
                inputs = {key: value for key, value in inputs.items() if value is not None}
            after = known.patched[patch] = self._with_inputs(kit, inputs)
        return after

    def with_inputs_from_play(self, known: Known, inputs: Mapping[str, Value]) -> Known:
        """Like `State.with_inputs_from_play` and then `settled`, with no sheet worked out twice."""
        rules = known.state.rules
        if not rules.plain_scores.isdisjoint(inputs):
            return self.of(known.state.with_inputs_from_play(inputs).with_consequences())
        stored = dict(known.state.record.inputs)
        for key, value in inputs.items():
            store_input(stored, rules.inputs[key], value)
        after = self._with_inputs(known.kit, stored)
        if after.settled is None:
            state = after.state.with_consequences()
            after.settled = after if state is after.state else self.of(state)
        return after.settled

    def _with_inputs(self, kit: Kit, inputs: dict[str, Any]) -> Known:
        if known := self._known.get((kit, frozenset(inputs.items()))):
            return known
        record = structs.replace(kit.state.record, inputs=inputs)
        return self.of(State(kit.state.rules, record, kit.state.modifiers), kit)

    def _patched_kit(self, kit: Kit, patch: Patch) -> Kit:
        if patch not in kit.patched:
            kit.patched[patch] = self._kit_of(kit.state.replace(**patch.fields))
        return kit.patched[patch]

    def _kit_of(self, state: State) -> Kit:
        name = state.record.name if self.by_name else ""
        key = (state.rules, encode_sorted(structs.replace(state.record, name=name, inputs={})))
        if key not in self._kits:
            self._kits[key] = Kit(state, name)
        return self._kits[key]
