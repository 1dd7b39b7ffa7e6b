"""Find the mistakes in a ruleset that only show when a character is made."""

from collections.abc import Iterator

from statwright.character.entering import Entering
from statwright.character.legality import cost_at, if_known, score_range, scores_of
from statwright.character.record import Record
from statwright.character.state import State
from statwright.errors import InputError
from statwright.language.resolved import keys_read
from statwright.language.tree import Number
from statwright.language.values import show_value
from statwright.rules.methods import Method, Score
from statwright.rules.report import Report, under
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset
from statwright.rules.spec import Place

# Pricing a rank works out a whole sheet, so a huge ruleset is priced only in part.
_PRICING_TERMS = 3_000_000


def vet(ruleset: Ruleset, report: Report) -> None:
    allowance = _Allowance()
    for options in [(), *((name,) for name in ruleset.options)]:
        rules = ruleset.rules(options)
        own = ruleset.options[options[0]].at if options else Place(ruleset.file)
        for method in rules.methods.values():
            at = rules.spec.methods[method.key].at
            entering = Entering(rules, {}, play=True)
            for defaults, place in ((rules.spec.defaults, own), (method.defaults, at)):
                entering.enter(defaults)
                while entering.problems:
                    problem = entering.problems.pop()
                    report.add(under(place, f"defaults.{problem.key}"), problem.message)
            if not allowance.take(rules):
                return
            with report.at(own):
                state = State(
                    rules,
                    Record("A new character", ruleset.id, method.key, options, entering.inputs),
                )
                with report.at(at):
                    _vet_method(state, method, allowance)


class _Allowance:
    def __init__(self) -> None:
        self._left = _PRICING_TERMS

    def take(self, rules: Rules, sheets: int = 1) -> bool:
        self._left -= sheets * max(rules.terms // 10, 100)
        return self._left > 0


def _vet_method(state: State, method: Method, allowance: _Allowance) -> None:
    scores = scores_of(state, method)
    if method.array and len(array := method.array(state.frame)) != len(scores):
        raise InputError(f"The array has {len(array)} numbers for {len(scores)} scores.")
    if not method.budget:
        return
    for setting, variant in _variants(state, keys_read(method.budget.node)):
        if not allowance.take(state.rules):
            return
        budget = if_known(method.budget, variant)
        prices = [_prices(variant, score, allowance) for score in scores]
        if budget is None or not all(prices):
            continue
        cheapest, dearest = sum(map(min, prices)), sum(map(max, prices))
        is_what = f"The budget is {show_value(budget)}{setting}"
        if budget < cheapest:
            raise InputError(f"{is_what}, but the cheapest build costs {show_value(cheapest)}.")
        if method.exact and budget > dearest and all(score.max for score in scores):
            raise InputError(f"{is_what}, but the dearest build costs only {show_value(dearest)}.")


def _prices(state: State, score: Score, allowance: _Allowance) -> list[Number]:
    low, high = score_range(state, score)
    if low is None:
        return []
    if high is None:
        high = low + 10
    if low > high:
        raise InputError(f"'{score.key}' must be at least {low} and at most {high}.")
    if high - low > 200 or not allowance.take(state.rules, high - low + 1):
        return []
    costs = (cost_at(state, score, value) for value in range(low, high + 1))
    return [cost for cost in costs if cost is not None]


def _variants(state: State, keys: list[str]) -> Iterator[tuple[str, State]]:
    """The state, and one for each choice, such as a tier, that these values depend on."""
    yield "", state
    seen = set(keys)
    for key in keys:
        definition = state.rules.definitions[key]
        keys += [each for each in definition.reads if each not in seen]
        seen.update(definition.reads)
        if definition.input and not definition.input.count:
            for choice in definition.input.choices:
                yield f" where {key} is {choice}", state.storing({key: choice})
