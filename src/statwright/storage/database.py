"""Read and write the things in a campaign. Every write is journalled."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from msgspec import json

from statwright.character.tape import Tape
from statwright.storage.author import current_author
from statwright.storage.patch import NOTHING, difference
from statwright.storage.recording import MOST_READS, RecordedCall, Recording
from statwright.views.history.step_kind import StepKind

# A creature has a character's body, and lives in the bestiary.
Kind: TypeAlias = Literal[
    "character", "creature", "ruleset", "group", "settings", "fight", "tallies"
]

LAST_STEP = 2**62
_THING = "SELECT id, kind, key, revision, body FROM things"


class Thing(NamedTuple):
    id: int
    kind: Kind
    key: str
    revision: int
    body: str


class NamedThing(NamedTuple):
    id: int
    name: str
    ruleset: str


class StepRequest(NamedTuple):
    """What was asked for: as plain data for programs, and as a summary for people."""

    kind: str
    fields: dict[str, Any]
    summary: str


class PendingChange(NamedTuple):
    kind: Kind
    name: str
    note: str
    old: Thing | None
    new: Thing | None


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection
        # The number that this step will have, if it changes or rolls anything.
        self.step = 0
        self.intent: StepRequest | None = None
        # What happened, as plain data. Events alone do not make a step.
        self.events: list[Any] = []
        # The character who acts on the others. To undo their part is to undo the whole step.
        self.actor: int | None = None
        # False where it only adds to what is there, whatever that has become.
        self.overwrites = True
        # How to word each kind of step.
        self.kinds: Mapping[str, StepKind] = {}
        self.pending: dict[int, PendingChange] = {}
        self._marked = False
        # For its recording. `calls` is None once it has done what cannot be done again.
        self.calls: list[RecordedCall] | None = []
        self.in_operation = False
        self.names: dict[str, int] = {}
        self.tape = Tape()
        self._read: set[int] = set()
        self._searched: set[Kind] = set()
        # The journal is read only up to this step.
        self.horizon = LAST_STEP

    @property
    def summary(self) -> str:
        return self.intent.summary if self.intent else ""

    def kind_of(self, name: str) -> StepKind:
        return self.kinds.get(name) or StepKind(name)

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self.sql.execute(query, values).fetchone()
        return row[0] if row else None

    def sequence(self) -> int:
        """A number that every commit advances."""
        return self.value("SELECT max(id) FROM steps") or 0

    def get(self, thing_id: int) -> Thing | None:
        self._read.add(thing_id)
        return self._get(thing_id) if is_row_id(thing_id) else None

    def find(self, kind: Kind, key: str) -> Thing | None:
        thing = self._find(kind, valid_unicode(key))
        self._read.add(thing.id) if thing else self._searched.add(kind)
        return thing

    def every(self, kind: Kind) -> Iterator[Thing]:
        """In the order in which they were made."""
        self._searched.add(kind)
        return self._every(kind)

    def keys(self, kind: Kind) -> dict[str, int]:
        """Each key with its id, read from the index alone."""
        self._searched.add(kind)
        return dict(self.sql.execute("SELECT key, id FROM things WHERE kind = ?", [kind]))

    def listings(self, kind: Kind = "character") -> list[NamedThing]:
        """Every character, or every creature, without decoding any."""
        rows = self.sql.execute(
            "SELECT id, json_extract(body, '$.name'), json_extract(body, '$.ruleset')"
            " FROM things WHERE kind = ? AND json_valid(body) ORDER BY id",
            [kind],
        )
        return list(map(NamedThing._make, rows))

    def insert(
        self, kind: Kind, key: str, body: str, name: str, note: str = "", *, id: int | None = None
    ) -> Thing:
        """`id` is for something that comes back."""
        thing = Thing(id or 0, kind, key, self.step, body)
        thing = thing._replace(id=self._put(thing))
        self._journal(thing.id, PendingChange(kind, name, note, None, thing))
        return thing

    def update(self, old: Thing, key: str, body: str, name: str, note: str = "") -> Thing:
        if key == old.key and (body == old.body or difference(old.body, body) == NOTHING):
            return old
        self._put(new := Thing(old.id, old.kind, key, self.step, body))
        self._journal(old.id, PendingChange(old.kind, name, note, old, new))
        return new

    def delete(self, old: Thing, name: str, note: str = "") -> None:
        self._remove(old)
        self._journal(old.id, PendingChange(old.kind, name, note, old, None))

    def touch(self, thing: Thing, name: str) -> None:
        """Give it a part in the step with no change, so that a miss can be undone like a hit."""
        self._journal(thing.id, PendingChange(thing.kind, name, "", thing, thing))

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
            self.calls = None
            raise
        self.sql.execute("RELEASE part")

    def begin_step(self) -> None:
        self.step = self.sequence() + 1

    def end_step(self) -> bool:
        """Whether there is a step to save.

        A request that came to nothing is saved out of sight, as it might have come to something
        without an earlier step. A bare roll is never made again.
        """
        recording = None
        if self.calls and (self.pending or not self._marked):
            recording = Recording(self.calls, self.what_was_read(), self.names, self.tape.noted)
        if not (self.is_step or (recording and self.intent)):
            return False
        assert self.intent
        by, changed = current_author(), {k: c for k, c in self.pending.items() if c.old or c.new}
        self.save_changes(self.step, ((id, c, self.step, None) for id, c in changed.items()))
        self.sql.execute(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                self.step,
                time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
                valid_unicode(self.intent.summary),
                valid_unicode(self.intent.kind),
                json.encode(self.intent.fields).decode(),
                json.encode(self.events).decode() if self.events else None,
                self.actor,
                *(by.role, by.character, by.link),
                len(changed),
                recording and json.encode(recording).decode(),
            ],
        )
        return True

    def save_changes(
        self, step: int, rows: Iterable[tuple[int, PendingChange, int, int | None]]
    ) -> None:
        """Each row is a thing's id, its change, and the steps that applied and undid that."""
        self.sql.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (step, id, kind, name, note, applied, undone, *_journal_columns(old, new))
                for id, (kind, name, note, old, new), applied, undone in rows
            ),
        )

    def what_was_read(self) -> set[int | str]:
        few = len(self._read) <= MOST_READS
        return {*self._searched, *(self._read if few else get_args(Kind))}

    def _get(self, thing_id: int) -> Thing | None:
        row = self.sql.execute(f"{_THING} WHERE id = ?", [thing_id]).fetchone()
        return Thing(*row) if row else None

    def _find(self, kind: Kind, key: str) -> Thing | None:
        row = self.sql.execute(f"{_THING} WHERE kind = ? AND key = ?", [kind, key]).fetchone()
        return Thing(*row) if row else None

    def _every(self, kind: Kind) -> Iterator[Thing]:
        rows = self.sql.execute(f"{_THING} WHERE kind = ? ORDER BY id", [kind]).fetchall()
        return map(Thing._make, rows)

    def _put(self, thing: Thing) -> int:
        """With an id of 0, it is given a new one."""
        cursor = self.sql.execute(
            """INSERT INTO things VALUES (nullif(?, 0), ?, ?, ?, ?) ON CONFLICT (id)
               DO UPDATE SET (key, revision, body) = (?3, ?4, ?5)""",
            thing,
        )
        return thing.id or cursor.lastrowid or 0

    def _remove(self, thing: Thing) -> None:
        self.sql.execute("DELETE FROM things WHERE id = ?", [thing.id])

    def _journal(self, thing_id: int, change: PendingChange) -> None:
        if not self.in_operation:
            self.calls = None
        if earlier := self.pending.get(thing_id):
            note = "; ".join(dict.fromkeys(filter(None, [earlier.note, change.note])))
            change = change._replace(old=earlier.old, note=note)
        self.pending[thing_id] = change


def _journal_columns(old: Thing | None, new: Thing | None) -> tuple[str | None, ...]:
    """The old and new keys, and then the old and new bodies or else the patch between them."""
    if old and new and (patch := difference(old.body, new.body)):
        return old.key, new.key, None, None, patch
    keys = old.key if old else None, new.key if new else None
    return *keys, old.body if old else None, new.body if new else None, None


def is_row_id(number: int) -> bool:
    """SQLite refuses a number too large to be one."""
    return 0 < number < 2**63


def valid_unicode(text: str) -> str:
    """SQLite refuses text that is not valid Unicode, which a command line can pass on."""
    return text.encode(errors="replace").decode()


def clamp_for_sqlite(number: int) -> int:
    """SQLite refuses a number that is too large."""
    return max(0, min(number, LAST_STEP))
