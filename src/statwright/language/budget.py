"""A budget for work that a user's text could make endless.

Work is counted, never timed, so what is refused on one machine is refused on all.
"""

from msgspec import Struct

from statwright.errors import LimitError


class BudgetSpentError(LimitError):
    """A budget has run out."""


class WorkBudget(Struct, gc=False):
    """An amount of work, in whatever unit its owner counts."""

    left: float
    # What the user is told, if running out is not caught.
    refusal: str = "This is too much work."

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise BudgetSpentError(self.refusal)

    def try_spend(self, work: float) -> bool:
        """Like `spend`, but gives False in place of raising."""
        self.left -= work
        return self.left >= 0

    def part(self, work: float) -> "WorkBudget":
        """A separate, smaller budget for one attempt."""
        return WorkBudget(min(work, self.left), self.refusal)
