"""Compile the reading of a procedure's parameters, its lets and its requirements."""

from collections.abc import Callable, Mapping
from typing import Any

from statwright.character.entry_arguments import find_usable_entry
from statwright.character.parameters import missing_params_error, resolve_param_names
from statwright.errors import InputError
from statwright.ir.expressions import Expr, any_of, assuming, greater, not_
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.types import NUMBER
from statwright.play.compiled import values
from statwright.play.compiled.code import Code
from statwright.play.compiled.fighters import Fighter, HeldEntry
from statwright.play.compiled.formulas import Evaluator, evaluate, holds
from statwright.play.compiled.values import LARGEST, compare, is_known, truth
from statwright.rules.model.inputs import TRACKERS, Input, read_number, title
from statwright.rules.model.procedures import Procedure
from statwright.rules.model.reserved import QUANTITY


def read_params(code: Code, who: Fighter, procedure: Procedure, given: Params) -> dict[str, Any]:
    given, params = resolve_param_names(given, procedure.params, procedure.key), {}
    for key, wanted in procedure.params.items():
        if key in given:
            params[key] = _read_param(code, who, wanted, given[key])
        elif wanted.formula:
            params[key] = code.keep(evaluate(code, who, wanted.formula))
        elif wanted.default is not None:
            params[key] = wanted.default
        elif not wanted.optional:
            raise missing_params_error(title(procedure.key), procedure.params, [key])
    return params


def _read_param(code: Code, who: Fighter, wanted: Input, given: Any) -> Any:
    if wanted.type.kind == "entry":
        return given if type(given) is HeldEntry else _usable_entry(code, who, wanted, given)
    if wanted.type.kind == "character":
        return given
    if (
        type(given) is str
        and wanted.type.numeric
        and not wanted.named
        and read_number(given) is None
    ):
        formula = who.kind.state.program.formula(given, NUMBER, rolls=True, asks=False)
        given = evaluate(code, who, formula)
        given = values.floor(given) if wanted.type.kind == "whole" else given
        given = greater(given, wanted.min) if formula.random and wanted.min is not None else given
    if not is_known(given) and wanted.type.numeric:
        code.stop_if(
            is_outside(wanted, given := code.keep(given)), f"{wanted.label} is out of range."
        )
    value = code.keep(read_value(wanted, given))
    if wanted.picks and type(value) is str:
        code.stop_if(not_(Evaluator(code, who).has(value)), f"Someone has no {value}.")
    return value


def is_outside(wanted: Input, number: Any) -> Any:
    low, high = wanted.min, wanted.max
    return any_of(
        low is not None and compare("<", number, low),
        high is not None and compare(">", number, high),
    )


def read_value(wanted: Input, value: Any) -> Any:
    """As `Input.read`, for a value that is not outside its range."""
    if is_known(value):
        return wanted.read(bool(value) if wanted.type.kind == "flag" and value == 1 else value)
    if wanted.type.kind == "flag":
        return truth(value)
    if type(value) is Expr and wanted.type.numeric:
        low, high = wanted.min, wanted.max
        return assuming(
            value, value.low if low is None else low, value.high if high is None else high
        )
    if type(value) is values.Ratio:
        return value if wanted.type.kind == "number" else values.whole(value)
    return values.tabulate(wanted.read, [value])


def as_amount(wanted: Input, value: Any) -> Any:
    """To be stored. A whole number that changes in play is given all of its range at once."""
    is_amount = wanted.type.kind == "whole" and not is_known(value)
    return values.loosened(value, wanted.min, wanted.max) if is_amount else value


def _usable_entry(code: Code, who: Fighter, wanted: Input, name: Any) -> HeldEntry:
    if type(name) is not str:
        raise InputError(f"{wanted.label} must be known before the fight.")
    state = who.kind.state
    found = next(((owner.key, e.name) for e, owner, _ in state.entries() if e.name == name), None)
    entry = HeldEntry(who, *(found or find_usable_entry(state, wanted, name)[:2]))
    if entry.list != TRACKERS:
        code.refuse_if(entry.list not in wanted.lists)
        code.refuse_if(not_(truth(entry.fields.get(QUANTITY, 1))))
        if test := wanted.lists[entry.list]:
            code.refuse_if(not_(holds(code, who, test, entry.fields)))
    return entry


def check_requirements(
    code: Code,
    procedure: Procedure,
    params: dict[str, Any],
    evaluate: Callable[[Formula, Params], Any],
) -> None:
    """Add its lets to `params`. A requirement is tested as soon as what it reads is known."""
    waiting, later = list(procedure.requirements), {name for name, _ in procedure.lets}

    def test_those_ready() -> None:
        for each in [each for each in waiting if later.isdisjoint(each.that.locals_read)]:
            waiting.remove(each)
            code.refuse_if(not_(truth(evaluate(each.that, params))))

    test_those_ready()
    for name, formula in procedure.lets:
        params[name] = code.keep(evaluate(formula, params))
        later.discard(name)
        test_those_ready()


def shared(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, with each amount as if it could be any, so that callers share one callee."""

    def loosened(value: Any) -> Any:
        is_amount = type(value) is Expr and (value.low, value.high) != (0, 1)
        if is_amount or (type(value) is int and 0 < abs(value) < LARGEST):
            return values.loosened(value, None if values.Domain.of(value).low < 0 else 0, None)
        return value

    return {key: loosened(value) for key, value in arguments.items()}
