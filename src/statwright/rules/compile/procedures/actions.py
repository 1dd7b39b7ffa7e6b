"""Read actions."""

import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress

from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, StatwrightError
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import dependency_order
from statwright.rules.compile.formulas.holders import CharacterParts
from statwright.rules.compile.formulas.resolver import PLACEHOLDER, Scope
from statwright.rules.compile.formulas.sides import SceneParts
from statwright.rules.compile.procedures.scope import (
    Environment,
    first_own_check,
    read_procedure,
    require_whole_params,
)
from statwright.rules.compile.procedures.steps import read_hit, read_step, turn_part
from statwright.rules.load.layers import bundled_ids
from statwright.rules.load.spec import ActionSpec, ParamSpec, SourceText, StepSpec
from statwright.rules.model.inputs import Input
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Action, dependent_lets
from statwright.rules.model.reserved import END_ROUND, GROUPS, SCENE, SELF, SHARED, TALLY_OWNERS

# The engine itself does arithmetic with these parameters.
_WHOLE_IN_ACTIONS = {END_ROUND: ("rounds",)}
_LONGEST_CHAIN = 20
TABLE_ROLLS = Input(
    key=ROLLED,
    label="Rolled",
    about="Any other dice rolled at the table, in order: each a total, or faces such as 6+2+3.",
    type=types.TEXT,
    optional=True,
)


def make_actions(context: CompileContext) -> dict[str, Action]:
    specs, actions = context.spec.actions, context.actions
    scopes = {key: action_scope(context) for key in specs}
    # An action's steps may name any other, so all are declared before any step is read.
    actions |= {key: declare(key, spec, scopes[key], {}) for key, spec in specs.items()}
    for key, spec in specs.items():
        actions[key].counted_as = f"actions.{key}"
        actions[key].known_as |= {key}
        require_whole_params(_WHOLE_IN_ACTIONS.get(key, ()), spec, actions[key].params, context)
        add_steps(actions[key], spec, scopes[key])
        for other in actions[key].refills:
            with context.report.at(spec.at.child("refills")):
                look_up("action", other, actions)
    for key in _call_order(context):
        _offer_table_rolls(actions[key], scopes[key])
    return actions


def make_own_action(
    key: str, spec: ActionSpec, given: Mapping[str, Input], context: CompileContext
) -> Action:
    """One that is written inside an item, which gives it some parameters."""
    env = action_scope(context, bundled=spec.at.file in bundled_ids())
    terms_before = context.resolver.terms
    action = declare(key, spec, env, given)
    add_steps(action, spec, env)
    action.terms = context.resolver.terms - terms_before
    _offer_table_rolls(action, env)
    return action


def action_scope(context: CompileContext, *, bundled: bool = False) -> Environment:
    """A ruleset's own name hides `self`, and each of the names for sides and the table.

    An overlay's does not hide the latter from a trigger or an item of its `bundled` game.
    """
    holders = {
        name: SceneParts(name, context.tallies, context.types)
        for name in (*GROUPS, *TALLY_OWNERS)
        if bundled or context.is_free(name)
    }
    scope = Scope(asks=("chance", "passes", "check"), holders=holders)
    env = Environment(context, scope, rolls=True)
    env.add(SCENE, types.SCENE)
    if context.is_free(SELF):
        env.add(SELF, types.CHARACTER, holder=CharacterParts(context.types))
    return env


def shared_params(name: str, context: CompileContext) -> dict[str, ParamSpec]:
    """Those of a shared part, and of the parts that it starts from."""
    shared = context.spec.shared
    parts = reversed(_shared_parts([name], context))
    return {key: spec for part in parts for key, spec in shared[part].params.items()}


def _shared_parts(uses: Iterable[str], context: CompileContext) -> list[str]:
    """These, and all that they start from in turn."""
    shared, found = context.spec.shared, list(map(fold, uses))
    for name in found:
        starts = map(fold, shared[name].uses) if name in shared else ()
        found += [each for each in starts if each not in found]
    return [name for name in found if name in shared]


def _known_as(spec: ActionSpec, context: CompileContext) -> frozenset[str]:
    """A shared part's triggers were typed for its own parameters, which an action may replace."""

    def type_of(param: ParamSpec) -> tuple[object, ...]:
        return param.type, type(param.default), param.several, param.entry

    return frozenset(
        SHARED + name
        for name in _shared_parts(spec.uses, context)
        if all(
            key in spec.params and type_of(spec.params[key]) == type_of(param)
            for key, param in shared_params(name, context).items()
        )
    )


def declare(key: str, spec: ActionSpec, env: Environment, given: Mapping[str, Input]) -> Action:
    action = Action(**read_procedure(key, spec, env, given), steps=[], quick=spec.quick)
    params = action.params.values()
    action.target = next((each for each in params if each.type == types.CHARACTER), None)
    tools = (each for each in (*given.values(), *params) if each.type == types.ENTRY)
    action.tool = next(tools, None)
    if any(each.several and each is not action.target for each in params):
        env.report.add(spec.at, "Only an action's first character can be 'several'.")
    hit = spec.hit or _first_check(action, spec)
    if hit and not (action.target and not action.target.several):
        env.report.add(hit.at, "'hit' goes with one character, or in a step for each.")
    action.hit = read_hit(hit, env, action, action.target.key if action.target else "")
    known = {*given, *([action.tool.key] if action.tool else ())}
    action.per_turn = _count(spec.per_turn, known, env)
    action.routine = _count(spec.routine, known, env)
    action.charges = _count(spec.charges, known, env)
    action.catches = _target_count(spec.catches, action, env)
    action.most_targets = _target_count(spec.most_targets, action, env)
    action.chosen, action.in_fight = _chosen(spec, action, env), spec.in_fight
    action.limited_by = limiting_fields(
        spec.charges, action.tool.lists if action.tool else (), env.context
    )
    if spec.recharge and not spec.charges:
        env.report.add(spec.recharge[0].at, "'recharge' goes with 'charges'.")
    if spec.takes is not None:
        with env.report.at(spec.at.child("takes")):
            action.takes = tuple(turn_part(each, env.context) for each in spec.takes)
    action.known_as = _known_as(spec, env.context)
    action.refills = frozenset(map(fold, spec.refills))
    action.results_read = env.results_read
    action.holders = tuple(k for k, t in env.types.items() if t in (types.CHARACTER, types.ENTRY))
    action.told = _history_sentence(spec.told, action, env.context) if spec.told else ()
    return action


def _history_sentence(told: SourceText, action: Action, context: CompileContext) -> tuple[str, ...]:
    # An overlay may take away a parameter that its bundled game's sentence rests on.
    bundled = told.at.file in bundled_ids()
    with suppress(StatwrightError) if bundled else context.report.at(told.at):
        return _sentence(told.text, action)
    return ()


def _sentence(told: str, action: Action) -> tuple[str, ...]:
    pieces = PLACEHOLDER.split(told.strip())
    pieces[1::2] = keys = list(map(fold, pieces[1::2]))
    for key in keys:
        param = look_up(f"parameter of '{action.key}'", key, action.params)
        if param.optional and not (param.otherwise or param is action.target):
            raise InputError(f"'{key}' may be left out, so the sentence cannot rest on it.")
        if param.type == types.CHARACTER and param is not action.target:
            raise InputError("The sentence can name only the action's first character.")
    return tuple(pieces)


def _first_check(action: Action, spec: ActionSpec) -> SourceText | None:
    """Unless the ruleset says otherwise, the actor's first check decides whether they hit."""
    if action.target is None or action.target.several:
        return None
    name = first_own_check(action.lets)
    return SourceText(f"`{name}`.success", spec.at) if name else None


def _count(source: SourceText | None, known: Set[str], env: Environment) -> Formula | None:
    """How often the action can be taken, which is known before any target is."""
    if source is None:
        return None
    formula = env.formula(source, types.WHOLE, rolls=False)
    if formula.asks or formula.locals_read - known:
        env.report.add(source.at, "This can read only the sheet and the action's entry.")
    return formula


def _target_count(source: SourceText | None, action: Action, env: Environment) -> Formula | None:
    if source is None:
        return None
    if not (action.target and action.target.several):
        env.report.add(source.at, "This goes with a character parameter that is 'several'.")
    formula = env.formula(source, types.WHOLE, rolls=False)
    unknown = {SELF, SCENE} | {name for name, let in action.lets if let.random or let.asks}
    if formula.asks or any(formula.locals_read & dependent_lets(n, action.lets) for n in unknown):
        env.report.add(source.at, "This can read only the sheet, parameters and unrolled lets.")
    return formula


def _chosen(spec: ActionSpec, action: Action, env: Environment) -> tuple[str, ...]:
    keys = tuple(key for key, each in spec.params.items() if each.chosen)
    for param in (action.params[key] for key in keys):
        is_bounded = param.type.kind == "whole" and None not in (param.min, param.max)
        if param.count or not (is_bounded or param.choices or param.type.kind == "flag"):
            advice = "Only a flag, one of some choices, or a whole number with a 'min' and a 'max'"
            env.report.add(spec.params[param.key].at, f"{advice} can be 'chosen'.")
    return keys


def limiting_fields(
    charges: SourceText | None, lists: Iterable[str], context: CompileContext
) -> frozenset[str]:
    """The optional fields that `charges` reads of an entry in one of these lists."""
    names = set(re.findall(r"\.(\w+)", fold(charges.text))) if charges else set()
    shapes = (context.names.lists[key] for key in lists if key in context.names.lists)
    return frozenset(
        k for each in shapes for k, f in each.fields.items() if f.optional and k in names
    )


def add_steps(action: Action, spec: ActionSpec, env: Environment) -> None:
    steps = list(spec.steps.values())
    if spec.set or spec.says:
        steps.append(StepSpec(at=spec.at, set=spec.set, says=spec.says))
    for step in steps:
        with env.report.at(step.at):
            action.steps.append(read_step(step, action, env))
            if step.told:
                action.steps[-1].told = _history_sentence(step.told, action, env.context)


def _offer_table_rolls(action: Action, env: Environment) -> None:
    """Add `rolled` to an action that rolls or calls one that does, unless it has its own."""
    others = (env.context.actions[key] for key in action.actions_called)
    if any(map(rolls, env.formulas)) or any(ROLLED in each.params for each in others):
        action.params.setdefault(ROLLED, TABLE_ROLLS)


def rolls(formula: Formula) -> bool:
    return bool(formula.random) or any(each.question != "chance" for each in formula.asks)


def _call_order(context: CompileContext) -> list[str]:
    """Each action after those that it calls. Loops, and chains that are too long, are reported."""
    specs, actions = context.spec.actions, context.actions

    def report_loop(loop: list[str]) -> None:
        context.report.add(specs[loop[0]].at, f"These do each other for ever: {' → '.join(loop)}.")

    calls = {key: action.actions_called for key, action in actions.items()}
    lengths: dict[str, int] = {}
    for key in dependency_order(calls, report_loop):
        lengths[key] = 1 + max((lengths.get(each, 0) for each in calls[key]), default=0)
        if lengths[key] == _LONGEST_CHAIN + 1:
            context.report.add(
                specs[key].at, f"At most {_LONGEST_CHAIN} actions can do one another."
            )
    return list(lengths)
