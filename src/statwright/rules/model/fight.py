"""The rules that time and turns set off."""

from msgspec import Struct

from statwright.language.scalar.compiler import Formula
from statwright.rules.model.procedures import Tally
from statwright.rules.model.triggers import Trigger


class ReadyEffect(Struct, kw_only=True):
    """An effect that the game names. A character stores its key, and only what differs."""

    key: str
    label: str
    about: str
    changes: dict[str, int | str]
    rounds: int | None
    lasting: bool
    type: str
    value: int | None
    max: int | None
    falls: int
    stacks: bool
    unless: Formula | None
    reason: str
    triggers: list[Trigger]
    # Whether its value is what a roll has to beat, which may be a foe's number.
    secret: bool


class TurnPart(Struct):
    """Such as an action or a reaction. All come back as their holder's turn starts."""

    label: str
    count: Formula
    # Whether it is for the turns of others, so that a move which takes the whole turn leaves it.
    off_turn: bool


class FightRules(Struct, kw_only=True):
    # The key of the points that are fought over, if there are any.
    pool: str
    out: Formula | None = None
    dead: Formula | None = None
    shows: list[str] = []
    # Each action or check that a fighter's turn calls for, with when it does.
    prompts: dict[str, Formula] = {}
    parts: dict[str, TurnPart] = {}
    # How many turns a fighter has in a round. It reads what they rolled as `initiative`.
    passes: Formula | None = None
    side_initiative: bool = False
    # By the name that formulas use, such as `table.fear`.
    tallies: dict[str, Tally] = {}
