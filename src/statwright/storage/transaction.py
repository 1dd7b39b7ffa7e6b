"""Read and write the things in a campaign. Every write is journalled."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import json

from statwright.storage.author import current_author
from statwright.storage.patch import difference
from statwright.views.history.step_kind import StepKind

# A creature has a character's body, and lives in the bestiary.
Kind: TypeAlias = Literal["character", "creature", "ruleset", "group", "settings", "fight"]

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


class Intent(NamedTuple):
    """What was asked for: as plain data for programs, and as a summary for people."""

    kind: str
    fields: dict[str, Any]
    summary: str


class Pending(NamedTuple):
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
        self.intent: Intent | None = None
        # What happened, as plain data. Events alone do not make a step.
        self.events: list[Any] = []
        # The character who acts on the others. To undo their part is to undo the whole step.
        self.actor: int | None = None
        # False where it only adds to what is there, whatever that has become.
        self.overwrites = True
        # How to word each kind of step.
        self.kinds: Mapping[str, StepKind] = {}
        self.pending: dict[int, Pending] = {}
        self._marked = False

    @property
    def summary(self) -> str:
        return self.intent.summary if self.intent else ""

    def kind_of(self, name: str) -> StepKind:
        return self.kinds.get(name) or StepKind(name)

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

    def listings(self, kind: Kind = "character") -> list[Listing]:
        """Every character, or every creature, without decoding any."""
        rows = self.sql.execute(
            "SELECT id, json_extract(body, '$.name'), json_extract(body, '$.ruleset')"
            " FROM things WHERE kind = ? AND json_valid(body) ORDER BY id",
            [kind],
        )
        return list(map(Listing._make, rows))

    def insert(
        self, kind: Kind, key: str, body: str, name: str, note: str = "", *, id: int | None = None
    ) -> Thing:
        """`id` is for something that comes back."""
        cursor = self.sql.execute(
            "INSERT INTO things VALUES (?, ?, ?, ?, ?)", [id, kind, key, self.step, body]
        )
        thing = Thing(cursor.lastrowid or 0, kind, key, self.step, body)
        self._journal(thing.id, Pending(kind, name, note, None, thing))
        return thing

    def update(self, old: Thing, key: str, body: str, name: str, note: str = "") -> Thing:
        if key == old.key and (body == old.body or difference(old.body, body) == "[]"):
            return old
        self.sql.execute(
            "UPDATE things SET key = ?, revision = ?, body = ? WHERE id = ?",
            [key, self.step, body, old.id],
        )
        new = Thing(old.id, old.kind, key, self.step, body)
        self._journal(old.id, Pending(old.kind, name, note, old, new))
        return new

    def delete(self, old: Thing, name: str, note: str = "") -> None:
        self.sql.execute("DELETE FROM things WHERE id = ?", [old.id])
        self._journal(old.id, Pending(old.kind, name, note, old, None))

    def log_roll(
        self, thing_id: int | None, name: str, text: str, detail: str, *, secret: bool = False
    ) -> None:
        self.sql.execute(
            "INSERT INTO rolls VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [self.step, thing_id, name, text, detail, secret],
        )
        self.mark()

    def mark(self) -> None:
        """Make this a step even though it journals no change, as a roll or an undo is."""
        self._marked = True

    @property
    def is_step(self) -> bool:
        return self._marked or bool(self.pending)

    @contextmanager
    def part(self) -> Iterator[None]:
        """A part of the step, which leaves no trace if it fails."""
        before = self.intent, [*self.events], self.actor, {**self.pending}, self._marked
        self.sql.execute("SAVEPOINT part")
        try:
            yield
        except Exception:
            # A full disk has rolled everything back already.
            if self.sql.in_transaction:
                self.sql.execute("ROLLBACK TO part")
                self.sql.execute("RELEASE part")
            self.intent, self.events, self.actor, self.pending, self._marked = before
            raise
        self.sql.execute("RELEASE part")

    def begin_step(self) -> None:
        self.step = self.sequence() + 1

    def end_step(self) -> None:
        if not self.is_step:
            return
        assert self.intent
        changes = self.sql.executemany(
            "INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5, ?1, NULL, ?6, ?7, ?8, ?9, ?10)",
            (
                (self.step, thing_id, kind, name, note, *_sides(old, new))
                for thing_id, (kind, name, note, old, new) in self.pending.items()
                if old or new
            ),
        )
        by = current_author()
        self.sql.execute(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                self.step,
                time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
                bindable(self.intent.summary),
                bindable(self.intent.kind),
                json.encode(self.intent.fields).decode(),
                json.encode(self.events).decode() if self.events else None,
                self.actor,
                *(by.role, by.character, by.link),
                max(changes.rowcount, 0),
            ],
        )

    def _journal(self, thing_id: int, change: Pending) -> None:
        if earlier := self.pending.get(thing_id):
            note = "; ".join(dict.fromkeys(filter(None, [earlier.note, change.note])))
            change = change._replace(old=earlier.old, note=note)
        self.pending[thing_id] = change


def _sides(old: Thing | None, new: Thing | None) -> tuple[str | None, ...]:
    """The old and new keys, and then the old and new bodies or else the patch between them."""
    if old and new and (patch := difference(old.body, new.body)):
        return old.key, new.key, None, None, patch
    keys = old.key if old else None, new.key if new else None
    return *keys, old.body if old else None, new.body if new else None, None


def is_row_id(number: int) -> bool:
    """SQLite refuses a number too large to be one."""
    return 0 < number < 2**63


def bindable(text: str) -> str:
    """SQLite refuses text that is not valid Unicode, which a command line can pass on."""
    return text.encode(errors="replace").decode()
