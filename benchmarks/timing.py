"""Timing and reporting for every benchmark.

Each timer gives the best of several runs, since noise only ever adds time.
"""

import compileall
import os
import platform
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from math import inf
from pathlib import Path
from time import perf_counter
from timeit import Timer

import statwright


def byte_compile() -> None:
    """An installer does this, and the peers have had it done. Python may be told not to."""
    compileall.compile_dir(Path(statwright.__file__).parent, quiet=1)


def time_warm(*works: Callable[[], object], seconds: float = 0.3) -> list[float]:
    """Seconds per call of each, in a tight loop. They take turns, so they meet the same noise."""
    timers = [Timer(work, "import gc; gc.enable()") for work in works]
    for timer in timers:
        timer.timeit(1)
    calls = [max(1, int(0.005 / timer.timeit(1))) for timer in timers]
    best, deadline = [inf] * len(timers), perf_counter() + seconds * len(timers)
    while inf in best or perf_counter() < deadline:
        for index, timer in enumerate(timers):
            best[index] = min(best[index], timer.timeit(calls[index]) / calls[index])
    return best


def time_cold(
    work: Callable[[], object], forget: Callable[[], object], seconds: float = 0.3
) -> float:
    """Seconds per call, where `forget` empties the caches before each and is not timed."""
    best, deadline = inf, perf_counter() + seconds
    while best == inf or perf_counter() < deadline:
        forget()
        start = perf_counter()
        work()
        best = min(best, perf_counter() - start)
    return best


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """Raises `TimeoutError` in Python code that runs for longer. Not on Windows."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{_rounded(seconds / size)} {unit}"
    return f"{_rounded(seconds * 1e6)} µs"


def times(ratio: float) -> str:
    return f"{_rounded(ratio)}x"


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is aligned left, and the figures right."""
    rule = ["---", *["---:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, rule, *rows])


def setting(*packages: str) -> str:
    """One line on where the figures were taken."""
    versions = "".join(f", {package} {version(package)}" for package in packages)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{machine}, Python {platform.python_version()}{versions}."


def _rounded(number: float) -> str:
    return (
        f"{number:,.0f}" if number >= 99.5 else f"{number:.1f}" if number >= 1 else f"{number:.2f}"
    )
