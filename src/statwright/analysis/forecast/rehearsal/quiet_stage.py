"""The stage on which a forecast rehearses: its states are watched, and nobody is listening."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from statwright import limits
from statwright.analysis.forecast.rehearsal.guards import Guard, Guarded
from statwright.analysis.forecast.rehearsal.tasks import Task, keeps_time
from statwright.analysis.forecast.rehearsal.watched_state import EntangledError, Watched
from statwright.character.dice_source import DiceSource
from statwright.character.entry_arguments import EntryArgument
from statwright.character.state import State
from statwright.play.context import ResolvedStep
from statwright.play.engine import Engine
from statwright.play.procedure import CallStep
from statwright.play.scene import CharacterArgument, Scene
from statwright.play.steps import AddEffectStep
from statwright.rules.model.triggers import Edge, Subject


class QuietStage(Engine):
    quiet = True

    def __init__(
        self,
        scene: Scene,
        dice_source: DiceSource,
        count: Callable[[], None],
        patient: int | None = None,
    ) -> None:
        """What is handed to the `patient` is put off. `count` is called at each run."""
        super().__init__(scene, dice_source)
        self._count, self._patient = count, patient
        # The guard that a step has raised for its deed.
        self.guards: list[Guard] = []

    def watched(self, who: int) -> Watched:
        state = self.states[who]
        assert isinstance(state, Watched)
        return state

    def listens(self, edge: Edge, subject: Subject, *parties: int) -> bool:
        return subject == "time" and super().listens(edge, subject, *parties)

    def results_read(self, check: str, outer: Any, *parties: int) -> set[str]:
        return set()

    def notice(self, outer: Any = None) -> None:
        pass

    def apply_step(self, job: ResolvedStep, who: int, by: int) -> None:
        job = job._replace(outer=None) if isinstance(job, CallStep | AddEffectStep) else job
        guard = self.guards.pop() if self.guards else None
        if who != self._patient:
            if guard:
                raise EntangledError
            job.run(self, who, by)
            return
        state, is_timed = self.watched(who), type(job) is AddEffectStep
        if type(job) is CallStep:
            if any(type(value) in (CharacterArgument, EntryArgument) for _, value in job.arguments):
                raise EntangledError
            is_timed = keeps_time(job.action, state.rules)
        job = Guarded(guard, job) if guard else job
        task = Task(job, who, self.order.place) if is_timed and self.order else Task(job)
        self.states[who] = state.awaiting(task)

    def enforce_limits(self, before: Mapping[int, State], after: Mapping[int, Any]) -> None:
        super().enforce_limits(
            before, {who: each for who, each in after.items() if not each.waiting}
        )

    def identity(self, state: Any) -> Hashable:
        return state.known, state.waiting

    def spend(self, state: State, steps: int = 1) -> None:
        self._work.spend(steps * state.rules.terms)

    def reset_budget(self) -> None:
        self._work.left = limits.ACTION_TERMS
        self.guards.clear()
        self._count()
