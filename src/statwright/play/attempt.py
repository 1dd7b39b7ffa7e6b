"""A check that is ready to roll: its result, its exact chance and its ladder."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct, structs

from statwright import dice
from statwright.character.dealer import Dealer
from statwright.errors import InputError
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Node, Number
from statwright.language.values import show_signed, show_value
from statwright.rules.model.procedures import Check

_MOST_RUNGS = 60
_MOST_REMEMBERED = 64
_remembered: dict[str, dice.Odds] = {}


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
    # Whether a low roll is the good one. The bonus is then part of the target.
    under: bool = False
    # The game's name for this result, if its checks have grades.
    grade: str = ""
    opponent: "CheckResult | None" = None

    def __str__(self) -> str:
        dice_text = str(self.roll) if self.roll else f"rolled {self.rolled}"
        bonus = f", {show_signed(self.bonus)} = {show_value(self.total)}" if self.bonus else ""
        text = f"{self.label}: {dice_text}{bonus}"
        if self.target is not None:
            text += f" against {show_value(self.target)}{' or less' * self.under}"
        if self.grade and not self.automatic:
            return f"{text}: {self.grade}"
        if self.success is None:
            return text
        how = "automatic " if self.automatic else ""
        by = f" by {show_value(abs(self.margin))}" if self.margin and not self.automatic else ""
        return f"{text}: {how}{'success' if self.success else 'failure'}{by}"


class Rung(Struct):
    difficulty: Number
    chance: Fraction
    # The game's word for this difficulty, if it has one.
    name: str = ""


class Attempt(NamedTuple):
    """A check with everything known but the dice."""

    character: str
    check: Check
    label: str
    tree: Node
    rolled: int | None
    bonus: Number
    target: Number | None
    verdict: bool | None
    # Gives a total's grade, or an empty text.
    grade: Callable[[Number], str]
    opponent: "Attempt | None" = None

    def roll(self, dealer: Dealer) -> CheckResult:
        roll = dealer.roll(self.tree) if self.rolled is None else None
        rolled = roll.total if roll else self.rolled or 0
        under, verdict = self.check.under, self._verdict()
        opposing = self.opponent.roll(dealer) if self.opponent else None
        to_beat = self.opponent._margin(opposing.rolled) if self.opponent and opposing else 0
        margin = self._margin(rolled) - to_beat if self.has_target else None
        bonus = 0 if under else self.bonus
        return CheckResult(
            character=self.character,
            check=self.check.key,
            label=self.label,
            roll=roll,
            rolled=rolled,
            bonus=bonus,
            total=rolled + bonus,
            target=self._needed(to_beat) + bonus if self.has_target else None,
            success=verdict if verdict is not None or margin is None else margin >= 0,
            automatic=verdict is not None,
            margin=margin,
            under=under,
            grade=self.grade(rolled + bonus) if verdict is None else "",
            opponent=opposing and structs.replace(opposing, target=None, success=None, margin=None),
        )

    @property
    def has_target(self) -> bool:
        return self.target is not None or self.opponent is not None

    def chance(self, work: dice.Work | None = None) -> Fraction:
        if (verdict := self._verdict()) is not None:
            return Fraction(verdict)
        if not self.has_target:
            raise InputError(f"{self.label} has no target here. Give a difficulty.")
        own = self._odds(work)
        reaches = own.at_most if self.check.under else own.at_least
        if self.opponent is None:
            return reaches(self._needed(0))
        other = self.opponent._odds(work)
        wins = sum(
            weight * reaches(self._needed(self.opponent._margin(rolled)))
            for rolled, weight in other.weights.items()
        )
        return Fraction(wins, other.denominator)

    def grades(self) -> dict[str, Fraction]:
        """The chance of each grade. There are none where the rules decide without the dice."""
        if not self.check.grades or self._verdict() is not None:
            return {}
        odds, bonus = self._odds(), 0 if self.check.under else self.bonus
        chances = dict.fromkeys(self.check.grades, Fraction(0))
        for rolled in odds.weights:
            if grade := self.grade(rolled + bonus):
                chances[grade] += odds.exactly(rolled)
        return chances

    def ladder(self) -> list[Rung]:
        """The chance against each difficulty that the dice can decide, and each named one."""
        shift = -self.bonus if self.check.under else self.bonus
        totals = sorted(rolled + shift for rolled in self._odds().weights)
        difficulty = self.check.params.get("difficulty")
        words: dict[Number, str] = {
            n: w for w, n in (difficulty.named if difficulty else {}).items() if type(n) is int
        }
        rungs = {*totals[:: len(totals) // _MOST_RUNGS + 1], *words}
        return [Rung(r, self._replace(target=r).chance(), words.get(r, "")) for r in sorted(rungs)]

    def _odds(self, work: dice.Work | None = None) -> dice.Odds:
        return _odds(show(self.tree) if self.rolled is None else str(self.rolled), work)

    def _margin(self, rolled: Number) -> Number:
        """What an opposed roll compares: each side's margin over its own target."""
        return self._needed(0) - rolled if self.check.under else rolled - self._needed(0)

    def _needed(self, margin: Number) -> Number:
        """The roll of the dice that succeeds by exactly this much."""
        gap = margin - self.bonus
        return (self.target or 0) + (-gap if self.check.under else gap)

    def _verdict(self) -> bool | None:
        if self.verdict is None and self.opponent and self.opponent.verdict is not None:
            return not self.opponent.verdict
        return self.verdict


def _odds(expression: str, work: dice.Work | None) -> dice.Odds:
    if (found := _remembered.get(expression)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        found = _remembered[expression] = dice.odds(expression, work=work)
    return found
