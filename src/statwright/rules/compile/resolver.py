"""Resolve the names in a formula: to full keys, parameters, fields and functions."""

import re
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct, structs

from statwright import limits
from statwright.errors import ExpressionError, UnknownNameError, hint
from statwright.language import resolved, types
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE
from statwright.language.syntax import tree
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Call, Constant, Name, Node
from statwright.rules.compile import entry_reads, functions, tables
from statwright.rules.load.mistakes import AlreadyReportedError, Report
from statwright.rules.model.names import Names

_SOURCES: dict[str, resolved.Source] = {
    "effects": "all",
    "lasting": "lasting",
    "passing": "passing",
}
_SPECIAL = ("given", "stored", "chance", "passes", *_SOURCES)
# A table of one of these names could never be looked up.
RESERVED = frozenset([*(name for name in FUNCTIONS if FUNCTIONS[name].reserved), *_SPECIAL])
# Who makes a check, if not the one who acts, and who opposes it.
ROLES_IN_CHECKS = ("by", "against")
_HOLE = re.compile(r"\{([^{}]*)\}")
_MOST_DEPTH = 8 * limits.EXPRESSION_DEPTH
# An entry's values are written into the formulas that read them, which deepens those.
_MOST_DEPTH_INLINED = limits.EXPRESSION_DEPTH


class Holder(Protocol):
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
    # Locals that may not be in sight yet.
    later: frozenset[str] = frozenset()
    # Locals that hold a key, with the keys that each may hold.
    picks: Mapping[str, tuple[str, ...]] = {}
    # Locals that hold a character, an entry or a check's result, and how to read their parts.
    holders: Mapping[str, "Holder"] = {}
    substitutes: Mapping[str, Node] = {}
    defines_value: bool = False
    asks: tuple[str, ...] = ()

    def within(self, **changes: object) -> "Scope":
        return structs.replace(self, **changes)


class Resolver:
    def __init__(self, names: Names, report: Report | None = None) -> None:
        self.names = names
        self._spend = (report or Report("This formula")).spend
        # Values whose effects some formula places itself, with effects(…) or the like.
        self.placed: set[str] = set()
        self.terms = 0
        self._depth = 0
        self._inlining: list[str] = []

    def formula(self, text: str, scope: Scope) -> Node:
        return self.resolve(parse(text), scope)

    def template(self, text: str, scope: Scope) -> Node:
        """A text in which each {formula} is replaced by its value."""
        pieces: list[Node] = []
        end = 0
        self._spend(len(text) // 100)
        for hole in _HOLE.finditer(text):
            # Padded, so that columns count from the start of the whole text.
            padding = " " * min(hole.start(1), limits.EXPRESSION_LENGTH // 2)
            pieces += [Constant(text[end : hole.start()]), parse(padding + hole[1])]
            end = hole.end()
        pieces.append(Constant(text[end:]))
        arguments = tuple([self.resolve(piece, scope) for piece in pieces])
        return functions.applied("text", arguments, 0)

    def pick(self, node: Node, scope: Scope) -> Node:
        """Resolve a formula that says which value is meant, not what it is."""
        if isinstance(node, Name):
            match self.resolve(node, scope):
                case resolved.Part(part="") as part:
                    return part.selector
                case Name(key=key):
                    return Constant(key, column=node.column)
                case resolved.Apply() if node.key.partition(".")[0] in scope.holders:
                    return self.resolve(Name(f"{node.key}.key", column=node.column), scope)
        return self.resolve(node, scope)

    def resolve(self, node: Node, scope: Scope) -> Node:
        self.terms += 1
        self._spend(1)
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
            if type(node) is tree.Bound and node.name == tree.THIS and not scope.inside_pool:
                return self._name(Name(tree.THIS, column=node.column), scope)
            if type(node) is Call:
                return self._call(node, scope)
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
        if scope.entry and (own := self._of_entry(node, scope)):
            return own
        if scope.outer and head == "outer" and name not in self.names.labels:
            outer = scope.within(entry=scope.outer, inside_each=False, outer="")
            return self._name(Name(part, column=column), outer)
        if part and head in scope.holders:
            return scope.holders[head].part(resolved.Local(head, column=column), part, self)
        if head in scope.picks:
            return self._part(resolved.Local(head, column=column), scope.picks[head], part)
        if name in scope.locals:
            return resolved.Local(name, column=column)
        labels = self.names.labels
        if scope.stat and head == "this":
            head, name = scope.stat, scope.stat + name.removeprefix("this")
        elif scope.stat and f"{scope.stat}.{name}" in labels:
            return Name(f"{scope.stat}.{name}", column=column)
        if name not in labels and head in labels and part in ("key", "label"):
            return Constant(head if part == "key" else labels[head], column=column)
        if name in labels:
            return Name(name, column=column)
        if head in self.names.lists and (field := self._of_named_entry(node, scope)):
            return field
        if head in self.names.lists or self.names.tagged(name):
            raise ExpressionError(f"'{name}' is several values. Use sum({name}).", column)
        key = self.names.find(name)
        if not key and name in scope.later:
            raise ExpressionError(f"'{name}' is not worked out yet. Put it above this.", column)
        return Name(key or self.names.key(name, self._nearby(scope)), column=column)

    def _of_named_entry(self, node: Name, scope: Scope) -> Node | None:
        """`powers.blast.rank`: one field of the entry that has that name."""
        owner, _, rest = node.key.partition(".")
        entry, _, field = rest.partition(".")
        shape = self.names.lists[owner]
        if not field or entry in shape.fields or entry in shape.values:
            return None
        if scope.inside_each:
            raise ExpressionError("One list cannot be read inside another.", node.column)
        inner = scope.within(entry=owner, inside_each=True)
        if (body := self._of_entry(Name(field, column=node.column), inner)) is None:
            raise UnknownNameError.among(f"field of {owner}", field, [*shape.fields, *shape.values])
        return entry_reads.field_of(owner, entry, body, node.column)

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

    def _nearby(self, scope: Scope) -> list[str]:
        prefix = f"{scope.stat}."
        parts = [key.removeprefix(prefix) for key in self.names.labels if key.startswith(prefix)]
        shape = self.names.lists.get(scope.entry)
        return [*scope.locals, *parts, *(shape.fields.keys() | shape.values if shape else ())]

    def _of_entry(self, node: Name, scope: Scope) -> Node | None:
        shape = self.names.lists[scope.entry]
        head, _, part = node.key.partition(".")
        if field := shape.fields.get(head):
            read: Node = resolved.Local(head, column=node.column)
            if scope.inside_each:
                read = resolved.Field(head, field.type, column=node.column)
            if field.picks and not field.count:
                return self._part(read, tuple(field.choices), part)
            return None if part else read
        if (value := shape.values.get(node.key)) and (source := value.formula or value.text):
            if node.key in self._inlining:
                loop = " → ".join([*self._inlining, node.key])
                raise ExpressionError(f"These depend on each other: {loop}.", node.column)
            self._spend(10)
            self._inlining.append(node.key)
            try:
                return (self.formula if value.formula else self.template)(source.text, scope)
            finally:
                self._inlining.pop()
        return None

    def _part(self, pick: Node, choices: tuple[str, ...], part: str) -> Node:
        if not choices:
            raise AlreadyReportedError
        labels = self.names.labels
        self._spend(len(choices) // 4)
        suffix = f".{part}" if part else ""
        if keys := {key: key + suffix for key in choices if key + suffix in labels}:
            return resolved.Part(pick, part, keys, column=pick.column)
        if part in ("key", "label"):
            return pick if part == "key" else functions.label_of(pick, labels)
        owners = set(choices)
        parts = [key.partition(".")[2] for key in labels if key.partition(".")[0] in owners]
        reason = f"None of these has a part called '{part}'.{hint(part, filter(None, parts))}"
        raise ExpressionError(reason, pick.column)

    def _call(self, node: Call, scope: Scope) -> Node:
        name, column = node.function, node.column
        own = name in self.names.tables
        if name in ("chance", "passes") or (name == "check" and not own):
            return self._ask(node, scope)
        if name == "has" and not own:
            return self._has(node, scope)
        match node:
            case Call("given", [Name(key=key, column=start)]) if "." in key:
                head, _, part = key.partition(".")
                if head in scope.holders:
                    return scope.holders[head].has(resolved.Local(head, column=start), part, self)
        if not (own or name in _SPECIAL or name in functions.RULESET_FUNCTIONS):
            known = [*functions.RULESET_FUNCTIONS, *_SPECIAL, *self.names.tables]
            raise UnknownNameError.among("function or table", name, known)
        if node.keywords:
            raise ExpressionError(f"{name}(…) takes no named values. To compare, use ==.", column)
        if name in ("min", "max") or (name in ("sum", "count") and not self._of_dice(node, scope)):
            return self._aggregate(node, scope)
        if not own and name not in _SPECIAL:
            wanted = functions.RULESET_FUNCTIONS[name].wants(len(node.arguments))
            scopes = [scope.within(inside_pool=True) if k in PER_DIE else scope for k in wanted]
            return functions.applied(name, [*map(self.resolve, node.arguments, scopes)], column)
        arguments = tuple([self.resolve(argument, scope) for argument in node.arguments])
        if name not in _SPECIAL:
            return tables.lookup(name, self.names.tables[name], arguments, column)
        if len(arguments) != 1:
            raise ExpressionError(f"{name}(…) takes one value.", column)
        if name in _SOURCES:
            return self._adjustment(node, arguments[0], scope)
        return self._given(arguments[0]) if name == "given" else self._stored(arguments[0])

    def _of_dice(self, node: Call, scope: Scope) -> bool:
        """Tells `count(3d6, this > 4)` from a count over a list or tag, and from `sum(1d6, 2)`."""
        if len(node.arguments) not in (1, 2):
            return False
        first, last = tree.unlabelled(node.arguments[0]), node.arguments[-1]
        if type(first) is Call and first.function not in self.names.tables:
            if first.function in FUNCTIONS and FUNCTIONS[first.function].gives == "pool":
                return True
        elif type(first) is tree.Bound and first.name != tree.THIS:
            return True
        if len(node.arguments) == 1 or (type(last) is Constant and last.value is True):
            return type(first) is tree.Dice
        reads_this = any(type(n) is tree.Bound and n.name == tree.THIS for n in tree.walk(last))
        # In a stat's own formula `this` is the stat, unless dice are plainly meant.
        may_be_dice = type(first) is tree.Dice or not (scope.stat or self._is_several(first, scope))
        return reads_this and may_be_dice

    def _has(self, node: Call, scope: Scope) -> Node:
        match node.arguments:
            case [Name(key=key) as where, name]:
                role, _, owner = key.partition(".")
                if key in self.names.lists:
                    names = entry_reads.names_in(key)
                elif role in scope.holders and owner in self.names.lists:
                    names = self.resolve(where, scope)
                else:
                    raise UnknownNameError.among("list", key, self.names.lists)
                return entry_reads.includes(names, self.resolve(name, scope), node.column)
        raise ExpressionError("Name a list and an entry, as in has(gear, 'Rope').", node.column)

    def _given(self, operand: Node) -> Node:
        if isinstance(operand, resolved.Part) and not operand.part:
            operand = operand.selector
        if not isinstance(operand, Name | resolved.Local | resolved.Field | resolved.Part):
            raise ExpressionError("given(…) takes the name of something optional.", operand.column)
        return resolved.Given(operand, column=operand.column)

    def _stored(self, operand: Node) -> Node:
        if not (isinstance(operand, Name) and operand.key in self.names.numbers):
            raise ExpressionError("stored(…) takes the name of a numeric input.", operand.column)
        return resolved.Stored(operand.key, self.names.numbers[operand.key], column=operand.column)

    def _adjustment(self, node: Call, target: Node, scope: Scope) -> Node:
        if not (scope.defines_value and isinstance(target, Name)):
            reason = f"{node.function}(…) goes in a value's formula, and takes a value's name."
            raise ExpressionError(reason, node.column)
        self.placed.add(target.key)
        source = _SOURCES[node.function]
        return resolved.Adjustment(target.key, source, types.WHOLE, column=node.column)

    def _ask(self, node: Call, scope: Scope) -> Node:
        if node.function not in scope.asks:
            where = "an action, calculator or goal" if node.function == "chance" else "an action"
            raise ExpressionError(f"{node.function}(…) can only be used in {where}.", node.column)
        match node.arguments:
            case [Name(key=check)] if check in self.names.checks:
                params = self.names.checks[check] | {"modifier": False, "roll": False}
                params = dict.fromkeys(ROLES_IN_CHECKS, False) | params
            case [Name(key=check)]:
                raise UnknownNameError.among("check", check, self.names.checks)
            case _:
                example = f"{node.function}(check, difficulty=10)"
                raise ExpressionError(f"Name the check first, as in {example}.", node.column)
        keywords = []
        for name, argument in node.keywords:
            if name not in params:
                raise UnknownNameError.among(f"parameter of '{check}'", name, params)
            keywords.append((name, (self.pick if params[name] else self.resolve)(argument, scope)))
        return resolved.Ask(node.function, check, tuple(keywords), column=node.column)

    def _aggregate(self, node: Call, scope: Scope) -> Node:
        name, column, arguments = node.function, node.column, node.arguments
        items = None
        if len(arguments) == 2 and (name in ("sum", "count") or self._reads_member(*arguments)):
            items = self._several(arguments[0], arguments[1], name, scope)
        if items is None:
            items = []
            for argument in arguments:
                items += self._several(argument, None, name, scope) or [
                    self.resolve(argument, scope)
                ]
        if not items:
            raise ExpressionError(f"{name}(…) needs something to work on.", column)
        if len(items) == 1 or any(isinstance(item, resolved.Each) for item in items):
            return functions.over_list(name, items, column)
        if FUNCTIONS[name].prefers:
            return Call(name, tuple(items), column=column)
        if name == "count":
            items = [tree.Compare("!=", item, Constant(0), column=column) for item in items]
        return tree.Chain(items[0], tuple(("+", item) for item in items[1:]), column=column)

    def _reads_member(self, source: Node, body: Node) -> bool:
        """Tells `max(attribute, this * 2)` from the larger of a tag's members and a number."""
        if not isinstance(source, Name):
            return False
        read = {each.key.partition(".")[0] for each in tree.walk(body) if type(each) is Name}
        if shape := self.names.lists.get(source.key):
            return any(each in shape.fields or each in shape.values for each in read)
        return source.key in self.names.tags and "this" in read - self.names.labels.keys()

    def _is_several(self, source: Node, scope: Scope) -> bool:
        if not isinstance(source, Name) or source.key in self.names.labels:
            return False
        head = source.key.partition(".")[0]
        if head in scope.locals or f"{scope.stat}.{head}" in self.names.labels:
            return False
        return head in self.names.lists or head in self.names.tags

    def _several(
        self, source: Node, body: Node | None, function: str, scope: Scope
    ) -> list[Node] | None:
        """The items of a list or tag that `source` names, or None if it names neither."""
        if not (isinstance(source, Name) and self._is_several(source, scope)):
            return None
        head, _, part = source.key.partition(".")
        if part:
            body = Name(part if head in self.names.lists else f"this.{part}", column=source.column)
        elif body is None:
            body = Constant(True) if function == "count" else Name("this", column=source.column)
        if head in self.names.lists:
            if scope.inside_each:
                raise ExpressionError("One list cannot be summed inside another.", source.column)
            inner = scope.within(entry=head, inside_each=True, outer=scope.entry)
            return [resolved.Each(head, self.resolve(body, inner), column=source.column)]
        items = []
        for member in self.names.tags[head]:
            item = self.resolve(body, scope.within(stat=member, inside_pool=False))
            if member in self.names.optional:
                if FUNCTIONS[function].prefers:
                    reason = f"'{member}' is optional, so {function}(…) must name the others."
                    raise ExpressionError(reason, source.column)
                number = tree.Chain(Constant(0), (("+", item),), column=source.column)
                item = tree.If(((resolved.Given(Name(member)), number),), Constant(0))
            items.append(item)
        return items


def _compares_names(node: Node, scope: Scope) -> bool:
    assert type(node) is tree.Compare
    names = [f"{holder}.name" for holder in scope.holders] + ["name"] * bool(scope.entry)
    sides = (side.key for side in (node.left, node.right) if type(side) is Name)
    return node.operator in ("==", "!=", "in") and any(side in names for side in sides)
