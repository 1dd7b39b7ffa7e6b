"""The one meter for work that a user's text could make endless.

Work is counted, never timed, so what is refused on one machine is refused on all.
"""

from msgspec import Struct

from statwright.errors import LimitError


class OutOfWorkError(LimitError):
    """An allowance is spent."""


class Allowance(Struct, gc=False):
    """So much work, in whatever unit its owner counts."""

    left: float
    # What the user is told, if running out is not caught.
    refusal: str = "This is too much work."

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfWorkError(self.refusal)

    def covers(self, work: float) -> bool:
        """Spend, for an owner who would rather stop quietly."""
        self.left -= work
        return self.left >= 0

    def part(self, work: float) -> "Allowance":
        """A separate, smaller allowance for one attempt."""
        return Allowance(min(work, self.left), self.refusal)
