"""Who takes part in a forecast, where the fight stands, and what is assumed of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
        held = ((f.id, e.holds) for f in everyone for e in f.state.record.effects if e.holds)
        holders = [(who, Link(link.name, link.mark)) for who, link in held]

        def renumbered(effect: Effect, who: int) -> Effect:
            if until := effect.until:
                until = structs.replace(until, fighter=until.fighter * (until.fighter in ids))
            if link := effect.hangs_on:
                # Twins' effects hang on their own.
                parents = [holder for holder, each in holders if each == link]
                link = Link(link.name, who if who in parents else next(iter(parents), 0))
            place = places.get(effect.place, -1) if members and effect.rounds else 0
            return structs.replace(effect, place=place, until=until, hangs_on=link)

        def state_of(fighter: Fighter) -> State:
            effects = fighter.state.record.effects
            new = tuple(renumbered(each, fighter.id) for each in effects)
            return fighter.state if new == effects else fighter.state.replace(effects=new)

        return [each._replace(state=state_of(each)) for each in everyone]


class Assumptions(NamedTuple):
    """What differs from table to table, for the first side and the second as attackers."""

    # Whether they attack the foe with the fewest points left, and not one at random.
    focus: tuple[bool, bool] = (False, False)
    # How many foes their areas catch, if not as many as the rules say.
    catches: tuple[int | None, int | None] = (None, None)


def stem(name: str) -> str:
    """`Mook` for `Mook 3`."""
    return re.sub(r"(?<=\S) \d+$", "", name)
