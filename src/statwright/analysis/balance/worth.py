"""What one more point buys in each attribute, and which attributes buy nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from statwright.analysis.balance.chances import Yardstick
from statwright.analysis.balance.model import Gain, Idle, Worth
from statwright.analysis.balance.typical import Attribute, Typical
from statwright.analysis.column_checks import NOT_ITS_WORK
from statwright.analysis.recipe import buys
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.operators import divide
from statwright.language.resolved import Apply, Stored
from statwright.language.syntax.tree import Name, Node, Number, walk
from statwright.language.values import show_value
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.methods import Score
from statwright.rules.model.contents import nodes_of

Measure = Callable[[State], Number | None]


def study_worth(
    typical: Typical, yardsticks: Sequence[Yardstick]
) -> tuple[list[Worth], list[Idle]]:
    tallies = _tallies(typical)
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
    named = [(each.label, set(map(_key, nodes_of(each)))) for each in unmeasured]
    checked = set(map(_key, nodes_of(rules.checks, NOT_ITS_WORK)))
    worth, idle = [], []
    for each in typical.attributes:
        reached = _downstream(typical, each, tallies)
        used_by = [label for label, keys in named if keys & reached]
        gains = [*_sheet_gains(typical, each, values), *_check_gains(typical, each, yardsticks)]
        worth.append(
            Worth(
                key=each.key,
                label=each.label,
                typical=each.typical,
                lowest=each.lowest,
                highest=each.highest,
                price=_price(typical, each),
                gains=gains,
                used_by=used_by,
            )
        )
        results = _results(typical, each, reached)
        if not (used_by or checked & reached) and all(map(_is_quotation, results)):
            checks = {
                trial.check.label: None for trial, _ in yardsticks if each in trial.attributes
            }
            quoted_in = [result.label for result in results]
            idle.append(Idle(key=each.key, label=each.label, checks=[*checks], quoted_in=quoted_in))
    return worth, idle


def _rise(typical: Typical, attribute: Attribute, measure: Measure, *ends: int) -> Number | None:
    """The change for each point between two ranks, if both can be measured."""
    states = (typical.at([attribute], rank) for rank in ends)
    low, high = (measure(state) if state else None for state in states)
    if low is None or high is None or ends[0] == ends[1]:
        return None
    return divide(high - low, ends[1] - ends[0])


def _rises(
    typical: Typical, attribute: Attribute, measure: Measure
) -> tuple[Number | None, Number]:
    rise = partial(_rise, typical, attribute, measure)
    step = rise(attribute.typical, attribute.typical + 1)
    overall = rise(attribute.lowest, attribute.highest)
    return step, (step or 0) if overall is None else overall


def _value(key: str, state: State) -> Number | None:
    return state.values.get(key)


def _sheet_gains(
    typical: Typical, attribute: Attribute, values: Sequence[Definition]
) -> Iterator[Gain]:
    """A part that only repeats its owner is left out."""
    found: dict[str, tuple[Number | None, Number]] = {}
    for each in values:
        rises = found[each.key] = _rises(typical, attribute, partial(_value, each.key))
        repeats = each.stat != each.key and found.get(each.stat) == rises
        if any(rises) and each.key != attribute.key and not repeats:
            yield Gain(
                key=each.key, label=each.label, chance=False, next=rises[0], average=rises[1]
            )


def _check_gains(
    typical: Typical, attribute: Attribute, yardsticks: Sequence[Yardstick]
) -> Iterator[Gain]:
    own = {t.check.key: (t, level) for t, level in yardsticks[::-1] if attribute in t.attributes}
    for key, (trial, level) in reversed(own.items()):
        step, overall = _rises(typical, attribute, partial(trial.chance, difficulty=level))
        pick = f" ({trial.pick})" if trial.pick not in ("", attribute.label) else ""
        against = "" if level is None else f" at {show_value(level)}"
        aim = trial.aim and f" ({trial.aim})"
        if step or overall:
            label = f"{trial.check.label} check{pick}{against}{aim}"
            yield Gain(key=f"checks.{key}", label=label, chance=True, next=step, average=overall)


def _bought(typical: Typical, attribute: Attribute) -> Score | None:
    methods = filter(buys, typical.state.rules.methods.values())
    return next((s for each in methods for s in each.scores if s.key == attribute.key), None)


def _cost(score: Score | None, state: State) -> Number | None:
    with suppress(StatwrightError):
        return score.cost(state.frame) if score and score.cost else None
    return None


def _price(typical: Typical, attribute: Attribute) -> Number | None:
    cost = partial(_cost, _bought(typical, attribute))
    return _rise(typical, attribute, cost, attribute.typical, attribute.typical + 1)


def _tallies(typical: Typical) -> set[str]:
    """The values that merely count the points spent."""
    scores = {each: score for each in typical.attributes if (score := _bought(typical, each))}
    states = [typical.at([each], rank) for each in scores for rank in each.ranks[:3]]
    keys = set(typical.state.values) if len(scores) > 1 else set()
    for state in filter(None, [typical.state, *states]):
        costs = [_cost(score, state) for score in scores.values()]
        if None not in costs:
            keys = {key for key in keys if state.values.get(key) == sum(filter(None, costs))}
    return keys


def _downstream(typical: Typical, attribute: Attribute, tallies: set[str]) -> set[str]:
    """By what the formulas name, so a rule that only applies at another level still counts."""
    reached = {attribute.input}
    for each in typical.state.program.ordered:
        read = [*each.reads, *map(_key, walk(each.node))]
        if each.key not in tallies and reached.intersection(read):
            reached.add(each.key)
    return reached


def _results(typical: Typical, attribute: Attribute, reached: set[str]) -> list[Definition]:
    """A part that other attributes have too is only this one in another form, and is left out."""
    definitions, stats = typical.state.rules.definitions, {each.key for each in typical.attributes}
    parts = Counter(_part(each) for each in definitions.values() if each.stat in stats)
    return [
        each
        for key, each in definitions.items()
        if key in reached and key != attribute.key and not each.hidden
        if each.stat != attribute.key or parts[_part(each)] == 1
    ]


def _is_quotation(definition: Definition) -> bool:
    return isinstance(definition.node, Apply) and definition.node.name == "text"


def _key(node: Node) -> str:
    return node.key if isinstance(node, Name | Stored) else ""


def _part(definition: Definition) -> str:
    return definition.key.removeprefix(definition.stat)
