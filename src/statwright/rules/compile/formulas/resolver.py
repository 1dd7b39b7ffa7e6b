"""Resolve the names in a formula: to full keys, parameters and fields."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct, structs

from statwright import limits
from statwright.errors import ExpressionError, UnknownNameError
from statwright.language import resolved
from statwright.language.syntax import tree
from statwright.language.syntax.parser import parse
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.tree import Call, Constant, Name, Node
from statwright.rules.compile import tables
from statwright.rules.compile.formulas import entry_reads, functions, picks, rolled_tables
from statwright.rules.load.layers import bundled_ids
from statwright.rules.load.mistakes import AlreadyReportedError, MistakeLog
from statwright.rules.load.spec import SourceText
from statwright.rules.model.names import Names
from statwright.rules.model.reserved import SCENE

PLACEHOLDER = regex(r"\{([^{}]*)\}")
# The part of a field with `of` that says whether its holder has what it names.
HELD = ":held"
_MOST_DEPTH = 8 * limits.EXPRESSION_DEPTH
# An entry's values are written into the formulas that read them, which deepens those.
_MOST_DEPTH_INLINED = limits.EXPRESSION_DEPTH


class PartReader(Protocol):
    def part(self, local: resolved.Local, name: str, resolver: "Resolver") -> Node:
        """The node for `local.name`."""

    def has(self, local: resolved.Local, name: str, resolver: "Resolver") -> Node:
        """The node for `given(local.name)`."""


class Scope(Struct, frozen=True, kw_only=True):
    """What a formula can see besides the sheet."""

    # Bare names reach this stat's parts first, and `this` is the stat.
    stat: str = ""
    # Bare names reach the fields of this list's entry first.
    entry: str = ""
    inside_each: bool = False
    # `this` is a die, and not the stat.
    inside_pool: bool = False
    # The list of the entry whose own formula this sum is in, which `outer.field` reads.
    outer: str = ""
    locals: frozenset[str] = frozenset()
    # Locals that are defined further down, for a better error.
    later: frozenset[str] = frozenset()
    # Locals that hold a key, with the keys that each may hold.
    picks: Mapping[str, tuple[str, ...]] = {}
    # Locals that hold a character, an entry or a check's result, and how to read their parts.
    holders: Mapping[str, PartReader] = {}
    substitutes: Mapping[str, Node] = {}
    defines_value: bool = False
    asks: tuple[str, ...] = ()

    def within(self, **changes: object) -> "Scope":
        return structs.replace(self, **changes)


class Resolver(ABC):
    """All but calls, which `CallResolver` adds."""

    def __init__(self, names: Names, report: MistakeLog | None = None) -> None:
        self.names = names
        self.spend = (report or MistakeLog("This formula")).spend
        # Values whose effects some formula places itself, with effects(…) or the like.
        self.placed: set[str] = set()
        # Optional values of which some formula asks whether the one picked is there.
        self.asked_for: set[str] = set()
        self.terms = 0
        self._depth = 0
        self._inlining: list[tuple[str, str]] = []

    @abstractmethod
    def resolve_call(self, node: Call, scope: Scope) -> Node: ...

    def parse(self, source: SourceText) -> Node:
        return parse_from(source.at.file, source.text)

    def read(self, source: SourceText, scope: Scope, *, template: bool = False) -> Node:
        """A formula or, with `template`, a text in which each {formula} stands for its value."""
        text, file = source.text, source.at.file
        if not template:
            return self.resolve(self.parse(source), scope)
        pieces: list[Node] = []
        end = 0
        self.spend(len(text) // 100)
        for hole in PLACEHOLDER.finditer(text):
            # Padded, so that columns count from the start of the whole text.
            padding = " " * min(hole.start(1), limits.EXPRESSION_LENGTH // 2)
            pieces += [Constant(text[end : hole.start()]), parse_from(file, padding + hole[1])]
            end = hole.end()
        pieces.append(Constant(text[end:]))
        arguments = tuple([self.resolve(piece, scope) for piece in pieces])
        return functions.make_call("text", arguments, 0)

    def pick(self, node: Node, scope: Scope) -> Node:
        """Resolve a formula that says which value is meant, not what it is."""
        return picks.picked_key(self, node, scope) or self.resolve(node, scope)

    def resolve(self, node: Node, scope: Scope) -> Node:
        self.terms += 1
        self.spend(1)
        if type(node) is Constant:
            return node
        if self._depth > (_MOST_DEPTH_INLINED if self._inlining else _MOST_DEPTH):
            raise ExpressionError("This is nested too deeply.", node.column)
        # Each `else if` is a level deeper once it is compiled.
        levels = len(node.branches) if type(node) is tree.If else 1
        self._depth += levels
        try:
            if type(node) is Name:
                return self._name(node, scope)
            if type(node) is Call and rolled_tables.table_rolled(node, self.names):
                return rolled_tables.roll_on(self, node, scope, Scope())
            if type(node) is tree.Bound and node.name == tree.THIS and not scope.inside_pool:
                return self._name(Name(tree.THIS, column=node.column), scope)
            if type(node) is Call:
                return self.resolve_call(node, scope)
            if type(node) is tree.Label and (item := self._item(node, scope)):
                return item
            whole = tree.map_children(node, lambda child: self.resolve(child, scope))
            if type(whole) is tree.Compare and _compares_names(node, scope):
                return entry_reads.ignoring_case(whole)
            return whole
        except UnknownNameError as error:
            raise ExpressionError(error.problem, node.column) from None
        finally:
            self._depth -= levels

    def _name(self, node: Name, scope: Scope) -> Node:
        name, column = node.key, node.column
        head, _, part = name.partition(".")
        if name in scope.substitutes:
            return scope.substitutes[name]
        if scope.entry and (own := self._entry_field(node, scope)):
            return own
        if scope.outer and head == "outer" and name not in self.names.labels:
            outer = scope.within(entry=scope.outer, inside_each=False, outer="")
            return self._name(Name(part, column=column), outer)
        if part and head in scope.holders:
            return scope.holders[head].part(resolved.Local(head, column=column), part, self)
        if head in scope.picks:
            return picks.part(self, resolved.Local(head, column=column), scope.picks[head], part)
        if name in scope.locals:
            return resolved.Local(name, column=column)
        labels = self.names.labels
        if scope.stat and head == "this":
            head, name = scope.stat, scope.stat + name.removeprefix("this")
        elif scope.stat and f"{scope.stat}.{name}" in labels:
            return Name(f"{scope.stat}.{name}", column=column)
        if name not in labels and (picked := self._picked_part(name, column, scope)):
            return picked
        if name not in labels and head in labels and part in ("key", "label"):
            return Constant(head if part == "key" else labels[head])
        if name in labels:
            return Name(name, column=column)
        if head in self.names.lists and (field := self._named_entry_field(node, scope)):
            return field
        if head in self.names.lists or self.names.tagged(name):
            raise ExpressionError(f"'{name}' is several values. Use sum({name}).", column)
        if rolled_tables.table_rolled(node, self.names):
            return rolled_tables.roll_on(self, node, scope, Scope())
        key = self.names.find(name)
        if not key and name in self.names.tables and not self.names.tables[name].cells:
            raise AlreadyReportedError
        if not key and name in scope.later:
            raise ExpressionError(f"'{name}' is not worked out yet. Put it above this.", column)
        return Name(key or self.names.key(name, self._names_in_scope(scope)), column=column)

    def _picked_part(self, name: str, column: int, scope: Scope) -> Node | None:
        """`casting.mod`, where an input or a value with `of` stands for another."""
        owner, _, part = name.rpartition(".")
        pick = self.names.picks.get(f"{scope.stat}.{owner}") or self.names.picks.get(owner)
        # An input is its own selector, and its `key` and `label` are its own too.
        if not pick or (pick.selector in self.names.picks and part in ("key", "label")):
            return None
        return picks.part(self, Name(pick.selector, column=column), pick.choices, part)

    def _named_entry_field(self, node: Name, scope: Scope) -> Node | None:
        """`powers.blast.rank`: one field of the entry that has that name."""
        owner, _, rest = node.key.partition(".")
        entry, _, field = rest.partition(".")
        shape = self.names.lists[owner]
        if not field or entry in shape.fields or entry in shape.values:
            return None
        if scope.inside_each:
            raise ExpressionError("One list cannot be read inside another.", node.column)
        body = self._field_of_each(owner, Name(field, column=node.column), scope)
        return entry_reads.field_of(f"{owner}.{entry}", owner, entry, body, node.column)

    def _field_of_each(self, owner: str, field: Name, scope: Scope) -> Node:
        shape = self.names.lists[owner]
        if (body := self._entry_field(field, scope.within(entry=owner, inside_each=True))) is None:
            known = [*shape.fields, *shape.values]
            raise UnknownNameError.among(f"field of {owner}", field.key, known)
        return body

    def _item(self, node: tree.Label, scope: Scope) -> Node | None:
        """`slots(level)[1]`, which anywhere else would be a label."""
        if not (node.text.isascii() and node.text.isdigit()):
            return None
        place, items = int(node.text), node.operand
        if type(items) is Call and (table := self.names.tables.get(items.function)):
            if len(items.arguments) < tables.depth_of(table):
                arguments = (*items.arguments, Constant(place, column=node.column))
                return self.resolve(structs.replace(items, arguments=arguments), scope)
        elif not (type(items) is tree.Items or (type(items) is Name and scope.defines_value)):
            return None
        return tables.item_of(self.resolve(items, scope), place, node.column)

    def _names_in_scope(self, scope: Scope) -> list[str]:
        prefix = f"{scope.stat}."
        parts = [key.removeprefix(prefix) for key in self.names.labels if key.startswith(prefix)]
        shape = self.names.lists.get(scope.entry)
        parts += [name for name, table in self.names.tables.items() if table.roll]
        return [
            *scope.locals - {SCENE},
            *parts,
            *(shape.fields.keys() | shape.values if shape else ()),
        ]

    def _entry_field(self, node: Name, scope: Scope) -> Node | None:
        shape = self.names.lists[scope.entry]
        head, _, part = node.key.partition(".")
        if part == HELD:
            return self.resolve(Call("given", (Name(head),)), scope)
        if field := shape.fields.get(head):
            read: Node = resolved.Local(head, column=node.column)
            if scope.inside_each:
                read = resolved.Field(head, field.type, column=node.column)
            if field.picks and not field.count:
                return picks.part(self, read, tuple(field.choices), part)
            if field.entry_of and part not in ("", "name"):
                body = self._field_of_each(field.entry_of, Name(part, column=node.column), scope)
                if any(type(each) is resolved.Each for each in tree.walk(body)):
                    raise ExpressionError("One list cannot be read inside another.", node.column)
                return entry_reads.field_of(node.key, field.entry_of, read, body, node.column)
            return None if part and not field.entry_of else read
        if (value := shape.values.get(node.key)) and (source := value.formula or value.text):
            if (scope.entry, node.key) in self._inlining:
                loop = " → ".join([*(key for _, key in self._inlining), node.key])
                raise ExpressionError(f"These depend on each other: {loop}.", node.column)
            self.spend(10)
            self._inlining.append((scope.entry, node.key))
            try:
                read = self.read(source, scope, template=not value.formula)
            finally:
                self._inlining.pop()
            # `added_to` takes a text, and gives it back as dice.
            return (
                functions.make_call("added_to", (Constant("0"), read), node.column)
                if value.type
                else read
            )
        return None


def parse_from(file: str, text: str) -> Node:
    """An overlay may take away a choice that its bundled game compares with, which is no typo."""
    node = parse(text)
    return _skip_spelling(node) if "'" in text and file in bundled_ids() else node


def _skip_spelling(node: Node, *, compared: bool = False) -> Node:
    """Only a text that has a column is checked for its spelling."""
    if compared and type(node) is Constant and isinstance(node.value, str):
        return Constant(node.value)
    compared = type(node) is tree.Compare or (compared and type(node) is tree.Items)
    return tree.map_children(node, lambda child: _skip_spelling(child, compared=compared))


def _compares_names(node: Node, scope: Scope) -> bool:
    assert type(node) is tree.Compare
    names = [f"{holder}.name" for holder in scope.holders] + ["name"] * bool(scope.entry)
    sides = (side.key for side in (node.left, node.right) if type(side) is Name)
    return node.operator in ("==", "!=", "in") and any(side in names for side in sides)
