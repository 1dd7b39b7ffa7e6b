"""The loop of a fight, and of a day of them. It is written once, whoever plays the rules."""

from collections.abc import Sequence

from statwright.analysis.forecast.fights.moves import Moves
from statwright.analysis.forecast.fights.referee import Referee
from statwright.analysis.forecast.fights.sides import Sides
from statwright.analysis.forecast.fights.totals import Totals
from statwright.analysis.forecast.lineup import MOST_ROUNDS
from statwright.analysis.forecast.options import Option
from statwright.ir.builder import Builder, define
from statwright.ir.expressions import (
    Expr,
    Region,
    Word,
    all_of,
    any_of,
    assuming,
    equal,
    floor_divide,
    load,
    not_,
    wrapping,
)
from statwright.ir.statements import Copy, Function, Seed
from statwright.play.compiled.memory import ID, KIND, OUT, flag
from statwright.play.compiled.program import Program
from statwright.play.compiled.values import LARGEST

# So that no sum can outgrow a word.
MOST_AT_ONCE = 2_000
# A move that sets off more than this counts as more than one step.
_WORK_TO_A_STEP = 16
# Each turn has random numbers of its own, so that a change to one turn leaves the others be. These
# spread the places at which they start.
_SCATTER = 0x3C6EF373, 0x2545F491, 0x1B873593, 0x27D4EB2F


class Loop:
    def __init__(self, program: Program, options: Sequence[Option], fights: int) -> None:
        """`fights` is how many there are in the day."""
        self.program, self.memory, self.fights = program, program.memory, fights
        self.sides, self.moves = Sides(self.memory), Moves(program, options)
        self.totals = Totals(program, self.sides, fights)
        self._has_off_turn_moves = any(each.is_off_turn for each in options)
        # How far through the order the offer of a move after this turn has gone.
        self._offered = self.memory.word()
        # For a solution: whether the fight, or the present turn, is still to begin.
        self.is_starting = self.memory.word()
        # The state as the day starts, and `Sides.rosters` for each of its fights.
        self.start, self.rosters = Region(), Region(4 * fights)
        # Whether the first fight is under way, and whether the present turn has been spent.
        self.is_under_way, self.is_spent = Region()[0], Region()[0]
        self.scores, self.steps = Region(MOST_AT_ONCE), Region()[0]
        self._seed, self._too_late = Region(2), Region()[0]

    @property
    def goes_on(self) -> Word:
        return all_of(self.sides.both_stand, wrapping(self.memory.round) < self._too_late)

    @property
    def rounds(self) -> Word:
        return self.memory.round - self.moves.first_round + 1

    def exports(self, referee: Referee, reset: Function | None = None) -> dict[str, Function]:
        """`reset` is called as each day starts."""
        self._referee, self._reset = referee, reset
        self.count = define(self.totals.write_count, 2)
        self.open_turn = define(self._open_turn)
        self._play_out = define(self._play_to_end, 1)
        prepare, play = define(self._prepare, 1), define(self._play, 3)
        return {"prepare": prepare, "play": play, "probe": define(self._probe, 3)}

    def write_move(self, code: Builder) -> None:
        self.moves.write_move(code, self._referee, self.sides)

    def write_passing(self, code: Builder) -> None:
        """Find the next mover, if the fight goes on: one who moves off their turn, or the next."""
        memory, moves, referee = self.memory, self.moves, self._referee
        if self._has_off_turn_moves:
            with code.repeat_while(all_of(not_(moves.mover), self._offered < memory.places)):
                other = code.let(memory.order[self._offered])
                code.increase(self._offered)
                is_able = not_(
                    any_of(flag(other, OUT), equal(other, memory.actor), flag(memory.actor, OUT))
                )
                rules = moves.list_of(other, off_turn=True)
                with code.when(is_able), code.when(moves.can_afford(other, rules)):
                    moves.start(code, other, off_turn=True)
        with code.repeat_while(all_of(not_(moves.mover), self.goes_on)):
            code.set(self._offered, 0)
            code.call(referee.end_turn)
            self.sides.muster(code)
            with code.when(self.sides.both_stand):
                code.call(referee.next_turn, True)
                self._open_turn(code)

    def _open_turn(self, code: Builder) -> None:
        memory, actor = self.memory, code.let(self.memory.actor)
        turn = wrapping(memory.round) * _SCATTER[0] + wrapping(memory.passes) * _SCATTER[1]
        code.emit(Seed(self._seed[0], self._seed[1] + turn + load(actor, ID) * _SCATTER[2]))
        self.sides.muster(code)
        with code.when(self.goes_on):
            code.call(self._referee.take_prompts)
            self.sides.muster(code)
            with code.when(all_of(self.sides.both_stand, not_(flag(actor, OUT)))):
                self.moves.start(code, actor, off_turn=False)

    def _play_to_end(self, code: Builder, is_one_turn: Expr) -> None:
        # Lining up and counting take about a step for each fighter.
        steps, work = code.mutable(self.memory.places), self.memory.work
        with code.repeat_while(self.goes_on):
            with code.when(not_(self.moves.mover)):
                code.give_if(is_one_turn)
                self.write_passing(code)
            with code.when(self.moves.mover):
                self.write_move(code)
            code.increase(steps, 1 + floor_divide(assuming(work, 0, LARGEST), _WORK_TO_A_STEP))
            code.set(work, 0)
        code.increase(self.steps, steps)

    def write_restart(self, code: Builder) -> None:
        memory = self.memory
        code.emit(Copy(memory.state[0].start, self.start.start, memory.state_size))
        for each in (memory.saved_end, memory.depth, memory.work):
            code.set(each, 0)
        if self._reset:
            code.call(self._reset)

    def write_line_up(self, code: Builder, fight: Word) -> None:
        """Put that fight's sides in the order, unless it is under way."""
        memory, sides = self.memory, self.sides
        code.emit(Copy(sides.rosters.start, self.rosters.start + fight * 4, 4))
        with code.when(not_(all_of(equal(fight, 0), self.is_under_way > 0))):
            code.set(memory.places, 0)
            code.set(memory.round, 1)
            for first, count in map(sides.members, (0, 1)):
                with code.count(count) as n:
                    code.set(memory.order[memory.places], first + n * memory.record_size)
                    code.increase(memory.places)
        code.set(self.moves.first_round, memory.round)
        code.set(self.moves.fights_over, fight)
        code.set(self._too_late, memory.round + MOST_ROUNDS)
        code.set(memory.changed, 1)
        sides.muster(code)

    def _start_day(self, code: Builder, number: Word, stream: Word) -> None:
        self.write_restart(code)
        code.set(self._seed[0], number)
        code.set(self._seed[1], stream)
        code.emit(Seed(number, stream))
        for each in self.totals.so_far_today:
            code.set(each, 0)

    def _begin(self, code: Builder) -> None:
        with code.when(self.sides.both_stand):
            code.call(self._referee.roll_order)
            code.call(self._referee.begin)

    def _play(self, code: Builder, first: Expr, count: Expr, stream: Expr) -> None:
        """Play so many days, each on the random numbers that its number and the stream give."""
        with code.count(count) as n:
            self._start_day(code, first + n, stream)
            code.set(self.scores[n], code.call(define(self._play_day)))

    def _play_day(self, code: Builder) -> Word:
        score, sides = code.mutable(0), self.sides
        for fight in range(self.fights):
            if fight:
                code.give_if(any_of(not_(sides.standing(0)[1]), sides.standing(1)[1] > 0), score)
                self._rest(code, fight)
            self.write_line_up(code, fight)
            is_under_way = not fight and self.is_under_way > 0
            with code.when(not_(is_under_way)):
                self._begin(code)
            with code.when(not_(all_of(is_under_way, self.is_spent > 0))):
                code.call(self.open_turn)
            code.call(self._play_out, False)
            sums = self.totals.sums.start + fight * self.totals.size
            # Of the earlier fights, all that counts is that they were won.
            code.set(
                score, code.call(self.count, sums, self.rounds) + fight * self.totals.worths[0]
            )
        return score

    def _rest(self, code: Builder, fight: int) -> None:
        code.increase(self._seed[1], _SCATTER[3])
        code.set(self._offered, 0)
        code.call(self._referee.leave)
        code.set(self.memory.places, 0)
        first, count = self.sides.members(0)
        with code.count(count) as n:
            record = code.let(first + n * self.memory.record_size)
            code.call(self._referee.rests[fight - 1], record)
            code.set(flag(record, self.sides.fell), 0)

    def _probe(self, code: Builder, fighter: Expr, fight: Expr, count: Expr) -> None:
        """So many times, give them one turn as that fight begins, and count how things stand."""
        with code.count(count) as n:
            self._start_day(code, n, 0)
            self.write_line_up(code, fight)
            self._begin(code)
            self.sides.muster(code)
            for off_turn in (False, True):
                with code.when(all_of(self.sides.both_stand, not_(flag(fighter, OUT)))):
                    self.moves.start(code, fighter, off_turn=off_turn)
                    code.call(self._play_out, True)
            code.call(self.count, self.totals.sums.start, 1)

    def _prepare(self, code: Builder, records: Expr) -> None:
        """Work out the derived words of so many records, and keep the state as the day's start."""
        program, memory = self.program, self.memory
        if not self._reset:
            with code.count(records) as n:
                record = code.let(memory.records.start + n * memory.record_size)
                for kind in program.kinds:
                    with code.when(equal(load(record, KIND), kind.number)):
                        code.call(program.refresher(kind, frozenset(), False), record)
        code.emit(Copy(self.start.start, memory.state[0].start, memory.state_size))
