"""A job in a process of its own lasts no longer than the wish for its result."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import statwright as sw
from statwright.child_process import in_child, is_wanted

FAILURE = sw.RefusedError("No luck.")


@pytest.fixture(autouse=True)
def _children_can_import_this(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(Path(__file__).parents[1]), *sys.path]))


def half_way(progress):
    progress(0.5)
    progress("Nearly.")
    time.sleep(0.6)
    return "done"


def raising(error, progress):
    raise error


def endless(port, progress):
    with socket.create_connection(("127.0.0.1", port)):
        time.sleep(600)


def test_progress_comes_first_and_the_result_last():
    *_, share, result = in_child(half_way, FAILURE)
    assert (share, result) == ({"done": 0.5, "so_far": "Nearly."}, "done")


@pytest.mark.parametrize(
    ("error", "raised", "message"),
    [
        (sw.InputError("Bad."), sw.InputError, "^Bad.$"),
        (MemoryError("no room"), sw.RefusedError, "^No luck. MemoryError: no room$"),
    ],
)
def test_a_refusal_passes_as_it_is_and_a_crash_names_its_cause(error, raised, message):
    with pytest.raises(raised, match=message):
        list(in_child(partial(raising, error), FAILURE))


PARENT = """
import sys, functools, statwright.child_process as c, tests.test_child_process as t
list(c.in_child(functools.partial(t.endless, int(sys.argv[1])), t.FAILURE))
"""


@pytest.mark.parametrize("ending", ["closed", "unwanted", "parent killed"])
def test_the_job_stops(ending):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        port = listener.getsockname()[1]
        if ending == "parent killed":
            with subprocess.Popen([sys.executable, "-c", PARENT, str(port)]) as parent:
                try:
                    sign_of_life, _ = listener.accept()
                finally:
                    parent.kill()
        else:
            with closing(in_child(partial(endless, port), FAILURE)) as messages:
                next(messages)
                sign_of_life, _ = listener.accept()
                if ending == "unwanted":
                    earlier = is_wanted.set(lambda: False)
                    with pytest.raises(sw.RefusedError, match="It was stopped"):
                        list(messages)
                    is_wanted.reset(earlier)
        with sign_of_life:
            sign_of_life.settimeout(10)
            assert sign_of_life.recv(1) == b""
