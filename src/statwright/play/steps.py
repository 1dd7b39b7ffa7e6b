"""What a step does to a character: to its inputs, effects, entries and trackers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, assert_never

from statwright.character import effects, entries, trackers
from statwright.character.build.inputs import input_change
from statwright.character.dice_source import DiceSource
from statwright.character.effects import EffectSettings
from statwright.character.entry_arguments import EntryArgument
from statwright.character.modifiers import target_key
from statwright.character.parameters import evaluate_arguments
from statwright.character.record import Until
from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.tree import Value
from statwright.play import durations
from statwright.play.context import ActionEvaluator, PlayContext, ResolvedStep
from statwright.play.scene import Scene
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.procedures import (
    Assignment,
    EditByName,
    ElapseRounds,
    PutEffect,
    RestoreValues,
)
from statwright.rules.model.reserved import QUANTITY


def assign(
    evaluator: ActionEvaluator, assignments: Sequence[Assignment], cases: Sequence[Params]
) -> None:
    """Every formula sees the scene as it was before any of them."""
    states = evaluator.context.states
    changes: dict[int, dict[str, Value]] = {}
    for params in cases:
        for role, target, formula in assignments:
            who = evaluator.id_of_role(role, params)
            key, state = target_key(target, params), states[who]
            definition = state.rules.definitions.get(key) or state.definition(key)
            try:
                key, value = input_change(state, definition, evaluator.evaluate(formula, params))
            except InputError as error:
                raise RefusedError(error.problem, kind="refused") from None
            changes.setdefault(who, {})[key] = value
    for who, inputs in changes.items():
        evaluator.context.spend(states[who])
        states[who] = states[who].with_inputs_from_play(inputs).with_consequences()


class AddEffectStep(NamedTuple):
    """An effect to put on someone."""

    name: str
    changes: tuple[tuple[str, Any], ...]
    settings: EffectSettings

    def run(self, context: PlayContext, who: int, by: int) -> None:
        state, barred = effects.apply_effect(
            context.states[who], self.name, dict(self.changes), self.settings
        )
        context.update(who, state)
        for reason in barred:
            context.say(who, reason)


class EditStep(NamedTuple):
    """Something to do to one of their effects, entries or trackers."""

    verb: str
    name: str
    to: str
    given: tuple[tuple[str, Any], ...]

    def run(self, context: PlayContext, who: int, by: int) -> None:
        context.update(who, _apply_edit(context.states[who], self, context.dice_source))


class RestoreStep(NamedTuple):
    keys: frozenset[str]

    def run(self, context: PlayContext, who: int, by: int) -> None:
        context.update(who, effects.without_penalties(context.states[who], self.keys))


class ElapseStep(NamedTuple):
    rounds: int

    def run(self, context: PlayContext, who: int, by: int) -> None:
        context.update(who, durations.count_down_rounds(context.states[who], self.rounds))


def run_instruction(
    evaluator: ActionEvaluator,
    instruction: PutEffect | EditByName | RestoreValues | ElapseRounds,
    who: int,
    params: Params,
) -> None:
    evaluator.context.spend(evaluator.context.states[who])
    resolved: ResolvedStep | None
    match instruction:
        case PutEffect():
            resolved = _resolve_effect(evaluator, instruction, who, params)
        case RestoreValues():
            resolved = RestoreStep(instruction.keys)
        case ElapseRounds():
            resolved = ElapseStep(max(0, evaluator.evaluate(instruction.rounds, params)))
        case EditByName():
            name = evaluator.evaluate(instruction.name, params)
            if type(name) is EntryArgument:
                who, name = evaluator.who if name.holder is None else name.holder, name.name
            given = evaluate_arguments(instruction.arguments, params, evaluator.evaluate)
            resolved = EditStep(instruction.verb, name, instruction.to, tuple(given.items()))
        case _:
            assert_never(instruction)
    if resolved:
        evaluator.context.apply_step(resolved, who, evaluator.who)


def with_turn_timing(scene: Scene, who: int, settings: EffectSettings) -> EffectSettings:
    """The terms of an effect that begins now. Without a turn to wait for, it lasts a round."""
    if settings.until and not (
        scene.order and all(map(scene.order.has, (who, settings.until.fighter)))
    ):
        settings = settings._replace(until=None, rounds=1)
    return settings._replace(place=scene.place_for(who))


def _resolve_effect(
    evaluator: ActionEvaluator, instruction: PutEffect, who: int, params: Params
) -> AddEffectStep | None:
    value, rounds = (
        evaluator.evaluate(f, params) if f else None
        for f in (instruction.value, instruction.rounds)
    )
    if any(each is not None and each < 1 for each in (value, rounds)):
        return None
    until = None
    if instruction.until:
        edge, whose = instruction.until[0], evaluator.id_of_role(instruction.until[1], params)
        until = Until(edge, whose, evaluator.context.states[whose].record.name)
    settings = with_turn_timing(
        Scene({}, evaluator.context.order), who, EffectSettings(rounds, value=value, until=until)
    )
    changes = {
        key: evaluator.evaluate(formula, params) for key, formula in instruction.changes.items()
    }
    return AddEffectStep(
        evaluator.evaluate(instruction.name, params), tuple(changes.items()), settings
    )


def _apply_edit(state: State, instruction: EditStep, dice_source: DiceSource) -> State:
    name, given = instruction.name, dict(instruction.given)
    if instruction.verb == "end":
        return effects.without_effect(state, name) if effects.find_effect(state, name) else state
    if instruction.verb == "track":
        return trackers.with_tracker(state, name, given, dice_source)
    had = (each for each in state.entries() if entry_key(each[0].name) == entry_key(name))
    entry, _, fields = next(had, (None, None, {}))
    if instruction.verb == "add":
        if entry and QUANTITY in fields:
            given = {**given, QUANTITY: fields[QUANTITY] + given.get(QUANTITY, 1)}
        return entries.with_entry(state, instruction.to, entry.name if entry else name, given)
    holder = state.record.name
    if entry is None:
        raise RefusedError(f"{holder} has no {name}.", who=holder)
    if instruction.verb == "drop":
        return entries.without_entry(state, entry.name)
    if instruction.verb == "use":
        given = {key: fields.get(key, 0) - n for key, n in (given or {QUANTITY: 1}).items()}
        if min(given.values()) < 0:
            raise RefusedError(f"{holder} has not enough {entry.name} left.", who=holder)
    return entries.with_entry(state, entry.list, entry.name, given)
