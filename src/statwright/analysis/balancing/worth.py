"""What one more point buys in each attribute, and which attributes buy nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from statwright.analysis.asking import nodes_of
from statwright.analysis.balancing.chances import Yardstick
from statwright.analysis.balancing.model import Gain, Idle, Worth
from statwright.analysis.balancing.typical import Attribute, Typical
from statwright.analysis.recipe import buys
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.operators import divide
from statwright.language.resolved import Apply, Stored
from statwright.language.tree import Name, Node, Number, walk
from statwright.language.values import show_value
from statwright.rules.definitions import Definition
from statwright.rules.methods import Score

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
    worth = [
        Worth(
            key=each.key,
            label=each.label,
            typical=each.typical,
            lowest=each.lowest,
            highest=each.highest,
            price=_price(typical, each),
            gains=[*_sheet_gains(typical, each, values), *_check_gains(typical, each, yardsticks)],
        )
        for each in typical.attributes
    ]
    idle = (_idle(typical, each, tallies, yardsticks) for each in typical.attributes)
    return worth, [each for each in idle if each]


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
        if step or overall:
            label = f"{trial.check.label} check{pick}{against}"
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


def _idle(
    typical: Typical, attribute: Attribute, tallies: set[str], yardsticks: Sequence[Yardstick]
) -> Idle | None:
    """From what the formulas name, so a rule that only applies at another level still counts."""
    rules = typical.state.rules
    reached = {attribute.input}
    for each in rules.program.ordered:
        if each.key not in tallies and reached.intersection([*each.reads, *_named(each.node)]):
            reached.add(each.key)
    owners = [rules.checks, rules.calculators, rules.actions, rules.lists]
    if any(_key(node) in reached for node in nodes_of(owners)):
        return None
    stats = {each.key for each in typical.attributes}
    parts = Counter(_part(each) for each in rules.definitions.values() if each.stat in stats)
    results = [
        each
        for key, each in rules.definitions.items()
        if key in reached and key != attribute.key and not each.hidden
        # A part that the other attributes have too is only this one in another form.
        if each.stat != attribute.key or parts[_part(each)] == 1
    ]
    if not all(isinstance(each.node, Apply) and each.node.name == "text" for each in results):
        return None
    checks = {trial.check.label: None for trial, _ in yardsticks if attribute in trial.attributes}
    quoted_in = [each.label for each in results]
    return Idle(key=attribute.key, label=attribute.label, checks=[*checks], quoted_in=quoted_in)


def _named(node: Node) -> Iterator[str]:
    return map(_key, walk(node))


def _key(node: Node) -> str:
    return node.key if isinstance(node, Name | Stored) else ""


def _part(definition: Definition) -> str:
    return definition.key.removeprefix(definition.stat)
