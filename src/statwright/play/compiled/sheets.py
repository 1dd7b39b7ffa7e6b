"""Compile the values on a sheet, and what effects, entries and conditions add to them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from statwright.ir.expressions import Word, all_of, not_
from statwright.language.resolved import Adjustment, Stored, penalty_totals_of, totals_of
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.tree import Node
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import ABSENT, EffectShape, Fact
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.values import compare, extreme, select, total, truth
from statwright.rules.model.program import VALUE, FormulaEffect

NO_PARAMS: Params = MappingProxyType({})


class Offer(NamedTuple):
    """What one effect, entry or condition would add, were there no other of its type."""

    amount: Any
    type: str
    lasting: bool = False


class Sheet(ABC):
    """A fighter's values. They are formulas and formulas read them, so `Evaluator` extends it."""

    def __init__(self, code: Code, who: Fighter, params: Params = NO_PARAMS) -> None:
        self.code, self.who, self.params = code, who, params
        # More for a total of effects, by its source and key: what an effect's dice came to.
        self.rolled: dict[tuple[str, str], Any] = {}

    @abstractmethod
    def evaluate(self, node: Node) -> Any: ...

    def value(self, key: str) -> Any:
        self.code.refuse_if(not_(self.has(key)))
        return self.who.read(self.code, key, lambda code, who: type(self)(code, who)._value(key))

    def has(self, key: str) -> Word:
        for kind in self.who.kinds:
            if key not in kind.state.values or kind.definitions[key].present:
                found: Word = self.who.read(
                    self.code, ("has", key), lambda code, who: type(self)(code, who)._has(key)
                )
                return found
        return True

    def _has(self, key: str) -> Word:
        definition = self.who.kind.definitions.get(key)
        if not (definition and definition.present) or type(definition.node) is Stored:
            return key in self.who.kind.state.values
        return truth(self.evaluate(definition.present))

    def _value(self, key: str) -> Any:
        if (is_there := self.has(key)) == 0:
            return ABSENT
        definition = self.who.kind.definitions[key]
        blank = "" if definition.type.kind in ("text", "dice") else 0
        return self.code.branch(is_there, partial(self.evaluate, definition.node), lambda: blank)

    def adjustment(self, node: Adjustment) -> Any:
        key, source, offers = node.key, node.source, list(self._offers(node.key))
        terms = [self.rolled.get((source, key), 0)]
        for offer, counts in zip(offers, best_of_type(offers), strict=True):
            amount = select(counts, offer.amount, 0)
            if source in totals_of(lasting=offer.lasting):
                terms.append(amount)
            elif source in penalty_totals_of(lasting=offer.lasting):
                terms.append(extreme("min", 0, amount))
        if source in totals_of(lasting=True):
            terms.append(self.who.read(self.code, Fact("printed", key)))
        if source == "net":
            terms += [-each.cost for each in self.who.kind.state.purchases if each.key == key]
        return total(terms)

    def _offers(self, key: str) -> Iterator[Offer]:
        kind = self.who.kind
        for each in kind.rules.carried:
            if each.key == key:
                yield Offer(self.amount(key, self.unless(each.suspended), each.formula), each.type)
        for shape in kind.effects(key):
            if key in dict(shape.changes):
                yield Offer(self.amount(key, *self.change(shape, key)), shape.type, shape.lasting)
        for made in kind.state.modifiers.contributions:
            if made.key == key and made.from_entry:
                guard = made.applied.suspended if isinstance(made.applied, FormulaEffect) else None
                yield Offer(self.amount(key, self.unless(guard), made.published), made.type, True)

    def amount(self, key: str, is_on: Word, published: Any, value: Any = None) -> Any:
        kind, sheet = self.who.kind, partial(type(self), self.code, self.who)

        def counted() -> Any:
            found = published
            if isinstance(published, str):
                formula = kind.state.program.amount(key, published, valued=value is not None)
                if formula.random:
                    # Dice are added as a check is rolled.
                    return 0
                found = sheet({VALUE: value}).evaluate(formula.node)
            rule = kind.definitions[key].effect_rule
            return sheet({"amount": found}).evaluate(rule.node) if rule else found

        return self.code.branch(is_on, counted, lambda: 0)

    def unless(self, suspended: Node | None) -> Word:
        return suspended is None or not_(truth(self.evaluate(suspended)))

    def change(self, shape: EffectShape, key: str) -> tuple[Word, Any, Any]:
        """Whether the effect is on, its number or formula for this key, and its value if any."""
        read, published = partial(self.who.read, self.code), dict(shape.changes)[key]
        if published is None:
            published = read(Fact("amount", shape, key))
        return (
            read(shape.fact("on")),
            published,
            read(shape.fact("value")) if shape.valued else None,
        )


def best_of_type(offers: Sequence[Offer]) -> list[Word]:
    """Whether each counts: of a type, only the first of the best bonuses and worst penalties."""
    counted: list[Word] = []
    for place, (amount, kind, _) in enumerate(offers):
        rivals = [
            (n, e.amount) for n, e in enumerate(offers) if kind and e.type == kind and n != place
        ]
        is_best = (compare(">" if n < place else ">=", amount, other) for n, other in rivals)
        is_worst = (compare("<" if n < place else "<=", amount, other) for n, other in rivals)
        counted.append(select(compare(">", amount, 0), all_of(*is_best), all_of(*is_worst)))
    return counted
