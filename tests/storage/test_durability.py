import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import statwright as sw

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")

AWARDER = """
import sys, statwright as sw
campaign = sw.Campaign(sys.argv[1])
try:
    campaign.new("vers", "Ada")
except sw.ConflictError:
    pass
for _ in range(15):
    campaign.do("Ada", "award", {"amount": 1})
"""


def test_a_dozen_processes_creating_and_writing_at_once_lose_nothing(campaign):
    writers = [subprocess.Popen([sys.executable, "-c", AWARDER, campaign.path]) for _ in range(12)]
    assert [writer.wait(120) for writer in writers] == [0] * 12
    assert (campaign["Ada"]["cp"], campaign.sequence()) == (180, 181)


def test_threads_sharing_a_campaign_lose_nothing(campaign):
    campaign.new("vers", "Ada")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: campaign.do("Ada", "award", {"amount": 1}), range(80)))
    assert campaign["Ada"]["cp"] == 80


def award_until_killed(path, acknowledge):
    try:
        campaign = sw.Campaign(path)
        while True:
            campaign.do("Ada,Bo", "award", {"amount": 1})
            os.write(acknowledge, b".")
    finally:
        os._exit(1)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_200_writers_killed_at_random_leave_every_acknowledged_change(campaign):
    for name in ("Ada", "Bo"):
        campaign.new("vers", name)
    rng, points = random.Random(1), 0
    for _ in range(200):
        campaign.close()
        acknowledged, acknowledge = os.pipe()
        if (writer := os.fork()) == 0:
            award_until_killed(campaign.path, acknowledge)
        os.close(acknowledge)
        with os.fdopen(acknowledged, "rb") as pipe:
            # Some die while opening the file, and the rest in the thick of writing.
            seen = pipe.read(rng.choice([0, 1, 1, 1]))
            time.sleep(rng.uniform(0, 0.01))
            os.kill(writer, signal.SIGKILL)
            assert os.waitpid(writer, 0)[1] == signal.SIGKILL
            promised = points + len(seen + pipe.read())
        points = campaign["Ada"]["cp"]
        assert points in (promised, promised + 1)
        assert (campaign["Bo"]["cp"], campaign.sequence()) == (points, points + 2)
    with closing(sqlite3.connect(campaign.path)) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def make_foreign_database(path):
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("CREATE TABLE recipes (name)")


def make_newer_campaign(path):
    with sw.Campaign(path) as campaign:
        campaign.new("vers", "Ada")
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA user_version = 999")


def make_damaged_campaign(path):
    with sw.Campaign(path) as campaign:
        campaign.add_samples()
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xff" * (len(data) - 4096))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda path: path.write_text("My notes on the campaign\n" * 50),
            "not a Statwright campaign",
        ),
        (lambda path: path.write_text("x"), "not a Statwright campaign"),
        (make_foreign_database, "not a Statwright campaign"),
        (make_newer_campaign, "newer Statwright"),
        (make_damaged_campaign, "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(campaign, make, message):
    make(campaign.path)
    before = campaign.path.read_bytes()
    for use in (campaign.roster, lambda: campaign.new("vers", "Bo")):
        with pytest.raises(sw.CampaignError, match=message):
            use()
    campaign.close()
    assert campaign.path.read_bytes() == before
    assert list(campaign.path.parent.iterdir()) == [campaign.path]


def test_a_folder_is_not_a_campaign(tmp_path):
    with pytest.raises(sw.CampaignError, match="cannot be opened"):
        sw.Campaign(tmp_path).roster()


def test_reading_makes_no_file(campaign):
    assert campaign.roster().total == 0
    assert not campaign.path.exists()


def test_one_damaged_character_does_not_hide_the_rest_and_can_be_removed(party):
    with closing(sqlite3.connect(party.path)) as raw, raw:
        raw.execute("UPDATE things SET body = '{\"name\": ' WHERE key = 'bo'")
    rows = {row.name: row for row in party.roster().rows}
    assert rows["Ada"].pools[0].current == 30
    assert "damaged" in rows["bo"].subtitle
    party.remove("Bo")
    assert party.roster().total == 2
    party.undo()
    assert party.roster().total == 3


CONSTRAINED = """
import os, resource, signal, sys, statwright as sw
campaign = sw.Campaign(sys.argv[1])
sw.ruleset("bean-me"), sw.StatwrightError
{constraint}
try:
    campaign.copy("Ada", count=3000)
except sw.CampaignError as error:
    print(error)
"""
FULL_DISK = """signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"""
# Root may write anywhere, so the writer gives that up.
READ_ONLY = """os.chmod(campaign.path, 0o444)
if os.geteuid() == 0:
    os.setuid(65534)"""


@posix_only
@pytest.mark.parametrize(
    ("constraint", "message"), [(FULL_DISK, "disk is full"), (READ_ONLY, "read-only")]
)
def test_a_write_that_cannot_be_saved_says_why_and_loses_nothing(constraint, message):
    with tempfile.TemporaryDirectory() as folder, sw.Campaign(Path(folder, "c")) as campaign:
        Path(folder).chmod(0o777)
        campaign.new("bean-me", "Ada")
        campaign.close()
        script = CONSTRAINED.format(constraint=constraint)
        ran = subprocess.run(
            [sys.executable, "-c", script, campaign.path], capture_output=True, text=True
        )
        assert message in ran.stdout, ran.stderr
        assert [row.name for row in campaign.roster().rows] == ["Ada"]


ON_A_FULL_DISK = """
import resource, signal, sys
from statwright.cli.main import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
sys.exit(main(sys.argv[2:]))
"""


@posix_only
@pytest.mark.parametrize(
    ("room", "command"),
    [
        (300, "export --out out.xlsx"),
        (4_000, "export --out out.xlsx"),
        (4_000, "generate dnd-5e --count 300 --out out.xlsx"),
        (4_000, "backup out.campaign"),
    ],
)
def test_a_full_disk_is_one_message_that_names_the_file(campaign, tmp_path, room, command):
    campaign.new("vers", "Ada")
    (folder := tmp_path / "full").mkdir()
    words = [*command.split(), "--campaign", campaign.path]
    ran = subprocess.run(
        [sys.executable, "-B", "-c", ON_A_FULL_DISK, str(room), *words],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        capture_output=True,
        text=True,
    )
    (said,) = ran.stderr.splitlines()
    assert said.startswith(f"Cannot write {command.split()[-1]}: ")
    assert (ran.returncode, list(folder.iterdir())) == (1, [])
