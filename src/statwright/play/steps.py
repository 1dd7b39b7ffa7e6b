"""What each kind of step does to a character's inputs, effects, entries and trackers.

`run_instruction` evaluates a step's formulas, and its class applies the values. A step that calls
another action is `CallStep`, in `procedure.py`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, assert_never

from statwright.character import effects, entries, trackers
from statwright.character.build.inputs import input_change
from statwright.character.dice_source import DiceSource
from statwright.character.effects import EffectSettings, find_effect, without_effect
from statwright.character.entry_arguments import EntryArgument
from statwright.character.modifiers import target_key
from statwright.character.parameters import evaluate_arguments
from statwright.character.record import Until
from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.tree import Value
from statwright.play import durations, links, uses
from statwright.play.context import PlayContext, ResolvedStep
from statwright.play.evaluator import ActionEvaluator
from statwright.play.events import Tallied
from statwright.play.occasion import Occasion, OuterAction
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.procedures import (
    ActionStep,
    EditByName,
    ElapseRounds,
    PutEffect,
    RegainPart,
    RestoreValues,
    Tally,
)
from statwright.rules.model.reserved import QUANTITY


def assign(evaluator: ActionEvaluator, step: ActionStep, cases: Sequence[Params]) -> None:
    """Every formula sees the scene as it was before any of them."""
    context, states = evaluator.context, evaluator.context.states
    changes: dict[int, dict[str, Value]] = {}
    for params in cases:
        for role, target, formula in step.assignments:
            who = evaluator.id_of_role(role, params)
            key, state = target_key(target, params), states[who]
            definition = state.rules.definitions.get(key) or state.definition(key)
            try:
                key, value = input_change(state, definition, evaluator.evaluate(formula, params))
            except InputError as error:
                raise RefusedError(error.problem, kind="refused") from None
            changes.setdefault(who, {})[key] = value
    tallies = [
        (evaluator.id_of_role(step.on, params), tally, evaluator.evaluate(formula, params))
        for params in cases
        for tally, formula in step.tallies
    ]
    for who, inputs in changes.items():
        context.spend(states[who])
        context.update(who, states[who].with_inputs_from_play(inputs).with_consequences())
    for who, tally, value in tallies:
        set_tally(context, who, tally, value)


def set_tally(context: PlayContext, who: int, tally: Tally, value: int) -> None:
    """A gain stops at its `max`, and a loss below its `min` is refused."""
    rules, order, wanted = context.states[who].rules, context.order, tally.input
    side = order.side_of(who) if order else 0
    if tally.owner != "table" and not (order and (side or tally.owner == "fight")):
        raise RefusedError(f"{wanted.label} belongs to a {tally.owner}, and there is none.")
    if wanted.min is not None and value < wanted.min:
        raise RefusedError(f"There is not enough {wanted.label}.")
    value = value if wanted.max is None else min(value, wanted.max)
    before = context.tallies.value(rules, tally.name, side)
    if value != before:
        context.tallies = context.tallies.with_value(rules, tally.name, side, wanted.read(value))
        context.events.append(Tallied(who, wanted.label, before, value, wanted.hidden))


class AddEffectStep(NamedTuple):
    """An effect to put on someone."""

    name: str
    changes: tuple[tuple[str, Any], ...]
    settings: EffectSettings
    # The action that puts it on.
    outer: OuterAction | None = None

    def run(self, context: PlayContext, who: int, by: int) -> None:
        if not self.is_stopped(context, who):
            state, immunities = self.applied_to(context.states[who])
            context.update(who, state)
            for reason in immunities:
                context.say(who, reason)

    def applied_to(self, state: State) -> tuple[State, list[str]]:
        return effects.apply_effect(state, self.name, dict(self.changes), self.settings)

    def is_stopped(self, context: PlayContext, who: int) -> bool:
        """Fire the triggers that come before each condition that it would bring on."""
        before, outer = context.states[who], self.outer
        if not context.listens("before", "condition", who, outer.who if outer else who):
            return False
        after = self.applied_to(before)[0]
        gained = {
            k for k in after.rules.conditions if after.values.get(k) and not before.values.get(k)
        }
        context.fire(occasion := Occasion("before", "condition", gained, who, [who], outer))
        return occasion.stopped


class EditStep(NamedTuple):
    """Something to do to one of their effects, entries or trackers."""

    verb: str
    name: str
    to: str
    given: tuple[tuple[str, Any], ...]

    def run(self, context: PlayContext, who: int, by: int) -> None:
        context.update(who, self._apply(context.states[who], context.dice_source))

    def _apply(self, state: State, dice_source: DiceSource) -> State:
        verb, name, given = self.verb, self.name, dict(self.given)
        if verb == "end":
            return without_effect(state, name) if find_effect(state, name) else state
        if verb == "track":
            return trackers.with_tracker(state, name, given, dice_source)
        had = (each for each in state.entries() if entry_key(each[0].name) == entry_key(name))
        entry, _, fields = next(had, (None, None, {}))
        if verb == "add":
            if entry and QUANTITY in fields:
                given[QUANTITY] = fields[QUANTITY] + given.get(QUANTITY, 1)
            return entries.with_entry(state, self.to, entry.name if entry else name, given)
        holder = state.record.name
        if entry is None:
            raise RefusedError(f"{holder} has no {name}.", who=holder)
        if verb == "drop":
            return entries.without_entry(state, entry.name)
        if verb == "use":
            given = {key: fields.get(key, 0) - n for key, n in (given or {QUANTITY: 1}).items()}
            if min(given.values()) < 0:
                raise RefusedError(f"{holder} has not enough {entry.name} left.", who=holder)
        return entries.with_entry(state, entry.list, entry.name, given)


class RestoreStep(NamedTuple):
    keys: frozenset[str]

    def run(self, context: PlayContext, who: int, by: int) -> None:
        context.update(who, effects.without_penalties(context.states[who], self.keys))


class ElapseStep(NamedTuple):
    rounds: int

    def run(self, context: PlayContext, who: int, by: int) -> None:
        context.update(who, durations.count_down_rounds(context.states[who], self.rounds))


class RegainStep(NamedTuple):
    part: str

    def run(self, context: PlayContext, who: int, by: int) -> None:
        if context.order and context.order.has(who):
            context.update(who, uses.with_part_regained(context.states[who], self.part))


def run_instruction(
    evaluator: ActionEvaluator,
    instruction: PutEffect | EditByName | RestoreValues | ElapseRounds | RegainPart,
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
        case RegainPart():
            resolved = RegainStep(instruction.part)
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


def _resolve_effect(
    evaluator: ActionEvaluator, effect: PutEffect, who: int, params: Params
) -> AddEffectStep | None:
    """None where its value or its rounds come to nothing, or it has nothing to hang on."""
    evaluate, context = evaluator.evaluate, evaluator.context
    value, rounds = (evaluate(f, params) if f else None for f in (effect.value, effect.rounds))
    if any(each is not None and each < 1 for each in (value, rounds)):
        return None
    until, order = None, context.order
    if effect.until:
        edge, whose = effect.until[0], evaluator.id_of_role(effect.until[1], params)
        if order and order.has(who) and order.has(whose):
            until = Until(edge, whose, context.states[whose].record.name)
        else:
            # There is no turn to wait for.
            rounds = 1
    link = None
    if effect.hangs_on:
        parent = evaluate(effect.hangs_on, params)
        if not (link := links.hang_on(context, evaluator.who, parent, who)):
            return None
    place = context.scene.place_for(who)
    settings = EffectSettings(rounds, value=value, until=until, place=place, hangs_on=link)
    changes = tuple((key, evaluate(formula, params)) for key, formula in effect.changes.items())
    return AddEffectStep(evaluate(effect.name, params), changes, settings, evaluator)
