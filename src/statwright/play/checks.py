"""Prepare checks and work out calculators, from what a player typed."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from statwright import dice
from statwright.character.dealer import Dealer, NoDice
from statwright.character.entries import find_entry, list_label
from statwright.character.parameters import admit, by_key, pass_along, read_params
from statwright.character.state import State
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.specialize import bind
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Node, Number, Value
from statwright.language.values import fold
from statwright.play.attempt import Attempt
from statwright.play.check_changes import added_to
from statwright.rules.model.inputs import find_key, span
from statwright.rules.model.procedures import Calculator, Check

STEPS_TO_ASK = 1_000


class _Meant(NamedTuple):
    """The check that a name stands for, with what the name already says about it."""

    check: Check
    given: Params
    entry: str = ""
    modifier: int = 0


def attempt(
    state: State, name: str, typed: Mapping[str, Any], dealer: Dealer, against: State | None = None
) -> Attempt:
    """`name` is a check, an entry that can be rolled, or an attribute that a check takes."""

    def evaluate(formula: Formula | None, params: Params) -> Any:
        return formula(state.frame, params) if formula else None

    if (meant := _find(state, name)) is None:
        if entry := find_entry(state, name):
            raise RefusedError(
                f"{entry.name} is in {list_label(state, entry)}, which is not rolled."
            )
        rollable = [each.name for each, owner, _ in state.entries() if owner.check]
        raise UnknownNameError.among("check", name, [*state.rules.checks, *rollable])
    check = meant.check
    given = {**meant.given, **by_key(typed, check.params, check.key)}
    opponent = None
    if against and "difficulty" in given:
        raise InputError("Give a difficulty or an opponent, not both.")
    if against and check.against:
        given["difficulty"] = _defense(against, check)
    elif against:
        opponent = _opposing(against, meant, given, dealer)

    params = read_params(state, check, given, dealer)
    params["modifier"] = params.get("modifier", 0) + meant.modifier
    admit(check, params, evaluate)
    tree = bind(check.dice, state.frame, params)
    if "roll" in params:
        _check_possible(params["roll"], tree)
    picked = [
        p.choices[params[k]]
        for k, p in check.params.items()
        if p.picks and p.required and not p.count
    ]
    added, extra = added_to(state, check, params)
    return Attempt(
        character=state.record.name,
        check=check,
        label=meant.entry or (f"{check.label} ({', '.join(picked)})" if picked else check.label),
        tree=tree,
        rolled=params.get("roll"),
        bonus=(evaluate(check.bonus, params) or 0)
        + params["modifier"] * check.adds_modifier
        + added,
        target=evaluate(check.target, params) if _has_target(check, params) else None,
        verdict=False
        if evaluate(check.fails, params)
        else evaluate(check.succeeds, params) or None,
        grade=partial(_grade, state, check, params),
        opponent=opponent,
        extra=extra,
    )


def _grade(state: State, check: Check, params: Params, total: Number) -> str:
    known = {**params, "total": total}
    return next((label for label, holds in check.grades.items() if holds(state.frame, known)), "")


def can_check(state: State, name: str) -> bool:
    return _find(state, name) is not None


def _find(state: State, name: str) -> _Meant | None:
    checks = state.rules.checks
    if key := find_key(name, checks):
        return _Meant(checks[key], {})
    for entry, owner, fields in state.entries():
        if owner.check and fold(entry.name) == fold(name):
            given = pass_along(owner.arguments, fields, lambda f, params: f(state.frame, params))
            modifier = owner.bonus(state.frame, fields) if owner.bonus else 0
            return _Meant(checks[owner.check], given, entry.name, modifier)
    value = state.rules.names.find(name)
    for check in checks.values():
        match [param for param in check.params.values() if param.required]:
            case [param] if param.picks and value in param.choices:
                return _Meant(check, {param.key: value})
    return None


def _defense(defender: State, check: Check) -> Any:
    theirs = defender.rules.checks.get(check.key)
    if not (theirs and theirs.against):
        raise RefusedError(f"{defender.record.name}'s game has no defense against {check.label}.")
    return theirs.against(defender.frame)


def _opposing(opponent: State, meant: _Meant, given: Params, dealer: Dealer) -> Attempt:
    """They roll their own entry of that name, or else the bare check, without the roller's edge."""
    theirs = _find(opponent, meant.entry) if meant.entry else None
    if theirs and theirs.entry:
        return attempt(opponent, meant.entry, {}, dealer)
    needed = {key: value for key, value in given.items() if meant.check.params[key].required}
    return attempt(opponent, meant.check.key, needed, dealer)


def _has_target(check: Check, params: Params) -> bool:
    """A check has none where its target reads an optional parameter that was left out."""
    return not check.target or check.target.locals_read <= params.keys()


def _check_possible(rolled: int, tree: Node) -> None:
    low, high = dice.bounds(tree)
    if (low is not None and rolled < low) or (high is not None and rolled > high):
        raise InputError(f"{show(tree)} cannot roll {rolled}: it is {span(low, high)}.")


def answer_chance(
    state: State,
    _: str,
    check: str,
    names: tuple[str, ...],
    *given: Any,
    work: dice.Work | None = None,
) -> Fraction:
    """Answers `chance(…)` in a formula. Questions that share `work` share one limit."""
    if work:
        work.spend(STEPS_TO_ASK)
    return attempt(state, check, dict(zip(names, given, strict=True)), NoDice()).chance(work)


def calculate(
    state: State, name: str, typed: Mapping[str, Any], work: dice.Work | None = None
) -> dict[str, Value]:
    calculators = state.rules.calculators
    if (key := find_key(name, calculators)) is None:
        raise UnknownNameError.among("calculator", name, calculators)
    worked = work_out(state, calculators[key], typed, work or dice.Work())
    return {output: worked[output] for output in calculators[key].gives}


def work_out(
    state: State, calculator: Calculator, typed: Mapping[str, Any], work: dice.Work
) -> dict[str, Value]:
    """Its parameters, lets and results."""

    def evaluate(formula: Formula, params: Params) -> Any:
        return formula(state.frame, params, partial(answer_chance, state, work=work))

    params = read_params(state, calculator, typed, NoDice())
    admit(calculator, params, evaluate)
    for output, formula in calculator.gives.items():
        params[output] = evaluate(formula, params)
    return params
