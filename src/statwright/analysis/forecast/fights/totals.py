"""Add up how fights end, in memory, and read those sums as tallies."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from statwright.analysis.forecast.fights.roster import Roster
from statwright.analysis.forecast.fights.sides import Sides
from statwright.analysis.forecast.lineup import MOST_ROUNDS, Fighter
from statwright.analysis.forecast.options import supplies_of
from statwright.analysis.forecast.tally import DRAW, FighterTally, Tally
from statwright.ir.builder import Builder
from statwright.ir.expressions import (
    Expr,
    Region,
    Word,
    any_of,
    equal,
    floor_divide,
    greater,
    lesser,
    load,
    look_up,
    select,
)
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.memory import DEAD, FULL, KIND, POINTS, flag
from statwright.play.compiled.program import Program

# The sums for one fight of the day. Those for each of its fighters follow.
_RESULTS, UNDECIDED, _ANYONE_DOWN, _ANYONE_DEAD, _FIRST_DOWN, ROUNDS = 0, 3, 4, 6, 8, 10
_FIGHTERS = ROUNDS + MOST_ROUNDS
_DOWN, _DEAD, _LEFT, _SUPPLIES = range(4)
# What a side plays for. Beside winning and points, these tell apart fights that end alike.
_A_DEATH, _A_FALL, _A_WHOLE_SUPPLY = 32, 16, 12


class Totals:
    def __init__(self, program: Program, sides: Sides, fights: int) -> None:
        self._memory, self._sides = program.memory, sides
        self._supplies = {kind: supplies_of(kind) for kind in program.kinds}
        self._width = _SUPPLIES + max(map(len, self._supplies.values()))
        self.size = _FIGHTERS + self._width * program.memory.order.size
        self.sums = Region(self.size * fights)
        # Whether anyone of the first side has been down, and dead, in an earlier fight.
        self.so_far_today = Region()[0], Region()[0]
        # What a win adds to a score, and what all of a side's points do.
        self.worths = Region(2)

    def write_count(self, code: Builder, sums: Expr, rounds: Expr) -> Word:
        """Add the fight that has just ended to these sums. Gives its score, for the first side."""
        first, second = (self._sides.standing(side)[1] > 0 for side in (0, 1))
        result = code.let(select(equal(first, second), DRAW, second))
        code.increase(load(sums + result, _RESULTS))
        code.increase(load(sums, UNDECIDED), self._sides.both_stand)
        code.increase(load(sums + lesser(rounds, MOST_ROUNDS), ROUNDS - 1))
        row = code.mutable(sums + _FIGHTERS)
        worth = [self._count_side(code, side, sums, row) for side in (0, 1)]
        return look_up((2, 0, 1), result) * floor_divide(self.worths[0], 2) + worth[0] - worth[1]

    def _count_side(self, code: Builder, side: int, sums: Expr, row: Expr) -> Word:
        first, count = self._sides.members(side)
        record = code.mutable(first)
        fell, dead, left, full, supplies = (code.mutable(0) for _ in range(5))
        with code.count(count):
            has_fallen, is_dead = flag(record, self._sides.fell), flag(record, DEAD)
            own = code.let(greater(0, load(record, POINTS)))
            for offset, word in {_DOWN: has_fallen, _DEAD: is_dead, _LEFT: own}.items():
                code.increase(load(row, offset), word)
            code.set(fell, any_of(fell, has_fallen > flag(record, self._sides.began_out)))
            code.set(dead, any_of(dead, is_dead))
            code.increase(left, lesser(own, load(record, FULL)))
            code.increase(full, load(record, FULL))
            for place in range(self._width - _SUPPLIES):
                offsets, signs, worths = zip(
                    *(self._supply(kind, place) for kind in self._supplies), strict=True
                )
                kind = load(record, KIND)
                amount = code.let(load(record + look_up(offsets, kind)) * look_up(signs, kind))
                code.increase(load(row, _SUPPLIES + place), amount)
                code.increase(supplies, amount * look_up(worths, kind))
            code.increase(record, self._memory.record_size)
            code.increase(row, self._width)
        code.increase(load(sums, _ANYONE_DOWN + side), fell)
        code.increase(load(sums, _ANYONE_DEAD + side), dead)
        for place, (before, now) in enumerate(zip(self.so_far_today, (fell, dead), strict=True)):
            if side == 0:
                code.increase(load(sums, _FIRST_DOWN + place), now > before)
                code.set(before, any_of(before, now))
        share = floor_divide(left * self.worths[1], greater(1, full))
        return code.let(share - fell * _A_FALL - dead * _A_DEATH + supplies)

    def _supply(self, kind: Kind, place: int) -> tuple[int, int, int]:
        """Its offset, its sign and what one of it is worth. All are 0 if they have no such."""
        for each in self._supplies[kind][place : place + 1]:
            return kind.slots[each.fact].offset, each.sign, max(1, _A_WHOLE_SUPPLY // each.whole)
        return 0, 0, 0

    def wins(self, sums: Sequence[float]) -> tuple[float, float]:
        """Of whole days. The first side must win the last fight, and the second any."""
        return sums[-self.size + _RESULTS], sum(sums[_RESULTS + 1 :: self.size])

    def points_left(self, sums: Sequence[float], count: int) -> list[float]:
        """Those of the first so many fighters."""
        return list(sums[_FIGHTERS + _LEFT :: self._width][:count])

    def supplies_left(self, sums: Sequence[float], place: int) -> Sequence[float]:
        """Those of the fighter at this place."""
        row = _FIGHTERS + place * self._width
        return sums[row + _SUPPLIES : row + self._width]

    def read(
        self,
        roster: Roster,
        sums: Sequence[float],
        uses: dict[Kind, dict[str, float]],
        *,
        exact: bool,
    ) -> list[Tally]:
        """`uses` has how often each kind took each move."""
        twins, fights = Counter(roster.kinds.values()), sum(sums[:3])
        renumbered = {each.id: each for each in roster.fighters}

        def of_fighter(fighter: Fighter, row: Sequence[float], reached: float) -> FighterTally:
            kind, used_up = roster.kinds[fighter.id], defaultdict[str, float](float)
            facts = kind.starts[renumbered[fighter.id].state]
            for each, left in zip(self._supplies[kind], row[_SUPPLIES:], strict=False):
                used_up[each.label] += facts.get(each.fact, 0) * each.sign * reached - left
            own = {label: count / twins[kind] for label, count in uses.get(kind, {}).items()}
            spent = {label: amount for label, amount in used_up.items() if amount > 1e-9}
            return FighterTally(row[_DOWN], row[_DEAD], row[_LEFT], own, spent)

        def of_fight(own: Sequence[float], fighters: Sequence[Fighter]) -> Tally:
            rows = (own[start:] for start in range(_FIGHTERS, len(own), self._width))
            return Tally(
                exact=exact,
                fights=fights,
                reached=(reached := sum(own[:3])),
                results=list(own[:3]),
                undecided=own[UNDECIDED],
                rounds={
                    n: count for n, count in enumerate(own[ROUNDS:_FIGHTERS], start=1) if count
                },
                anyone_down=list(own[_ANYONE_DOWN:][:2]),
                anyone_dead=list(own[_ANYONE_DEAD:][:2]),
                first_down=own[_FIRST_DOWN],
                first_dead=own[_FIRST_DOWN + 1],
                fighters=[
                    of_fighter(f, row, reached) for f, row in zip(fighters, rows, strict=False)
                ],
            )

        return [
            of_fight(sums[n * self.size :][: self.size], [*roster.lineup.side(0), *foes])
            for n, foes in enumerate(roster.lineup.foes_by_fight)
        ]
