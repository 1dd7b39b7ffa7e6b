"""The rules that time and turns set off."""

from msgspec import Struct

from statwright.language.scalar.compiler import Formula
from statwright.rules.model.procedures import Action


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
    falls: int
    stacks: bool
    unless: Formula | None
    reason: str
    start_turn: Action | None
    end_turn: Action | None
    # Whether its value is what a roll has to beat, which may be a foe's number.
    secret: bool


class FightRules(Struct, kw_only=True):
    # The key of the points that are fought over, if there are any.
    pool: str
    out: Formula | None = None
    dead: Formula | None = None
    shows: list[str] = []
    # Each action or check that a fighter's turn calls for, with when it does.
    prompts: dict[str, Formula] = {}
    start_turn: Action | None = None
    end_turn: Action | None = None
