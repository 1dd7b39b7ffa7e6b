"""The parts of what a procedure holds: `foe.ac`, `weapon.damage` and `blow.margin`."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from statwright.errors import ExpressionError, UnknownNameError
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.resolved import Apply, Given, Local, keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import If, Logic, Name, Node
from statwright.language.types import Type
from statwright.rules.compile.formulas import entry_reads
from statwright.rules.compile.formulas.resolver import HELD, Resolver, Scope
from statwright.rules.load.mistakes import AlreadyReportedError
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Check
from statwright.rules.model.reads import (
    EntryHas,
    EntryRead,
    HasOpponent,
    IsOut,
    ListOf,
    NameOf,
    ResultPart,
    SheetHas,
    SheetRead,
    TrackerPart,
)
from statwright.rules.model.reserved import OUT

RESULT_TYPES = {
    "success": types.FLAG,
    "automatic": types.FLAG,
    "grade": types.TEXT,
    "roll": types.WHOLE,
    "total": types.WHOLE,
    "margin": types.WHOLE,
}
_TRACKER_TYPES = {"name": types.TEXT, "value": types.WHOLE, "max": types.WHOLE}


class BrokenLet:
    """A `let` that has a mistake, so that nothing is known of its parts."""

    def part(self, local: Local, name: str, resolver: Resolver) -> Node:
        raise AlreadyReportedError

    has = part


class CharacterParts(Struct, frozen=True):
    """Any value on their sheet as it now is, their `name`, and whether they are `out`."""

    sheet: Mapping[str, Type]

    def part(self, local: Local, name: str, resolver: Resolver) -> Node:
        if name == "name" and name not in resolver.names.labels:
            return _read(local, name, NameOf(), types.TEXT)
        if name == OUT and not resolver.names.find(name):
            return _read(local, name, IsOut(), types.FLAG)
        node = (
            entry_reads.names_in(name)
            if name in resolver.names.lists
            else resolver.resolve(Name(name, column=local.column), Scope())
        )
        formula = TypeChecker(self.sheet).formula(node, None, f"{local.name}.{name}")
        assert formula.type
        return _read(local, name, SheetRead(formula), formula.type)

    def has(self, local: Local, name: str, resolver: Resolver) -> Node:
        keys = keys_read(resolver.resolve(Name(name, column=local.column), Scope()))
        return _read(local, name, SheetHas(tuple(keys)), types.FLAG)


class EntryParts(Struct, frozen=True):
    """A field or value of whichever list the entry is in, and the name of that `list`."""

    lists: tuple[str, ...]
    sheet: Mapping[str, Type]
    # What doing without the entry is called, if that is allowed.
    otherwise: str = ""

    def part(self, local: Local, name: str, resolver: Resolver) -> Node:
        """Without the entry, its name is `otherwise` and the rest are 0, false or empty."""
        read, gives = self._reader(local, name, resolver)
        node = _read(local, name, read, gives)
        if not self.otherwise:
            return node
        blank = self.otherwise if name == "name" else entry_reads.BLANKS[gives.kind]
        return If(((Given(local), node),), Apply("", lambda: blank, lambda: gives, ()))

    def _reader(
        self, local: Local, name: str, resolver: Resolver
    ) -> tuple[Callable[[Any], Any], Type]:
        if name == "list" and not self._lists_with_field(name, resolver):
            return ListOf(), Type("text", choices=frozenset(self.lists))
        formulas = self._formulas(local, name, resolver)
        found = types.common_type(each.type for each in formulas.values())
        if found is None:
            reason = f"'{name}' is of a different type in each of {', '.join(formulas)}."
            raise ExpressionError(reason, local.column)
        return EntryRead(name, tuple(formulas.items())), found

    def has(self, local: Local, name: str, resolver: Resolver) -> Node:
        lists = self._formulas(local, name, resolver)
        field = name.partition(".")[0]
        optional = (key for key in lists if field in resolver.names.lists[key].fields)
        given = EntryHas(field, frozenset(lists), frozenset(optional))
        tests = [Given(local), _read(local, name, given, types.FLAG)]
        fields = [resolver.names.lists[key].fields.get(name) for key in lists]
        if all(each and (each.entry_of or (each.picks and not each.count)) for each in fields):
            tests.append(self.part(local, f"{name}.{HELD}", resolver))
        return Logic("and", tuple(tests))

    def _lists_with_field(self, name: str, resolver: Resolver) -> list[str]:
        shapes, field = resolver.names.lists, name.partition(".")[0]
        return [k for k in self.lists if field in shapes[k].fields or name in shapes[k].values]

    def _formulas(self, local: Local, name: str, resolver: Resolver) -> dict[str, Formula]:
        shapes, formulas = resolver.names.lists, {}
        if not self.lists:
            raise AlreadyReportedError
        for key in self._lists_with_field(name, resolver):
            node = resolver.resolve(Name(name, column=local.column), Scope(entry=key))
            fields = {each: field.type for each, field in shapes[key].fields.items()}
            formulas[key] = TypeChecker(self.sheet, fields).formula(
                node, None, f"{local.name}.{name}"
            )
        if not formulas:
            known = (each for k in self.lists for each in (*shapes[k].fields, *shapes[k].values))
            raise UnknownNameError.among(f"field of {local.name}", name, known)
        return formulas


class TrackerParts:
    """Its `name`, its `value` and its `max`, which is 0 if it has none."""

    def part(self, local: Local, name: str, resolver: Resolver) -> Node:
        found = look_up("part of a tracker", name, _TRACKER_TYPES)
        return _read(local, name, TrackerPart(name), found)

    def has(self, local: Local, name: str, resolver: Resolver) -> Node:
        return Given(local)


class CheckParts(Struct, frozen=True):
    """`read` collects the parts that are used: the odds need tell no others apart."""

    check: Check
    read: set[str]

    def part(self, local: Local, name: str, resolver: Resolver) -> Node:
        own = name.removeprefix("opponent.")
        parts = {key: each.type for key, each in self.check.parts.items() if each.type}
        found = look_up("part of a check's result", own, RESULT_TYPES | parts)
        if name == "grade":
            found = Type("text", choices=frozenset([*self.check.grades, ""]))
        self.read.add(name)
        return _read(local, name, ResultPart(name), found)

    def has(self, local: Local, name: str, resolver: Resolver) -> Node:
        if name != "opponent":
            raise ExpressionError("Of a check's result, only 'opponent' is optional.", local.column)
        return _read(local, name, HasOpponent(), types.FLAG)


def _read(local: Local, part: str, read: Callable[[Any], Any], gives: Type) -> Node:
    return Apply(f"{local.name}.{part}", read, lambda _: gives, (local,), column=local.column)
