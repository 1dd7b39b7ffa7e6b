"""The things that happen to one fighter, as jobs for a stage. Each is the turn order's own code."""

from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.effects import find_ready_made
from statwright.language.scalar.compiler import NO_FRAME
from statwright.play import durations, turns
from statwright.play.context import PlayContext
from statwright.play.procedure import take_stored_action
from statwright.play.scene import prompts
from statwright.rules.model.procedures import ActionCall, PutEffect
from statwright.rules.rules import Rules


class Task(NamedTuple):
    job: Any
    # Whom it is done to and whose turn it is. They are left out where they can make no difference.
    who: int = 0
    place: int = 0


class OwnTurn(NamedTuple):
    """The `start` of their turn, with its `prompts`; those alone; its `end`; or the `round`'s."""

    edge: str

    def run(self, context: PlayContext, who: int, by: int) -> None:
        if self.edge == "round":
            turns.end_round(context, who)
            return
        late = durations.start_of_turn_effects(context.states[who]) if self.edge == "start" else []
        if self.edge != "prompts":
            turns.start_or_end_turn(context, who, self.edge)
        if late:
            assert context.order
            state, place = context.states[who], context.order.place
            others = [each for each in state.record.effects if each not in late]
            context.states[who] = durations.count_down_rounds(state, 1, [place], but=others)
        if self.edge != "end":
            take_prompts(context, who)


class Clock(NamedTuple):
    """What someone's turn does to everyone's effects."""

    # The place that is reached, and the fighter whose turn starts or ends.
    reached: int | None = None
    starting: int | None = None
    ending: int | None = None

    def run(self, context: PlayContext, who: int, by: int) -> None:
        state = context.states[who]
        if self.reached is not None:
            # What acts as this turn starts counts down after that, at its holder's own place.
            late = durations.start_of_turn_effects(state) if who == self.starting else []
            state = durations.count_down_rounds(state, 1, [self.reached], but=late)
            if moving := [each for each in late if each.place == self.reached]:
                assert context.order
                effects = tuple(
                    structs.replace(each, place=context.order.place) if each in moving else each
                    for each in state.record.effects
                )
                state = state.replace(effects=effects)
        if self.starting is not None:
            state = durations.expire_at_turn_start(state, self.starting)
        if self.ending is not None:
            state = durations.expire_at_turn_end(state, self.ending)
        context.states[who] = state


def take_prompts(context: PlayContext, who: int) -> None:
    """A check that is called for changes nothing by itself, so only actions are taken."""
    state = context.states[who]
    for key in prompts(state):
        if action := state.rules.actions.get(key):
            take_stored_action(context, who, action, {}, action.label)


@lru_cache(maxsize=64)
def keeps_time(key: str, rules: Rules) -> bool:
    """Whether this action may start an effect that ends by someone's turn."""
    pending, seen = [rules.actions[key]] if key in rules.actions else [], {key}
    for action in pending:
        for instruction in (step.instruction for step in action.steps):
            if (
                type(instruction) is ActionCall
                and instruction.action not in seen
                and instruction.action in rules.actions
            ):
                seen.add(instruction.action)
                pending.append(rules.actions[instruction.action])
            elif type(instruction) is PutEffect and _is_timed(instruction, rules):
                return True
    return False


def _is_timed(instruction: PutEffect, rules: Rules) -> bool:
    if (
        instruction.rounds
        or instruction.until
        or instruction.name.reads_sheet
        or instruction.name.locals_read
    ):
        return True
    ready = find_ready_made(rules, instruction.name(NO_FRAME))
    return bool(ready and ready.rounds)
