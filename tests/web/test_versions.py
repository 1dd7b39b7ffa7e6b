"""A browser is shown all that a ruleset would change, before it replaces one."""

import pytest

from tests.web.crawl import HTML, agreeing

LANTERN = """format = 1
inputs.grit = 2
values.nerve = "grit + 1"
checks.dare = { dice = "d6", bonus = "grit", target = 5 }
options.brave.values.nerve = "grit + 5"
"""
NEWER = LANTERN.replace("d6", "d8").replace("+ 1", "+ 2").replace("brave", "bold")


@pytest.fixture
def upload(table):
    def send(text, name="lantern.toml", headers=HTML, **query):
        query["name"] = name
        return table.gm.post("/api/games", params=query, content=text, headers=headers)

    send(LANTERN).raise_for_status()
    return send


def stored(table):
    return {
        g.id: "d8" in table.campaign.game(g.id).ruleset.text
        for g in table.campaign.games()
        if not g.bundled
    }


def test_every_consequence_is_shown_before_anything_is_replaced(table, upload):
    table.campaign.new("lantern", "Wick")
    table.campaign.copy("Wick", count=14)
    table.campaign.configure("lantern", options=["brave"])
    question = upload(NEWER)
    for text in (upload(NEWER, dry_run=True).text, question.text):
        assert all(each in text for each in ("checks.dare.dice", "Wick 14", "settings for Lantern"))
    assert stored(table) == {"lantern": False}
    upload(NEWER, headers=agreeing(question)).raise_for_status()
    assert stored(table) == {"lantern": True}
    for path in ("/games/lantern", "/new/lantern", "/games/lantern/generate", "/sharing"):
        assert table.gm.get(path).status_code == 200


def test_a_new_version_can_stand_beside_the_old(table, upload):
    upload(NEWER, headers=agreeing(upload(NEWER), choice=1)).raise_for_status()
    assert stored(table) == {"lantern": False, "lantern-2": True}


def test_a_second_download_of_a_file_is_no_silent_twin(table, upload):
    name = "lantern (1).toml"
    twin = upload(NEWER, name)
    version = upload(NEWER, name, agreeing(twin))
    assert "checks.dare.dice" in version.text
    upload(NEWER, name, agreeing(twin, version)).raise_for_status()
    assert stored(table) == {"lantern": True}
    upload(NEWER, name, agreeing(upload(NEWER, name), choice=1)).raise_for_status()
    assert stored(table).keys() == {"lantern", "lantern (1)"}


def test_a_tool_goes_ahead_and_is_told_what_it_replaced(table, upload):
    changed = {each["key"] for each in upload(NEWER, headers={}).json()["rules"]}
    assert "checks.dare.dice" in changed
    assert stored(table) == {"lantern": True}
