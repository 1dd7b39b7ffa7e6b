"""Writing a file whole or not at all, and backups."""

import threading

import pytest

import statwright as sw
from statwright.documents.files import atomic_write


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "old.csv").write_text("old")
    with (
        pytest.raises(sw.FileError, match="no space left"),
        atomic_write(path, campaign=None, force=True) as draft,
    ):
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("old.csv", "old")]


def test_a_file_is_replaced_only_by_force_and_keeps_its_permissions(party, tmp_path):
    (path := tmp_path / "ada.md").write_text("old")
    path.chmod(0o600)
    with pytest.raises(sw.ConflictError, match="set 'force'"):
        party.export(path, "Ada")
    assert path.read_text() == "old"
    party.export(path, "Ada", force=True)
    assert path.read_bytes().startswith(b"## Ada")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    path = tmp_path / "new.csv"
    with pytest.raises(sw.ConflictError), atomic_write(path, campaign=None):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


@pytest.mark.parametrize("ending", ["", "-journal"])
def test_the_campaign_is_never_replaced(party, tmp_path, ending):
    part = tmp_path / f"{party.path.name}{ending}"
    part.touch()
    (soft := tmp_path / "soft.json").symlink_to(part)
    (hard := tmp_path / "hard.json").hardlink_to(part)
    for path in (part, soft, hard):
        for write in (party.export, party.backup):
            with pytest.raises(sw.ConflictError, match="the campaign itself"):
                write(path, force=True)
    assert party["Ada"]["con"] == 13


@pytest.mark.parametrize(
    ("name", "said"),
    [("none/a.csv", "folder does not exist"), (".", "is a folder"), ("a.doc", r"one of: \.pdf")],
)
def test_where_nothing_can_be_written(party, tmp_path, name, said):
    before = set(tmp_path.iterdir())
    with pytest.raises(sw.StatwrightError, match=said):
        party.export(tmp_path / name, force=True)
    assert set(tmp_path.iterdir()) == before


def test_a_backup_taken_during_play_is_whole_and_has_the_history(campaign, tmp_path):
    for name in ("Ada", "Bo"):
        campaign.new("vers", name)
    stop, started = threading.Event(), threading.Event()

    def play():
        while not stop.is_set():
            campaign.do(sw.ALL, "award", {"amount": 1})
            started.set()

    (player := threading.Thread(target=play)).start()
    try:
        assert started.wait(30)
        campaign.backup(tmp_path / "copy.campaign")
    finally:
        stop.set()
        player.join()
    with sw.Campaign(tmp_path / "copy.campaign") as copy:
        points = copy["Ada"]["cp"]
        assert copy["Bo"]["cp"] == points == copy.sequence() - 2
        copy.undo()
        assert copy["Ada"]["cp"] == points - 1


def test_a_backup_never_lands_on_a_campaign_in_mid_write(party, other):
    with other.locked():
        other.new("vers", "Zed")
        with pytest.raises(sw.ConflictError, match="is open"):
            party.backup(other.path, force=True)
    other.path.write_bytes(b"".join(party.backup_stream()))
    assert other["Ada"] == party["Ada"]
