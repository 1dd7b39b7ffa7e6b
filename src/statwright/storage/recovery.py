"""Keep SQLite from playing a crashed campaign's journal into another file of the same name.

SQLite pairs a file with its journal by name alone. So each commit also writes its journal's random
number into the campaign. Whatever a crash leaves, the campaign then holds either that number or
the one before, which the journal has saved. A file that holds neither is another file.

The layouts that are read here are in https://www.sqlite.org/fileformat.html.
"""

import os
import sqlite3
import struct
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

# What comes before the number, at the end of its page. No text holds the byte FF.
_LABEL = b"\xffcommit\xff"
_NUMBER = slice(12, 16)
_NUMBER_BYTES = 4
# How many pages are saved, where the first starts, and their size.
_JOURNAL_HEADER = struct.Struct(">8xI8xII")
# The count of commits, the count of changes to the tables, and the version.
_FILE_HEADER = struct.Struct(">24xI12xI16xI")
_JOURNAL_MODE, _ROLLBACK = slice(18, 19), b"\x01"


def sign_commit(connection: sqlite3.Connection, path: Path) -> None:
    """Call last in a transaction that has written."""
    # On a disk that writes atomically, SQLite makes no journal.
    with suppress(FileNotFoundError), _side_file(path, "-journal").open("rb") as journal:
        _sign(connection, journal.read(_NUMBER.stop)[_NUMBER])


def sign_copy(connection: sqlite3.Connection) -> None:
    """A copy that is laid out afresh must not pass for its original."""
    _sign(connection, os.urandom(_NUMBER_BYTES))


def set_strays_aside(path: Path) -> None:
    """Call before opening. A stray is kept, since the file that it belongs to may need it."""
    journal, log = _side_file(path, "-journal"), _side_file(path, "-wal")
    # Another process may deal with either at any moment.
    with suppress(FileNotFoundError):
        if journal.exists() and _has_crashed(path) and not _belongs(journal.read_bytes(), path):
            journal.replace(f"{journal}.stray")
        if log.exists() and _header(path)[_JOURNAL_MODE] == _ROLLBACK:
            log.replace(f"{log}.stray")


def _sign(connection: sqlite3.Connection, number: bytes) -> None:
    connection.execute("REPLACE INTO last_commit VALUES (1, ?)", [_LABEL + number])


def _side_file(path: Path, ending: str) -> Path:
    return Path(os.path.realpath(path) + ending)


def _has_crashed(path: Path) -> bool:
    """Whether the journal's writer has gone. A connection that cannot write will not play it."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as reader:
            reader.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK"
    return False


def _belongs(journal: bytes, path: Path) -> bool:
    """In any doubt it does, since a campaign that is half written needs its journal."""
    saved = _saved_pages(journal)
    if 1 not in saved:
        return True
    if not _is_next_header(saved[1], _header(path)):
        return False
    with path.open("rb") as file:
        held = _signatures(iter(partial(file.read, len(saved[1])), b""))
    before = _signatures(saved.values())
    # Files before version 3 are not signed, so their headers must do.
    return not (held and before) or bool(held & {*before, journal[_NUMBER]})


def _saved_pages(journal: bytes) -> dict[int, bytes]:
    """By number. Each has its number before it and a checksum after, of four bytes each."""
    count, first, size = _JOURNAL_HEADER.unpack_from(journal.ljust(_JOURNAL_HEADER.size, b"\0"))
    starts = range(first, len(journal) - size, size + 8)[:count]
    return {int.from_bytes(journal[at : at + 4]): journal[at + 4 : at + 4 + size] for at in starts}


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_FILE_HEADER.size).ljust(_FILE_HEADER.size, b"\0")


def _is_next_header(before: bytes, now: bytes) -> bool:
    """Whether this header is the saved one, or could come of it by one commit."""
    old, new = _FILE_HEADER.unpack_from(before), _FILE_HEADER.unpack_from(now)
    return new == old or (new[0] == old[0] + 1 and new[1] >= old[1] and new[2] >= old[2])


def _signatures(pages: Iterable[bytes]) -> set[bytes]:
    return {page[-_NUMBER_BYTES:] for page in pages if page[:-_NUMBER_BYTES].endswith(_LABEL)}
