"""Compile a formula, for one fighter and with some parameters."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from statwright.dice.exact.pools.names import reads_pools
from statwright.errors import RefusedError
from statwright.ir.expressions import Word, all_of, not_
from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.scalar.emitter import part_key
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node
from statwright.language.values import computed, storable
from statwright.play.compiled import rolls, scenes, values
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import NAME, Fact
from statwright.play.compiled.fighters import EntryFields, Fighter, HeldEntry
from statwright.play.compiled.sheets import NO_PARAMS, Sheet
from statwright.play.compiled.values import arithmetic, compare, is_known, truth
from statwright.rules.model import reads
from statwright.rules.model.reserved import OUT

_AGGREGATES = ("sum", "count", "min", "max")
# Gives the result of a check, from the question and the arguments that were given.
Asker = Callable[[resolved.Ask, dict[str, Any]], Any]


def evaluate(
    code: Code, who: Fighter, formula: Formula, params: Params = NO_PARAMS, ask: Asker | None = None
) -> Any:
    evaluator = Evaluator(code, who, params, formula.random, ask)
    may_add_dice = len(formula.random) > 1 and not formula.asks
    if may_add_dice and (whole := rolls.as_one_roll(evaluator, formula.node)):
        return rolls.roll(code, whole)
    value = evaluator.evaluate(formula.node)
    return computed(value) if type(value) is Fraction else value


def holds(code: Code, who: Fighter, formula: Formula | None, params: Params = NO_PARAMS) -> Word:
    """False where there is no formula."""
    return formula is not None and truth(evaluate(code, who, formula, params))


class Evaluator(Sheet):
    def __init__(
        self,
        code: Code,
        who: Fighter,
        params: Params = NO_PARAMS,
        random: frozenset[int] = frozenset(),
        ask: Asker | None = None,
    ) -> None:
        super().__init__(code, who, params)
        self.random, self.ask = random, ask
        # The fields of the entry that an `Each` has reached, and the rolls that a `Where` names.
        self.entry, self.named = NO_PARAMS, NO_PARAMS

    def but(self, **changes: Any) -> "Evaluator":
        other = Evaluator.__new__(Evaluator)
        other.__dict__ = self.__dict__ | changes
        return other

    @stack_safe
    def evaluate(self, node: Node) -> Any:
        self.code.program.spend(1)
        if self.random and rolls.is_roll(node, self.random):
            return rolls.roll(self.code, rolls.with_holes(self, node))
        return _EVALUATORS[type(node)](self, node)

    def _all(self, nodes: Sequence[Node]) -> tuple[Any, ...]:
        return tuple([self.evaluate(each) for each in nodes])

    def _chain(self, node: tree.Chain) -> Any:
        result = self.evaluate(node.first)
        for operator, operand in node.rest:
            result = arithmetic(operator, result, self.evaluate(operand))
        return result

    def _unary(self, node: tree.Unary) -> Any:
        operand = self.evaluate(node.operand)
        return not_(truth(operand)) if node.operator == "not" else arithmetic("-", 0, operand)

    def _logic(self, node: tree.Logic) -> Word:
        found = self._truth(node.operands[0])
        for operand in node.operands[1:]:
            more, settled = partial(self._truth, operand), partial(bool, node.operator == "or")
            arms = (more, settled) if node.operator == "and" else (settled, more)
            found = self.code.branch(found, *arms)
        return found

    def _truth(self, node: Node) -> Word:
        return truth(self.evaluate(node))

    def _if(self, node: tree.If, start: int = 0) -> Any:
        for place, (condition, result) in enumerate(node.branches[start:], start=start + 1):
            if (test := self._truth(condition)) != 0:
                then, otherwise = partial(self.evaluate, result), partial(self._if, node, place)
                return self.code.branch(test, then, otherwise)
        return self.evaluate(node.otherwise)

    def _where(self, node: tree.Where) -> Any:
        if reads_pools(node):
            return rolls.roll(self.code, rolls.with_holes(self, node))
        inner = self
        for name, roll in node.rolls:
            inner = inner.but(named={**inner.named, name: self.code.keep(inner.evaluate(roll))})
        return inner.evaluate(node.body)

    def _part(self, node: resolved.Part) -> Any:
        def value(pick: str) -> Any:
            return self.value(part_key(node.keys, pick, node.part))

        return self.code.for_each_case(self.evaluate(node.selector), value)

    def _given(self, node: resolved.Given) -> Any:
        match node.operand:
            case resolved.Local(name):
                return name in self.params
            case resolved.Field(name):
                return name in self.entry
            case resolved.Stored(key):
                return self.who.has(Fact("input", key))
            case tree.Name(key):
                return self.has(key)
            case resolved.Part(selector, _, keys):
                pick = self.evaluate(selector)
                return self.code.for_each_case(
                    pick, lambda key: key in keys and self.has(keys[key])
                )
        return True

    def _each(self, node: resolved.Each) -> tuple[Any, ...]:
        self.who.require_none_added(self.code, node.list)
        entries = (e for e, owner, _ in self.who.kind.state.entries() if owner.key == node.list)
        fields = (EntryFields(self.who, each.name) for each in entries)
        return tuple([self.but(entry=each).evaluate(node.body) for each in fields])

    def _call(self, node: tree.Call) -> Any:
        function = FUNCTIONS[node.function]
        if function.reads_dice:
            return rolls.roll(self.code, rolls.with_holes(self, node))
        arguments = self._all(node.arguments)
        if is_known(arguments):
            return function.apply(*arguments)
        if function.prefers:
            return reduce(partial(values.extreme, node.function), arguments)
        if node.function in ROUNDINGS:
            return ROUNDINGS[node.function](self.code.keep(arguments[0]))
        return values.tabulate(function.apply, arguments)

    def _apply(self, node: resolved.Apply) -> Any:
        function, lists = node.function, sum(type(a) is resolved.Each for a in node.arguments)
        if lists and len(self.who.kinds) > 1:
            return self.who.by_kind(self.code, lambda one: self.but(who=one)._apply(node))
        if type(function) is reads.TallyRead:
            return scenes.tally(self.code, self.who, function.name)
        match node.arguments:
            case [resolved.Apply(function=reads.GroupRead() as group)]:
                return self._over_group(node.name, group)
        arguments = self._all(node.arguments)
        if read := _READS.get(type(function)):
            return read(self.code, function, arguments[0])
        if is_known(arguments):
            return function(*arguments)
        if function is storable:
            return arguments[0]
        if node.name in _AGGREGATES:
            return _aggregate(node.name, arguments)
        if lists == 2 and is_known((arguments[0], *arguments[2:])):
            # It picks one entry's field, without looking at any.
            return function(*arguments)
        return values.tabulate(function, arguments)

    def _over_group(self, function: str, read: reads.GroupRead) -> Any:
        def step(so_far: tuple[Any, Word], other: Fighter) -> tuple[Any, Word]:
            params = {**self.params, OUT: other.is_out} if read.reads_out else self.params
            item = Evaluator(self.code, other, params).evaluate(read.body.node)
            if function in ("min", "max"):
                return values.select(so_far[1], values.extreme(function, so_far[0], item), item), 1
            return arithmetic("+", so_far[0], truth(item) if function == "count" else item), 1

        return scenes.fold_group(self.code, self.who, read.group, (0, 0), step)[0]

    def _ask(self, node: resolved.Ask) -> Any:
        assert self.ask
        given = {
            key: self.code.keep(self.evaluate(each))
            for key, each in node.keywords
            if type(each) is not resolved.Local or each.name in self.params
        }
        return self.ask(node, given)


def _known(name: str, among: Mapping[str, Any]) -> Any:
    try:
        return among[name]
    except KeyError:
        raise RefusedError(f"'{name}' has no value.") from None


def _aggregate(function: str, arguments: Sequence[Any]) -> Any:
    items = [item for each in arguments for item in (each if type(each) is tuple else [each])]
    if function in ("min", "max"):
        return reduce(partial(values.extreme, function), items)
    return values.total([*map(truth, items)] if function == "count" else items)


def _negated(value: Any) -> Any:
    return arithmetic("-", 0, value)


def _by_size(rounded: Callable[[Any], Any], value: Any) -> Any:
    """Round its size, and keep its sign."""
    below = _negated(rounded(_negated(value)))
    return values.select(compare("<", value, 0), below, rounded(value))


ROUNDINGS: dict[str, Callable[[Any], Any]] = {
    "abs": lambda value: values.extreme("max", value, _negated(value)),
    "floor": values.floor,
    "ceil": lambda value: _negated(values.floor(_negated(value))),
    "trunc": partial(_by_size, values.floor),
    "round": partial(_by_size, lambda size: values.floor(arithmetic("+", size, Fraction(1, 2)))),
}


def _sheet_read(code: Code, read: reads.SheetRead, who: Fighter) -> Any:
    if type(read.formula.node) is resolved.Each:
        return who.per_kind(lambda kind: read.formula(kind.state.frame))
    return Evaluator(code, who).evaluate(read.formula.node)


def _entry_read(code: Code, read: reads.EntryRead, entry: HeldEntry) -> Any:
    return Evaluator(code, entry.holder, entry.fields).evaluate(read.formula_for(entry).node)


def _tracker_read(code: Code, read: reads.TrackerPart, tracker: HeldEntry) -> Any:
    who = tracker.holder
    key = next(k for k, each in who.kind.state.trackers.items() if each.name == tracker.name)
    key += ".max" * (read.name == "max")
    if read.name == "name" or key not in who.kind.definitions:
        return tracker.name if read.name == "name" else 0
    return Evaluator(code, who).value(key)


_READS: dict[type, Callable[[Code, Any, Any], Any]] = {
    reads.NameOf: lambda code, _, who: who.read(code, NAME),
    reads.IsOut: lambda code, _, who: who.is_out,
    reads.SheetRead: _sheet_read,
    reads.SheetHas: lambda code, read, who: all_of(*map(Evaluator(code, who).has, read.keys)),
    reads.EntryRead: _entry_read,
    reads.TrackerPart: _tracker_read,
}
_EVALUATORS: dict[type, Callable[[Evaluator, Any], Any]] = {
    tree.Constant: lambda _, node: node.value,
    tree.Name: lambda self, node: self.value(node.key),
    tree.Label: lambda self, node: self.evaluate(node.operand),
    tree.Items: lambda self, node: self._all(node.items),
    tree.Bound: lambda self, node: self.named[node.name],
    tree.Compare: lambda self, node: compare(node.operator, *self._all((node.left, node.right))),
    tree.Chain: Evaluator._chain,
    tree.Unary: Evaluator._unary,
    tree.Logic: Evaluator._logic,
    tree.If: Evaluator._if,
    tree.Where: Evaluator._where,
    tree.Call: Evaluator._call,
    resolved.Local: lambda self, node: _known(node.name, self.params),
    resolved.Field: lambda self, node: _known(node.name, self.entry),
    resolved.Stored: lambda self, node: self.who.read(self.code, Fact("input", node.key)),
    resolved.Adjustment: Evaluator.adjustment,
    resolved.Part: Evaluator._part,
    resolved.Given: Evaluator._given,
    resolved.Each: Evaluator._each,
    resolved.Apply: Evaluator._apply,
    resolved.Ask: Evaluator._ask,
}
