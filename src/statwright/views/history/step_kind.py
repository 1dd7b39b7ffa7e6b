"""What the history keeps of one kind of step, and how it is put into words."""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any, NamedTuple, TypeAlias


class FieldEdit(NamedTuple):
    """One stored field, such as `("entries", "belt", "fields", "active")`. None is its default."""

    path: tuple[str, ...]
    old: Any
    new: Any


class ChangedRecord(NamedTuple):
    """What a step did to one thing."""

    id: int
    name: str
    kind: str
    edits: Sequence[FieldEdit]

    @property
    def is_character(self) -> bool:
        return self.kind in ("character", "creature")


# What a character did, from their change and the step's fields, if there are words for it.
Wording: TypeAlias = Callable[[ChangedRecord, Mapping[str, Any]], str | None]


class StepKind(NamedTuple):
    name: str
    # The step as it would be typed, such as `drop {name}`. By default, its name.
    typed: str = ""
    # Arguments to keep in its fields, besides those that are `typed`.
    records: tuple[str, ...] = ()
    # What each character in it did, such as `was removed`. Without this, its events say.
    did: str | Wording = ""
    # The sentence for a step that is about the table. `{}` is the name of what it changed.
    headline: str = ""
    # A word or two for it, where it has moved a running total.
    cause: str = ""
    # Its sentence leaves nothing for a note to add.
    said_in_full: bool = False
    # Something changes hands, so to undo one side alone would make or destroy it.
    exchange: bool = False
    # It sets inputs directly, where any other step moves them by the rules.
    sets_inputs: bool = False

    @property
    def fields(self) -> list[str]:
        return [*(name for _, name, *_ in Formatter().parse(self.typed) if name), *self.records]
