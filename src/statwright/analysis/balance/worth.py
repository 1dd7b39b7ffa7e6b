"""What one more point buys in each attribute, and which attributes buy nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from statwright.analysis.balance.chances import CheckCase
from statwright.analysis.balance.model import AttributeWorth, GainPerPoint, UnusedAttribute
from statwright.analysis.balance.typical_character import Attribute, TypicalCharacter
from statwright.analysis.build_request import is_point_buy
from statwright.analysis.sheet_tracer import UNEVALUATED_FIELDS
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.operators import divide
from statwright.language.resolved import Apply, Stored
from statwright.language.syntax.tree import Name, Node, Number, walk
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.contents import formula_nodes

Measure = Callable[[State], Number | None]


class WorthStudy:
    """Changes one attribute of the typical character at a time, and measures what follows."""

    def __init__(self, typical: TypicalCharacter, cases: Sequence[CheckCase]) -> None:
        self._typical, self._cases = typical, cases
        self._rules = rules = typical.state.rules
        # Each score's cost in the first point buy that has it.
        point_buys = filter(is_point_buy, reversed(rules.methods.values()))
        self._costs = {score.key: score.cost for each in point_buys for score in each.scores}
        self._points_spent = self._points_spent_keys()
        self._reached = {each: self._dependent_keys(each) for each in typical.attributes}
        tables: list[Any] = [rules.calculators, rules.actions, rules.lists]
        # The calculators, actions and lists, each with the keys that it reads.
        self._unmeasured = [
            (each.label, set(map(_key_read, formula_nodes(each))))
            for table in tables
            for each in table.values()
        ]
        self._read_by_checks = set(map(_key_read, formula_nodes(rules.checks, UNEVALUATED_FIELDS)))

    def worth(self, attribute: Attribute) -> AttributeWorth:
        reached, cost = self._reached[attribute], partial(self._cost, attribute)
        return AttributeWorth(
            key=attribute.key,
            label=attribute.label,
            typical=attribute.typical,
            lowest=attribute.lowest,
            highest=attribute.highest,
            price=self._slope(attribute, cost, attribute.typical, attribute.typical + 1),
            gains=[*self._sheet_gains(attribute), *self._check_gains(attribute)],
            used_by=[label for label, keys in self._unmeasured if keys & reached],
        )

    def unused_attributes(self) -> Iterator[UnusedAttribute]:
        used = self._read_by_checks.union(*(keys for _, keys in self._unmeasured))
        for each, reached in self._reached.items():
            results = self._derived_definitions(each, reached)
            if not used & reached and all(map(_is_quotation, results)):
                checks = {case.check.label: None for case in self._cases if each in case.attributes}
                texts = [result.label for result in results]
                yield UnusedAttribute(
                    key=each.key, label=each.label, checks=[*checks], quoted_in=texts
                )

    def _slope(self, attribute: Attribute, measure: Measure, *ends: int) -> Number | None:
        """The change for each point between two ranks, if both can be measured."""
        states = (self._typical.state_at_rank([attribute], rank) for rank in ends)
        low, high = (measure(state) if state else None for state in states)
        if low is None or high is None or ends[0] == ends[1]:
            return None
        return divide(high - low, ends[1] - ends[0])

    def _gain(self, attribute: Attribute, measure: Measure, **about: Any) -> GainPerPoint:
        step = self._slope(attribute, measure, attribute.typical, attribute.typical + 1)
        overall = self._slope(attribute, measure, attribute.lowest, attribute.highest)
        return GainPerPoint(next=step, average=(step or 0) if overall is None else overall, **about)

    def _sheet_gains(self, attribute: Attribute) -> Iterator[GainPerPoint]:
        """A part that gains just what its stat does is left out."""
        found: dict[str, tuple[Number | None, Number]] = {}
        for key, each in self._rules.definitions.items():
            if each.type.numeric and not each.hidden and key not in self._points_spent:
                value = partial(_sheet_value, key)
                gain = self._gain(attribute, value, key=key, label=each.label, chance=False)
                rises = found[key] = gain.next, gain.average
                repeats = each.stat != key and found.get(each.stat) == rises
                if any(rises) and key != attribute.key and not repeats:
                    yield gain

    def _check_gains(self, attribute: Attribute) -> Iterator[GainPerPoint]:
        """For each check, in the first of its cases that reads the attribute."""
        own = {case.check.key: case for case in self._cases[::-1] if attribute in case.attributes}
        for key, case in reversed(own.items()):
            pick = f" ({case.pick})" if case.pick not in ("", attribute.label) else ""
            grade = case.success_grade and f" ({case.success_grade})"
            label = f"{case.check.label} check{pick}{case.at_middle}{grade}"
            chance = partial(case.chance, difficulty=case.middle)
            gain = self._gain(attribute, chance, key=f"checks.{key}", label=label, chance=True)
            if gain.next or gain.average:
                yield gain

    def _cost(self, attribute: Attribute, state: State) -> Number | None:
        with suppress(StatwrightError):
            return cost(state.frame) if (cost := self._costs.get(attribute.key)) else None
        return None

    def _points_spent_keys(self) -> set[str]:
        """The values that merely count the points spent."""
        typical = self._typical
        bought = [each for each in typical.attributes if each.key in self._costs]
        states = [typical.state_at_rank([each], rank) for each in bought for rank in each.ranks[:3]]
        keys = set(typical.state.values) if len(bought) > 1 else set()
        for state in filter(None, [typical.state, *states]):
            costs = [self._cost(each, state) for each in bought]
            if None not in costs:
                keys = {key for key in keys if state.values.get(key) == sum(filter(None, costs))}
        return keys

    def _dependent_keys(self, attribute: Attribute) -> set[str]:
        """By what the formulas name, so a rule that only applies at another level still counts."""
        reached = {attribute.input}
        for each in self._typical.state.program.ordered:
            read = [*each.reads, *map(_key_read, walk(each.node))]
            if each.key not in self._points_spent and reached.intersection(read):
                reached.add(each.key)
        return reached

    def _derived_definitions(self, attribute: Attribute, reached: set[str]) -> list[Definition]:
        """A part that other attributes have too, such as a modifier, is left out."""
        definitions, stats = self._rules.definitions, {a.key for a in self._typical.attributes}
        parts = Counter(_part_suffix(each) for each in definitions.values() if each.stat in stats)
        return [
            each
            for key, each in definitions.items()
            if key in reached and key != attribute.key and not each.hidden
            if each.stat != attribute.key or parts[_part_suffix(each)] == 1
        ]


def _sheet_value(key: str, state: State) -> Number | None:
    return state.values.get(key)


def _is_quotation(definition: Definition) -> bool:
    return isinstance(definition.node, Apply) and definition.node.name == "text"


def _key_read(node: Node) -> str:
    return node.key if isinstance(node, Name | Stored) else ""


def _part_suffix(definition: Definition) -> str:
    return definition.key.removeprefix(definition.stat)
