"""Play fights by table to their ends: every way that one can go, or a sample."""

from collections.abc import Callable

import numpy as np

from statwright.analysis import limits
from statwright.analysis.forecast.fighter import MOST_ROUNDS, Lineup
from statwright.analysis.forecast.tables.battle import Battle
from statwright.analysis.forecast.tables.chance import Sampler, Solver
from statwright.analysis.forecast.tables.field import Field
from statwright.analysis.forecast.tables.lookup import Numbers, OutgrownError
from statwright.analysis.forecast.tables.schedule import Initiative, schedule_of
from statwright.analysis.forecast.tables.state_tables import Tables
from statwright.analysis.forecast.tactics import Tactics
from statwright.analysis.forecast.tally import DRAW, Tally

# Fights in play at once. The first rounds have few, so that there is soon something to show.
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 500, 25_000, 1_500_000
# A solution stops when the fights that are still going have less chance than this.
_UNSEEN = 1e-13
# The share of their limit that the tables may fill before a solution is given up.
_SOLVING_STRAIN = 0.25


class Tabled:
    def __init__(self, lineup: Lineup, tactics: Tactics, *, solving: bool = False) -> None:
        self._lineup, self._tactics, self._schedule = lineup, tactics, schedule_of(lineup)
        self._tables = tables = Tables(
            lineup, tactics, self._schedule.round_place, _SOLVING_STRAIN if solving else 2
        )
        fighters, sides = lineup.fighters, [lineup.side(0), lineup.side(1)]
        known = [tactics.rehearsal.atlas.of(each.state) for each in fighters]
        numbers = [tables.number(column, each) for column, each in enumerate(known)]
        self._start = Field(len(sides[0]), numbers, [not each.out for each in known])
        allies = ([each for each in sides[f.side][:2] if each is not f] for f in fighters)
        self._healers = np.array(
            [bool(a) and tactics.may_cure(f, a[0]) for f, a in zip(fighters, allies, strict=True)]
        )
        self._initiative = None if lineup.order else Initiative(fighters)
        if lineup.order:
            self._start.order[0] = self._schedule.columns

    def solve(self, pulse: Callable[[], None]) -> Tally:
        """Raises `OutgrownError` if the fight can go in too many ways."""
        field, ends = self._start.copies(np.zeros(1, np.intp)), _Ends(Tally(exact=True))
        if self._is_still():
            # Nothing will ever happen, so one look at the last round does for all.
            field.rounds[:] = MOST_ROUNDS if field.live[0] else 1
            field.drop(ends.close_round(field))
        elif field.width > limits.SOLVED_FIGHTERS:
            raise OutgrownError
        elif self._initiative:
            orders, chances = self._initiative.every_order()
            field.keep(np.zeros(len(orders), np.intp))
            field.order[:], field.weights = orders, chances
        battle = Battle(self._lineup, self._tables, Solver(), self._healers)
        beats = self._schedule.opening or self._schedule.beats
        while field.weights.sum() > _UNSEEN:
            pulse()
            battle.play(field, beats)
            field.drop(ends.close_round(field))
            beats = self._schedule.beats
        return ends.tally(self._tables)

    def sample(self, fights: int, seed: int, report: Callable[[int], None]) -> Tally:
        """A fight that ends gives its row to a new one, and `report` is told how many have ended.

        Every fight that is begun is played out, or the short ones would count for too much.
        """
        sampler, ends = Sampler(seed), _Ends(Tally())
        battle = Battle(self._lineup, self._tables, sampler, self._healers)
        field, room = self._start.copies(np.zeros(0, np.intp)), _FEWEST_ROWS
        most, begun = min(_MOST_ROWS, _MOST_CELLS // field.width), 0
        over = np.zeros(0, np.intp)
        while begun < fights or len(field) > len(over):
            count = min(fights - begun, room - len(field) + len(over))
            fresh = self._start.copies(np.zeros(count, np.intp))
            if self._initiative:
                fresh.order[:] = self._initiative.sample(fresh, sampler)
            elif count:
                battle.play(fresh, self._schedule.opening)
                fresh.drop(ends.close_round(fresh))
            field.replace(over, fresh)
            begun, room = begun + count, min(4 * room, most)
            battle.play(field, self._schedule.beats)
            over = ends.close_round(field)
            report(begun - len(field) + len(over))
            if self._tables.strain > 1:
                fights = begun
        return ends.tally(self._tables)

    def _is_still(self) -> bool:
        """Whether nothing can ever change anyone, or the fight is over before it starts."""
        tables, tactics = self._tables, self._tactics
        if not self._start.live[0]:
            return True
        if tables.flags_met or tables.timed_columns or self._healers.any():
            return False
        return all(tactics.is_idle(*pair) for pair in tactics.pairings(self._lineup))


class _Ends:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        # By which sides are standing: neither, the first, the second or both.
        self._results, self._rounds = np.zeros(4), np.zeros(MOST_ROUNDS + 1)
        self._states = np.zeros(0)

    def close_round(self, field: Field) -> Numbers:
        """Count the fights that are over, and return their rows."""
        going = field.live & (field.rounds < MOST_ROUNDS)
        if len(over := (~going).nonzero()[0]):
            weights = field.weights.take(over) if self._tally.exact else None
            standing = (field.standing(0) + 2 * field.standing(1).view(np.int8)).take(over)
            self._results += np.bincount(standing, weights, 4)
            self._rounds += np.bincount(field.rounds.take(over), weights, MOST_ROUNDS + 1)
            states = field.states.take(over, axis=0).ravel()
            each = None if weights is None else weights.repeat(field.width)
            counts = np.bincount(states, each, len(self._states)).astype(float)
            counts[: len(self._states)] += self._states
            self._states = counts
        field.rounds += 1
        return over

    def tally(self, tables: Tables) -> Tally:
        tally, (neither, first, second, both) = self._tally, self._results.tolist()
        tally.results[:DRAW], tally.results[DRAW] = [first, second], neither + both
        tally.undecided = both
        tally.rounds.update((n, count) for n, count in enumerate(self._rounds.tolist()) if count)
        for state, count in zip(tables.states, self._states.tolist(), strict=False):
            if count:
                tally.ends[state] += count
        return tally
