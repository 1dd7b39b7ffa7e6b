import json
import shlex
from typing import NamedTuple

import pytest

from statwright.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Terminal:
    """Runs what would be typed after `statwright`, in this test's own campaign and folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, line):
        status = main(shlex.split(line))
        return Result(status, *self._capsys.readouterr())

    def __call__(self, line):
        """The output of a command that must succeed."""
        result = self.run(line)
        assert result.status == 0, result.err
        return result.out

    def json(self, line):
        return json.loads(self(f"{line} --json"))

    def fails(self, line, status=1):
        """The message of a command that must fail and print nothing else."""
        result = self.run(line)
        assert (result.status, result.out) == (status, ""), result
        return result.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Terminal(capsys)
