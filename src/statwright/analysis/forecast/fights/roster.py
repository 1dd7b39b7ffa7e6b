"""Where each fighter of a lineup is in memory."""

from collections.abc import Iterator, Sequence

from statwright.analysis.forecast.fights.sides import BEGAN_OUT
from statwright.analysis.forecast.lineup import Fighter, Lineup, stem
from statwright.play.compiled.memory import DEAD, GOES_AGAIN, ID, KIND, NO_SIDE, OUT, ROLLED, SIDE
from statwright.play.compiled.program import Entrant, Program
from statwright.play.scene import is_out


def entrant(fighter: Fighter) -> Entrant:
    return Entrant(stem(fighter.name), fighter.side, fighter.state)


def record_count(lineup: Lineup) -> int:
    """One for each fighter and each place in the order, and one more, for a place that is empty."""
    return len(lineup.everyone) + len(lineup.order.members if lineup.order else ()) + 1


class Roster:
    """The records are in the order of `Lineup.everyone`. Those of empty places come after."""

    def __init__(
        self, program: Program, lineup: Lineup, fighters: Sequence[Fighter], start: int
    ) -> None:
        """`fighters` are as `Lineup.renumbered` gives them, and `start` is the first's address."""
        self._program, self.lineup, self.fighters = program, lineup, fighters
        size = program.memory.record_size
        self.at = {start + n * size: each for n, each in enumerate(fighters)}
        self.addresses = {each.id: address for address, each in self.at.items()}
        self.kinds = {each.id: program.kind_of[entrant(each)] for each in fighters}
        self.nobody = start + len(fighters) * size
        # The id of whoever had each empty place. Effects may still wait for their turn.
        self._absent, self.order = [0], []
        for member in lineup.order.members if lineup.order else ():
            if member.id in self.addresses and not member.gone:
                self.order.append(self.addresses[member.id])
            else:
                self.order.append(self.nobody + len(self._absent) * size)
                self._absent.append(0 if member.id in self.addresses else member.id)

    def records(self) -> Iterator[int]:
        program, order = self._program, self.lineup.order
        members = {each.id: each for each in order.fighters} if order else {}
        for each in self.fighters:
            words = program.record(entrant(each), each.id)
            words[program.memory.offset(BEGAN_OUT)] = is_out(each.state)
            if order and program.has_passes and (member := members.get(each.id)):
                words[program.memory.offset(ROLLED)] = member.initiative or 0
                words[program.memory.offset(GOES_AGAIN)] = member.taken < order.round
            yield from words
        for who in self._absent:
            header = {KIND: len(program.kinds), ID: who, SIDE: NO_SIDE, OUT: 1, DEAD: 1}
            yield from (header.get(offset, 0) for offset in range(program.memory.record_size))
