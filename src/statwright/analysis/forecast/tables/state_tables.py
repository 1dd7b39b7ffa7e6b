"""Number the states that a fight's fighters pass through, and table the ways between them."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from statwright.analysis import limits
from statwright.analysis.forecast.fighter import Lineup
from statwright.analysis.forecast.rehearsal.known_states import Known
from statwright.analysis.forecast.rehearsal.reads import Lens
from statwright.analysis.forecast.rehearsal.tasks import Clock, OwnTurn, Task
from statwright.analysis.forecast.rehearsal.transitions import Change, Script
from statwright.analysis.forecast.tables.lookup import (
    Growing,
    Lotteries,
    Numbering,
    Numbers,
    OutgrownError,
    Table,
)
from statwright.analysis.forecast.tactics import Choice, Rest, Tactics

# A state's flags: whether each of these moments may change it.
START, END, ROUND = 1, 2, 4
# What is left of the start of a turn that has begun.
PROMPTS = 8
_EDGES = {START: "start", END: "end", ROUND: "round", PROMPTS: "prompts"}
_MOMENTS = {flag: OwnTurn(edge) for flag, edge in _EDGES.items()}
# The cure of one who has none.
NO_CURE = -1


class Standing(NamedTuple):
    """One fighter in one state."""

    # Their index in the lineup.
    column: int
    known: Known
    # Whether they have been out at any time.
    fell: bool


class Tables:
    def __init__(
        self, lineup: Lineup, tactics: Tactics, round_place: int, most_strain: float
    ) -> None:
        """An effect that begins at the end of a round counts down at `round_place`."""
        self._fighters, self._tactics, self._round_place = lineup.fighters, tactics, round_place
        self._rehearsal = rehearsal = tactics.rehearsal
        self._most_strain, self._spent = most_strain, (len(rehearsal.atlas), rehearsal.work)
        self._numbers: dict[tuple[int, Known, bool], int] = {}
        # No state is number 0, which a table keeps for a cell that is not filled yet.
        self.states = [Standing(0, rehearsal.atlas.of(lineup.fighters[0].state), False)]
        self.flags, self.points = Growing(np.uint8), Growing(float)
        self.standing = Growing(bool)
        self._actors, self._targets = _Views(rehearsal.actors), _Views(rehearsal.targets)
        self._note(self.states[0], 0)
        # Every flag that some state has; the columns that hold timed effects; what those wait for.
        self.flags_met = 0
        self.timed_columns: set[int] = set()
        self.places_awaited: set[int] = set()
        self.fighters_awaited: set[int] = set()

        # A moment's flag stands for what it does to whichever fighter it comes to.
        self.changes: Numbering[Change | int] = Numbering((), *_MOMENTS)
        # Gives a state, or minus the number of a lottery of states.
        self.after = Table(self.changes, self.states, self._after)
        self.fates, self.fated = Lotteries(bits=4), Growing(np.int32)
        self.fated.append(0)

        self.scripts = Lotteries(bits=10)
        # For each outcome of a script: the change to the actor, to the target, and what follows.
        self.own, self.theirs, self.following = (Growing(np.intp) for _ in range(3))
        for each in (self.own, self.theirs, self.following):
            each.append(0)
        self.changes_actors = False
        self.rests: Numbering[Rest] = Numbering(())
        self._scripts: dict[tuple[Script, Rest], int] = {}
        self._choices: dict[int | None, Table] = {}

    def number(self, column: int, known: Known, fell: bool = False) -> int:
        key = (column, known, fell or known.out)
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = len(self.states)
            if number > limits.FORECAST_NUMBERS or self.strain > self._most_strain:
                raise OutgrownError
            self.states.append(state := Standing(*key))
            flags = 0
            for flag in (START, END, ROUND):
                if self._rehearsal.after(self._change(flag, column), known).keys() != {known}:
                    flags |= flag
            self.flags_met |= flags
            self._note(state, flags)
            self._note_effects(state)
        return number

    @property
    def strain(self) -> float:
        """How much of the engine's work these tables have taken, where 1 is their limit."""
        states, runs = len(self._rehearsal.atlas), self._rehearsal.work
        return max(
            (states - self._spent[0]) / limits.FORECAST_STATES,
            (runs - self._spent[1]) / limits.FORECAST_RUNS,
        )

    def attacks(self, rest: int, actors: Numbers, targets: Numbers) -> Numbers:
        """The script that each actor follows against each target."""
        return self._chosen(rest, actors, targets)

    def cures(self, healers: Numbers, allies: Numbers) -> Numbers:
        """The script that each healer follows for each fallen ally, or `NO_CURE`."""
        return self._chosen(None, healers, allies)

    def _chosen(self, rest: int | None, actors: Numbers, targets: Numbers) -> Numbers:
        """A choice may read something new that tells states apart, and then all are made again."""
        own, theirs = self._actors, self._targets
        self._refocus()
        while True:
            if rest not in self._choices:
                columns = self.states if rest is None else theirs.examples
                self._choices[rest] = Table(own.examples, columns, partial(self._choose, rest))
            seen = targets if rest is None else theirs.of.at(targets)
            found = self._choices[rest](own.of.at(actors), seen)
            if not self._refocus():
                return found

    def _refocus(self) -> bool:
        split = self._actors.refocus(self.states) | self._targets.refocus(self.states)
        if split:
            self._choices.clear()
        return split

    def _choose(self, rest: int | None, view: int, seen: int) -> int:
        actor = self._actors.examples[view]
        target = self.states[seen] if rest is None else self._targets.examples[seen]
        both = (self._fighters[actor[0]], actor.known, self._fighters[target[0]], target.known)
        if rest is not None:
            return self._script(self._tactics.attack(*both, self.rests.things[rest]))
        choice = self._tactics.cure(*both)
        return self._script(choice) if choice.option else NO_CURE

    def _script(self, choice: Choice) -> int:
        _, script, rest = choice
        if not script.exact or self.strain > self._most_strain:
            raise OutgrownError
        if (script, rest) not in self._scripts:
            self._scripts[script, rest] = self.scripts.add(script.outcomes.values())
            self.own.extend([self.changes[own] for own, _ in script.outcomes])
            self.theirs.extend([self.changes[theirs] for _, theirs in script.outcomes])
            self.following.extend([self.rests[rest]] * len(script.outcomes))
            self.changes_actors |= any(own for own, _ in script.outcomes)
        return self._scripts[script, rest]

    def _after(self, change: int, state: int) -> int:
        column, known, fell = self.states[state]
        spread = self._rehearsal.after(self._change(self.changes.things[change], column), known)
        if not self._rehearsal.exact:
            raise OutgrownError
        if len(spread) == 1:
            return self.number(column, next(iter(spread)), fell)
        self.fated.extend([self.number(column, each, fell) for each in spread])
        return -self.fates.add(spread.values())

    def _change(self, change: Change | int, column: int) -> Change:
        fighter = self._fighters[column]
        match change:
            case (Task(Clock() as clock),) if clock.starting == fighter.id:
                return (Task(clock, fighter.id, fighter.place),)
        if not isinstance(change, int):
            return change
        place = self._round_place if change == ROUND else fighter.place
        return (Task(_MOMENTS[change], fighter.id, place),)

    def _note(self, state: Standing, flags: int) -> None:
        self.flags.append(flags)
        self.standing.append(not state.known.out)
        self.points.append(float(min(max(state.known.points, -(2**53)), 2**53)))
        self._actors.add(state)
        self._targets.add(state)

    def _note_effects(self, state: Standing) -> None:
        for effect in state.known.state.record.effects:
            if effect.rounds:
                self.places_awaited.add(effect.place)
            elif effect.until:
                self.fighters_awaited.add(effect.until.fighter)
            else:
                continue
            self.timed_columns.add(state.column)


class _Views:
    """Numbers states by the fighter, their effects, and what moves have read of them."""

    def __init__(self, lens: Lens) -> None:
        self._lens, self._age = lens, lens.age
        self._numbers: dict[Hashable, int] = {}
        self.of = Growing(np.intp)
        # One state for each view.
        self.examples: list[Standing] = []

    def add(self, state: Standing) -> None:
        column, known, _ = state
        view = (column, self._lens[known], known.kit.facets["effects"], known.out)
        if view not in self._numbers:
            self._numbers[view] = len(self.examples)
            self.examples.append(state)
        self.of.append(self._numbers[view])

    def refocus(self, states: list[Standing]) -> bool:
        """Returns whether the views are no longer what they were."""
        if self._age == self._lens.age:
            return False
        self._age, before = self._lens.age, self.of.array[: self.of.size]
        self.of = Growing(np.intp)
        self._numbers.clear()
        self.examples.clear()
        for state in states:
            self.add(state)
        return not np.array_equal(before, self.of.array[: self.of.size])
