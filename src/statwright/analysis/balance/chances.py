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
from statwright.analysis.balance.typical_character import Attribute, TypicalCharacter
from statwright.analysis.sheet_tracer import SheetTracer
from statwright.character.state import State
from statwright.errors import LimitError, StatwrightError
from statwright.language.columns.graph import reads
from statwright.language.resolved import Local
from statwright.language.syntax.tree import Number
from statwright.language.values import show_value
from statwright.play.calculators import check_alone
from statwright.play.checks.attempt import PreparedCheck
from statwright.rules.model.contents import formula_nodes
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Check

_MOST_DIFFICULTIES = 8
_UNLIKELY = Fraction(1, 100)


class CheckCase(NamedTuple):
    """A check with its choice made, such as which attribute to roll."""

    typical: TypicalCharacter
    check: Check
    pick: str
    params: dict[str, Any]
    attributes: list[Attribute]
    difficulty: Input | None
    assumed: str
    # All of its chances share one limit on the work of their odds.
    work: dice.OddsBudget
    # The usual or else the middle difficulty, where grades and the worth of a point are measured.
    middle: Number | None = None

    @property
    def states(self) -> dict[int | None, State | None]:
        """The typical character at each rank of the attributes that the check reads."""
        ranks: Sequence[int | None] = self.attributes[0].ranks if self.attributes else [None]
        return {rank: self.typical.state_at_rank(self.attributes, rank) for rank in ranks}

    @property
    def at_middle(self) -> str:
        return "" if self.middle is None else f" at {show_value(self.middle)}"

    @property
    def success_grade(self) -> str:
        """The grade that stands for success, in a check that has grades and no target."""
        return "" if self.check.target else next((g.label for g in self.check.grades.values()), "")

    def attempt(self, state: State, difficulty: Number | None) -> PreparedCheck:
        key = self.difficulty.key if self.difficulty else ""
        level = {key: difficulty} if key in self.check.params else {}
        made = check_alone(state, self.check.key, self.params | level)
        return (
            made.without_automatic_result().with_target(difficulty) if key and not level else made
        )

    def grades(self, state: State | None, difficulty: Number | None) -> dict[str, Fraction]:
        try:
            return self.attempt(state, difficulty).grades() if state else {}
        except StatwrightError:
            return {}

    def chance(self, state: State | None, difficulty: Number | None) -> Fraction | None:
        if self.success_grade:
            return self.grades(state, difficulty).get(self.success_grade)
        try:
            return self.attempt(state, difficulty).chance(self.work) if state else None
        except StatwrightError:
            return None


def study_checks(
    typical: TypicalCharacter, like: Sequence[CheckTable]
) -> tuple[list[CheckTable], list[CheckCase]]:
    """A check that has a table in `like` uses its difficulties, so that the two can be compared."""
    sheets = SheetTracer(typical.state, [each.input for each in typical.attributes])
    tables: list[CheckTable] = []
    all_cases: list[CheckCase] = []
    for check in typical.state.rules.checks.values():
        try:
            cases = list(_check_cases(check, typical, sheets))
            levels = _choose_difficulties(cases, like)
        except StatwrightError as error:
            tables.append(CheckTable(key=check.key, label=check.label, note=str(error)))
            continue
        usual = _usual_difficulty(cases[0].difficulty) if cases else None
        middle = usual if usual in levels else levels[(len(levels) - 1) // 2]
        cases = [case._replace(middle=middle) for case in cases]
        all_cases += cases
        if len(all_cases) > limits.BALANCE_CHECKS:
            limit = f"{limits.BALANCE_CHECKS} checks, counting each choice of what to roll"
            raise LimitError(f"A balance report covers at most {limit}.")
        if check.target:
            tables += _merge_equal_tables([_chance_table(case, levels) for case in cases])
        if check.grades:
            tables += _merge_equal_tables([_grade_table(case) for case in cases])
        elif not check.target:
            note = "It is rolled against nothing."
            tables.append(CheckTable(key=check.key, label=check.label, note=note))
    return tables, all_cases


def _check_cases(
    check: Check, typical: TypicalCharacter, sheets: SheetTracer
) -> Iterator[CheckCase]:
    """One for each choice of the first thing that must be chosen."""

    def read_by(rolled: Check, params: dict[str, Any]) -> list[Attribute]:
        read = frozenset[str]().union(*map(reads, sheets.read_by(rolled, params).values()))
        return [each for each in typical.attributes if each.input in read]

    required = [each for each in check.params.values() if each.required and not each.count]
    chosen = [each for each in required if each.choices]
    difficulty = _difficulty_input(check)
    numbers = {each.key: _any_allowed_value(each) for each in required if each.type.numeric}
    numbers.pop(difficulty.key if difficulty else "", None)
    assumed = f"With {', '.join(f'{k}={n}' for k, n in numbers.items())}." if numbers else ""
    rolled = check
    if difficulty and difficulty.key not in check.params:
        assumed = "The check works out its own difficulty. Automatic results are left out."
        rolled = _without_automatic_results(check)
    params = numbers | {each.key: next(iter(each.choices)) for each in chosen}
    choices = chosen[0].choices if chosen else {"": ""}
    for choice, label in choices.items():
        if chosen and chosen[0].picks and choice not in typical.state.values:
            continue
        picked = params | ({chosen[0].key: choice} if chosen else {})
        # An attribute that only an automatic result or a follow-up reads counts if no other does.
        unaided = structs.replace(rolled, succeeds=None, fails=None, follow_ups={})
        attributes = read_by(unaided, picked) or read_by(rolled, picked)
        work = dice.OddsBudget()
        yield CheckCase(typical, check, label, picked, attributes, difficulty, assumed, work)


def _local_names(owner: Any) -> list[str]:
    return [node.name for node in formula_nodes(owner) if isinstance(node, Local)]


def _difficulty_input(check: Check) -> Input | None:
    """The parameter that sets the target, or the target itself where it takes several to say."""
    params = (check.params[name] for name in _local_names(check.target) if name in check.params)
    if found := next((each for each in params if each.type.numeric), None):
        return found
    situational = any(each.required and each.type.numeric for each in check.params.values())
    if situational and check.target and isinstance(check.target.node, Local):
        return Input(key=check.target.node.name, label="")
    return None


def _without_automatic_results(check: Check) -> Check:
    plain = set(_local_names([check.dice, check.bonus])) <= check.params.keys()
    lets = [] if plain else check.lets
    return structs.replace(check, lets=lets, requirements=[], succeeds=None, fails=None)


def _choose_difficulties(
    cases: Sequence[CheckCase], like: Sequence[CheckTable]
) -> list[Number | None]:
    """The game's own, or else even steps from its usual one, across the totals that are likely."""
    if not (cases and cases[0].check.target):
        return [None]
    first, wanted = cases[0], cases[0].difficulty
    some = _any_allowed_value(wanted) if wanted else None
    # Whatever stops the check from being made is the reason for having no table.
    first.attempt(first.typical.state, some).chance()
    if wanted is None:
        return [None]
    for table in like:
        if (table.key, table.parameter) == (first.check.key, wanted.key):
            return table.difficulties
    if words := _difficulty_names(wanted):
        return [*sorted(words)]
    by_rank = list(first.states.values())
    totals = [
        rung.difficulty
        for state in (first.typical.state, by_rank[0], by_rank[-1])
        if state and first.chance(state, some) is not None
        for rung in first.attempt(state, some).without_automatic_result().ladder()
        if _UNLIKELY <= rung.chance <= 1 - _UNLIKELY
    ] or [some or 0]
    low, high = ceil(min(totals)), max(ceil(min(totals)), floor(max(totals)))
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(each for each in steps if (high - low) // each < _MOST_DIFFICULTIES)
    return [*range(low + ((_usual_difficulty(wanted) or 0) - low) % step, high + 1, step)]


def _usual_difficulty(difficulty: Input | None) -> int | None:
    return difficulty.default if difficulty and type(difficulty.default) is int else None


def _any_allowed_value(difficulty: Input) -> int:
    return next(each for each in (difficulty.min, difficulty.max, 0) if each is not None)


def _difficulty_names(difficulty: Input | None) -> Mapping[Any, str]:
    named = difficulty.named if difficulty else {}
    return {number: word for word, number in reversed(named.items()) if type(number) is int}


def _chance_table(case: CheckCase, difficulties: list[Number | None]) -> CheckTable:
    states, words = case.states, _difficulty_names(case.difficulty)
    labels = [each.label for each in case.attributes]
    return CheckTable(
        key=case.check.key,
        label=case.check.label,
        picks=[case.pick] if case.pick else [],
        attributes=[] if case.pick and len(labels) == 1 else labels,
        assumed=case.assumed,
        ranks=list(states),
        parameter=case.difficulty.key if case.difficulty else "",
        difficulties=difficulties,
        words=[words.get(each, "") for each in difficulties],
        chances=[[case.chance(state, each) for state in states.values()] for each in difficulties],
    )


def _grade_table(case: CheckCase) -> CheckTable:
    grades = [grade.label for grade in case.check.grades.values()]
    found = [case.grades(state, case.middle) for state in case.states.values()]
    return structs.replace(
        _chance_table(case, []),
        key=f"{case.check.key}.grades",
        label=f"{case.check.label}{case.at_middle}, by grade",
        parameter="grade",
        difficulties=[None] * len(grades),
        words=grades,
        chances=[[each.get(grade) for each in found] for grade in grades],
    )


def _merge_equal_tables(tables: Sequence[CheckTable]) -> list[CheckTable]:
    merged: dict[Any, CheckTable] = {}
    for table in tables:
        figures = (*table.attributes, *table.ranks, *map(tuple, table.chances))
        if (first := merged.setdefault(figures, table)) is not table:
            first.picks += table.picks
    return list(merged.values())
