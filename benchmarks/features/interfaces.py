"""Measure one feature at one size through each interface, in a new process every time."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import benchmarks
import statwright
from benchmarks.features import meter
from benchmarks.features.feature import Feature, filled
from benchmarks.features.scenes import DRAFT
from benchmarks.features.trials import PLAYED, best_time, rewind
from benchmarks.startup import AS_INSTALLED, PROGRAM

# The benchmarks, and the same package that this process runs.
_PATH = os.pathsep.join(str(Path(each.__file__).parents[1]) for each in (benchmarks, statwright))
_COMMAND_RUNS = 2


class Cost(NamedTuple):
    seconds: float
    # None where it is not measured.
    peak_bytes: int | None


def library(feature: Feature, size: int, folder: Path) -> Cost:
    trials = [sys.executable, "-m", "benchmarks.features.trials", feature.name, str(size)]
    output, whole = _finish(_start(trials, folder))
    return Cost(float(output), whole.peak_bytes)


def command_line(feature: Feature, size: int, folder: Path) -> Cost:
    words = shlex.split(filled(feature.command, size))
    runs = 1 if feature.once else _COMMAND_RUNS
    return min(_finish(_start([PROGRAM, *words], folder))[1] for _ in range(runs))


def web(feature: Feature, size: int, folder: Path) -> Cost:
    """The client's time from asking to the last byte, and the server's memory."""
    server = _start([PROGRAM, "serve", "--port", "0", "--no-browser", "--json"], folder)
    try:
        with closing(HTTPConnection(_announced(server))) as connection:

            def ask() -> None:
                method, address, body, kind = parse_request(filled(feature.request, size), folder)
                connection.request(method, address, body or None, {"content-type": kind})
                response = connection.getresponse()
                answer = response.read()
                assert response.status == 200, f"{method} {address}: {answer!r}"

            seconds = best_time(ask, folder, once=feature.once)
    finally:
        server.terminate()
        whole = _finish(server)[1]
    return Cost(seconds, whole.peak_bytes)


def parse_request(line: str, folder: Path) -> tuple[str, str, bytes, str]:
    method, address, *rest = line.split(maxsplit=2)
    text = "".join(rest)
    if text.startswith("@"):
        kind = "json" if text[1:] == DRAFT else "octet-stream"
        return method, address, (folder / text[1:]).read_bytes(), f"application/{kind}"
    return method, address, text.encode(), "application/json"


def _start(command: list[str | Path], folder: Path) -> subprocess.Popen[str]:
    rewind(folder)
    return subprocess.Popen(
        [sys.executable, "-I", "-S", meter.__file__, *command],
        cwd=folder,
        env=AS_INSTALLED | {"STATWRIGHT_CAMPAIGN": PLAYED, "PYTHONPATH": _PATH},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def _finish(process: subprocess.Popen[str]) -> tuple[str, Cost]:
    """What it printed, and what the whole process cost."""
    output, complaints = process.communicate()
    assert process.returncode == 0, f"{process.args}: {complaints}"
    printed, _, figures = output.rstrip().rpartition("\n")
    seconds, peak_bytes = figures.split()
    return printed, Cost(float(seconds), int(peak_bytes))


def _announced(server: subprocess.Popen[str]) -> str:
    """The host and port, from the JSON object that a server prints once it is listening."""
    text = ""
    for line in server.stdout:
        text += line
        if line.rstrip().endswith("}"):
            break
    return urlsplit(json.loads(text)["url"]).netloc
