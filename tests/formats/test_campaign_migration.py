"""A format 1 campaign becomes format 2 whole, or not at all."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import statwright as sw
from statwright.storage import schema

FORMAT_1 = Path(__file__).parent / "1" / "table.campaign"

# Dies without warning at the given statement of the opening.
KILLED = """
import itertools, os, sys, statwright as sw
from statwright.storage import campaign_file
opened, statements = campaign_file._open, itertools.count()
def doomed(path):
    connection = opened(path)
    connection.set_trace_callback(lambda _: next(statements) == int(sys.argv[2]) and os._exit(9))
    return connection
campaign_file._open = doomed
sw.Campaign(sys.argv[1]).sequence()
"""


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(FORMAT_1, tmp_path))


def query(path, sql):
    with closing(sqlite3.connect(path)) as raw:
        return raw.execute(sql).fetchall()


def parsed(body):
    return body and {
        field: held for field, held in json.loads(body).items() if held not in ([], {})
    }


def test_the_history_is_whole_and_each_undo_gives_what_format_1_had_kept(path):
    steps = query(path, "SELECT DISTINCT step, summary FROM changes JOIN steps ON id = step")
    old = query(path, "SELECT step, thing, old_body FROM changes WHERE undone IS NULL")
    with sw.Campaign(path) as campaign:
        history = campaign.history(limit=1_000)
        assert [(step.step, step.summary) for step in history] == sorted(steps, reverse=True)
        assert {"new", "do", "effect", "add"} <= {step.kind for step in history}
        for number in sorted({step for step, _, _ in old}, reverse=True):
            reversal = campaign.undo()
            assert (reversal.step, reversal.also) == (number, {})
            things = dict(query(path, "SELECT id, body FROM things"))
            for _, thing, body in (row for row in old if row[0] == number):
                assert parsed(things.get(thing)) == parsed(body)
    assert things == {}
    assert query(path, "SELECT * FROM pragma_user_version, pragma_journal_mode") == [(3, "delete")]
    assert list(path.parent.iterdir()) == [path]


def test_a_migration_that_fails_at_its_end_leaves_format_1(path, monkeypatch):
    before = query(path, "SELECT * FROM changes")
    *earlier, last = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", (*earlier, (*last, "SELECT * FROM nowhere")))
    with pytest.raises(sw.CampaignError):
        sw.Campaign(path).roster()
    assert query(path, "PRAGMA user_version") == [(1,)]
    assert query(path, "SELECT * FROM changes") == before


@pytest.mark.parametrize("statement", [6, 16, 19, 28, 34])
def test_a_migration_survives_a_kill(path, statement):
    steps = query(path, "SELECT count(DISTINCT step) FROM changes")[0][0]
    assert subprocess.run([sys.executable, "-c", KILLED, path, str(statement)]).returncode == 9
    with sw.Campaign(path) as campaign:
        assert len(campaign.history(limit=1_000)) == steps
        campaign.redo()
        for _ in range(steps):
            campaign.undo()
        assert campaign.roster().total == 0


def test_changes_that_format_1_left_in_its_log_are_kept(path):
    stopped = f"""import os, sqlite3
with sqlite3.connect({os.fspath(path)!r}) as raw:
    raw.execute("INSERT INTO steps VALUES (999, '', 'roll')")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", stopped], check=True)
    assert Path(f"{path}-wal").stat().st_size
    with sw.Campaign(path) as campaign:
        assert campaign.sequence() == 999
    assert list(path.parent.iterdir()) == [path]


def test_several_programs_may_open_it_at_once(path):
    script = "import sys, statwright as sw; sw.Campaign(sys.argv[1]).copy('Ada')"
    openers = [subprocess.Popen([sys.executable, "-c", script, path]) for _ in range(4)]
    assert [opener.wait(120) for opener in openers] == [0] * 4
    with sw.Campaign(path) as campaign:
        assert campaign["Ada 4"]["con"] == campaign["Ada"]["con"]
