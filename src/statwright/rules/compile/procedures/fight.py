"""Read the rules that time and turns set off: ready-made effects, and the fight's own."""

import re

from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.syntax.printer import show_name
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import IMMUNE
from statwright.rules.compile.effects import read_changes
from statwright.rules.compile.layout import Section
from statwright.rules.compile.procedures.actions import make_hook
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.load.spec import EffectSpec, FightSpec, SourceText
from statwright.rules.model.fight import FightRules, ReadyEffect
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.procedures import Action, dependent_lets
from statwright.rules.model.program import VALUE


def make_effect(key: str, spec: EffectSpec, context: CompileContext) -> ReadyEffect:
    if spec.rounds is not None and spec.rounds < 1:
        context.report.add(spec.at.child("rounds"), "An effect lasts at least 1 round.")
    if spec.value is not None and spec.value < 1:
        context.report.add(spec.at.child("value"), "A value is at least 1. At 0 the effect ends.")
    if spec.falls < 0 or (spec.falls and spec.value is None):
        context.report.add(spec.at.child("falls"), "This is how far the effect's 'value' falls.")
    if spec.stacks and spec.value is None:
        context.report.add(spec.at.child("stacks"), "Only an effect with a 'value' can stack.")
    valued, label = spec.value is not None, spec.label or title(key)
    given = {VALUE: Input(key=VALUE, label="Value")} if valued else {}
    env = Environment(context)
    if valued:
        env.add(VALUE, types.WHOLE)
    changes = read_changes(spec.changes, env)
    hooks = [make_hook(label, each, given, context) for each in (spec.start_turn, spec.end_turn)]
    # A value that changes the sheet can be read from the sheet.
    on_sheet = any(re.search(rf"(?i)\b{VALUE}\b", str(each)) for each in changes.values())
    return ReadyEffect(
        key=key,
        label=label,
        about=spec.about,
        changes=changes,
        rounds=spec.rounds,
        lasting=spec.lasting,
        type=fold(spec.type),
        value=spec.value,
        falls=spec.falls,
        stacks=spec.stacks,
        unless=context.optional(spec.unless, types.FLAG),
        reason=spec.reason or IMMUNE,
        start_turn=hooks[0],
        end_turn=hooks[1],
        secret=valued and not on_sheet and any(_rolls_against_value(h) for h in hooks if h),
    )


def _rolls_against_value(hook: Action) -> bool:
    """Whether it gives the effect's value to a check, directly or through a let."""
    lets = [*hook.lets, *(each for step in hook.steps for each in step.lets)]
    carriers = dependent_lets(VALUE, lets)
    formulas = [*dict(lets).values(), *(step.when for step in hook.steps if step.when)]
    formulas += [each.formula for step in hook.steps for each in step.assignments]
    return any(each.asks and each.locals_read & carriers for each in formulas)


def make_fight(spec: FightSpec, layout: list[Section], context: CompileContext) -> FightRules:
    pools = (key for section in layout if section.spec.style == "pools" for key in section.keys)
    fight = FightRules(pool=next(pools, ""))
    with context.report.at(spec.at.child("pool")):
        if spec.pool:
            fight.pool = context.names.key(spec.pool)
            if not context.types[fight.pool].numeric:
                raise InputError("This must be a number, such as the points that a hit takes.")
    out = spec.out
    if out is None and fight.pool and any(action.target for action in context.actions.values()):
        out = SourceText(f"{show_name(fight.pool)} <= 0", spec.at)
    fight.out = context.optional(out, types.FLAG)
    fight.dead = context.optional(spec.dead, types.FLAG)
    with context.report.at(spec.at.child("shows")):
        fight.shows = context.members_not_removed(spec.shows)
    for key, when in spec.prompts.items():
        with context.report.at(when.at):
            if key in context.actions or key in context.checks:
                fight.prompts[key] = context.formula(when, types.FLAG)
            elif key not in context.removed:
                raise UnknownNameError.among(
                    "action or check", key, [*context.actions, *context.checks]
                )
    fight.start_turn = make_hook("start_turn", spec.start_turn, {}, context)
    fight.end_turn = make_hook("end_turn", spec.end_turn, {}, context)
    return fight
