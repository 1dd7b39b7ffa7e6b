"""Walk a tree of any allowed depth, without touching the host's recursion limit.

Fifty brackets can hold a tree 500 nodes deep, and walking that takes thousands of frames. Python
counts frames for each thread, so a deep walk carries on in a new one while its caller waits.
"""

from collections.abc import Callable
from functools import wraps
from threading import local
from typing import ParamSpec, TypeVar

from statwright.threads import on_new_stack

# At most about fifteen frames lie between two marked calls, which leaves the host half its stack.
LEVELS = 24

_P = ParamSpec("_P")
_Result = TypeVar("_Result")


class _ThreadDepth(local):
    levels = 0


_depth = _ThreadDepth()


def stack_safe(step: Callable[_P, _Result]) -> Callable[_P, _Result]:
    """Lets a recursive function go to any depth. It must not be a generator."""

    @wraps(step)
    def marked(*args: _P.args, **keywords: _P.kwargs) -> _Result:
        if (levels := _depth.levels) == LEVELS:
            return on_new_stack(step, *args, **keywords)
        _depth.levels = levels + 1
        try:
            return step(*args, **keywords)
        finally:
            _depth.levels = levels

    return marked
