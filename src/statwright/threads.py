"""Every thread that the engine or the web app starts. A build without threads replaces this."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_Result = TypeVar("_Result")


async def in_thread(
    work: Callable[_P, _Result], /, *args: _P.args, **keywords: _P.kwargs
) -> _Result:
    """Do what may block, while the server answers others. It sees the caller's context variables.

    It never queues for a thread, since those ahead of it might all be waiting for a locked file.
    """
    from anyio import CapacityLimiter, to_thread

    return await to_thread.run_sync(partial(work, *args, **keywords), limiter=CapacityLimiter(1))


def on_new_stack(work: Callable[_P, _Result], /, *args: _P.args, **keywords: _P.kwargs) -> _Result:
    """Call it with the whole of Python's recursion limit, which counts frames for each thread."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *args, **keywords).result()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def side_by_side(
    tasks: Sequence[Callable[[], _Result]], stop: Callable[[], None] = lambda: None
) -> list[_Result]:
    """Their results, in order. It is faster only for work that lets go of Python's lock.

    `stop` tells them to end early, as after Ctrl-C, since they must be waited for.
    """
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(len(tasks)) as pool:
        try:
            return list(pool.map(lambda task: task(), tasks))
        finally:
            stop()
