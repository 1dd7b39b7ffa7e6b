"""Going back to a backup, by the library's call or by hand, with or without a crash before."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import statwright as sw
from statwright.service.sharing import links

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
FORMATS = Path(__file__).parents[1] / "formats"

# The system kills it at its first write past `room`, which comes in the middle of the commit.
CRASHING = """
import resource, signal, sqlite3, sys, statwright as sw
path, room, work = sys.argv[1:]
campaign = sw.Campaign(path)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(room),) * 2)
exec(work)
"""
COPYING = "campaign.copy('Ada', count=400)"


def crash(path, work=COPYING):
    before = path.read_bytes()
    # Enough for a journal of every page.
    room = str(len(before) + 8192)
    ran = subprocess.run([sys.executable, "-B", "-c", CRASHING, path, room, work])
    assert ran.returncode == -signal.SIGXFSZ
    assert Path(f"{path}-journal").exists()
    assert path.read_bytes() != before


def contents(path):
    with sw.Campaign(path) as campaign, campaign.reading() as tx:
        assert tx.db.sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = ("things", "steps", "changes", "rolls")
        return [tx.db.sql.execute(f"SELECT * FROM {each}").fetchall() for each in tables]


@pytest.fixture
def backup(party, tmp_path):
    party.backup(path := tmp_path / "friday.campaign")
    return path


@posix_only
def test_restoring_after_a_crash_keeps_both_whole(party, backup):
    friday, untouched = contents(backup), backup.read_bytes()
    party.do("Ada", "damage", {"amount": 7})
    saturday = contents(party.path)
    crash(party.path)
    done = party.restore_backup(backup)
    assert (contents(party.path), contents(done.kept)) == (friday, saturday)
    assert (backup.read_bytes(), done.characters, party["Ada"]["hp"]) == (untouched, 3, 30)


@posix_only
@pytest.mark.parametrize("put", [os.replace, shutil.copyfile])
@pytest.mark.parametrize("steps_since", [0, 1])
def test_a_stray_journal_is_not_played_into_a_backup(party, backup, put, steps_since):
    friday, untouched = contents(backup), backup.read_bytes()
    for _ in range(steps_since):
        party.do("Ada", "damage", {"amount": 7})
    crash(party.path)
    put(backup, party.path)
    assert party["Ada"]["hp"] == 30
    assert (contents(party.path), party.path.read_bytes()) == (friday, untouched)


@posix_only
@pytest.mark.parametrize("steps_there", [0, 1, 2, 3])
def test_nor_into_a_copy_that_has_gone_its_own_way(party, tmp_path, steps_there):
    with sw.Campaign(shutil.copy(party.path, tmp_path / "twin")) as twin:
        for _ in range(steps_there):
            twin.do("Bo", "damage", {"amount": 1})
    party.do("Ada", "damage", {"amount": 7})
    expected, own = contents(twin.path), contents(party.path)
    crash(party.path)
    crashed = party.path.rename(tmp_path / "crashed")
    twin.path.rename(party.path)
    assert contents(party.path) == expected
    Path(f"{party.path}-journal.stray").rename(f"{crashed}-journal")
    assert contents(crashed) == own


@posix_only
@pytest.mark.parametrize("replaced", [False, True])
def test_an_older_versions_journal_goes_to_its_own_file_alone(campaign, tmp_path, replaced):
    old = shutil.copyfile(FORMATS / "2" / "table.campaign", campaign.path)
    expected = contents(shutil.copy(old, tmp_path / "upgraded"))
    with closing(sqlite3.connect(old)) as raw:
        raw.execute("VACUUM INTO ?", [str(backup := tmp_path / "backup")])
    crash(old, "sqlite3.connect(path).executescript('UPDATE steps SET summary = zeroblob(9999)')")
    if replaced:
        backup.replace(old)
    assert contents(old) == expected


def test_a_stray_write_ahead_log_is_not_played_either(party, backup, tmp_path):
    old = shutil.copyfile(FORMATS / "1" / "table.campaign", tmp_path / "old")
    friday = contents(backup)
    with closing(sqlite3.connect(old)) as raw:
        raw.executescript("PRAGMA journal_mode = WAL; DELETE FROM things")
        shutil.copy(f"{old}-wal", f"{backup}-wal")
    assert contents(backup) == friday


@posix_only
def test_a_crash_while_restoring_leaves_the_campaign_as_it_was(party, tmp_path):
    with sw.Campaign(tmp_path / "large") as large:
        large.new("vers", "Ada")
        large.copy("Ada", count=400)
    before = contents(party.path)
    # The backup is read straight into memory, since a copy of it would not fit in the room.
    crash(
        party.path,
        f"""if True:
        from statwright.storage import restoring
        backup = sqlite3.connect(":memory:", isolation_level=None)
        sqlite3.connect({str(large.path)!r}).backup(backup)
        restoring._overwrite(campaign.path, backup, None)""",
    )
    assert contents(party.path) == before


DAMAGES = {
    "cut short": lambda data: data[: len(data) // 2],
    "header lost": lambda data: bytes(100) + data[100:],
    "last page lost": lambda data: data[:-4096] + bytes(4096),
    "a character garbled": lambda data: data.replace(b'{"name":"Ada"', b'{"name"?"Ada"'),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_backup_is_called_damaged_and_changes_nothing(party, backup, damage):
    backup.write_bytes(DAMAGES[damage](backup.read_bytes()))
    before = {each: each.read_bytes() for each in backup.parent.glob("*.campaign*")}
    with pytest.raises(sw.FileError, match=r"friday\.campaign is damaged"):
        party.restore_backup(backup)
    assert {each: each.read_bytes() for each in backup.parent.glob("*.campaign*")} == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("CREATE TRIGGER t AFTER INSERT ON steps BEGIN DELETE FROM links; END", "SQL triggers"),
        ("DROP TABLE things; CREATE VIEW things AS SELECT 1", "or views"),
        ("ALTER TABLE steps DROP COLUMN recording", "other tables"),
        ("UPDATE steps SET events = '[' WHERE id = 1", "damaged at step 1"),
        ("UPDATE changes SET patch = '[' WHERE step = 1", "damaged at step 1"),
    ],
)
def test_a_backup_that_was_tampered_with_is_refused(party, backup, change, message):
    with closing(sqlite3.connect(backup)) as file:
        file.executescript(change)
    with pytest.raises(sw.FileError, match=message):
        party.restore_backup(backup)
    assert party.roster().total == 3


@pytest.mark.parametrize(
    ("data", "message"), [(b"", "is empty"), (b"My notes" * 99, "not a Statwright campaign")]
)
def test_what_is_no_backup_is_refused(party, data, message):
    with pytest.raises(sw.FileError, match=message):
        party.restore_backup_bytes(data)
    with pytest.raises(sw.ConflictError, match="the campaign itself"):
        party.restore_backup(party.path)
    with pytest.raises(sw.FileError, match="Cannot read nowhere"):
        party.restore_backup("nowhere")
    assert party.roster().total == 3


@pytest.mark.parametrize("damage", list(DAMAGES)[:3])
def test_a_damaged_campaign_is_replaced_and_kept_as_it_is(party, backup, damage):
    party.path.write_bytes(damaged := DAMAGES[damage](party.path.read_bytes()))
    assert Path(party.restore_backup(backup).kept).read_bytes() == damaged
    assert contents(party.path) == contents(backup)


@pytest.mark.parametrize("version", ["1", "2"])
def test_an_older_backup_is_upgraded_only_in_the_copy(campaign, tmp_path, version):
    old = shutil.copyfile(FORMATS / version / "table.campaign", tmp_path / "old")
    untouched = old.read_bytes()
    assert campaign.restore_backup(old).kept is None
    assert old.read_bytes() == untouched
    assert contents(campaign.path) == contents(old)


def test_each_change_made_meanwhile_is_in_one_file_or_the_other(party, backup):
    with sw.Campaign(party.path) as other, ThreadPoolExecutor(2) as pool:
        made = [pool.submit(other.new, "vers", f"Pip {number}") for number in range(30)]
        made[5].result()
        kept = [party.restore_backup(backup).kept for _ in range(2)]
        assert all(each.result() for each in made)
    assert sum(sw.Campaign(each).roster().total - 3 for each in (*kept, party.path)) == 30


def test_links_in_use_go_on_and_none_passes_to_another_character(party, backup, tmp_path):
    revoked = links.player_link(party, "Bo")
    with sw.Campaign(shutil.copy(party.path, tmp_path / "twin")) as twin:
        twin.new("vers", "Villain")
    links.revoke(party, revoked.id)
    party.new("vers", "Pip")
    party.rename("Ada", "Adah")
    gm, ada, _ = links.gm_link(party), *(links.player_link(party, x) for x in ("Adah", "Pip"))
    assert party.restore_backup(twin.path).links_ended == 1
    assert [each.token for each in links.links(party)] == [gm.token, ada.token]


@pytest.mark.parametrize(
    ("leave", "back"),
    [("remove Ace", "restore Ace"), ("remove Ace", "undo"), ("undo", "redo")],
)
def test_a_link_ends_when_its_character_leaves(party, leave, back):
    link, other = links.player_link(party, "Ace"), links.player_link(party, "Bo")
    for method, *arguments in (leave.split(), back.split()):
        getattr(party, method)(*arguments)
    assert party["Ace"].name == "Ace"
    assert (links.resolve(party, link.token), links.links(party)) == (None, [other])
