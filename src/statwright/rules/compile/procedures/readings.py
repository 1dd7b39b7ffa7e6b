"""Split a check's formulas into what must be read off the dice, and what follows from that.

`count(pool, this == 6) >= 2 and margin > 0` becomes a reading, which the dice layer rolls or finds
the odds of, and a plain formula over that reading and the margin.
"""

from collections.abc import Collection, Mapping, Set

from statwright.errors import ExpressionError, UnknownNameError
from statwright.language import types
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import POOLS
from statwright.language.nesting import stack_safe
from statwright.language.resolved import Apply, Given, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import (
    THIS,
    Bound,
    Call,
    Constant,
    Dice,
    Name,
    Node,
    Where,
    bind_names,
    children,
    map_children,
    walk,
)
from statwright.language.types import Type
from statwright.rules.compile.formulas.formula_builder import check_flat
from statwright.rules.compile.formulas.resolver import parse_from
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.load.spec import SourceText
from statwright.rules.model.procedures import NO_DICE
from statwright.rules.model.reserved import OPPONENT

# What the dice came to before a follow-up, which its formulas call `roll`.
FIRST_ROLL = ":roll"
_TERMS_TO_WRITE_OUT = 10
# Both a pool and a number, so that one mistake leads to no others.
_FAULTY_LET = Call("pool", (Constant(0),))


class Readings:
    """The named rolls of one check, and all that its formulas read of them."""

    def __init__(
        self,
        env: Environment,
        theirs: Collection[str],
        lets: Mapping[str, SourceText],
        *,
        named: bool,
    ) -> None:
        """Each of the `lets` is written out where it is read, so that a pool stays one."""
        self.env, self._context, self.lets = env, env.context, lets
        self._let_trees: dict[str, Node] = {}
        self._rolls: dict[str, Node] = {OPPONENT + name: NO_DICE for name in theirs}
        if named:
            # Even the first roll is then inside a `Where`, and its own is not taken for that.
            self._rolls[":"] = NO_DICE
        self._known_early = frozenset(env.types) - {"roll", "difficulty"}
        # By the name of the local that holds each.
        self.made: dict[str, Formula] = {}
        self.offered: set[str] = set()

    def offer(self, name: str, kind: Type) -> None:
        """Let later formulas read a built-in name. A ruleset's own name wins."""
        if name not in self.env.types and not self._context.names.find(name.partition(".")[0]):
            self.env.add(name, kind)
            self.offered.add(name)

    def name_roll(self, name: str, source: SourceText) -> Formula:
        formula = self.dice_formula(source, None)
        self._rolls[name] = formula.node.body if type(formula.node) is Where else NO_DICE
        return formula

    def dice_formula(
        self, source: SourceText, wanted: Type | None, *, named_only: bool = False
    ) -> Formula:
        """A formula that the dice layer works out whole, inside a `Where` of the rolls so far."""
        with self._context.report.at(source.at):
            node = self._resolved(source)
            if named_only and any(type(each) is Dice for each in walk(node)):
                raise ExpressionError("This check names its rolls, so put these dice in 'rolls'.")
            return self._over_rolls(node, wanted, source.text)
        return Formula(Constant(0))

    def follow_up_formula(self, source: SourceText, wanted: Type | None) -> Formula:
        """Like `dice_formula`, but it can read the first roll. Its node is always a `Where`."""
        with self._context.report.at(source.at):
            node = _reading_first_roll(self._resolved(source))
            return self._over_rolls(node, wanted, source.text, (FIRST_ROLL, Constant(0)))
        return Formula(Constant(0))

    def result_formula(
        self, source: SourceText, wanted: Type | None, *, picks: bool = False
    ) -> Formula:
        """A formula without dice, in which each reading is a local. It may pick a value by name."""
        with self._context.report.at(source.at):
            node = self._split(self._resolved(source, picks=picks), source.text)
            read = {key: each.type for key, each in self.made.items() if each.type}
            checker = self._context.checker(self.env.types | read)
            formula = checker.formula(node, wanted, source.text)
            check_flat(formula.type)
            return formula
        return Formula(Constant(0))

    def _resolved(self, source: SourceText, *, picks: bool = False) -> Node:
        node = self._with_symbols(parse_from(source.at.file, source.text))
        node, resolver = bind_names(node, {*self._rolls, *self.lets}), self._context.resolver
        node = (resolver.pick if picks else resolver.resolve)(node, self.env.scope)
        return self._with_lets(node, self.lets.keys()) if self.lets else node

    @stack_safe
    def let(self, name: str) -> Node:
        if name not in self._let_trees:
            # It is in place from the start, in case it reads itself.
            self._let_trees[name] = Bound(name)
            tree = self.dice_formula(self.lets[name], None, named_only=True).node
            self._let_trees[name] = tree.body if type(tree) is Where else _FAULTY_LET
        return self._let_trees[name]

    @stack_safe
    def _with_lets(self, node: Node, names: Set[str]) -> Node:
        if type(node) is Bound and node.name in names:
            tree = self.let(node.name)
            self._context.report.spend(sum(_TERMS_TO_WRITE_OUT for _ in walk(tree)))
            return tree
        inside = names - dict(node.rolls).keys() if type(node) is Where else names
        return map_children(node, lambda child: self._with_lets(child, inside))

    def _over_rolls(
        self, node: Node, wanted: Type | None, text: str, *more: tuple[str, Node]
    ) -> Formula:
        self._context.report.spend(4 + 10 * len(self._rolls))
        rolls = (*self._rolls.items(), *more)
        whole = Where(node, rolls) if rolls else node
        return self._context.checker(self.env.types, rolls=True).formula(whole, wanted, text)

    def _split(self, node: Node, text: str) -> Node:
        nodes = list(walk(node))
        if not any(type(each) is Bound and each.name in self._rolls for each in nodes):
            return node
        late = {each.name for each in nodes if type(each) is Local} - self._known_early
        on_pool = type(node) is Call and any(_is_name(each, THIS) for each in nodes)
        # Inside `count(pool, this >= difficulty)` it is the difficulty as it was typed.
        if late - ({"difficulty"} if on_pool else set()) or _reads_this(node):
            if type(node) is Call and FUNCTIONS[node.function].reads_dice:
                return self._split_pool_call(node, text)
            return map_children(node, lambda child: self._split(child, text))
        return self._reading(node, text)

    def _split_pool_call(self, call: Call, text: str) -> Node:
        """One that needs the result, as `count(p, this < total)` does, is given the very faces."""
        if call.function == "die_size":
            raise ExpressionError("die_size(…) cannot depend on the roll's result.", call.column)
        arguments = []
        for node, kind in zip(
            call.arguments, FUNCTIONS[call.function].wants(len(call.arguments)), strict=True
        ):
            part = self._split(node, text)
            if kind in POOLS and part is not node and type(part) is Local:
                del self.made[part.name]
                whole = node if kind == "pool" else Call("pool", (node,), column=node.column)
                part = self._reading(Call("faces", (whole,), column=node.column), text)
            arguments.append(part)
        return Call(call.function, tuple(arguments), column=call.column)

    def _reading(self, node: Node, text: str) -> Local:
        if any(type(each) is Dice for each in walk(node)):
            raise ExpressionError("Dice cannot be rolled here. Put them in 'rolls'.", node.column)
        name = f"reading:{len(self.made)}"
        self.made[name] = self._over_rolls(node, None, text)
        return Local(name, column=node.column)

    def _with_symbols(self, node: Node) -> Node:
        """`ability(2)` is two such dice, and `pool.success` is how many a roll shows."""
        symbols = self._context.names.symbols
        if not symbols.dice:
            return node
        if type(node) is Call and node.function in symbols.dice:
            if len(node.arguments) != 1:
                raise ExpressionError(f"Say how many, as in {node.function}(2).", node.column)
            count = self._with_symbols(node.arguments[0])
            return Dice(count, symbols.dice[node.function], column=node.column)
        if type(node) is Name and (roll := node.key.rpartition(".")[0]) in {
            *self._rolls,
            *self.lets,
        }:
            symbol = node.key.removeprefix(f"{roll}.")
            if symbol not in symbols.symbols:
                raise UnknownNameError.among("symbol", symbol, sorted(symbols.symbols))
            per_die = _counter(symbol, symbols.faces)
            return Call("sum", (Bound(roll), per_die), column=node.column)
        return map_children(node, self._with_symbols)


def needs_dice(follow_up: Formula) -> bool:
    """Whether a `follow_up_formula` rolls, or reads a named roll. A faulty one is taken to."""
    return type(follow_up.node) is not Where or any(
        id(each) in follow_up.random and not _is_name(each, FIRST_ROLL)
        for each in walk(follow_up.node.body)
    )


@stack_safe
def _reads_this(node: Node) -> bool:
    """Whether it reads the die of a test that it is part of."""
    if type(node) is Call:
        is_per_die = FUNCTIONS[node.function].is_per_die
        return any(_reads_this(a) for n, a in enumerate(node.arguments) if not is_per_die(n))
    return _is_name(node, THIS) or any(map(_reads_this, children(node)))


def _is_name(node: Node, name: str) -> bool:
    return type(node) is Bound and node.name == name


def _reading_first_roll(node: Node) -> Node:
    if type(node) is Local and node.name == "roll":
        return Bound(FIRST_ROLL, column=node.column)
    return node if type(node) is Given else map_children(node, _reading_first_roll)


def _counter(symbol: str, faces: Mapping[int, Mapping[str, int]]) -> Apply:
    counts = {face: held[symbol] for face, held in faces.items() if symbol in held}
    return Apply(symbol, lambda face: counts.get(face, 0), lambda _: types.WHOLE, (Bound(THIS),))
