"""Connect to a campaign file: check what it is, bring it up to date, and explain its faults.

The file uses a rollback journal, so between changes it alone holds the whole campaign. The price
is that a writer waits for every reader: never do slow work inside a transaction that only reads.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from statwright.errors import CampaignError
from statwright.storage.schema import APPLICATION_ID, MIGRATIONS, migrate

# What SQLite may keep beside a file: in mid-write, or in format 1.
SIDE_FILES = ("-journal", "-wal", "-shm")
# An acknowledged step survives a power cut. EXTRA covers the journal's removal, which is the
# commit, and on macOS only `fullfsync` reaches the disk.
DURABILITY = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"

_WAIT_SECONDS = 30
_REASONS = {
    "NOTADB": "is not a Statwright campaign",
    "CORRUPT": "is damaged. Go back to a backup",
    "FULL": "cannot be saved: the disk is full",
    "IOERR": "cannot be read or saved: the disk is full or failing",
    "READONLY": "is read-only, or its folder is",
    "DBMOVED": "was moved or deleted while it was being saved",
    "CANTOPEN": "cannot be opened. Check the path and its permissions",
    "BUSY": f"is busy: another program has been using it for {_WAIT_SECONDS} seconds",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        reason = _REASONS.get(fault(error), f"cannot be used ({error}). It may be damaged")
        raise CampaignError(f"{path} {reason}. Nothing was changed.") from error


def fault(error: sqlite3.DatabaseError) -> str:
    """The family of SQLite's result code, such as `BUSY`."""
    words = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").split("_")
    return {"DBMOVED": "DBMOVED"}.get(words[-1], words[1])


def connect(path: Path) -> sqlite3.Connection:
    """Makes the file if need be. Any thread may use the connection, one at a time."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CampaignError(f"Cannot make {path.parent}: {error.strerror}.") from None
    try:
        return _patiently(path)
    except sqlite3.OperationalError as error:
        if fault(error) not in ("READONLY", "CANTOPEN") or not path.is_file():
            raise
        with suppress(OSError):
            return _stand_in(path)
        raise


def blank() -> sqlite3.Connection:
    """An empty campaign, in memory."""
    connection = _open(":memory:")
    migrate(connection, 0)
    return connection


def _open(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)


def _patiently(path: Path) -> sqlite3.Connection:
    """Leaving format 1's write-ahead log needs the file to itself, and SQLite does not wait."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            return _up_to_date(path, path)
        except sqlite3.OperationalError as error:
            if fault(error) != "BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _up_to_date(path: Path, name: Path) -> sqlite3.Connection:
    connection = _open(path)
    try:
        version = _version(connection, name)
        # Without spilling, a long step keeps readers out only while it commits.
        connection.executescript(f"{DURABILITY}; PRAGMA cache_spill = OFF")
        if version < len(MIGRATIONS):
            _upgrade(connection, name)
    except BaseException:
        connection.close()
        raise
    return connection


def _upgrade(connection: sqlite3.Connection, name: Path) -> None:
    connection.execute("PRAGMA journal_mode = DELETE")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another process may have got there first.
        migrate(connection, version := _version(connection, name))
    if 0 < version < len(MIGRATIONS):
        # Gives back the room that the old history took. The file is as good without.
        with suppress(sqlite3.OperationalError):
            connection.execute("VACUUM")


def _stand_in(path: Path) -> sqlite3.Connection:
    """A read-only copy in memory, of a file that needs upgrading where nothing can be written."""
    from shutil import copyfile
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        copy = copyfile(path, Path(folder, "campaign"))
        for ending in SIDE_FILES:
            with suppress(FileNotFoundError):
                copyfile(f"{path.resolve()}{ending}", f"{copy}{ending}")
        with closing(_up_to_date(copy, path)) as upgraded:
            upgraded.backup(connection := _open(":memory:"))
    connection.execute("PRAGMA query_only = ON")
    return connection


def _version(connection: sqlite3.Connection, path: Path) -> int:
    """Only reads, so that a file which is refused is left untouched."""
    owner, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    # SQLite takes any one-byte file for an empty database.
    if owner != APPLICATION_ID and (owner or version or tables or path.stat().st_size == 1):
        raise CampaignError(f"{path} {_REASONS['NOTADB']}. Nothing was changed.")
    if version > len(MIGRATIONS):
        raise CampaignError(f"{path} is from a newer Statwright. Upgrade to open it.")
    return int(version)
