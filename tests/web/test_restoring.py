"""A served campaign is replaced by a backup."""

import shutil

import pytest

import statwright as sw
from statwright.service.sharing import links


def names(client):
    return [row["name"] for row in client.get("/api/characters").raise_for_status().json()["rows"]]


@pytest.fixture
def backup(shared, tmp_path):
    shared.campaign.new("vers", "Ada")
    shared.campaign.backup(path := tmp_path / "friday.campaign")
    shared.campaign.new("vers", "Bo")
    return path


def test_after_the_command_everyone_in_the_backup_plays_on(shared, backup):
    ada, bo = shared.player("Ada"), shared.player("Bo")
    shared.campaign.restore_backup(backup)
    assert names(shared.gm) == ["Ada"]
    shared.campaign.new("vers", "Villain")
    assert [each.get("/api/history").status_code for each in (ada, bo)] == [200, 401]


def test_an_upload_is_checked_and_then_restored(shared, backup):
    data = backup.read_bytes()
    refused = shared.gm.post("/api/backup/restore?name=a/cut", content=data[:9000])
    assert (refused.status_code, names(shared.gm)) == (422, ["Ada", "Bo"])
    assert refused.json()["error"] == "cut is damaged. Nothing was changed."
    kept = shared.gm.post("/api/backup/restore", content=data).json()["kept"]
    assert (names(shared.gm), sw.Campaign(kept).roster().total) == (["Ada"], 2)


def test_after_a_move_by_hand_the_gms_link_still_works(shared, backup):
    url = shared.server.url
    shutil.copyfile(backup, shared.campaign.path)
    assert (names(shared.gm), shared.server.url) == (["Ada"], url)


def test_an_old_copy_does_not_bring_back_the_gms_revoked_link(shared, backup, tmp_path):
    old, link = shutil.copy(shared.campaign.path, tmp_path / "old"), links.gm_link(shared.campaign)
    browser = shared.browser(link)
    browser.delete(f"/api/links/{link.id}").raise_for_status()
    shutil.copyfile(old, shared.campaign.path)
    assert shared.gm.get("/").status_code == 401
    assert names(browser) == ["Ada", "Bo"]


def test_a_link_revoked_by_another_program_is_not_taken_for_lost(shared, backup):
    assert names(shared.gm)
    links.revoke(shared.campaign, links.gm_link(shared.campaign).id)
    assert shared.gm.get("/").status_code == 401
    shutil.copyfile(backup, shared.campaign.path)
    assert shared.gm.get("/").status_code == 401
