"""A check that is ready to roll: its result, its exact chance and its ladder."""

from collections.abc import Callable, Set
from fractions import Fraction
from itertools import product
from math import floor
from typing import Any, NamedTuple

from msgspec import Struct, structs

from statwright import dice
from statwright.character.dealer import Dealer
from statwright.errors import InputError, RefusedError
from statwright.language.syntax.tree import Chain, Constant, Node, Number
from statwright.language.values import show_signed, show_value
from statwright.rules.model.inputs import title
from statwright.rules.model.procedures import Check

_MOST_RUNGS = 60
_STEPS_TO_JUDGE = 100
_MOST_REMEMBERED = 64
_remembered: dict[Node, dice.Odds] = {}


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
    # The grade as the ruleset spells it.
    grade_key: str = ""
    # Dice that effects added. They are part of the bonus.
    extra: dice.Roll | None = None

    @property
    def verdict(self) -> str:
        """Its grade, or else whether it succeeded. Empty for a roll against nothing."""
        return self.grade or {True: "success", False: "failure", None: ""}[self.success]

    @property
    def outcome(self) -> tuple[Any, ...]:
        """Everything that a formula can read of it."""
        own = (self.success, self.automatic, self.grade_key, self.rolled, self.total, self.margin)
        return (*own, self.opponent and self.opponent.outcome)

    def part(self, name: str) -> Any:
        """What a formula reads as `blow.margin` or `blow.opponent.total`."""
        if name.startswith("opponent."):
            if self.opponent is None:
                raise RefusedError(f"Nobody rolled against {self.label}.")
            return self.opponent.part(name.removeprefix("opponent."))
        if name in ("success", "automatic"):
            return bool(getattr(self, name))
        if name == "grade":
            return self.grade_key
        return floor(self.rolled if name == "roll" else getattr(self, name) or 0)

    def __str__(self) -> str:
        dice_text = str(self.roll) if self.roll else f"rolled {self.rolled}"
        bonus = f", {show_signed(self.bonus)} = {show_value(self.total)}" if self.bonus else ""
        text = f"{self.label}: {dice_text}{bonus}"
        if self.extra:
            text += f", with {self.extra.working},"
        if self.target is not None:
            text += f" against {show_value(self.target)}{' or less' * self.under}"
        if self.grade and not self.automatic:
            return f"{text}: {self.grade}"
        if self.success is None:
            return text.removesuffix(",")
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
    # Gives the key of a total's grade, or an empty text.
    grade: Callable[[Number], str]
    opponent: "Attempt | None" = None
    # Dice that effects add to the bonus.
    extra: Node | None = None

    def roll(self, dealer: Dealer) -> CheckResult:
        roll = dealer.roll(self.tree) if self.rolled is None else None
        extra = dealer.roll(self.extra) if self.extra else None
        opposing = self.opponent.roll(dealer) if self.opponent else None
        rolled = roll.total if roll else self.rolled or 0
        result = self._judged(rolled, extra.total if extra else 0, opposing)
        result.roll, result.extra = roll, extra
        return result

    def outcomes(self, parts: Set[str], work: dice.Work) -> list[tuple[CheckResult, Fraction]]:
        """Each result with its chance. Those alike in success, grade and these parts are one."""
        theirs = {each.removeprefix("opponent.") for each in parts} | {"total", "margin"}
        opposing = self.opponent.outcomes(theirs, work) if self.opponent else [(None, Fraction(1))]
        own, extra = _odds(self._natural(), work), _odds(self.extra or Constant(0), work)
        work.spend(_STEPS_TO_JUDGE * len(opposing) * len(own.weights) * len(extra.weights))
        read = [each for each in parts if self.opponent or not each.startswith("opponent.")]
        alike: dict[tuple[Any, ...], tuple[CheckResult, Any]] = {}
        for other, chance in opposing:
            share = chance / (own.denominator * extra.denominator)
            for (rolled, weight), (more, ways) in product(
                own.weights.items(), extra.weights.items()
            ):
                result = self._judged(rolled, more, other)
                key = (result.verdict, result.success, *map(result.part, read))
                first, so_far = alike.get(key, (result, 0))
                alike[key] = first, so_far + share * (weight * ways)
        return list(alike.values())

    def _judged(self, rolled: Number, extra: Number, opposing: CheckResult | None) -> CheckResult:
        under, verdict = self.check.under, self._verdict()
        to_beat = self.opponent._standing(opposing) if self.opponent and opposing else 0
        # Added dice help, so where low is good they raise the target.
        helped = rolled - extra if under else rolled + extra
        margin = self._margin(helped) - to_beat if self.has_target else None
        bonus = 0 if under else self.bonus + extra
        target = self._needed(to_beat) + (extra if under else self.bonus)
        grade = self.grade(rolled + bonus) if verdict is None and self.check.grades else ""
        return CheckResult(
            character=self.character,
            check=self.check.key,
            label=self.label,
            roll=None,
            rolled=rolled,
            bonus=bonus,
            total=rolled + bonus,
            target=target if self.has_target else None,
            success=verdict if verdict is not None or margin is None else margin >= 0,
            automatic=verdict is not None,
            margin=margin,
            under=under,
            grade=grade and title(grade),
            grade_key=grade,
            opponent=opposing and structs.replace(opposing, target=None, success=None, margin=None),
        )

    def _standing(self, result: CheckResult) -> Number:
        """What an opponent must beat: this side's margin over its own target."""
        if result.margin is not None:
            return result.margin
        return self._margin(result.rolled) if self.check.under else result.total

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
        chances = {title(key): Fraction(0) for key in self.check.grades}
        for result, chance in self.outcomes(set(), dice.Work()):
            if result.grade:
                chances[result.grade] += chance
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

    def _natural(self) -> Node:
        return self.tree if self.rolled is None else Constant(self.rolled)

    def _odds(self, work: dice.Work | None = None) -> dice.Odds:
        """Of its dice, with those that effects add."""
        if self.extra is None:
            return _odds(self._natural(), work)
        return _odds(
            Chain(self._natural(), (("-" if self.check.under else "+", self.extra),)), work
        )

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


def _odds(expression: Node, work: dice.Work | None) -> dice.Odds:
    if (found := _remembered.get(expression)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        found = _remembered[expression] = dice.odds(expression, work=work)
    return found
