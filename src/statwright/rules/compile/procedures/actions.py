"""Read actions."""

import re
from collections.abc import Mapping
from contextlib import suppress

from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, StatwrightError, UnknownNameError
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.values import fold
from statwright.rules.compile.context import Context
from statwright.rules.compile.definitions import dependency_order
from statwright.rules.compile.formulas.holders import CharacterParts
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.procedures.scope import (
    Locals,
    first_own_check,
    keep_whole,
    read_procedure,
)
from statwright.rules.compile.procedures.steps import read_hit, read_step
from statwright.rules.load.layers import bundled_ids
from statwright.rules.load.mistakes import under
from statwright.rules.load.spec import ActionSpec, Source, StepSpec
from statwright.rules.model.inputs import Input
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Action, Call
from statwright.rules.model.reserved import END_ROUND, SELF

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


def make_actions(shop: Context) -> dict[str, Action]:
    specs, actions = shop.spec.actions, shop.actions
    scopes = {key: _scope(shop) for key in specs}
    # An action's steps may name any other, so all are declared before any step is read.
    actions |= {key: _declare(key, spec, scopes[key], {}) for key, spec in specs.items()}
    for key, spec in specs.items():
        keep_whole(_WHOLE_IN_ACTIONS.get(key, ()), spec, actions[key].params, shop)
        _add_steps(actions[key], spec, scopes[key])
        for other in actions[key].refills - actions.keys():
            with shop.report.at(under(spec.at, "refills")):
                raise UnknownNameError.among("action", other, actions)
    for key in _in_order_of_use(shop):
        _offer_table_rolls(actions[key], scopes[key])
    return actions


def make_own_action(
    key: str, spec: ActionSpec, given: Mapping[str, Input], shop: Context
) -> Action:
    """One that is written inside an effect or an item, which gives it some parameters."""
    seen = _scope(shop)
    action = _declare(key, spec, seen, given)
    _add_steps(action, spec, seen)
    _offer_table_rolls(action, seen)
    return action


def make_hook(
    key: str, spec: ActionSpec | None, given: Mapping[str, Input], shop: Context
) -> Action | None:
    """An action that a turn sets off."""
    if spec is None:
        return None
    hook = make_own_action(key, spec, given, shop)
    if any(param.required for name, param in hook.params.items() if name not in given):
        shop.report.add(spec.at, "Nobody types this action, so each parameter needs a default.")
    return hook


def _scope(shop: Context) -> Locals:
    seen = Locals(shop, Scope(asks=("chance", "passes", "check")), rolls=True)
    if not (shop.names.find(SELF) or SELF in shop.names.lists or SELF in shop.names.tags):
        seen.add(SELF, types.CHARACTER, holder=CharacterParts(shop.types))
    return seen


def _declare(key: str, spec: ActionSpec, seen: Locals, given: Mapping[str, Input]) -> Action:
    action = Action(**read_procedure(key, spec, seen, given), steps=[], quick=spec.quick)
    params = action.params.values()
    action.target = next((each for each in params if each.type == types.CHARACTER), None)
    tools = (each for each in (*given.values(), *params) if each.type == types.ENTRY)
    action.tool = next(tools, None)
    if any(each.several and each is not action.target for each in params):
        seen.shop.report.add(spec.at, "Only an action's first character can be 'several'.")
    hit = spec.hit or _first_check(action, spec)
    if hit and not (action.target and not action.target.several):
        seen.shop.report.add(hit.at, "'hit' goes with one character, or in a step for each.")
    action.hit = read_hit(hit, seen, action, action.target.key if action.target else "")
    action.per_turn = _count(spec.per_turn, action, seen)
    action.routine = _count(spec.routine, action, seen)
    action.refills = frozenset(map(fold, spec.refills))
    action.results_read = seen.results_read
    action.holders = tuple(k for k, t in seen.types.items() if t in (types.CHARACTER, types.ENTRY))
    action.told = _told(spec.told, action, seen.shop) if spec.told else ()
    return action


def _told(told: Source, action: Action, shop: Context) -> tuple[str, ...]:
    # An overlay may take away a parameter that its bundled game's sentence rests on.
    bundled = told.at.file in bundled_ids()
    with suppress(StatwrightError) if bundled else shop.report.at(told.at):
        return _sentence(told.text, action)
    return ()


def _sentence(told: str, action: Action) -> tuple[str, ...]:
    pieces = re.split(r"\{([^{}]*)\}", told.strip())
    pieces[1::2] = keys = list(map(fold, pieces[1::2]))
    for key in keys:
        param = look_up(f"parameter of '{action.key}'", key, action.params)
        if param.optional and not (param.otherwise or param is action.target):
            raise InputError(f"'{key}' may be left out, so the sentence cannot rest on it.")
        if param.type == types.CHARACTER and param is not action.target:
            raise InputError("The sentence can name only the action's first character.")
    return tuple(pieces)


def _first_check(action: Action, spec: ActionSpec) -> Source | None:
    """Unless the ruleset says otherwise, the actor's first check decides whether they hit."""
    if action.target is None or action.target.several:
        return None
    name = first_own_check(action.lets)
    return Source(f"`{name}`.success", spec.at) if name else None


def _count(source: Source | None, action: Action, seen: Locals) -> Formula | None:
    """How often the action is taken in a turn, which is known before any target is."""
    if source is None:
        return None
    formula = seen.formula(source, types.WHOLE, rolls=False)
    known = action.tool.key if action.tool else ""
    if formula.asks or formula.locals_read - {known}:
        seen.shop.report.add(source.at, "This can read only the sheet and the action's entry.")
    return formula


def _add_steps(action: Action, spec: ActionSpec, seen: Locals) -> None:
    steps = list(spec.steps.values())
    if spec.set or spec.says:
        steps.append(StepSpec(at=spec.at, set=spec.set, says=spec.says))
    for step in steps:
        with seen.shop.report.at(step.at):
            action.steps.append(read_step(step, action, seen))
            if step.told:
                action.steps[-1].told = _told(step.told, action, seen.shop)


def _offer_table_rolls(action: Action, seen: Locals) -> None:
    """To one that rolls, or has another do so. A parameter of its own by that name comes first."""
    others = (
        seen.shop.actions[step.deed.action] for step in action.steps if type(step.deed) is Call
    )
    if any(map(_rolls, seen.formulas)) or any(ROLLED in each.params for each in others):
        action.params.setdefault(ROLLED, TABLE_ROLLS)


def _rolls(formula: Formula) -> bool:
    return bool(formula.random) or any(each.question != "chance" for each in formula.asks)


def _in_order_of_use(shop: Context) -> list[str]:
    """Each after those that it does. Loops, and chains that are too long, are reported."""
    specs, actions = shop.spec.actions, shop.actions

    def report_loop(loop: list[str]) -> None:
        shop.report.add(specs[loop[0]].at, f"These do each other for ever: {' → '.join(loop)}.")

    calls = {
        key: [step.deed.action for step in action.steps if type(step.deed) is Call]
        for key, action in actions.items()
    }
    lengths: dict[str, int] = {}
    for key in dependency_order(calls, report_loop):
        lengths[key] = 1 + max((lengths.get(each, 0) for each in calls[key]), default=0)
        if lengths[key] == _LONGEST_CHAIN + 1:
            shop.report.add(specs[key].at, f"At most {_LONGEST_CHAIN} actions can do one another.")
    return list(lengths)
