"""Ways to create a character, and the limits that a character must keep."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.resolved import Stored
from statwright.language.scalar.compiler import Formula
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.formulas.formula_builder import Workshop, quoting
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.load.mistakes import under
from statwright.rules.load.spec import LimitSpec, MethodSpec, Source, Typed
from statwright.rules.model.inputs import title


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
    defaults: dict[str, Typed]


class Limit(Struct, frozen=True):
    # The value that it is about, if it holds for each of several.
    key: str
    that: Formula
    message: Formula
    methods: tuple[str, ...]
    notice: bool
    lenient: bool


def make_method(
    key: str, spec: MethodSpec, definitions: Mapping[str, Definition], shop: Workshop
) -> Method:
    scores = []
    with shop.report.at(under(spec.at, "scores")):
        if not spec.scores and any([spec.min, spec.max, spec.roll, spec.cost, spec.array]):
            shop.report.lacks(spec.at, "This needs 'scores': the values that the method decides.")
        scores = [_score(definitions[name], spec, shop) for name in shop.members(spec.scores)]
    if spec.exact or spec.extras:
        shop.needed(spec, "budget", "0")
    if spec.budget:
        shop.needed(spec, "cost", "0")
    return Method(
        key=key,
        label=spec.label or title(key),
        about=spec.about,
        scores=scores,
        budget=shop.formula(spec.budget, types.NUMBER) if spec.budget else None,
        extras=shop.formula(spec.extras, types.NUMBER) if spec.extras else None,
        exact=spec.exact,
        unspent=spec.unspent,
        array=shop.formula(spec.array, types.list_of(types.WHOLE)) if spec.array else None,
        play=spec.play,
        defaults=spec.defaults,
    )


def _score(definition: Definition, spec: MethodSpec, shop: Workshop) -> Score:
    stored = definition.typed_key
    if not (definition.typed or definition.input) or shop.types[stored].kind != "whole":
        raise InputError(f"'{definition.key}' is not a whole number that a player types.")
    scope = Scope(stat=definition.key, substitutes={"score": Stored(stored, types.WHOLE)})

    def formula(source: Source | None, wanted: Type, *, rolls: bool = False) -> Formula | None:
        return shop.formula(source, wanted, scope, rolls=rolls) if source else None

    return Score(
        key=definition.key,
        input=stored,
        min=formula(spec.min, types.WHOLE),
        max=formula(spec.max, types.WHOLE),
        roll=formula(spec.roll, types.WHOLE, rolls=True),
        cost=formula(spec.cost, types.NUMBER),
    )


def make_limits(spec: LimitSpec, methods: Mapping[str, Method], shop: Workshop) -> Iterator[Limit]:
    that = shop.needed(spec, "that", "true")
    message = spec.message or quoting("This must hold", that)
    with shop.report.at(spec.at):
        under_methods = tuple(map(fold, spec.methods))
        for name in under_methods:
            if name not in methods:
                raise UnknownNameError.among("method", name, methods)
        for key in shop.members(spec.each) if spec.each else [""]:
            scope = Scope(stat=key)
            holds = shop.formula(that, types.FLAG, scope)
            yield Limit(
                key, holds, shop.text(message, scope), under_methods, spec.notice, spec.lenient
            )
