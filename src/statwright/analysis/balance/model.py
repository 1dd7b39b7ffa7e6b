"""The balance report, as data."""

from fractions import Fraction
from typing import Literal

from msgspec import Struct

from statwright.language.syntax.tree import Number


class HistogramBar(Struct):
    low: Number
    high: Number
    share: float


class Spread(Struct, kw_only=True):
    """One value's distribution among those who have it. For a condition, the mean is its chance."""

    key: str
    label: str
    flag: bool
    # From the exact chance of every outcome, and not from a sample.
    exact: bool
    mean: float
    deviation: float
    lowest: Number
    # The 5th, 50th and 95th percentiles.
    low: Number
    median: Number
    high: Number
    highest: Number
    bars: list[HistogramBar]


class MethodStudy(Struct, kw_only=True):
    key: str
    label: str
    about: str
    # What was assumed, or why there are no spreads.
    note: str = ""
    spreads: list[Spread] = []
    # The values that are the same for everyone.
    fixed: list[Spread] = []


class CheckTable(Struct, kw_only=True):
    """Exact chances, with a row for each difficulty and a column for each rank."""

    key: str
    label: str
    # The choices, such as attributes, that all give this table.
    picks: list[str] = []
    # The attributes that are at the rank, where the choice does not say.
    attributes: list[str] = []
    ranks: list[int | None] = []
    # The parameter that sets the difficulty. A check with none has one row, for None.
    parameter: str = ""
    difficulties: list[Number | None] = []
    # The game's word for each difficulty, if it has one. A table of grades has only these.
    words: list[str] = []
    chances: list[list[Fraction | None]] = []
    # What had to be assumed, and why there is no table if there is none.
    assumed: str = ""
    note: str = ""

    @property
    def rows(self) -> list[Number | str]:
        """What tells the rows apart: a difficulty, or else a grade."""
        return [w if d is None else d for d, w in zip(self.difficulties, self.words, strict=True)]


class GainPerPoint(Struct, kw_only=True):
    key: str
    label: str
    # Whether it is a check's chance, rather than a value on the sheet.
    chance: bool
    # From one point more than is typical, and for each point over the whole range.
    next: Number | None
    average: Number


class AttributeWorth(Struct, kw_only=True):
    """What one more point buys in an attribute, exactly, while the others stay typical."""

    key: str
    label: str
    typical: int
    lowest: int
    highest: int
    # What that point costs in the game's point buy.
    price: Number | None
    gains: list[GainPerPoint]
    # The calculators, actions and lists that name it, whose results are not measured here.
    used_by: list[str]


class UnusedAttribute(Struct, kw_only=True):
    """An attribute that no formula names."""

    key: str
    label: str
    # Checks for which it may still be picked, as any other may.
    checks: list[str]
    # Texts that merely quote it.
    quoted_in: list[str]


class DuelWorth(Struct, kw_only=True):
    """What a point of an attribute, or an item, adds to an even chance of winning a duel."""

    label: str
    # `Attributes`, `Weapons`, or the item's list.
    kind: str
    gain: float
    # In the points that it is bought with.
    price: Number | None
    # Whether it is worth taking for a duel, and why.
    verdict: Literal["", "never", "always"] = ""
    reason: str = ""


class DuelStudy(Struct, kw_only=True):
    """From duels between one character and its twin, who differ only in what is tested."""

    tested_on: str
    weapons: list[str]
    # For each duel, and the 95% margin of its gain.
    fights: int
    margin: float
    # Between the unchanged twins.
    mean_rounds: float
    # What was not played, or why nothing is measured.
    note: str = ""
    attributes: list[DuelWorth] = []
    items: list[DuelWorth] = []
    # Items that bring this character nothing that a fight reads, and those past the limit.
    no_effect: list[str] = []
    untested: list[str] = []
    # Those that this character cannot take.
    refused: list[str] = []


class GameStudy(Struct, kw_only=True):
    ruleset: str
    name: str
    methods: list[MethodStudy]
    checks: list[CheckTable]
    worth: list[AttributeWorth]
    idle: list[UnusedAttribute]
    # None in a game with no attack.
    duels: DuelStudy | None = None


class SpreadChange(Struct, kw_only=True):
    method: str
    label: str
    exact: bool
    before: Spread | None
    after: Spread | None


class CheckTableChange(Struct, kw_only=True):
    label: str
    status: Literal["changed", "added", "removed"]
    # The new chances less the old, where both games have one.
    table: CheckTable | None = None
    largest: Fraction | None = None


class GainChange(Struct):
    attribute: str
    label: str
    chance: bool
    before: Number
    after: Number


class DuelWorthChange(Struct):
    label: str
    before: float
    after: float


class DuelChanges(Struct, kw_only=True):
    # The length of a duel between twins, before and after, where it differs.
    mean_rounds: tuple[float, float] | None
    # How often the twin who plays under the variant beats the other, where that is not half.
    variant_wins: float | None
    worth: list[DuelWorthChange]


class Changes(Struct, kw_only=True):
    spreads: list[SpreadChange]
    checks: list[CheckTableChange]
    gains: list[GainChange]
    # Methods that came or went, and attributes that began or ceased to matter.
    notes: list[str]
    # None where duels are no different, or there are none.
    duels: DuelChanges | None = None


class Balance(Struct, kw_only=True):
    # One game, or a game and its variant.
    studies: list[GameStudy]
    changes: Changes | None
    # What was typed for every character, and the options that each has.
    given: dict[str, str]
    options: list[str]
    # How many characters are behind each figure that is not exact, and their seed.
    sample: int
    seed: int
