"""Between changes, the campaign's one file is the whole campaign."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest

import statwright as sw
from statwright.service.idempotency import run_once
from statwright.service.sharing import links
from statwright.storage import campaign_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, or to move an open file")
FORMAT_1 = Path(__file__).parents[1] / "formats" / "1" / "table.campaign"


def points_in_a_copy(path):
    with sw.Campaign(shutil.copy(path, path.with_name("copy.campaign"))) as copy:
        return copy["Ada"]["cp"]


@posix_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_copy_has_every_change_that_a_server_acknowledged(campaign, ending):
    campaign.new("vers", "Ada")
    campaign.close()
    serve = [sys.executable, "-m", "statwright", "serve", "--port=0", "--no-browser", "--json"]
    with subprocess.Popen([*serve, "--campaign", campaign.path], stdout=subprocess.PIPE) as server:
        try:
            printed = b""
            while not printed.rstrip().endswith(b"}"):
                printed += (line := server.stdout.readline())
                assert line
            with httpx.Client(base_url=json.loads(printed)["url"], trust_env=False) as client:
                for points in range(1, 11):
                    award = {"who": "Ada", "action": "award", "params": {"amount": 1}}
                    client.post("/api/do", json=award).raise_for_status()
                    assert points_in_a_copy(campaign.path) == points
        finally:
            server.send_signal(getattr(signal, ending))
    assert points_in_a_copy(campaign.path) == 10
    assert list(campaign.path.parent.glob("table.*")) == [campaign.path]


def test_a_copy_taken_during_a_long_step_is_the_campaign_before_it(party, tmp_path):
    with party.locked():
        party.edit("Ada", {"notes": "x" * 10_000})
        party.copy("Ada", count=500)
        shutil.copy(party.path, tmp_path / "copy.campaign")
    with sw.Campaign(tmp_path / "copy.campaign") as copy:
        assert copy.roster().total == 3


@posix_only
def test_a_change_to_a_deleted_campaign_is_refused_until_it_is_back(party, tmp_path):
    moved = party.path.rename(tmp_path / "elsewhere")
    with pytest.raises(sw.CampaignError, match="moved or deleted"):
        party.new("vers", "Cy")
    assert not party.path.exists()
    moved.rename(party.path)
    assert party.do("Ada", "damage", {"amount": 1}).step == 4


@posix_only
@pytest.mark.parametrize("put", [os.replace, shutil.copyfile])
def test_a_change_goes_to_a_backup_that_has_been_put_in_the_files_place(party, tmp_path, put):
    party.backup(backup := tmp_path / "backup.campaign")
    party.do("Ada", "damage", {"amount": 10})
    put(backup, party.path)
    party.do("Ada", "damage", {"amount": 1})
    with sw.Campaign(party.path) as reopened:
        assert reopened["Ada"]["hp"] == 29
    with closing(sqlite3.connect(party.path)) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


# Root may write anywhere, so the reader gives that up once it has loaded all that it needs.
IN_A_READ_ONLY_FOLDER = """
import os, shutil, sys, tempfile, statwright as sw
path, out = sys.argv[1:]
def use(path, backup):
    with sw.Campaign(path) as campaign:
        campaign.backup(backup)
        total = campaign.roster().total
        try:
            campaign.remove("Ada")
        except sw.CampaignError as error:
            print(total, error)
use(shutil.copyfile(path, out + "/rehearsal"), out + "/unused")
if os.geteuid() == 0:
    os.setuid(65534)
use(path, out + "/backup")
"""


@posix_only
@pytest.mark.parametrize("version", [1, 2])
def test_a_campaign_in_a_read_only_folder_can_be_listed_and_backed_up(version):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as out:
        path = Path(shutil.copy(FORMAT_1, folder))
        if version == 2:
            with sw.Campaign(path) as upgraded:
                upgraded.sequence()
        Path(out).chmod(0o777)
        Path(folder).chmod(0o555)
        before = path.read_bytes()
        ran = subprocess.run(
            [sys.executable, "-c", IN_A_READ_ONLY_FOLDER, path, out], capture_output=True, text=True
        )
        with sw.Campaign(Path(out, "backup")) as backup:
            assert f"{backup.roster().total} {path} is read-only" in ran.stdout, ran.stderr
        assert path.read_bytes() == before


def test_a_backup_holds_no_secret_in_any_byte(party, tmp_path, monkeypatch):
    monkeypatch.setattr(campaign_file, "DURABILITY", "PRAGMA secure_delete = OFF")
    party.close()
    issued = [links.gm_link(party), *(links.invite(party, "vers") for _ in range(90))]
    for link in issued[1:80]:
        links.revoke(party, link.id)
    run_once(party, "key", b"", lambda: links.player_link(party, "Ada").token.encode())
    party.backup(path := tmp_path / "backup.campaign")
    data = path.read_bytes()
    assert not [link for link in [*issued, *links.links(party)] if link.token.encode() in data]
    with closing(sqlite3.connect(path)) as raw:
        assert raw.execute("SELECT count(*) FROM answers").fetchone() == (0,)


def test_every_sync_that_a_power_cut_needs_is_made(party):
    with party.reading() as tx:
        pragmas = "SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync"
        assert tx.db.sql.execute(pragmas).fetchone() == ("delete", 3, 1)


def test_an_export_lets_go_of_the_file_before_it_draws(party, monkeypatch):
    def render(characters, *_, **__):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(party.do, "Ada", "damage", {"amount": 5}).result()
        return characters

    monkeypatch.setattr("statwright.documents.export_formats.render", render)
    assert (party.export_bytes("pdf", "Ada")[0]["hp"], party["Ada"]["hp"]) == (30, 25)
