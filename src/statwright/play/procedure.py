"""Carry out an action: requirements first, then each step on the state that the last one left."""

from collections.abc import Mapping
from typing import Any

from msgspec import structs

from statwright import dice, limits
from statwright.character.build.inputs import input_change
from statwright.character.build.legality import keeping_limits
from statwright.character.dealer import Dealer, bind
from statwright.character.parameters import admit, pass_along, read_params
from statwright.character.state import State, key_of
from statwright.errors import InputError, LimitError, RefusedError
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.syntax.tree import Value
from statwright.play.attempt import CheckResult
from statwright.play.checks import answer_chance, attempt
from statwright.rules.model.procedures import Action, Step

END_ROUND = "end_round"
# Work is counted in terms of formula. These are the costs of what is not a formula.
_LEAST_STEP, _TERMS_PER_PART, _STEPS_TO_COMPILE = 4_000, 50, 100


class Performance:
    """One action on one character. `state` is the result, with what was said and rolled."""

    def __init__(self, state: State, dealer: Dealer) -> None:
        self.state, self._dealer = state, dealer
        self.said: list[str] = []
        self.checks: list[CheckResult] = []
        self.rolls: list[dice.Roll] = []
        self._work, self._odds_work = 0, dice.Work()

    def perform(self, action: Action, typed: Mapping[str, Any]) -> "Performance":
        before = self.state
        self._do(action, typed)
        keeping_limits(before, self.state)
        return self

    def _do(self, action: Action, typed: Mapping[str, Any]) -> None:
        params = read_params(self.state, action, typed, self._dealer)
        if action.key == END_ROUND:
            self._pass_rounds(action, params)
        else:
            self._run(action, params)

    def _run(self, action: Action, params: dict[str, Any]) -> None:
        self._spend()
        admit(action, params, self._evaluate)
        for step in action.steps:
            if cases := [case for case in self._cases(step, params) if self._applies(step, case)]:
                self._take(step, cases)

    def _pass_rounds(self, action: Action, params: dict[str, Any]) -> None:
        left = params.get("rounds", 1)
        while left > 0:
            before, rolled = self.state, len(self.rolls) + len(self.checks)
            self._run(action, params | {"rounds": 1})
            passed = 1
            if self.state is before and rolled == len(self.rolls) + len(self.checks):
                # Every round is the same as this one until an effect ends.
                passed = min(
                    [left, *(each.rounds for each in before.record.effects if each.rounds)]
                )
            self._age_effects(passed)
            left -= passed

    def _age_effects(self, rounds: int) -> None:
        effects = self.state.record.effects
        if any(effect.rounds for effect in effects):
            aged = [
                structs.replace(effect, rounds=effect.rounds - rounds) if effect.rounds else effect
                for effect in effects
                if effect.rounds is None or effect.rounds > rounds
            ]
            program = self.state.program
            self.state = self.state.replace(effects=tuple(aged)).settled()
            if self.state.program is not program:
                # A formula effect has ended, so the sheet was compiled again.
                self._spend(_STEPS_TO_COMPILE)

    def _cases(self, step: Step, params: Params) -> list[Params]:
        if step.each is None:
            return [params]
        name, source = step.each
        if isinstance(source, str):
            return [{**params, name: item} for item in params.get(source, ())]
        return [{**params, name: key} for key in source if key in self.state.values]

    def _applies(self, step: Step, params: Params) -> bool:
        return step.when is None or bool(self._evaluate(step.when, params))

    def _take(self, step: Step, cases: list[Params]) -> None:
        changes: dict[str, Value] = {}
        for params in cases:
            if step.says and (said := self._evaluate(step.says, params)) not in self.said:
                self.said.append(said)
            for target, formula in step.assignments:
                definition = self.state.rules.definitions[key_of(target, params)]
                try:
                    key, value = input_change(
                        self.state, definition, self._evaluate(formula, params)
                    )
                except InputError as error:
                    raise RefusedError(error.problem, kind="refused") from None
                changes[key] = value
        if changes:
            self._spend()
            self.state = self.state.gaining(changes).settled()
        if step.action:
            for params in cases:
                arguments = pass_along(step.arguments, params, self._evaluate)
                self._do(self.state.rules.actions[step.action], arguments)

    def _evaluate(self, formula: Formula, params: Params) -> Any:
        if not formula.random:
            return formula(self.state.frame, params, self._answer)
        roll = self._dealer.roll(bind(formula, self.state, params, self._answer))
        if roll.entries:
            self.rolls.append(roll)
        return bool(roll.total) if formula.type and formula.type.kind == "flag" else roll.total

    def _answer(self, question: str, check: str, names: tuple[str, ...], *given: Any) -> Any:
        self._spend()
        if question == "chance":
            return answer_chance(self.state, question, check, names, *given, work=self._odds_work)
        typed = dict(zip(names, given, strict=True))
        result = attempt(self.state, check, typed, self._dealer).roll(self._dealer)
        self.checks.append(result)
        return bool(result.success)

    def _spend(self, steps: int = 1) -> None:
        record = self.state.record
        parts = len(record.effects) + len(record.entries) + len(record.trackers)
        self._work += steps * max(self.state.rules.terms + _TERMS_PER_PART * parts, _LEAST_STEP)
        if self._work > limits.ACTION_TERMS:
            raise LimitError("That is too much work for one action. Do it in smaller parts.")
