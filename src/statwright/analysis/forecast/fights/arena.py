"""A machine with the loop in it, ready to play one lineup by any tactics."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import add
from typing import NamedTuple

from statwright.analysis.forecast.fights.loop import Loop
from statwright.analysis.forecast.fights.roster import Roster
from statwright.analysis.forecast.lineup import Assumptions
from statwright.analysis.forecast.tactics import Tactics
from statwright.ir.expressions import FULL_MASK, Expr, UnsupportedError
from statwright.ir.memory import Machine
from statwright.play.compiled.code import RUN_AGAIN


class Played(NamedTuple):
    """What some fights came to: `Totals.sums`, how often each option and reaction was taken."""

    sums: Sequence[float]
    uses: Sequence[float]
    reactions: Sequence[float]
    steps: int

    def plus(self, other: "Played") -> "Played":
        sums, uses = [*map(add, self.sums, other.sums)], [*map(add, self.uses, other.uses)]
        reactions = [*map(add, self.reactions, other.reactions)]
        return Played(sums, uses, reactions, self.steps + other.steps)


class Arena:
    def __init__(self, loop: Loop, machine: Machine) -> None:
        self.loop, self.machine = loop, machine

    def set(self, word: Expr, value: int) -> None:
        self.machine.write(word.args[0].args[0], [value])

    def get(self, word: Expr) -> int:
        return self.machine.read(word.args[0].args[0])[0]

    def enter(self, roster: Roster, assumptions: Assumptions) -> None:
        loop, machine, lineup = self.loop, self.machine, roster.lineup
        memory, order = loop.memory, lineup.order
        for region in memory.state:
            machine.write(region, [0] * region.size)
        machine.write(memory.records, roster.records())
        machine.write(memory.order, roster.order)
        rules = lineup.fighters[0].state.rules
        for name in rules.fight.tallies:
            machine.write(
                memory.tallies[name], (lineup.tallies.value(rules, name, s) for s in (1, 2))
            )
        words = {memory.state_size: memory.size, memory.timed: FULL_MASK}
        words |= {loop.is_under_way: order is not None, loop.is_spent: lineup.spent}
        if order:
            words |= {
                memory.round: order.round,
                memory.place: order.turn,
                memory.passes: order.passes,
            }
            words |= {memory.places: len(roster.order), memory.actor: roster.order[order.turn]}
        for word, value in words.items():
            self.set(word, value)
        sides = (side for foes in lineup.foes_by_fight for side in (lineup.side(0), foes))
        machine.write(loop.rosters, (n for s in sides for n in (roster.addresses[s[0].id], len(s))))
        machine.write(loop.moves.focus, assumptions.focus)
        machine.write(loop.moves.catches, (each or 0 for each in assumptions.catches))
        machine.call("prepare", len(roster.fighters))

    def follow(self, tactics: Tactics) -> None:
        for region, words in self.loop.moves.words(tactics):
            self.machine.write(region, words)

    def play(self, first: int, count: int, stream: int) -> Played:
        return self._counted("play", first, count, stream)

    def scores(self, first: int, count: int, stream: int) -> Sequence[int]:
        """How well the first side did in each of these fights."""
        self.call("play", first, count, stream, before=partial(self.set, self.loop.steps, 0))
        return self.machine.read(self.loop.scores, count)

    def probe(self, fighter: int, fight: int, count: int) -> Played:
        return self._counted("probe", fighter, fight, count)

    def _counted(self, name: str, *arguments: int) -> Played:
        loop = self.loop
        regions = loop.totals.sums, loop.moves.uses, loop.program.reactions_taken

        def clear() -> None:
            self.set(loop.steps, 0)
            for each in regions:
                self.machine.write(each, [0] * each.size)

        self.call(name, *arguments, before=clear)
        sums, uses, reactions = map(self.machine.read, regions)
        return Played(sums, uses, reactions, self.get(loop.steps))

    def call(self, name: str, *arguments: int, before: Callable[[], None] = lambda: None) -> int:
        while True:
            before()
            try:
                return self.machine.call(name, *arguments)
            except UnsupportedError as error:
                if str(error) != RUN_AGAIN:
                    raise
