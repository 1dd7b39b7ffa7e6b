"""The main path of play, in a second browser engine."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.steps import field, finish, follow, open_dialog, press, value

pytestmark = pytest.mark.firefox


def test_an_empty_campaign_leads_to_a_fight_that_a_second_page_follows(table, visit):
    campaign = table.campaign
    gm = visit(table.address)
    press(gm, "Add the sample party and play")
    press(gm, "End the fight")
    expect(gm.locator("h1")).to_have_text("Tracker")

    sheet = visit(f"{table.address}/new/bulletproof-blues")
    field(sheet, "Name").fill("Pip")
    press(sheet, "Create")
    expect(sheet.locator("h1")).to_have_text("Pip")
    whole = campaign.get("Pip")["endurance"]
    finish(open_dialog(sheet, "Damage"), "1")
    expect(value(sheet, "endurance")).to_have_text(str(whole - 1))

    for name in ("Ace", "Pip"):
        field(gm, f"Choose {name}").check()
    dialog = open_dialog(gm, "Start a fight")
    field(dialog, "Ace").fill("9")
    field(dialog, "Pip").fill("5")
    finish(dialog, "Start the fight")
    dialog = open_dialog(gm, "Unarmed")
    field(dialog, "Pip").check()
    expect(dialog).to_contain_text("% to hit")
    field(dialog, "Roll").fill("12")
    finish(dialog, "Roll")
    left = campaign.get("Pip")["endurance"]
    assert left < whole - 1
    expect(value(sheet, "endurance")).to_have_text(str(left))

    press(gm, "Undo")
    expect(value(sheet, "endurance")).to_have_text(str(whole - 1))
    press(gm, "Next turn")
    expect(sheet.locator("#turn")).to_have_text("Their turn")
    follow(gm, "History")
    expect(gm.locator("main .undone")).to_have_count(1)
