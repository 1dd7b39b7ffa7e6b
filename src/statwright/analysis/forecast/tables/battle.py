"""Play the beats of a round over a field of fights, by looking everything up.

Every index here is in range, and `wrap` is only the quickest of `take`'s modes.
"""

from collections.abc import Iterable

import numpy as np

from statwright.analysis.forecast.fighter import Lineup
from statwright.analysis.forecast.rehearsal.tasks import Clock, Task
from statwright.analysis.forecast.tables.chance import Chance
from statwright.analysis.forecast.tables.field import Field
from statwright.analysis.forecast.tables.lookup import Numbers
from statwright.analysis.forecast.tables.schedule import LAST, Beat, Turn
from statwright.analysis.forecast.tables.state_tables import (
    END,
    NO_CURE,
    PROMPTS,
    ROUND,
    START,
    Tables,
)
from statwright.analysis.forecast.tactics import SPENT


class Battle:
    def __init__(self, lineup: Lineup, tables: Tables, chance: Chance, healers: Numbers) -> None:
        """`healers` says of each column whether that fighter may have a cure."""
        self._fighters, self._focus = lineup.fighters, lineup.focus
        self._tables, self._chance = tables, chance
        self._healers = healers if healers.any() else None

    def play(self, field: Field, beats: Iterable[Beat]) -> None:
        for beat in beats:
            if type(beat) is Turn:
                self._turn(field, beat)
            elif type(beat) is Clock:
                if change := self._change_for(beat):
                    self._tick(field, field.live.nonzero()[0], change)
            elif self._tables.flags_met & ROUND:
                self._end_round(field)

    def _turn(self, field: Field, turn: Turn) -> None:
        position, tables = turn.position, self._tables
        if turn.is_last and LAST in tables.places_awaited:
            self._tick_for(field, position, (Clock(LAST, f.id) for f in self._fighters))
        if tables.timed_columns and turn.counts_down:
            clocks = (Clock(f.place, f.id if turn.starts else None) for f in self._fighters)
            self._tick_for(field, position, clocks)
        if turn.starts:
            self._moment(field, position, START)
        elif turn.acts:
            self._change(field, field.acting(position)[field.live], tables.changes[PROMPTS])
        if turn.acts:
            self._act(field, position)
        self._moment(field, position, END)
        if tables.fighters_awaited:
            self._tick_for(field, position, (Clock(ending=f.id) for f in self._fighters))

    def _moment(self, field: Field, position: int, flag: int) -> None:
        tables = self._tables
        if tables.flags_met & flag:
            cells = field.acting(position)
            flags = tables.flags.at(field.states.take(cells, mode="wrap")) & flag
            if len(rows := np.logical_and(flags, field.live).nonzero()[0]):
                self._change(field, cells.take(rows), tables.changes[flag])
                self._chance.settle(field)

    def _end_round(self, field: Field) -> None:
        """It comes to everyone at once, so it goes on in a row whose fight it has just ended."""
        field.rests[:] = field.live
        for column in range(field.width):
            flags = self._tables.flags.at(field.states[:, column]) & ROUND
            if len(rows := np.logical_and(flags, field.rests).nonzero()[0]):
                self._change(field, rows * field.width + column, self._tables.changes[ROUND])
                self._chance.settle(field)
        field.live = (field.rests > 0) & field.standing(0) & field.standing(1)
        field.rests[:] = 0

    def _act(self, field: Field, position: int) -> None:
        tables = self._tables
        cured = self._healers is not None and self._cure(field, position, self._healers)
        able = tables.standing.at(field.states.take(field.acting(position), mode="wrap"))
        able &= field.live
        if cured:
            able &= field.rests == 0
            field.rests[:] = 0
        self._attack(field, position, able.nonzero()[0], 0)
        for left in range(max(map(len, tables.rests)), 0, -1):
            for rest in [
                n for each, n in tables.rests.items() if len(each) == left and each != SPENT
            ]:
                rows = (field.rests == rest).nonzero()[0]
                field.rests[rows] = 0
                cells = rows * field.width + field.order[:, position].take(rows)
                able = tables.standing.at(field.states.take(cells)) & field.live.take(rows)
                self._attack(field, position, rows[able], rest)

    def _attack(self, field: Field, position: int, rows: Numbers, rest: int) -> None:
        if not len(rows):
            return
        bases = rows * field.width
        columns = field.order.ravel()[position:].take(bases, mode="wrap").astype(np.intp)
        actors, heads = bases + columns, field.away.take(columns, mode="wrap")
        heads += bases
        if self._focus:
            targets, actors = self._weakest(field, heads, actors)
        else:
            counts = field.counts.take(heads, mode="wrap")
            picked, targets, heads, actors = self._chance.pick(field, counts, bases, heads, actors)
            picked += heads
            targets += field.line.take(picked, mode="wrap")
        own, theirs = (field.states.take(each, mode="wrap") for each in (actors, targets))
        scripts = self._tables.attacks(rest, own, theirs)
        self._follow(field, scripts, actors, targets, theirs)

    def _follow(
        self,
        field: Field,
        scripts: Numbers,
        actors: Numbers,
        targets: Numbers,
        standing: Numbers | None = None,
    ) -> None:
        """`standing` is the targets' states, if none of them is out."""
        tables = self._tables
        outcomes, actors, moved = self._chance.draw(field, tables.scripts, scripts, actors, targets)
        if tables.changes_actors:
            changes = tables.own.at(outcomes)
            if len(changed := (changes != 0).nonzero()[0]):
                self._change(field, actors[changed], changes[changed])
        if len(tables.rests) > 1:
            following = tables.following.at(outcomes)
            more = (following != 0).nonzero()[0]
            field.rests[actors.take(more) // field.width] = following.take(more)
        self._change(
            field, moved, tables.theirs.at(outcomes), standing if moved is targets else None
        )
        self._chance.settle(field)

    def _weakest(self, field: Field, heads: Numbers, actors: Numbers) -> tuple[Numbers, ...]:
        cells, inside = field.sides_at(heads)
        states = field.states.take(cells)
        standing = self._tables.standing.at(states) & inside
        points = np.where(standing, self._tables.points.at(states), np.inf)
        return self._one_of(field, points == points.min(axis=1, keepdims=True), cells, actors)

    def _cure(self, field: Field, position: int, may_cure: Numbers) -> bool:
        """Returns whether it has marked any rows, as those in which the turn is spent."""
        tables = self._tables
        rows = (may_cure.take(field.order[:, position]) & field.live).nonzero()[0]
        columns = field.order[rows, position]
        heads, healers = rows * field.width + field.home[columns], rows * field.width + columns
        needed = field.counts.take(heads) < field.sizes[columns]
        needed &= tables.standing.at(field.states.take(healers))
        if not len(healers := healers[needed]):
            return False
        cells, inside = field.sides_at(heads[needed])
        curable = ~tables.standing.at(field.states.take(cells)) & inside
        own = field.states.take(healers)[curable.nonzero()[0]]
        curable[curable] = tables.cures(own, field.states.take(cells[curable])) != NO_CURE
        if not (helping := curable.any(axis=1)).any():
            return False
        allies, healers = self._one_of(field, curable[helping], cells[helping], healers[helping])
        scripts = tables.cures(field.states.take(healers), field.states.take(allies))
        self._follow(field, scripts, healers, allies)
        return True

    def _one_of(
        self, field: Field, allowed: Numbers, cells: Numbers, actors: Numbers
    ) -> tuple[Numbers, ...]:
        """One of the allowed cells of each row, and the actors as they then stand."""
        counts = allowed.sum(axis=1)
        # Where each row's choices begin. Added to a cell, it follows its row through a split.
        marks = actors + counts.cumsum() - counts
        offsets = cells[allowed] - actors.repeat(counts)
        picked, actors, marks = self._chance.pick(field, counts, actors, marks)
        return actors + offsets[marks - actors + picked], actors

    def _change(
        self, field: Field, cells: Numbers, changes: Numbers | int, standing: Numbers | None = None
    ) -> None:
        """No two cells are in the same row. `standing` is their states, if none of them is out."""
        tables = self._tables
        before = field.states.take(cells, mode="wrap") if standing is None else standing
        after = tables.after(changes, before)
        if len(tables.fates) > 1 and len(unsure := (after < 0).nonzero()[0]):
            lotteries, after[unsure] = -after[unsure], before[unsure]
            self._become(field, cells, after, before)
            outcomes, cells = self._chance.draw(field, tables.fates, lotteries, cells[unsure])
            self._become(field, cells, tables.fated.at(outcomes), field.states.take(cells))
        else:
            self._become(field, cells, after, before if standing is None else None)

    def _become(self, field: Field, cells: Numbers, after: Numbers, before: Numbers | None) -> None:
        """Without a `before`, all were standing."""
        field.states.ravel()[cells] = after
        now = self._tables.standing.at(after)
        turned = (~now if before is None else now != self._tables.standing.at(before)).nonzero()[0]
        if len(turned):
            field.turn_over(cells.take(turned), now.take(turned))

    def _change_for(self, clock: Clock) -> int:
        """It is 0, which changes nothing, unless some effect waits for this."""
        tables = self._tables
        if clock.reached in tables.places_awaited or tables.fighters_awaited.intersection(
            clock[1:]
        ):
            return tables.changes[Task(clock),]
        return 0

    def _tick_for(self, field: Field, position: int, clocks: Iterable[Clock]) -> None:
        """`clocks` has one for each fighter, and that of the one whose turn it is applies."""
        changes = np.array([self._change_for(each) for each in clocks])
        if changes.any():
            rows = ((changes > 0).take(field.order[:, position]) & field.live).nonzero()[0]
            self._tick(field, rows, changes[field.order[rows, position]])

    def _tick(self, field: Field, rows: Numbers, changes: Numbers | int) -> None:
        columns = np.array(sorted(self._tables.timed_columns))
        cells = columns[:, None] + rows * field.width
        before = field.states.take(cells)
        after = self._tables.after(changes, before)
        for index in (after != before).any(axis=1).nonzero()[0]:
            self._become(field, cells[index], after[index], before[index])
