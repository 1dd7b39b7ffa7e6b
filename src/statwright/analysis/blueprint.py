"""A character with its given values in place and its other scores still open."""

import operator
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property, partial, reduce
from typing import Any, TypeAlias

import numpy as np

from statwright.analysis import limits
from statwright.analysis.build_request import BuildRequest, is_point_buy
from statwright.analysis.fixed_scores import must_be_given, require_same_grants
from statwright.analysis.generate.exact_random import integer_array
from statwright.analysis.sheet_tracer import SheetTracer
from statwright.character.build.creation import BuildResult, find_method, start_build
from statwright.character.build.inputs import InputReader, typed_values
from statwright.character.build.legality import (
    array_constraints,
    limit_constraints,
    range_constraints,
    scores_of,
)
from statwright.character.dice_source import DiceSource
from statwright.character.record import FORMAT, Record
from statwright.character.state import State
from statwright.errors import BuildError, InputError, LimitError
from statwright.facade.character import Character
from statwright.language import types
from statwright.language.columns.arrays import FAULT, Array, Column, integer_column
from statwright.language.columns.graph import GraphEvaluator, GraphNode, Term, conjuncts, reads
from statwright.language.columns.kernels import Meter, unmetered
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Value
from statwright.language.values import fold
from statwright.rules.model.inputs import Input

# Open scores, by the key of the input that each sets.
Scores: TypeAlias = dict[str, int]

_PLACEHOLDER_NAME = "This character"
_SHORT_RANGE = 100
_BUDGET = Input(key="budget", label="The budget", type=types.NUMBER)


class Blueprint:
    def __init__(self, request: BuildRequest) -> None:
        self.game, ruleset = request.game, request.game.ruleset
        self.layers, self._typed_budget = _extract_typed_budget(request)
        self.options, self.method, reader = start_build(
            ruleset, self.layers, request.method, request.options
        )
        _raise_problems(reader)
        self.rules, self.given = reader.rules, reader.given
        record = Record(
            _PLACEHOLDER_NAME,
            ruleset.id,
            self.method.key,
            self.options,
            reader.inputs,
            format=FORMAT,
        )
        self.state = State(self.rules, record).with_grants()
        self.scores = scores_of(self.state, self.method)
        undecided = [score for score in self.scores if score.input not in self.given]
        # The open scores, by the key of the input that each sets.
        self.open = {score.input: score for score in undecided if score.is_open}
        self.sheets = SheetTracer(self.state, list(self.open))
        self._apply_adjustments(reader)
        self._user_formulas: list[Formula] = []
        require_same_grants(self.state, self.method, self.sheets, self.open)

    def only(self, keys: Collection[str]) -> "Blueprint":
        """The same characters, with only these open scores and the rules that read no others."""
        if self.open.keys() <= set(keys):
            return self
        bounds = [term for key in keys for side in self.bounds[key] for term in side]
        for term in [self.overspend, *bounds]:
            if others := reads(term).difference(keys):
                raise must_be_given(self.state, self.open[min(others)], "what can be bought")
        part = copy(self)
        part.open = {key: score for key, score in self.open.items() if key in keys}
        part.bounds = {key: self.bounds[key] for key in part.open}
        part.computable_conditions = part._own(self.computable_conditions)
        return part

    def _own(self, terms: Iterable[Term]) -> list[Term]:
        return [each for each in _split_conditions(terms) if reads(each) <= self.open.keys()]

    def _apply_adjustments(self, reader: InputReader) -> None:
        """Take in typed values, such as a pool's points left, that are stored as a difference."""
        for name in (name for layer in self.layers for name in layer):
            typed = self.rules.definitions.get(self.rules.names.find(name) or "")
            if typed and typed.adjusts and not typed.typed and reads(self.sheets.value(typed.key)):
                raise InputError(f"{typed.label} depends on the scores, so it cannot be fixed.")
        if (finished := reader.finish(self.state)) is not self.state:
            self.state, self.sheets = finished, SheetTracer(finished, list(self.open))
        _raise_problems(reader)

    def run(self, scores: Mapping[str, Column], meter: Meter = unmetered) -> GraphEvaluator:
        """Evaluates terms for these values of the open scores."""
        inputs = {self.sheets.inputs[key]: column for key, column in scores.items()}
        return GraphEvaluator(inputs, meter)

    def run_arrays(self, scores: Mapping[str, Array], meter: Meter = unmetered) -> GraphEvaluator:
        return self.run({key: integer_column(each) for key, each in scores.items()}, meter)

    def run_builds(self, builds: Sequence[Scores]) -> GraphEvaluator:
        return self.run_arrays({key: integer_array([b[key] for b in builds]) for key in self.open})

    def run_grid(self, values: Mapping[str, Array], meter: Meter = unmetered) -> GraphEvaluator:
        """For every combination of these values, with one axis for each score."""
        return self.run_arrays(dict(zip(values, np.ix_(*values.values()), strict=True)), meter)

    def draft(self, scores: Mapping[str, Value], name: str = _PLACEHOLDER_NAME) -> BuildResult:
        layers = [*self.layers, scores]
        return self.game.draft(name, layers, self.method.key, self.options, DiceSource(0))

    def character(self, scores: Mapping[str, Value], name: str = _PLACEHOLDER_NAME) -> Character:
        """Made, or refused, exactly as `new` would."""
        return self.game.accept(self.draft(scores, name), name)

    @property
    def labels(self) -> dict[str, str]:
        """Each score's short name."""
        return {score.key: self.rules.definitions[score.key].short for score in self.scores}

    def scores_of(self, character: Character) -> dict[str, Value]:
        """As they would be typed: one that was given keeps the game's notation."""
        stored = character.state.frame.stored
        return {score.key: stored[score.input] for score in self.scores} | self._given_scores

    @cached_property
    def _given_scores(self) -> dict[str, Value]:
        keys = [score.key for score in self.scores if score.input in self.given]
        typed = typed_values(self.state, play=False) if keys else {}
        return {key: typed[key] for key in keys if key in typed}

    def term(self, text: str, wanted: types.Type | None = None) -> Term:
        """A user's formula. One that fails for every character raises its own error."""
        return self._trace_formula(self.state.program.formula(text, wanted))

    def goal(self, text: str) -> Term:
        """A formula that gives a number or a flag."""
        formula = self.state.program.formula(text)
        if formula.type and (formula.type.numeric or formula.type == types.FLAG):
            return self._trace_formula(formula)
        return self.term(text, types.NUMBER)

    def _trace_formula(self, formula: Formula) -> Term:
        self._user_formulas.append(formula)
        if (term := self.sheets.formula(formula.node)) is FAULT:
            Character(self.game, self.state).evaluate(formula.text)
        return term

    @property
    def assumed_defaults(self) -> dict[str, Value]:
        """The choices that the user's formulas read, but that are neither given nor open."""
        stored, definitions = self.state.frame.stored, self.rules.definitions
        stats = {score.key for score in self.scores}
        return {
            key: stored[key]
            for key in self.sheets.inputs_behind(self._user_formulas)
            if key in stored and key not in self.given and key not in self.open
            if not (self.rules.inputs[key].play or definitions[key].hidden)
            if definitions[key].stat not in stats
        }

    def requirements(self, texts: Sequence[str]) -> list[Term]:
        if len(texts) > limits.REQUIREMENTS:
            raise LimitError(f"There can be at most {limits.REQUIREMENTS} requirements.")
        return _split_conditions(self.term(text, types.FLAG) for text in texts)

    @cached_property
    def bounds(self) -> dict[str, tuple[list[Term], list[Term]]]:
        """Everything that each open score must be at least, and at most. A fault is no bound."""

        def side(own: int | None, formula: Formula | None) -> list[Term]:
            by_method = formula and self.sheets.formula(formula.node)
            return [each for each in (own, by_method) if each not in (None, FAULT)]

        inputs = self.rules.inputs
        return {
            key: (side(inputs[key].min, score.min), side(inputs[key].max, score.max))
            for key, score in self.open.items()
        }

    def assume_scores_in_range(self) -> None:
        """From here on, terms need be right only for scores within the method's bounds."""
        ranges = {}
        for key, sides in self.bounds.items():
            lows, highs = ([each for each in side if type(each) is int] for side in sides)
            if lows and highs and min(highs) - max(lows) < _SHORT_RANGE:
                ranges[key] = range(max(lows), min(highs) + 1)
        self.sheets.ranges = ranges

    @cached_property
    def _costs(self) -> list[Term]:
        return [self.sheets.formula(score.cost.node) for score in self.scores if score.cost]

    @cached_property
    def overspend(self) -> Term:
        """The cost of the scores less the budget, or None if there is no budget."""
        formula = self.method.budget
        budget = self.sheets.formula(formula.node) if formula else self._typed_budget
        if budget in (None, FAULT):
            return None
        allowed = self.sheets.call(operator.mul, budget, -1)
        return reduce(partial(self.sheets.call, operator.add), self._costs, allowed)

    @property
    def missing_budget_keys(self) -> list[str]:
        """What must still be given before there is a budget to spend."""
        buys = any(score.cost and not score.is_dealt for score in self.open.values())
        if not (buys and self.overspend is None):
            return []
        read = keys_read(self.method.budget.node) if self.method.budget else []
        return [key for key in read if key not in self.state.values] or [_BUDGET.key]

    def require_budget(self) -> None:
        if missing := tuple(self.missing_budget_keys):
            method = f"The method '{self.method.key}' of {self.game.name}"
            wanted = " ".join(f"{key}=N" for key in missing)
            raise InputError(
                f"{method} has no budget of its own. Give one, as {wanted}.",
                kind="missing",
                key=missing[0],
                missing=missing,
            )

    def limit_conditions(self, in_range: Container[str] = ()) -> list[Term]:
        """The method's ranges and price list and the game's limits, but not the budget.

        The scores `in_range` get no check of their range: the caller keeps them within it.
        """
        sheets, unchecked = self.sheets, [s for s in self.scores if s.input not in in_range]
        ranges = map(sheets.meets, range_constraints(unchecked))
        # An array that is the same for everyone needs no check, as the sampler only shuffles it.
        arrays = array_constraints(self.state, self.method)
        rules = [each for each in arrays if reads(sheets.formula(each.formula.node))]
        rules += limit_constraints(self.rules, self.method.key)
        return self._own([*ranges, *map(sheets.known, self._costs), *map(sheets.meets, rules)])

    @cached_property
    def computable_conditions(self) -> list[Term]:
        """The conditions under which the whole sheet can be worked out."""
        return _split_conditions(map(self.sheets.sound, self.state.program.types))

    @property
    def legal(self) -> list[Term]:
        """Everything that `new` asks of the open scores."""
        compare = operator.eq if self.method.exact else operator.le
        affordable = self.overspend is None or self.sheets.call(compare, self.overspend, 0)
        return _split_conditions(
            [*self.limit_conditions(), affordable, *self.computable_conditions]
        )


def _raise_problems(reader: InputReader) -> None:
    if reader.problems:
        raise BuildError("These values cannot be used:", reader.problems)


def _split_conditions(terms: Iterable[Term]) -> list[Term]:
    parts = (part for term in terms for part in conjuncts(term))
    return list(dict.fromkeys(part if type(part) is GraphNode else False for part in parts))


def _extract_typed_budget(request: BuildRequest) -> tuple[list[Mapping[str, Any]], Any]:
    """A point buy that declares no budget at all still takes one here."""
    rules, layers = request.rules, list(request.layers)
    typed = [v for layer in layers for k, v in layer.items() if fold(k) == _BUDGET.key]
    unbudgeted = [each for each in rules.methods.values() if is_point_buy(each) and not each.budget]
    if not (typed and unbudgeted):
        return layers, None
    if not rules.names.find(_BUDGET.key):
        layers = [{k: v for k, v in each.items() if fold(k) != _BUDGET.key} for each in layers]
    applies = find_method(rules, request.method) in unbudgeted
    return layers, _BUDGET.read(typed[-1]) if applies else None
