"""Run a job in a process of its own. A build without processes replaces `in_child`.

The child speaks several times a second. That lets its parent look up to see whether the result is
still wanted, and it tells the child when the parent has gone, however it went.
"""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextvars import ContextVar
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import TypeVar

from statwright.errors import StatwrightError

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_REPORTS = 0.2

# Whether anyone still waits for the result. A server sets it for each request.
is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


def in_child(
    job: Callable[..., _Result], failure: StatwrightError
) -> Generator[float | _Result, None, None]:
    """The share that is done every so often, and last the result. Closing it stops the job.

    The job is pickled, and is called with `progress`, a function to tell that share to.
    If it dies or is no longer wanted, `failure` is raised, with any cause after its message.
    """
    # Without -P, a file in the working folder could stand in for a module.
    command = [sys.executable, "-P", "-m", __name__]
    with TemporaryFile() as given, TemporaryFile() as complaints:
        pickle.dump(job, given)
        given.seek(0)
        with Popen(command, stdin=given, stdout=PIPE, stderr=complaints) as child:
            assert child.stdout
            try:
                while is_wanted.get()():
                    if isinstance(message := pickle.load(child.stdout), StatwrightError):
                        raise message
                    yield message
                    if not isinstance(message, float):
                        return
            except (EOFError, pickle.UnpicklingError):
                child.wait()
            finally:
                child.kill()
        complaints.seek(0)
        cause = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise type(failure)(f"{failure} {cause or 'It was stopped.'}")


def _main() -> None:
    speaking, done = threading.Lock(), 0.0

    def progress(share: float) -> None:
        nonlocal done
        done = float(share)

    def send(message: object) -> None:
        with speaking:
            try:
                sys.stdout.buffer.write(pickle.dumps(message))
                sys.stdout.buffer.flush()
            except OSError:
                os._exit(1)

    def report() -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_REPORTS)
            send(done)

    threading.Thread(target=report, daemon=True).start()
    try:
        send(pickle.load(sys.stdin.buffer)(progress=progress))
    except StatwrightError as error:
        send(error)


if __name__ == "__main__":
    _main()
