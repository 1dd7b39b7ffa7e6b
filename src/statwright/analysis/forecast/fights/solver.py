"""Solve a small fight: find every state that it can be in, and the chance of going between them.

A step of the loop is run again for each way that its dice can fall, so no rule is written twice.
"""

import random
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from math import factorial, floor, prod

from statwright.analysis import limits
from statwright.analysis.forecast.fights.arena import Arena
from statwright.analysis.forecast.fights.loop import Loop
from statwright.analysis.forecast.fights.referee import Referee
from statwright.analysis.forecast.fights.roster import Roster
from statwright.analysis.forecast.fights.totals import ROUNDS
from statwright.analysis.forecast.lineup import MOST_ROUNDS
from statwright.analysis.forecast.tactics import Tactics
from statwright.character.dice_source import NoDice
from statwright.character.state import State
from statwright.ir.builder import Builder, define
from statwright.ir.expressions import (
    Expr,
    Region,
    UnsupportedError,
    Word,
    all_of,
    equal,
    floor_divide,
    lesser,
    load,
    not_,
    select,
)
from statwright.ir.memory import table
from statwright.ir.statements import AddProduct, Copy, Function, Stop
from statwright.play.checks.prepare import attempt
from statwright.rules.model.reserved import INITIATIVE

_BUCKETS, _MOST_ROLLS, _RUNS_TO_A_PULSE = 2**21, 500, 200_000
# Fights that are still going are given up as draws when their chance is below this.
_NEGLIGIBLE = 1e-13
_TOO_LARGE = "It is too large to solve."
# A link is its chance, and where it leads: twice the state's number, plus 1 if a round has begun.
_LINK = 3


class Solver:
    def __init__(self, loop: Loop, referee: Referee) -> None:
        self._loop, self._memory, self._referee = loop, loop.memory, referee
        self._size = size = self._memory.size
        self._most = most = min(_BUCKETS // 2, limits.SOLVED_WORDS // size)
        self._states, self._buckets = Region(most * size), Region(_BUCKETS)
        self._links, self._first_link = Region(limits.SOLVED_LINKS * _LINK), Region(most + 2)
        self._last_link = Region(2 * most + 2)
        self._found, self._done, self._linked, self._runs = (Region()[0] for _ in range(4))
        # The choices of the present run: which value each roll takes, and how many it has.
        self._taken, self._widths = Region(_MOST_ROLLS), Region(_MOST_ROLLS)
        self._depth, self._length = Region()[0], Region()[0]
        # Whether the first round is told from the others. Those are all one.
        self._tells_first_round = Region()[0]
        # These hold floats. A state has two masses: in this round, and as the next begins.
        self._chance, self._product, self._ended, self._going = (Region(2) for _ in range(4))
        self._mass, self._sums = Region(4 * most + 4), Region(2 * loop.totals.size)
        self._final = Region(2 * most + 2)
        self._one = table(_floats([1]))
        self._choose = define(self._write_choice, 1)

    # Every way that the dice can fall

    def dice(self, roll: Expr) -> Word:
        """For `Module`. A table has its length, and then each value with its chance."""
        if roll.op == "draw":
            odds = roll.args[0]
            return Expr("call", (self._choose, table(_outcomes(odds.values, odds.weights))))
        most = self._memory.order.size
        rows = (_outcomes(range(n), [1] * n) + [0] * 3 * (most - n) for n in range(most + 1))
        row = table(word for each in rows for word in each) + roll.args[0] * (1 + 3 * most)
        return Expr("call", (self._choose, row))

    def _write_choice(self, code: Builder, outcomes: Expr) -> Word:
        depth = code.let(self._depth)
        code.give_if(equal(load(outcomes), 1), load(outcomes, 1))
        with code.when(equal(depth, self._length)):
            self._stop_if(code, depth >= _MOST_ROLLS)
            code.set(self._taken[depth], 0)
            code.set(self._widths[depth], load(outcomes))
            code.increase(self._length)
        code.increase(self._depth)
        outcome = code.let(outcomes + self._taken[depth] * 3 + 1)
        _clear(code, self._product.start)
        code.emit(AddProduct(self._product.start, self._chance.start, outcome + 1))
        _move(code, self._chance.start, self._product.start)
        return load(outcome)

    def _stop_if(self, code: Builder, test: Word) -> None:
        with code.when(test):
            code.emit(Stop(_TOO_LARGE))

    # Finding the states

    def exports(self) -> dict[str, Function]:
        self._number = define(self._write_number)
        self._load = define(self._write_load, 1)
        written = {"explore": self._explore, "spread": self._spread, "conclude": self._conclude}
        return {name: define(write) for name, write in written.items()} | {
            "enter": define(self._enter)
        }

    def _write_load(self, code: Builder, number: Expr) -> None:
        memory = self._memory
        code.emit(Copy(memory.state[0].start, self._states.start + number * self._size, self._size))
        code.set(memory.changed, 1)
        self._loop.sides.muster(code)

    def _write_number(self, code: Builder) -> Word:
        """That of the present state, which is kept if it is new."""
        state, factors = self._memory.state[0].start, random.Random(0)
        words = [load(state, n) for n in range(self._size)]
        mixed = code.mutable(0)
        for word in words:
            code.increase(mixed, word * (factors.getrandbits(30) | 1))
        bucket = code.mutable(floor_divide(mixed, 2**11))

        def wrapped() -> Expr:
            return self._buckets[Expr("and", (bucket, _BUCKETS - 1))]

        with code.repeat_while(wrapped()):
            other, same = (
                code.let(self._states.start + (wrapped() - 1) * self._size),
                code.mutable(1),
            )
            for n, word in enumerate(words):
                code.set(same, all_of(same, equal(word, load(other, n))))
            code.give_if(same, wrapped() - 1)
            code.increase(bucket)
        self._stop_if(code, self._found >= self._most)
        code.emit(Copy(self._states.start + self._found * self._size, state, self._size))
        code.increase(self._found)
        code.set(wrapped(), self._found)
        return self._found - 1

    def _enter(self, code: Builder) -> Word:
        """Add the start of a fight, in the order that is in `Memory.targets`, with `_chance`."""
        loop, memory = self._loop, self._memory
        loop.write_restart(code)
        loop.write_line_up(code, 0)
        with code.when(not_(loop.is_under_way)):
            code.emit(Copy(memory.order.start, memory.targets.start, memory.places))
            # There is no actor until it has begun.
            code.set(memory.actor, 0)
        code.set(loop.is_starting, not_(all_of(loop.is_under_way > 0, loop.is_spent > 0)))
        code.emit(
            AddProduct(
                self._mass.start + code.call(self._number) * 4, self._chance.start, self._one
            )
        )
        return 1

    def _explore(self, code: Builder) -> Word:
        """Link some more states to those that follow them. Gives whether any are left."""
        loop, stop = self._loop, code.let(self._runs + _RUNS_TO_A_PULSE)
        with code.repeat_while(all_of(self._done < self._found, self._runs < stop)):
            code.set(self._linked, self._first_link[self._done])
            code.set(self._length, 0)
            code.call(self._load, self._done)
            has_more = code.mutable(loop.goes_on)
            with code.repeat_while(has_more):
                self._link(code, self._run(code))
                self._stop_if(code, self._runs > stop + 10 * _RUNS_TO_A_PULSE)
                with code.repeat_while(select(self._length > 0, self._is_last_choice, False)):
                    code.increase(self._length, -1)
                code.set(has_more, self._length > 0)
                with code.when(has_more):
                    code.increase(self._taken[self._length - 1])
                    code.call(self._load, self._done)
            code.increase(self._done)
            code.set(self._first_link[self._done], self._linked)
        return self._done < self._found

    @property
    def _is_last_choice(self) -> Word:
        return equal(self._taken[self._length - 1] + 1, self._widths[self._length - 1])

    def _run(self, code: Builder) -> Word:
        """Play on until a die has been rolled or a round has begun. Gives where that leads."""
        loop, memory = self._loop, self._memory
        for each in (self._depth, memory.saved_end, memory.depth, memory.work):
            code.set(each, 0)
        code.increase(self._runs)
        _move(code, self._chance.start, self._one)
        before = code.let(memory.round)
        with code.when(loop.is_starting):
            code.set(loop.is_starting, 0)
            with code.when(not_(memory.actor)):
                code.call(self._referee.begin)
            code.call(loop.open_turn)
        with code.repeat_while(
            all_of(loop.goes_on, not_(self._depth), equal(memory.round, before))
        ):
            is_moving = code.let(loop.moves.mover)
            with code.when(is_moving):
                loop.write_move(code)
            with code.when(not_(is_moving)):
                loop.write_passing(code)
        has_crossed = code.let(memory.round > before)
        if not loop.program.reads_round:
            code.set(
                memory.round, lesser(memory.round, loop.moves.first_round + self._tells_first_round)
            )
        return code.let(code.call(self._number) * 2 + has_crossed)

    def _link(self, code: Builder, to: Word) -> None:
        link = code.mutable(self._last_link[to])
        is_own = all_of(link >= self._first_link[self._done], link < self._linked)
        with code.when(not_(all_of(is_own, equal(self._links[link * _LINK + 2], to)))):
            self._stop_if(code, self._linked >= limits.SOLVED_LINKS)
            code.set(link, self._linked)
            code.increase(self._linked)
            code.set(self._last_link[to], link)
            _clear(code, self._links.start + link * _LINK)
            code.set(self._links[link * _LINK + 2], to)
        code.emit(AddProduct(self._links.start + link * _LINK, self._chance.start, self._one))

    # Following the chances through them

    def _spread(self, code: Builder) -> None:
        """Play one round. `_ended` gets the chance that it was the last, and `_going` the rest."""
        for each in (self._ended, self._going):
            _clear(code, each.start)
        has_moved = code.mutable(True)
        with code.repeat_while(has_moved):
            code.set(has_moved, False)
            with (
                code.count(self._found) as state,
                code.when(load(mass := self._mass.start + state * 4, 1)),
            ):
                code.set(has_moved, True)
                first, last = self._first_link[state], self._first_link[state + 1]
                with code.count(last, start=first) as n:
                    link = code.let(self._links.start + n * _LINK)
                    code.emit(AddProduct(self._mass.start + load(link, 2) * 2, mass, link))
                with code.when(equal(first, last)):
                    for total in (self._ended.start, self._final.start + state * 2):
                        code.emit(AddProduct(total, mass, self._one))
                _clear(code, mass)
        with code.count(self._found) as state:
            mass = self._mass.start + state * 4
            code.emit(AddProduct(self._going.start, mass + 2, self._one))
            _move(code, mass, mass + 2)
            _clear(code, mass + 2)

    def _conclude(self, code: Builder) -> None:
        """Count each state in which it ended, or was given up, by its chance."""
        loop, sums = self._loop, self._loop.totals.sums
        with code.count(self._found) as state:
            chance = code.let(self._final.start + state * 2)
            code.emit(AddProduct(chance, self._mass.start + state * 4, self._one))
            with code.when(load(chance, 1)):
                code.call(self._load, state)
                for each in loop.totals.so_far_today:
                    code.set(each, 0)
                code.call(loop.count, sums.start, 1)
                with code.count(sums.size) as n, code.when(sums[n]):
                    code.emit(AddProduct(self._sums.start + n * 2, chance, self._one, sums[n]))
                    code.set(sums[n], 0)

    def solve(
        self,
        arena: Arena,
        roster: Roster,
        tactics: Tactics,
        most_runs: int,
        pulse: Callable[[], None],
    ) -> list[float] | None:
        """What `Totals.sums` comes to on average. The arena's machine must be a new one."""
        machine, rules = arena.machine, (rule for own in tactics.rules.values() for rule in own)
        arena.set(self._tells_first_round, any(rule.when.first_round for rule in rules))
        try:
            for order, chance in _orders(roster):
                machine.write(self._memory.targets, order)
                machine.write(self._chance, _floats([chance]))
                machine.call("enter")
            while arena.call("explore"):
                pulse()
                # Each state that has been found is likely to take as many runs as those done.
                runs, found, done = map(arena.get, (self._runs, self._found, self._done))
                if runs * found > most_runs * done:
                    return None
        except UnsupportedError as error:
            if str(error) != _TOO_LARGE:
                raise
            return None
        rounds = [0.0] * MOST_ROUNDS
        for number in range(MOST_ROUNDS):
            pulse()
            machine.call("spread")
            [rounds[number]], [going] = (_read_floats(arena, r) for r in (self._ended, self._going))
            if going < _NEGLIGIBLE:
                break
        rounds[number] += going
        machine.call("conclude")
        sums = _read_floats(arena, self._sums)
        sums[ROUNDS : ROUNDS + MOST_ROUNDS] = rounds
        return sums


def _clear(code: Builder, float_at: Word) -> None:
    for offset in (0, 1):
        code.set(load(float_at, offset), 0)


def _move(code: Builder, to: Word, source: Word) -> None:
    for offset in (0, 1):
        code.set(load(to, offset), load(source, offset))


def _floats(numbers: Iterable[float]) -> "array[int]":
    return array("i", array("d", numbers).tobytes())


def _read_floats(arena: Arena, region: Region) -> list[float]:
    return list(array("d", array("i", arena.machine.read(region)).tobytes()))


def _outcomes(values: Sequence[int], weights: Sequence[int]) -> list[int]:
    ways = sum(weights)
    each = (
        (value, *_floats([weight / ways])) for value, weight in zip(values, weights, strict=True)
    )
    return [len(values), *(word for outcome in each for word in outcome)]


def _orders(roster: Roster) -> Iterator[tuple[Sequence[int], float]]:
    """Each order in which they may go, as addresses, with its chance."""
    if roster.lineup.order:
        yield [], 1
        return
    rolls = {address: _initiative(each.state) for address, each in roster.at.items()}
    for order in permutations(rolls):
        if chance := _chance_of_order([rolls[each] for each in order]):
            yield order, chance


def _initiative(state: State) -> Mapping[int, float]:
    if INITIATIVE not in state.rules.checks:
        return {0: 1}
    chances: dict[int, float] = defaultdict(float)
    for result, chance in attempt(state, INITIATIVE, {}, NoDice()).outcomes({"total"}, None):
        chances[floor(result.total)] += float(chance)
    return chances


def _chance_of_order(rolls: Sequence[Mapping[int, float]]) -> float:
    """That these come out from highest to lowest, where ties go by chance."""
    # For each number of fighters, the chance that just those have rolled higher, in order.
    placed = [1.0] + [0.0] * len(rolls)
    for total in sorted({total for each in rolls for total in each}, reverse=True):
        for stop in range(len(rolls), 0, -1):
            for start in range(stop):
                tied = prod(each.get(total, 0) for each in rolls[start:stop])
                placed[stop] += placed[start] * tied / factorial(stop - start)
    return placed[-1]
