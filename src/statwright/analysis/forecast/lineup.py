"""Who takes part in a forecast, where the fight stands, and what is assumed of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from msgspec import structs

from statwright.character.record import Effect, Link, StoredAction
from statwright.character.state import State
from statwright.play.order import Order
from statwright.play.tallies import NO_TALLIES, Tallies

MOST_ROUNDS = 100
# For `Assumptions.catches`.
EVERYONE = 1_000_000


class Fighter(NamedTuple):
    name: str
    # 0 or 1.
    side: int
    state: State
    # As effects know them. It is never 0.
    id: int


class Later(NamedTuple):
    """One more fight of the day: its second side, and how the first side rests before it."""

    fighters: Sequence[Fighter]
    rests: Sequence[StoredAction] = ()


class Lineup(NamedTuple):
    """The first side's fighters, then the second's."""

    fighters: Sequence[Fighter]
    # The order of a fight that is under way, and whether the present turn has been spent.
    order: Order | None = None
    spent: bool = False
    later: Sequence[Later] = ()
    tallies: Tallies = NO_TALLIES

    def side(self, side: int) -> list[Fighter]:
        return [each for each in self.fighters if each.side == side]

    @property
    def everyone(self) -> list[Fighter]:
        return [*self.fighters, *(each for fight in self.later for each in fight.fighters)]

    @property
    def foes_by_fight(self) -> list[Sequence[Fighter]]:
        return [self.side(1), *(each.fighters for each in self.later)]

    def renumbered(self) -> list[Fighter]:
        """Everyone, with effects that know places by their index and fighters by their id.

        The rounds of one whose place is not in the order count between rounds. One that waits for
        someone who is not in it waits for fighter 0.
        """
        members, everyone = self.order.members if self.order else (), self.everyone
        places = {each.place: index for index, each in enumerate(members)}
        ids = {each.id for each in members}
        marks = {crc32(each.state.record.name.encode()): each.id for each in everyone}

        def renumbered(effect: Effect) -> Effect:
            until, link = effect.until, effect.hangs_on
            return structs.replace(
                effect,
                place=places.get(effect.place, -1) if members and effect.rounds else 0,
                until=until
                and structs.replace(until, fighter=until.fighter * (until.fighter in ids)),
                hangs_on=link and Link(link.name, marks.get(link.mark, 0)),
            )

        changed = {
            each.state: tuple(map(renumbered, each.state.record.effects)) for each in everyone
        }
        states = {
            s: s if new == s.record.effects else s.replace(effects=new)
            for s, new in changed.items()
        }
        return [each._replace(state=states[each.state]) for each in everyone]


class Assumptions(NamedTuple):
    """What differs from table to table, for the first side and the second as attackers."""

    # Whether they attack the foe with the fewest points left, and not one at random.
    focus: tuple[bool, bool] = (False, False)
    # How many foes their areas catch, if not as many as the rules say.
    catches: tuple[int | None, int | None] = (None, None)


def stem(name: str) -> str:
    """`Mook` for `Mook 3`."""
    return re.sub(r"(?<=\S) \d+$", "", name)
