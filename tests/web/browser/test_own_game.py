"""A game of one's own, with graded checks and options of which only one can be taken."""

import pytest
from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.web.browser.steps import field, finish, open_dialog, press, value

GAME = b"""
format = 1
name = "Moves"
inputs.cool = { default = 1, tags = "stat" }
inputs.armor = 0
options.pilot = { one_of = "playbook", defaults.armor = 1, actions.plate.set.armor = "armor + 1" }
options.witch = { one_of = "Playbook", defaults.armor = 2 }
options.coastal.one_of = "home"
options.veteran = {}

[checks.move]
params.stat.of = "stat"
dice = "2d6"
bonus = "stat"
grades = { strong_hit = "total >= 10", weak_hit = "total >= 7", miss = true }
"""


@pytest.fixture
def campaign(shared):
    shared.gm.post("/api/games", params={"name": "moves.toml"}, content=GAME).raise_for_status()
    return shared.campaign


def test_a_playbook_is_one_choice_and_a_roll_has_a_grade(shared, campaign, visit):
    page = visit(shared.server.url)
    page.goto(f"{shared.address}/new/moves")
    field(page, "Name").fill("Mara")
    for option in ("Veteran", "Coastal", "Pilot", "Witch"):
        page.locator("main").get_by_label(option).check()
    expect(value(page, "armor")).to_have_text("2")
    press(page, "Create")

    dialog = open_dialog(page, "Move")
    assert campaign.get("Mara").record.options == ("witch", "coastal", "veteran")
    expect(dialog.locator(".grades p")).to_have_text(
        ["27.78% Strong hit", "44.44% Weak hit", "27.78% Miss"]
    )
    field(dialog, "Roll").fill("8")
    press(dialog, "Roll")
    expect(dialog.locator(".verdict")).to_contain_text("Mara: Weak hit")
    finish(dialog, "Close")

    dialog = open_dialog(page, "Edit")
    dialog.get_by_text("Method and options").click()
    dialog.get_by_role("group", name="Playbook").get_by_label("None").check()
    finish(dialog, "Save")
    assert campaign.get("Mara").record.options == ("coastal", "veteran")


def test_an_invitation_chooses_within_the_sets_that_the_table_leaves_open(shared, campaign, visit):
    campaign.configure("moves", options=["coastal"])
    link = links.invite(campaign, "moves")
    for loosened in ({"options": ["veteran"]}, {"options": ["pilot", "witch"]}):
        recipe = {"ruleset": "moves", "name": "Mara"} | loosened
        assert shared.client(link).post("/api/characters", json=recipe).status_code == 422

    page = visit(shared.server.site.url(link), "phone")
    expect(page.get_by_role("radio")).to_have_count(3)
    page.get_by_label("Pilot").check()
    expect(value(page, "armor")).to_have_text("1")
    expect(page.locator("[data-move]")).to_have_count(0)
    expect(page.locator("#problems")).to_be_empty()
    field(page, "Name").fill("Mara")
    press(page, "Create")
    expect(page.get_by_role("heading", level=1)).to_have_text("Mara")
    assert campaign.get("Mara").record.options == ("pilot", "coastal")


def test_it_is_renamed_and_removed_on_the_games_page(shared, campaign, visit):
    campaign.new("moves", "Mara")
    page = visit(shared.server.url)
    page.goto(f"{shared.address}/games")
    dialog = open_dialog(page, "Rename or remove Moves")
    field(dialog, "Name").fill("Our moves")
    finish(dialog, "Rename")
    expect(page.locator("#toasts")).to_contain_text("The game is now called Our moves.")

    dialog = open_dialog(page, "Rename or remove Our moves")
    press(dialog, "Remove this game")
    expect(page.get_by_text("Our moves is played by Mara")).to_be_visible()
    campaign.remove("Mara")
    finish(dialog, "Remove this game")
    expect(page.get_by_role("link", name="Our moves")).to_have_count(0)
