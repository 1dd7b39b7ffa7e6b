"""What the person behind a request has seen and agreed to.

A question is raised inside the change's own transaction, which it ends. The request then comes
again with the answer. An answer names what was shown, so if that has changed in between, the
question is put again.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from statwright.errors import StatwrightError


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
