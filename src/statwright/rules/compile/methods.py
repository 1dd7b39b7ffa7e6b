"""Ways to create a character, and the limits that a character must keep."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from statwright.errors import InputError
from statwright.language import types
from statwright.language.resolved import Stored, keys_read, keys_stored
from statwright.language.scalar.compiler import Formula
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.load.spec import LimitSpec, MethodSpec, PlainValue, SourceText
from statwright.rules.model.inputs import title
from statwright.rules.model.names import look_up
from statwright.rules.model.variations import dependency_graph

# The ways to decide a score, and all that a method can say of each one.
_WAYS = ("array", "roll", "cost")
_BY_SCORE = (*_WAYS, "min", "max")
# What the array is called that is for all of a method's `scores`.
_SCORES = "scores"


class Score(Struct, kw_only=True):
    """One of the values that a method rolls, buys or lays out. Only a rolled one can be text."""

    key: str
    input: str
    min: Formula | None
    max: Formula | None
    roll: Formula | None
    cost: Formula | None
    # The name of the method's array that it takes a number from, if it does.
    array: str
    # The inputs that its dice and its range read.
    reads: frozenset[str]

    @property
    def is_dealt(self) -> bool:
        """Whether the method gives it a value when the player does not."""
        return bool(self.array or self.roll)

    @property
    def is_open(self) -> bool:
        """Whether it is left to chance or to choice."""
        return bool(self.is_dealt or self.cost or (self.min and self.max))


class Method(Struct, kw_only=True):
    key: str
    label: str
    about: str
    scores: list[Score]
    # Those that are rolled, each after any that it reads.
    rolled: list[Score]
    budget: Formula | None
    # What entries take from the budget, beside the scores.
    extras: Formula | None
    exact: bool
    # Whether points left unspent give a notice.
    unspent: bool
    arrays: dict[str, Formula]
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
    groups, scores = _groups(spec, context), []
    for name in dict.fromkeys(name for members in groups.values() for name in members):
        sources = _sources(name, spec, groups)
        with context.report.at(spec.at.child("scores") if name in groups[""] else spec.at):
            scores.append(_score(context.definitions[name], sources, spec, context))
    if spec.exact or spec.extras:
        context.require_source(spec, "budget", "0")
    if spec.budget and not spec.cost:
        context.report.add_missing(spec.at, "This lacks its 'cost'. Add cost = \"…\".")
    return Method(
        key=key,
        label=spec.label or title(key),
        about=spec.about,
        scores=scores,
        rolled=_in_rolling_order([each for each in scores if each.roll and not each.array]),
        budget=context.optional(spec.budget, types.NUMBER),
        extras=context.optional(spec.extras, types.NUMBER),
        exact=spec.exact,
        unspent=spec.unspent,
        arrays={
            group or _SCORES: context.formula(source, types.list_of(types.WHOLE))
            for group, source in spec.array.items()
        },
        play=spec.play,
        defaults=spec.defaults,
    )


def _groups(spec: MethodSpec, context: CompileContext) -> dict[str, list[str]]:
    """The members of each key or tag that the method names. Its `scores` have an empty name."""
    groups: dict[str, list[str]] = {"": []}
    written = [pair for key in _BY_SCORE for pair in getattr(spec, key).items()]
    if not spec.scores and any(not group for group, _ in written):
        context.report.add_missing(
            spec.at, "This needs 'scores': the values that the method decides."
        )
    with context.report.at(spec.at.child("scores")):
        groups[""] = context.members(spec.scores)
    for group, source in written:
        with context.report.at(source.at):
            groups[group] = context.members([group]) if group else groups[""]
    return groups


def _sources(name: str, spec: MethodSpec, groups: Mapping[str, list[str]]) -> dict[str, str]:
    """For each key that speaks of this score, the narrowest group that has the score in it.

    Likewise only the narrowest way decides it, so one attribute can be rolled and the rest bought.
    """

    def width(group: str) -> tuple[int, bool]:
        return len(groups[group]), not group

    found = {}
    for key in _BY_SCORE:
        if having := [group for group in getattr(spec, key) if name in groups.get(group, ())]:
            found[key] = min(reversed(having), key=width)
    narrowest = min((width(found[key]) for key in _WAYS if key in found), default=None)
    return {k: group for k, group in found.items() if k not in _WAYS or width(group) == narrowest}


def _score(
    definition: Definition, groups: Mapping[str, str], spec: MethodSpec, context: CompileContext
) -> Score:
    stored = definition.typed_key
    sources: dict[str, SourceText] = {k: getattr(spec, k)[group] for k, group in groups.items()}
    kind = context.types[stored].kind if definition.typed or definition.input else ""
    is_text = kind == "text" and sources.keys() == {"roll"}
    if kind != "whole" and not is_text:
        raise InputError(f"'{definition.key}' is not a whole number that a player types.")
    scope = Scope(stat=definition.key, substitutes={"score": Stored(stored, types.WHOLE)})
    low, high = (context.optional(sources.get(end), types.WHOLE, scope) for end in ("min", "max"))
    wanted = types.TEXT if is_text else types.WHOLE
    roll = context.optional(sources.get("roll"), wanted, scope, rolls=True)
    return Score(
        key=definition.key,
        input=stored,
        min=low,
        max=high,
        roll=roll,
        cost=context.optional(sources.get("cost"), types.NUMBER, scope),
        array=(groups["array"] or _SCORES) if "array" in groups else "",
        reads=_inputs_read([roll, low, high] if roll else [], context) - {stored},
    )


def _inputs_read(formulas: list[Formula | None], context: CompileContext) -> frozenset[str]:
    nodes = [each.node for each in formulas if each]
    keys = dependency_graph([key for node in nodes for key in keys_read(node)], context.definitions)
    context.report.spend(len(keys) // 4)
    return frozenset(keys_stored(*nodes, *(context.definitions[key].node for key in keys)))


def _in_rolling_order(scores: list[Score]) -> list[Score]:
    """As written, but each waits for those that it reads. In a loop, the first goes first."""
    waiting, ordered = {each.input: each for each in scores}, []
    while waiting:
        ready = (key for key, each in waiting.items() if waiting.keys().isdisjoint(each.reads))
        ordered.append(waiting.pop(next(ready, next(iter(waiting)))))
    return ordered


def make_limits(spec: LimitSpec, context: CompileContext) -> Iterator[Limit]:
    with context.report.at(spec.at):
        for name in (methods := tuple(map(fold, spec.methods))):
            look_up("method", name, context.spec.methods)
        for key in context.members(spec.each) if spec.each else [""]:
            rule = Environment(context, Scope(stat=key)).requirement(spec, "This must hold")
            yield Limit(key, rule.that, rule.message, methods, spec.notice, spec.lenient)
