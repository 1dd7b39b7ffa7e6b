"""Checks, rolled and as exact chances, and calculators."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from msgspec import Struct, structs

from statwright import dice
from statwright.character.parameters import admit, pass_along, read_params
from statwright.character.rolling import Dealer, NoDice, bind
from statwright.character.state import State
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.language.compiler import Formula, Params
from statwright.language.printer import show
from statwright.language.resolved import Local
from statwright.language.tree import Node, Number, Value, walk
from statwright.language.values import fold, show_signed, show_value
from statwright.rules.inputs import find_key, span
from statwright.rules.procedures import Check

_MOST_RUNGS = 60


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

    def chance(self) -> Fraction:
        if (verdict := self._verdict()) is not None:
            return Fraction(verdict)
        if not self.has_target:
            raise InputError(f"{self.label} has no target here. Give a difficulty.")
        own = self._odds()
        other = self.opponent._odds() if self.opponent else _odds("0")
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

    def _odds(self) -> dice.Odds:
        return _odds(show(self.tree) if self.rolled is None else str(self.rolled))

    def _target(self, opposing_total: Number) -> Number | None:
        """In an opposed roll the margins over each side's own target are compared."""
        if self.opponent is None:
            return self.target
        return (self.target or 0) + opposing_total - (self.opponent.target or 0)

    def _verdict(self) -> bool | None:
        if self.verdict is None and self.opponent and self.opponent.verdict is not None:
            return not self.opponent.verdict
        return self.verdict


@lru_cache(maxsize=256)
def _odds(expression: str) -> dice.Odds:
    return dice.odds(expression)


def attempt(
    state: State, name: str, typed: Mapping[str, Any], dealer: Dealer, against: State | None = None
) -> Attempt:
    """`name` is one of the game's checks, or an entry that can be rolled."""

    def evaluate(formula: Formula, params: Params) -> Any:
        return formula(state.frame, params)

    check, label, given, extra = _find(state, name, evaluate)
    given |= {find_key(key, check.params) or key: value for key, value in typed.items()}
    opponent = None
    if against and given.get("difficulty") is not None:
        raise InputError("Give a difficulty or an opponent, not both.")
    if against and check.against:
        theirs = against.rules.checks.get(check.key)
        if not (theirs and theirs.against):
            raise RefusedError(f"{against.record.name}'s game has no defense against {label}.")
        given["difficulty"] = theirs.against(against.frame)
    elif against:
        shared = {
            key: value for key, value in typed.items() if fold(key) not in ("roll", "modifier")
        }
        if not _entry_named(against, name) and _entry_named(state, name):
            # They lack the entry, so they roll what it is based on, untrained.
            name, shared = check.key, {k: v for k, v in given.items() if check.params[k].picks}
        opponent = attempt(against, name, shared, dealer)

    params = read_params(state, check, given, dealer)
    params["modifier"] += extra
    admit(check, params, evaluate)
    tree = bind(check.dice, state, params)
    if "roll" in params:
        _check_possible(params["roll"], tree)
    bonus = evaluate(check.bonus, params) if check.bonus else 0
    if check.adds_modifier:
        bonus += params["modifier"]
    verdict = None
    if check.fails and evaluate(check.fails, params):
        verdict = False
    elif check.succeeds and evaluate(check.succeeds, params):
        verdict = True
    target = (
        check.target(state.frame, params) if check.target and _known(check.target, params) else None
    )
    rolled = params.get("roll")
    return Attempt(state.record.name, check, label, tree, rolled, bonus, target, verdict, opponent)


def _known(formula: Formula, params: Params) -> bool:
    return all(each.name in params for each in walk(formula.node) if isinstance(each, Local))


def _entry_named(state: State, name: str) -> Any:
    return next((each for each in state.entries() if fold(each[0].name) == fold(name)), None)


def can_check(state: State, name: str) -> bool:
    return bool(find_key(name, state.rules.checks) or _entry_named(state, name))


def _find(state: State, name: str, evaluate: Any) -> tuple[Check, str, dict[str, Any], int]:
    checks = state.rules.checks
    if key := find_key(name, checks):
        return checks[key], checks[key].label, {}, 0
    if not (found := _entry_named(state, name)):
        rollable = [entry.name for entry, owner, _ in state.entries() if owner.check]
        raise UnknownNameError.among("check", name, [*checks, *rollable])
    entry, owner, fields = found
    if not owner.check:
        raise RefusedError(f"{entry.name} is in {owner.label}, which cannot be rolled.")
    arguments = dict(pass_along(owner.arguments, fields, evaluate))
    return (
        checks[owner.check],
        entry.name,
        arguments,
        evaluate(owner.bonus, fields) if owner.bonus else 0,
    )


def _check_possible(rolled: int, tree: Node) -> None:
    low, high = dice.bounds(tree)
    if (low is not None and rolled < low) or (high is not None and rolled > high):
        raise InputError(f"{show(tree)} cannot roll {rolled}: it is {span(low, high)}.")


def answer_chance(
    state: State, _: str, check: str, names: tuple[str, ...], *given: Any
) -> Fraction:
    """Answers `chance(…)` in a formula."""
    return attempt(state, check, dict(zip(names, given, strict=True)), NoDice()).chance()


def calculate(state: State, name: str, typed: Mapping[str, Any]) -> dict[str, Value]:
    def evaluate(formula: Formula, params: Params) -> Any:
        return formula(state.frame, params, partial(answer_chance, state))

    calculators = state.rules.calculators
    if (key := find_key(name, calculators)) is None:
        raise UnknownNameError.among("calculator", name, calculators)
    params = read_params(state, calculators[key], typed, NoDice())
    admit(calculators[key], params, evaluate)
    results = {}
    for output, formula in calculators[key].gives.items():
        results[output] = params[output] = evaluate(formula, params)
    return results
