"""A check that is ready to roll: its result, its exact chance and its ladder."""

from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct, structs

from statwright import dice
from statwright.character.rolling import Dealer
from statwright.errors import InputError
from statwright.language.printer import show
from statwright.language.tree import Node, Number
from statwright.language.values import show_signed, show_value
from statwright.rules.procedures import Check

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
    opponent: "CheckResult | None" = None

    @property
    def margin(self) -> Number | None:
        return None if self.target is None else self.total - self.target

    def __str__(self) -> str:
        dice_text = str(self.roll) if self.roll else f"rolled {self.rolled}"
        bonus = f", {show_signed(self.bonus)} = {show_value(self.total)}" if self.bonus else ""
        text = f"{self.label}: {dice_text}{bonus}"
        if self.target is not None:
            text += f" against {show_value(self.target)}"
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
    opponent: "Attempt | None" = None

    def roll(self, dealer: Dealer) -> CheckResult:
        roll = dealer.roll(self.tree) if self.rolled is None else None
        rolled = roll.total if roll else self.rolled or 0
        opposing = self.opponent and self.opponent.roll(dealer)
        target = self._target(opposing.total if opposing else 0)
        total, verdict = rolled + self.bonus, self._verdict()
        return CheckResult(
            character=self.character,
            check=self.check.key,
            label=self.label,
            roll=roll,
            rolled=rolled,
            bonus=self.bonus,
            total=total,
            target=target,
            success=verdict if verdict is not None or target is None else total >= target,
            automatic=verdict is not None,
            opponent=opposing and structs.replace(opposing, target=None, success=None),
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
        other = self.opponent._odds(work) if self.opponent else _odds("0", None)
        bonus = self.opponent.bonus if self.opponent else 0
        wins = sum(
            weight * own.at_least((self._target(rolled + bonus) or 0) - self.bonus)
            for rolled, weight in other.weights.items()
        )
        return Fraction(wins, other.denominator)

    def ladder(self) -> list[Rung]:
        """The chance against each difficulty that the dice can decide, and each named one."""
        totals = sorted(rolled + self.bonus for rolled in self._odds().weights)
        difficulty = self.check.params.get("difficulty")
        words: dict[Number, str] = {
            n: w for w, n in (difficulty.named if difficulty else {}).items() if type(n) is int
        }
        rungs = {*totals[:: len(totals) // _MOST_RUNGS + 1], *words}
        return [Rung(r, self._replace(target=r).chance(), words.get(r, "")) for r in sorted(rungs)]

    def _odds(self, work: dice.Work | None = None) -> dice.Odds:
        return _odds(show(self.tree) if self.rolled is None else str(self.rolled), work)

    def _target(self, opposing_total: Number) -> Number | None:
        """In an opposed roll the margins over each side's own target are compared."""
        if self.opponent is None:
            return self.target
        return (self.target or 0) + opposing_total - (self.opponent.target or 0)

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
