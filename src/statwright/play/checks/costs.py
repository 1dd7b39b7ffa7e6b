"""What a follow-up costs, and whether its roller can pay that."""

from collections.abc import Sequence
from typing import Any, Protocol

from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import evaluate_arguments
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Formula, Frame, Params
from statwright.play.checks.result import Cost
from statwright.rules.model.procedures import FollowUp


def cost_of(follow_up: FollowUp, frame: Frame, known: Params) -> Cost | None:
    def value(formula: Formula, params: Params) -> Any:
        found = formula(frame, params)
        return found.name if type(found) is EntryArgument else found

    if not follow_up.action:
        return None
    return Cost(follow_up.action, dict(evaluate_arguments(follow_up.arguments, known, value)))


class Payer(Protocol):
    def refusal(self, costs: Sequence[Cost]) -> RefusedError | InputError | None:
        """Why they could not pay those in turn, if that is certain."""

    def frame_after(self, costs: Sequence[Cost]) -> Frame:
        """Their sheet once they have paid as much of those as needs no dice."""

    def take_work(self) -> float:
        """The terms of formula that it has spent since this was last asked."""
