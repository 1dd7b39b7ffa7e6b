"""Each check's exact chance, by rank and by difficulty or grade."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from math import ceil, floor
from typing import Any, NamedTuple

from msgspec import structs

from statwright import dice
from statwright.analysis import limits
from statwright.analysis.balance.model import CheckTable
from statwright.analysis.balance.typical import Attribute, Typical
from statwright.analysis.column_checks import Sheets
from statwright.character.dealer import NoDice
from statwright.character.state import State
from statwright.errors import LimitError, StatwrightError
from statwright.language.columns.graph import reads
from statwright.language.resolved import Local
from statwright.language.syntax.tree import Number
from statwright.language.values import show_value
from statwright.play.checks.attempt import Attempt
from statwright.play.checks.prepare import attempt
from statwright.rules.model.contents import nodes_of
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Check

_MOST_DIFFICULTIES = 8
_UNLIKELY = Fraction(1, 100)


class Trial(NamedTuple):
    """A check with its choice made, such as which attribute to roll."""

    check: Check
    pick: str
    params: dict[str, Any]
    attributes: list[Attribute]
    difficulty: Input | None
    assumed: str
    # All of its chances share one limit on the work of their odds.
    work: dice.Work

    @property
    def aim(self) -> str:
        """The grade that stands for success, in a check that has grades and no target."""
        return "" if self.check.target else next((g.label for g in self.check.grades.values()), "")

    def attempt(self, state: State, difficulty: Number | None) -> Attempt:
        key = self.difficulty.key if self.difficulty else ""
        level = {key: difficulty} if key in self.check.params else {}
        made = attempt(state, self.check.key, self.params | level, NoDice())
        return made.by_the_dice().aimed_at(difficulty) if key and not level else made

    def grades(self, state: State | None, difficulty: Number | None) -> dict[str, Fraction]:
        try:
            return self.attempt(state, difficulty).grades() if state else {}
        except StatwrightError:
            return {}

    def chance(self, state: State | None, difficulty: Number | None) -> Fraction | None:
        if self.aim:
            return self.grades(state, difficulty).get(self.aim)
        try:
            return self.attempt(state, difficulty).chance(self.work) if state else None
        except StatwrightError:
            return None


# A trial, and the difficulty at which its chance is compared.
Yardstick = tuple[Trial, Number | None]


def study_checks(
    typical: Typical, like: Sequence[CheckTable]
) -> tuple[list[CheckTable], list[Yardstick]]:
    """A check that is among `like` keeps its difficulties, so that the two can be compared."""
    sheets = Sheets(typical.state, [each.input for each in typical.attributes])
    tables: list[CheckTable] = []
    yardsticks: list[Yardstick] = []
    for check in typical.state.rules.checks.values():
        try:
            trials = list(_trials(check, typical, sheets))
            levels = _difficulties(trials, typical, like)
        except StatwrightError as error:
            tables.append(CheckTable(key=check.key, label=check.label, note=str(error)))
            continue
        middle = levels[(len(levels) - 1) // 2]
        yardsticks += [(trial, middle) for trial in trials]
        if len(yardsticks) > limits.BALANCE_CHECKS:
            limit = f"{limits.BALANCE_CHECKS} checks, counting each choice of what to roll"
            raise LimitError(f"A balance report covers at most {limit}.")
        if check.target:
            tables += _merged([_table(trial, typical, levels) for trial in trials])
        if check.grades:
            tables += _merged([_grade_table(trial, typical, middle) for trial in trials])
        elif not check.target:
            note = "It is rolled against nothing."
            tables.append(CheckTable(key=check.key, label=check.label, note=note))
    return tables, yardsticks


def _trials(check: Check, typical: Typical, sheets: Sheets) -> Iterator[Trial]:
    """One for each choice of the first thing that must be chosen."""

    def read_by(rolled: Check, params: dict[str, Any]) -> list[Attribute]:
        read = frozenset[str]().union(*map(reads, sheets.read_by(rolled, params).values()))
        return [each for each in typical.attributes if each.input in read]

    required = [each for each in check.params.values() if each.required and not each.count]
    chosen = [each for each in required if each.choices]
    difficulty = _difficulty(check)
    numbers = {each.key: _any_level(each) for each in required if each.type.numeric}
    numbers.pop(difficulty.key if difficulty else "", None)
    assumed = f"With {', '.join(f'{k}={n}' for k, n in numbers.items())}." if numbers else ""
    rolled = check
    if difficulty and difficulty.key not in check.params:
        assumed = "The check works out its own difficulty. Automatic results are left out."
        rolled = _dice_and_bonus(check)
    params = numbers | {each.key: next(iter(each.choices)) for each in chosen}
    choices = chosen[0].choices if chosen else {"": ""}
    for choice, label in choices.items():
        if chosen and chosen[0].picks and choice not in typical.state.values:
            continue
        picked = params | ({chosen[0].key: choice} if chosen else {})
        # What only decides it outright, as by knocking them out, is not what the roll depends on.
        unaided = structs.replace(rolled, succeeds=None, fails=None)
        attributes = read_by(unaided, picked) or read_by(rolled, picked)
        yield Trial(check, label, picked, attributes, difficulty, assumed, dice.Work())


def _locals(owner: Any) -> list[str]:
    return [node.name for node in nodes_of(owner) if isinstance(node, Local)]


def _difficulty(check: Check) -> Input | None:
    """The parameter that sets the target, or the target itself where it takes several to say."""
    params = (check.params[name] for name in _locals(check.target) if name in check.params)
    if found := next((each for each in params if each.type.numeric), None):
        return found
    situational = any(each.required and each.type.numeric for each in check.params.values())
    if situational and check.target and isinstance(check.target.node, Local):
        return Input(key=check.target.node.name, label="")
    return None


def _dice_and_bonus(check: Check) -> Check:
    plain = set(_locals([check.dice, check.bonus])) <= check.params.keys()
    lets = [] if plain else check.lets
    return structs.replace(check, lets=lets, requirements=[], succeeds=None, fails=None)


def _ranks(trial: Trial) -> list[int | None]:
    return [*trial.attributes[0].ranks] if trial.attributes else [None]


def _difficulties(
    trials: Sequence[Trial], typical: Typical, like: Sequence[CheckTable]
) -> list[Number | None]:
    """The game's own, or else round numbers across the totals that are at all likely."""
    if not (trials and trials[0].check.target):
        return [None]
    first, wanted = trials[0], trials[0].difficulty
    some = _any_level(wanted) if wanted else None
    # Whatever stops the check from being made is the reason for having no table.
    first.attempt(typical.state, some).chance()
    if wanted is None:
        return [None]
    for table in like:
        if (table.key, table.parameter) == (first.check.key, wanted.key):
            return table.difficulties
    if words := _words(wanted):
        return [*sorted(words)]
    ranks = _ranks(first)
    states = [typical.state, *(typical.at(first.attributes, ranks[end]) for end in (0, -1))]
    totals = [
        rung.difficulty
        for state in states
        if state and first.chance(state, some) is not None
        for rung in first.attempt(state, some).by_the_dice().ladder()
        if _UNLIKELY <= rung.chance <= 1 - _UNLIKELY
    ] or [some or 0]
    low, high = ceil(min(totals)), max(ceil(min(totals)), floor(max(totals)))
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(each for each in steps if (high - low) // each < _MOST_DIFFICULTIES)
    return [*range(low + -low % step, high + 1, step)]


def _any_level(difficulty: Input) -> int:
    return next(each for each in (difficulty.min, difficulty.max, 0) if each is not None)


def _words(difficulty: Input | None) -> Mapping[Any, str]:
    named = difficulty.named if difficulty else {}
    return {number: word for word, number in reversed(named.items()) if type(number) is int}


def _table(trial: Trial, typical: Typical, difficulties: list[Number | None]) -> CheckTable:
    ranks, words = _ranks(trial), _words(trial.difficulty)
    states = [typical.at(trial.attributes, rank) for rank in ranks]
    labels = [each.label for each in trial.attributes]
    return CheckTable(
        key=trial.check.key,
        label=trial.check.label,
        picks=[trial.pick] if trial.pick else [],
        attributes=[] if trial.pick and len(labels) == 1 else labels,
        assumed=trial.assumed,
        ranks=ranks,
        parameter=trial.difficulty.key if trial.difficulty else "",
        difficulties=difficulties,
        words=[words.get(each, "") for each in difficulties],
        chances=[[trial.chance(state, each) for state in states] for each in difficulties],
    )


def _grade_table(trial: Trial, typical: Typical, difficulty: Number | None) -> CheckTable:
    table, grades = (
        _table(trial, typical, []),
        [grade.label for grade in trial.check.grades.values()],
    )
    found = [trial.grades(typical.at(trial.attributes, rank), difficulty) for rank in table.ranks]
    at = "" if difficulty is None else f" at {show_value(difficulty)}"
    return structs.replace(
        table,
        key=f"{table.key}.grades",
        label=f"{table.label}{at}, by grade",
        parameter="grade",
        difficulties=[None] * len(grades),
        words=grades,
        chances=[[each.get(grade) for each in found] for grade in grades],
    )


def _merged(tables: Sequence[CheckTable]) -> list[CheckTable]:
    merged: dict[Any, CheckTable] = {}
    for table in tables:
        figures = (*table.attributes, *table.ranks, *map(tuple, table.chances))
        if (first := merged.setdefault(figures, table)) is not table:
            first.picks += table.picks
    return list(merged.values())
