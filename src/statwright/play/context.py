"""The mutable state of a scene while actions run, with their events and work budget."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Set
from contextlib import contextmanager

from msgspec import msgpack, structs

from statwright import dice, limits
from statwright.character.build.legality import enforce_limits
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import RefusedError, StatwrightError
from statwright.language.budget import BudgetSpentError, WorkBudget
from statwright.play.checks.result import Cost
from statwright.play.durations import without_holders
from statwright.play.events import Event, Opposed, Rolled, Said
from statwright.play.occasion import Occasion, OuterAction
from statwright.play.scene import CharacterArgument, PlayResult, Scene, States
from statwright.rules.model.triggers import Edge, Subject

# Work is counted in terms of formula. These are the costs of what is not a formula.
_LEAST_STEP, _TERMS_PER_PART, _STEPS_TO_COMPILE = 4_000, 50, 100
_TERMS_PER_MEMBER = 500
_TOO_MUCH = "That is too much work for one action. Do it in smaller parts."
# A line that was just said is not said again.
_MOST_REPEATS = 20

# For each start and end of a round that passes outside a fight: the `once` triggers it has had.
RoundsTaken = dict[tuple[int, Edge], set[tuple[str, int]]]

encode_sorted = msgpack.Encoder(order="sorted").encode


class PlayContext(ABC):
    """A working copy of a scene. The caller's scene is never changed.

    Actions set off triggers, and triggers take actions, so `Engine` adds the firing of them.
    """

    def __init__(self, scene: Scene, dice_source: DiceSource) -> None:
        self.dice_source = dice_source
        # How many rolls and checks there have been.
        self.rolled = 0
        # The keys of what has been set off and is still running, each with whose it is.
        self.running: set[tuple[int, str]] = set()
        # Those whom play has looked at as one of a group, or for what hangs on an effect.
        self.reached: set[int] = set()
        # These end the events, and stand even if the trigger that caused one is taken back.
        self.opposed: set[Opposed] = set()
        self.has_read_hidden = False
        self.odds_work = dice.OddsBudget()
        self._work = WorkBudget(limits.ACTION_TERMS, _TOO_MUCH)
        # Goes up whenever anyone may have changed.
        self.version = 0
        self.start_from(scene)

    def start_from(self, scene: Scene) -> None:
        self.states = States(scene.states, scene.states.__getitem__)
        self.order, self.tallies = scene.order, scene.tallies
        self.events: list[Event] = []
        # Each change to a character, with their state before it, and how many have been noticed.
        self.changes: list[tuple[int, State]] = []
        self.noticed = 0
        self.rounds_taken: RoundsTaken = {}
        self.version += 1

    @property
    def scene(self) -> Scene:
        return Scene(self.states, self.order, self.tallies)

    def result(self) -> PlayResult:
        opposed = sorted(self.opposed, key=structs.astuple) if self.opposed else []
        return PlayResult(self.scene, self.events + opposed)

    def argument(self, who: int) -> CharacterArgument:
        return CharacterArgument(who, self.states[who])

    def group(self, name: str, who: int) -> list[CharacterArgument]:
        """Their `allies`, `foes` or `side`. Outside a fight they are a side of one."""
        ids = self.order.group(name, who) if self.order else [who] * (name == "side")
        self.reached.update(ids)
        self._work.spend(_TERMS_PER_MEMBER * len(ids))
        return [CharacterArgument(k, state) for k in ids if (state := self.states.find(k))]

    def update(self, who: int, state: State) -> None:
        if state is (before := self.states[who]):
            return
        if state.program is not before.program:
            # A formula effect has come or gone, so the sheet may have been compiled again.
            self.spend(state, _STEPS_TO_COMPILE)
        self.changes.append((who, before))
        self.states[who] = state
        self.version += 1

    @abstractmethod
    def listens(self, edge: Edge, subject: Subject, *parties: int) -> bool:
        """Whether one of these, or a bystander, has any trigger for that kind of moment."""

    @abstractmethod
    def fire(self, occasion: Occasion) -> None:
        """Set off each trigger that waits for it. They leave their changes in the occasion."""

    @abstractmethod
    def notice(self, outer: OuterAction | None = None) -> None:
        """Act on what has changed: end what hung on an effect, and fire for each condition."""

    @abstractmethod
    def results_read(self, check: str, outer: OuterAction | None, *parties: int) -> Set[str]:
        """The parts of that check's result that a trigger may go on to read."""

    @abstractmethod
    def run_action(self, who: int, action: str, params: Mapping[str, object]) -> None:
        """Have them take one of their game's actions, which a rule has set off."""

    @abstractmethod
    def scratch(self, dice_source: DiceSource) -> "PlayContext":
        """Another copy of the scene as it is now, to try something in on the same budget."""

    def pay(self, who: int, cost: Cost) -> None:
        """Have them take the action that a follow-up costs."""
        if (mark := (who, cost.action)) in self.running:
            label = self.states[who].rules.actions[cost.action].label
            raise RefusedError(f"{label} follows up a roll, and so would do itself for ever.")
        if len(self.running) > limits.SET_OFF_DEPTH:
            raise RefusedError(f"Rules set one another off at most {limits.SET_OFF_DEPTH} deep.")
        self.running.add(mark)
        try:
            self.run_action(who, cost.action, cost.params)
        finally:
            self.running.discard(mark)

    @contextmanager
    def set_off(self, who: int, key: str, cause: str) -> Iterator[None]:
        """Run what a rule has set off. If it is refused, take it back, say why, and carry on."""
        changes, told, tallies = len(self.changes), len(self.events), self.tallies
        # A trigger's recharge has its key, and may come while the trigger itself is running.
        marks = {(who, key)} - self.running
        self.running |= marks
        try:
            yield
            self.enforce_limits_since(changes)
        except BudgetSpentError:
            raise
        except StatwrightError as error:
            for each, state in self.states_before(changes).items():
                self.update(each, state)
            del self.changes[changes:]
            self.version += 1
            self.noticed, self.tallies = min(self.noticed, changes), tallies
            self.events[told:] = [Said(who, f"{cause} does nothing. {error}")]
            if self.may_refuse_in_secret(who):
                self.opposed.add(Opposed(who))
            if self.dice_source.tape:
                self.dice_source.tape.refusals[key] = str(error)
        finally:
            self.running -= marks

    def may_refuse_in_secret(self, who: int) -> bool:
        """Whether a refusal may now turn on what their player cannot see."""
        return self.has_read_hidden or not self.reached <= {who}

    def states_before(self, changes: int) -> dict[int, State]:
        """Of each who has changed since there were only this many changes."""
        return dict(reversed(self.changes[changes:]))

    def enforce_limits_since(self, changes: int) -> None:
        before = self.states_before(changes)
        self.enforce_limits(before, {each: self.states[each] for each in before})

    def enforce_limits(self, before: Mapping[int, State], after: Mapping[int, State]) -> None:
        for who, state in after.items():
            if state is not before[who] and state.rules.has_limits_in_play:
                enforce_limits(before[who], state)

    def identity(self, state: State) -> Hashable:
        """Equal for states that are stored alike, whoever else has what hangs on their effects."""
        record = state.record
        if any(each.holds for each in record.effects):
            record = structs.replace(record, effects=tuple(map(without_holders, record.effects)))
        return encode_sorted(record)

    def say(self, who: int, text: str) -> None:
        if (said := Said(who, text)) not in self.events[-_MOST_REPEATS:]:
            self.events.append(said)

    def log_amounts(self, who: int) -> None:
        for _, roll in self.dice_source.amounts:
            self.rolled += 1
            self.events.append(Rolled(who, roll))

    def spend(self, state: State, steps: int = 1, terms: int = 0) -> None:
        record = state.record
        parts = len(record.effects) + len(record.entries) + len(record.trackers)
        self._work.spend(
            steps * max(state.rules.terms + terms + _TERMS_PER_PART * parts, _LEAST_STEP)
        )

    @property
    def work_spent(self) -> float:
        """The terms spent since the last `reset_budget`."""
        return limits.ACTION_TERMS - self._work.left

    def reset_budget(self) -> None:
        """Give the next action a full work budget."""
        self._work.left = limits.ACTION_TERMS
