"""Play from the sheet and the tracker, in more than one browser at once."""

import re

from playwright.sync_api import expect

from statwright.service.sharing import links
from statwright.web.server import Server
from tests.web.browser.steps import answer, field, finish, follow, open_dialog, press, value

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_full_working_fits_its_dialog(sheet):
    dialog = open_dialog(sheet, "Hit Points maximum 37: explain")
    dialog.get_by_text("Full working").click()
    expect(dialog.locator("#full-working code").first).to_be_visible()
    assert dialog.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_fight_is_played_from_two_browsers_and_undone(shared, visit):
    campaign = shared.campaign
    ada = campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    gob = campaign.new("bean-me", "Gob", {}, "entered")
    gm = visit(shared.server.url)
    player = visit(shared.server.site.url(links.player_link(campaign, "Ada")), "phone")

    follow(gm, "Tracker")
    field(gm, "All").check()
    dialog = open_dialog(gm, "Start a fight")
    field(dialog, "Ada").fill("20")
    field(dialog, "Gob").fill("5")
    finish(dialog, "Start the fight")
    expect(gm.locator("#turn")).to_contain_text("Ada")

    # The fight moves their buttons as it arrives.
    expect(player.locator("#turn-bar")).to_be_visible()
    finish(open_dialog(player, "Damage"), "7")
    expect(gm.locator("#fight [data-pool=hp]").first).to_contain_text("30/37")
    dialog = open_dialog(player, "Add an effect")
    field(dialog, "Name").fill("Enlarge")
    field(dialog, "Rounds").fill("2")
    field(dialog, "Value to change").select_option("Strength")
    field(dialog, "Change by").fill("2")
    finish(dialog, "Add the effect")
    expect(gm.locator("#fight")).to_contain_text("Enlarge · 2 left")

    field(gm.locator("#fight"), "All").check()
    dialog = open_dialog(gm, "Act on those ticked")
    press(dialog, "Area effect")
    field(dialog, "Amount").fill("12")
    field(dialog, "Difficulty").fill("99")
    finish(dialog, "Area effect")
    expect(value(player, "hp")).to_have_text("18")
    expect(gm.locator("#fight")).to_contain_text("Dying")
    expect(gm.locator("#rolls")).to_contain_text("Gob Avoidance")

    press(gm, "Next turn")
    expect(gm.locator("#toasts")).to_contain_text("out of the fight: Gob")
    expect(player.locator("#effects")).to_contain_text("1 round left")
    expect(player.locator("#fight")).to_contain_text("Gob took 12 damage")

    # Each takes back their own steps.
    for undone, person in enumerate([gm, gm, player, player, gm], 1):
        person.reload()
        press(person, "Undo")
        expect(gm.locator("#history .undone")).to_have_count(undone)
    expect(value(player, "hp")).to_have_text("37")
    assert (campaign.get("Ada"), campaign.get("Gob"), campaign.fight()) == (ada, gob, None)


def test_numbers_explain_and_checks_show_their_chance_first(table, sheet):
    dialog = open_dialog(sheet, "Hit Points maximum 37: explain")
    expect(dialog).to_contain_text("abs(13)")
    finish(dialog, "Close")
    dialog = open_dialog(sheet, "Avoidance")
    field(dialog, "Difficulty").fill("15")
    expect(dialog).to_contain_text("55.00% chance")
    assert not table.campaign.log()
    press(dialog, "Roll")
    expect(dialog).to_contain_text(re.compile("Ada (succeeds|fails)"))
    finish(dialog, "Close")
    dialog = open_dialog(sheet, "Move")
    field(dialog, "Gait").select_option("run")
    expect(dialog.locator("dd")).to_have_text(["40", "200", "60"])


def test_gear_trackers_and_levels(table, sheet):
    dialog = open_dialog(sheet, "Add to Gear")
    field(dialog, "Name").fill(MARKUP)
    field(dialog, "Change by").fill("2")
    finish(dialog, "Add")
    expect(value(sheet, "con")).to_have_text("15")
    expect(sheet.locator("#list-gear .entry")).to_have_text(MARKUP)
    dialog = open_dialog(sheet, f"Change {MARKUP}")
    field(dialog, "Active").uncheck()
    finish(dialog, "Save")
    expect(value(sheet, "con")).to_have_text("13")

    dialog = open_dialog(sheet, "New tracker")
    field(dialog, "Name").fill("Arrows")
    field(dialog, "Max").fill("20")
    finish(dialog, "Start tracking")
    finish(open_dialog(sheet, "Lose Arrows"), "3")
    expect(value(sheet, "arrows")).to_have_text("17")

    dialog = open_dialog(sheet, "Level up")
    for attribute in ("Constitution", "Reflex", "Strength", "Wisdom"):
        dialog.get_by_role("checkbox", name=attribute).check()
    finish(dialog, "Level up")
    expect(value(sheet, "con.skill_points")).to_have_text("6")


def test_a_change_from_elsewhere_keeps_what_is_typed_and_is_not_overwritten(table, sheet):
    dice = field(sheet, "Dice to roll")
    dice.fill("2d6 +")
    table.campaign.do("Ada", "damage", {"amount": 5})
    expect(value(sheet, "hp")).to_have_text("32")
    expect(dice).to_have_value("2d6 +")
    expect(dice).to_be_focused()

    dialog = open_dialog(sheet, "Edit")
    field(dialog, "Race").fill("Elf")
    table.campaign.edit("Ada", {"race": "Dwarf", "str": 15})
    press(dialog, "Save")
    expect(dialog).to_contain_text("replaces this newer value of Race: Dwarf")
    expect(field(dialog, "Race")).to_have_value("Elf")
    expect(field(dialog, "Strength")).to_have_value("15")
    assert table.campaign.get("Ada")["race"] == "Dwarf"
    finish(dialog, "Save")
    assert table.campaign.history(limit=1)[0].summary == "edit race=Elf"


def test_a_page_that_lost_the_server_says_so_and_reconnects(table, sheet):
    table.serving.close()
    expect(sheet.locator("#offline")).to_be_visible()
    table.campaign.do("Ada", "damage", {"amount": 5})
    with Server(table.campaign, int(table.address.rpartition(":")[2])).running():
        expect(sheet.locator("#offline")).to_be_hidden()
        expect(value(sheet, "hp")).to_have_text("32")


def test_a_revoked_page_is_cleared(shared, visit):
    shared.campaign.new("vers", "Vesna")
    gm = visit(shared.server.url)
    follow(gm, "Sharing")
    dialog = open_dialog(gm, "Share Vesna")
    expect(dialog.locator("svg")).to_be_visible()
    player = visit(field(dialog, "Link").input_value())
    expect(player.get_by_role("heading", level=1)).to_have_text("Vesna")
    finish(dialog, "Close")
    press(gm, "Revoke the link for Vesna")
    answer(gm, "Revoke it")
    expect(player.locator("body")).to_contain_text("Ask the GM for one.")


def test_the_keyboard_alone_deals_damage(sheet):
    button = sheet.get_by_role("button", name="Damage Hit Points")
    for _ in range(20):
        sheet.keyboard.press("Tab")
        if button.evaluate("button => button === document.activeElement"):
            break
    sheet.keyboard.press("Enter")
    expect(field(sheet, "Amount")).to_be_focused()
    sheet.keyboard.type("30\n")
    expect(value(sheet, "hp")).to_have_text("7")
    expect(button).to_be_focused()


def test_odds_follow_the_typing_into_the_address(table, visit):
    page = visit(f"{table.address}/odds")
    field(page, "Expressions, one to a line").fill("2d6\nd12")
    expect(page.locator(".chart .mark")).to_have_count(11 + 12)
    expect(visit(page.url).locator(".chart .mark")).to_have_count(11 + 12)


def test_files_go_down_and_up(table, sheet, tmp_path):
    dialog = open_dialog(sheet, "Export")
    field(dialog, "Format").select_option("json")
    with sheet.expect_download() as download:
        press(dialog, "Download")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    sheet.goto(f"{table.address}/files")
    field(sheet, "File").set_input_files(tmp_path / "Ada.json")
    field(sheet, "Existing names").select_option("rename")
    press(sheet, "Show what would happen")
    expect(sheet.locator("#import")).to_contain_text("Would be renamed: Ada 2.")
    assert table.campaign.roster().total == 1
    press(sheet, "Import")
    expect(sheet.locator("#import")).to_contain_text("Renamed: Ada 2.")


def test_no_page_is_wider_than_a_phone(table, visit):
    table.campaign.add_samples()
    table.campaign.rename("Ace", "A" * 200)
    page = visit(table.address, "phone")
    page.set_viewport_size({"width": 320, "height": 568})
    paths = ["/", "/tracker", "/odds?e=3d6&e=d20", "/games/bean-me", "/history", "/new/bean-me"]
    for path in [*paths, *(f"/characters/{table.id(name)}" for name in ("A" * 200, "Vesna"))]:
        page.goto(table.address + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
    assert page.locator(".top nav").evaluate("bar => bar.scrollWidth <= bar.clientWidth")


def test_a_game_is_set_up_generated_in_and_optimized(table, visit):
    page = visit(f"{table.address}/games/vers")
    dialog = open_dialog(page, "Change the settings")
    field(dialog, "Budget").fill("6")
    field(dialog, "Power level").fill("3")
    finish(dialog, "Save")
    follow(page, "Generate")
    field(page, "Name").fill("Guard")
    field(page, "Require").fill("strength >= 2\nlogic < 1")
    press(page, "Add to the campaign")
    expect(page.locator("#tool tbody tr")).to_have_count(5)
    guards = [saved.character for saved in table.campaign.select("@Guard")]
    assert all(each["strength"] >= 2 > 1 > each["logic"] for each in guards)
    follow(page, "Optimize")
    field(page, "Goal").fill("logic + agility")
    press(page, "Find the best")
    expect(page.locator("#tool .verdict")).to_contain_text(re.compile(r"6[\s\S]*Proved"))


def test_saving_one_setting_leaves_the_others_as_they_were_typed(table, visit):
    table.campaign.configure("bonus-stats", {"tier": "Heroic"})
    dialog = open_dialog(visit(f"{table.address}/games/bonus-stats"), "Change the settings")
    field(dialog, "Level").fill("1")
    finish(dialog, "Save")
    assert table.campaign.settings("bonus-stats").values == {"tier": "Heroic", "level": "1"}


def test_a_ruleset_is_uploaded_and_then_played(table, visit):
    rules = b"""format = 1
        inputs.grit = 2
        actions.rally.set.grit = "grit + 1"
    """
    page = visit(f"{table.address}/games")
    file = {"name": "lantern.toml", "mimeType": "text/plain", "buffer": rules}
    field(page, "Ruleset file").set_input_files(file)
    press(page, "Add it")
    follow(page, "See its rules")
    follow(page, "New character")
    field(page, "Name").fill("Wick")
    with page.expect_navigation():
        press(page, "Create")
    finish(open_dialog(page, "Rally"), "Rally")
    expect(value(page, "grit")).to_have_text("3")


def test_a_first_visit_leads_to_a_fight(table, visit):
    page = visit(table.address, "phone")
    table.campaign.new("vers", "Vesna")
    finish(open_dialog(page, "Start a fight"), "Start the fight")
    expect(page.get_by_role("button", name="Next turn")).to_be_visible()
    for _ in range(2):
        table.campaign.undo()
    page.goto(table.address)
    press(page, "Add the sample party and play")
    expect(page.get_by_role("button", name="Next turn")).to_be_visible()
