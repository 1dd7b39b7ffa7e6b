"""What a check came to."""

from math import floor
from typing import Any

from msgspec import Struct

from statwright import dice
from statwright.errors import RefusedError
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import show_signed, show_value
from statwright.rules.model.reserved import OPPONENT


class Cost(Struct):
    """The action that a follow-up has its roller take."""

    action: str
    params: dict[str, Any]
    # What it did, once a campaign has had it taken.
    lines: list[str] = []


class Retake(Struct):
    """Where a check stands in its step, which is taken again to follow it up."""

    # As the tape names it.
    place: str = ""
    # Whether an action or a trigger may have acted on its result.
    is_acted_on: bool = False
    # What its follow-ups have cost so far.
    costs: list[Cost] = []


class Replay(Struct):
    """All that it takes to make the same roll again, so that it can be followed up later."""

    check: str
    params: dict[str, Any]
    rolled: int = 0
    extra: int = 0
    followed: list[str] = []
    drawn: dict[str, tuple[int, ...]] = {}
    # In a campaign: who opposed it, and the step in which they rolled.
    opponent: tuple[int, int] | None = None
    retake: Retake | None = None


class CheckResult(Struct, kw_only=True):
    character: str
    check: str
    label: str
    # None where the dice were rolled at the table.
    roll: dice.Roll | None
    rolled: Number
    bonus: Number
    total: Number
    # Both None for a roll against nothing, such as initiative.
    target: Number | None
    success: bool | None
    # Whether the rules decided it, whatever the dice.
    automatic: bool
    # How far the total is on the good side of the target.
    margin: Number | None = None
    # An opponent's margin over a target of their own, which is what the roller has to match.
    standing: Number | None = None
    # Whether a low roll is the good one. The bonus is then part of the target.
    under: bool = False
    # The game's name for this result, if its checks have grades, and that as the ruleset spells it.
    grade: str = ""
    grade_key: str = ""
    # Whether the grade itself says if it is a success.
    grade_decides: bool = False
    opponent: "CheckResult | None" = None
    # Dice that effects or a follow-up added. They are part of the bonus.
    extra: dice.Roll | None = None
    # What each named roll showed, and each part of the result.
    faces: dict[str, str] = {}
    parts: dict[str, Value] = {}
    # The label of the follow-up that led to it, the result before that, and what it costs.
    follow_up: str = ""
    earlier: "CheckResult | None" = None
    cost: Cost | None = None
    # What earlier follow-ups cost, which is due again when its action is taken again.
    owed: list[Cost] = []
    # The follow-ups that are still open to it, by key.
    follow_ups: dict[str, str] = {}
    replay: Replay | None = None
    # The trigger that overruled the dice, and in a campaign all that triggers did about it.
    decided_by: str = ""
    notes: list[str] = []
    # The reactions that its roller can still take to it.
    reactions: list[str] = []

    @property
    def costs(self) -> list[Cost]:
        return [*self.owed, *([self.cost] if self.cost else ())]

    @property
    def offer(self) -> list[str]:
        """A sentence on what can still be done about it, if anything can."""
        open_to_it = {"follow up": list(self.follow_ups), "react": self.reactions}
        return [f"Can {verb} with: {', '.join(each)}." for verb, each in open_to_it.items() if each]

    @property
    def verdict(self) -> str:
        """Its grade, or else whether it succeeded. Empty for a roll against nothing."""
        plainly = {True: "success", False: "failure", None: ""}[self.success]
        if self.grade and self.success is False and not self.grade_decides:
            return f"{self.grade} (failure)"
        return self.grade or plainly

    @property
    def outcome(self) -> tuple[Any, ...]:
        """Everything that a formula can read of it."""
        own = (self.success, self.automatic, self.grade_key, self.rolled, self.total, self.margin)
        return (*own, *self.parts.values(), self.opponent and self.opponent.outcome)

    def part(self, name: str) -> Any:
        """What a formula reads as `blow.margin` or `blow.opponent.total`."""
        if name in self.parts:
            return self.parts[name]
        if name.startswith(OPPONENT):
            if self.opponent is None:
                raise RefusedError(f"Nobody rolled against {self.label}.")
            return self.opponent.part(name.removeprefix(OPPONENT))
        if name in ("success", "automatic"):
            return bool(getattr(self, name))
        if name == "grade":
            return self.grade_key
        return floor(self.rolled if name == "roll" else getattr(self, name, 0) or 0)

    @property
    def consequences(self) -> list[str]:
        """What its cost and its triggers did, in words."""
        return self.cost.lines if self.cost else self.notes

    def __str__(self) -> str:
        if self.earlier:
            return f"{self.earlier}. {self.follow_up}: {self._roll_text()}"
        return f"{self.label}{self.follow_up and f', {self.follow_up}'}: {self._roll_text()}"

    def _roll_text(self) -> str:
        text = str(self.roll) if self.roll else f"rolled {self.rolled}"
        if self.faces:
            shown = (f"{name} {faces}" for name, faces in self.faces.items())
            text = f"{', '.join(shown)}{'; total' if len(self.faces) > 1 else ' ='} {self.rolled}"
        if self.bonus:
            text += f", {show_signed(self.bonus)} = {show_value(self.total)}"
        if self.extra and self.extra.entries:
            text += f" (with {self.extra.working})"
        # Where the rules decided it, the target played no part.
        if self.target is not None and not self.automatic:
            text += f" against {show_value(self.target)}{' or less' * self.under}"
        elif self.standing is not None:
            text += f", a margin of {show_signed(self.standing)}"
        if self.automatic:
            text += f": automatic {self.verdict}"
        elif self.verdict:
            margin = self.margin or 0
            telling = (
                margin and not (self.grade or self.decided_by) and self.success == (margin > 0)
            )
            by = f" by {show_value(abs(margin))}" if telling else ""
            text += f": {self.verdict}{by}"
        text += self.decided_by and f", because of {self.decided_by}"
        parts = (f"{k.replace('_', ' ')} {show_value(v)}" for k, v in self.parts.items() if v)
        return ", ".join([text, *parts])
