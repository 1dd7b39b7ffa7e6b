"""Find the mistakes in a ruleset that only show when a character is made.

The ruleset may have other mistakes. Whatever those touch is passed over, and the rest is vetted.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from statwright.character.effects import with_effect
from statwright.character.entering import Entering
from statwright.character.legality import cost_at, if_known, score_range, scores_of
from statwright.character.record import Record
from statwright.character.state import State
from statwright.errors import InputError, RulesetError, StatwrightError
from statwright.language.resolved import keys_read
from statwright.language.tree import Number
from statwright.language.values import show_value
from statwright.rules.methods import Method, Score
from statwright.rules.report import Report, under
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset
from statwright.rules.spec import Place

# Pricing a rank works out a whole sheet, so a huge ruleset is vetted only in part.
_ALLOWED_TERMS = 3_000_000
_MOST_RANKS = 200
# Compiling a sheet takes about as long as working it out this many times.
_SHEETS_PER_COMPILE = 200


class _Allowance:
    def __init__(self) -> None:
        self._left = _ALLOWED_TERMS

    def take(self, rules: Rules, sheets: int = 1) -> bool:
        cost = sheets * max(rules.terms // 10, 100)
        self._left -= cost
        return self._left > 0


def vet(ruleset: Ruleset, report: Report) -> None:
    allowance = _Allowance()
    for options in [(), *((name,) for name in ruleset.options)]:
        rules = ruleset.rules(options)
        if not _can_be_tried(rules, report):
            continue
        own = ruleset.options[options[0]].at if options else Place(ruleset.file)
        state = None
        for method in rules.methods.values():
            at = rules.spec.methods[method.key].at
            entering = Entering(rules, {}, play=True)
            _vet_defaults(entering, rules.spec.defaults, own, report)
            _vet_defaults(entering, method.defaults, at, report)
            if not allowance.take(rules):
                return
            record = Record("A new character", ruleset.id, method.key, options, entering.inputs)
            if (state := _first_sheet(rules, record, report)) and not report.blames(at):
                with report.at(at):
                    _vet_method(state, method, allowance)
        if state and not options:
            _vet_effects(state, report, allowance)


def _can_be_tried(rules: Rules, report: Report) -> bool:
    """A value with a mistake is left off the sheet, but every input must be sound."""
    if report.clean:
        return True
    stats = (each.at for each in (*rules.spec.kinds.values(), *rules.spec.stats.values()))
    return not any(map(report.blames, [Place(key="inputs"), *stats])) and all(
        key in rules.program.types and (each.optional or each.default is not None)
        for key, each in rules.inputs.items()
    )


def _vet_defaults(
    entering: Entering, defaults: Mapping[str, Any], owner: Place, report: Report
) -> None:
    names = entering.rules.names
    for name in defaults:
        report.spend(5 * len(names.tagged(name) or [name]))
    # One at a time where that can fail, since the report limits how many mistakes are looked for.
    unknown = [name for name in defaults if not (names.find(name) or names.tagged(name))]
    for name in unknown:
        with report.at(under(owner, f"defaults.{name}")):
            names.key(name, names.tags)
    entering.enter({name: value for name, value in defaults.items() if name not in unknown})
    for problem in entering.problems:
        report.add(under(owner, f"defaults.{problem.key}"), problem.message)
    entering.problems.clear()


def _first_sheet(rules: Rules, record: Record, report: Report) -> State | None:
    try:
        return State(rules, record)
    except RulesetError:
        raise
    except StatwrightError as error:
        failing = (d for d in rules.definitions.values() if str(error).startswith(f"'{d.key}' "))
        at = next((definition.at for definition in failing), Place())
        report.add(at, f"With every input at its default, {error}")
        return None


def _vet_effects(state: State, report: Report, allowance: _Allowance) -> None:
    """Ready-made effects that would depend on themselves."""
    rules = state.rules
    for key, effect in rules.spec.effects.items():
        if report.blames(effect.at) or len(rules.program.types) < len(rules.definitions):
            continue
        formulas = [source.text for source in effect.changes.values()]
        if all(text.lstrip("+-").isdigit() for text in formulas):
            continue
        if not allowance.take(rules, _SHEETS_PER_COMPILE):
            return
        try:
            with_effect(state, key, {}, None, None)
        except StatwrightError as error:
            # Any other refusal may be down to this character, who has only the defaults.
            if "depend on itself" in str(error):
                report.add(effect.at, str(error))


def _vet_method(state: State, method: Method, allowance: _Allowance) -> None:
    scores = scores_of(state, method)
    formulas = [method.budget, method.array, *(f for s in scores for f in (s.min, s.max, s.cost))]
    if any(formula and formula.type is None for formula in formulas):
        return
    for score in scores:
        low, high = score_range(state, score)
        if low is not None and high is not None and low > high:
            raise InputError(f"'{score.key}' must be at least {low} and at most {high}.")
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
        if method.exact and budget > dearest and all(_has_top(variant, s) for s in scores):
            raise InputError(f"{is_what}, but the dearest build costs only {show_value(dearest)}.")


def _has_top(state: State, score: Score) -> bool:
    return score_range(state, score)[1] is not None


def _prices(state: State, score: Score, allowance: _Allowance) -> list[Number]:
    low, high = score_range(state, score)
    if low is None:
        return []
    if high is None:
        high = low + 10
    if not 0 <= high - low <= _MOST_RANKS or not allowance.take(state.rules, high - low + 1):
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
