"""A quick way through the commonest task: an action such as `damage`, on one who meets no surprise.

It is wanted for every amount at every number of points, which is most of a forecast's set-up. So
the action's own formulas are called without a stage, and those that no wound can change are called
once. Whatever rolls, or does more than set an input, is left to the engine.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from statwright.analysis.forecast.rehearsal.known_states import Atlas, Known
from statwright.analysis.forecast.rehearsal.reads import Memo
from statwright.analysis.forecast.rehearsal.watched_state import Watched, roots_of
from statwright.character.build.inputs import input_change
from statwright.character.build.legality import limit_constraints
from statwright.character.dice_source import NoDice
from statwright.character.modifiers import target_key
from statwright.character.parameters import read_params
from statwright.errors import StatwrightError
from statwright.language.resolved import Ask, keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import walk
from statwright.play.procedure import CallStep
from statwright.rules.model.procedures import Action, ActionStep, Assignment
from statwright.rules.model.reserved import END_ROUND
from statwright.rules.rules import Rules


class _Step(NamedTuple):
    when: Formula | None
    # None for a step that only the engine can take.
    assignments: list[Assignment] | None


class _Case(NamedTuple):
    params: dict[str, Any]
    # What it leaves of each state that it has been done to.
    afters: dict[Known, Known | None]


class Shortcut:
    """For one action of one set of rules."""

    def __init__(self, action: Action, rules: Rules, atlas: Atlas) -> None:
        self._action, self._atlas = action, atlas
        self._refills = {action.key, *action.refills}
        self._steps = [_Step(s.when, _assignments(s)) for s in action.steps if _does_anything(s)]
        tests = [*(each.that for each in action.requirements), *(s.when for s in self._steps)]
        formulas = [*(formula for _, formula in action.lets), *filter(None, tests)]
        self.is_open = (
            all(map(_is_certain, formulas))
            and not any(each.each and each.when for each in action.steps)
            and action.key != END_ROUND
        )
        steady = 0
        for _, formula in action.lets:
            if _may_be_wounded(formula, rules):
                break
            steady += 1
        self._steady, self._lets = action.lets[:steady], action.lets[steady:]
        later = [*(formula for _, formula in self._lets), *filter(None, tests)]
        for _, target, formula in (a for step in self._steps for a in step.assignments or ()):
            later += [formula, Formula(target)]
        # Calls that agree in these, once the steady values are worked out, are one case.
        self._needed = {name for formula in later for name in formula.locals_read}
        self._calls: Memo[_Case] = Memo(1)
        self._cases: dict[Hashable, _Case] = {}
        self._lawful: dict[Known, bool] = {}

    def after(self, call: CallStep, known: Known) -> Known | None:
        """None where it takes the engine to say."""
        try:
            case = self._calls.find(call, known) or self._case_of(call, known)
            if known not in case.afters:
                case.afters[known] = self._after(dict(case.params), known)
        except StatwrightError:
            return None
        return case.afters[known]

    def _after(self, params: dict[str, Any], known: Known) -> Known | None:
        state = known.state
        if any(t.refill and t.refill.action in self._refills for t in state.trackers.values()):
            return None
        for name, formula in self._lets:
            params[name] = formula(state.frame, params)
        for each in self._action.requirements:
            if not each.that(state.frame, params):
                return None
        for when, assignments in self._steps:
            if when and not when(state.frame, params):
                continue
            if assignments is None:
                return None
            inputs = {}
            for _, target, formula in assignments:
                key, value = target_key(target, params), formula(state.frame, params)
                if value != state.values.get(key):
                    definition = state.rules.definitions.get(key) or state.definition(key)
                    key, value = input_change(state, definition, value)
                    inputs[key] = value
            if inputs:
                known = self._atlas.with_inputs_from_play(known, inputs)
                state = known.state
        return known if self._keeps_limits(known) else None

    def _keeps_limits(self, known: Known) -> bool:
        if (kept := self._lawful.get(known)) is None:
            limits = (
                each for each in limit_constraints(known.state.rules, None) if not each.notice
            )
            kept = self._lawful[known] = not any(each.is_broken(known.state) for each in limits)
        return kept

    def _case_of(self, call: CallStep, known: Known) -> _Case:
        state = Watched(known, self._atlas, self._calls.lenses[0].reads)
        params = read_params(state, self._action, dict(call.arguments), NoDice())
        for name, formula in self._steady:
            params[name] = formula(state.frame, params)
        needed = tuple(item for item in params.items() if item[0] in self._needed)
        case = self._cases.setdefault(needed, _Case(dict(needed), {}))
        self._calls.keep(call, [known], case)
        return case


def _does_anything(step: ActionStep) -> bool:
    return bool(step.assignments or step.instruction)


def _assignments(step: ActionStep) -> list[Assignment] | None:
    if step.instruction or step.each or step.lets or step.on:
        return None
    plain = all(not role and _is_certain(formula) for role, _, formula in step.assignments)
    return step.assignments if plain else None


def _is_certain(formula: Formula) -> bool:
    return not formula.random and Ask not in map(type, walk(formula.node))


def _may_be_wounded(formula: Formula, rules: Rules) -> bool:
    roots = (root for key in keys_read(formula.node) for root in roots_of(rules.program, key))
    return any(kind == "stored" and rules.inputs[key].temporary for kind, key in roots)
