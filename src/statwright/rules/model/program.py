"""A compiled sheet, and the shapes of what a character can add to it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from statwright.errors import ExpressionError
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.resolved import Adjustment, keys_stored
from statwright.language.scalar.compiler import Formula, Frame, compile_sheet
from statwright.language.syntax.tree import (
    Node,
    Number,
    walk,
)
from statwright.language.types import Type
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.formulas.calls import CallResolver
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.load.spec import SourceText
from statwright.rules.model.names import Names

# How the key of a change to a check starts.
CHECKS = "checks."
# What an effect's formulas call the number that it carries.
VALUE = "value"
_MOST_FORMULAS = 256
_CHANGES_BEFORE_COMPILING = 30


class TrackerShape(Struct, frozen=True):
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


class CheckModifier(NamedTuple):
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
        self._formulas: dict[tuple[object, ...], Formula] = {}
        # For each set of inputs: how often it has changed, until its update is worth compiling.
        self._updates: dict[frozenset[str], int | Callable[[Frame], None]] = {}

    @property
    def ordered(self) -> list[Definition]:
        """Each definition after those that it reads."""
        return [self.definitions[key] for key in self.types]

    @cached_property
    def compute(self) -> Callable[[Frame], None]:
        return compile_sheet(self.ordered)

    def update(self, inputs: frozenset[str]) -> Callable[[Frame], None] | None:
        """Like `compute`, for a worked-out sheet on which only these inputs have changed."""
        found = self._updates.get(inputs, 0)
        if not isinstance(found, int):
            return found
        if found == _CHANGES_BEFORE_COMPILING:
            self._updates[inputs] = self._compile_update(inputs)
        elif found or len(self._updates) < _MOST_FORMULAS:
            self._updates[inputs] = found + 1
        return None

    def _compile_update(self, inputs: frozenset[str]) -> Callable[[Frame], None]:
        stale: dict[str, Definition] = {}
        for each in self.ordered:
            stored = keys_stored(each.node, each.present)
            if not (stale.keys().isdisjoint(each.reads) and inputs.isdisjoint(stored)):
                stale[each.key] = each
        compute = compile_sheet(list(stale.values()))
        optional = [key for key, each in stale.items() if each.present and not each.input]

        def update(frame: Frame) -> None:
            for key in optional:
                frame.values.pop(key, None)
            compute(frame)

        return update if optional else compute

    @cached_property
    def placements(self) -> dict[str, list[str]]:
        """For each value that takes effects, the values whose formulas add those effects in."""
        found: dict[str, list[str]] = {}
        for key, definition in self.definitions.items():
            for target in {each.key for each in walk(definition.node) if type(each) is Adjustment}:
                found.setdefault(target, []).append(key)
        return found

    def formula(
        self, text: str, wanted: Type | None = None, *, rolls: bool = False, asks: bool = True
    ) -> Formula:
        """A user's own expression over this sheet. `asks` lets it use a check's `chance`."""
        return self._compile_formula(text, wanted, rolls, asks, valued=False)

    def amount(self, key: str, text: str, *, valued: bool) -> Formula:
        """What an effect adds to a value or a check. With `valued`, it may read `value`."""
        wanted = effect_type(self.definitions[key]) if key in self.definitions else types.WHOLE
        return self._compile_formula(text, wanted, rolls=True, asks=False, valued=valued)

    def _compile_formula(
        self, text: str, wanted: Type | None, rolls: bool, asks: bool, valued: bool
    ) -> Formula:
        if formula := self._formulas.get(key := (text, wanted, rolls, asks, valued)):
            return formula
        known = {VALUE: types.WHOLE} if valued else {}
        scope = Scope(locals=frozenset(known), asks=("chance",) if asks else ())
        try:
            node = CallResolver(self.names).read(SourceText(text), scope)
            formula = TypeChecker(self.types, known, rolls=rolls).formula(node, wanted, text)
        except ExpressionError as error:
            raise ExpressionError(error.problem, error.column, text) from None
        if len(self._formulas) >= _MOST_FORMULAS:
            self._formulas.clear()
        self._formulas[key] = formula
        return formula


def effect_type(target: Definition) -> Type:
    return types.NUMBER if target.type.kind == "number" and target.adds_effects else types.WHOLE


def amount_if_best(place: int, *amounts: Number) -> Number:
    """One of several amounts of a type: only the best bonus and the worst penalty count."""
    amount = amounts[place]
    return amount if place == amounts.index(max(amounts) if amount > 0 else min(amounts)) else 0
