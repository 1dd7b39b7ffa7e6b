"""What a step keeps so that it can be taken again, from whatever then stands before it."""

from typing import Any

from msgspec import Raw, Struct

# A step that read more things than this is taken to depend on all of their kind.
MOST_READS = 50


class RecordedCall(Struct, array_like=True):
    """One operation, as it was asked for."""

    operation: str
    arguments: Raw


class Recording(Struct, omit_defaults=True):
    calls: list[RecordedCall]
    # The ids of the things that it read, and the kinds whose keys it looked through.
    reads: set[int | str]
    # The id that each character's name stood for.
    names: dict[str, int] = {}
    tape: dict[str, Any] = {}
