"""What a forecast says. Each chance is a float from 0 to 1, and each pair is one for each side."""

from typing import TypeAlias

from msgspec import Struct

Pair: TypeAlias = tuple[float, float]
SweptValue: TypeAlias = int | str


class FighterOdds(Struct, kw_only=True):
    name: str
    # 1 or 2.
    side: int
    # That they are out of the fight at any time, and that they are dead when it ends.
    down: float
    dead: float
    # Their points now, and on average at the end. Points below 0 count as none.
    points: int
    left: float
    # The moves and reactions that they were seen to use.
    uses: list[str]
    # On average, such as 1.4 of their `Level 3 slots`.
    used_up: dict[str, float] = {}


class NotPlayed(Struct, frozen=True):
    """Something that a fighter has, which could matter and which the forecast could not play."""

    fighter: str
    name: str
    reason: str
    # Whether some of it is played.
    in_part: bool = False


class Chances(Struct, kw_only=True):
    """Who wins and what it costs, in one fight or in a whole day of them."""

    wins: Pair
    draws: float
    # The 95% margin of each of `wins`. It is 0 where the fight was solved.
    margin: float
    anyone_down: Pair
    anyone_dead: Pair
    # The first side's cost, on average: the share of its points that it loses, and all else.
    points_lost: float
    used_up: dict[str, float]


class DayFight(Chances, kw_only=True):
    """One fight of a day, in those days that get as far. Its cost is from the start of the day."""

    against: str
    # What the first side does before it.
    rests: list[str]
    reached: float
    mean_rounds: float
    fighters: list[FighterOdds]


class Count(Chances, kw_only=True):
    """The fight with so many of the one who is varied."""

    count: int


class Varied(Struct, kw_only=True):
    name: str
    side: int
    counts: list[Count]
    # The count at which the sides' chances are closest, unless one side is ahead at every count.
    fair: int | None
    summary: str
    # At any of the counts.
    not_played: list[NotPlayed] = []


class SweepCell(Chances, kw_only=True):
    # By the name of each axis.
    values: dict[str, SweptValue]


class SweptAxis(Struct):
    # What was typed before the `=`.
    name: str
    values: list[SweptValue]
    # Whether the values are how many there are of a fighter.
    counts: bool


class Sweep(Struct, kw_only=True):
    axes: list[SweptAxis]
    cells: list[SweepCell]
    # The values of the cell that is nearest to even.
    fair: dict[str, SweptValue]
    # False where one side is well ahead in every cell.
    is_fair: bool
    summary: str
    # The most that any cell was sampled, and the seed. Both None where all were solved.
    fights: int | None
    seed: int | None
    # In any of the cells.
    not_played: list[NotPlayed] = []
    # Why there is no cell for an item.
    skipped: list[str] = []


class SideValue(Struct):
    """A value that the game works out for a whole side, such as its budget."""

    side: int
    key: str
    label: str
    value: int | float | bool | str
    # Which of a day's fights it is for.
    fight: int = 1


class ExampleStep(Struct):
    round: int
    # Each name, with what they did or what happened to them.
    reports: list[tuple[str, str]]


class Forecast(Chances, kw_only=True):
    """In a day, its chances are the whole day's. Its rounds and fighters are the first fight's."""

    # The headline, the cost, any wide range, and the names of whatever was not played.
    summary: str
    headline: str
    cost: str
    # Each side in a few words.
    sides: tuple[str, str]
    # The first side's chance, when focus and areas go all against it and all for it.
    range: Pair
    exact: bool
    # How many were played, and the seed that plays them again. Both None where it was solved.
    fights: int | None
    seed: int | None
    # The chance that it lasts so many rounds, counting the present one.
    rounds: dict[int, float]
    mean_rounds: float
    fighters: list[FighterOdds]
    ruleset: str
    # The round that it goes on from, for a fight that is under way.
    from_round: int | None = None
    side_values: list[SideValue] = []
    # What a reader should know before trusting the figures, such as a side with no attack.
    warnings: list[str] = []
    tactics: list[str] = []
    assumed: list[str] = []
    not_played: list[NotPlayed] = []
    passed_over: list[str] = []
    day: list[DayFight] = []
    example: list[ExampleStep] = []
    sweep: Sweep | None = None
    # The sweep again, where it is only of a count.
    varied: Varied | None = None
    # The same foes against another first side, or the same fight under other rules.
    compared: list["Comparison"] = []

    def __str__(self) -> str:
        return self.summary


class Comparison(Struct, kw_only=True):
    # What differs: the other first side, or the other rules.
    label: str
    forecast: Forecast
    # In the first side's chance to win, with its own 95% margin.
    change: float
    margin: float
    # That in a sentence, and the same with the names of whatever was not played.
    headline: str
    summary: str
