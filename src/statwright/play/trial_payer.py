"""Find out whether a character can pay for a follow-up, by trying it on a copy of the scene."""

from collections.abc import Sequence

from statwright import dice
from statwright.character.dice_source import DiceSource
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Frame
from statwright.language.syntax.tree import Node
from statwright.play.checks.result import Cost
from statwright.play.context import PlayContext


class _NeedsDiceError(Exception):
    """A trial has come to a roll, and nothing after that can be known."""


class TrialDice(DiceSource):
    def roll(self, tree: Node) -> dice.Roll:
        raise _NeedsDiceError


class TrialPayer:
    def __init__(self, context: PlayContext, who: int) -> None:
        self._scene, self._who = context.scene.with_states({}), who
        self._trial = context.scratch(TrialDice())
        self._refusals: dict[str, RefusedError | InputError | None] = {}
        self._work = 0.0

    def refusal(self, costs: Sequence[Cost]) -> RefusedError | InputError | None:
        if (key := repr(costs)) not in self._refusals:
            before = self._trial.work_spent
            self._refusals[key] = self._try(costs)
            self._work += self._trial.work_spent - before
        return self._refusals[key]

    def frame_after(self, costs: Sequence[Cost]) -> Frame:
        self._try(costs)
        return self._trial.states[self._who].frame

    def take_work(self) -> float:
        work, self._work = self._work, 0
        return work

    def _try(self, costs: Sequence[Cost]) -> RefusedError | InputError | None:
        trial = self._trial
        trial.start_from(self._scene)
        try:
            for cost in costs:
                trial.pay(self._who, cost)
            trial.enforce_limits(self._scene.states, trial.states)
        except _NeedsDiceError:
            return None
        except (RefusedError, InputError) as error:
            # What is missing can still be typed with the follow-up.
            return None if error.problem.kind == "missing" else error
        return None
