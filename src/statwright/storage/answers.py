"""What recent requests were told, so that one that is sent again is not carried out again."""

import zlib
from typing import NamedTuple

from statwright import limits
from statwright.storage.transaction import Transaction, bindable


class Answer(NamedTuple):
    # A digest of what was asked.
    request: bytes
    answer: bytes


def find(tx: Transaction, key: str) -> Answer | None:
    row = tx.sql.execute(
        "SELECT request, answer FROM answers WHERE key = ?", [bindable(key)]
    ).fetchone()
    return Answer(row[0], zlib.decompress(row[1])) if row else None


def keep(tx: Transaction, key: str, given: Answer) -> None:
    """The oldest makes way."""
    cursor = tx.sql.execute(
        "INSERT INTO answers VALUES (NULL, ?, ?, ?)",
        [bindable(key), given.request, zlib.compress(given.answer, 1)],
    )
    oldest = (cursor.lastrowid or 0) - limits.REMEMBERED_ANSWERS
    tx.sql.execute("DELETE FROM answers WHERE id <= ?", [oldest])
