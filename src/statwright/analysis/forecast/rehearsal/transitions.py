"""Get each transition from the real engine, once.

An attack is rehearsed with what it does to its target put off, which leaves a script: a few
outcomes such as "takes `damage amount=7`". Each of those is then worked out for the target alone.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from statwright.analysis.forecast.fighter import Fighter
from statwright.analysis.forecast.rehearsal.guards import with_guards
from statwright.analysis.forecast.rehearsal.known_states import Atlas, Known, Patch
from statwright.analysis.forecast.rehearsal.plain_actions import Shortcut
from statwright.analysis.forecast.rehearsal.quiet_stage import QuietStage
from statwright.analysis.forecast.rehearsal.reads import Lens, Memo
from statwright.analysis.forecast.rehearsal.tasks import Clock, OwnTurn, Task
from statwright.analysis.forecast.rehearsal.watched_state import EntangledError, Watched
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import LimitError, RefusedError, StatwrightError
from statwright.play.enumerator import DiceEnumerator
from statwright.play.moves import Move, targeted_moves
from statwright.play.order import Member, Order
from statwright.play.outcome_tree import OutcomeTree
from statwright.play.procedure import ActionRun, CallStep
from statwright.play.scene import Scene
from statwright.rules.model.procedures import Action
from statwright.rules.rules import Rules

_T = TypeVar("_T")
# What is done to one fighter, in order.
Change: TypeAlias = tuple[Patch | Task, ...]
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
    def __init__(
        self, pulse: Callable[[], None], *, by_name: bool = False, putting_off: bool = True
    ) -> None:
        """`pulse` is called at each run of the engine, and may raise to stop the work."""
        self.atlas, self._pulse, self._putting_off = Atlas(by_name), pulse, putting_off
        # All that any move has read of one who acts, and of a target.
        self.actors, self.targets = Lens(), Lens()
        # Counted in runs of the engine, so that a seed gives the same forecast on any machine.
        self.work = 0
        # False once the outcomes of some task have had to be sampled.
        self.exact = True
        self._enumerator = DiceEnumerator()
        self._shortcuts: dict[tuple[Rules, str], Shortcut | None] = {}
        self._heeded: dict[Hashable, int] = {}
        self._options: Memo[list[Option]] = Memo(1)
        self._scripts: dict[Hashable, Memo[Script]] = defaultdict(partial(Memo, 2))
        self._tasks: dict[object, Memo[dict[Patch | None, float]]] = defaultdict(partial(Memo, 1))

    def options(self, known: Known) -> list[Option]:
        memo = self._options
        if (found := memo.find(None, known)) is None:
            state = Watched(known, self.atlas, memo.lenses[0].reads)
            found = [Option.of(move, state) for move in targeted_moves(state) if not unfilled(move)]
            if memo.keep(None, [known], found):
                self.actors.take_in(memo.lenses[0].reads)
        return found

    def script(self, option: Option, actor: Fighter, target: Fighter, *states: Known) -> Script:
        memo, pair = self._scripts[option.key], (actor.id, actor.place, target.id)
        if script := memo.find(None, *states) or memo.find(pair, *states):
            return script
        rehearse = partial(self._rehearse, option, actor, target, states, memo)
        try:
            try:
                script = rehearse(self._putting_off)
            except EntangledError:
                script = rehearse(False)
        except StatwrightError as error:
            raise error.with_prefix(f"{actor.name}'s {option.label}") from None
        personal = any(map(_is_personal, (x for both in script.outcomes for c in both for x in c)))
        if memo.keep(pair if personal else None, states, script):
            self.actors.take_in(memo.lenses[0].reads)
        return script

    def heed(self, option: Option) -> None:
        """From now on, tell targets apart by whatever this move has read of them."""
        lens = self._scripts[option.key].lenses[1]
        if self._heeded.get(option.key) != lens.age:
            self._heeded[option.key] = lens.age
            self.targets.take_in(lens.reads)

    def after(self, change: Change, known: Known) -> dict[Known, float]:
        """The chance of each state that it leaves. A refusal raises `LateRefusalError`."""
        if len(change) == 1:
            return self._after(change[0], known)
        spread = {known: 1.0}
        for step in change:
            if len(spread) == 1:
                spread = self._after(step, *spread)
                continue
            before, spread = spread, {}
            for state, chance in before.items():
                for each, share in self._after(step, state).items():
                    spread[each] = spread.get(each, 0.0) + chance * share
        return spread

    def _after(self, step: Patch | Task, known: Known) -> dict[Known, float]:
        if isinstance(step, Patch):
            return {self.atlas.patched(known, step): 1.0}
        if type(step.job) is CallStep and (after := self._by_shortcut(step.job, known)):
            return {after: 1.0}
        spread: dict[Known, float] = {}
        for patch, chance in self._patches(step, known).items():
            if patch is None:
                raise LateRefusalError
            after = self.atlas.patched(known, patch)
            spread[after] = spread.get(after, 0.0) + chance
        return spread

    def _by_shortcut(self, call: CallStep, known: Known) -> Known | None:
        key = rules, name = known.state.rules, call.action
        if key not in self._shortcuts:
            made = (
                Shortcut(rules.actions[name], rules, self.atlas) if name in rules.actions else None
            )
            self._shortcuts[key] = made if made and made.is_open else None
        shortcut = self._shortcuts[key]
        return shortcut.after(call, known) if shortcut else None

    def _patches(self, task: Task, known: Known) -> Mapping[Any, float]:
        """None stands for a refusal."""
        job, who, place = task
        # Like jobs read much the same, so they share a lens. Each effect brings its own hooks.
        hooks = known.kit.facets["effects"] if type(job) is OwnTurn else None
        memo = self._tasks[type(job), type(job) is Clock or job[0], hooks]
        if (found := memo.find(tag := (task, type(job)), known)) is not None:
            return found
        scene = Scene({who: Watched(known, self.atlas, memo.lenses[0].reads)}, _order(place, who))

        def run(dice_source: DiceSource) -> Patch | None:
            context = QuietStage(scene, dice_source, self._count)
            try:
                job.run(context, who, who)
                context.enforce_limits(scene.states, context.states)
            except RefusedError:
                return None
            return self.atlas.difference(known, context.watched(who).known)

        self._count()
        self._enumerator.reset_budgets()
        try:
            found = _merged(self._enumerator.each(partial(run, self._enumerator)))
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
        scene, on = Scene(states, _order(actor.place, *states)), [target.id]

        def stage_for(dice_source: DiceSource) -> QuietStage:
            return QuietStage(scene, dice_source, self._count, target.id if putting_off else None)

        def changes(after: Mapping[int, Any]) -> tuple[Change, Change]:
            own, theirs = (self._change(each.known, after[who]) for who, each in states.items())
            return own, theirs

        def play(dice_source: DiceSource) -> tuple[Change, Change]:
            context = stage_for(dice_source)
            try:
                ActionRun(context, actor.id, option.action, on, actor.id).run(option.typed)
                context.enforce_limits(states, context.states)
            except RefusedError:
                return (), ()
            return changes(context.states)

        self._enumerator.reset_budgets()
        context = stage_for(self._enumerator)
        # As if set off, since asking whether the actor is able would read their wounds.
        tree = OutcomeTree(
            context, actor.id, with_guards(option.action, context.guards), on, by=actor.id
        )
        try:
            found = tree.expand(option.typed)
            for error in (each.refusal for each in found):
                if error and not isinstance(error, RefusedError):
                    raise error
            return Script(_merged((b.chance, changes(b.states)) for b in found))
        except RefusedError:
            return Script({})
        except LimitError:
            return Script(_sampled(play), exact=False)

    def _change(self, before: Known, after: Watched) -> Change:
        written = () if after.known is before else (self.atlas.difference(before, after.known),)
        return (*written, *after.waiting)

    def _count(self) -> None:
        self.work += 1
        self._pulse()


def unfilled(move: Move) -> list[str]:
    """The parameters that someone would have to type."""
    action = move.action
    filled = (action.target, action.tool)
    return [key for key, each in action.params.items() if each.required and each not in filled]


def _order(place: int, *present: int) -> Order:
    return Order(tuple(Member(who, None) for who in present), place=place)


def _is_personal(step: Patch | Task) -> bool:
    """Whether it may say whose turn an effect waits for."""
    if isinstance(step, Patch):
        return any(each.rounds or each.until for each in step.fields.get("effects", ()))
    return bool(step.who)


def _merged(outcomes: Iterable[tuple[Any, _T]]) -> dict[_T, float]:
    merged: dict[_T, float] = {}
    for chance, outcome in outcomes:
        merged[outcome] = merged.get(outcome, 0.0) + float(chance)
    return merged


def _sampled(play: Callable[[DiceSource], _T]) -> dict[_T, float]:
    return _merged((1 / _TRIALS, play(DiceSource(seed))) for seed in range(_TRIALS))
