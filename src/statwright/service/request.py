"""What the person behind a request has seen and agreed to.

A question is raised inside the change's own transaction, which it ends. The request then comes
again with the answer. An answer names what was shown, so if that has changed in between, the
question is put again.
"""

import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from statwright.errors import ConflictError, StatwrightError
from statwright.phrases import upper_first
from statwright.storage import patch
from statwright.storage.author import current_author
from statwright.storage.database import Database, Kind, Thing


class Request(NamedTuple):
    # The revision from which their page or form was drawn.
    seen: int | None = None
    # None for a program, which is never asked.
    answers: tuple[str, ...] | None = None


class QuestionError(StatwrightError):
    """An answer is the `token`, followed by a choice if there are several."""

    def __init__(self, topic: str, found: object) -> None:
        super().__init__(topic)
        self.topic, self.found = topic, found
        self.token = f"{topic}.{fingerprint(found)}."


_PROGRAM = Request()
_current = ContextVar("request", default=_PROGRAM)


def current_request() -> Request:
    return _current.get()


@contextmanager
def serving(request: Request) -> Iterator[None]:
    token = _current.set(request)
    try:
        yield
    finally:
        _current.reset(token)


def can_ask() -> bool:
    return current_request().answers is not None


def ask(topic: str, found: object) -> str | None:
    """The choice that the person made, or None if there is nobody to ask."""
    if (answers := current_request().answers) is None:
        return None
    question = QuestionError(topic, found)
    for answer in answers:
        if answer.startswith(question.token):
            return answer.removeprefix(question.token)
    raise question


def fingerprint(data: object) -> int:
    return zlib.crc32(repr(data).encode())


def refuse_unseen(db: Database, guarded: Container[Kind], revision: int | None) -> None:
    """Refuse a step that would overwrite a change which its author has not seen.

    With a `revision`, any change since counts. Otherwise only one to the same fields does.
    """
    # One who has answered a question has been shown what they replace.
    seen = None if current_request().answers else current_request().seen
    # What one character does to another adds to whatever the other has.
    own = db.actor or current_author().character
    for _, name, _, old, new in db.pending.values() if db.overwrites else ():
        if not old or old.kind not in guarded or own not in (None, old.id):
            continue
        if revision is not None:
            is_stale = old.revision != revision
        elif seen is not None and seen >= db.step:
            # They saw a campaign that a backup has since replaced.
            is_stale = True
        else:
            is_stale = seen is not None and old.revision > seen and _collides(db, old, new, seen)
        if is_stale:
            name = name if old.kind == "character" else upper_first(name)
            raise ConflictError(f"{name} has changed since you looked. Check, and try again.")


def _collides(db: Database, old: Thing, new: Thing | None, seen: int) -> bool:
    """An undo or a redo may have moved any field, since it takes later steps again."""
    mine = new and patch.difference(old.body, new.body)
    unseen = db.sql.execute(
        "SELECT patch FROM changes WHERE thing = ? AND step > ?", [old.id, seen]
    ).fetchall()
    reversals = "SELECT 1 FROM steps WHERE id > ? AND kind IN ('undo', 'redo')"
    return bool(db.value(reversals, seen)) or any(
        not (mine and theirs) or patch.overlap(mine, theirs) for (theirs,) in unseen
    )
