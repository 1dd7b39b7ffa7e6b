"""Carry a request out once, however often it is sent."""

from collections.abc import Callable
from hashlib import sha256

from statwright.errors import ConflictError, StatwrightError
from statwright.service.session import Session
from statwright.storage import answers
from statwright.storage.answers import Answer


def run_once(session: Session, key: str, request: bytes, work: Callable[[], bytes]) -> bytes:
    """The answer that `work` gave the first time that this key came.

    The answer is saved with the changes that `work` makes, as one step, on this thread. Work that
    fails, or that only reads, is not remembered. `request` is whatever was asked, and must be the
    same each time. Whoever knows a key and its request gets the answer, so put the sender's own
    secret in one of them.
    """
    key, digest = sha256(key.encode(errors="replace")).hexdigest(), sha256(request).digest()

    def earlier() -> bytes | None:
        with session.reading() as tx:
            found = answers.find(tx.db, key)
        if found and found.request != digest:
            raise ConflictError("That Idempotency-Key has been used for another request.")
        return found.answer if found else None

    if (answer := earlier()) is not None:
        return answer
    try:
        with session.store.holding():
            answer = work()
            if db := session.store.open_step:
                if answers.find(db, key):
                    raise ConflictError("This request has been carried out already.")
                answers.keep(db, key, Answer(digest, answer))
            return answer
    except StatwrightError:
        # Its twin may have been under way at the same time, and finished first.
        if (answer := earlier()) is None:
            raise
        return answer
