"""Read checks and calculators."""

from collections.abc import Collection, Mapping, Set

from msgspec import structs

from statwright.errors import InputError, did_you_mean
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.printer import show_name
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.context import Context
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.procedures.late import late_names, waits
from statwright.rules.compile.procedures.readings import Readings
from statwright.rules.compile.procedures.scope import Locals, keep_whole, read_procedure
from statwright.rules.load.mistakes import under
from statwright.rules.load.spec import CheckSpec, FollowUpSpec, Source
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Calculator, Check, FollowUp, Grade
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
_PLAINLY = {"success": True, "failure": False}


def make_calculator(key: str, shop: Context) -> Calculator:
    spec, seen = shop.spec.calculators[key], Locals(shop, Scope(asks=("chance",)))
    shared = read_procedure(key, spec, seen)
    if not spec.gives:
        shop.report.lacks(spec.at, "A calculator needs 'gives': the results that it works out.")
    return Calculator(**shared, gives=dict(seen.lets(spec.gives)))


def make_check(key: str, shop: Context) -> Check:
    spec, seen = shop.spec.checks[key], Locals(shop)
    late = late_names(spec, shop.names)
    early = structs.replace(spec, let={k: each for k, each in spec.let.items() if k not in late})
    shared = read_procedure(key, early, seen, _EVERY_CHECK)
    keep_whole(_WHOLE_IN_CHECKS, spec, shared["params"], shop)
    shared["params"] |= _typed_at_the_table(spec, shared["params"], shop)
    if spec.against and "difficulty" not in spec.params:
        shop.report.add(spec.against.at, "'against' needs a parameter called 'difficulty'.")
    if spec.defenseless and not spec.against:
        shop.report.add(spec.defenseless.at, "'defenseless' needs 'against'.")
    theirs = _opposing(spec, shop)
    readings = Readings(seen, theirs.rolls, named=bool(spec.rolls))
    rolls = {name: readings.name_roll(name, source) for name, source in spec.rolls.items()}
    dice = readings.rolled(_total(spec, shop), types.WHOLE, named_only=bool(rolls))
    bonus = seen.optional(spec.bonus, types.NUMBER)
    target = seen.optional(spec.target, types.NUMBER)
    formulas = filter(None, [dice, bonus, target, *(formula for _, formula in shared["lets"])])
    check = Check(
        **shared,
        rolls=rolls,
        names_rolls=bool(rolls or theirs.rolls),
        dice=dice,
        bonus=bonus,
        target=target,
        under=spec.under,
        succeeds=_ahead(spec.succeeds, late, seen),
        fails=_ahead(spec.fails, late, seen),
        against=_seen_by_defender(shared["params"], shop).optional(spec.against, types.WHOLE),
        defenseless=shop.optional(spec.defenseless, types.FLAG),
        opposed=fold(spec.opposed),
        adds_modifier=not any("modifier" in each.locals_read for each in formulas),
    )
    follow_ups = {
        name: _before(name, each, readings, rolls, shop) for name, each in spec.follow_ups.items()
    }
    _judge(check, spec, theirs, late, seen, readings)
    for name, each in spec.follow_ups.items():
        with shop.report.at(each.at):
            check.follow_ups[name] = _after(follow_ups[name], each, readings, shop)
    check.readings = readings.made
    if len(rolls) > 1 and "roll" not in spec.params:
        # One list of faces could not say which roll each belongs to.
        del check.params["roll"]
    check.at_the_table = _for_an_action(check, theirs)
    return check


def _ahead(source: Source | None, late: Set[str], seen: Locals) -> Formula | None:
    return None if source is None or waits(source, late) else seen.formula(source, types.FLAG)


def _for_an_action(check: Check, theirs: CheckSpec) -> dict[str, Input]:
    """What a player can say about this roll when an action makes it."""

    def dice_of(rolls: Collection[str], side: str = "") -> dict[str, Input]:
        return {
            side + name: _faces(side + name) for name in (rolls if len(rolls) > 1 else ["roll"])
        }

    modifier = Input(key="modifier", label="Modifier", optional=True, about="Added to the roll.")
    passed = {"modifier": modifier} | dice_of(check.rolls)
    passed |= {THEN: check.params[THEN]} if check.follow_ups else {}
    return passed | ({} if check.against else dice_of(theirs.rolls, OPPONENT))


def _seen_by_defender(params: Mapping[str, Input], shop: Context) -> Locals:
    """The parameters that pick a value, which is then the defender's. Their sheet's names win."""
    seen = Locals(shop)
    for name, param in params.items():
        if param.picks and not param.count and not shop.names.find(name):
            seen.add(name, param.type, tuple(param.choices))
    return seen


def _faces(key: str) -> Input:
    about = "Its faces with commas between, if rolled at the table."
    return Input(key=key, label=title(key), about=about, type=types.TEXT, optional=True)


def _typed_at_the_table(
    spec: CheckSpec, params: Mapping[str, Input], shop: Context
) -> dict[str, Input]:
    """A parameter for the faces of each named roll, and one for the follow-up."""
    added = {}
    for name, source in spec.rolls.items():
        if name in params or name in spec.let:
            shop.report.add(source.at, f"'{name}' is taken by a parameter or a let. Rename one.")
        added[name] = _faces(name)
    if spec.follow_ups:
        if THEN in params:
            shop.report.add(spec.at, f"With follow-ups, '{THEN}' is a parameter already.")
        choices = {name: each.label or title(name) for name, each in spec.follow_ups.items()}
        about = "How to follow it up, if it fails."
        added[THEN] = Input(
            key=THEN, label="Then", about=about, type=types.TEXT, optional=True, choices=choices
        )
    return added


def _opposing(spec: CheckSpec, shop: Context) -> CheckSpec:
    with shop.report.at(under(spec.at, "opposed")):
        if spec.opposed and spec.against:
            raise InputError("With 'against' the opponent does not roll. Give one or the other.")
        return look_up("check", spec.opposed, shop.spec.checks) if spec.opposed else spec
    return spec


def _total(spec: CheckSpec, shop: Context) -> Source:
    """Unless it says otherwise, a check adds up its named rolls."""
    if spec.dice or not spec.rolls or shop.names.symbols.dice:
        return shop.needed(spec, "dice", "0")
    return Source(" + ".join(map(show_name, spec.rolls)), spec.at)


def _judge(
    check: Check, spec: CheckSpec, theirs: CheckSpec, late: Set[str], seen: Locals, dice: Readings
) -> None:
    """Its parts and grades, which read what the roll came to."""
    shop = seen.shop

    def offer(name: str, kind: Type) -> None:
        # A ruleset's own name wins.
        if name not in seen.types and not shop.names.find(name.partition(".")[0]):
            seen.add(name, kind)
            check.offered.add(name)

    seen.add("total", types.NUMBER)
    for name in ("margin", OPPONENT + "total", OPPONENT + "roll"):
        offer(name, types.NUMBER)
    offer("opposed", types.FLAG)
    for name, source in spec.let.items():
        if name in late:
            check.late_lets[name] = formula = dice.judged(source, None)
            seen.add(name, formula.type)
    for name, source in spec.parts.items():
        check.parts[name] = formula = dice.judged(source, None)
        seen.add(name, formula.type)
    for name in theirs.parts:
        offer(OPPONENT + name, types.NUMBER)
    for verdict, rule in ((False, spec.fails), (True, spec.succeeds)):
        if rule and waits(rule, late):
            check.late_verdicts[verdict] = dice.judged(rule, types.FLAG)
    for name, grade in spec.grades.items():
        when = dice.judged(shop.needed(grade, "when", "false"), types.FLAG)
        *before, last = name.replace("-", "_").replace(" ", "_").split("_")
        plainly = None if {"no", "not"}.intersection(before) else _PLAINLY.get(last)
        success = plainly if grade.success is None else grade.success
        check.grades[name] = Grade(grade.label or title(name), when, success)
    offer("success", types.FLAG)
    offer("grade", Type("text", choices=frozenset([*spec.grades, ""])))


def _before(
    name: str, spec: FollowUpSpec, dice: Readings, rolls: Mapping[str, Formula], shop: Context
) -> FollowUp:
    """What a follow-up rolls, which cannot depend on how the check was judged."""
    made = FollowUp(key=name, label=spec.label or title(name), repeats=spec.repeats)
    made.bonus = dice.after_the_roll(spec.bonus, types.WHOLE) if spec.bonus else None
    made.rolls = {key: dice.after_the_roll(source, None) for key, source in spec.rolls.items()}
    for key in spec.rolls.keys() - rolls.keys():
        shop.report.add(
            spec.rolls[key].at, f"The check has no roll called '{key}'.{did_you_mean(key, rolls)}"
        )
    return made


def _after(made: FollowUp, spec: FollowUpSpec, dice: Readings, shop: Context) -> FollowUp:
    made.when = dice.judged(spec.when, types.FLAG) if spec.when else None
    made.action = fold(spec.do)
    if spec.with_ and not spec.do:
        raise InputError("'with' goes with 'do'.")
    params = look_up("action", spec.do, shop.spec.actions).params if spec.do else {}
    for name, source in spec.with_.items():
        picks = bool(look_up(f"parameter of '{spec.do}'", name, params).of)
        made.arguments[name] = dice.judged(source, None, picks=picks)
    return made
