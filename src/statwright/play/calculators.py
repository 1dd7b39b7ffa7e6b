"""Run a calculator on what a player typed."""

from collections.abc import Mapping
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
from statwright.play.checks.prepare import answer_chance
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
