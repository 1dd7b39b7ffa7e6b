"""What a forecast says. Each chance is a float from 0 to 1."""

from msgspec import Struct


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
    # The attacks and cures that they were seen to use.
    uses: list[str]


class NotPlayed(Struct, frozen=True):
    """Something that a fighter has, which could matter and which the forecast could not play."""

    fighter: str
    name: str
    reason: str
    # Whether some of it is played, as when an area catches one foe.
    in_part: bool = False


class Count(Struct, kw_only=True):
    """The fight with so many of the one who is varied."""

    count: int
    wins: tuple[float, float]
    draws: float
    margin: float


class Varied(Struct, kw_only=True):
    name: str
    side: int
    counts: list[Count]
    # The count at which the sides' chances are closest, unless one side is ahead at every count.
    fair: int | None
    summary: str
    # At any of the counts.
    not_played: list[NotPlayed] = []


class Forecast(Struct, kw_only=True):
    # The headline, and then the names of whatever was not played.
    summary: str
    headline: str
    # Each side in a few words.
    sides: tuple[str, str]
    wins: tuple[float, float]
    draws: float
    # The 95% margin of each of `wins`. It is 0 where the fight was solved.
    margin: float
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
    # What a reader should know before trusting the figures, such as a side with no attack.
    warnings: list[str] = []
    assumed: list[str] = []
    not_played: list[NotPlayed] = []
    passed_over: list[str] = []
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
    summary: str
