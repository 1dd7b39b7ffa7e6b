"""A forecast in a process of its own, so that a server's other work never waits for it."""

import pickle
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from statwright.analysis.forecast.model import Forecast
from statwright.errors import RefusedError, StatwrightError
from statwright.service.play.forecast import Forecasts

_SECONDS_BETWEEN_REPORTS = 0.2


class ForecastProcess:
    """Gives the share that is done every so often, and last the forecast. Leaving it stops it."""

    def __init__(self, campaign: Path, asked: Mapping[str, Any]) -> None:
        self._job = pickle.dumps((campaign, asked))

    def __enter__(self) -> Self:
        # Without -P, a file in the working folder could stand in for a module.
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self

    def __exit__(self, *error: Any) -> None:
        self._process.kill()
        self._process.__exit__(*error)

    def __iter__(self) -> Iterator[float | Forecast]:
        job, answers = self._process.stdin, self._process.stdout
        assert job and answers
        message: Any = None
        while not isinstance(message, Forecast):
            try:
                if not job.closed:
                    with job:
                        job.write(self._job)
                message = pickle.load(answers)
            except (EOFError, OSError):
                raise RefusedError("The forecast stopped before it was finished.") from None
            if isinstance(message, StatwrightError):
                raise message
            yield message


def _main() -> None:
    campaign, asked = pickle.load(sys.stdin.buffer)
    reported = 0.0

    def send(message: object) -> None:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    def report(done: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            send(done)

    try:
        send(Forecasts(campaign).forecast(**asked, progress=report))
    except StatwrightError as error:
        send(error)


if __name__ == "__main__":
    try:
        _main()
    except (KeyboardInterrupt, BrokenPipeError):
        # The server has been stopped, so there is nobody to tell.
        sys.stdout = None
