"""Read and write the things in a campaign. Every write is journalled."""

import sqlite3
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["character", "ruleset", "group", "settings", "fight"]

_THING = "SELECT id, kind, key, revision, body FROM things"


class Thing(NamedTuple):
    id: int
    kind: Kind
    key: str
    revision: int
    body: str


class Listing(NamedTuple):
    id: int
    name: str
    ruleset: str


class _Pending(NamedTuple):
    kind: Kind
    name: str
    note: str
    old: Thing | None
    new: Thing | None


class Transaction:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection
        # The number that this step will have, if it changes or rolls anything.
        self.step = 0
        self.summary = ""
        self._pending: dict[int, _Pending] = {}
        self._marked = False

    def sequence(self) -> int:
        """A number that every commit advances."""
        return int(self.sql.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0])

    def get(self, thing_id: int) -> Thing | None:
        if not is_row_id(thing_id):
            return None
        row = self.sql.execute(f"{_THING} WHERE id = ?", [thing_id]).fetchone()
        return Thing(*row) if row else None

    def find(self, kind: Kind, key: str) -> Thing | None:
        row = self.sql.execute(
            f"{_THING} WHERE kind = ? AND key = ?", [kind, bindable(key)]
        ).fetchone()
        return Thing(*row) if row else None

    def every(self, kind: Kind) -> Iterator[Thing]:
        """In the order in which they were made."""
        rows = self.sql.execute(f"{_THING} WHERE kind = ? ORDER BY id", [kind]).fetchall()
        return map(Thing._make, rows)

    def keys(self, kind: Kind) -> dict[str, int]:
        """Each key with its id, read from the index alone."""
        return dict(self.sql.execute("SELECT key, id FROM things WHERE kind = ?", [kind]))

    def listings(self) -> list[Listing]:
        """Every character, without decoding any."""
        rows = self.sql.execute(
            "SELECT id, json_extract(body, '$.name'), json_extract(body, '$.ruleset')"
            " FROM things WHERE kind = 'character' AND json_valid(body) ORDER BY id"
        )
        return list(map(Listing._make, rows))

    def insert(self, kind: Kind, key: str, body: str, name: str, note: str = "") -> Thing:
        cursor = self.sql.execute(
            "INSERT INTO things (kind, key, revision, body) VALUES (?, ?, ?, ?)",
            [kind, key, self.step, body],
        )
        thing = Thing(cursor.lastrowid or 0, kind, key, self.step, body)
        self._journal(thing.id, _Pending(kind, name, note, None, thing))
        return thing

    def update(self, old: Thing, key: str, body: str, name: str, note: str = "") -> Thing:
        if (key, body) == (old.key, old.body):
            return old
        self.sql.execute(
            "UPDATE things SET key = ?, revision = ?, body = ? WHERE id = ?",
            [key, self.step, body, old.id],
        )
        new = Thing(old.id, old.kind, key, self.step, body)
        self._journal(old.id, _Pending(old.kind, name, note, old, new))
        return new

    def delete(self, old: Thing, name: str, note: str = "") -> None:
        self.sql.execute("DELETE FROM things WHERE id = ?", [old.id])
        self._journal(old.id, _Pending(old.kind, name, note, old, None))

    def log_roll(self, thing_id: int | None, name: str, text: str, detail: str) -> None:
        self.sql.execute(
            "INSERT INTO rolls (step, thing, name, text, detail) VALUES (?, ?, ?, ?, ?)",
            [self.step, thing_id, name, text, detail],
        )
        self.mark()

    def mark(self) -> None:
        """Make this a step even though it journals no change, as a roll or an undo is."""
        self._marked = True

    @property
    def is_step(self) -> bool:
        return self._marked or bool(self._pending)

    def begin_step(self, summary: str) -> None:
        self.step, self.summary = self.sequence() + 1, summary

    def end_step(self) -> None:
        if not self.is_step:
            return
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        summary = bindable(self.summary)
        self.sql.execute("INSERT INTO steps VALUES (?, ?, ?)", [self.step, now, summary])
        self.sql.executemany(
            "INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5, ?1, NULL, ?6, ?7, ?8, ?9)",
            (
                (
                    self.step,
                    thing_id,
                    kind,
                    name,
                    note,
                    old and old.key,
                    new and new.key,
                    old and old.body,
                    new and new.body,
                )
                for thing_id, (kind, name, note, old, new) in self._pending.items()
                if old or new
            ),
        )

    def _journal(self, thing_id: int, change: _Pending) -> None:
        if earlier := self._pending.get(thing_id):
            note = "; ".join(dict.fromkeys(filter(None, [earlier.note, change.note])))
            change = change._replace(old=earlier.old, note=note)
        self._pending[thing_id] = change


def is_row_id(number: int) -> bool:
    """SQLite refuses a number too large to be one."""
    return 0 < number < 2**63


def bindable(text: str) -> str:
    """SQLite refuses text that is not valid Unicode, which a command line can pass on."""
    return text.encode(errors="replace").decode()
