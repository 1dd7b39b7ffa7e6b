"""Find the mistakes in a ruleset that only show when a character is made.

The ruleset may have other mistakes. Whatever those touch is passed over, and the rest is checked.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from copy import copy
from itertools import chain
from typing import Any

from statwright.character.build.inputs import InputReader
from statwright.character.build.legality import (
    arrays_of,
    cost_at,
    evaluate_if_known,
    score_range,
    scores_of,
)
from statwright.character.record import Record
from statwright.character.state import State
from statwright.errors import InputError, StatwrightError, UnknownNameError
from statwright.language.budget import WorkBudget
from statwright.language.resolved import keys_read, keys_stored
from statwright.language.syntax.tree import Number
from statwright.language.types import Type
from statwright.language.values import fold, show_value
from statwright.rules.compile.lists import EntryList
from statwright.rules.compile.methods import Method, Score
from statwright.rules.load.layers import Finder, bundled_ids
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import VALUE_SECTIONS, PatchSpec, Place, RawItem
from statwright.rules.model.program import Program
from statwright.rules.model.variations import dependency_graph
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset
from statwright.rules.upgrade.names import members, named_items, words

# Pricing a rank works out a whole sheet, so a huge ruleset is checked only in part.
_ALLOWED_TERMS = 3_000_000
_MOST_RANKS = 200

# Compiling a sheet takes about as long as working it out this many times.
_SHEETS_PER_COMPILE = 200


class _Allowance(WorkBudget):
    left: float = _ALLOWED_TERMS

    def take(self, rules: Rules, sheets: int = 1) -> bool:
        return self.try_spend(sheets * max(rules.terms // 10, 100))


class ValidatedRuleset(Ruleset):
    """A user's ruleset. An option costs as much as the base, so each is checked when chosen."""

    def __init__(self, text: str, file: str, find: Finder, report: MistakeLog) -> None:
        super().__init__(text, file, find, report, {})
        report.require_budget(self.base.cost_to_load * len(self.options))
        self._validate((), self.base, report, _Allowance())
        self._validate_renames(report)
        self._spent = report.spent

    def vet_options(self, report: MistakeLog | None = None) -> None:
        """Raise every mistake in every option, together with any that `report` holds."""
        report = report or self._fresh_report()
        for _ in self._validate_each(self.options, report):
            pass
        report.finish()

    def _compile_options(self, options: tuple[str, ...]) -> Rules:
        report = self._fresh_report()
        singly = list(self._validate_each(filter(self.options.__contains__, options), report))
        report.finish()
        return singly[0] if len(singly) == len(options) == 1 else super()._compile_options(options)

    def _validate_renames(self, report: MistakeLog) -> None:
        """A misspelt new name would leave every saved character without its data."""
        known, renamed = {*self.options, *self.base.removed}, self.base.spec.renamed
        # No more options are compiled than it takes to find every new name.
        for rules in chain([self.base], self._validate_each(self.options, report)):
            fields = (f"{key}.{name}" for key, each in rules.lists.items() for name in each.fields)
            known.update(rules.definitions, rules.methods, rules.lists, fields)
            if known.issuperset(map(fold, renamed.values())):
                return
        for old, new in renamed.items():
            with report.at(Place(key=f"renamed.{old}")):
                if fold(new) not in known:
                    raise UnknownNameError.among("key", new, sorted(known))

    def _fresh_report(self) -> MistakeLog:
        report = MistakeLog(self.file)
        report.spend(self._spent)
        return report

    def _validate_each(self, names: Iterable[str], report: MistakeLog) -> Iterator[Rules]:
        allowance = _Allowance()
        for name in names:
            if (rules := self._combinations.get((name,))) is None:
                rules = self._combine((name,), report)
                self._validate((name,), rules, report, allowance)
                if report.clean:
                    self._combinations[name,] = rules
            yield rules

    def _validate(
        self, options: tuple[str, ...], rules: Rules, report: MistakeLog, allowance: _Allowance
    ) -> None:
        own = self.options[options[0]] if options else self.base.spec
        for owner, key in items_to_check(self, own, rules):
            owner.catalogue.validate(key, report)
        if not report.clean:
            rules = _without_values(rules, _keys_with_mistakes(rules, report))
        inherited = {k: v for k, v in rules.spec.defaults.items() if k not in own.defaults}
        for method in rules.methods.values():
            at = rules.spec.methods[method.key].at
            reader = InputReader(rules, {}, play=True)
            _validate_defaults(reader, inherited, self.base.spec.at, report)
            _validate_defaults(reader, own.defaults, own.at, report)
            _validate_defaults(reader, method.defaults, at, report)
            record = Record("A new character", self.id, method.key, options, reader.inputs)
            if not (state := _first_sheet(rules, record, report, allowance)):
                return
            rules = state.rules
            if not report.has_mistake_at(at):
                with report.at(at):
                    _validate_method(state, method, allowance)


def items_to_check(ruleset: Ruleset, patch: PatchSpec, rules: Rules) -> list[tuple[EntryList, str]]:
    """The catalogue items of a game or of one option, each with its list.

    A bundled game's hundreds are sound, unless they name something that an overlay changes.
    """
    changed = {word for path in rules.spec.remove for word in fold(path).split(".")[1:]}
    for section, key, item in chain(*map(named_items, ruleset.own_tables)):
        changed |= {each.word for each in members(section, item)} if section == "lists" else {key}
    for key, part in rules.spec.shared.items():
        changed |= set() if changed.isdisjoint(map(fold, part.uses)) else {key}

    def is_sound(versions: list[RawItem]) -> bool:
        is_bundled = all(each.at.file in bundled_ids() for each in versions)
        return is_bundled and changed.isdisjoint(words(versions))

    return [
        (owner, key)
        for owner in rules.lists.values()
        if owner.key in patch.lists
        for key in patch.lists[owner.key].catalogue
        if not is_sound([*rules.spec.lists[owner.key].catalogue[key].values()])
    ]


def _keys_with_mistakes(rules: Rules, report: MistakeLog) -> set[str]:
    """The values that may not be what the designer meant. A stat's parts stand or fall together."""
    kinds = {name for name, kind in rules.spec.kinds.items() if report.has_mistake_at(kind.at)}
    stats = {
        name
        for name, stat in rules.spec.stats.items()
        if report.has_mistake_at(stat.at) or not kinds.isdisjoint(map(fold, stat.tags))
    }
    return {
        key
        for key, each in rules.definitions.items()
        if each.stat in stats
        or any(report.has_mistake_at(Place(key=f"{section}.{key}")) for section in VALUE_SECTIONS)
        or report.has_mistake_at(each.at)
        or (each.input and each.input.required)
    }


def _without_values(rules: Rules, keys: set[str]) -> Rules:
    """Rules whose sheet leaves out these values, and all that read them."""
    kept: dict[str, Type] = {}
    for key, of_type in rules.program.types.items():
        each = rules.program.definitions[key]
        stored = {key, *keys_stored(each.node, each.present)}
        if stored.isdisjoint(keys) and all(read in kept for read in each.reads):
            kept[key] = of_type
    partial = copy(rules)
    partial.program = Program(rules.program.definitions, kept, rules.names)
    return partial


def _validate_defaults(
    reader: InputReader, defaults: Mapping[str, Any], owner: Place, report: MistakeLog
) -> None:
    rules, usable = reader.rules, {}
    for name, value in defaults.items():
        with report.at(owner.child(f"defaults.{name}")):
            keys = rules.names.members([name], report)
            report.spend(5 * len(keys))
            if all(key in rules.program.types for key in keys):
                usable[name] = value
    reader.enter(usable)
    for problem in reader.problems:
        report.add(owner.child(f"defaults.{problem.key}"), problem.message)
    reader.problems.clear()


def _first_sheet(
    rules: Rules, record: Record, report: MistakeLog, allowance: _Allowance
) -> State | None:
    """The sheet without whatever cannot be worked out, or None once the allowance is spent."""
    sheets = 1
    while allowance.take(rules, sheets):
        try:
            return State(rules, record)
        except StatwrightError as error:
            key = error.failed_key
            report.add(
                rules.program.definitions[key].at, f"With every input at its default, {error}"
            )
            rules, sheets = _without_values(rules, {key}), _SHEETS_PER_COMPILE
    return None


def _validate_method(state: State, method: Method, allowance: _Allowance) -> None:
    if not _is_sound(method, state.program.types):
        return
    scores = scores_of(state, method)
    for score in scores:
        low, high = score_range(state, score)
        if low is not None and high is not None and low > high:
            raise InputError(f"'{score.key}' must be at least {low} and at most {high}.")
    for array in arrays_of(state, method):
        if (size := len(array.numbers(state.frame))) != len(array.scores):
            which = f"array for '{array.name}'" if len(method.arrays) > 1 else "array"
            raise InputError(f"The {which} has {size} numbers for {len(array.scores)} scores.")
    scores = [score for score in scores if score.cost]
    if not method.budget:
        return
    for setting, variant in _variants(state, keys_read(method.budget.node)):
        if not allowance.take(state.rules):
            return
        budget = evaluate_if_known(method.budget, variant)
        prices = [_prices(variant, score, allowance) for score in scores]
        if budget is None or not all(prices):
            continue
        cheapest, dearest = sum(map(min, prices)), sum(map(max, prices))
        is_what = f"The budget is {show_value(budget)}{setting}"
        if budget < cheapest:
            raise InputError(f"{is_what}, but the cheapest build costs {show_value(cheapest)}.")
        if method.exact and budget > dearest and all(_has_maximum(variant, s) for s in scores):
            raise InputError(f"{is_what}, but the dearest build costs only {show_value(dearest)}.")


def _is_sound(method: Method, sound: Container[str]) -> bool:
    of_scores = (each for score in method.scores for each in (score.min, score.max, score.cost))
    return all(score.key in sound and score.input in sound for score in method.scores) and all(
        formula.type
        and all(key in sound for key in [*keys_read(formula.node), *keys_stored(formula.node)])
        for formula in filter(None, [method.budget, *method.arrays.values(), *of_scores])
    )


def _has_maximum(state: State, score: Score) -> bool:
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
    for key in dependency_graph(keys, state.program.definitions):
        definition = state.program.definitions[key]
        if definition.input and not definition.input.count:
            for choice in definition.input.choices:
                yield f" where {key} is {choice}", state.with_inputs({key: choice})
