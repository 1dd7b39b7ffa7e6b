"""Actions, checks and calculators: formulas with parameters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.compiler import Formula
from statwright.language.resolved import Local, Part
from statwright.language.tree import Name, walk
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.declarations import make_input
from statwright.rules.definitions import Definition, dependency_order
from statwright.rules.inputs import Input, title
from statwright.rules.report import under
from statwright.rules.resolver import Scope
from statwright.rules.spec import (
    ActionSpec,
    CalculatorSpec,
    CheckSpec,
    ProcedureSpec,
    Source,
    StepSpec,
)
from statwright.rules.workshop import Workshop, quoting

_EVERY_CHECK = {
    "modifier": Input(key="modifier", label="Modifier", default=0, about="Added to the roll."),
    "roll": Input(
        key="roll", label="Roll", optional=True, about="The dice, if rolled at the table."
    ),
}


# The engine itself does arithmetic with these parameters.
_WHOLE_IN_CHECKS = ("modifier", "roll")
_WHOLE_IN_ACTIONS = {"end_round": ("rounds",)}
_LONGEST_CHAIN = 20


class Requirement(NamedTuple):
    that: Formula
    message: Formula


class Procedure(Struct, kw_only=True):
    key: str
    label: str
    about: str
    params: dict[str, Input]
    lets: list[tuple[str, Formula]]
    requirements: list[Requirement]


class Step(Struct, kw_only=True):
    when: Formula | None = None
    # The name for each item in turn, and the parameter or fixed keys that give the items.
    each: tuple[str, str | tuple[str, ...]] | None = None
    action: str = ""
    arguments: dict[str, Formula] = {}
    assignments: list[tuple[Name | Part, Formula]] = []
    says: Formula | None = None


class Action(Procedure, kw_only=True):
    steps: list[Step]
    quick: bool


class Check(Procedure, kw_only=True):
    dice: Formula
    bonus: Formula | None
    target: Formula | None
    # Whether low is good: the dice must be at most the target plus the bonus.
    under: bool
    succeeds: Formula | None
    fails: Formula | None
    # The difficulty that a character sets when this is rolled against them.
    against: Formula | None
    # False where the formulas place `modifier` themselves, as a dice pool does.
    adds_modifier: bool
    # Each grade's label, with its test of the `total`.
    grades: dict[str, Formula] = {}


class Calculator(Procedure, kw_only=True):
    gives: dict[str, Formula]


class Locals:
    """The parameters and lets in sight, which grow as a procedure is read."""

    def __init__(self, shop: Workshop, scope: Scope, *, rolls: bool = False) -> None:
        self.shop, self.scope, self.rolls = shop, scope, rolls
        self.types: dict[str, Type] = {}

    def add(self, name: str, of_type: Type | None, picks: tuple[str, ...] | None = None) -> None:
        self.shop.report.spend(1 + len(self.scope.locals) // 20)
        others = {key: choices for key, choices in self.scope.picks.items() if key != name}
        self.scope = self.scope.within(
            locals=self.scope.locals | {name},
            picks=others | ({} if picks is None else {name: picks}),
        )
        self.types.pop(name, None)
        if of_type:
            self.types[name] = of_type.guarded()

    def formula(self, source: Source, wanted: Type | None = None, **how: bool) -> Formula:
        how.setdefault("rolls", self.rolls)
        return self.shop.formula(source, wanted, self.scope, self.types, **how)

    def optional(self, source: Source | None, wanted: Type | None) -> Formula | None:
        return self.formula(source, wanted) if source else None

    def text(self, source: Source) -> Formula:
        return self.shop.text(source, self.scope, self.types)

    def lets(self, sources: Mapping[str, Source]) -> list[tuple[str, Formula]]:
        self.scope = self.scope.within(later=frozenset(sources))
        made = []
        for name, source in sources.items():
            made.append((name, formula := self.formula(source)))
            self.add(name, formula.type)
        return made

    def arguments(
        self, given: Mapping[str, Source], params: Mapping[str, Input], callee: str
    ) -> dict[str, Formula]:
        """Formulas for the parameters of another procedure."""
        made = {}
        for name, source in given.items():
            with self.shop.report.at(source.at):
                if name not in params:
                    raise UnknownNameError.among(f"parameter of '{callee}'", name, params)
                param = params[name]
                wanted = None if param.named else param.type
                made[name] = self.formula(source, wanted, picks=param.picks and not param.count)
        return made


def _start(
    key: str, spec: ProcedureSpec, seen: Locals, built_in: Mapping[str, Input] | None = None
) -> dict[str, Any]:
    shop, params = seen.shop, {}
    for name, param_spec in spec.params.items():
        param = params[name] = make_input(name, param_spec, shop.names, shop.report)
        if param_spec.formula:
            param.formula = shop.formula(param_spec.formula, param.type, picks=param.picks)
    params |= {name: param for name, param in (built_in or {}).items() if name not in params}
    for name, param in params.items():
        picks = tuple(param.choices) if param.picks and not param.count else None
        seen.add(name, param.type, picks)
    lets = seen.lets(spec.let)
    requirements = []
    for each in spec.require.values():
        that = shop.needed(each, "that", "true")
        message = each.message or quoting("This needs", that)
        requirements.append(Requirement(seen.formula(that, types.FLAG), seen.text(message)))
    described = {"key": key, "label": spec.label or title(key), "about": spec.about}
    return described | {"params": params, "lets": lets, "requirements": requirements}


def _keep_whole(
    names: tuple[str, ...], spec: ProcedureSpec, made: Mapping[str, Input], shop: Workshop
) -> None:
    for name in names:
        if name in spec.let:
            shop.report.add(spec.let[name].at, f"'{name}' is a parameter here. Use another name.")
        elif name in spec.params and made[name].type.kind != "whole":
            shop.report.add(spec.params[name].at, f"Here '{name}' must be a whole number.")


def make_calculator(key: str, spec: CalculatorSpec, shop: Workshop) -> Calculator:
    seen = Locals(shop, Scope(asks=("chance",)))
    shared = _start(key, spec, seen)
    if not spec.gives:
        shop.report.lacks(spec.at, "A calculator needs 'gives': the results that it works out.")
    return Calculator(**shared, gives=dict(seen.lets(spec.gives)))


def make_check(key: str, spec: CheckSpec, shop: Workshop) -> Check:
    seen = Locals(shop, Scope())
    shared = _start(key, spec, seen, _EVERY_CHECK)
    _keep_whole(_WHOLE_IN_CHECKS, spec, shared["params"], shop)
    dice = seen.formula(shop.needed(spec, "dice", "0"), types.WHOLE, rolls=True)
    bonus = seen.optional(spec.bonus, types.NUMBER)
    formulas = filter(None, [dice, bonus, *(formula for _, formula in shared["lets"])])
    locals_read = {n.name for each in formulas for n in walk(each.node) if isinstance(n, Local)}
    if spec.against and "difficulty" not in spec.params:
        shop.report.add(spec.against.at, "'against' needs a parameter called 'difficulty'.")
    check = Check(
        **shared,
        dice=dice,
        bonus=bonus,
        target=seen.optional(spec.target, types.NUMBER),
        under=spec.under,
        succeeds=seen.optional(spec.succeeds, types.FLAG),
        fails=seen.optional(spec.fails, types.FLAG),
        against=shop.formula(spec.against, types.WHOLE) if spec.against else None,
        adds_modifier="modifier" not in locals_read,
    )
    seen.add("total", types.NUMBER)
    check.grades = {title(name): seen.formula(s, types.FLAG) for name, s in spec.grades.items()}
    return check


def make_actions(
    specs: Mapping[str, ActionSpec], definitions: Mapping[str, Definition], shop: Workshop
) -> dict[str, Action]:
    scopes = {key: Locals(shop, Scope(asks=("chance", "passes")), rolls=True) for key in specs}
    actions = {
        key: Action(**_start(key, spec, scopes[key]), steps=[], quick=spec.quick)
        for key, spec in specs.items()
    }
    for key, spec in specs.items():
        _keep_whole(_WHOLE_IN_ACTIONS.get(key, ()), spec, actions[key].params, shop)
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
            keys = [target.key] if isinstance(target, Name) else list(target.keys.values())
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
