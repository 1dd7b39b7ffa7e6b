"""Judge a character by its method and its game's limits."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from statwright.character.state import State
from statwright.errors import Problem, RefusedError, StatwrightError
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Number
from statwright.language.values import show_value
from statwright.rules.compile.methods import Limit, Method, Score
from statwright.rules.model.inputs import span


class Budget(Struct):
    spent: Number
    # None where the method's budget is optional and none was given.
    total: Number | None


class Review(Struct):
    problems: list[Problem] = []
    notices: list[str] = []
    budget: Budget | None = None

    @property
    def remarks(self) -> list[str]:
        return [*map(str, self.problems), *self.notices]


def review(state: State) -> Review:
    """Effects play no part, and a method judges the scores as they were created."""
    state, found = state.unaffected(), Review()
    method = state.rules.methods.get(state.record.method)
    created = state.ungained()
    if method and method.scores:
        _review_scores(created, method, found)
    for limit in state.rules.limits:
        if not limit.methods or state.record.method in limit.methods:
            for problem in _broken(created if limit.methods else state, limit):
                if limit.notice:
                    found.notices.append(problem.message)
                else:
                    found.problems.append(problem)
    found.notices += _unusual(state)
    for key in sorted(state.rules.purses):
        if (left := state.values.get(key, 0)) < 0:
            label = state.rules.definitions[key].label
            found.notices.append(f"{label}: {show_value(-left)} more are spent than were earned.")
    return found


def keeping_limits(before: State, after: State) -> State:
    """Refuse a change that breaks a limit that always holds, unless it was broken already."""
    for limit in after.rules.limits:
        if not (limit.methods or limit.notice):
            for problem in _broken(after, limit):
                if problem not in _broken(before, limit):
                    raise RefusedError(problem)
    return after


def scores_of(state: State, method: Method) -> list[Score]:
    return [score for score in method.scores if score.key in state.values]


def score_range(state: State, score: Score) -> tuple[int | None, int | None]:
    """What the method allows, within what the input itself does."""
    stored = state.rules.inputs[score.input]
    lows = [each for each in (stored.min, if_known(score.min, state)) if each is not None]
    highs = [each for each in (stored.max, if_known(score.max, state)) if each is not None]
    return max(lows, default=None), min(highs, default=None)


def cost_at(state: State, score: Score, value: int) -> Number | None:
    """What the score would cost at this value, or None if it cannot be bought."""
    low, high = score_range(state, score)
    if not score.cost or (low is not None and value < low) or (high is not None and value > high):
        return None
    if value != state.frame.stored[score.input]:
        state = state.storing({score.input: value})
    cost: Number = score.cost(state.frame)
    return cost


def if_known(formula: Formula | None, state: State) -> Any:
    """The formula's value, or None if there is no formula or it reads something not given."""
    if formula is None:
        return None
    try:
        return formula(state.frame)
    except StatwrightError:
        if all(key in state.values for key in keys_read(formula.node)):
            raise
        return None


def _review_scores(state: State, method: Method, found: Review) -> None:
    scores, stored = scores_of(state, method), state.frame.stored
    for score in scores:
        low, high = score_range(state, score)
        value = stored[score.input]
        if (low is not None and value < low) or (high is not None and value > high):
            label = state.rules.definitions[score.key].label
            message = f"{label} must be {span(low, high)}, not {value}."
            found.problems.append(Problem(message, score.key))
    if method.array:
        wanted, given = method.array(state.frame), [stored[score.input] for score in scores]
        if sorted(wanted) != sorted(given):
            order = f"{show_value(wanted)} in any order"
            message = f"The scores must be {order}, not {show_value(tuple(given))}."
            found.problems.append(Problem(message))
    if scores and scores[0].cost:
        costs = [_cost(state, score, in_range=not found.problems) for score in scores]
        found.budget = Budget(sum(filter(None, costs)), if_known(method.budget, state))
        _review_budget(found.budget, method, found, priced=None not in costs)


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


def _broken(state: State, limit: Limit) -> Iterator[Problem]:
    if (not limit.key or limit.key in state.values) and if_known(limit.that, state) is False:
        yield Problem(limit.message(state.frame), limit.key, kind="refused")


def _unusual(state: State) -> Iterator[str]:
    for each in state.rules.with_usual_range:
        value = state.frame.stored.get(each.key)
        if value is not None and not each.usual[0] <= value <= each.usual[1]:
            usual = f"outside the usual {each.usual[0]} to {each.usual[1]}"
            yield f"{each.label} is {show_value(value)}, {usual}. {each.unusual}".strip()
