"""What a follow-up costs, and whether its roller can pay that."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from statwright import dice
from statwright.character.dice_source import DiceSource
from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import evaluate_arguments
from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Formula, Frame, Params
from statwright.language.syntax.tree import Node
from statwright.play.checks.result import Cost
from statwright.rules.model.procedures import FollowUp

if TYPE_CHECKING:
    from statwright.play.context import PlayContext


def cost_of(follow_up: FollowUp, frame: Frame, known: Params) -> Cost | None:
    def value(formula: Formula, params: Params) -> Any:
        found = formula(frame, params)
        return found.name if type(found) is EntryArgument else found

    if not follow_up.action:
        return None
    return Cost(follow_up.action, dict(evaluate_arguments(follow_up.arguments, known, value)))


class _NeedsDiceError(Exception):
    """A trial has come to a roll, and nothing after that can be known."""


class TrialDice(DiceSource):
    def roll(self, tree: Node) -> dice.Roll:
        raise _NeedsDiceError


class Payer:
    """Finds out whether a character can pay, by trying the actions on a copy of them."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._context: PlayContext | None = None
        self._refusals: dict[str, RefusedError | InputError | None] = {}
        self._charged = 0.0

    def refusal(self, costs: Sequence[Cost]) -> RefusedError | InputError | None:
        """Why they could not pay those in turn, if that is certain."""
        if (key := repr(costs)) not in self._refusals:
            self._refusals[key] = self._try(costs)
        return self._refusals[key]

    def take_work(self) -> float:
        """The terms of formula that trials have spent since this was last asked."""
        before, self._charged = self._charged, self._context.work_spent if self._context else 0
        return self._charged - before

    def _try(self, costs: Sequence[Cost]) -> RefusedError | InputError | None:
        # Actions roll checks, so these modules import this one.
        from statwright.play.context import PlayContext
        from statwright.play.procedure import ActionRun
        from statwright.play.scene import Scene

        before = {0: self._state}
        context = self._context = self._context or PlayContext(Scene(before), TrialDice())
        context.states, context.events = dict(before), []
        try:
            for cost in costs:
                action = self._state.rules.actions[cost.action]
                ActionRun(context, 0, action, by=0).run(cost.params)
            context.enforce_limits(before, context.states)
        except _NeedsDiceError:
            return None
        except (RefusedError, InputError) as error:
            # What is missing can still be typed with the follow-up.
            return None if error.problem.kind == "missing" else error
        return None
