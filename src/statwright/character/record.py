"""A character as it is stored: inputs only. Everything else is worked out from these."""

from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from statwright import limits
from statwright.errors import LimitError
from statwright.language.operators import simplest
from statwright.language.syntax.tree import Value

# The version of a stored character, in a campaign and in an export.
FORMAT = 3

# A fraction is stored as text, such as "3/2".
StoredValue: TypeAlias = int | bool | str | tuple[str, ...]
# For each value that it changes, a whole number or a formula.
EffectChanges: TypeAlias = dict[str, int | str]


class StoredAction(Struct, frozen=True, omit_defaults=True):
    """An action with what was typed for it."""

    action: str
    params: dict[str, str] = {}

    def __str__(self) -> str:
        return " ".join([self.action, *(f"{key}={value}" for key, value in self.params.items())])


class Until(Struct, frozen=True):
    """The start or the end of a fighter's next turn. Once it has begun, `end` becomes `now`."""

    edge: Literal["start", "end", "now"]
    fighter: int
    name: str

    def __str__(self) -> str:
        turn = "turn" if self.edge == "now" else "next turn"
        return f"until the {'start' if self.edge == 'start' else 'end'} of {self.name}'s {turn}"


class Link(Struct, frozen=True, omit_defaults=True):
    """Joins an effect to those that hang on it."""

    # The name of the effect that they hang on, and a number that stands for its holder.
    name: str
    mark: Annotated[int, Meta(ge=0, lt=2**32)]
    # On that effect alone: the ids of the characters who have the others.
    holders: tuple[int, ...] = ()

    @property
    def without_holders(self) -> "Link":
        """As those that hang on it have it."""
        return Link(self.name, self.mark)


class Effect(Struct, frozen=True, omit_defaults=True):
    name: str
    changes: EffectChanges = {}
    rounds: int | None = None
    lasting: bool = False
    # The game's ready-made effect that this is, and whose changes it has.
    source: str = ""
    # Of those of one type, only the best counts.
    type: str = ""
    # A number that its formulas read, and that counts down.
    value: int | None = None
    each_turn: StoredAction | None = None
    # In a fight: the place in the order at which its rounds count down.
    place: int = 0
    until: Until | None = None
    hangs_on: Link | None = None
    holds: Link | None = None


class Entry(Struct, frozen=True, omit_defaults=True):
    list: str
    name: str
    fields: dict[str, StoredValue] = {}
    changes: EffectChanges = {}
    # The item in the catalogue that this is. Its fields and changes are then only what differs.
    source: str = ""
    # The name of the entry that it came with, and goes with.
    granted: str = ""
    # In a list that takes partial payment, how much of its cost was paid.
    paid: int = 0


class Tracker(Struct, frozen=True, omit_defaults=True):
    """A number of the player's own: a `value`, or a pool with a `max` and points `lost`."""

    name: str
    value: int = 0
    max: int | None = None
    lost: int = 0
    # The action that refills a pool.
    refill: StoredAction | None = None


class Record(Struct, frozen=True, omit_defaults=True):
    name: str
    ruleset: str
    method: str
    options: tuple[str, ...] = ()
    inputs: dict[str, StoredValue] = {}
    # Kept sorted by name, so that the order in which they came never matters.
    effects: tuple[Effect, ...] = ()
    entries: tuple[Entry, ...] = ()
    trackers: dict[str, Tracker] = {}
    # How far actions have moved each score that is a plain input, so that its build can be judged.
    gains: dict[str, int] = {}
    # For each number that was entered as printed, its gap from what the rules give.
    printed: dict[str, int | str] = {}
    # How many charges of each move or trigger are spent.
    spent: dict[str, Annotated[int, Meta(ge=1, lt=2**31)]] = {}
    # In a fight: how many of each part of their turn are spent, and each move's free repeats.
    turn: dict[str, int] = {}
    # The reactions that they take whenever they can.
    always: tuple[str, ...] = ()
    # Formats 1 and 2 did not store this, and read alike.
    format: int = 2


def to_stored(value: Value) -> StoredValue:
    if isinstance(value, Fraction):
        return str(value)
    return tuple(map(str, value)) if isinstance(value, tuple) else value


def number_from_stored(value: Any) -> Any:
    """A stored number, which is text if it is a fraction."""
    return simplest(Fraction(value)) if isinstance(value, str) else value


def check_count(count: int, what: str) -> None:
    if count > limits.CHARACTER_PARTS:
        raise LimitError(f"A character has at most {limits.CHARACTER_PARTS:,} {what}.")
