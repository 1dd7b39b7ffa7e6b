"""Keep a bundled game ready to run, as Python keeps a module's bytecode.

Snapshots lie in the package's own `__pycache__`, so whoever can alter one could already alter the
code. Only bundled games get one: nothing that a user supplies is ever pickled or unpickled.
"""

import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from statwright.authoring import shelving
from statwright.rules.load.layers import GAMES

FOLDER = GAMES / "__pycache__"

# All that goes into a compiled game. A change to any of it outdates every snapshot.
_SOURCES = ("authoring", "dice", "games", "language", "rules")
_Kept = TypeVar("_Kept")


def _checksums(folder: str | Path) -> Iterator[tuple[str, object]]:
    """Data goes by its content. Code goes by size and time, as the bytecode that runs does."""
    for each in os.scandir(folder):
        if each.name.endswith(".py"):
            yield each.name, (each.stat().st_size, each.stat().st_mtime_ns)
        elif each.name.endswith(".toml"):
            yield each.name, zlib.crc32(Path(each).read_bytes())
        elif (
            each.is_dir()
            and each.name != "__pycache__"
            and (folder != GAMES.parent or each.name in _SOURCES)
        ):
            yield from _checksums(each.path)


# Taken on import, so that a process which outlives an upgrade cannot pass off old code as new.
STAMP = set(_checksums(GAMES.parent))


def snapshot(name: str, make: Callable[[], _Kept]) -> _Kept:
    """What `make` gives, from an earlier process if it can be."""
    path = _path(name)
    # Whatever is wrong with a snapshot, the cure is to make it again.
    with suppress(Exception), path.open("rb") as file:
        if pickle.load(file) == STAMP:
            kept: _Kept = shelving.load(file)
            return kept
    made = make()
    if not sys.dont_write_bytecode:
        with suppress(OSError, pickle.PicklingError):
            _write(path, made)
    return made


def _path(name: str) -> Path:
    return FOLDER / f"{name}.{sys.implementation.cache_tag}.pickle"


def _write(path: Path, made: object) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}-{id(made)}")
    try:
        with draft.open("wb") as file:
            pickle.dump(STAMP, file)
            shelving.dump(made, file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
