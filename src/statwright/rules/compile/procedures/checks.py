"""Read checks and calculators."""

from collections.abc import Collection, Mapping, Set

from msgspec import structs

from statwright.errors import InputError
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.printer import show_name
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.procedures.follow_ups import finish_follow_ups, start_follow_ups
from statwright.rules.compile.procedures.late import dice_lets, late_names, reads_late_names
from statwright.rules.compile.procedures.readings import Readings
from statwright.rules.compile.procedures.scope import (
    Environment,
    read_procedure,
    require_whole_params,
)
from statwright.rules.load.spec import CheckSpec, SourceText
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Calculator, Check, Grade
from statwright.rules.model.reserved import OPPONENT, THEN

_EVERY_CHECK = {
    "modifier": Input(key="modifier", label="Modifier", default=0, about="Added to the roll."),
    "roll": Input(
        key="roll", label="Roll", optional=True, about="The dice, if rolled at the table."
    ),
}
# The engine itself does arithmetic with these parameters.
_WHOLE_IN_CHECKS = ("modifier", "roll")
# A grade whose name ends in one of these could not sensibly mean the opposite.
_SUCCESS_BY_SUFFIX = {"success": True, "failure": False}


def make_calculator(key: str, context: CompileContext) -> Calculator:
    spec, env = context.spec.calculators[key], Environment(context, Scope(asks=("chance",)))
    shared = read_procedure(key, spec, env)
    if not spec.gives:
        context.report.add_missing(
            spec.at, "A calculator needs 'gives': the results that it works out."
        )
    return Calculator(**shared, gives=dict(env.lets(spec.gives)))


def make_check(key: str, context: CompileContext) -> Check:
    spec, env = context.spec.checks[key], Environment(context)
    late = late_names(spec, context.names)
    of_dice = dice_lets(spec)
    late |= of_dice.keys()
    early = structs.replace(spec, let={k: each for k, each in spec.let.items() if k not in late})
    shared = read_procedure(key, early, env, _EVERY_CHECK)
    params = shared["params"]
    require_whole_params(_WHOLE_IN_CHECKS, spec, params, context)
    params |= _roll_and_follow_up_params(spec, params, context)
    if spec.against and "difficulty" not in spec.params:
        context.report.add(spec.against.at, "'against' needs a parameter called 'difficulty'.")
    if spec.defenseless and not spec.against:
        context.report.add(spec.defenseless.at, "'defenseless' needs 'against'.")
    theirs = _opposing_check(spec, context)
    readings = Readings(env, theirs.rolls, of_dice, named=bool(spec.rolls))
    rolls = {name: readings.name_roll(name, source) for name, source in spec.rolls.items()}
    dice = readings.dice_formula(_total(spec, context), types.WHOLE, named_only=bool(rolls))
    bonus = env.optional(spec.bonus, types.NUMBER)
    target = env.optional(spec.target, types.NUMBER)
    formulas = filter(None, [dice, bonus, target, *(formula for _, formula in shared["lets"])])
    check = Check(
        **shared,
        rolls=rolls,
        names_rolls=bool(rolls or theirs.rolls),
        dice=dice,
        bonus=bonus,
        target=target,
        under=spec.under,
        succeeds=_early_verdict(spec.succeeds, late, env),
        fails=_early_verdict(spec.fails, late, env),
        against=_defender_environment(params, context).optional(spec.against, types.WHOLE),
        defenseless=context.optional(spec.defenseless, types.FLAG),
        opposed=fold(spec.opposed),
        adds_modifier=not any("modifier" in each.locals_read for each in formulas),
        readings=readings.made,
        offered=readings.offered,
    )
    start_follow_ups(check, spec, late, readings)
    _add_parts_and_grades(check, spec, theirs, late, readings)
    finish_follow_ups(check, spec, readings)
    if len(rolls) > 1 and "roll" not in spec.params:
        # One list of faces could not say which roll each belongs to.
        del check.params["roll"]
    check.table_roll_params = _table_roll_params(check, theirs)
    return check


def _early_verdict(source: SourceText | None, late: Set[str], env: Environment) -> Formula | None:
    return None if source and reads_late_names(source, late) else env.optional(source, types.FLAG)


def _table_roll_params(check: Check, theirs: CheckSpec) -> dict[str, Input]:
    """What a player can say about this roll when an action makes it."""

    def dice_of(rolls: Collection[str], side: str = "") -> dict[str, Input]:
        return {
            side + name: _faces(side + name) for name in (rolls if len(rolls) > 1 else ["roll"])
        }

    modifier = Input(key="modifier", label="Modifier", optional=True, about="Added to the roll.")
    passed = {"modifier": modifier} | dice_of(check.rolls)
    passed |= {THEN: check.params[THEN]} if check.follow_ups else {}
    return passed | ({} if check.against else dice_of(theirs.rolls, OPPONENT))


def _defender_environment(params: Mapping[str, Input], context: CompileContext) -> Environment:
    """The parameters that pick a value, which is then the defender's. Their sheet's names win."""
    env = Environment(context)
    for name, param in params.items():
        if param.picks and not param.count and not context.names.find(name):
            env.add(name, param.type, tuple(param.choices))
    return env


def _faces(key: str) -> Input:
    about = "Its faces with commas between, if rolled at the table."
    return Input(key=key, label=title(key), about=about, type=types.TEXT, optional=True)


def _roll_and_follow_up_params(
    spec: CheckSpec, params: Mapping[str, Input], context: CompileContext
) -> dict[str, Input]:
    """A parameter for the faces of each named roll, and one for the follow-up."""
    added = {}
    for name, source in spec.rolls.items():
        if name in params or name in spec.let:
            context.report.add(source.at, f"'{name}' is taken by a parameter or a let. Rename one.")
        added[name] = _faces(name)
    if spec.follow_ups:
        if THEN in params:
            context.report.add(spec.at, f"With follow-ups, '{THEN}' is a parameter already.")
        choices = {name: each.label or title(name) for name, each in spec.follow_ups.items()}
        about = "How to follow it up, if it falls short."
        added[THEN] = Input(
            key=THEN, label="Then", about=about, type=types.TEXT, optional=True, choices=choices
        )
    return added


def _opposing_check(spec: CheckSpec, context: CompileContext) -> CheckSpec:
    with context.report.at(spec.at.child("opposed")):
        if spec.opposed and spec.against:
            raise InputError("With 'against' the opponent does not roll. Give one or the other.")
        return look_up("check", spec.opposed, context.spec.checks) if spec.opposed else spec
    return spec


def _total(spec: CheckSpec, context: CompileContext) -> SourceText:
    """Unless it says otherwise, a check adds up its named rolls."""
    if spec.dice or not spec.rolls or context.names.symbols.dice:
        return context.require_source(spec, "dice", "0")
    return SourceText(" + ".join(map(show_name, spec.rolls)), spec.at)


def _add_parts_and_grades(
    check: Check, spec: CheckSpec, theirs: CheckSpec, late: Set[str], dice: Readings
) -> None:
    """Its parts and grades, which read what the roll came to."""
    env, context, offer = dice.env, dice.env.context, dice.offer

    env.add("total", types.NUMBER)
    for name in ("margin", OPPONENT + "total", OPPONENT + "roll"):
        offer(name, types.NUMBER)
    offer("opposed", types.FLAG)
    for name, source in spec.let.items():
        if name in dice.lets:
            dice.let(name)
        elif name in late:
            check.late_lets[name] = formula = dice.result_formula(source, None)
            env.add(name, formula.type)
    for name, source in spec.parts.items():
        check.parts[name] = formula = dice.result_formula(source, None)
        env.add(name, formula.type)
    for name in theirs.parts:
        offer(OPPONENT + name, types.NUMBER)
    for verdict, rule in ((False, spec.fails), (True, spec.succeeds)):
        if rule and reads_late_names(rule, late):
            check.late_verdicts[verdict] = dice.result_formula(rule, types.FLAG)
    for name, grade in spec.grades.items():
        when = dice.result_formula(context.require_source(grade, "when", "false"), types.FLAG)
        *before, last = name.replace("-", "_").replace(" ", "_").split("_")
        plainly = None if {"no", "not"}.intersection(before) else _SUCCESS_BY_SUFFIX.get(last)
        success = plainly if grade.success is None else grade.success
        check.grades[name] = Grade(grade.label or title(name), when, success)
    offer("success", types.FLAG)
    offer("grade", Type("text", choices=frozenset([*spec.grades, ""])))
