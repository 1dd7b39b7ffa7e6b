"""Put off a step's question about its target, along with the step.

`when = "blow.success and not foe.dead"` reads someone whose damage is still waiting. The part about
them goes with the deed as a guard, so the script still serves for a target at any number of points.
"""

from typing import Any, NamedTuple

from msgspec import structs

from statwright.language.resolved import Ask
from statwright.language.scalar.compiler import NO_FRAME, Asker, Formula, Frame, Params
from statwright.language.syntax.tree import Logic, walk
from statwright.play.context import PlayContext, ResolvedStep
from statwright.play.scene import CharacterArgument
from statwright.rules.model.procedures import Action, ActionStep


class Guard(NamedTuple):
    role: str
    tests: tuple[Formula, ...]


class Guarded(NamedTuple):
    guard: Guard
    job: ResolvedStep

    def run(self, context: PlayContext, who: int, by: int) -> None:
        params = {self.guard.role: CharacterArgument(who, context.states[who])}
        if all(test(NO_FRAME, params) for test in self.guard.tests):
            self.job.run(context, who, by)


def with_guards(action: Action, raised: list[Guard]) -> Action:
    """The same action, in which a step adds to `raised` the guard for the deed that follows."""
    return structs.replace(action, steps=[_guarded(step, raised) for step in action.steps])


def _guarded(step: ActionStep, raised: list[Guard]) -> ActionStep:
    when = step.when
    if not (when and step.on and step.instruction) or step.assignments or when.random:
        return step
    node = when.node
    operands = node.operands if isinstance(node, Logic) and node.operator == "and" else (node,)
    tests = tuple(part for part in map(when.part, operands) if _is_about(part, step.on))
    others = [part for part in map(when.part, operands) if part not in tests]
    split = _Split(when, others, Guard(step.on, tests), raised)
    return structs.replace(step, when=split) if tests else step


def _is_about(test: Formula, role: str) -> bool:
    return test.locals_read == {role} and not (
        test.reads_sheet or Ask in map(type, walk(test.node))
    )


class _Split(Formula):
    def __init__(
        self, whole: Formula, others: list[Formula], guard: Guard, raised: list[Guard]
    ) -> None:
        super().__init__(whole.node, whole.type, whole.text)
        self._whole, self._others, self._guard, self._raised = whole, others, guard, raised

    def __call__(self, frame: Frame, params: Params | None = None, ask: Asker | None = None) -> Any:
        role = (params or {}).get(self._guard.role)
        if not (role and role.state.waiting):
            return self._whole(frame, params, ask)
        if holds := all(each(frame, params, ask) for each in self._others):
            self._raised.append(self._guard)
        return holds
