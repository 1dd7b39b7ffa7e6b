"""Read the rules that time and turns set off: ready-made effects, and the fight's own."""

import re

from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.printer import show_name
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import IMMUNE
from statwright.rules.compile.effects import read_changes
from statwright.rules.compile.layout import Section
from statwright.rules.compile.procedures.actions import TABLE_ROLLS, action_scope, rolls
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.compile.procedures.triggers import (
    Owner,
    make_recharges,
    make_triggers,
    recast,
)
from statwright.rules.load.spec import ConditionSpec, EffectSpec, FightSpec, SourceText, TriggerSpec
from statwright.rules.model.contents import find_instances
from statwright.rules.model.fight import FightRules, ReadyEffect, TurnPart
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.procedures import dependent_lets
from statwright.rules.model.program import VALUE
from statwright.rules.model.reserved import INITIATIVE
from statwright.rules.model.triggers import Trigger


def make_effect(key: str, spec: EffectSpec, context: CompileContext) -> ReadyEffect:
    if spec.rounds is not None and spec.rounds < 1:
        context.report.add(spec.at.child("rounds"), "An effect lasts at least 1 round.")
    if spec.value is not None and spec.value < 1:
        context.report.add(spec.at.child("value"), "A value is at least 1. At 0 the effect ends.")
    if spec.falls < 0 or (spec.falls and spec.value is None):
        context.report.add(spec.at.child("falls"), "This is how far the effect's 'value' falls.")
    if spec.max is not None and (spec.value is None or spec.value > spec.max):
        context.report.add(spec.at.child("max"), "The effect needs a 'value' of at most this.")
    if spec.stacks and spec.value is None:
        context.report.add(spec.at.child("stacks"), "Only an effect with a 'value' can stack.")
    valued, label = spec.value is not None, spec.label or title(key)
    given = {VALUE: Input(key=VALUE, label="Value")} if valued else {}
    env = Environment(context)
    if valued:
        env.add(VALUE, types.WHOLE)
    changes = read_changes(spec.changes, env)
    owner = Owner(f"effects.{key}", label, given)
    triggers = make_triggers(_turn_hooks(spec) | spec.triggers, owner, context)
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
        max=spec.max,
        falls=spec.falls,
        stacks=spec.stacks,
        unless=context.optional(spec.unless, types.FLAG),
        reason=spec.reason or IMMUNE,
        triggers=triggers,
        secret=valued and not on_sheet and any(map(_rolls_against_value, triggers)),
    )


def _turn_hooks(spec: EffectSpec | FightSpec) -> dict[str, TriggerSpec]:
    """`start_turn` and `end_turn` are short for triggers."""
    hooks = {"start_turn": ("before", spec.start_turn), "end_turn": ("after", spec.end_turn)}
    return {
        key: recast(hook, TriggerSpec, **{edge: ["turn"]})
        for key, (edge, hook) in hooks.items()
        if hook
    }


def _rolls_against_value(trigger: Trigger) -> bool:
    """Whether it gives the effect's value to a check, directly or through a let."""
    hook = trigger.action
    lets = [*hook.lets, *(each for step in hook.steps for each in step.lets)]
    carriers = dependent_lets(VALUE, lets)
    formulas = find_instances(trigger, Formula)
    return any(each.asks and each.locals_read & carriers for each in formulas)


def game_triggers(context: CompileContext) -> list[Trigger]:
    """Those that every character holds: the game's own, then those of its conditions."""
    spec = context.spec
    own = _turn_hooks(spec.fight or FightSpec()) | spec.triggers
    made = make_triggers(own, Owner("triggers"), context)
    for key, action in context.actions.items():
        if not action.tool or (action.tool.optional and not action.limited_by):
            made += make_recharges(
                spec.actions[key], Owner(action.counted_as, action.label), context
            )
    for key, each in context.declared.items():
        if isinstance(each.spec, ConditionSpec):
            owner = Owner(f"conditions.{key}", each.label, condition=key)
            made += make_triggers(each.spec.triggers, owner, context)
    for trigger in made:
        # Its dice may have been rolled at the table, as those of the action's own steps may.
        _, subject, name = trigger.moment
        awaited = context.actions.get(name) if subject == "action" else None
        if awaited and any(map(rolls, find_instances(trigger, Formula))):
            awaited.params.setdefault(ROLLED, TABLE_ROLLS)
    return made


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
    for key, part in spec.parts.items():
        count = context.formula(part.count or SourceText("1"), types.WHOLE)
        fight.parts[key] = TurnPart(part.label or title(key), count, part.off_turn)
    env = Environment(context)
    env.add(INITIATIVE, types.WHOLE)
    fight.passes = env.optional(spec.passes, types.WHOLE)
    fight.side_initiative = spec.side_initiative
    for name, (tally, source) in context.tallies.items():
        if not context.is_free(tally.owner):
            context.report.add(spec.at, f"'{name}' cannot be read: '{tally.owner}' is taken.")
        if source:
            tally.input.formula = action_scope(context).formula(source, rolls=False)
        fight.tallies[name] = tally
    return fight
