"""What recent requests were told, so that one that is sent again is not carried out again."""

import zlib
from typing import NamedTuple

from statwright import limits
from statwright.storage.database import Database, valid_unicode


class Answer(NamedTuple):
    # A digest of what was asked.
    request: bytes
    answer: bytes


def find(db: Database, key: str) -> Answer | None:
    row = db.sql.execute(
        "SELECT request, answer FROM answers WHERE key = ?", [valid_unicode(key)]
    ).fetchone()
    return Answer(row[0], zlib.decompress(row[1])) if row else None


def keep(db: Database, key: str, given: Answer) -> None:
    """The oldest makes way."""
    cursor = db.sql.execute(
        "INSERT INTO answers VALUES (NULL, ?, ?, ?)",
        [valid_unicode(key), given.request, zlib.compress(given.answer, 1)],
    )
    oldest = (cursor.lastrowid or 0) - limits.REMEMBERED_ANSWERS
    db.sql.execute("DELETE FROM answers WHERE id <= ?", [oldest])
