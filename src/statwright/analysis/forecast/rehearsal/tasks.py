"""The things that happen to one fighter, as jobs for a stage. Each is the turn order's own code."""

from functools import lru_cache
from typing import Any, NamedTuple

from statwright.character.effects import find_ready
from statwright.language.scalar.compiler import NO_FRAME
from statwright.play import durations, turns
from statwright.play.procedure import set_off
from statwright.play.scene import prompts
from statwright.play.stage import Stage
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

    def run(self, stage: Stage, who: int, by: int) -> None:
        if self.edge == "round":
            turns.end_round(stage, who)
            return
        if self.edge != "prompts":
            turns.turn_edge(stage, who, self.edge)
        if self.edge != "end":
            take_prompts(stage, who)


class Clock(NamedTuple):
    """What someone's turn does to everyone's effects."""

    # The place that is reached, and the fighter whose turn starts or ends.
    reached: int | None = None
    starting: int | None = None
    ending: int | None = None

    def run(self, stage: Stage, who: int, by: int) -> None:
        state = stage.states[who]
        if self.reached is not None:
            state = durations.aged(state, 1, [self.reached])
        if self.starting is not None:
            state = durations.at_start_of(state, self.starting)
        if self.ending is not None:
            state = durations.at_end_of(state, self.ending)
        stage.states[who] = state


def take_prompts(stage: Stage, who: int) -> None:
    """A check that is called for changes nothing by itself, so only actions are taken."""
    state = stage.states[who]
    for key in prompts(state):
        if action := state.rules.actions.get(key):
            set_off(stage, who, action, {})


@lru_cache(maxsize=64)
def keeps_time(key: str, rules: Rules) -> bool:
    """Whether this action may start an effect that ends by someone's turn."""
    pending, seen = [rules.actions[key]] if key in rules.actions else [], {key}
    for action in pending:
        for deed in (step.deed for step in action.steps):
            if (
                type(deed) is ActionCall
                and deed.action not in seen
                and deed.action in rules.actions
            ):
                seen.add(deed.action)
                pending.append(rules.actions[deed.action])
            elif type(deed) is PutEffect and _is_timed(deed, rules):
                return True
    return False


def _is_timed(deed: PutEffect, rules: Rules) -> bool:
    if deed.rounds or deed.until or deed.name.reads_sheet or deed.name.locals_read:
        return True
    ready = find_ready(rules, deed.name(NO_FRAME))
    return bool(ready and ready.rounds)
