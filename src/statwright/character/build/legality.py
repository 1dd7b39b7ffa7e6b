"""Judge a character by its method and its game's limits.

Each rule is stated once, as a `Constraint`. `review` asks them of one character, and `analysis`
asks the same ones of columns of many.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from statwright.character.state import State
from statwright.errors import Problem, RefusedError, StatwrightError
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Number
from statwright.language.values import show_value
from statwright.rules.compile.methods import Limit, Method, Score
from statwright.rules.model.inputs import describe_range
from statwright.rules.rules import Rules


class Constraint(Struct, frozen=True):
    """It is waived where its value is absent, or its formula reads something not given."""

    # The value that it is about, if it is about one.
    key: str
    formula: Formula
    complaint: Callable[[State], str]
    # Takes the stored `inputs`, then the formula's value. Without it, the formula is the verdict.
    test: Callable[..., bool] | None = None
    inputs: tuple[str, ...] = ()
    # Whether it judges the scores as they were created, rather than as they are now.
    at_creation: bool = True
    # Breaking it is only remarked on.
    notice: bool = False
    # Likewise, but only in an import.
    lenient: bool = False

    def is_broken(self, state: State) -> bool:
        if self.key and self.key not in state.values:
            return False
        if (value := evaluate_if_known(self.formula, state)) is None:
            return False
        stored = state.frame.stored
        return not (self.test(*map(stored.get, self.inputs), value) if self.test else value)


def range_constraints(scores: Sequence[Score]) -> Iterator[Constraint]:
    for score in scores:
        for bound, test in ((score.min, operator.ge), (score.max, operator.le)):
            if bound:
                complaint = partial(_range_message, score)
                yield Constraint(score.key, bound, complaint, test, (score.input,))


class ScoreArray(Struct, frozen=True):
    """Numbers to lay out, and the scores that take them."""

    name: str
    numbers: Formula
    scores: list[Score]


def arrays_of(state: State, method: Method) -> list[ScoreArray]:
    scores = scores_of(state, method)
    return [
        ScoreArray(name, numbers, [score for score in scores if score.array == name])
        for name, numbers in method.arrays.items()
    ]


def array_constraints(state: State, method: Method) -> Iterator[Constraint]:
    for array in arrays_of(state, method):
        if inputs := tuple(score.input for score in array.scores):
            whose = f"{array.name.replace('_', ' ')} " * (len(inputs) < len(method.scores))
            complaint = partial(
                _array_message, whose.removeprefix("scores "), array.numbers, inputs
            )
            yield Constraint("", array.numbers, complaint, _is_in_any_order, inputs)


def limit_constraints(rules: Rules, method_key: str | None) -> Iterator[Constraint]:
    """The game's limits under this method. With none, only those that always hold."""
    for limit in rules.limits:
        if not limit.methods or method_key in limit.methods:
            yield Constraint(
                limit.key,
                limit.that,
                partial(_limit_message, limit),
                at_creation=bool(limit.methods),
                notice=limit.notice,
                lenient=limit.lenient,
            )


def score_range(state: State, score: Score) -> tuple[int | None, int | None]:
    """What the method allows, within what the input itself does."""
    stored = state.rules.inputs[score.input]
    lows = [each for each in (stored.min, evaluate_if_known(score.min, state)) if each is not None]
    highs = [each for each in (stored.max, evaluate_if_known(score.max, state)) if each is not None]
    return max(lows, default=None), min(highs, default=None)


def evaluate_if_known(formula: Formula | None, state: State) -> Any:
    """The formula's value, or None if there is no formula or it reads something not given."""
    if formula is None:
        return None
    try:
        return formula(state.frame)
    except StatwrightError:
        if all(key in state.values for key in keys_read(formula.node)):
            raise
        return None


class Budget(Struct):
    spent: Number
    # None where the method's budget is optional and none was given.
    total: Number | None


class Review(Struct):
    problems: list[Problem] = []
    notices: list[str] = []
    budget: Budget | None = None
    # Those of the problems that an import only remarks on.
    lenient: list[Problem] = []

    def downgrade_lenient_problems(self) -> None:
        """For an import, where a refusal would lose all of a character over one field."""
        self.problems = [each for each in self.problems if each not in self.lenient]
        self.notices += [each.message for each in self.lenient]

    @property
    def remarks(self) -> list[str]:
        return [*map(str, self.problems), *self.notices]


def review(state: State) -> Review:
    """Effects play no part, and a method judges the scores as they were created."""
    state, found = state.without_effects(), Review()
    method = state.rules.methods.get(state.record.method)
    created = state.as_created()
    if method and (scores := scores_of(created, method)):
        judged = [each for each in scores if each.input not in state.rules.rolled_for_play]
        of_method = [*range_constraints(judged), *array_constraints(created, method)]
        _check_constraints(of_method, state, created, found)
        if any(score.cost for score in scores):
            costs = [_cost(created, score, in_range=not found.problems) for score in scores]
            found.budget = Budget(
                sum(filter(None, costs)), evaluate_if_known(method.budget, created)
            )
            _review_budget(found.budget, method, found, priced=None not in costs)
    _check_constraints(limit_constraints(state.rules, state.record.method), state, created, found)
    found.notices += _unusual_value_notices(state)
    found.notices += overspent(state).values()
    return found


def overspent(state: State) -> dict[str, str]:
    """A sentence for each pool of points that has paid for more than it had."""
    known, values = state.rules.definitions, state.values
    return {
        key: f"{known[key].label}: {show_value(-values[key])} more are spent than were earned."
        for key in sorted(state.rules.purses)
        if values.get(key, 0) < 0
    }


def enforce_limits(before: State, after: State) -> State:
    """Refuse a change that breaks a limit that always holds, unless it was broken already."""
    for each in limit_constraints(after.rules, None):
        if not each.notice and each.is_broken(after):
            complaint = each.complaint(after)
            if not (each.is_broken(before) and each.complaint(before) == complaint):
                raise RefusedError(complaint, key=each.key)
    return after


def scores_of(state: State, method: Method) -> list[Score]:
    return [score for score in method.scores if score.key in state.values]


def cost_at(state: State, score: Score, value: int) -> Number | None:
    """What the score would cost at this value, or None if it cannot be bought."""
    low, high = score_range(state, score)
    if not score.cost or (low is not None and value < low) or (high is not None and value > high):
        return None
    if value != state.frame.stored[score.input]:
        state = state.with_inputs({score.input: value})
    cost: Number = score.cost(state.frame)
    return cost


def _check_constraints(
    conditions: Iterable[Constraint], now: State, created: State, found: Review
) -> None:
    for each in conditions:
        if each.is_broken(state := created if each.at_creation else now):
            if each.notice:
                found.notices.append(each.complaint(state))
            elif (problem := Problem(each.complaint(state), each.key)) not in found.problems:
                found.problems.append(problem)
                found.lenient += [problem] * each.lenient


def _cost(state: State, score: Score, *, in_range: bool) -> Number | None:
    """None for a score that is off the price list, and has been reported as out of range."""
    try:
        cost: Number = score.cost(state.frame) if score.cost else 0
    except RefusedError:
        if in_range:
            raise
        return None
    return cost


def _review_budget(budget: Budget, method: Method, found: Review, *, priced: bool) -> None:
    if budget.total is None or (left := budget.total - budget.spent) == 0:
        return
    tally = f"The scores cost {show_value(budget.spent)} of {show_value(budget.total)} points"
    if left < 0:
        found.problems.append(Problem(f"{tally}: {show_value(-left)} too many.", "budget"))
    elif priced and method.exact:
        found.problems.append(Problem(f"{tally}: spend {show_value(left)} more.", "budget"))
    elif priced and method.unspent:
        found.notices.append(f"{tally}, which leaves {show_value(left)} unspent.")


def _unusual_value_notices(state: State) -> Iterator[str]:
    for each in state.rules.inputs_with_usual_range:
        value = state.frame.stored.get(each.key)
        if value is not None and not each.usual[0] <= value <= each.usual[1]:
            usual = f"outside the usual {each.usual[0]} to {each.usual[1]}"
            yield f"{each.label} is {show_value(value)}, {usual}. {each.unusual}".strip()


def _is_in_any_order(*scores_then_array: Any) -> bool:
    *scores, array = scores_then_array
    return sorted(scores) == sorted(array)


def _range_message(score: Score, state: State) -> str:
    label, allowed = (
        state.rules.definitions[score.key].label,
        describe_range(*score_range(state, score)),
    )
    return f"{label} must be {allowed}, not {state.frame.stored[score.input]}."


def _array_message(whose: str, array: Formula, inputs: Sequence[str], state: State) -> str:
    wanted, given = array(state.frame), tuple(state.frame.stored[key] for key in inputs)
    return f"The {whose}scores must be {show_value(wanted)} in any order, not {show_value(given)}."


def _limit_message(limit: Limit, state: State) -> str:
    return str(limit.message(state.frame))
