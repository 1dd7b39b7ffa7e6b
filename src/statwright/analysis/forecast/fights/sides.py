"""Who is on each side of the present fight, and which of them stand."""

from functools import cached_property

from statwright.ir.builder import Builder, define
from statwright.ir.expressions import Region, Word, all_of, any_of, load, not_
from statwright.ir.statements import Function
from statwright.play.compiled.memory import OUT, Memory, flag

# The key of a word in each record: whether they were out before the day began.
BEGAN_OUT = ("began out",)


class Sides:
    def __init__(self, memory: Memory) -> None:
        self._memory, self._most = memory, memory.order.size
        # Whether a fighter has been out at any time in this fight.
        self.fell = memory.offset(("fell",))
        self.began_out = memory.offset(BEGAN_OUT)
        # For each side, the address of its first record and how many it has.
        self.rosters = Region(4)
        self._standing, self._counts = Region(2 * self._most + 1), Region(2)
        self.both_stand = flag(Region().start, 0)
        self.scratch = Region(self._most + 1)

    def members(self, side: Word) -> tuple[Word, Word]:
        return self.rosters[side * 2], self.rosters[side * 2 + 1]

    def standing(self, side: Word) -> tuple[Word, Word]:
        """The address of a list of their records, and its length."""
        return self._standing.start + side * self._most, self._counts[side]

    def muster(self, code: Builder) -> None:
        """Bring the lists of those who stand up to date."""
        with code.when(self._memory.changed):
            code.call(self._list_standing)

    @cached_property
    def _list_standing(self) -> Function:
        def write(code: Builder) -> None:
            code.set(self._memory.changed, 0)
            for side in (0, 1):
                (first, count), (standing, _) = self.members(side), self.standing(side)
                record, found = code.mutable(first), code.mutable(0)
                with code.count(count):
                    is_out = code.let(flag(record, OUT))
                    code.set(load(standing + found), record)
                    code.increase(found, not_(is_out))
                    code.set(flag(record, self.fell), any_of(flag(record, self.fell), is_out))
                    code.increase(record, self._memory.record_size)
                code.set(self._counts[side], found)
            code.set(self.both_stand, all_of(self._counts[0] > 0, self._counts[1] > 0))

        return define(write)
