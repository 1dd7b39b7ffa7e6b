"""Repeat a feature from the same starting point. As a program, do so through the library."""

import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from time import perf_counter

import statwright as sw
from benchmarks.features.catalog import FEATURES
from benchmarks.features.scenes import CAMPAIGN
from benchmarks.timing import time_cold

PLAYED = "played.campaign"
_SECONDS = 0.1


def rewind(folder: Path) -> None:
    """Put the scene's campaign back, even under a process that has it open."""
    with (
        closing(sqlite3.connect(folder / CAMPAIGN)) as scene,
        closing(sqlite3.connect(folder / PLAYED)) as played,
    ):
        scene.backup(played)
        played.execute("PRAGMA wal_checkpoint")


def best_time(work: Callable[[], object], folder: Path, *, once: bool) -> float:
    """The first run pays for imports, so it counts only if it is the only one."""
    start = perf_counter()
    work()
    if once:
        return perf_counter() - start
    return time_cold(work, partial(rewind, folder), _SECONDS)


if __name__ == "__main__":
    feature, size = FEATURES[sys.argv[1]], int(sys.argv[2])
    with sw.Campaign(PLAYED) as campaign:
        call = partial(feature.call, campaign, size)
        print(best_time(call, Path.cwd(), once=feature.once))
