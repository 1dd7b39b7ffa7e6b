"""Read what all procedures have: parameters, lets and requirements."""

from collections.abc import Mapping
from typing import Any

from msgspec import structs

from statwright.language import types
from statwright.language.resolved import Ask, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.declarations import make_input
from statwright.rules.compile.formulas.formula_builder import SHEET
from statwright.rules.compile.formulas.holders import (
    BrokenLet,
    CharacterParts,
    CheckParts,
    EntryParts,
    TrackerParts,
)
from statwright.rules.compile.formulas.resolver import PartReader, Scope
from statwright.rules.load.spec import ParamSpec, ProcedureSpec, RequirementSpec, SourceText
from statwright.rules.model.inputs import TRACKERS, Input, title
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Requirement
from statwright.rules.model.reserved import OPPONENT


class Environment:
    """The parameters and lets in scope, which grow as a procedure is read."""

    def __init__(
        self, context: CompileContext, scope: Scope = SHEET, *, rolls: bool = False
    ) -> None:
        self.context, self.report, self.scope, self.rolls = context, context.report, scope, rolls
        self.types: dict[str, Type] = {}
        # The parts of checks' results that any formula has read.
        self.results_read: set[str] = set()
        # Every formula that has been read here, or in a scope inside this one.
        self.formulas: list[Formula] = []

    def nested(self) -> "Environment":
        """A scope that starts with these, and whose own names do not outlive it."""
        inner = Environment(self.context, self.scope, rolls=self.rolls)
        inner.types, inner.results_read = dict(self.types), self.results_read
        inner.formulas = self.formulas
        self.report.spend(1 + len(self.types) // 20)
        return inner

    def add(
        self,
        name: str,
        of_type: Type | None,
        picks: tuple[str, ...] | None = None,
        holder: PartReader | None = None,
    ) -> None:
        self.report.spend(1 + len(self.scope.locals) // 20)
        others = {key: choices for key, choices in self.scope.picks.items() if key != name}
        holders = {key: each for key, each in self.scope.holders.items() if key != name}
        self.scope = self.scope.within(
            locals=self.scope.locals | {name},
            holders=holders | ({name: holder} if holder else {}),
            picks=others | ({} if picks is None else {name: picks}),
        )
        self.types.pop(name, None)
        if of_type:
            self.types[name] = of_type.guarded()

    def add_params(self, params: Mapping[str, Input]) -> None:
        """One that takes several characters is for a step's `each`, and not for formulas."""
        sheet = self.context.types
        for name, param in params.items():
            if param.type == types.CHARACTER:
                if not param.several:
                    self.add(name, param.type, holder=CharacterParts(sheet))
            elif TRACKERS in param.lists:
                self.add(name, param.type, holder=TrackerParts())
            elif param.type == types.ENTRY:
                parts = EntryParts(tuple(param.lists), sheet, param.otherwise)
                self.add(name, param.type, holder=parts)
            else:
                picks = tuple(param.choices) if param.picks and not param.count else None
                self.add(name, param.type, picks)

    def add_let(self, name: str, formula: Formula) -> None:
        node = formula.node
        holder: PartReader | None = None if formula.type else BrokenLet()
        if isinstance(node, Ask) and node.question == "check":
            holder = CheckParts(self.context.checks[node.check], self.results_read)
        self.add(name, formula.type, holder=holder)

    def formula(self, source: SourceText, wanted: Type | None = None, **how: bool) -> Formula:
        how.setdefault("rolls", self.rolls)
        self.formulas.append(self.context.formula(source, wanted, self.scope, self.types, **how))
        return self.formulas[-1]

    def optional(self, source: SourceText | None, wanted: Type | None) -> Formula | None:
        return self.formula(source, wanted) if source else None

    def text(self, source: SourceText) -> Formula:
        return self.context.formula(source, types.TEXT, self.scope, self.types, template=True)

    def requirement(self, spec: RequirementSpec, lead: str = "This needs") -> Requirement:
        """For a designer who wrote no message, it shows the rule itself."""
        that = self.context.require_source(spec, "that", "true")
        quoted = SourceText(f"{lead}: {that.text.replace('{', '(').replace('}', ')')}", that.at)
        return Requirement(self.formula(that, types.FLAG), self.text(spec.message or quoted))

    def lets(self, sources: Mapping[str, SourceText]) -> list[tuple[str, Formula]]:
        self.scope = self.scope.within(later=frozenset(sources))
        made = []
        for name, source in sources.items():
            made.append((name, formula := self.formula(source)))
            self.add_let(name, formula)
        return made

    def arguments(
        self, given: Mapping[str, SourceText], params: Mapping[str, Input], callee: str
    ) -> dict[str, Formula]:
        """Formulas for the parameters of another procedure."""
        made = {}
        for name, source in given.items():
            with self.report.at(source.at):
                param = look_up(f"parameter of '{callee}'", name, params)
                wanted = None if param.named else param.type
                made[name] = self.formula(source, wanted, picks=param.picks and not param.count)
        return made


def read_procedure(
    key: str, spec: ProcedureSpec, env: Environment, built_in: Mapping[str, Input] | None = None
) -> dict[str, Any]:
    params = make_params(spec.params, env.context)
    params |= {name: param for name, param in (built_in or {}).items() if name not in params}
    for name, param in params.items():
        if param.type == types.CHARACTER and not env.rolls:
            env.report.add(spec.params[name].at, "Only an action can take a character.")
    env.add_params(params)
    lets = env.lets(spec.let)
    params |= _forward_roll_params(lets, params, env)
    requirements = [env.requirement(each) for each in spec.require.values()]
    described = {"key": key, "label": spec.label or title(key), "about": spec.about}
    return described | {"params": params, "lets": lets, "requirements": requirements}


def make_params(specs: Mapping[str, ParamSpec], context: CompileContext) -> dict[str, Input]:
    params = {}
    for name, spec in specs.items():
        param = params[name] = _make_param(name, spec, context)
        param.formula = context.optional(spec.formula, param.type, picks=param.picks)
    return params


def _forward_roll_params(
    lets: list[tuple[str, Formula]], params: Mapping[str, Input], env: Environment
) -> dict[str, Input]:
    """The parameters by which an action's first check of its own takes dice rolled at the table.

    That check is rewritten in `lets` to pass them on. The action's other formulas do not see them.
    """
    if (name := first_own_check(lets)) is None:
        return {}
    formula = dict(lets)[name]
    ask = formula.asks[0]
    given = dict(ask.keywords)
    passed = {
        key: param
        for key, param in env.context.checks[ask.check].table_roll_params.items()
        if key not in {*params, *env.types, *given} and ("against" in given or OPPONENT not in key)
    }
    ask = structs.replace(ask, keywords=(*ask.keywords, *((k, Local(k)) for k in passed)))
    known = env.types | {key: param.type for key, param in passed.items()}
    passing = env.context.checker(known, rolls=True).formula(ask, None, formula.text)
    lets[lets.index((name, formula))] = name, passing
    return passed


def first_own_check(lets: list[tuple[str, Formula]]) -> str | None:
    """The name of the first let that is a check by the one who acts."""
    for name, formula in lets:
        node = formula.node
        if type(node) is Ask and node.question == "check" and "by" not in dict(node.keywords):
            return name
    return None


def entry_scope(key: str, context: CompileContext) -> Environment:
    """Where formulas read an entry's fields by their bare names."""
    env = Environment(context, Scope(entry=key))
    env.types = {name: field.type for name, field in context.names.lists[key].fields.items()}
    return env


def _make_param(name: str, spec: ParamSpec, context: CompileContext) -> Input:
    if (spec.where or spec.otherwise or spec.without_actions) and not spec.entry:
        context.report.add(spec.at, "'where', 'otherwise' and 'without_actions' go with 'entry'.")
    if spec.several and spec.type != "character":
        context.report.add(spec.at, "The key 'several' goes with type = \"character\".")
    if spec.type not in ("character", "tracker") and not spec.entry:
        return make_input(name, spec, context.names, context.report)
    param = Input(
        key=name,
        label=spec.label or title(name),
        about=spec.about,
        type=types.CHARACTER if spec.type == "character" and not spec.entry else types.ENTRY,
        lists={TRACKERS: None} if spec.type == "tracker" else {},
        optional=spec.optional or bool(spec.otherwise),
        several=spec.several,
        otherwise=spec.otherwise,
        without_actions=spec.without_actions,
    )
    for key in map(fold, spec.entry):
        with context.report.at(spec.at.child("entry")):
            look_up("list", key, context.names.lists)
            param.lists[key] = entry_scope(key, context).optional(spec.where, types.FLAG)
    return param


def require_whole_params(
    names: tuple[str, ...], spec: ProcedureSpec, made: Mapping[str, Input], context: CompileContext
) -> None:
    for name in names:
        if name in spec.let:
            context.report.add(
                spec.let[name].at, f"'{name}' is a parameter here. Use another name."
            )
        elif name in spec.params and made[name].type.kind != "whole":
            context.report.add(spec.params[name].at, f"Here '{name}' must be a whole number.")
