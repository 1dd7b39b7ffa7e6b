"""Read a check's follow-ups: their dice before its parts and grades, and the rest after."""

from collections.abc import Set

from statwright.errors import InputError, did_you_mean
from statwright.language import types
from statwright.language.values import fold
from statwright.rules.compile.procedures.late import reads_late_names
from statwright.rules.compile.procedures.readings import Readings, needs_dice
from statwright.rules.load.spec import CheckSpec, FollowUpSpec
from statwright.rules.model.inputs import title
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Check, FollowUp


def start_follow_ups(check: Check, spec: CheckSpec, late: Set[str], dice: Readings) -> None:
    """What each one rolls, which cannot depend on how the check was judged."""
    env = dice.env
    judged = {*late, *spec.parts, "success", "grade"} - {*spec.rolls, *dice.lets, *env.types}
    judged = {name for name in judged if not env.context.names.find(name)}
    for name, each in spec.follow_ups.items():
        made = FollowUp(key=name, label=each.label or title(name), repeats=each.repeats)
        check.follow_ups[name] = made
        if each.bonus and not reads_late_names(each.bonus, judged):
            bonus = dice.follow_up_formula(each.bonus, types.WHOLE)
            made.bonus = (
                bonus if needs_dice(bonus) else dice.result_formula(each.bonus, types.WHOLE)
            )
        for key, source in each.rolls.items():
            made.rolls[key] = dice.follow_up_formula(source, None)
            if key not in check.rolls:
                message = f"The check has no roll called '{key}'.{did_you_mean(key, check.rolls)}"
                env.report.add(source.at, message)


def finish_follow_ups(check: Check, spec: CheckSpec, dice: Readings) -> None:
    for name, each in spec.follow_ups.items():
        made = check.follow_ups[name]
        made.when = dice.result_formula(each.when, types.FLAG) if each.when else None
        made.wanted = dice.result_formula(each.wanted, types.FLAG) if each.wanted else None
        if each.bonus and not made.bonus:
            made.bonus = dice.result_formula(each.bonus, types.NUMBER)
    dice.offer("bonus", types.WHOLE)
    for name, each in spec.follow_ups.items():
        with dice.env.report.at(each.at):
            _add_cost(check.follow_ups[name], each, dice)


def _add_cost(made: FollowUp, spec: FollowUpSpec, dice: Readings) -> None:
    made.action = fold(spec.do)
    if spec.with_ and not spec.do:
        raise InputError("'with' goes with 'do'.")
    params = look_up("action", spec.do, dice.env.context.spec.actions).params if spec.do else {}
    moved = made.bonus.locals_read & dice.offered & {"margin"} if made.bonus else set()
    for name, source in spec.with_.items():
        picks = bool(look_up(f"parameter of '{spec.do}'", name, params).of)
        made.arguments[name] = formula = dice.result_formula(source, None, picks=picks)
        if moved & formula.locals_read:
            message = (
                "Here 'margin' already has the bonus in it. For what was added, write 'bonus'."
            )
            dice.env.report.add(source.at, message)
