"""Resolve a call: of a function, of a table, or of a form that only a ruleset has."""

from statwright.errors import ExpressionError, UnknownNameError
from statwright.language import resolved, types
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE
from statwright.language.syntax.tree import Call, Constant, Logic, Name, Node
from statwright.rules.compile import tables
from statwright.rules.compile.formulas import entry_reads, functions, picks
from statwright.rules.compile.formulas.aggregates import aggregate, aggregates_dice
from statwright.rules.compile.formulas.resolver import Resolver, Scope
from statwright.rules.compile.formulas.sides import SceneParts
from statwright.rules.model.names import look_up

_SOURCES: dict[str, resolved.Source] = {
    "effects": "all",
    "lasting": "lasting",
    "passing": "passing",
    "penalties": "penalties",
}
_SPECIAL = ("given", "stored", "chance", "passes", "effects", "lasting", "passing")
# A table of one of these names could never be looked up.
RESERVED = frozenset([*(name for name in FUNCTIONS if FUNCTIONS[name].reserved), *_SPECIAL])
# Who makes a check, if not the one who acts, and who opposes it.
ROLES_IN_CHECKS = ("by", "against")


class CallResolver(Resolver):
    def resolve_call(self, node: Call, scope: Scope) -> Node:
        name, column = node.function, node.column
        own = name in self.names.tables
        if name in _FORMS and not (own and name not in _SPECIAL):
            return _FORMS[name](self, node, scope)
        match node:
            case Call("given", [Name(key=key, column=start)]) if "." in key:
                head, _, part = key.partition(".")
                if head in scope.holders:
                    return scope.holders[head].has(resolved.Local(head, column=start), part, self)
            case Call("sum" | "count" | "min" | "max", [Name(key=key), *_]) if not own:
                if isinstance(group := scope.holders.get(key), SceneParts):
                    return group.aggregate(node, scope, self)
        if not (own or name in _SPECIAL or name in functions.RULESET_FUNCTIONS):
            known = [*functions.RULESET_FUNCTIONS, *_SPECIAL, *self.names.tables]
            raise UnknownNameError.among("function or table", name, known)
        if node.keywords:
            raise ExpressionError(f"{name}(…) takes no named values. To compare, use ==.", column)
        if name in ("min", "max") or (
            name in ("sum", "count") and not aggregates_dice(self, node, scope)
        ):
            return aggregate(self, node, scope)
        if not own and name not in _SPECIAL:
            wanted = functions.RULESET_FUNCTIONS[name].wants(len(node.arguments))
            scopes = [scope.within(inside_pool=True) if k in PER_DIE else scope for k in wanted]
            return functions.make_call(name, [*map(self.resolve, node.arguments, scopes)], column)
        arguments = tuple([self.resolve(argument, scope) for argument in node.arguments])
        if name not in _SPECIAL:
            return tables.lookup(name, self.names.tables[name], arguments, column)
        if len(arguments) != 1:
            raise ExpressionError(f"{name}(…) takes one value.", column)
        return _given(self, arguments[0], scope) if name == "given" else _stored(self, arguments[0])


def _has(resolver: Resolver, node: Call, scope: Scope) -> Node:
    match node.arguments:
        case [Name(key=key) as where, name]:
            role, _, owner = key.partition(".")
            if key in resolver.names.lists:
                names = entry_reads.names_in(key)
            elif role in scope.holders and owner in resolver.names.lists:
                names = resolver.resolve(where, scope)
            else:
                raise UnknownNameError.among("list", key, resolver.names.lists)
            return entry_reads.includes(names, resolver.resolve(name, scope), node.column)
    raise ExpressionError("Name a list and an entry, as in has(gear, 'Rope').", node.column)


def _names(resolver: Resolver, node: Call, scope: Scope) -> Node:
    match node.arguments:
        case [Name(key=key)] if key in resolver.names.lists:
            return entry_reads.joined_names(key, node.column)
        case [Name(key=key)] if table := resolver.names.tables.get(key):
            rows = dict.fromkeys(str(row[0]) for row in table.cells)
            return Constant("; ".join(rows), column=node.column)
    raise ExpressionError("Name a list or a table, as in names(gear).", node.column)


def _adjustment(resolver: Resolver, node: Call, scope: Scope) -> Node:
    source, arguments = _SOURCES[node.function], node.arguments
    match node:
        case Call("penalties", [Call("lasting", inner)]):
            source, arguments = "lasting_penalties", inner
    match [resolver.resolve(argument, scope) for argument in arguments]:
        case [Name(key=key)] if scope.defines_value and not node.keywords:
            # Penalties are only read, so the value's effects are still added where they would be.
            if node.function != "penalties":
                resolver.placed.add(key)
            return resolved.Adjustment(key, source, types.WHOLE, column=node.column)
    reason = f"{node.function}(…) goes in a value's formula, and takes a value's name."
    raise ExpressionError(reason, node.column)


def _given(resolver: Resolver, operand: Node, scope: Scope) -> Node:
    if isinstance(operand, resolved.Part) and not operand.part:
        return picks.is_held(resolver, operand)
    if scope.entry and isinstance(operand, resolved.Local | resolved.Field):
        field = resolver.names.lists[scope.entry].fields.get(operand.name)
        if field and field.entry_of:
            held = entry_reads.includes(entry_reads.names_in(field.entry_of), operand, 0)
            return Logic("and", (resolved.Given(operand), held), column=operand.column)
    if not isinstance(operand, Name | resolved.Local | resolved.Field | resolved.Part):
        raise ExpressionError("given(…) takes the name of something optional.", operand.column)
    return resolved.Given(operand, column=operand.column)


def _stored(resolver: Resolver, operand: Node) -> Node:
    if not (isinstance(operand, Name) and operand.key in resolver.names.numbers):
        raise ExpressionError("stored(…) takes the name of a numeric input.", operand.column)
    return resolved.Stored(operand.key, resolver.names.numbers[operand.key], column=operand.column)


def _ask(resolver: Resolver, node: Call, scope: Scope) -> Node:
    if node.function not in scope.asks:
        where = "an action, calculator or goal" if node.function == "chance" else "an action"
        raise ExpressionError(f"{node.function}(…) can only be used in {where}.", node.column)
    match node.arguments:
        case [Name(key=check)]:
            params = look_up("check", check, resolver.names.checks)
            params = dict.fromkeys(ROLES_IN_CHECKS, False) | params
            params |= {"modifier": False, "roll": False}
        case _:
            example = f"{node.function}(check, difficulty=10)"
            raise ExpressionError(f"Name the check first, as in {example}.", node.column)
    keywords = []
    for name, argument in node.keywords:
        picks = look_up(f"parameter of '{check}'", name, params)
        keywords.append((name, (resolver.pick if picks else resolver.resolve)(argument, scope)))
    return resolved.Ask(node.function, check, tuple(keywords), column=node.column)


# A ruleset's own table of one of these names comes first, unless the name is reserved.
_FORMS = {"has": _has, "names": _names} | dict.fromkeys(_SOURCES, _adjustment)
_FORMS |= dict.fromkeys(["chance", "passes", "check"], _ask)
