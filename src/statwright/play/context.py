"""The mutable state of a scene while actions run, with their events and work budget."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol

from msgspec import msgpack

from statwright import dice, limits
from statwright.character.build.legality import enforce_limits
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.language.budget import BudgetSpentError, WorkBudget
from statwright.play.events import Event, Rolled, Said
from statwright.play.scene import CharacterArgument, PlayResult, Scene
from statwright.rules.model.procedures import Action

# Work is counted in terms of formula. These are the costs of what is not a formula.
_LEAST_STEP, _TERMS_PER_PART, _STEPS_TO_COMPILE = 4_000, 50, 100
_TOO_MUCH = "That is too much work for one action. Do it in smaller parts."
# A line that was just said is not said again.
_MOST_REPEATS = 20

encode_sorted = msgpack.Encoder(order="sorted").encode


class ResolvedStep(Protocol):
    """What a step does to one character, with every formula of the step worked out."""

    def run(self, context: "PlayContext", who: int, by: int) -> None: ...


class PlayContext:
    """A working copy of a scene. The caller's scene is never changed."""

    # Set where no one reads the events, so that `says` need not be evaluated.
    quiet = False

    def __init__(self, scene: Scene, dice_source: DiceSource) -> None:
        self.states, self.order, self.dice_source = dict(scene.states), scene.order, dice_source
        self.events: list[Event] = []
        # How many rolls and checks there have been.
        self.rolled = 0
        # The keys of the triggered actions that are still running.
        self.triggered_actions: set[str] = set()
        self.odds_work = dice.OddsBudget()
        self._work = WorkBudget(limits.ACTION_TERMS, _TOO_MUCH)

    def result(self) -> PlayResult:
        return PlayResult(Scene(self.states, self.order), self.events)

    def argument(self, who: int) -> CharacterArgument:
        return CharacterArgument(who, self.states[who])

    def update(self, who: int, state: State) -> None:
        if state.program is not self.states[who].program:
            # A formula effect has come or gone, so the sheet may have been compiled again.
            self.spend(state, _STEPS_TO_COMPILE)
        self.states[who] = state

    def apply_step(self, resolved: ResolvedStep, who: int, by: int) -> None:
        resolved.run(self, who, by)

    @contextmanager
    def running_triggered(self, action: Action) -> Iterator[None]:
        """Mark a triggered action as running for this block, and limit how deep they nest."""
        if len(self.triggered_actions) >= limits.SET_OFF_DEPTH:
            most = limits.SET_OFF_DEPTH
            raise BudgetSpentError(f"Actions may set one another off at most {most} deep.")
        self.triggered_actions.add(action.key)
        try:
            yield
        finally:
            self.triggered_actions.discard(action.key)

    def enforce_limits(self, before: Mapping[int, State], after: Mapping[int, State]) -> None:
        for who, state in after.items():
            if state is not before[who] and state.rules.has_limits_in_play:
                enforce_limits(before[who], state)

    def identity(self, state: State) -> Hashable:
        """Equal for states that are stored alike."""
        return encode_sorted(state.record)

    def say(self, who: int, text: str) -> None:
        if (said := Said(who, text)) not in self.events[-_MOST_REPEATS:]:
            self.events.append(said)

    def log_amounts(self, who: int) -> None:
        for _, roll in self.dice_source.amounts:
            self.rolled += 1
            self.events.append(Rolled(who, roll))

    def spend(self, state: State, steps: int = 1) -> None:
        record = state.record
        parts = len(record.effects) + len(record.entries) + len(record.trackers)
        self._work.spend(steps * max(state.rules.terms + _TERMS_PER_PART * parts, _LEAST_STEP))

    @property
    def work_spent(self) -> float:
        """The terms spent since the last `reset_budget`."""
        return limits.ACTION_TERMS - self._work.left

    def reset_budget(self) -> None:
        """Give the next action a full work budget."""
        self._work.left = limits.ACTION_TERMS
