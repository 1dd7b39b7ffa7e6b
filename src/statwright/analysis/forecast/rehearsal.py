"""Get each transition from the real engine, once.

An attack is rehearsed with what it does to its target put off, which leaves a script: a few
outcomes such as "takes `damage amount=7`". Each of those is then worked out for the target alone.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from statwright import limits
from statwright.analysis.forecast.atlas import Atlas, Known, Patch
from statwright.analysis.forecast.fighter import Fighter
from statwright.analysis.forecast.lens import Lens, Memo
from statwright.analysis.forecast.tasks import Task, keeps_time
from statwright.analysis.forecast.watched import EntangledError, Watched
from statwright.character.dealer import Dealer
from statwright.character.held import Held
from statwright.character.state import State
from statwright.errors import InputError, LimitError, RefusedError
from statwright.play.branches import Oracle, Tree
from statwright.play.deeds import Putting
from statwright.play.moves import Move, on_others
from statwright.play.order import Member, Order
from statwright.play.procedure import Calling, Performance
from statwright.play.scene import Role, Scene
from statwright.play.stage import Job, Stage
from statwright.rules.model.procedures import Action

_T = TypeVar("_T")
# What is done to one fighter, in order.
Change: TypeAlias = tuple[Patch | Task, ...]
_REFUSALS = (RefusedError, InputError)
# Plays to go by, for something with too many outcomes to list.
_TRIALS = 200


class Option(NamedTuple):
    """A move, apart from the state that it was found in."""

    key: tuple[int, str]
    label: str
    action: Action
    typed: Mapping[str, Any]
    per_turn: int
    in_routine: int

    @classmethod
    def of(cls, move: Move, state: State) -> "Option":
        key, counts = (id(move.action), move.label), (move.per_turn(state), move.in_routine(state))
        return cls(key, move.label, move.action, move.typed, *counts)


class Script:
    """Each way that a move can go, for the actor and for the target. If refused, there is none."""

    def __init__(self, outcomes: Mapping[tuple[Change, Change], float], exact: bool = True) -> None:
        self.outcomes, self.exact = outcomes, exact
        self.spends = all(own for own, _ in outcomes)


class LateRefusalError(Exception):
    """Something that was put off has been refused, which would have undone the whole action."""


class Rehearsal:
    def __init__(self, pulse: Callable[[], None], *, putting_off: bool = True) -> None:
        """`pulse` is called at each run of the engine, and may raise to stop the work."""
        self.atlas, self._pulse, self._putting_off = Atlas(), pulse, putting_off
        # All that any move has read of one who acts, and of a target.
        self.actors, self.targets = Lens(), Lens()
        # Counted in runs of the engine, so that a seed gives the same forecast on any machine.
        self.work = 0
        # False once the outcomes of some task have had to be sampled.
        self.exact = True
        self._oracle = Oracle()
        self._options: Memo[list[Option]] = Memo(1)
        self._scripts: dict[Hashable, Memo[Script]] = defaultdict(partial(Memo, 2))
        self._tasks: dict[object, Memo[dict[Patch | None, float]]] = defaultdict(partial(Memo, 1))

    def options(self, known: Known) -> list[Option]:
        memo = self._options
        if (found := memo.find(None, known)) is None:
            state = Watched(known, self.atlas, memo.lenses[0].reads)
            found = [Option.of(move, state) for move in on_others(state)]
            if memo.keep(None, [known], found):
                self.actors.take_in(memo.lenses[0].reads)
        return found

    def script(self, option: Option, actor: Fighter, target: Fighter, *states: Known) -> Script:
        memo, pair = self._scripts[option.key], (actor.id, actor.place, target.id)
        if script := memo.find(None, *states) or memo.find(pair, *states):
            return script
        rehearse = partial(self._rehearse, option, actor, target, states, memo)
        try:
            script = rehearse(self._putting_off)
        except EntangledError:
            script = rehearse(False)
        personal = any(map(_is_personal, (x for both in script.outcomes for c in both for x in c)))
        if memo.keep(pair if personal else None, states, script):
            self.actors.take_in(memo.lenses[0].reads)
            self.targets.take_in(memo.lenses[1].reads)
        return script

    def after(self, change: Change, known: Known) -> dict[Known, float]:
        """The chance of each state that it leaves. A refusal raises `LateRefusalError`."""
        patched, spread = self.atlas.patched, {known: 1.0}
        for step in change:
            before, spread = spread, {}
            for state, chance in before.items():
                patches = {step: 1.0} if type(step) is Patch else self._patches(step, state)  # type: ignore[arg-type]
                for patch, share in patches.items():
                    if patch is None:
                        raise LateRefusalError
                    each = patched(state, patch)
                    spread[each] = spread.get(each, 0.0) + chance * share
        return spread

    def _patches(self, task: Task, known: Known) -> Mapping[Any, float]:
        """None stands for a refusal."""
        job, who, place = task
        memo = self._tasks[type(job), job[0] if isinstance(job[0], str) else ""]
        if (found := memo.find(tag := (task, type(job)), known)) is not None:
            return found
        scene = Scene({who: Watched(known, self.atlas, memo.lenses[0].reads)}, _order(place, who))

        def run(dealer: Dealer) -> Patch | None:
            stage = _Stage(scene, dealer, self._count)
            try:
                job.run(stage, who, who)
                stage.keep_limits(scene.states, stage.states)
            except _REFUSALS:
                return None
            return self.atlas.difference(known, stage.watched(who).known)

        self._count()
        self._oracle.renew()
        try:
            found = _merged(self._oracle.each(partial(run, self._oracle)))
        except LimitError:
            found, self.exact = _sampled(run), False
        memo.keep(tag, [known], found)
        return found

    def _rehearse(
        self,
        option: Option,
        actor: Fighter,
        target: Fighter,
        before: tuple[Known, ...],
        memo: Memo[Script],
        putting_off: bool,
    ) -> Script:
        roles = zip((actor.id, target.id), before, memo.lenses, strict=True)
        states = {who: Watched(known, self.atlas, lens.reads) for who, known, lens in roles}
        scene = Scene(states, _order(actor.place, *states))

        def stage_for(dealer: Dealer) -> _Stage:
            return _Stage(scene, dealer, self._count, target.id if putting_off else None)

        def changes(after: Mapping[int, Any]) -> tuple[Change, Change]:
            own, theirs = (self._change(each.known, after[who]) for who, each in states.items())
            return own, theirs

        def play(dealer: Dealer) -> tuple[Change, Change]:
            stage = stage_for(dealer)
            try:
                Performance(stage, actor.id, option.action, [target.id]).run(option.typed)
                stage.keep_limits(states, stage.states)
            except _REFUSALS:
                return (), ()
            return changes(stage.states)

        self._oracle.renew()
        tree = Tree(stage_for(self._oracle), actor.id, option.action, [target.id])
        try:
            return Script(_merged((b.chance, changes(b.states)) for b in tree.grow(option.typed)))
        except _REFUSALS:
            return Script({})
        except LimitError:
            return Script(_sampled(play), exact=False)

    def _change(self, before: Known, after: Watched) -> Change:
        written = () if after.known is before else (self.atlas.difference(before, after.known),)
        return (*written, *after.waiting)

    def _count(self) -> None:
        self.work += 1
        self._pulse()


class _Stage(Stage):
    """Its states are watched, and what is handed to the `patient` is put off."""

    quiet = True

    def __init__(
        self, scene: Scene, dealer: Dealer, count: Callable[[], None], patient: int | None = None
    ) -> None:
        super().__init__(scene, dealer)
        self._count, self._patient = count, patient

    def watched(self, who: int) -> Watched:
        state = self.states[who]
        assert isinstance(state, Watched)
        return state

    def hand(self, job: Job, who: int, by: int) -> None:
        state, task = self.watched(who), Task(job)
        if who != self._patient:
            job.run(self, who, by)
            return
        if type(job) is Calling:
            if any(type(value) in (Role, Held) for _, value in job.arguments):
                raise EntangledError
            if self.order and keeps_time([state.rules.actions.get(job.action)], state.rules):
                task = Task(job, who, self.order.place)
        self.states[who] = state.awaiting(task)

    def keep_limits(self, before: Mapping[int, State], after: Mapping[int, Any]) -> None:
        super().keep_limits(before, {who: each for who, each in after.items() if not each.waiting})

    def identity(self, state: Any) -> Hashable:
        return state.known, state.waiting

    def spend(self, state: State, steps: int = 1) -> None:
        self._work.spend(steps * state.rules.terms)

    def rest(self) -> None:
        self._work.left = limits.ACTION_TERMS
        self._count()


def _order(place: int, *present: int) -> Order:
    return Order(tuple(Member(who, None) for who in present), place=place)


def _is_personal(step: Patch | Task) -> bool:
    """Whether it may say whose turn an effect waits for."""
    if isinstance(step, Patch):
        return any(each.rounds or each.until for each in step.fields.get("effects", ()))
    return bool(step.who) or type(step.job) is Putting


def _merged(outcomes: Iterable[tuple[Any, _T]]) -> dict[_T, float]:
    merged: dict[_T, float] = {}
    for chance, outcome in outcomes:
        merged[outcome] = merged.get(outcome, 0.0) + float(chance)
    return merged


def _sampled(play: Callable[[Dealer], _T]) -> dict[_T, float]:
    return _merged((1 / _TRIALS, play(Dealer(seed))) for seed in range(_TRIALS))
