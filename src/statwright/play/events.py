"""What happened in play, as data. `who` and `on` are the ids of characters in the scene.

A new kind joins `Event`. The type checker then asks for its words in `views/wording.py`, and
whether the players see it in `views/feed.py`.
"""

from typing import Any, TypeAlias

from msgspec import Struct

from statwright import dice
from statwright.play.checks.result import CheckResult
from statwright.rules.model.procedures import Action


class _Event(Struct, frozen=True, tag_field="kind", tag=str.lower):
    who: int


class Acted(_Event, frozen=True):
    action: str
    # Its plain parameters, as they were read. An entry is there by its name.
    params: dict[str, Any]
    on: tuple[int, ...]
    # Who set it off, if it is a step of another action or comes with a turn.
    by: int | None
    # The action itself, which may be an item's or an effect's own.
    taken: Action


class Checked(_Event, frozen=True):
    result: CheckResult


class Rolled(_Event, frozen=True):
    roll: dice.Roll


class Said(_Event, frozen=True):
    text: str


class Struck(_Event, frozen=True):
    on: int
    hit: bool
    # The name of the entry that it was done with, if any.
    tool: str = ""
    # False for one of several who are caught in it together.
    aimed: bool = True
    # It was no hit because of their own roll, such as a save. It may still have hurt.
    resisted: bool = False


class Triggered(_Event, frozen=True):
    """A trigger of theirs fired. What it then did follows as events of its own."""

    label: str
    # What it changed of the action or check, such as `amount 7 → 14`.
    changed: tuple[str, ...] = ()
    reaction: bool = False
    # In a campaign: each character and input or tracker that it moved. The key is empty for one
    # who suffers an action that it changed, such as `damage`.
    moved: tuple[tuple[int, str], ...] = ()


class Offered(_Event, frozen=True):
    """They could have taken a reaction, and still can by having the step taken again."""

    # Where in the step, as the tape names it.
    place: str
    key: str
    label: str
    # False where it would come to nothing, for a reason that their player cannot know.
    applies: bool
    # Whether they have the part of a turn that it takes.
    affordable: bool
    # Whether it would tell their player of someone who is hidden.
    secret: bool


class Tallied(_Event, frozen=True):
    """They changed a value of their side, the fight or the table."""

    label: str
    before: int
    after: int
    hidden: bool


class Placed(_Event, frozen=True):
    """The step is about them, whoever else it changed. Its kind says how, as that they left."""


class Opposed(_Event, frozen=True):
    """They had a part in something that went by another's number, which no player may learn."""

    # Whether it was a hidden value of the table's, which may be in any bonus or amount of the step.
    hidden: bool = False


class TurnBegan(_Event, frozen=True):
    """The fight waits for them."""


class PassedOver(_Event, frozen=True):
    """Their turn came, and they were out of the fight."""


Event: TypeAlias = (
    Acted
    | Checked
    | Rolled
    | Said
    | Struck
    | Triggered
    | Offered
    | Tallied
    | Opposed
    | TurnBegan
    | PassedOver
)
