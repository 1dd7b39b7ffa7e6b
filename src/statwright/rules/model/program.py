"""A compiled sheet, and its variations for characters with trackers or formula effects."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from statwright.errors import ExpressionError, LoopError
from statwright.language import types
from statwright.language.checker import Checker
from statwright.language.resolved import Adjustment, Apply, Local, Stored, keys_read
from statwright.language.scalar.compiler import Formula, Frame, compile_sheet
from statwright.language.syntax.tree import (
    Chain,
    Constant,
    If,
    Label,
    Name,
    Node,
    Number,
    map_children,
    walk,
)
from statwright.language.types import Type
from statwright.language.values import storable
from statwright.rules.compile.definitions import Definition, dependency_order, with_effects
from statwright.rules.compile.resolver import Resolver, Scope
from statwright.rules.model.inputs import Input
from statwright.rules.model.names import Names

# How the key of a change to a check starts.
CHECKS = "checks."
# What an effect's formulas call the number that it carries.
VALUE = "value"
_MOST_AMOUNTS = 1_024


class TrackerShape(NamedTuple):
    key: str
    label: str
    pool: bool


class FormulaEffect(NamedTuple):
    name: str
    key: str
    formula: str
    lasting: bool
    # The effect is off wherever this holds.
    suspended: Node | None = None
    # An effect and an entry may share a name, and both then count.
    from_entry: bool = False
    type: str = ""
    value: int | None = None
    # The condition that carries it, if one does.
    condition: str = ""

    @property
    def value_key(self) -> str:
        """Where the sheet holds the amount that counts. No declared key can contain a colon."""
        source = self.condition or self.from_entry
        return f"effect:{self.key}:{self.name}:{self.lasting}:{source}:{self.value}:{self.formula}"

    @property
    def offer_key(self) -> str:
        """Where it holds the amount before others of its type are taken into account."""
        return f"{self.value_key}:{self.type}" if self.type else self.value_key


class CheckChange(NamedTuple):
    """Something added to a check: the one that `key` names, or any whose bonus reads `key`."""

    name: str
    key: str
    published: int | str
    amount: Formula
    type: str = ""
    value: int | None = None
    suspended: Formula | None = None
    from_entry: bool = False
    condition: str = ""


class Program:
    def __init__(
        self, definitions: dict[str, Definition], ordered_types: Mapping[str, Type], names: Names
    ) -> None:
        self.definitions, self.types, self.names = definitions, ordered_types, names
        self._amounts: dict[tuple[str, Type, bool], Formula] = {}

    @property
    def ordered(self) -> list[Definition]:
        """Each definition after those that it reads."""
        return [self.definitions[key] for key in self.types]

    @cached_property
    def compute(self) -> Callable[[Frame], None]:
        return compile_sheet(self.ordered, {key: d.type for key, d in self.definitions.items()})

    def formula(
        self, text: str, wanted: Type | None = None, *, rolls: bool = False, asks: bool = True
    ) -> Formula:
        """A user's own expression over this sheet. `asks` lets it use a check's `chance`."""
        try:
            node = Resolver(self.names).formula(text, Scope(asks=("chance",) if asks else ()))
            return Checker(self.types, rolls=rolls).formula(node, wanted, text)
        except ExpressionError as error:
            raise ExpressionError(error.problem, error.column, text) from None

    def amount(self, key: str, text: str, *, valued: bool) -> Formula:
        """What an effect adds to a value or a check. With `valued`, it may read `value`."""
        wanted = effect_type(self.definitions[key]) if key in self.definitions else types.WHOLE
        if (formula := self._amounts.get((text, wanted, valued))) is None:
            known = {VALUE: types.WHOLE} if valued else {}
            try:
                node = Resolver(self.names).formula(text, Scope(locals=frozenset(known)))
                formula = Checker(self.types, known, rolls=True).formula(node, wanted, text)
            except ExpressionError as error:
                raise ExpressionError(error.problem, error.column, text) from None
            if len(self._amounts) < _MOST_AMOUNTS:
                self._amounts[text, wanted, valued] = formula
        return formula

    def with_trackers(self, trackers: Sequence[TrackerShape]) -> "Program":
        added = {each.key: each for tracker in trackers for each in _tracker_definitions(tracker)}
        return Program(
            self.definitions | added,
            {**self.types, **dict.fromkeys(added, types.WHOLE)},
            self.names.extended({key: each.label for key, each in added.items()}),
        )

    def with_effects(self, effects: Sequence[FormulaEffect]) -> "Program":
        """Each effect becomes a hidden value, which its target's formula then reads."""
        definitions = dict(self.definitions)
        targets = {effect.key for effect in effects}
        for key, definition in self.definitions.items():
            if any(type(n) is Adjustment and n.key in targets for n in walk(definition.node)):
                node = _reading_effects(definition.node, effects)
                reads = [*definition.reads, *keys_read(node)]
                definitions[key] = structs.replace(definition, node=node, reads=reads)
        definitions |= {effect.offer_key: self._effect_definition(effect) for effect in effects}
        for effect in (each for each in effects if each.type):
            rivals = [
                each for each in effects if (each.key, each.type) == (effect.key, effect.type)
            ]
            definitions[effect.value_key] = _if_best(definitions[effect.offer_key], effect, rivals)

        def refuse(loop: list[str]) -> None:
            path = " → ".join(definitions[k].label if ":" in k else k for k in loop)
            raise LoopError(f"That effect would depend on itself: {path}.")

        order = dependency_order({key: each.reads for key, each in definitions.items()}, refuse)
        ordered_types = {key: definitions[key].type.guarded() for key in order}
        return Program(definitions, ordered_types, self.names)

    def _effect_definition(self, effect: FormulaEffect) -> Definition:
        target = self.definitions[effect.key]
        wanted = effect_type(target)
        node = self.amount(effect.key, effect.formula, valued=effect.value is not None).node
        node = _with_amount(node, Constant(effect.value or 0))
        node = _kept_small(node, wanted)
        if target.effect_rule:
            node = _kept_small(_with_amount(target.effect_rule.node, node), wanted)
        if effect.suspended:
            node = If(((effect.suspended, Constant(0)),), node)
        return Definition(
            key=effect.offer_key,
            at=target.at,
            label=effect.name,
            short=effect.name,
            role="value",
            node=node,
            type=wanted,
            reads=keys_read(node),
            hidden=True,
        )


def effect_type(target: Definition) -> Type:
    return types.NUMBER if target.type.kind == "number" and target.adds_effects else types.WHOLE


def counting(place: int, *amounts: Number) -> Number:
    """One of several amounts of a type: only the best bonus and the worst penalty count."""
    amount = amounts[place]
    return amount if place == amounts.index(max(amounts) if amount > 0 else min(amounts)) else 0


def _if_best(offer: Definition, effect: FormulaEffect, rivals: list[FormulaEffect]) -> Definition:
    offers = [each.offer_key for each in rivals]
    arguments = (Constant(rivals.index(effect)), *map(Name, offers))
    node = Apply("if_best", counting, lambda *_: offer.type, arguments)
    return structs.replace(offer, key=effect.value_key, node=node, reads=offers)


def _kept_small(node: Node, result: Type) -> Node:
    """Other formulas were typed on the promise that an effect is no larger than an input."""
    return Apply("", storable, lambda _: result, (node,))


def _with_amount(node: Node, amount: Node) -> Node:
    if isinstance(node, Local):
        return amount
    return map_children(node, lambda child: _with_amount(child, amount))


def _reading_effects(node: Node, effects: Sequence[FormulaEffect]) -> Node:
    if not isinstance(node, Adjustment):
        return map_children(node, lambda child: _reading_effects(child, effects))
    terms = tuple(
        ("+", Label(Name(effect.value_key), effect.name))
        for effect in effects
        if effect.key == node.key and node.source != ("passing" if effect.lasting else "lasting")
    )
    return Chain(node, terms) if terms else node


def _tracker_definitions(tracker: TrackerShape) -> list[Definition]:
    def stored(key: str, label: str, *, hidden: bool = False) -> Definition:
        node = Stored(key, types.WHOLE)
        return Definition(
            key=key,
            label=label,
            short=label,
            role="input",
            node=node if hidden else with_effects(node, key, types.WHOLE),
            input=Input(key=key, label=label),
            hidden=hidden,
            takes_effects=not hidden,
            adds_effects=not hidden,
        )

    key, label = tracker.key, tracker.label
    if not tracker.pool:
        return [stored(key, label)]
    most, lost = stored(f"{key}.max", f"{label} max"), stored(f"{key}.lost", "lost", hidden=True)
    left = with_effects(Chain(Name(most.key), (("-", Name(lost.key)),)), key, types.WHOLE)
    pool = stored(key, label)
    return [
        most,
        lost,
        structs.replace(pool, role="value", node=left, input=None, reads=keys_read(left)),
    ]
