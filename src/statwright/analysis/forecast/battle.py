"""Play the beats of a round over a field of fights, by looking everything up."""

from collections.abc import Iterable

import numpy as np

from statwright.analysis.forecast.chance import Chance
from statwright.analysis.forecast.field import Field
from statwright.analysis.forecast.fighter import Lineup
from statwright.analysis.forecast.lookup import Numbers
from statwright.analysis.forecast.schedule import Beat, Turn
from statwright.analysis.forecast.tables import (
    END,
    NO_CURE,
    PROMPTS,
    ROUND,
    STANDING,
    START,
    Tables,
)
from statwright.analysis.forecast.tactics import SPENT
from statwright.analysis.forecast.tasks import Clock, Task


class Battle:
    def __init__(self, lineup: Lineup, tables: Tables, chance: Chance, healers: Numbers) -> None:
        """`healers` says of each column whether that fighter may have a cure."""
        self._fighters, self._focus = lineup.fighters, lineup.focus
        self._tables, self._chance, self._healers = tables, chance, healers

    def play(self, field: Field, beats: Iterable[Beat]) -> None:
        for beat in beats:
            if type(beat) is Turn:
                self._turn(field, beat)
            elif type(beat) is Clock:
                if self._is_awaited(beat):
                    rows = field.live.nonzero()[0]
                    self._tick(field, rows, np.full(len(rows), self._change_for(beat)))
            elif self._tables.flags_met & ROUND:
                self._end_round(field)

    def _turn(self, field: Field, turn: Turn) -> None:
        position, tables = turn.position, self._tables
        if tables.timed_columns and turn.counts_down:
            clocks = (Clock(f.place, f.id if turn.starts else None) for f in self._fighters)
            self._tick_for(field, position, clocks)
        if turn.starts:
            self._moment(field, position, START)
        elif turn.acts:
            rows = field.live.nonzero()[0]
            cells = rows * field.width + field.order[rows, position]
            self._change(field, cells, tables.changes[PROMPTS])
        if turn.acts:
            self._act(field, position)
        self._moment(field, position, END)
        if tables.fighters_awaited:
            self._tick_for(field, position, (Clock(ending=f.id) for f in self._fighters))

    def _act(self, field: Field, position: int) -> None:
        rests = self._tables.rests
        cured = self._healers.any() and self._cure(field, position)
        rows = self._flagged(field, position, STANDING)
        if cured:
            rows = rows[field.rests[rows] == 0]
            field.rests[:] = 0
        self._attack(field, position, rows, 0)
        for left in range(max(map(len, rests)), 0, -1):
            for rest in [n for each, n in rests.items() if len(each) == left and each != SPENT]:
                rows = (field.rests == rest).nonzero()[0]
                field.rests[rows] = 0
                cells = rows * field.width + field.order[:, position].take(rows)
                flags = self._tables.flags.array.take(field.states.take(cells)) & STANDING
                self._attack(field, position, rows[np.logical_and(flags, field.live[rows])], rest)

    def _flagged(self, field: Field, position: int, flag: int) -> Numbers:
        """The rows in which the fight goes on, and the one whose turn it is has this flag."""
        cells = np.arange(0, field.states.size, field.width) + field.order[:, position]
        flags = self._tables.flags.array.take(field.states.take(cells, mode="wrap"), mode="wrap")
        flags &= flag
        return np.logical_and(flags, field.live).nonzero()[0]

    def _moment(self, field: Field, position: int, flag: int) -> None:
        if self._tables.flags_met & flag and len(rows := self._flagged(field, position, flag)):
            cells = rows * field.width + field.order[rows, position]
            self._change(field, cells, self._tables.changes[flag])
            self._chance.settle(field)

    def _end_round(self, field: Field) -> None:
        """It comes to everyone at once, so it goes on in a row whose fight it has just ended."""
        field.rests[:] = field.live
        for column in range(field.width):
            flags = self._tables.flags.array.take(field.states[:, column]) & ROUND
            if len(rows := np.logical_and(flags, field.rests).nonzero()[0]):
                self._change(field, rows * field.width + column, self._tables.changes[ROUND])
                self._chance.settle(field)
        going = field.rests > 0
        field.live[going] = (field.standing(0) & field.standing(1))[going]
        field.rests[:] = 0

    def _attack(self, field: Field, position: int, rows: Numbers, rest: int) -> None:
        tables, chance = self._tables, self._chance
        if not len(rows):
            return
        bases = rows * field.width
        columns = field.order[:, position].take(rows, mode="wrap")
        actors, heads = bases + columns, bases + field.away.take(columns, mode="wrap")
        if self._focus:
            targets, actors = self._weakest(field, heads, actors)
        else:
            counts = field.counts.take(heads, mode="wrap")
            picked, bases, heads, actors = chance.pick(field, counts, bases, heads, actors)
            picked += heads
            targets = bases + field.line.take(picked, mode="wrap")
        own, theirs = (
            field.states.take(actors, mode="wrap"),
            field.states.take(targets, mode="wrap"),
        )
        self._follow(field, tables.attacks(rest, own, theirs), actors, targets)

    def _follow(self, field: Field, scripts: Numbers, actors: Numbers, targets: Numbers) -> None:
        tables = self._tables
        outcomes, actors, targets = self._chance.draw(
            field, tables.scripts, scripts, actors, targets
        )
        if tables.changes_actors:
            changes = tables.own.array.take(outcomes)
            if len(changed := (changes != 0).nonzero()[0]):
                self._change(field, actors[changed], changes[changed])
        if len(tables.rests) > 1:
            field.rests[actors // field.width] = tables.following.array.take(outcomes)
        self._change(field, targets, tables.theirs.array.take(outcomes, mode="wrap"))
        self._chance.settle(field)

    def _weakest(self, field: Field, heads: Numbers, actors: Numbers) -> tuple[Numbers, ...]:
        cells, standing = self._side(field, heads)
        points = np.where(standing > 0, self._tables.points.array[field.states.take(cells)], 2**62)
        return self._one_of(field, points == points.min(axis=1, keepdims=True), cells, actors)

    def _cure(self, field: Field, position: int) -> bool:
        """Returns whether it has marked any rows, as those in which the turn is spent."""
        rows = self._healers.take(field.order[:, position]).nonzero()[0]
        columns = field.order[:, position].take(rows)
        heads, healers = rows * field.width + field.home[columns], rows * field.width + columns
        sizes = np.where(columns < field.split, field.split, field.width - field.split)
        able = self._tables.flags.array[field.states.take(healers)] & STANDING > 0
        needed = able & field.live[rows] & (field.counts.take(heads) < sizes)
        if not needed.any():
            return False
        healers = healers[needed]
        cells, standing = self._side(field, heads[needed])
        curable = standing == 0
        own = field.states.take(healers)[curable.nonzero()[0]]
        curable[curable] = self._tables.cures(own, field.states.take(cells[curable])) != NO_CURE
        if not (helping := curable.any(axis=1)).any():
            return False
        allies, healers = self._one_of(field, curable[helping], cells[helping], healers[helping])
        scripts = self._tables.cures(field.states.take(healers), field.states.take(allies))
        self._follow(field, scripts, healers, allies)
        return True

    def _side(self, field: Field, heads: Numbers) -> tuple[Numbers, Numbers]:
        """A row of cells for each side, and whether each is standing: 1, 0, or -1 past its end."""
        sizes = np.where(heads % field.width, field.width - field.split, field.split)
        across = np.arange(sizes.max())
        inside = across < sizes[:, None]
        cells = heads[:, None] + across * inside
        standing = self._tables.flags.array[field.states.take(cells)] & STANDING
        return cells, np.where(inside, standing.astype(np.int8), -1)

    def _one_of(
        self, field: Field, allowed: Numbers, cells: Numbers, actors: Numbers
    ) -> tuple[Numbers, ...]:
        """One of the allowed cells of each row, and the actors as they then stand."""
        counts = allowed.sum(axis=1)
        # Offset like cells, so that they can be told from the actors' after a split.
        marks = actors + counts.cumsum() - counts
        offsets = cells[allowed] - actors.repeat(counts)
        picked, actors, marks = self._chance.pick(field, counts, actors, marks)
        return actors + offsets[marks - actors + picked], actors

    def _change(self, field: Field, cells: Numbers, changes: Numbers | int) -> None:
        """No two cells are in the same row."""
        tables = self._tables
        before = field.states.take(cells, mode="wrap")
        after = tables.after(changes, before)
        if len(tables.fates) > 1 and (unsure := after < 0).any():
            lotteries, unsettled = -after[unsure], cells[unsure]
            after[unsure] = before[unsure]
            self._become(field, cells, before, after)
            outcomes, cells = self._chance.draw(field, tables.fates, lotteries, unsettled)
            before, after = field.states.take(cells), tables.fated.array[outcomes]
        self._become(field, cells, before, after)

    def _become(self, field: Field, cells: Numbers, before: Numbers, after: Numbers) -> None:
        flags = self._tables.flags.array
        field.states.ravel()[cells] = after
        now = flags.take(after, mode="wrap") & STANDING
        if len(turned := (now != flags.take(before, mode="wrap") & STANDING).nonzero()[0]):
            field.turn_over(cells.take(turned), now.take(turned))

    def _is_awaited(self, clock: Clock) -> bool:
        tables = self._tables
        return clock.reached in tables.places_awaited or not tables.fighters_awaited.isdisjoint(
            clock[1:]
        )

    def _change_for(self, clock: Clock) -> int:
        return self._tables.changes[Task(clock),] if self._is_awaited(clock) else 0

    def _tick_for(self, field: Field, position: int, clocks: Iterable[Clock]) -> None:
        """`clocks` has one for each fighter, and that of the one whose turn it is applies."""
        changes = np.array([self._change_for(each) for each in clocks])[field.order[:, position]]
        rows = np.logical_and(changes, field.live).nonzero()[0]
        self._tick(field, rows, changes[rows])

    def _tick(self, field: Field, rows: Numbers, changes: Numbers) -> None:
        columns = np.array(sorted(self._tables.timed_columns))
        cells = columns[:, None] + rows * field.width
        before = field.states.take(cells)
        after = self._tables.after(changes, before)
        for index in (after != before).any(axis=1).nonzero()[0]:
            self._become(field, cells[index], before[index], after[index])
