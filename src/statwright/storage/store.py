"""Run transactions on whichever file is at a campaign's path."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from statwright.errors import CampaignError
from statwright.storage import campaign_file, recovery
from statwright.storage.database import Database, StepRequest


class _FileStamp(NamedTuple):
    """Differs once anything has written to the file, or put another in its place."""

    inode: int
    size: int
    changed: int


class _ThisThread(threading.local):
    db: Database | None = None
    # Inside `holding`, what keeps the step open.
    held: ExitStack | None = None


class Store:
    """Safe to share between threads. The file is made by the first write, never by a read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The number and summary of the last step saved here, true even after a Ctrl-C.
        self.last_saved: tuple[int, str] | None = None
        self._thread = _ThisThread()
        self._idle: list[tuple[sqlite3.Connection, _FileStamp | None]] = []
        self._has_existed = False
        # Threads queue here, since SQLite's own waiting is a slow poll.
        self._writing = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Database]:
        """A consistent view. Writers wait for it to end, so take what is needed and let go."""
        if self._thread.db:
            yield self._thread.db
        elif self._stamp():
            with self._sql_transaction("BEGIN") as db:
                yield db
        else:
            with closing(campaign_file.blank()) as blank:
                yield Database(blank)

    @contextmanager
    def write(self, intent: StepRequest | None) -> Iterator[Database]:
        """One step: read, change and save, all or nothing. A write inside another joins it."""
        thread = self._thread
        if thread.held and not thread.db:
            thread.held.enter_context(self._step())
        if db := thread.db:
            assert db.step, "A write cannot join a read."
            with db.part():
                db.intent = db.intent or intent
                yield db
        else:
            with self._step() as db:
                db.intent = intent
                yield db

    @contextmanager
    def holding(self) -> Iterator[None]:
        """The first write in the block starts a step, which is saved when the block ends."""
        with ExitStack() as self._thread.held:
            try:
                yield
            finally:
                self._thread.held = None

    @contextmanager
    def within(self, past: Database) -> Iterator[None]:
        """Inside a step, have this thread read and write another view of the campaign."""
        present, self._thread.db = self._thread.db, past
        try:
            yield
        finally:
            self._thread.db = present

    @property
    def open_step(self) -> Database | None:
        """The write that this thread is in the middle of."""
        db = self._thread.db
        return db if db and db.step else None

    def copy_to(self, path: Path) -> None:
        if not self._stamp():
            raise CampaignError(f"There is no campaign at {self.path} yet.")
        with self._connection() as connection:
            campaign_file.copy(connection, path)

    def close(self) -> None:
        """The store may be used again, on whatever is then at its path."""
        self._has_existed = False
        # None is reusable, so each is closed.
        self._reusable(None)

    def _stamp(self) -> _FileStamp | None:
        """None where there is no campaign yet."""
        if stamp := _stamp_of(self.path):
            return stamp
        if self._has_existed:
            raise CampaignError(
                f"{self.path} has been moved or deleted since it was opened. Put it back, or start"
                " again for a new campaign. Nothing was changed."
            )
        return None

    @contextmanager
    def _step(self) -> Iterator[Database]:
        if not self._writing.acquire(timeout=campaign_file.WAIT_SECONDS):
            raise campaign_file.busy(self.path)
        try:
            with self._sql_transaction("BEGIN IMMEDIATE") as db:
                db.begin_step()
                yield db
                if db.end_step():
                    _delete_orphan_links(db)
                    recovery.sign_commit(db.sql, self.path)
        finally:
            self._writing.release()

    @contextmanager
    def _sql_transaction(self, begin: str) -> Iterator[Database]:
        with self._connection() as connection:
            connection.execute(begin)
            try:
                self._thread.db = db = Database(connection)
                yield db
                self._commit(db)
            finally:
                self._thread.db = None
                connection.rollback()

    def _commit(self, db: Database) -> None:
        earlier = self.last_saved
        try:
            # Noted first, since Ctrl-C during a commit is raised as soon as that has succeeded.
            if db.is_step:
                self.last_saved = db.step, db.summary
            db.sql.commit()
        except BaseException as error:
            if isinstance(error, sqlite3.Error) or db.sql.in_transaction:
                self.last_saved = earlier
            raise

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with campaign_file.translating_errors(self.path):
            stamp = self._stamp()
            connection = self._reusable(stamp) or campaign_file.connect(self.path)
            self._has_existed, writes = True, connection.total_changes
            try:
                yield connection
                if connection.total_changes != writes:
                    written = _stamp_of(self.path)
                    stamp = written if stamp and written and written.inode == stamp.inode else None
            finally:
                self._idle.append((connection, stamp))

    def _reusable(self, stamp: _FileStamp | None) -> sqlite3.Connection | None:
        """An idle connection that last saw the file as it is now.

        Any other may be open on a file that has been replaced, or hold pages of one in its cache.
        """
        while True:
            try:
                connection, seen = self._idle.pop()
            except IndexError:
                return None
            if stamp and seen == stamp:
                return connection
            connection.close()


def _stamp_of(path: Path) -> _FileStamp | None:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise CampaignError(f"{path} cannot be opened: {error.strerror}.") from None
    if not found.st_size and path.is_file():
        return None
    return _FileStamp(found.st_ino, found.st_size, max(found.st_mtime_ns, found.st_ctime_ns))


def _delete_orphan_links(db: Database) -> None:
    """A link ends when its character leaves the campaign, by whatever kind of step."""
    db.sql.execute(
        "DELETE FROM links WHERE role = 'player' AND character NOT IN (SELECT id FROM things)"
    )
