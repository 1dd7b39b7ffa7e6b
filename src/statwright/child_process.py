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
from typing import TypedDict, TypeVar

from statwright.errors import StatwrightError

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_REPORTS = 0.2

# Whether anyone still waits for the result. A server sets it for each request.
is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


class Progress(TypedDict):
    # A share of the work, and any answer so far in a sentence.
    done: float
    so_far: str


NO_PROGRESS = Progress(done=0.0, so_far="")


def updated(progress: Progress, news: float | str) -> Progress:
    if isinstance(news, str):
        return Progress(done=progress["done"], so_far=news)
    return Progress(done=float(news), so_far=progress["so_far"])


def in_child(
    job: Callable[..., _Result], failure: StatwrightError
) -> Generator[Progress | _Result, None, None]:
    """Its progress every so often, and last the result. Closing it stops the job.

    The job is pickled, and is called with `progress`, a function that takes either part of that.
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
                    if not isinstance(message, dict):
                        return
            except (EOFError, pickle.UnpicklingError):
                child.wait()
            finally:
                child.kill()
        complaints.seek(0)
        cause = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise type(failure)(f"{failure} {cause or 'It was stopped.'}")


def _main() -> None:
    speaking, latest = threading.Lock(), NO_PROGRESS

    def progress(news: float | str) -> None:
        nonlocal latest
        latest = updated(latest, news)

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
            send(latest)

    threading.Thread(target=report, daemon=True).start()
    try:
        send(pickle.load(sys.stdin.buffer)(progress=progress))
    except StatwrightError as error:
        send(error)


if __name__ == "__main__":
    _main()
