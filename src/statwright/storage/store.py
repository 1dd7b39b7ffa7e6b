"""Open a campaign file, and run transactions on it."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from statwright.errors import CampaignError
from statwright.storage.schema import APPLICATION_ID, MIGRATIONS, migrate
from statwright.storage.transaction import Transaction

_WAIT_SECONDS = 30
_REASONS = {
    "NOTADB": "is not a Statwright campaign",
    "CORRUPT": "is damaged. Go back to a backup",
    "FULL": "cannot be saved: the disk is full",
    "IOERR": "cannot be read or saved: the disk is full or failing",
    "READONLY": "is read-only, or its folder is",
    "CANTOPEN": "cannot be opened. Check the path and its permissions",
    "BUSY": f"is busy: another program has been writing to it for {_WAIT_SECONDS} seconds",
}


class _ThisThread(threading.local):
    connection: sqlite3.Connection | None = None
    transaction: Transaction | None = None


class Store:
    """Safe to share between threads. The file is made by the first write, never by a read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = _ThisThread()
        # Threads queue here, since SQLite's own waiting is a slow poll.
        self._writing = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A consistent view, which no writer waits for."""
        if self._thread.transaction:
            yield self._thread.transaction
            return
        with self._explained():
            if self._thread.connection or self._has_content():
                with self._transaction(self._connection(), "BEGIN") as transaction:
                    yield transaction
            else:
                with closing(sqlite3.connect(":memory:", isolation_level=None)) as blank:
                    migrate(blank, 0)
                    yield Transaction(blank)

    @contextmanager
    def write(self, summary: str) -> Iterator[Transaction]:
        """One step: read, change and save, all or nothing. A write inside another joins it."""
        if self._thread.transaction:
            yield self._thread.transaction
            return
        with (
            self._writing,
            self._explained(),
            self._transaction(self._connection(), "BEGIN IMMEDIATE") as transaction,
        ):
            transaction.begin_step(summary)
            yield transaction
            transaction.end_step()

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, with history but no share links, to an empty or new file."""
        if not self._has_content():
            raise CampaignError(f"There is no campaign at {self.path} yet.")
        with self._explained(), closing(sqlite3.connect(path)) as copy:
            self._connection().backup(copy)
            # A copy gets passed around, and going back to it must not revive a revoked link.
            copy.executescript("PRAGMA secure_delete = ON; DELETE FROM links")

    def close(self) -> None:
        """Close this thread's connection. Another thread's closes when the thread ends."""
        if self._thread.connection:
            self._thread.connection.close()
            self._thread.connection = None

    def _has_content(self) -> bool:
        return self.path.exists() and (self.path.is_dir() or self.path.stat().st_size > 0)

    @contextmanager
    def _transaction(self, connection: sqlite3.Connection, begin: str) -> Iterator[Transaction]:
        connection.execute(begin)
        try:
            self._thread.transaction = Transaction(connection)
            yield self._thread.transaction
            connection.commit()
        finally:
            self._thread.transaction = None
            connection.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").split("_")[1]
            reason = _REASONS.get(code, f"cannot be used ({error}). It may be damaged")
            raise CampaignError(f"{self.path} {reason}. Nothing was changed.") from error

    def _connection(self) -> sqlite3.Connection:
        if self._thread.connection is None:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise CampaignError(f"Cannot make {self.path.parent}: {error.strerror}.") from None
            connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            try:
                self._prepare(connection)
            except BaseException:
                connection.close()
                raise
            self._thread.connection = connection
        return self._thread.connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) < len(MIGRATIONS):
            _use_write_ahead_log(connection)
            with self._transaction(connection, "BEGIN IMMEDIATE"):
                # Another process may have got there first.
                migrate(connection, self._version(connection))
        # A step that has been acknowledged survives a power cut, not only a crash.
        connection.execute("PRAGMA synchronous = FULL")

    def _version(self, connection: sqlite3.Connection) -> int:
        """Only reads, so that a file which is refused is left untouched."""
        owner, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or version or tables or self._is_one_byte()):
            raise CampaignError(f"{self.path} {_REASONS['NOTADB']}. Nothing was changed.")
        if version > len(MIGRATIONS):
            raise CampaignError(f"{self.path} is from a newer Statwright. Upgrade to open it.")
        return int(version)

    def _is_one_byte(self) -> bool:
        """SQLite takes any one-byte file for an empty database."""
        return self.path.stat().st_size == 1


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, as it does for others."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
