"""The order of turns: its chances at the start, and the beats that a round is made of."""

from collections.abc import Sequence
from itertools import permutations
from math import factorial, floor
from typing import NamedTuple

import numpy as np

from statwright import dice
from statwright.analysis.forecast.fighter import Fighter, Lineup
from statwright.analysis.forecast.rehearsal.tasks import Clock
from statwright.analysis.forecast.tables.chance import Sampler
from statwright.analysis.forecast.tables.field import Field
from statwright.analysis.forecast.tables.lookup import Lotteries, Numbers
from statwright.character.dice_source import NoDice
from statwright.character.state import State
from statwright.play.checks.prepare import attempt
from statwright.play.order import Member, Order
from statwright.rules.model.reserved import INITIATIVE

# Places that are nobody's, for effects from before the fight and from the end of a round.
FIRST, LAST = -1, -2


class Turn(NamedTuple):
    """The turn of whoever is at this position in the order. Parts of it may have gone by."""

    position: int
    counts_down: bool = True
    starts: bool = True
    acts: bool = True
    # Whether the place `LAST` is reached too.
    is_last: bool = False


class RoundEnd(NamedTuple):
    pass


Beat = Turn | Clock | RoundEnd


class Schedule(NamedTuple):
    # What is left of a round that is under way, and then every other round.
    opening: list[Beat]
    beats: list[Beat]
    # The columns in order, for a fight that is under way.
    columns: list[int]
    round_place: int


def schedule_of(lineup: Lineup) -> Schedule:
    if lineup.order:
        return _under_way(lineup, lineup.order)
    *early, last = map(Turn, range(len(lineup.fighters)))
    return Schedule([], [*early, last._replace(is_last=True), RoundEnd(), Clock(FIRST)], [], LAST)


def _under_way(lineup: Lineup, order: Order) -> Schedule:
    """Anyone who is in the fight but not in the forecast only lets effects count down."""
    columns = {each.id: column for column, each in enumerate(lineup.fighters)}
    playing = [each.id for each in order.fighters if each.id in columns]

    def beat(member: Member, *, present: bool = False, starts: bool = True) -> Beat:
        if not member.gone and member.id in columns:
            acts = not (present and lineup.spent)
            return Turn(playing.index(member.id), not present, starts and not present, acts)
        who = None if member.id in columns else member.id
        return Clock(ending=who) if present else Clock(member.place, who, who)

    effects = [each for one in lineup.fighters for each in one.state.record.effects]
    lost = {each.place for each in effects if each.rounds} - {m.place for m in order.members}
    absent = {each.until.fighter for each in effects if each.until} - {m.id for m in order.members}
    closing: list[Beat] = [RoundEnd(), *map(Clock, sorted(lost))]
    closing += [Clock(None, who, who) for who in sorted(absent)]
    opening, now = [beat(order.acting, present=True)], order.next_place()
    while now:
        opening.append(beat(now.acting, starts=now.acting.acted != now.round))
        now = now.next_place()
    beats = [*map(beat, order.members), *closing]
    ordered = [columns[who] for who in playing]
    return Schedule([*opening, *closing], beats, ordered, order.members[-1].place)


class Initiative:
    """Highest first, with ties settled at random. In a game without any, everyone ties."""

    def __init__(self, fighters: Sequence[Fighter]) -> None:
        spreads = {state: _totals(state) for state in {each.state: None for each in fighters}}
        totals = sorted({total for each in spreads.values() for total in each}, reverse=True)
        # For each fighter, the chance of each total from the highest down.
        self._chances = np.array([[spreads[f.state].get(t, 0) for t in totals] for f in fighters])
        self._lotteries, ranks = Lotteries(bits=10), [np.zeros(1, np.int64)]
        for chances in self._chances:
            ranks.append(chances.nonzero()[0])
            self._lotteries.add(chances[ranks[-1]])
        # An order is sorted by the rank of the total, then by random bits, and holds the column.
        self._keys = np.concatenate(
            [(rank << 44) + max(0, number - 1) for number, rank in enumerate(ranks)]
        )

    def sample(self, field: Field, sampler: Sampler) -> Numbers:
        which = np.tile(np.arange(1, field.width + 1, dtype=np.int32), len(field))
        keys = self._keys.take(sampler.draw(field, self._lotteries, which)[0])
        keys += np.left_shift(sampler.bits(len(keys)), 12, dtype=np.int64)
        keys = keys.reshape(-1, field.width)
        keys.sort()
        return keys.astype(np.int16) & 0xFFF

    def every_order(self) -> tuple[Numbers, Numbers]:
        """Each order that can come up, and its chance."""
        count = len(self._chances)
        orders = np.array(list(permutations(range(count))), np.int16)
        # The chance that the first so many of each order, and no others, rolled above this total.
        placed = np.zeros((count + 1, len(orders)))
        placed[0] = 1
        for chances in self._chances.T:
            for last in range(count, 0, -1):
                tied = 1.0
                for first in range(last - 1, -1, -1):
                    tied = tied * chances[orders[:, first]]
                    placed[last] += placed[first] * tied / factorial(last - first)
        possible = placed[count] > 0
        return orders[possible], placed[count][possible]


def _totals(state: State) -> dict[int, float]:
    if INITIATIVE not in state.rules.checks:
        return {0: 1.0}
    totals: dict[int, float] = {}
    for result, chance in attempt(state, INITIATIVE, {}, NoDice()).outcomes(
        {"total"}, dice.OddsBudget()
    ):
        totals[floor(result.total)] = totals.get(floor(result.total), 0) + float(chance)
    return totals
