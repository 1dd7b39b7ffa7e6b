"""A state that notes what is read of it.

A procedure does the same to any two states that agree on all that it read. So an attacker's wounds
do not multiply their attacks, nor a target's spell slots the ways of hurting them.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NoReturn

from statwright.analysis.forecast.rehearsal.known_states import KIT_FIELDS, Atlas, Known
from statwright.analysis.forecast.rehearsal.reads import Probe, Reads
from statwright.character.state import State
from statwright.language.resolved import Adjustment, Each, Stored, keys_read, slot
from statwright.language.scalar.compiler import Frame
from statwright.language.syntax.tree import Value, walk
from statwright.rules.model.program import Program

_ENTRIES: Probe = ("facets", "entries")
_WHOLE_KIT = [("facets", each) for each in KIT_FIELDS]
_EVERYTHING = [*_WHOLE_KIT, ("inputs", "")]
# What reading each attribute of a record or of its influences depends on. A name is only spoken.
_PROBES: dict[str, list[Probe]] = {
    **{each: [("facets", each)] for each in (*KIT_FIELDS, "granting", "check_changes")},
    "has_grants": [("facets", "granting")],
    "purchases": [_ENTRIES],
    "contributions": [_ENTRIES, ("facets", "effects")],
    "triggers": [_ENTRIES, ("facets", "effects")],
    "name": [],
    "spent": [],
    "turn": [],
}


class EntangledError(Exception):
    """A procedure read someone to whom something that it had put off was still to be done."""


class Watched(State):
    __slots__ = ("_atlas", "_reads", "_written", "known", "waiting")

    def __init__(
        self, known: Known, atlas: Atlas, reads: Reads, written: frozenset[Probe] = frozenset()
    ) -> None:
        """`reads` are of the state that this one came from, by having these things `written`."""
        state, note = known.state, reads.others.add
        self.known, self._atlas, self._reads, self._written = known, atlas, reads, written
        self.waiting: tuple[Any, ...] = ()
        self.rules, self.program = state.rules, state.program
        _, stored, adjustments, lists = state.frame
        spy: Any = (
            _Spy(state.values, self._note, reads)
            if written
            else _ValuesSpy(state.values, reads.values.add, reads)
        )
        self.values = spy
        self.frame = Frame(
            spy,
            _Spy(stored, reads.stored.add, reads),
            _Spy(adjustments, lambda key: note(("adjustments", key)), reads),
            _Spy(lists, lambda _: note(_ENTRIES), reads),
        )
        self.record = _Proxy(state.record, reads)  # type: ignore[assignment]
        self.modifiers = _Proxy(state.modifiers, reads)  # type: ignore[assignment]

    def awaiting(self, task: Any) -> "Watched":
        """With one more thing to be done to them. Until it is, they cannot be read."""
        later = Watched.__new__(Watched)
        later.known, later.waiting, later.rules = self.known, (*self.waiting, task), self.rules
        later.frame, later.record = _SEALED_FRAME, _Named(self.record.name)  # type: ignore[assignment]
        return later

    def __getattr__(self, name: str) -> NoReturn:
        raise EntangledError if self.waiting else AttributeError(name)

    def with_inputs(self, inputs: Mapping[str, Value]) -> State:
        self._reads.stored.update(inputs)
        before = self.known.state
        if (after := before.with_inputs(inputs)) is before:
            return self
        written = [("stored", key) for key in inputs]
        if len(after.frame.stored) != len(before.frame.stored):
            written += _differences(before, after)
        return self._becoming(self._atlas.of(after, self.known.kit), written)

    def replace(self, **changes: Any) -> State:
        for name in changes:
            self._reads.others.update(_PROBES.get(name, _EVERYTHING))
        before, after = self.known.state, self.known.state.replace(**changes)
        written = [*(("facets", name) for name in changes), *_differences(before, after)]
        if after.program is not before.program:
            written.append(_ANOTHER_PROGRAM)
        return self._becoming(self._atlas.of(after), written)

    def with_counts(self, **counts: dict[str, int]) -> State:
        return self

    def with_grants(self) -> State:
        """What is granted is left unread, unless something that decides it has been written."""
        state = self.known.state
        whens = (each.when for _, item, _ in state.modifiers.granting for each in item.grants)
        keys = (key for when in whens if when for key in keys_read(when.node))
        if _ENTRIES in self._written or any(map(self._is_stale, keys)):
            return super().with_grants()
        return self

    def _becoming(self, known: Known, written: list[Probe]) -> "Watched":
        return Watched(known, self._atlas, self._reads, self._written.union(written))

    def _is_stale(self, key: str) -> bool:
        written = self._written
        return _ANOTHER_PROGRAM in written or not written.isdisjoint(roots_of(self.program, key))

    def _note(self, key: str) -> None:
        if self._is_stale(key):
            self._reads.others.update(roots_of(self.program, key))
        else:
            self._reads.values.add(key)


_ANOTHER_PROGRAM: Probe = ("program", "")


class _Spy(Mapping[str, Any]):
    __slots__ = ("_note", "_reads", "_real")

    def __init__(self, real: Mapping[str, Any], note: Callable[[str], None], reads: Reads) -> None:
        self._real, self._note, self._reads = real, note, reads

    def __getitem__(self, key: str) -> Any:
        self._note(key)
        return self._real[key]

    def __contains__(self, key: Any) -> bool:
        self._note(key)
        return key in self._real

    def get(self, key: str, default: Any = None) -> Any:
        self._note(key)
        return self._real.get(key, default)

    def __iter__(self) -> Iterator[str]:
        self._reads.others.update(_EVERYTHING)
        return iter(self._real)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _ValuesSpy(_Spy):
    """Whether a value is there says nothing of what it is."""

    __slots__ = ()

    def __contains__(self, key: Any) -> bool:
        self._reads.others.add(("present", key))
        return key in self._real


class _Proxy:
    """An attribute that is not known to depend on less is taken to depend on everything."""

    __slots__ = ("_reads", "_real")

    def __init__(self, real: object, reads: Reads) -> None:
        self._real, self._reads = real, reads

    def __getattr__(self, name: str) -> Any:
        self._reads.others.update(_PROBES.get(name, _EVERYTHING))
        return getattr(self._real, name)


class _Named:
    """Of someone who cannot be read, only the name can."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __getattr__(self, _: object = None) -> NoReturn:
        raise EntangledError

    __getitem__ = __contains__ = __getattr__


_SEALED_FRAME = Frame(*[_Named("")] * 4)  # type: ignore[arg-type]


def _differences(before: State, after: State) -> Iterator[Probe]:
    for kind in ("stored", "adjustments"):
        old, new = getattr(before.frame, kind), getattr(after.frame, kind)
        yield from map(partial(_probe, kind), old.items() ^ new.items())


def _probe(kind: str, item: tuple[str, Any]) -> Probe:
    return kind, item[0]


@lru_cache(maxsize=4_096)
def roots_of(program: Program, key: str) -> frozenset[Probe]:
    """The inputs, totals of effects and entries that a value is worked out from."""
    roots: set[Probe] = set()
    pending, seen = [key], {key}
    while pending:
        if (definition := program.definitions.get(pending.pop())) is None:
            continue
        for tree in filter(None, (definition.node, definition.present)):
            for node in walk(tree):
                if type(node) is Stored:
                    roots.add(("stored", node.key))
                elif type(node) is Adjustment:
                    roots.add(("adjustments", slot(node.source, node.key)))
                elif type(node) is Each:
                    roots.add(_ENTRIES)
            fresh = set(keys_read(tree)) - seen
            seen |= fresh
            pending += fresh
    return frozenset(roots)
