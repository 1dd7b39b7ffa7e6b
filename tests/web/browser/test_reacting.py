"""Reacting, with the GM at a desk and a player on a phone."""

import pytest
from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.play.ambush import HIT, fighter
from tests.web.browser.steps import field, press


@pytest.fixture
def both(shared, visit):
    campaign, url = shared.campaign, shared.server.site.url
    campaign.keep(fighter("Ada", "parry", "retort", "legend"), fighter("Imp", "breath", "tail"))
    campaign.start_fight([("Imp", 2)], against=[("Ada", 1)])
    gm = visit(url(links.gm_link(campaign)))
    gm.goto(f"{shared.address}/tracker")
    return campaign, gm, visit(url(links.player_link(campaign, "Ada")), "phone")


def test_an_offer_comes_and_goes_on_both_screens(both):
    campaign, gm, phone = both
    campaign.attack("Imp", "Ada", params=HIT)
    expect(gm.locator("#turn-bar [data-use='Action']")).to_have_accessible_name(
        "Action: 0 of 1 left"
    )
    press(phone, "Ada reacts with Retort")
    dialog = phone.get_by_role("dialog")
    press(dialog, "React")
    expect(dialog).to_contain_text("needs a target")
    dialog.get_by_role("radio", name="Imp").check()
    press(dialog, "React")
    expect(gm.locator("#reactions .chip")).to_have_text(["Parry"])
    assert campaign["Imp"]["hp"] == 7
    press(gm, "Ada reacts with Parry")
    expect(phone.locator("#reactions")).to_be_hidden()
    expect(phone.locator("#turn-bar [data-use]")).to_have_accessible_name("Reaction: 0 of 1 left")
    assert (campaign["Ada"]["hp"], campaign["Imp"]["hp"]) == (10, 10)


def test_an_offer_that_is_dismissed_stays_away_from_that_screen_alone(both):
    campaign, gm, phone = both
    campaign.attack("Imp", "Ada", params=HIT)
    press(phone, "Dismiss Parry, Retort")
    expect(phone.locator("#reactions")).to_be_hidden()
    campaign.set_table_value("fear", 2)
    expect(phone.locator("[data-value='Fear'] b")).to_have_text("2")
    expect(phone.locator("#reactions")).to_be_hidden()
    expect(gm.locator("#reactions .chip")).to_have_count(2)
    campaign.attack("Imp", "Ada", params=HIT)
    expect(phone.locator("#reactions .chip")).to_have_count(2)


def test_the_gm_sets_a_value_and_a_player_their_own_switch(both):
    campaign, gm, phone = both
    press(gm, "Raise Fear")
    expect(phone.locator("[data-value='Fear'] b")).to_have_text("1")
    press(gm, "Fear 1: set")
    field(gm.get_by_role("dialog"), "Value").fill("3")
    press(gm.get_by_role("dialog"), "Set")
    expect(phone.locator("[data-value='Fear'] b")).to_have_text("3")
    switch = phone.get_by_role("switch", name="Always Legend")
    switch.tap()
    expect(switch).to_be_checked()
    campaign.check("Ada", "save", {"roll": 1})
    expect(gm.locator("[data-use='Legend']")).to_have_text("Legend 1/2")
    press(phone, "Recharge Legend")
    expect(gm.locator("[data-use='Legend']")).to_have_text("Legend 2/2")


def test_a_failed_save_is_answered_where_it_was_rolled(both):
    campaign, _, phone = both
    campaign.effect("Ada", "lucky")
    press(phone, "Save")
    dialog = phone.get_by_role("dialog")
    field(dialog, "Roll").fill("1")
    press(dialog, "Roll")
    expect(dialog).to_contain_text("Lucky: modifier 0 → 1")
    press(dialog, "Ada reacts with Legend")
    expect(dialog).to_contain_text("Ada succeeds")
