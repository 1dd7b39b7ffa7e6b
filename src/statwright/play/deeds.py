"""What a step does to a character: to its inputs, effects, entries and trackers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, assert_never

from statwright.character import effects, entries, trackers
from statwright.character.build.inputs import input_change
from statwright.character.dealer import Dealer
from statwright.character.effects import Terms
from statwright.character.held import Held
from statwright.character.influences import key_of
from statwright.character.parameters import pass_along
from statwright.character.record import Until
from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.tree import Value
from statwright.play import durations
from statwright.play.scene import Scene
from statwright.play.stage import Job, Stage, Turn
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.procedures import (
    Assignment,
    EditByName,
    ElapseRounds,
    PutEffect,
    RestoreValues,
)
from statwright.rules.model.reserved import QUANTITY


def assign(turn: Turn, assignments: Sequence[Assignment], cases: Sequence[Params]) -> None:
    """Every formula sees the scene as it was before any of them."""
    states = turn.stage.states
    changes: dict[int, dict[str, Value]] = {}
    for params in cases:
        for role, target, formula in assignments:
            who = turn.whom(role, params)
            key, state = key_of(target, params), states[who]
            definition = state.rules.definitions.get(key) or state.definition(key)
            try:
                key, value = input_change(state, definition, turn.evaluate(formula, params))
            except InputError as error:
                raise RefusedError(error.problem, kind="refused") from None
            changes.setdefault(who, {})[key] = value
    for who, inputs in changes.items():
        turn.stage.spend(states[who])
        states[who] = states[who].gaining(inputs).settled()


class Putting(NamedTuple):
    """An effect to put on someone."""

    name: str
    changes: tuple[tuple[str, Any], ...]
    terms: Terms

    def run(self, stage: Stage, who: int, by: int) -> None:
        state, barred = effects.put_on(stage.states[who], self.name, dict(self.changes), self.terms)
        stage.update(who, state)
        for reason in barred:
            stage.say(who, reason)


class Editing(NamedTuple):
    """Something to do to one of their effects, entries or trackers."""

    verb: str
    name: str
    to: str
    given: tuple[tuple[str, Any], ...]

    def run(self, stage: Stage, who: int, by: int) -> None:
        stage.update(who, _edited(stage.states[who], self, stage.dealer))


class Restoring(NamedTuple):
    keys: frozenset[str]

    def run(self, stage: Stage, who: int, by: int) -> None:
        stage.update(who, effects.restored(stage.states[who], self.keys))


class Aging(NamedTuple):
    rounds: int

    def run(self, stage: Stage, who: int, by: int) -> None:
        stage.update(who, durations.aged(stage.states[who], self.rounds))


def carry_out(
    turn: Turn,
    deed: PutEffect | EditByName | RestoreValues | ElapseRounds,
    who: int,
    params: Params,
) -> None:
    turn.stage.spend(turn.stage.states[who])
    job: Job | None
    match deed:
        case PutEffect():
            job = _putting(turn, deed, who, params)
        case RestoreValues():
            job = Restoring(deed.keys)
        case ElapseRounds():
            job = Aging(max(0, turn.evaluate(deed.rounds, params)))
        case EditByName():
            name = turn.evaluate(deed.name, params)
            if type(name) is Held:
                who, name = turn.who if name.holder is None else name.holder, name.name
            given = pass_along(deed.arguments, params, turn.evaluate)
            job = Editing(deed.verb, name, deed.to, tuple(given.items()))
        case _:
            assert_never(deed)
    if job:
        turn.stage.hand(job, who, turn.who)


def timed(scene: Scene, who: int, terms: Terms) -> Terms:
    """The terms of an effect that begins now. Without a turn to wait for, it lasts a round."""
    if terms.until and not (scene.order and all(map(scene.order.has, (who, terms.until.fighter)))):
        terms = terms._replace(until=None, rounds=1)
    return terms._replace(place=scene.place_for(who))


def _putting(turn: Turn, deed: PutEffect, who: int, params: Params) -> Putting | None:
    value, rounds = (turn.evaluate(f, params) if f else None for f in (deed.value, deed.rounds))
    if any(each is not None and each < 1 for each in (value, rounds)):
        return None
    until = None
    if deed.until:
        edge, whose = deed.until[0], turn.whom(deed.until[1], params)
        until = Until(edge, whose, turn.stage.states[whose].record.name)
    terms = timed(Scene({}, turn.stage.order), who, Terms(rounds, value=value, until=until))
    changes = {key: turn.evaluate(formula, params) for key, formula in deed.changes.items()}
    return Putting(turn.evaluate(deed.name, params), tuple(changes.items()), terms)


def _edited(state: State, deed: Editing, dealer: Dealer) -> State:
    name, given = deed.name, dict(deed.given)
    if deed.verb == "end":
        return effects.without_effect(state, name) if effects.find_effect(state, name) else state
    if deed.verb == "track":
        return trackers.with_tracker(state, name, given, dealer)
    had = (each for each in state.entries() if entry_key(each[0].name) == entry_key(name))
    entry, _, fields = next(had, (None, None, {}))
    if deed.verb == "add":
        if entry and QUANTITY in fields:
            given = {**given, QUANTITY: fields[QUANTITY] + given.get(QUANTITY, 1)}
        return entries.with_entry(state, deed.to, entry.name if entry else name, given)
    holder = state.record.name
    if entry is None:
        raise RefusedError(f"{holder} has no {name}.", who=holder)
    if deed.verb == "drop":
        return entries.without_entry(state, entry.name)
    if deed.verb == "use":
        given = {key: fields.get(key, 0) - n for key, n in (given or {QUANTITY: 1}).items()}
        if min(given.values()) < 0:
            raise RefusedError(f"{holder} has not enough {entry.name} left.", who=holder)
    return entries.with_entry(state, entry.list, entry.name, given)
