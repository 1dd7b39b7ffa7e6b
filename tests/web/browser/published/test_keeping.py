"""No acknowledged change is lost, and a store that cannot keep one says so."""

import json
import os
import random
import signal
from contextlib import closing, suppress

import pytest
from playwright.sync_api import Error, expect

import statwright as sw
from tests.web.browser.conftest import program
from tests.web.browser.published.hosting import Framed, PublishedTable
from tests.web.browser.steps import answer, field, finish, open_dialog, press, value

pytestmark = pytest.mark.npm

# Calls `acknowledge` after each point of damage that is answered as done.
HIT = """async (times) => {
  const body = JSON.stringify({ who: "Ada", action: "hit" });
  for (let left = times; left; left--) {
    const headers = { "content-type": "application/json" };
    const response = await shell.request("/api/do", { method: "POST", headers, body });
    if (!response.ok) throw new Error(await response.text());
    window.acknowledge?.();
  }
}"""
GAME = b'format = 1\nname = "Tally"\ninputs.hits = 0\nactions.hit.set.hits = "hits + 1"'


def add_ada(campaign):
    campaign.new(campaign.upload_game(GAME, "tally.toml"), "Ada")


def on_disk(browser, profile):
    """A browser of its own, whose storage is in this folder."""
    path = program("chromium", "chromium")
    launch = browser.browser_type.launch_persistent_context
    return launch(profile, executable_path=path, service_workers="block")


def back_up(page, path):
    with page.expect_download() as download:
        page.tab.get_by_role("button", name="Back up").click()
    download.value.save_as(path)
    return sw.Campaign(path)


def test_killing_the_browser_in_mid_play_loses_no_acknowledged_change(browser, host, tmp_path):
    moments, acknowledged = random.Random(1), []
    for kills in range(11):
        context = on_disk(browser, tmp_path / "profile")
        table = PublishedTable(host.url, tmp_path / "copy.campaign", context.new_page())
        if not kills:
            add_ada(table.campaign)
        # A kill may fall between a save and its answer.
        start = table.campaign["Ada"]["hits"]
        assert start >= len(acknowledged)
        acknowledged[:] = range(start)
        if kills == 10:
            break
        (page := Framed(context.new_page())).goto(host.url)
        page.expose_function("acknowledge", lambda: acknowledged.append(True))
        session = context.browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        page.tab.evaluate(f"void ({HIT})(Infinity)")
        while len(acknowledged) < start + 3:
            page.wait_for_timeout(moments.randrange(1, 60))
        for each in processes:
            with suppress(ProcessLookupError):
                os.kill(each["id"], signal.SIGKILL)
        with suppress(Error):
            context.close()
    with closing(context):
        assert len(table.campaign.history(limit=1000)) == start + 1 >= 31


def test_two_tabs_act_at_once_and_follow_a_switch(table, visit):
    add_ada(table.campaign)
    first, second = (visit(f"{table.address}/characters/{table.id('Ada')}") for _ in "12")
    for page in (first, second):
        page.tab.evaluate(f"void (window.hitting = ({HIT})(40))")
    for page in (first, second):
        page.tab.evaluate("window.hitting")
    for page in (first, second):
        expect(value(page, "hits")).to_have_text("80")

    first.goto(f"{table.address}/campaigns")
    field(first, "Name").fill("Friday")
    press(first, "Make it")
    press(first, "Open Friday")
    expect(first.locator("h1")).to_have_text("Nobody is here yet")
    expect(second.locator("#switched")).to_be_visible()
    first.reload()
    expect(first.tab.locator("#keeping")).to_contain_text("“Friday” is kept only in this browser")
    assert json.loads(second.request("GET", "/api/characters")[1])["total"] == 0
    assert table.campaign["Ada"]["hits"] == 80


def test_a_backup_is_one_tap_and_goes_both_ways(table, sheet, tmp_path):
    keeping = sheet.tab.locator("#keeping")
    expect(keeping).to_contain_text("Never backed up.")
    with back_up(sheet, tmp_path / "friday.campaign") as saved:
        saved.new("vers", "Bo")
    expect(keeping).to_contain_text("Backed up ")
    finish(open_dialog(sheet, "Damage"), "1")
    expect(keeping).to_contain_text("Changed since its backup of ")

    sheet.goto(f"{table.address}/files")
    sheet.get_by_label("Backup", exact=True).set_input_files(tmp_path / "friday.campaign")
    press(sheet, "Restore")
    answer(sheet, "Restore it")
    expect(sheet.get_by_text("Restored friday.campaign, with 2 characters.")).to_be_visible()
    sheet.goto(f"{table.address}/")
    expect(sheet.locator("#everyone .name")).to_have_text(["Ada", "Bo"])


def test_a_full_store_refuses_and_an_open_tab_outlasts_an_eviction(browser, host, tmp_path):
    with closing(on_disk(browser, tmp_path / "profile")) as context:
        table = PublishedTable(host.url, tmp_path / "copy.campaign", context.new_page())
        add_ada(table.campaign)
        (page := Framed(context.new_page())).goto(f"{table.address}/characters/{table.id('Ada')}")
        session, origin = context.new_cdp_session(page.tab), {"origin": host.origin}
        session.send("Storage.overrideQuotaForOrigin", origin | {"quotaSize": 1})
        # The browser goes by the room that it last found, so the store is opened afresh.
        session.send("Storage.clearDataForOrigin", origin | {"storageTypes": "indexeddb"})
        press(page, "Hit")
        expect(page.get_by_text("no room left for the campaign")).to_be_visible()
        expect(value(page, "hits")).to_have_text("0")
        with back_up(page, tmp_path / "rescued.campaign") as rescued:
            assert rescued["Ada"]["hits"] == 0

        session.send("Storage.overrideQuotaForOrigin", origin)
        page.tab.evaluate(HIT, 1)
        assert table.campaign["Ada"]["hits"] == 1


@pytest.mark.parametrize("framed", [False, True])
def test_a_blocked_store_is_refused_with_a_way_on(browser, host, tmp_path, framed):
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "profile/Default").mkdir(parents=True)
    (tmp_path / "profile/Default/Preferences").write_text(json.dumps(blocked))
    (host.folder / "shop.html").write_text(f'<iframe src="{host.url}" height="600"></iframe>')
    with closing(on_disk(browser, tmp_path / "profile")) as context:
        (tab := context.new_page()).goto(f"{host.origin}/shop.html" if framed else host.url)
        page = tab.frame_locator("iframe") if framed else tab
        expect(page.get_by_role("alert")).to_contain_text("will not let the page save")
        expect(page.get_by_role("link", name="a tab of its own")).to_have_count(int(framed))
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
