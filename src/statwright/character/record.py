"""A character as it is stored: inputs only. Everything else is worked out from these."""

from fractions import Fraction
from typing import TypeAlias

from msgspec import Struct

from statwright.language.syntax.tree import Value

# A fraction is stored as text, such as "3/2".
StoredValue: TypeAlias = int | bool | str | tuple[str, ...]
# For each value that it changes, a whole number or a formula.
Changes: TypeAlias = dict[str, int | str]


class Effect(Struct, frozen=True, omit_defaults=True):
    name: str
    changes: Changes = {}
    rounds: int | None = None
    lasting: bool = False


class Entry(Struct, frozen=True, omit_defaults=True):
    list: str
    name: str
    fields: dict[str, StoredValue] = {}
    changes: Changes = {}


class Tracker(Struct, frozen=True, omit_defaults=True):
    """A number of the player's own: a `value`, or a pool with a `max` and points `lost`."""

    name: str
    value: int = 0
    max: int | None = None
    lost: int = 0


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
    printed: dict[str, int] = {}


def to_stored(value: Value) -> StoredValue:
    if isinstance(value, Fraction):
        return str(value)
    return tuple(map(str, value)) if isinstance(value, tuple) else value
