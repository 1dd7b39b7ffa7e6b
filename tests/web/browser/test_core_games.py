"""Skills, prices and picks in the bundled games, from the builder and the sheet."""

from playwright.sync_api import expect

from tests.web.browser.steps import field, finish, open_dialog, press, value


def test_damage_names_its_pool_and_says_that_armor_is_left_out(sheet):
    dialog = open_dialog(sheet, "Damage")
    expect(field(dialog, "Pool")).to_be_visible()
    expect(field(dialog, "Pool")).to_have_value("hp")
    expect(dialog).to_contain_text("Armor is left out")


def test_picks_are_refused_only_once_there_are_too_many(table, visit):
    table.campaign.new("bean-me", "Ada", {"level": 2, "con": 13})
    sheet = visit(f"{table.address}/characters/{table.id('Ada')}")
    asked = []
    sheet.on("request", lambda request: asked.append(request.url.endswith("/api/do/odds")))
    dialog = open_dialog(sheet, "Bank")
    sheet.wait_for_timeout(500)
    assert not any(asked)
    for attribute in ("Constitution", "Reflex", "Strength", "Wisdom", "Charisma"):
        dialog.get_by_role("checkbox", name=attribute).check()
    expect(dialog).to_contain_text("4 different choices, not Constitution, Reflex")
    dialog.get_by_role("checkbox", name="Charisma").uncheck()
    finish(dialog, "Bank")
    expect(value(sheet, "con.skill_points")).to_have_text("6")


def test_only_a_power_that_names_an_attribute_is_rolled(table, visit):
    campaign = table.campaign
    campaign.new("bulletproof-blues", "Ace", {"willpower": 5})
    campaign.new("bulletproof-blues", "Mook", {"reason": 3})
    campaign.add("Ace", "powers", "Flight", {"rank": 2})
    illusion = {"rank": 3, "attribute": "willpower", "resisted_by": "reason"}
    campaign.add("Ace", "powers", "Illusion", illusion)
    sheet = visit(f"{table.address}/characters/{table.id('Ace')}")
    expect(sheet.get_by_role("button", name="Roll Flight")).to_have_count(0)
    press(open_dialog(sheet, "Change Flight"), "Close")
    dialog = open_dialog(sheet, "Roll Illusion")
    field(dialog, "Against").fill("Mook")
    expect(dialog).to_contain_text("72.22%")
