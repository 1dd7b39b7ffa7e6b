"""The GM runs a fight through the API and the Tracker."""

import re
from pathlib import Path

import pytest

import statwright as sw
from tests.web.crawl import HTML, Page, crawl


@pytest.fixture
def gm(table):
    game = sw.ruleset(Path(__file__).parents[1] / "play" / "skirmish.toml")
    for name in ("Ace", "Bo", "Orc", "Imp"):
        table.campaign.new(game, name)
    body = {"who": ["Ace", "Orc", "Bo"], "initiative": [9, 5, 5], "against": ["Orc", "Imp"]}
    assert table.gm.post("/api/fight/start", json=body | {"hidden": ["Imp"]}).is_success
    return table.gm


def places(view):
    return [(each["name"], each["side"], each["hidden"]) for each in view.json()["members"]]


def test_sides_ties_and_hiding(gm):
    ace, bo, orc, imp = ("Ace", 1, False), ("Bo", 1, False), ("Orc", 2, False), ("Imp", 2, True)
    assert places(gm.get("/api/fight")) == [ace, bo, orc, imp]
    moved = gm.post("/api/fight/move", json={"who": "Orc", "before": "Bo"})
    assert places(moved) == [ace, orc, bo, imp]
    turned = gm.post("/api/fight/join", json={"who": ["Bo"], "side": 2})
    assert places(turned)[2] == ("Bo", 2, False)
    gm.post("/api/characters/Imp/copy", json={"count": 1, "join": True})
    shown = gm.post("/api/fight/reveal", json={"who": "Imp"})
    assert places(shown)[3:] == [("Imp", 2, False), ("Imp 1", 2, True)]
    assert places(gm.post("/api/fight/hide", json={"who": "Ace"}))[0] == ("Ace", 1, True)


def test_the_order_can_be_set_while_someone_has_no_initiative(gm):
    body = {"who": ["Ace", "Bo", "Orc", "Imp"], "initiative": ["9", "5", "7", ""]}
    names = [name for name, _, _ in places(gm.post("/api/fight/join", json=body))]
    assert names == ["Ace", "Orc", "Bo", "Imp"]
    assert gm.post("/api/fight/join", json={"who": ["Imp"]}).status_code == 409


def test_an_attack_has_the_librarys_odds_and_is_one_step(table, gm):
    blow, before = {"who": "Ace", "on": ["Orc", "Imp"]}, table.campaign.sequence()
    odds = gm.post("/api/attack/odds", json=blow).json()
    assert [(each["name"], each["hit"]) for each in odds] == [("Orc", "5/12"), ("Imp", "5/12")]
    assert gm.post("/api/do/odds", json=blow | {"action": "attack"}).json()[:2] == odds
    assert gm.post("/api/attack", json=blow | {"on": []}).status_code == 422
    done = gm.post("/api/attack", json=blow | {"params": {"roll": 8}}).json()
    assert done["step"] == before + 1
    assert [table.campaign.get(name)["hp"] for name in ("Orc", "Imp")] == [10, 10]


def test_the_tracker_tells_of_the_passed_over_a_prompt_and_the_verdict(table, gm):
    table.campaign.do("Bo,Imp", "damage", {"amount": 11})
    table.campaign.do("Orc", "damage", {"amount": 18})
    assert "out of the fight: Bo." in gm.post("/api/fight/next", headers=HTML).text
    page = crawl(gm, "/tracker", skip=lambda path: not path.startswith(("/tracker", "/dialogs/a")))
    assert "Roll Cling" in page["/tracker"]
    assert "Only side 1 is left standing: Ace." in page["/tracker"]


def test_those_outside_a_large_fight_are_listed(table):
    table.campaign.new("vers", "Guard")
    table.campaign.copy("Guard", count=35)
    table.campaign.start_fight(["Guard", *(f"Guard {n}" for n in range(1, 25))])
    bench = table.gm.get("/tracker").text.partition('id="benched"')[2]
    ticks = [attrs["data-who"] for _, attrs in Page(bench).elements if "data-who" in attrs]
    assert ticks == [f"Guard {n}" for n in range(25, 36)]


def test_only_the_numbered_and_creatures_are_taken_for_foes(shared):
    campaign = shared.campaign
    for name in ("Ada", "Bo", "Ogre", "Chief", "Mook 1", "Clone 7"):
        campaign.new("vers", name)
    campaign.keep_creature("Ogre")
    campaign.group("gang", "Chief,Mook 1")
    shared.player("Ada"), shared.player("Clone 7")
    who = [each.id for each in campaign.select(sw.ALL)]
    boxes = Page(shared.gm.get("/dialogs/fight", params={"who": who}).text).elements
    ticked = [attrs["value"] for _, attrs in boxes if "checked" in attrs]
    assert sorted(ticked) == ["Chief", "Mook 1", "Ogre"]

    campaign.start_fight("Ada", against="Ogre")
    for name, side in [("Bo", "1"), ("Mook 1", "2")]:
        form = Page(shared.gm.get("/dialogs/fight", params={"who": shared.id(name)}).text)
        assert [attrs["value"] for _, attrs in form.elements if "selected" in attrs] == [side]


def test_a_condition_and_its_effect_have_one_badge(table):
    table.campaign.new("dnd-5e", "Ada", {}, "entered")
    table.campaign.start_fight("Ada")
    table.campaign.effect("Ada", "poisoned", rounds=2)
    row = table.gm.get("/tracker").text.partition('id="fight"')[2].partition("</ol>")[0]
    assert re.findall(r'class="badge[^>]*>([^<]*)', row) == ["Poisoned · 2 left"]


def test_a_cure_lists_allies_first_and_a_blow_lists_foes(table):
    campaign = table.campaign
    for name in ("Ada", "Bo", "Orc"):
        campaign.new("dnd-5e", name, {"level": 5}, "entered")
    campaign.add("Ada", "classes", "Cleric")
    spells = {"Cure wounds": "Allies", "Bless": "Allies", "Magic missile": "Foes"}
    for spell in spells:
        campaign.add("Ada", "spells", spell)
    campaign.start_fight("Ada,Bo", against="Orc")
    others = {"heal": "Allies", "stabilize": "Allies", "damage": "Foes", "attack": "Foes"}
    for key, first in (spells | others).items():
        form = table.gm.get("/dialogs/aim", params={"who": table.id("Ada"), "key": key}).text
        assert re.findall("<h2>(.*)</h2>", form)[0] == first, key
