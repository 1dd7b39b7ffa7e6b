"""A designer's site: made in the browser, uploaded again, and played offline."""

import json
import shutil
from urllib.parse import urlencode
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import statwright as sw
from tests.web.browser.steps import finish, follow, open_dialog, press, value

pytestmark = pytest.mark.npm

MARKUP = '</title>"><img src=x onerror=alert(1)> ${x} {{ 7 * 7 }}'
GAME = f"""
format = 1
name = 'Moves {MARKUP}'
about = '{MARKUP}'
inputs.cool = 1
values.edge = "cool + BONUS"
"""


def moves(bonus):
    return GAME.replace("BONUS", str(bonus)).encode()


def test_a_designers_zip_opens_on_their_game_and_a_new_upload_keeps_campaigns(
    table, visit, host, campaign, tmp_path
):
    game = table.campaign.upload_game(moves(1), "moves.toml")
    for name in ("Mara", "The villain"):
        table.campaign.new(game, name)
    page = visit(f"{table.address}/games/moves")
    dialog = open_dialog(page, "Publish")
    dialog.get_by_label("The villain").uncheck()
    with page.expect_download(timeout=120_000) as download:
        press(dialog, "Download the zip")
    ZipFile(download.value.path()).extractall(host.folder / "1")

    page.goto(f"{host.origin}/1/")
    assert page.title() == "Roster · Statwright"
    expect(page.locator("#welcome b")).to_have_text(f"Moves {MARKUP}")
    expect(page.locator("#everyone .name")).to_have_text(["Mara"])
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Read the rulebook").click()
    expect(opened.value.locator("h1")).to_have_text(f"Moves {MARKUP}")
    page.request("PATCH", "/api/characters/Mara", json.dumps({"values": {"cool": 5}}))

    # The host gives the next upload another path.
    campaign.new(game := campaign.upload_game(moves(2), "moves.toml"), "Pip")
    campaign.publish(host.folder / "2", game, "Pip")
    page.goto(f"{host.origin}/2/")
    press(page, "Use the site's version")
    press(page.get_by_role("alertdialog"), "Replace it")
    press(page, "Add the characters")
    expect(page.locator("#everyone .name")).to_have_text(["Mara", "Pip"])
    expect(page.locator("#welcome button")).to_have_count(0)
    follow(page, "Mara")
    expect(value(page, "edge")).to_have_text("7")
    assert table.campaign.roster().total == 2


@pytest.mark.parametrize("service_workers", ["allow"])
def test_after_one_visit_everything_works_offline(table, visit, host):
    table.campaign.add_samples()
    page = visit(table.address)
    page.wait_until_kept()
    host.close()
    page.reload()
    follow(page, "Tracker")
    press(page, "Next turn")
    expect(page.locator("#turn-bar")).to_contain_text("Mook 3")

    def get(path):
        status, text = page.request("GET", path)
        assert status == 200, text
        return text

    for kind, start in {"pdf": "%PDF", "xlsx": "PK", "html": "<!doc"}.items():
        body = json.dumps({"who": ["Ace", "Ada", "Grom"], "format": kind})
        assert page.request("POST", "/api/export", body)[1].startswith(start)
    # Telling this file's encoding needs chardet.
    upload = """async () => (await shell.request("/api/import?name=a.csv&ruleset=vers", {
      method: "POST", body: Uint8Array.from("name\\nRenée Lefèvre", (x) => x.charCodeAt()),
    })).text()"""
    assert json.loads(page.tab.evaluate(upload))["characters"][0]["name"] == "Renée Lefèvre"
    # The first of these needs flint, and the second is deeper than Python's recursion limit.
    for expression in ("300d20", "-(1*" * 49 + "d2" + "+1)" * 49):
        [odds] = json.loads(get(f"/api/odds?e={expression.replace('+', '%2B')}"))
        assert odds == sw.plain(sw.odds(expression))
    for chart, said in {
        "odds/chart?e=3d6&e=4d6kh3": "(mean 12.24)",
        "odds/chart?e=d20>=16": "25.00%",
        "forecast?side=Ace&against=Mook 1": "Who wins",
    }.items():
        assert said in "".join(ElementTree.fromstring(get(f"/api/{chart}&format=svg")).itertext())
    assert "PNG\r\n" in get("/api/odds/chart?e=3d6")


def test_analysis_agrees_with_the_library_though_a_word_has_32_bits(table, sheet):
    def post(path, **body):
        status, text = sheet.request("POST", f"/api/{path}", json.dumps(body))
        assert status == 200, text
        return text

    asked = {"ruleset": "dnd-5e", "method": "points", "count": 50, "seed": 1}
    rows = b"".join(table.campaign.generate_csv(**asked)).decode("utf-8-sig")
    assert post("generate", **asked, to="csv").splitlines() == rows.splitlines()
    converted = table.campaign.convert("Ada", "vers", dry_run=True)
    assert json.loads(post("characters/Ada/convert", ruleset="vers", dry_run=True)) == sw.plain(
        converted
    )

    table.campaign.copy("Ada", "Bo")
    for fights in ({}, {"fights": 500}):
        query = urlencode({"side": "Ada", "against": "Bo", "seed": 1} | fights)
        native = table.campaign.forecast("Ada", "Bo", seed=1, **fights)
        published = json.loads(sheet.request("GET", f"/api/forecast?{query}")[1])
        assert published["wins"] == pytest.approx(native.wins, abs=1e-12)


def test_a_file_that_ends_python_is_refused_and_play_goes_on(table, sheet):
    status, text = sheet.request("POST", "/api/import?name=deep.json", '{"a":' * 200_000)
    assert status != 200 and "othing was" in text
    finish(open_dialog(sheet, "Damage"), "1")
    assert table.campaign["Ada"]["hp.max"] - table.campaign["Ada"]["hp"] == 1


def test_a_file_that_the_host_lacks_is_reported(host, visit, plain_site):
    shutil.copytree(plain_site, host.folder / "part", ignore=shutil.ignore_patterns("numpy.pack"))
    page = visit(f"{host.origin}/part/")
    status, text = page.request(
        "POST", "/api/generate", json.dumps({"ruleset": "vers", "count": 2})
    )
    assert (status, "could not be fetched" in text) == (422, True), text

    next(host.folder.glob("part/python-*/standard.pack")).unlink()
    (host.folder / "part").rename(host.folder / "less")
    page.tab.goto(f"{host.origin}/less/")
    expect(page.tab.get_by_role("alert")).to_contain_text("could not be fetched")
