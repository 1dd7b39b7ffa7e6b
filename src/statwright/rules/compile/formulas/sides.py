"""What an action reads beyond its own characters: `count(allies, not out)` and `table.fear`.

Each read is a function of the scene as the one who acts sees it, which is the local `SCENE`.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from msgspec import Struct, structs

from statwright.errors import ExpressionError, InputError, UnknownNameError
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.resolved import Apply, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Call, Constant, Node, walk
from statwright.language.types import Type
from statwright.rules.compile.formulas.functions import aggregate_at_run_time
from statwright.rules.compile.formulas.resolver import Resolver, Scope
from statwright.rules.load.spec import SourceText
from statwright.rules.model.procedures import Tally
from statwright.rules.model.reads import GroupRead, TallyRead
from statwright.rules.model.reserved import GROUPS, OUT, ROUND, SCENE, TALLY_OWNERS


class DeclaredTally(NamedTuple):
    tally: Tally
    # Set for one that is worked out, and not stored.
    formula: SourceText | None


class SceneParts(Struct, frozen=True):
    """Stands for a group of fighters, for the owner of some values or, as `side` does, for both."""

    name: str
    tallies: Mapping[str, DeclaredTally]
    sheet: Mapping[str, Type]
    # Whether it is read in the formula of a hidden value.
    hidden: bool = False

    def part(self, local: Local, name: str, resolver: Resolver) -> Node:
        key, gives, hidden = f"{self.name}.{name}", types.WHOLE, self.hidden
        if key != ROUND or key in self.tallies:
            tally, formula = self._declared(key)
            hidden |= tally.input.hidden
            if formula:
                return resolver.read(formula, self._bare_scope(hidden=hidden))
            gives = tally.input.type
        scene = Local(SCENE, column=local.column)
        return Apply(key, TallyRead(key, hidden), lambda _: gives, (scene,), column=local.column)

    def has(self, local: Local, name: str, resolver: Resolver) -> Node:
        raise ExpressionError(f"'{self.name}.{name}' always has a value.", local.column)

    def settable(self, key: str) -> Tally:
        if key == ROUND or (found := self._declared(key)).formula:
            raise InputError(f"'{key}' is worked out, so it cannot be set.")
        return found.tally

    def aggregate(self, node: Call, scope: Scope, resolver: Resolver) -> Node:
        """`count(allies)`, or `sum`, `count`, `min` or `max` of a formula over the group."""
        function, arguments = node.function, node.arguments[1:]
        if self.name not in GROUPS or len(arguments) > 1 or not (arguments or function == "count"):
            example = f"{function}({self.name if self.name in GROUPS else 'allies'}, level)"
            raise ExpressionError(f"Name a group and a formula, as in {example}.", node.column)
        own = {OUT} - scope.locals - resolver.names.labels.keys()
        inner = scope.within(locals=scope.locals | own, asks=())
        body = Formula(resolver.resolve(arguments[0], inner) if arguments else Constant(True))
        if any(
            type(each) is Apply and type(each.function) is GroupRead for each in walk(body.node)
        ):
            raise ExpressionError("One group cannot be gone over inside another.", node.column)
        names = tuple(sorted(body.locals_read - own))
        read = GroupRead(self.name, body, names, bool(own & body.locals_read), self.hidden)
        given = tuple(Local(each, column=node.column) for each in (SCENE, *names))
        items = Apply(self.name, read, partial(_type_of, read, self.sheet), given)
        return aggregate_at_run_time(function, [items], node.column)

    def _declared(self, key: str) -> DeclaredTally:
        if key in self.tallies:
            return self.tallies[key]
        if self.name not in TALLY_OWNERS:
            part = key.partition(".")[2]
            raise InputError(f"'{self.name}' are several. Write sum({self.name}, {part}).")
        raise UnknownNameError.among(f"value of the {self.name}", key, [*self.tallies, ROUND])

    def _bare_scope(self, *, hidden: bool) -> Scope:
        names = (*GROUPS, *TALLY_OWNERS)
        return Scope(
            holders={each: structs.replace(self, name=each, hidden=hidden) for each in names}
        )


def _type_of(read: GroupRead, sheet: Mapping[str, Type], _: Type, *given: Type) -> Type:
    known = {OUT: types.FLAG} | dict(zip(read.names, given, strict=True))
    return Type("list", item=TypeChecker(sheet, known).type(read.body.node))
