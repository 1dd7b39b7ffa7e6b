"""Read actions and their steps."""

from collections.abc import Mapping

from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.resolved import Part, keys_read
from statwright.language.syntax.tree import Name
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.definitions import Definition, dependency_order
from statwright.rules.compile.formula_builder import Workshop
from statwright.rules.compile.resolver import Scope
from statwright.rules.compile.scope import Locals, keep_whole, read_procedure
from statwright.rules.load.mistakes import under
from statwright.rules.load.spec import (
    ActionSpec,
    StepSpec,
)
from statwright.rules.model.procedures import Action, Step

# The engine itself does arithmetic with these parameters.
_WHOLE_IN_ACTIONS = {"end_round": ("rounds",)}
_LONGEST_CHAIN = 20


def make_actions(
    specs: Mapping[str, ActionSpec], definitions: Mapping[str, Definition], shop: Workshop
) -> dict[str, Action]:
    scopes = {key: Locals(shop, Scope(asks=("chance", "passes")), rolls=True) for key in specs}
    actions = {
        key: Action(**read_procedure(key, spec, scopes[key]), steps=[], quick=spec.quick)
        for key, spec in specs.items()
    }
    for key, spec in specs.items():
        keep_whole(_WHOLE_IN_ACTIONS.get(key, ()), spec, actions[key].params, shop)
        steps = list(spec.steps.values())
        if spec.set or spec.says:
            steps.append(StepSpec(at=spec.at, set=spec.set, says=spec.says))
        for step in steps:
            with shop.report.at(step.at):
                made = _make_step(step, actions[key], actions, definitions, scopes[key])
                actions[key].steps.append(made)
    _check_chains(actions, specs, shop)
    return actions


def _check_chains(
    actions: Mapping[str, Action], specs: Mapping[str, ActionSpec], shop: Workshop
) -> None:
    def report_loop(loop: list[str]) -> None:
        shop.report.add(specs[loop[0]].at, f"These do each other for ever: {' → '.join(loop)}.")

    calls = {key: [step.action for step in action.steps] for key, action in actions.items()}
    lengths: dict[str, int] = {}
    for key in dependency_order(calls, report_loop):
        lengths[key] = 1 + max((lengths.get(each, 0) for each in calls[key]), default=0)
        if lengths[key] == _LONGEST_CHAIN + 1:
            shop.report.add(specs[key].at, f"At most {_LONGEST_CHAIN} actions can do one another.")


def _make_step(
    spec: StepSpec,
    owner: Action,
    actions: Mapping[str, Action],
    definitions: Mapping[str, Definition],
    outer: Locals,
) -> Step:
    shop, step = outer.shop, Step()
    seen = Locals(shop, outer.scope, rolls=True)
    seen.types = dict(outer.types)
    shop.report.spend(1 + len(seen.types) // 20)
    choices: tuple[str, ...] = ()
    if spec.each:
        name, param = fold(spec.as_), owner.params.get(fold(spec.each))
        if param and param.count:
            choices = tuple(param.choices)
            step.each = (name, param.key)
        else:
            choices = tuple(shop.members([spec.each]))
            step.each = (name, choices)
        picks = choices if param is None or param.picks else None
        seen.add(name, Type("text", choices=frozenset(choices)), picks)
    terms_before = shop.resolver.terms
    step.when = seen.optional(spec.when, types.FLAG)
    step.says = seen.text(spec.says) if spec.says else None
    if spec.do:
        step.action = fold(spec.do)
        if step.action not in actions:
            raise UnknownNameError.among("action", spec.do, actions)
        params = actions[step.action].params
        step.arguments = seen.arguments(spec.with_, params, step.action)
        shop.report.spend(len(params) // 20)
        if missing := [k for k, param in params.items() if param.required and k not in spec.with_]:
            example = f'with.{missing[0]} = "…"'
            shop.report.lacks(spec.at, f"'{step.action}' needs '{missing[0]}'. Add {example}.")
    for name, source in spec.set.items():
        with shop.report.at(source.at):
            target = shop.resolver.resolve(Name(name), seen.scope)
            if not isinstance(target, Name | Part):
                raise InputError(f"'{name}' is not on the sheet, so it cannot be set.")
            keys = keys_read(target)
            for key in keys:
                if not (definitions[key].input or definitions[key].adjusts):
                    advice = "Set an input that it reads, or say which one it 'adjusts'."
                    raise InputError(f"'{key}' is worked out from other values. {advice}")
            stored = definitions[keys[0]].input
            picks_key = bool(stored and stored.picks)
            formula = seen.formula(source, shop.types[keys[0]], picks=picks_key)
            step.assignments.append((target, formula))
    if spec.with_ and not spec.do:
        shop.report.add(under(spec.at, "with"), "'with' goes with 'do'.")
    # The step is taken once for each item.
    repeated = (shop.resolver.terms - terms_before) * len(choices)
    shop.resolver.terms += repeated
    shop.report.spend(repeated // 10)
    return step
