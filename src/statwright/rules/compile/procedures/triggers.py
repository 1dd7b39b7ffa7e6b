"""Read triggers, and the recharging of moves, which is a trigger too."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.resolved import Apply, Given, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Compare, Constant, Logic, Node, walk
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.formulas.holders import CharacterParts, CheckParts
from statwright.rules.compile.procedures.actions import (
    action_scope,
    add_steps,
    declare,
    shared_params,
)
from statwright.rules.compile.procedures.known_to_holder import known_to_holder, tests_in
from statwright.rules.compile.procedures.scope import Environment, make_params
from statwright.rules.load.layers import bundled_ids
from statwright.rules.load.spec import ActionSpec, MoveSpec, Spec, TriggerSpec
from statwright.rules.model.contents import allow_lacking_picks
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.reserved import ACTOR, OUT, RESULT, SELF, SHARED, TARGET, THEN
from statwright.rules.model.triggers import GONE, TIMES, Edge, Moment, Subject, Trigger

_Shape = TypeVar("_Shape", bound=Spec)


class Owner(NamedTuple):
    """What some triggers are written in."""

    key: str
    label: str = ""
    # What it gives their formulas: an entry, or an effect's value.
    given: Mapping[str, Input] = {}
    condition: str = ""

    @property
    def entry_name(self) -> str:
        return next((key for key, each in self.given.items() if each.type == types.ENTRY), "")


def recast(spec: Spec, shape: type[_Shape], **more: Any) -> _Shape:
    """Whatever of it the other shape has a key for."""
    fields = set(spec.__struct_fields__).intersection(shape.__struct_fields__)
    return shape(**{key: getattr(spec, key) for key in fields} | more)


def make_triggers(
    specs: Mapping[str, TriggerSpec], owner: Owner, context: CompileContext
) -> list[Trigger]:
    """One for each moment of each, and those that recharge them."""
    made: list[Trigger] = []
    reactions = sum(each.reaction for each in specs.values())
    for name, spec in specs.items():
        # A reaction is taken by its name, so several cannot all go by their owner's.
        has_own_name = (spec.reaction and reactions > 1) or not (owner.label or owner.entry_name)
        label = spec.label or (title(name) if has_own_name else owner.label)
        named = owner._replace(key=f"{owner.key}.{name}", label=label)
        made += _for_each_moment(spec, named, context)
        made += make_recharges(spec, named, context)
    return made


def make_recharges(spec: MoveSpec, owner: Owner, context: CompileContext) -> list[Trigger]:
    """The triggers that give back the charges which are counted under the owner's key."""
    written = (recast(each, TriggerSpec) for each in spec.recharge)
    made = [trigger for each in written for trigger in _for_each_moment(each, owner, context)]
    for each in made:
        each.recharges = True
    return made


def _for_each_moment(spec: TriggerSpec, owner: Owner, context: CompileContext) -> Iterator[Trigger]:
    if not (spec.before or spec.after):
        advice = 'Say when this happens, as in before = "turn" or after = "damage".'
        context.report.add_missing(spec.at, advice)
    edges: dict[Edge, list[str]] = {"before": spec.before, "after": spec.after}
    for edge, names in edges.items():
        for name in names:
            made = None
            # An overlay may take away what its game's triggers wait for.
            with context.report.at(spec.at.child(edge)):
                if not any(_is_removed(each, context) for each in (name, spec.during)):
                    moment = Moment(edge, *_subject(fold(name), context))
                    made = _make_trigger(moment, spec, owner, context)
            if made:
                yield made


def _is_removed(name: str, context: CompileContext) -> bool:
    key = fold(name).removeprefix(GONE)
    return key.rpartition(".")[2] in context.removed and key not in _subjects(context)


def _subjects(context: CompileContext) -> dict[str, tuple[Subject, str]]:
    """Every name of a moment. Where two things share one, the later here has it bare."""
    conditions = [key for key, each in context.definitions.items() if each.role == "condition"]
    sections: dict[str, tuple[Subject, Any]] = {
        "conditions": ("condition", [OUT, *conditions]),
        "checks": ("check", context.checks),
        "shared": ("action", context.spec.shared),
        "actions": ("action", context.actions),
    }
    found: dict[str, tuple[Subject, str]] = {}
    for section, (subject, keys) in sections.items():
        for key in keys:
            known_as = SHARED + key if section == "shared" else key
            found[key] = found[f"{section}.{key}"] = subject, known_as
    context.report.spend(len(found) // 20)
    return found | {each: ("time", each) for each in TIMES}


def _subject(name: str, context: CompileContext) -> tuple[Subject, str]:
    known, key = _subjects(context), name.removeprefix(GONE)
    if key not in known:
        bare = [each for each in known if "." not in each]
        raise UnknownNameError.among("action, check, condition or time", key, bare)
    subject, known_as = known[key]
    if key != name and subject != "condition":
        raise InputError(f"'not' goes with a condition, and '{key}' is not one.")
    return subject, GONE * (key != name) + known_as


def _make_trigger(
    moment: Moment, spec: TriggerSpec, owner: Owner, context: CompileContext
) -> Trigger:
    key, label, terms_before = owner.key, owner.label, context.resolver.terms
    _require_fitting_keys(moment, spec, context)
    bundled = spec.at.file in bundled_ids()
    env = action_scope(context, bundled=bundled)
    roles = [name for name in (ACTOR, TARGET) if bundled or context.is_free(name)]
    for name in roles:
        env.add(name, types.CHARACTER, holder=CharacterParts(context.types))
    during = _outer_action(spec, moment, context)
    outer = _add_action(during, env, lets=True, until=moment) if during else []
    params, inner = _add_moment(moment, env)
    env.add_params(owner.given)
    when = env.formula(spec.when, types.FLAG, rolls=not spec.reaction) if spec.when else None
    if when and spec.reaction and any(each.question != "chance" for each in when.asks):
        raise InputError("A reaction's 'when' cannot roll. Roll in its steps or its 'let'.")
    written = recast(spec, ActionSpec, label=label or title(key.rpartition(".")[2]))
    action = declare(key.rpartition(".")[2], written, env, owner.given)
    action.counted_as, action.known_as = key, frozenset()
    action.takes = action.takes or ()
    typed = [name for name, each in action.params.items() if each.required]
    if not spec.reaction and set(typed) - owner.given.keys():
        context.report.add(spec.at, "Nobody types this action, so each parameter needs a default.")
    own = {SELF, *action.params}
    trigger = Trigger(
        key=key,
        label=label,
        moment=moment,
        during=during,
        roles=frozenset(spec.role),
        action=action,
        when=when,
        written=spec,
        inner_names=tuple(each for each in inner if each not in own),
        outer_names=tuple(each for each in outer if each not in {*own, *inner}),
        role_names=tuple(each for each in roles if each not in {*own, *inner, *outer}),
        entry_name=owner.entry_name,
        changes=_changes(spec, params, moment, env),
        success=env.optional(spec.success, types.FLAG),
        stop=env.optional(spec.stop, types.FLAG),
        reaction=spec.reaction,
        once=spec.once or "",
        condition=owner.condition,
    )
    add_steps(action, written, env)
    action.terms = context.resolver.terms - terms_before
    allow_lacking_picks(action, action.params, context.resolver.asked_for)
    if spec.reaction:
        trigger.known_when = known_to_holder(trigger, env)
    trigger.entry_tests = _entry_tests(trigger, owner, context)
    trigger.first_test = _first_test(trigger)
    return trigger


def _entry_tests(trigger: Trigger, owner: Owner, context: CompileContext) -> list[Formula]:
    name = owner.entry_name
    if trigger.when is None or (entry := owner.given.get(name)) is None or len(entry.lists) != 1:
        return []
    lists = (context.names.lists[key] for key in entry.lists if key in context.names.lists)
    optional = {
        f"{name}.{k}" for each in lists for k, field in each.fields.items() if field.optional
    }

    def is_plain(node: Node) -> bool:
        if type(node) is Apply or type(node) is Local:
            return node.name in {name, *optional}
        return isinstance(node, Given | Constant | Compare | Logic)

    return list(takewhile(lambda test: all(map(is_plain, walk(test.node))), tests_in(trigger.when)))


def _first_test(trigger: Trigger) -> Formula | None:
    """A reaction is offered whenever it seems to apply, so only what its holder knows can count."""
    if not trigger.when or trigger.when.random:
        return None
    shared = {*trigger.inner_names, *trigger.outer_names, *trigger.role_names} - {TARGET}
    tests = trigger.known_when if trigger.reaction else tests_in(trigger.when)
    return next((each for each in tests[:1] if each.locals_read <= shared and not each.asks), None)


def _require_fitting_keys(moment: Moment, spec: TriggerSpec, context: CompileContext) -> None:
    edge, subject, name = moment
    if spec.with_ and not (edge == "before" and subject in ("action", "check")):
        advice = "Give a step's own 'with' to the step."
        raise InputError(f"'with' changes an action or a check before it is made. {advice}")
    if spec.success and subject != "check":
        raise InputError(f"'success' goes with a check, such as \"checks.{name}\".")
    if spec.stop and not (edge == "before" and subject in ("action", "condition")):
        raise InputError("'stop' goes before an action or a condition. A check takes 'success'.")
    condition = context.definitions.get(name)
    if (edge, subject) == ("before", "condition") and not (condition and condition.switchable):
        raise InputError(f"No effect brings '{name}' on, so nothing comes before it. Use 'after'.")
    if subject == "time" and "target" in spec.role:
        raise InputError(f"A {name} has no target.")


def _outer_action(spec: TriggerSpec, moment: Moment, context: CompileContext) -> str:
    if not spec.during:
        return ""
    subject, name = _subject(fold(spec.during), context)
    if subject != "action" or moment.subject == "time":
        raise InputError("'during' names an action, in which the trigger's own moment comes.")
    return name


def _add_moment(moment: Moment, env: Environment) -> tuple[Mapping[str, Input], list[str]]:
    """Bring what is known at the moment into scope. Returns its parameters, and all the names."""
    context = env.context
    if moment.subject == "action":
        names = _add_action(moment.name, env, lets=moment.edge == "after")
        return _params_of(moment.name, context), names
    if moment.subject != "check":
        return {}, []
    check = context.checks[moment.name]
    of_the_dice = {"roll", THEN, *check.rolls}
    params = {key: each for key, each in check.params.items() if key not in of_the_dice}
    env.add_params(params)
    if moment.edge == "before":
        return params, list(params)
    env.add(RESULT, types.RESULT, holder=CheckParts(check, env.results_read))
    return params, [*params, RESULT]


def _params_of(name: str, context: CompileContext) -> Mapping[str, Input]:
    if name in context.actions:
        return {key: each for key, each in context.actions[name].params.items() if key != ROLLED}
    return make_params(shared_params(name.removeprefix(SHARED), context), context)


def _add_action(
    name: str, env: Environment, *, lets: bool, until: Moment | None = None
) -> list[str]:
    """Its parameters and, with `lets`, those that are worked out by the time of the moment."""
    env.add_params(params := _params_of(name, env.context))
    names, action = [key for key in params if key in env.types], env.context.actions.get(name)
    for key, formula in action.lets if action and lets else ():
        if until and until.subject == "check" and any(a.check == until.name for a in formula.asks):
            break
        env.add_let(key, formula)
        names.append(key)
    return names


def _changes(
    spec: TriggerSpec, params: Mapping[str, Input], moment: Moment, env: Environment
) -> dict[str, Formula]:
    for name, source in spec.with_.items():
        if name in params and params[name].type in (types.CHARACTER, types.ENTRY):
            advice = "Stop the action, and 'do' another."
            env.report.add(source.at, f"A trigger cannot change '{name}'. {advice}")
    return env.arguments(spec.with_, params, moment.name.removeprefix(SHARED))
