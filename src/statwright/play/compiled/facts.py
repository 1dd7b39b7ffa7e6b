"""A character as a flat mapping of facts: all that play can change, or that tells twins apart."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct, msgpack, structs

from statwright.character.record import Effect, number_from_stored
from statwright.character.state import State
from statwright.language.values import fold
from statwright.play.scene import is_out
from statwright.rules.model.reserved import OUT
from statwright.rules.rules import Rules

EDGES = {"start": 1, "end": 2, "now": 3}


class _Absent:
    """What an optional value is, for one who lacks it."""


ABSENT = _Absent()


class EffectShape(Struct, frozen=True, cache_hash=True, dict=True):
    """An effect without its numbers."""

    name: str
    source: str
    type: str
    lasting: bool
    valued: bool
    # For each value that it changes: a number, a formula, or None where the number is a fact.
    changes: tuple[tuple[str, int | str | None], ...]
    each_turn: tuple[str, tuple[tuple[str, str], ...]] | None
    # The name of the effect with which it ends, if it has one.
    hangs_on: str

    @classmethod
    def of(cls, effect: Effect, rules: Rules) -> "EffectShape":
        ready, action = rules.effects.get(effect.source), effect.each_turn
        own = {key: each if isinstance(each, str) else None for key, each in effect.changes.items()}
        return cls(
            fold(effect.name),
            effect.source,
            effect.type or (ready.type if ready else ""),
            effect.lasting,
            effect.value is not None or bool(ready and ready.value is not None),
            tuple(((ready.changes if ready else {}) | own).items()),
            (action.action, tuple(action.params.items())) if action else None,
            fold(effect.hangs_on.name) if effect.hangs_on else "",
        )

    def fact(self, part: str) -> "Fact":
        return Fact("effect", self, part)

    @cached_property
    def facts(self) -> list["Fact"]:
        parts = ("on", "value", "rounds", "place", "edge", "whose", "holds", "parent")
        return [*map(self.fact, parts), *(Fact("amount", self, key) for key, _ in self.changes)]


class Fact(NamedTuple):
    """`effects` lists what can be there. `noticed` is a condition as triggers last saw it."""

    sort: Literal[
        "name",
        "input",
        "printed",
        "field",
        "effect",
        "amount",
        "effects",
        "spent",
        "turn",
        "noticed",
    ]
    owner: Hashable = ""
    part: str = ""

    @property
    def default(self) -> Any:
        return ABSENT if self.sort in ("input", "field") else () if self.sort == "effects" else 0


Facts: TypeAlias = dict[Fact, Any]
NAME = Fact("name")
# Lists the facts that count what a turn has spent.
TURN_FACTS = Fact("effects", "", "turn")


def added_to(owner: str) -> Fact:
    """Whether play has added an entry to that list."""
    return Fact("noticed", owner, "added")


def facts_of(state: State) -> Facts:
    """Its effects know places by their index in the order, and are linked by their holders' ids."""
    facts: Facts = {NAME: state.record.name}
    facts |= {Fact("input", key): value for key, value in state.frame.stored.items()}
    facts |= {Fact("printed", k): number_from_stored(v) for k, v in state.record.printed.items()}
    for entry, _, fields in state.entries():
        facts |= {Fact("field", entry.name, key): value for key, value in fields.items()}
    for stored, whole in zip(state.record.effects, state.effects, strict=True):
        facts.update(_of_effect(EffectShape.of(stored, state.rules), stored, whole.value))
    facts |= {Fact("spent", key): count for key, count in state.record.spent.items()}
    facts |= {Fact("turn", key): count for key, count in state.record.turn.items()}
    holding = {OUT: is_out(state)} | {key: state.values.get(key) for key in state.rules.conditions}
    facts |= {Fact("noticed", key): 1 for key, holds in holding.items() if holds}
    return facts | {Fact("noticed", fold(e.name), "holds"): 1 for e in state.effects if e.holds}


def _of_effect(shape: EffectShape, effect: Effect, value: int | None) -> Iterator[tuple[Fact, int]]:
    parts = {"on": 1, "value": value or 0}
    if effect.rounds:
        parts |= {"rounds": effect.rounds, "place": effect.place}
    if effect.until:
        parts |= {"edge": EDGES[effect.until.edge], "whose": effect.until.fighter}
    parts |= {"holds": bool(effect.holds), "parent": effect.hangs_on.mark if effect.hangs_on else 0}
    yield from ((shape.fact(part), number) for part, number in parts.items())
    for key, amount in effect.changes.items():
        if isinstance(amount, int):
            yield Fact("amount", shape, key), amount


def likeness(state: State) -> Hashable:
    """Equal for characters who differ only in their facts, and so can share their code."""
    trackers = {k: structs.replace(v, value=0, lost=0) for k, v in state.record.trackers.items()}
    words = {k: v for k, v in state.frame.stored.items() if isinstance(v, str | tuple)}
    stored = msgpack.encode([state.record.entries, trackers, words], order="sorted")
    return state.rules, stored, frozenset(state.frame.stored)
