"""Who takes part in a forecast, and where the fight stands."""

from collections.abc import Sequence
from typing import NamedTuple

from statwright.character.state import State
from statwright.play.order import Order

MOST_ROUNDS = 100


class Fighter(NamedTuple):
    name: str
    # 0 or 1.
    side: int
    state: State
    # As effects know them: an id, which is never 0, and a place in the order.
    id: int
    place: int


class Present(NamedTuple):
    """The fight that is under way, with the id of each character on the two sides."""

    order: Order
    ids: Sequence[int]
    # Whether the one whose turn it is has acted.
    spent: bool


class Lineup(NamedTuple):
    """The first side's fighters, then the second's."""

    fighters: Sequence[Fighter]
    # The order of a fight that is under way, and whether the present turn has been spent.
    order: Order | None = None
    spent: bool = False
    focus: bool = False

    def side(self, side: int) -> list[Fighter]:
        return [each for each in self.fighters if each.side == side]
