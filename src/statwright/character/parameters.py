"""Read what a player typed for an action, check, calculator or entry."""

import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from math import floor
from typing import Any

from statwright.character.dice_source import DiceSource
from statwright.character.entry_arguments import EntryArgument, find_usable_entry, is_untrained
from statwright.character.record import StoredAction
from statwright.character.state import State
from statwright.errors import (
    ExpressionError,
    InputError,
    RefusedError,
    StatwrightError,
    UnknownNameError,
)
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.syntax.tree import Value
from statwright.language.values import fold, show_value
from statwright.rules.model.inputs import TRACKERS, Input, find_key, read_number, title
from statwright.rules.model.procedures import Procedure, forwarded_name

Evaluate = Callable[[Formula, Params], Any]
_NUMBERS = re.compile(r"[\d,\s]+")


def resolve_param_names(
    typed: Mapping[str, Any], known: Mapping[str, Input], owner: str
) -> dict[str, Any]:
    """Typed values under their proper keys. None counts as not given."""
    if typed.keys() <= known.keys():
        return {name: value for name, value in typed.items() if value is not None}
    found = {}
    for name, value in typed.items():
        if (key := name if name in known else find_key(name, known)) is None:
            if not known:
                raise UnknownNameError(f"{owner} takes nothing, so '{name}' cannot be given.")
            raise UnknownNameError.among(f"parameter of {owner}", name, known)
        if key in found:
            raise InputError(f"{known[key].label} is given twice.", key=key)
        if value is not None:
            found[key] = value
    return found


def read_value(state: State, wanted: Input, typed: Any, dice_source: DiceSource) -> Value:
    """Like `Input.read`, but a number may be a formula or dice, and a pick must be present."""
    try:
        return _read_value(state, wanted, typed, dice_source)
    except StatwrightError as error:
        raise error.with_key(wanted.key) from None


def _read_value(state: State, wanted: Input, typed: Any, dice_source: DiceSource) -> Value:
    if type(typed) is str and wanted.type.numeric and _is_formula(typed, wanted):
        try:
            number, rolled = dice_source.evaluate_amount(wanted.key, typed, state)
        except ExpressionError:
            if wanted.named or _NUMBERS.fullmatch(typed):
                # A slip in one of its own words, or a list, is likelier than a formula.
                wanted.read(typed)
            raise
        # 1d6/2 rounds down and 1d4-2 is 0 on a low roll, or the same command would fail by chance.
        typed = floor(number) if wanted.type.kind == "whole" else number
        if rolled and wanted.min is not None:
            typed = max(typed, wanted.min)
    value = wanted.read(typed)
    if wanted.picks and not wanted.may_lack:
        for key in value if isinstance(value, tuple) else [value]:
            state.definition(str(key))
    return value


def _is_formula(text: str, wanted: Input) -> bool:
    is_named = bool(wanted.named) and fold(text) in wanted.named
    return not is_named and bool(text.strip()) and read_number(text) is None


def _read_param(state: State, wanted: Input, typed: Any, dice_source: DiceSource) -> Any:
    kind = wanted.type.kind
    if kind == "entry":
        return (
            typed if type(typed) is EntryArgument else find_usable_entry(state, wanted, str(typed))
        )
    if kind == "character":
        if isinstance(typed, str | int):
            raise InputError(f"{wanted.label} must be a character.", key=wanted.key)
        return typed
    try:
        return read_value(state, wanted, typed, dice_source)
    except InputError as error:
        if kind != "dice" or error.problem.kind != "missing":
            raise
    return read_value(state, wanted, dice_source.bind_typed_dice(typed, state), dice_source)


def read_stored_action(
    state: State, text: str, *, complete: bool, stored: bool = False
) -> StoredAction:
    """`damage amount=1d6`. Unless `complete`, it describes an action and is never taken."""
    try:
        name, *pairs = shlex.split(text) or [""]
    except ValueError:
        raise InputError(f"A quote is never closed in: {text}") from None
    if (key := find_key(name, state.rules.actions)) is None:
        raise UnknownNameError.among("action", name, state.rules.actions)
    if lone := next((pair for pair in pairs if "=" not in pair), None):
        raise InputError(f"Expected key=value after '{name}', not '{lone}'.")
    action = state.rules.actions[key]
    typed = resolve_param_names(dict(pair.split("=", 1) for pair in pairs), action.params, key)
    if not complete:
        return StoredAction(
            key, {k: show_value(action.params[k].read(each)) for k, each in typed.items()}
        )
    if action.target:
        raise InputError(f"{action.label} needs a target, so it cannot be taken by itself.")
    dice_source = DiceSource(0)
    with dice_source.stored_amounts() if stored else nullcontext():
        read_params(state, action, typed, dice_source)
    return StoredAction(key, typed)


def read_params(
    state: State, procedure: Procedure, typed: Mapping[str, Any], dice_source: DiceSource
) -> dict[str, Any]:
    given = resolve_param_names(typed, procedure.params, procedure.key)
    params: dict[str, Any] = {}
    for key, wanted in procedure.params.items():
        if key in given:
            # Most of what one action gives another is a whole number already.
            if type(value := given[key]) is int and wanted.holds(value):
                params[key] = value
            elif not is_untrained(state, wanted, value):
                params[key] = _read_param(state, wanted, value, dice_source)
        elif wanted.formula:
            params[key] = wanted.formula(state.frame)
        elif wanted.default is not None:
            params[key] = wanted.default
        elif not wanted.optional:
            missing = [
                k for k, each in procedure.params.items() if each.required and k not in given
            ]
            raise missing_params_error(title(procedure.key), procedure.params, missing)
    return params


def missing_params_error(owner: str, known: Mapping[str, Input], missing: list[str]) -> InputError:
    example = " ".join(f"{key}={placeholder(known[key])}" for key in missing)
    return InputError(
        f"{owner} needs {example}.", kind="missing", key=missing[0], missing=tuple(missing)
    )


def placeholder(wanted: Input) -> str:
    """What a parameter takes, as short as a usage line needs."""
    if wanted.count:
        return ",".join(list(wanted.choices)[: wanted.count])
    if wanted.choices:
        choices = list(wanted.choices)
        return "|".join(choices if len(choices) <= 12 else [*choices[:6], "…"])
    if wanted.type.numeric:
        return "|".join(["N", *wanted.named])
    if TRACKERS in wanted.lists:
        return "TRACKER"
    words = {"flag": "true|false", "dice": "DICE", "character": "NAME", "entry": "ENTRY"}
    return words.get(wanted.type.kind, "TEXT")


def check_requirements(procedure: Procedure, params: dict[str, Any], evaluate: Evaluate) -> None:
    """Add the procedure's lets to `params`, and refuse with every requirement that fails."""
    for name, formula in procedure.lets:
        params[name] = evaluate(formula, params)
    requirements = procedure.requirements
    if failed := requirements and [r for r in requirements if not evaluate(r.that, params)]:
        raise RefusedError(" ".join(evaluate(each.message, params) for each in failed))


def evaluate_arguments(
    arguments: Mapping[str, Formula], params: Params, evaluate: Evaluate
) -> Params:
    """Arguments for another procedure. An optional parameter that was left out stays out."""
    passed = {}
    for name, formula in arguments.items():
        if (read := forwarded_name(formula)) is None or read in params:
            passed[name] = evaluate(formula, params)
    return passed
