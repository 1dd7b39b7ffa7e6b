"""The GM makes, switches, renames and restores campaigns, all within one folder."""

import shutil
from contextlib import ExitStack

import pytest

import statwright as sw
from statwright.service.folder_index import INDEX_FILE
from statwright.service.sharing import links
from tests.web.conftest import Table
from tests.web.crawl import HTML, Page


def make(table, name):
    return table.gm.post("/api/campaigns", json={"name": name}).raise_for_status().json()


def ids(table):
    return {each["name"]: each["id"] for each in table.gm.get("/api/campaigns").json()["campaigns"]}


def switch(table, name):
    return table.gm.post(f"/api/campaigns/{ids(table)[name]}/open")


def roster(table):
    return [row["name"] for row in table.gm.get("/api/characters").json()["rows"]]


def test_each_campaign_keeps_its_own_characters(table):
    table.campaign.new("vers", "Ada")
    made = make(table, "Friday night")
    assert made["file"] == "friday-night.campaign"
    assert roster(table) == ["Ada"]
    switch(table, "Friday night").raise_for_status()
    assert table.gm.get("/api/campaigns").json()["open"] == made["id"]
    table.gm.post("/api/characters", json={"ruleset": "vers", "name": "Bo"}).raise_for_status()
    assert roster(table) == ["Bo"]
    switch(table, "table").raise_for_status()
    assert roster(table) == ["Ada"]


def test_only_one_that_is_not_open_is_deleted_and_its_id_is_not_used_again(table, tmp_path):
    table.campaign.new("vers", "Ada")
    first, made = ids(table)["table"], make(table, "Friday")
    assert table.gm.delete(f"/api/campaigns/{first}").status_code == 409
    switch(table, "Friday")
    table.gm.delete(f"/api/campaigns/{first}").raise_for_status()
    assert ids(table) == {"Friday": made["id"]}
    assert [each.name for each in tmp_path.glob("*.campaign")] == ["friday.campaign"]
    assert table.gm.delete(f"/api/campaigns/{first}").status_code == 404
    assert make(table, "table")["id"] != first


def test_a_name_is_only_text(table, tmp_path):
    names = ["../out", "..", "/etc/x", r"C:\x", "~", "<b>&", "CON", "🎲", "𠮷" * 80, "a/b", "a?b"]
    files = {tmp_path / make(table, name)["file"] for name in names}
    assert files == set(tmp_path.glob("*.campaign"))
    assert len(files) == len(names)
    assert tmp_path / "con.campaign" not in files
    assert ids(table).keys() == {"table", *names}
    assert "<b>&lt;b&gt;&amp;</b>" in table.gm.get("/campaigns").text


def test_a_bad_name_or_id_changes_nothing(table, tmp_path):
    made = make(table, "Friday")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, status in {" ": 422, "a\0": 422, "x" * 999: 422, "TABLE": 409}.items():
        for path in ("/api/campaigns", f"/api/campaigns/{made['id']}/rename"):
            assert table.gm.post(path, json={"name": name}).status_code == status
    assert table.gm.post("/api/campaigns/friday.campaign/open").status_code == 404
    assert table.gm.post("/api/campaigns/restore", content=b"no campaign").status_code == 422
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_renaming_disturbs_neither_players_nor_commands(shared):
    shared.campaign.new("vers", "Ada")
    player = shared.player("Ada")
    shared.gm.post(f"/api/campaigns/{ids(shared)['table']}/rename", json={"name": "Salt/Marsh"})
    assert list(ids(shared)) == ["Salt/Marsh"]
    assert "Salt_Marsh" in shared.gm.get("/api/backup").headers["content-disposition"]
    shared.campaign.rename("Ada", "Ida")
    assert player.get("/api/characters/Ida").status_code == 200
    assert make(shared, "table")["file"] == "table-2.campaign"


def test_a_backup_is_added_beside_the_others(table):
    table.campaign.new("vers", "Ada")
    backup = table.gm.get("/api/backup").content
    table.campaign.new("vers", "Bo")
    table.gm.post("/api/campaigns/restore", params={"name": "../table.campaign"}, content=backup)
    assert roster(table) == ["Ada", "Bo"]
    switch(table, "table 2").raise_for_status()
    assert roster(table) == ["Ada"]


def test_commands_follow_a_switch_unless_they_name_a_file(tmp_path, monkeypatch):
    monkeypatch.delenv("STATWRIGHT_CAMPAIGN")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    sw.Campaign(tmp_path / "neighbor.campaign").new("vers", "Ada")
    with ExitStack() as stack:
        table = Table(tmp_path / "elsewhere.campaign", stack, share=False)
        make(table, "Friday")
        assert list(ids(table)) == ["elsewhere", "Friday"]
        assert sw.Campaign().path == tmp_path / "data" / "default.campaign"
        for name in ("Friday", "elsewhere"):
            switch(table, name).raise_for_status()
            assert sw.Campaign().path == tmp_path / "data" / "friday.campaign"
    (tmp_path / "data" / INDEX_FILE).write_text("[")
    with pytest.raises(sw.FileError, match="is damaged"):
        sw.Campaign()


@pytest.mark.parametrize("copied", [False, True])
def test_only_the_gms_link_follows_a_switch(shared, tmp_path, copied):
    campaign = shared.campaign
    campaign.new("vers", "Ada")
    guests = [shared.player("Ada"), shared.invited("vers")]
    guests.append(shared.client(links.screen_link(campaign)))
    twin = tmp_path / "twin.campaign"
    if copied:
        shutil.copy(campaign.path, twin)
    else:
        campaign.backup(twin)
    make(shared, "between")
    for name, status in {"between": 401, "twin": 401, "table": 200}.items():
        switch(shared, name).raise_for_status()
        assert [each.get("/", follow_redirects=True).status_code for each in guests] == [status] * 3


def test_the_gms_link_is_revoked_in_every_campaign_that_it_followed_into(shared):
    leaked = links.gm_link(shared.campaign)
    make(shared, "Friday")
    switch(shared, "Friday")
    (link,) = shared.gm.get("/api/links").json()
    shared.gm.delete(f"/api/links/{link['id']}").raise_for_status()
    with ExitStack() as stack:
        restarted = Table(shared.campaign.path, stack, share=True)
        assert restarted.client(leaked).get("/").status_code == 401


def test_a_switch_ends_the_streams_of_the_former(shared):
    shared.campaign.new("vers", "Ada")
    make(shared, "Friday")
    with shared.player("Ada").stream("GET", "/api/events") as stream:
        lines = stream.iter_lines()
        first = next(lines)
        switch(shared, "Friday").raise_for_status()
        assert set(lines) <= {first, ""}


def test_a_page_of_the_former_campaign_cannot_write_in_the_next(table):
    body = dict(Page(table.gm.get("/").text).elements)["body"]
    stale = HTML | {"statwright-campaign": body["data-campaign"]}
    make(table, "Friday")
    switch(table, "Friday")
    assert table.gm.post("/api/samples", headers=stale).status_code == 412
    assert roster(table) == []
    switch(table, "table")
    assert table.gm.post("/api/samples", headers=stale).status_code == 200


def test_a_damaged_campaign_can_be_left_but_not_opened(shared):
    shared.campaign.new("vers", "Ada")
    make(shared, "Friday")
    shared.campaign.path.write_bytes(shared.campaign.path.read_bytes()[:9000])
    assert "Open Friday" in shared.gm.get("/campaigns").text
    switch(shared, "Friday").raise_for_status()
    assert "is damaged" in switch(shared, "table").json()["error"]
    assert roster(shared) == []
