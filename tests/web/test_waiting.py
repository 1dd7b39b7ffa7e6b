"""A request that waits holds up no other, and work stops when its client has left."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest

from statwright import child_process
from tests.analysis.fights import FIGHTS, characters


@contextmanager
def locked(table, how):
    with closing(sqlite3.connect(table.campaign.path, isolation_level=None)) as other:
        other.execute(f"BEGIN {how}")
        yield


def test_static_files_come_while_the_file_cannot_be_read(shared):
    with shared.gm.stream("GET", "/api/events") as events, ThreadPoolExecutor(1) as pool:
        next(lines := events.iter_lines())
        with locked(shared, "EXCLUSIVE"):
            waiting = pool.submit(shared.gm.get, "/api/characters")
            time.sleep(0.4)
            script = shared.gm.get("/static/app.js", timeout=5)
            again = shared.gm.get(script.url, headers={"if-none-match": script.headers["etag"]})
            assert (script.status_code, again.status_code, waiting.done()) == (200, 304, False)
        assert waiting.result().status_code == 200
        lines.close()


def test_pages_come_however_many_changes_are_waiting(shared):
    shared.campaign.new("vers", "Ada")
    roll = {"expression": "1d6", "who": "Ada"}
    with ThreadPoolExecutor(50) as pool:
        with locked(shared, "IMMEDIATE"):
            waiting = [pool.submit(shared.gm.post, "/api/roll", json=roll) for _ in range(50)]
            time.sleep(1)
            assert shared.gm.get("/history", timeout=10).status_code == 200
            assert not any(each.done() for each in waiting)
        assert {each.result().status_code for each in waiting} == {200}


@pytest.mark.parametrize(
    ("method", "path", "asked"),
    [
        ("GET", "/api/forecast", {"params": {"side": "A*40", "against": "B*60", "fights": 10**7}}),
        ("POST", "/api/export", {"json": {"all": True, "format": "pdf"}}),
    ],
)
def test_a_child_process_stops_when_its_client_leaves(table, monkeypatch, method, path, asked):
    first, second = characters(FIGHTS["bulletproof-blues"]())
    table.campaign.keep(*first, *second)
    table.campaign.copy("A", count=300)
    children, start = [], child_process.Popen

    def noting(*args, **keywords):
        children.append(start(*args, **keywords))
        return children[-1]

    monkeypatch.setattr(child_process, "Popen", noting)
    with pytest.raises(httpx.ReadTimeout):
        table.gm.request(method, path, timeout=1, **asked)
    deadline = time.monotonic() + 30
    while not children or children[0].returncode is None:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert children[0].returncode != 0
    assert time.monotonic() < deadline - 20
