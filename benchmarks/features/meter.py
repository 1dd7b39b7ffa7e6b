"""Run a command, then print its seconds and its peak memory in bytes on a last line.

A child's peak never reads lower than its parent's memory when it was started, so this runs
as a bare interpreter that is smaller than anything it measures. Not on Windows.
"""

import os
import signal
import sys
from time import perf_counter

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024

if __name__ == "__main__":
    start = perf_counter()
    child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
    signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
    _, status, usage = os.wait4(child, 0)
    print(f"\n{perf_counter() - start} {usage.ru_maxrss * _BYTES_PER_UNIT}")
    sys.exit(os.waitstatus_to_exitcode(status))
