"""Ways to create a character, and the limits that a character must keep."""

from collections.abc import Iterator

from msgspec import Struct

from statwright.errors import InputError
from statwright.language import types
from statwright.language.resolved import Stored
from statwright.language.scalar.compiler import Formula
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.load.spec import LimitSpec, MethodSpec, PlainValue
from statwright.rules.model.inputs import title
from statwright.rules.model.names import look_up


class Score(Struct, kw_only=True):
    """One of the numbers that a method rolls, buys or lays out."""

    key: str
    input: str
    min: Formula | None
    max: Formula | None
    roll: Formula | None
    cost: Formula | None


class Method(Struct, kw_only=True):
    key: str
    label: str
    about: str
    scores: list[Score]
    budget: Formula | None
    # What entries take from the budget, beside the scores.
    extras: Formula | None
    exact: bool
    # Whether points left unspent give a notice.
    unspent: bool
    array: Formula | None
    # Whether the state of play, such as wounds and banked points, may be typed in.
    play: bool
    defaults: dict[str, PlainValue]


class Limit(Struct, frozen=True):
    # The value that it is about, if it holds for each of several.
    key: str
    that: Formula
    message: Formula
    methods: tuple[str, ...]
    notice: bool
    lenient: bool


def make_method(key: str, spec: MethodSpec, context: CompileContext) -> Method:
    scores = []
    with context.report.at(spec.at.child("scores")):
        if not spec.scores and any([spec.min, spec.max, spec.roll, spec.cost, spec.array]):
            context.report.add_missing(
                spec.at, "This needs 'scores': the values that the method decides."
            )
        scores = [
            _score(context.definitions[name], spec, context)
            for name in context.members(spec.scores)
        ]
    if spec.exact or spec.extras:
        context.require_source(spec, "budget", "0")
    if spec.budget:
        context.require_source(spec, "cost", "0")
    return Method(
        key=key,
        label=spec.label or title(key),
        about=spec.about,
        scores=scores,
        budget=context.optional(spec.budget, types.NUMBER),
        extras=context.optional(spec.extras, types.NUMBER),
        exact=spec.exact,
        unspent=spec.unspent,
        array=context.optional(spec.array, types.list_of(types.WHOLE)),
        play=spec.play,
        defaults=spec.defaults,
    )


def _score(definition: Definition, spec: MethodSpec, context: CompileContext) -> Score:
    stored = definition.typed_key
    if not (definition.typed or definition.input) or context.types[stored].kind != "whole":
        raise InputError(f"'{definition.key}' is not a whole number that a player types.")
    scope = Scope(stat=definition.key, substitutes={"score": Stored(stored, types.WHOLE)})
    return Score(
        key=definition.key,
        input=stored,
        min=context.optional(spec.min, types.WHOLE, scope),
        max=context.optional(spec.max, types.WHOLE, scope),
        roll=context.optional(spec.roll, types.WHOLE, scope, rolls=True),
        cost=context.optional(spec.cost, types.NUMBER, scope),
    )


def make_limits(spec: LimitSpec, context: CompileContext) -> Iterator[Limit]:
    with context.report.at(spec.at):
        for name in (methods := tuple(map(fold, spec.methods))):
            look_up("method", name, context.spec.methods)
        for key in context.members(spec.each) if spec.each else [""]:
            rule = Environment(context, Scope(stat=key)).requirement(spec, "This must hold")
            yield Limit(key, rule.that, rule.message, methods, spec.notice, spec.lenient)
