"""The words that hold a fight."""

from collections.abc import Hashable

from statwright.ir.expressions import FULL_MASK, Expr, Region, Word, load
from statwright.ir.memory import Layout
from statwright.play.compiled.values import LARGEST

# Every fighter's record starts with these. `POINTS` is what they have left to lose, of `FULL`.
KIND, ID, SIDE, OUT, DEAD, POINTS, FULL, _HEADER = range(8)
# In a game with passes, the keys of their initiative and of whether they go in the present pass.
ROLLED, GOES_AGAIN = ("rolled",), ("again",)
# The side of one who has a place in the order, and takes no part.
NO_SIDE = 2
# No fighter has this place, so what counts down there does so as the round ends.
BETWEEN_ROUNDS = -1
MOST_SAVED = 64


class Memory:
    """The regions in `state` lie together, and are all that changes in the course of a fight."""

    def __init__(self, most_places: int) -> None:
        self.state: list[Region] = []
        self.round = self.word(1, LARGEST)
        # The index in `order` of the present place, and the fighter who has it.
        self.place, self.actor = self.word(0, LARGEST), self.word()
        # How many passes of this round are over, in a game where some have several turns in one.
        self.passes = self.word(0, LARGEST)
        self.order, self.places = self.words(most_places), self.word(0, most_places)
        # Whether anyone has gone out of the fight or come back, since the loop last looked.
        self.changed = self.word(0, 1)
        # A mask of the places at which effects may count down, and the ids whose turns they await.
        self.timed = self.word(0, FULL_MASK)
        # Each value of the table, the fight or a side, by its name. A side's has a word for each.
        self.tallies: dict[str, Region] = {}
        self.records = self.words(0)
        # How many triggers are running.
        self.depth = Region()[0]
        # About how many actions and triggers have run since the loop last looked.
        self.work = Region()[0]
        # Those on whom a move is taken, if it takes several.
        self.targets, self.target_count = Region(most_places), Region()[0]
        # Copies of the state, by which what is refused part-way is taken back.
        self.saved, self.saved_end, self.state_size = Region(), Region()[0], Region()[0]
        self._offsets: dict[Hashable, int] = {}

    def layout(self, record_count: int) -> Layout:
        """Once everything has been compiled, so that the size of a record is known."""
        self.records.size = record_count * self.record_size
        self.saved.size = MOST_SAVED * self.size
        return Layout(self.state)

    @property
    def size(self) -> int:
        return sum(each.size for each in self.state)

    def words(self, count: int) -> Region:
        self.state.append(region := Region(count))
        return region

    def word(self, *bounds: int) -> Expr:
        return load(self.words(1).start, 0, *bounds)

    def offset(self, key: Hashable) -> int:
        """Where this is in a record. It is the same for everyone."""
        return key if type(key) is int else self._offsets.setdefault(key, self.record_size)

    @property
    def record_size(self) -> int:
        return _HEADER + len(self._offsets)


def flag(fighter: Word, offset: int) -> Expr:
    return load(fighter, offset, 0, 1)
