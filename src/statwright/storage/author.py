"""Who is making the changes. A server sets it for each request, and each step records it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeAlias

from msgspec import Struct

# A `screen` only watches.
Role: TypeAlias = Literal["gm", "player", "invitation", "screen"]


class Author(Struct, frozen=True):
    role: Role = "gm"
    # The permanent id of a player's character.
    character: int | None = None
    # The id of the link that they came by, which is no secret.
    link: int | None = None

    @property
    def is_gm(self) -> bool:
        return self.role == "gm"

    def same_person(self, other: "Author") -> bool:
        """A person outlasts their link."""
        return (self.role, self.character) == (other.role, other.character)


_GM = Author()
_current = ContextVar("author", default=_GM)


def current_author() -> Author:
    """The GM, unless `acting_as` says otherwise."""
    return _current.get()


@contextmanager
def acting_as(author: Author) -> Iterator[None]:
    token = _current.set(author)
    try:
        yield
    finally:
        _current.reset(token)
