"""Read the steps of an action."""

from collections.abc import Sequence
from typing import Any

from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.resolved import Local, Part, keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Name
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.effects import change_target, find_effect_key
from statwright.rules.compile.formulas.holders import CharacterParts, EntryParts, TrackerParts
from statwright.rules.compile.formulas.sides import SceneParts
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.load.spec import SourceText, StepSpec
from statwright.rules.model.inputs import TRACKER_PARAMS, Input
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import (
    Action,
    ActionCall,
    ActionStep,
    Assignment,
    EditByName,
    ElapseRounds,
    HitRule,
    Instruction,
    PutEffect,
    RegainPart,
    RestoreValues,
)
from statwright.rules.model.reserved import ATTACK, GROUPS, SELF

_INSTRUCTIONS = (
    "do",
    "effect",
    "end",
    "add",
    "change",
    "use",
    "drop",
    "track",
    "restore",
    "elapse",
    "regain",
)
_GOES_WITH = {
    "with_": ("do", "effect", "add", "change", "use", "track"),
    "to": ("add",),
    **dict.fromkeys(["changes", "rounds", "until_start", "until_end", "hangs_on"], ("effect",)),
}
_VALUE = {"value": Input(key="value", label="Value")}


def read_step(spec: StepSpec, owner: Action, outer: Environment) -> ActionStep:
    context, env, step = outer.context, outer.nested(), ActionStep()
    times = _read_each(spec, owner, step, env) if spec.each else 0
    step.first = spec.first
    if spec.first and (step.each_target or not (step.each and spec.when)):
        advice = "'first' needs a 'when', and an 'each' that does not go over characters."
        context.report.add(spec.at.child("first"), advice)
    terms_before = context.resolver.terms
    step.when = env.optional(spec.when, types.FLAG)
    step.lets = env.lets(spec.let)
    step.on = _role(spec.on, env)
    if not spec.on and (step.each_target or step.each_fighter) and step.each:
        step.on = step.each[0]
    step.hit = read_hit(spec.hit, env, owner, step.on, step.lets)
    if spec.hit and not step.on:
        context.report.add(spec.hit.at, "'hit' needs 'on': the character who is hit.")
    step.says = env.text(spec.says) if spec.says else None
    step.instruction = _instruction(spec, env)
    for name, source in spec.set.items():
        with context.report.at(source.at):
            if isinstance(owner_of := env.scope.holders.get(name.partition(".")[0]), SceneParts):
                tally = owner_of.settable(name)
                step.tallies.append((tally, env.formula(source, tally.input.type)))
            else:
                step.assignments.append(_assignment(name, source, step.on, env))
    # The step is taken once for each item.
    repeated = (context.resolver.terms - terms_before) * times
    context.resolver.terms += repeated
    context.report.spend(repeated // 10)
    return step


def _read_each(spec: StepSpec, owner: Action, step: ActionStep, env: Environment) -> int:
    name, param = fold(spec.as_), owner.params.get(fold(spec.each))
    group = fold(spec.each)
    step.each_target = bool(param and param.several)
    step.each_fighter = (
        group in GROUPS and isinstance(env.scope.holders.get(group), SceneParts) and not param
    )
    if step.each_target or step.each_fighter:
        step.each = (name, group)
        env.add(name, types.CHARACTER, holder=CharacterParts(env.context.types))
        return 1
    if param and param.count:
        choices = tuple(param.choices)
        step.each = (name, param.key)
    else:
        choices = tuple(env.context.members([spec.each]))
        step.each = (name, choices)
    picks = choices if param is None or param.picks else None
    env.add(name, types.Type("text", choices=frozenset(choices)), picks)
    return len(choices)


def _assignment(name: str, source: SourceText, role: str, env: Environment) -> Assignment:
    head, _, rest = name.partition(".")
    if rest and env.types.get(head) == types.CHARACTER:
        role, name = head, rest
    target = env.context.resolver.resolve(Name(name), env.scope)
    if not isinstance(target, Name | Part):
        raise InputError(f"'{name}' is not on the sheet, so it cannot be set.")
    keys = keys_read(target)
    for key in keys:
        if not env.context.definitions[key].is_settable:
            advice = "Set an input that it reads, or say which one it 'adjusts'."
            raise InputError(f"'{key}' is worked out from other values. {advice}")
    stored = env.context.definitions[keys[0]].input
    picks = bool(stored and stored.picks)
    return Assignment(role, target, env.formula(source, env.context.types[keys[0]], picks=picks))


def _instruction(spec: StepSpec, env: Environment) -> Instruction | None:
    verbs: list[Any] = [verb for verb in _INSTRUCTIONS if getattr(spec, verb)]
    if len(verbs) > 1:
        raise InputError(f"A step has '{verbs[0]}' or '{verbs[1]}'. Make it two steps.")
    for field, wanted in _GOES_WITH.items():
        if getattr(spec, field) and not set(verbs).intersection(wanted):
            key, others = field.rstrip("_"), " or ".join(f"'{each}'" for each in wanted)
            env.report.add(spec.at.child(key), f"'{key}' goes with {others}.")
    if spec.do:
        return _call(spec, env)
    if spec.effect:
        return _effect(spec, spec.effect, env)
    if spec.restore:
        return RestoreValues(frozenset(env.context.members(spec.restore)))
    if spec.elapse:
        return ElapseRounds(env.formula(spec.elapse, types.WHOLE))
    if spec.regain:
        return RegainPart(turn_part(spec.regain, env.context))
    return _edit(verbs[0], spec, env) if verbs else None


def turn_part(name: str, context: CompileContext) -> str:
    if not (parts := context.spec.fight and context.spec.fight.parts):
        raise InputError(f"A turn has no parts yet. Put {name} = 1 under [fight.parts].")
    look_up("part of a turn", name, parts)
    return fold(name)


def _call(spec: StepSpec, env: Environment) -> ActionCall:
    key, params = fold(spec.do), look_up("action", spec.do, env.context.actions).params
    arguments = env.arguments(spec.with_, params, key)
    env.report.spend(len(params) // 20)
    if missing := [k for k, param in params.items() if param.required and k not in spec.with_]:
        example = f'with.{missing[0]} = "…"'
        env.report.add_missing(spec.at, f"'{key}' needs '{missing[0]}'. Add {example}.")
    return ActionCall(key, arguments)


def _effect(spec: StepSpec, name: SourceText, env: Environment) -> PutEffect:
    if sum(map(bool, (spec.rounds, spec.until_start, spec.until_end))) > 1:
        raise InputError("Give only one of 'rounds', 'until_start' and 'until_end'.")
    if "{" not in name.text and not spec.changes:
        with env.report.at(name.at):
            _require_effect(name.text, spec, env.context)
    changes = {}
    for target, source in spec.changes.items():
        with env.report.at(source.at):
            key, wanted = change_target(target, env.context.definitions, env.context.names)
            changes[key] = env.formula(source, wanted)
    until: Any = None
    if whose := spec.until_start or spec.until_end:
        until = ("start" if spec.until_start else "end", _role(whose, env))
    value = env.arguments(spec.with_, _VALUE, "effect").get("value")
    rounds = env.optional(spec.rounds, types.WHOLE)
    hangs_on = env.text(spec.hangs_on) if spec.hangs_on else None
    return PutEffect(env.text(name), changes, value, rounds, until, hangs_on)


def _require_effect(name: str, spec: StepSpec, context: CompileContext) -> None:
    effects, definitions = context.spec.effects, context.definitions
    if key := find_effect_key(effects, name):
        if "value" in spec.with_ and effects[key].value is None:
            raise InputError(f"The effect '{key}' has no value. Give it one, as in value = 1.")
        return
    condition = definitions.get(context.names.find(name) or "")
    if not (condition and condition.role == "condition"):
        known = [*effects, *(key for key, each in definitions.items() if each.switchable)]
        unknown = UnknownNameError.among("effect or condition", name, known)
        raise UnknownNameError(f"{unknown} A new one needs 'changes', or a place in [effects].")
    if not condition.switchable:
        raise InputError(f"'{name}' lasts until an action ends it. Write set.{name} = true.")


def _edit(verb: Any, spec: StepSpec, env: Environment) -> EditByName:
    lists, owner = env.context.names.lists, fold(spec.to)
    if verb == "add" and owner not in lists:
        if not owner:
            raise InputError('Say which list to add it to, as in to = "gear".')
        raise UnknownNameError.among("list", owner, lists)
    shapes = [lists[owner]] if owner in lists else lists.values()
    fields = {key: field for shape in shapes for key, field in shape.fields.items()}
    arguments = env.arguments(spec.with_, TRACKER_PARAMS if verb == "track" else fields, verb)
    for key, amount in spec.with_.items() if verb == "use" else ():
        if any(key in each.fields and not each.fields[key].type.numeric for each in shapes):
            env.report.add(amount.at, f"Only a number can be used up, and '{key}' is not one.")
    return EditByName(verb, _name(getattr(spec, verb), verb, env), arguments, owner)


def read_hit(
    source: SourceText | None,
    env: Environment,
    action: Action,
    target: str,
    lets: Sequence[tuple[str, Formula]] = (),
) -> HitRule | None:
    """An `attack` is missed and never resisted, even where only the defender rolls."""
    if (formula := env.optional(source, types.FLAG)) is None:
        return None
    behind = [formula]
    for name, each in reversed([*action.lets, *lets]):
        if any(name in later.locals_read for later in behind):
            behind.append(each)
    asks = (ask for each in behind for ask in each.asks)
    rollers = [dict(ask.keywords).get("by") for ask in asks if ask.question != "chance"]
    own_rolls = all(type(by) is Local and by.name == target for by in rollers)
    return HitRule(formula, by_save=bool(rollers) and own_rolls and action.key != ATTACK)


def _name(source: SourceText, verb: str, env: Environment) -> Formula:
    holder = env.scope.holders.get(fold(source.text))
    if verb not in ("end", "add") and type(holder) is (
        TrackerParts if verb == "track" else EntryParts
    ):
        return env.formula(source)
    return env.text(source)


def _role(name: str, env: Environment) -> str:
    """The name of a character in scope. Empty for the one who acts."""
    key = fold(name)
    if key in ("", SELF):
        return key if key in env.types else ""
    roles = [role for role, found in env.types.items() if found == types.CHARACTER]
    if key not in roles:
        raise UnknownNameError.among("character in this action", name, roles)
    return key
