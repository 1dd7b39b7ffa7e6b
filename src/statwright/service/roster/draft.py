"""What a recipe comes to so far."""

from typing import NamedTuple, TypedDict

from msgspec import Struct, structs

from statwright.character.build.legality import Budget
from statwright.character.record import Entry
from statwright.errors import Problem, StatwrightError
from statwright.facade.character import Character, Game
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import plain
from statwright.rules.compile.methods import Method
from statwright.rules.model.procedures import Action
from statwright.rules.rules import Rules
from statwright.service.games.settings import Settings
from statwright.service.roster.recipes import PickedEntry, PointsToSpend


class ScoreLine(Struct, kw_only=True):
    key: str
    # The stored input that it sets.
    input: str
    label: str
    value: int | str
    low: int | None
    high: int | None
    # What one more rank would add to the points spent, if it can be bought.
    next_cost: Number | None
    roll: str
    # The name of the array that it takes a number from, and that array's numbers.
    array: str
    numbers: list[int]


class DraftData(TypedDict):
    ruleset: str
    method: str
    options: list[str]
    values: dict[str, Value]
    problems: list[Problem]
    notices: list[str]
    budget: Budget | None
    scores: list[ScoreLine]
    array: list[int]
    entries: list[Entry]
    purses: list[PointsToSpend]


class RefusedEntry(NamedTuple):
    """An entry of the recipe that cannot be taken."""

    place: int
    pick: PickedEntry
    error: StatwrightError


class Draft(Struct, kw_only=True):
    game: Game
    rules: Rules
    table: Settings
    method: Method
    options: list[str]
    # As far as it could be made, legal or not.
    character: Character | None
    problems: list[Problem]
    notices: list[str]
    budget: Budget | None
    scores: list[ScoreLine]
    # The numbers to lay out, under a method that has an array. Of several, the first.
    array: list[int]
    # The values that the method goes by, such as its budget.
    terms: set[str]
    # The moves on offer, and whether any has been made.
    moves: list[Action]
    moved: bool
    # Why the last move could not be made, if it could not.
    refused: StatwrightError | None
    purses: list[PointsToSpend]
    unfit: list[RefusedEntry]
    # Whether an entry may be given effects that the catalogue does not give it.
    own_effects: bool
    # The inputs that an invited player may set; None for the GM.
    allowed: set[str] | None
    # The options that this visitor is shown.
    offered: list[str]
    named: bool

    def plain(self) -> DraftData:
        values = self.character.values if self.character else {}
        parts = structs.asdict(self)
        parts |= {"ruleset": self.game.id, "method": self.method.key, "values": values}
        parts["entries"] = self.character.record.entries if self.character else []
        data: DraftData = plain({part: parts[part] for part in DraftData.__annotations__})
        return data
