"""What a character can be asked with nothing rolled: a calculator, or the chance of a check."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from statwright import dice
from statwright.character.dice_source import NoDice
from statwright.character.parameters import (
    check_requirements,
    read_params,
)
from statwright.character.state import State
from statwright.errors import UnknownNameError
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.syntax.tree import Value
from statwright.play.check_run import CheckRun
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.prepare import STEPS_TO_ASK
from statwright.play.engine import Engine
from statwright.play.scene import Scene
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Calculator


def calculate(
    state: State, name: str, typed: Mapping[str, Any], work: dice.OddsBudget | None = None
) -> dict[str, Value]:
    calculators = state.rules.calculators
    if (key := find_key(name, calculators)) is None:
        raise UnknownNameError.among("calculator", name, calculators)
    worked = run_calculator(state, calculators[key], typed, work or dice.OddsBudget())
    return {output: worked[output] for output in calculators[key].gives}


def run_calculator(
    state: State, calculator: Calculator, typed: Mapping[str, Any], work: dice.OddsBudget
) -> dict[str, Value]:
    """Its parameters, lets and results."""

    def evaluate(formula: Formula, params: Params) -> Any:
        return formula(state.frame, params, partial(answer_chance, state, work=work))

    params = read_params(state, calculator, typed, NoDice())
    check_requirements(calculator, params, evaluate)
    for output, formula in calculator.gives.items():
        params[output] = evaluate(formula, params)
    return params


def check_alone(state: State, name: str, typed: Mapping[str, Any]) -> PreparedCheck:
    """Their check with nobody else there, ready to be asked for its chances."""
    return CheckRun(Engine(Scene({0: state}), NoDice()), 0, name, typed).for_odds()


def answer_chance(
    state: State,
    _: str,
    check: str,
    names: tuple[str, ...],
    *given: Any,
    work: dice.OddsBudget | None = None,
) -> Fraction:
    """Answers `chance(…)` in a formula. Questions that share `work` share one limit."""
    if work:
        work.spend(STEPS_TO_ASK)
    return check_alone(state, check, dict(zip(names, given, strict=True))).chance(work)
