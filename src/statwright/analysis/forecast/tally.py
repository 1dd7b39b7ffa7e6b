"""How the fights came out. Each figure is a sum over fights or, in a solution, a chance."""

from msgspec import Struct

DRAW = 2


class FighterTally(Struct):
    # That they were out of the fight at any time, and that they were dead when it ended.
    down: float
    dead: float
    # Points below 0 count as none.
    left: float
    # How often they took each move and reaction, in the whole day. Twins share theirs evenly.
    uses: dict[str, float]
    # Since the start of the day, such as their slots and their arrows.
    used_up: dict[str, float]


class Tally(Struct, kw_only=True):
    """Of one fight of the day. All but `fights` count only those that `reached` it."""

    exact: bool
    fights: float
    reached: float
    # The first side's wins, the second's, and the draws.
    results: list[float]
    # Those draws in which both sides were still standing.
    undecided: float
    rounds: dict[int, float]
    anyone_down: list[float]
    anyone_dead: list[float]
    # That this was the day's first fight to have anyone of the first side down, and dead.
    first_down: float
    first_dead: float
    # The first side, and then this fight's second side.
    fighters: list[FighterTally]
