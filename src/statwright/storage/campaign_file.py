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
from statwright.storage import recovery
from statwright.storage.schema import APPLICATION_ID, MIGRATIONS, migrate

# What SQLite may keep beside a file: in mid-write, or in format 1.
SIDE_FILES = ("-journal", "-wal", "-shm")
# An acknowledged step survives a power cut. EXTRA covers the journal's removal, which is the
# commit, and on macOS only `fullfsync` reaches the disk.
DURABILITY = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"

WAIT_SECONDS = 30
# The first pages of every campaign name this index, so they tell one whose header is lost.
_INDEX_NAME, _FIRST_PAGES = b"changes_by_thing", 1 << 17
_REASONS = {
    "NOTADB": "is not a Statwright campaign",
    "CORRUPT": "is damaged",
    "FULL": "cannot be saved: the disk is full",
    "IOERR": "cannot be read or saved: the disk is full or failing",
    "READONLY": "is read-only, or its folder is",
    "DBMOVED": "was moved or deleted while it was being saved",
    "CANTOPEN": "cannot be opened. Check the path and its permissions",
    "BUSY": f"is busy: another program has been using it for {WAIT_SECONDS} seconds",
}


@contextmanager
def translating_errors(path: Path, name: str = "") -> Iterator[None]:
    """With a `name`, the file is a backup."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        kind = fault(error)
        if kind == "NOTADB" and _was_a_campaign(path):
            kind = "CORRUPT"
        reason = _REASONS.get(kind, "is damaged: it is not laid out as a campaign is")
        said = f"{name or path} {reason}. Nothing was changed."
        if kind == "CORRUPT" and not name:
            said += " To go on, restore a backup."
        raise CampaignError(said) from error


def is_damage(error: CampaignError) -> bool:
    """Whether the fault is in what the file holds, and so will not pass."""
    cause = error.__cause__
    return isinstance(cause, sqlite3.DatabaseError) and fault(cause) in ("CORRUPT", "NOTADB")


def busy(path: Path) -> CampaignError:
    return CampaignError(f"{path} {_REASONS['BUSY']}. Nothing was changed.")


def check(connection: sqlite3.Connection) -> None:
    """Read every page, and hold each index against its table."""
    if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError


def copy(connection: sqlite3.Connection, path: Path) -> None:
    """Write a consistent copy, with history but no secrets, to an empty or new file.

    Raises OSError if the fault is the copy's.
    """
    with closing(_open(path)) as copied:
        try:
            copied.execute("PRAGMA journal_mode = OFF")
            connection.backup(copied)
            recovery.sign_copy(copied)
            # A copy gets passed around, and going back to it must not revive a revoked link.
            # Rebuilding it drops the free pages, where deleted tokens linger.
            copied.executescript("DELETE FROM links; DELETE FROM answers; VACUUM")
        except sqlite3.OperationalError as error:
            if fault(error) in ("FULL", "IOERR"):
                raise OSError("the disk is full or failing") from None
            raise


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
        return _retry_while_busy(path)
    except sqlite3.OperationalError as error:
        if fault(error) not in ("READONLY", "CANTOPEN") or not path.is_file():
            raise
        # It needs upgrading or recovering where nothing can be written, so a copy is read.
        with suppress(OSError):
            connection = in_memory(path, path)
            connection.execute("PRAGMA query_only = ON")
            return connection
        raise


def blank() -> sqlite3.Connection:
    """An empty campaign, in memory."""
    connection = _open(":memory:")
    migrate(connection, 0)
    return connection


def _open(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )


def _retry_while_busy(path: Path) -> sqlite3.Connection:
    """Leaving format 1's write-ahead log needs the file to itself, and SQLite does not wait."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return _open_upgraded(path, path)
        except sqlite3.OperationalError as error:
            if fault(error) != "BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _open_upgraded(path: Path, name: Path | str) -> sqlite3.Connection:
    try:
        recovery.set_strays_aside(path)
    except OSError as error:
        raise CampaignError(
            f"{name} has a journal beside it that cannot be checked or moved: {error.strerror}."
        ) from None
    connection = _open(path)
    try:
        version = _version(connection, path, name)
        # Without spilling, a long step keeps readers out only while it commits.
        connection.executescript(f"{DURABILITY}; PRAGMA cache_spill = OFF")
        if version < len(MIGRATIONS):
            _upgrade(connection, path, name)
    except BaseException:
        connection.close()
        raise
    return connection


def _upgrade(connection: sqlite3.Connection, path: Path, name: Path | str) -> None:
    connection.execute("PRAGMA journal_mode = DELETE")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another process may have got there first.
        migrate(connection, version := _version(connection, path, name))
        recovery.sign_commit(connection, path)
    if 0 < version < len(MIGRATIONS):
        # Gives back the room that the old history took. The file is as good without.
        with suppress(sqlite3.OperationalError):
            connection.execute("VACUUM")


def in_memory(path: Path, name: Path | str) -> sqlite3.Connection:
    """An upgraded copy. SQLite never opens the file itself, and so cannot alter it."""
    from shutil import copyfile
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        copied = copyfile(path, Path(folder, "campaign"))
        for ending in SIDE_FILES:
            with suppress(FileNotFoundError):
                copyfile(f"{path.resolve()}{ending}", f"{copied}{ending}")
        with closing(_open_upgraded(copied, name)) as upgraded:
            upgraded.backup(connection := _open(":memory:"))
    return connection


def _was_a_campaign(path: Path) -> bool:
    with path.open("rb") as file:
        return _INDEX_NAME in file.read(_FIRST_PAGES)


def _version(connection: sqlite3.Connection, path: Path, name: Path | str) -> int:
    """Only reads, so that a file which is refused is left untouched."""
    owner, version, tables, programs = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master),"
        " (SELECT count(*) FROM sqlite_master WHERE type NOT IN ('table', 'index'))"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    # SQLite takes any one-byte file for an empty database.
    if owner != APPLICATION_ID and (owner or version or tables or path.stat().st_size == 1):
        raise CampaignError(f"{name} {_REASONS['NOTADB']}. Nothing was changed.")
    if version > len(MIGRATIONS):
        raise CampaignError(f"{name} is from a newer Statwright. Upgrade to open it.")
    # In a stranger's file, one could run for ever, or add a link that admits them.
    if programs:
        raise CampaignError(f"{name} has SQL triggers or views of its own. Nothing was changed.")
    return int(version)
