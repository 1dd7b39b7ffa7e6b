"""Prepare a check from what a player typed."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from statwright.character.dice_source import DiceSource, NoDice
from statwright.character.entries import find_entry, list_label
from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import (
    check_requirements,
    evaluate_arguments,
    missing_params_error,
    read_params,
    read_value,
    resolve_param_names,
)
from statwright.character.record import Entry
from statwright.character.state import State
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.values import fold, plain
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.changes import dice_added, number_added
from statwright.play.checks.judge import CheckSide
from statwright.play.checks.prepare_dice import is_faces, make_check_dice, make_follow_up
from statwright.play.checks.result import Replay
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Check
from statwright.rules.model.reserved import OPPONENT, THEN

STEPS_TO_ASK = 1_000


class _NamedCheck(Struct, frozen=True):
    """The check that a name stands for, with what the name already says about it."""

    check: Check
    given: Params
    entry: str = ""
    modifier: int = 0


def attempt(
    state: State,
    name: str,
    typed: Mapping[str, Any],
    dice_source: DiceSource,
    against: State | None = None,
    *,
    replayable: bool = False,
) -> PreparedCheck:
    """`name` is a check, an entry that can be rolled, or an attribute that a check takes."""

    def evaluate(formula: Formula | None, params: Params) -> Any:
        return formula.value(state.frame, params) if formula else None

    if (named := _find_check(state, name)) is None:
        if entry := find_entry(state, name):
            raise RefusedError(_why_not_rolled(state, entry))
        if key := find_key(name, state.rules.actions):
            raise UnknownNameError(f"'{key}' is an action to do, and not a check.")
        rollable = [each.name for each, owner, fields in state.entries() if owner.rolls(fields)]
        raise UnknownNameError.among("check", name, [*state.rules.checks, *rollable])
    check = named.check
    others = [] if typed.keys() <= check.params.keys() else typed.items()
    theirs = {k[len(OPPONENT) :]: v for k, v in others if k.lower().startswith(OPPONENT)}
    if theirs:
        typed = {k: v for k, v in typed.items() if not k.lower().startswith(OPPONENT)}
        theirs = {key: value for key, value in theirs.items() if value is not None}
    if theirs and (check.against or not against):
        key = OPPONENT + next(iter(theirs))
        raise InputError(f"Nobody rolls against {check.label} here, so '{key}' cannot be given.")
    given = {**named.given, **resolve_param_names(typed, check.params, check.key)}
    faces = given.pop("roll") if is_faces(given.get("roll"), check) else None
    opponent, defenseless = None, False
    if against and check.against:
        defense, defenseless = _defense(against, check, given)
        given["difficulty"] = defense
    elif against and "difficulty" in given:
        raise InputError("Give a difficulty or an opponent, not both.")
    elif against:
        opponent = _prepare_opponent(against, named, given, theirs, dice_source)
    params = read_params(state, check, given, dice_source)
    replay = _make_replay(name, check, params, given) if replayable or check.follow_ups else None
    params["modifier"] = params.get("modifier", 0) + named.modifier + number_added(state, check)
    check_requirements(check, params, evaluate)

    picked = [
        p.choices[params[k]]
        for k, p in check.params.items()
        if p.picks and p.required and not p.count
    ]
    modifier = params["modifier"] * check.adds_modifier
    side = CheckSide(
        state.record.name,
        check,
        named.entry or (f"{check.label} ({', '.join(picked)})" if picked else check.label),
        state.frame,
        params,
        bonus=(evaluate(check.bonus, params) or 0) + modifier,
        target=evaluate(check.target, params) if _has_target(check, params) else None,
        verdict=False
        if evaluate(check.fails, params)
        else defenseless or evaluate(check.succeeds, params) or None,
    )
    symbols = state.rules.names.symbols
    side_dice = make_check_dice(side, dice_added(state, check, params), faces, symbols)
    then = (
        make_follow_up(side, check.follow_ups[params[THEN]])
        if check.follow_ups and THEN in params
        else None
    )
    return PreparedCheck(side, side_dice, symbols, "roll" in params, opponent, then, replay)


def _make_replay(name: str, check: Check, params: Params, given: Params) -> Replay:
    of_the_dice = {"roll", THEN, *check.rolls}
    kept = {key: params[key] for key in given.keys() - of_the_dice}
    return Replay(
        name, {k: v.name if type(v) is EntryArgument else plain(v) for k, v in kept.items()}
    )


def can_check(state: State, name: str) -> bool:
    return _find_check(state, name) is not None


def _find_check(state: State, name: str) -> _NamedCheck | None:
    checks = state.rules.checks
    if key := find_key(name, checks):
        return _NamedCheck(checks[key], {})
    for entry, owner, fields in state.entries():
        if owner.rolls(fields) and fold(entry.name) == fold(name):
            given = evaluate_arguments(
                owner.arguments, fields, lambda f, params: f(state.frame, params)
            )
            modifier = owner.bonus(state.frame, fields) if owner.bonus else 0
            return _NamedCheck(checks[owner.check], given, entry.name, modifier)
    value = state.rules.names.find(name)
    for check in checks.values():
        match [param for param in check.params.values() if param.required]:
            case [param] if param.picks and value in param.choices:
                return _NamedCheck(check, {param.key: value})
    return None


def _why_not_rolled(state: State, entry: Entry) -> str:
    for each, owner, fields in state.entries():
        if each is entry and (missing := sorted(owner.needed_to_roll - fields.keys())):
            return f"{entry.name} has no '{missing[0]}', so it is not rolled."
    return f"{entry.name} is in {list_label(state, entry)}, which is not rolled."


def _defense(defender: State, check: Check, given: Params) -> tuple[Any, bool]:
    """The difficulty that they set unless one is given, and whether they are open to any roll."""
    theirs = defender.rules.checks.get(check.key)
    if not (theirs and theirs.against):
        raise RefusedError(f"{defender.record.name}'s game has no defense against {check.label}.")
    frame = defender.frame
    defenseless = bool(theirs.defenseless and theirs.defenseless(frame))
    if "difficulty" in given:
        return given["difficulty"], defenseless
    picks = {}
    for key in sorted(theirs.against.locals_read):
        wanted = theirs.params[key]
        if (typed := given.get(key, wanted.default)) is None:
            raise missing_params_error(
                f"Against {defender.record.name}, {check.label}", theirs.params, [key]
            )
        picks[key] = read_value(defender, wanted, typed, NoDice())
    return theirs.against(frame, picks), defenseless


def _prepare_opponent(
    opponent: State, named: _NamedCheck, given: Params, typed: Params, dice_source: DiceSource
) -> PreparedCheck:
    """They roll their own entry of that name, or else the bare check, without the roller's edge.

    `typed` is what was given for their side, such as another skill.
    """
    check, replayable = named.check, bool(named.check.follow_ups)
    theirs = _find_check(opponent, named.entry) if named.entry and not check.opposed else None
    if theirs and theirs.entry:
        return attempt(opponent, named.entry, typed, dice_source, replayable=replayable)
    name = check.opposed or check.key
    wanted = opponent.rules.checks.get(name, check).params
    needed = {key: value for key, value in given.items() if key in wanted and wanted[key].required}
    needed |= resolve_param_names(typed, wanted, name)
    return attempt(opponent, name, needed, dice_source, replayable=replayable)


def _has_target(check: Check, params: Params) -> bool:
    """A check has none where its target reads an optional parameter that was left out."""
    return not check.target or check.target.locals_read <= params.keys()
