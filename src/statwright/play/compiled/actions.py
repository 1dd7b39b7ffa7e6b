"""Compile an action: its requirements, then each step on what the last one left."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from statwright.character.parameters import evaluate_arguments
from statwright.errors import RefusedError
from statwright.ir.expressions import (
    FULL_MASK,
    UnsupportedError,
    Word,
    all_of,
    any_of,
    bit,
    load,
    not_,
    overlap,
)
from statwright.language.resolved import Ask
from statwright.language.scalar.compiler import Formula, Params
from statwright.play.compiled import checks, effects, entries, formulas, scenes, uses
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import Facts
from statwright.play.compiled.fighters import Fighter, Group, fold_targets
from statwright.play.compiled.occasions import STOPPED, Occasion, Outer
from statwright.play.compiled.parameters import check_requirements, read_params, shared
from statwright.play.compiled.values import truth
from statwright.play.steps import compile_instruction, set_values
from statwright.play.uses import as_taken
from statwright.rules.model.procedures import Action, ActionCall, ActionStep
from statwright.rules.model.reserved import END_ROUND, SELF
from statwright.rules.model.triggers import Edge

# A case of a step, and whether it is taken.
Case = tuple[Word, dict[str, Any]]


def call_action(
    code: Code, who: Fighter, key: str, given: Params, outer: Outer | None = None
) -> None:
    """Have them take one of their game's actions, as a step or a cost does."""
    if action := who.kinds[0].rules.actions.get(key):
        if not any(each.random or each.asks for each in code.program.formulas_in(action)):
            given = shared(given)
        edges: list[Edge] = ["before", "after"]
        moments = [Occasion(e, "action", dict.fromkeys(action.known_as, True), who) for e in edges]
        outer = outer and code.program.outer_for(code, outer, moments)
    code.require(who.run(code, "action", _called, key, tuple(given.items()), outer))


def _called(code: Code, who: Fighter, key: str, given: Any, outer: Outer | None) -> None:
    if (action := who.kind.rules.actions.get(key)) is None:
        raise RefusedError(f"Their rules have no action '{key}'.")
    if key == END_ROUND:
        raise UnsupportedError("An action lets rounds pass.")
    run = ActionCompiler(code, who, action, outer)
    run.read_params(dict(given), takes_parts=False)
    run.run_steps()
    run.finish()
    code.count_work()


class ActionCompiler:
    """Writes what `ActionRun` does."""

    def __init__(
        self, code: Code, who: Fighter, action: Action, outer: Outer | None = None
    ) -> None:
        self.code, self.who, self.action, self._outer = code, who, action, outer
        self.params: dict[str, Any] = {}
        self._given: Params = {}

    def evaluate(self, formula: Formula, params: Params) -> Any:
        return formulas.evaluate(self.code, self.who, formula, params, self._answer_check_call)

    def kept(self, formula: Formula, params: Params) -> Any:
        return self.code.keep(self.evaluate(formula, params))

    def notice(self, who: Fighter) -> None:
        effects.notice(self.code, who, self.as_outer)

    def role(self, name: str, params: Params) -> Fighter:
        if name and name not in params:
            raise RefusedError(f"{self.action.label} needs its '{name}' for that.")
        return params[name] if name else self.who

    @property
    def as_outer(self) -> Outer:
        return Outer(self.who, self.action.known_as, tuple(self.params.items()))

    def read_params(self, given: Params, *, takes_parts: bool) -> Facts:
        """It spends the charge and the parts of a turn, and gives their counts as they were."""
        code, who, action = self.code, self.who, self.action
        self._given = read_params(code, who, action, given)
        self.params = {SELF: who} | self._given if SELF in action.holders else dict(self._given)
        action = as_taken(who.kinds[0].state, action, self._given)
        counts = uses.spend_charge(code, who, action, self.params) if action.charges else {}
        return counts | (uses.spend_parts(code, who, action, self.params) if takes_parts else {})

    def run_steps(self) -> None:
        changes = self._fire("before")
        self.params |= {key: value for key, value in changes.items() if key in self.action.params}

        def go_ahead() -> None:
            self.start()
            self.take_steps()
            self._fire("after")

        self.code.only_if(not_(changes[STOPPED]), go_ahead)

    def start(self) -> None:
        check_requirements(self.code, self.action, self.params, self.evaluate)

    def finish(self) -> None:
        if any(kind.state.trackers for kind in self.who.kinds):
            self.who.by_kind(
                self.code, partial(entries.refill_trackers, self.code, self.action, self._given)
            )
            self.notice(self.who)

    def _fire(self, edge: Edge) -> dict[str, Any]:
        action, names = self.action, dict.fromkeys(self.action.known_as, True)
        target = self.params.get(action.target.key) if action.target else self.who
        occasion = Occasion(
            edge, "action", names, self.who, target, self._outer, self.params, action.params
        )
        return self.code.program.fire(self.code, occasion)

    def take_steps(self) -> None:
        for step in self.action.steps:
            # A check may set triggers off, even if nothing is done with its result.
            makes_checks = any(each.asks for each in self.code.program.formulas_in(step))
            if not (step.assignments or step.tallies or step.instruction or makes_checks):
                continue
            if step.each_target:
                self._for_each_target(step)
            elif step.each_fighter:
                self._for_each_fighter(step)
            else:
                self._take(step, list(self._passing(step, self._cases(step))))

    def _cases(self, step: ActionStep) -> Iterator[Case]:
        if step.each is None:
            yield True, dict(self.params)
            return
        name, source = step.each
        sheet = formulas.Evaluator(self.code, self.who)
        for item in self.params.get(source, ()) if isinstance(source, str) else source:
            yield isinstance(source, str) or sheet.has(item), {**self.params, name: item}

    def _passing(self, step: ActionStep, cases: Iterator[Case]) -> Iterator[Case]:
        code = self.code
        is_found: Word = False
        for is_taken, case in cases:
            if step.when:
                is_asked = all_of(is_taken, not step.first or not_(is_found))
                test = partial(self._holds, step.when, case)
                is_taken = code.keep(code.branch(is_asked, test, lambda: False))
                is_found = any_of(is_found, is_taken)
            if is_taken != 0:
                yield is_taken, case

    def _holds(self, formula: Formula, params: Params) -> Word:
        return truth(self.evaluate(formula, params))

    def _for_each_target(self, step: ActionStep) -> None:
        assert step.each and self.action.target
        name, targets = step.each[0], self.params.get(self.action.target.key)

        def take(nothing: tuple[()], target: Fighter) -> tuple[()]:
            case = {**self.params, name: target}
            self._take(step, list(self._passing(step, iter([(True, case)]))))
            return nothing

        if type(targets) is Group:
            fold_targets(self.code, targets, (), take)
        elif targets:
            take((), targets)

    def _for_each_fighter(self, step: ActionStep) -> None:
        """Who passes its `when` is settled for all of them before anything is done to any."""
        assert step.each and isinstance(step.each[1], str)
        code, name, group = self.code, step.each[0], step.each[1]
        if step.tallies or any(each.role != name for each in step.assignments):
            raise UnsupportedError(f"{self.action.label} sets one value for each of a group.")
        # A trigger may take this same step meanwhile, so each depth has its own bit.
        offset, own = code.memory.offset(("passes", id(step))), code.let(bit(code.memory.depth))

        def exchange(other: Fighter, passes: Word) -> Word:
            marks = load(other.record, offset, 0, FULL_MASK)
            had = code.let(overlap(marks, own))
            code.increase(marks, (passes - had) * own)
            return had

        def mark(is_found: Word, other: Fighter) -> Word:
            is_asked = all_of(not_(other.is_dead), not (step.first and step.when) or not_(is_found))
            passing = self._passing(step, iter([(is_asked, {**self.params, name: other})]))
            passes = any_of(*(is_taken for is_taken, _ in passing))
            exchange(other, passes)
            return any_of(is_found, passes)

        def take(nothing: Any, other: Fighter) -> Any:
            self._take(step, [(exchange(other, 0), {**self.params, name: other})])
            return nothing

        scenes.fold_group(code, self.who, group, False, mark)
        scenes.fold_group(code, self.who, group, (), take)

    def _take(self, step: ActionStep, cases: list[Case]) -> None:
        code = self.code
        if len(cases) == 1 and cases[0][0] != 1:
            code.only_if(cases[0][0], partial(self._take, step, [(True, cases[0][1])]))
            return
        for is_taken, case in cases:
            for name, formula in step.lets:
                value = code.value_if(is_taken, partial(self.evaluate, formula, case))
                case[name] = code.keep(value)
        if cases and (step.assignments or step.tallies):
            set_values.compile(self, step, cases)
        for is_taken, case in cases if step.instruction else ():
            code.only_if(is_taken, partial(self._run_instruction, step, case))

    def _run_instruction(self, step: ActionStep, case: Params) -> None:
        who, instruction = self.role(step.on, case), step.instruction
        assert instruction
        if isinstance(instruction, ActionCall):
            given = evaluate_arguments(instruction.arguments, case, self.kept)
            call_action(self.code, who, instruction.action, given, self.as_outer)
        else:
            compile_instruction(self, instruction, who, case)

    def _answer_check_call(self, ask: Ask, given: dict[str, Any]) -> Any:
        by, against = (
            given.pop(k) if type(given.get(k)) is Fighter else None for k in ("by", "against")
        )
        if ask.question == "chance":
            return checks.chance(self.code, by or self.who, ask.check, given, against)
        result = checks.roll(self.code, by or self.who, ask.check, given, against, self.as_outer)
        return result if ask.question == "check" else result.part("success")
