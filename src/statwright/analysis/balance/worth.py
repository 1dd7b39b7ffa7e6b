"""What one more point buys in each attribute, and which attributes buy nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from statwright.analysis.balance.chances import ReferenceCheck
from statwright.analysis.balance.model import AttributeWorth, GainPerPoint, UnusedAttribute
from statwright.analysis.balance.typical_character import Attribute, TypicalCharacter
from statwright.analysis.build_request import is_point_buy
from statwright.analysis.sheet_tracer import UNEVALUATED_FIELDS
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.operators import divide
from statwright.language.resolved import Apply, Stored
from statwright.language.syntax.tree import Name, Node, Number, walk
from statwright.language.values import show_value
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.methods import Score
from statwright.rules.model.contents import formula_nodes

Measure = Callable[[State], Number | None]


def study_worth(
    typical: TypicalCharacter, reference_checks: Sequence[ReferenceCheck]
) -> tuple[list[AttributeWorth], list[UnusedAttribute]]:
    tallies = _points_spent_keys(typical)
    values = [
        each
        for each in typical.state.rules.definitions.values()
        if each.type.numeric and not each.hidden and each.key not in tallies
    ]
    rules = typical.state.rules
    unmeasured: list[Any] = [
        *rules.calculators.values(),
        *rules.actions.values(),
        *rules.lists.values(),
    ]
    named = [(each.label, set(map(_key_read, formula_nodes(each)))) for each in unmeasured]
    checked = set(map(_key_read, formula_nodes(rules.checks, UNEVALUATED_FIELDS)))
    worth, idle = [], []
    for each in typical.attributes:
        reached = _dependent_keys(typical, each, tallies)
        used_by = [label for label, keys in named if keys & reached]
        gains = [
            *_sheet_gains(typical, each, values),
            *_check_gains(typical, each, reference_checks),
        ]
        worth.append(
            AttributeWorth(
                key=each.key,
                label=each.label,
                typical=each.typical,
                lowest=each.lowest,
                highest=each.highest,
                price=_next_point_price(typical, each),
                gains=gains,
                used_by=used_by,
            )
        )
        results = _derived_definitions(typical, each, reached)
        if not (used_by or checked & reached) and all(map(_is_quotation, results)):
            checks = {
                case.check.label: None for case, _ in reference_checks if each in case.attributes
            }
            quoted_in = [result.label for result in results]
            idle.append(
                UnusedAttribute(
                    key=each.key, label=each.label, checks=[*checks], quoted_in=quoted_in
                )
            )
    return worth, idle


def _slope(
    typical: TypicalCharacter, attribute: Attribute, measure: Measure, *ends: int
) -> Number | None:
    """The change for each point between two ranks, if both can be measured."""
    states = (typical.state_at_rank([attribute], rank) for rank in ends)
    low, high = (measure(state) if state else None for state in states)
    if low is None or high is None or ends[0] == ends[1]:
        return None
    return divide(high - low, ends[1] - ends[0])


def _next_and_average_gain(
    typical: TypicalCharacter, attribute: Attribute, measure: Measure
) -> tuple[Number | None, Number]:
    rise = partial(_slope, typical, attribute, measure)
    step = rise(attribute.typical, attribute.typical + 1)
    overall = rise(attribute.lowest, attribute.highest)
    return step, (step or 0) if overall is None else overall


def _sheet_value(key: str, state: State) -> Number | None:
    return state.values.get(key)


def _sheet_gains(
    typical: TypicalCharacter, attribute: Attribute, values: Sequence[Definition]
) -> Iterator[GainPerPoint]:
    """A part that only repeats its owner is left out."""
    found: dict[str, tuple[Number | None, Number]] = {}
    for each in values:
        rises = found[each.key] = _next_and_average_gain(
            typical, attribute, partial(_sheet_value, each.key)
        )
        repeats = each.stat != each.key and found.get(each.stat) == rises
        if any(rises) and each.key != attribute.key and not repeats:
            yield GainPerPoint(
                key=each.key, label=each.label, chance=False, next=rises[0], average=rises[1]
            )


def _check_gains(
    typical: TypicalCharacter, attribute: Attribute, reference_checks: Sequence[ReferenceCheck]
) -> Iterator[GainPerPoint]:
    own = {
        t.check.key: (t, level) for t, level in reference_checks[::-1] if attribute in t.attributes
    }
    for key, (case, level) in reversed(own.items()):
        step, overall = _next_and_average_gain(
            typical, attribute, partial(case.chance, difficulty=level)
        )
        pick = f" ({case.pick})" if case.pick not in ("", attribute.label) else ""
        against = "" if level is None else f" at {show_value(level)}"
        success_grade = case.success_grade and f" ({case.success_grade})"
        if step or overall:
            label = f"{case.check.label} check{pick}{against}{success_grade}"
            yield GainPerPoint(
                key=f"checks.{key}", label=label, chance=True, next=step, average=overall
            )


def _point_buy_score(typical: TypicalCharacter, attribute: Attribute) -> Score | None:
    methods = filter(is_point_buy, typical.state.rules.methods.values())
    return next((s for each in methods for s in each.scores if s.key == attribute.key), None)


def _score_cost(score: Score | None, state: State) -> Number | None:
    with suppress(StatwrightError):
        return score.cost(state.frame) if score and score.cost else None
    return None


def _next_point_price(typical: TypicalCharacter, attribute: Attribute) -> Number | None:
    cost = partial(_score_cost, _point_buy_score(typical, attribute))
    return _slope(typical, attribute, cost, attribute.typical, attribute.typical + 1)


def _points_spent_keys(typical: TypicalCharacter) -> set[str]:
    """The values that merely count the points spent."""
    scores = {
        each: score for each in typical.attributes if (score := _point_buy_score(typical, each))
    }
    states = [typical.state_at_rank([each], rank) for each in scores for rank in each.ranks[:3]]
    keys = set(typical.state.values) if len(scores) > 1 else set()
    for state in filter(None, [typical.state, *states]):
        costs = [_score_cost(score, state) for score in scores.values()]
        if None not in costs:
            keys = {key for key in keys if state.values.get(key) == sum(filter(None, costs))}
    return keys


def _dependent_keys(typical: TypicalCharacter, attribute: Attribute, tallies: set[str]) -> set[str]:
    """By what the formulas name, so a rule that only applies at another level still counts."""
    reached = {attribute.input}
    for each in typical.state.program.ordered:
        read = [*each.reads, *map(_key_read, walk(each.node))]
        if each.key not in tallies and reached.intersection(read):
            reached.add(each.key)
    return reached


def _derived_definitions(
    typical: TypicalCharacter, attribute: Attribute, reached: set[str]
) -> list[Definition]:
    """A part that other attributes have too is only this one in another form, and is left out."""
    definitions, stats = typical.state.rules.definitions, {each.key for each in typical.attributes}
    parts = Counter(_part_suffix(each) for each in definitions.values() if each.stat in stats)
    return [
        each
        for key, each in definitions.items()
        if key in reached and key != attribute.key and not each.hidden
        if each.stat != attribute.key or parts[_part_suffix(each)] == 1
    ]


def _is_quotation(definition: Definition) -> bool:
    return isinstance(definition.node, Apply) and definition.node.name == "text"


def _key_read(node: Node) -> str:
    return node.key if isinstance(node, Name | Stored) else ""


def _part_suffix(definition: Definition) -> str:
    return definition.key.removeprefix(definition.stat)
