"""The picker, on a sheet and in the builder."""

from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.web.browser.steps import field, finish, open_dialog, press, value


def offer(dialog, name):
    return dialog.locator(".offers > li", has=dialog.page.get_by_text(name, exact=True))


def test_items_are_searched_taken_completed_and_linked_on_a_sheet(table, visit):
    campaign = table.armory("Ada")
    page = visit(f"{table.address}/characters/{table.id('Ada')}", "phone")
    dialog = open_dialog(page, "Add to Gear")
    expect(offer(dialog, "Great helm")).to_contain_text("It takes Might 3.")
    expect(offer(dialog, "Great helm").get_by_role("button")).to_have_count(0)
    field(dialog, "Search Gear").fill("blade")
    expect(dialog.locator(".offers > li")).to_have_count(1)
    press(dialog, "Take Long sword")
    expect(offer(dialog, "Long sword")).to_contain_text("taken")
    press(dialog, "One of your own")
    field(dialog, "Name").fill("Shield")
    finish(dialog, "Add")
    expect(value(page, "defense")).to_have_text("9")

    press(open_dialog(page, "Change Shield"), "Link to the catalogue")
    expect(offer(dialog, "Shield")).to_contain_text("Defense 9 → 11")
    finish(dialog, "Link Shield")
    expect(value(page, "defense")).to_have_text("11")

    press(open_dialog(page, "Add to Edges"), "Take Block")
    field(dialog, "Rank").fill("3")
    expect(dialog).to_contain_text("That costs 6")
    field(dialog, "Rank").fill("2")
    expect(dialog).to_contain_text("Edge points 5 → 1")
    finish(dialog, "Add")
    assert campaign["Ada"]["defense"] == 13


def test_picks_in_the_builder_outlast_a_reload_and_follow_the_scores(table, visit):
    campaign = table.armory()
    page = visit(f"{table.address}/new/armory")
    field(page, "Might").fill("3")
    dialog = open_dialog(page, "Add to Gear")
    press(dialog, "Take Great helm")
    expect(offer(dialog, "Great helm")).to_contain_text("taken")
    finish(dialog, "Done")
    press(open_dialog(page, "Add to Edges"), "Take Guard")
    expect(offer(dialog, "Guard")).to_contain_text("taken")
    press(dialog, "Take Block")
    field(dialog, "Rank").fill("1")
    finish(dialog, "Add")
    expect(page.locator("#list-edges")).to_contain_text("2 spent, 3 left")
    field(open_dialog(page, "Change Block"), "Rank").fill("3")
    press(dialog, "Save")
    expect(dialog).to_contain_text("That costs 6")
    field(dialog, "Rank").fill("2")
    finish(dialog, "Save")

    page.reload()
    expect(page.locator("#list-edges")).to_contain_text("4 spent, 1 left")
    expect(page.locator("#list-gear")).to_contain_text("comes with Guard")
    field(page, "Might").fill("2")
    expect(page.locator("#unfit")).to_contain_text("It takes Might 3.")
    press(page, "Drop Great helm")
    expect(page.locator("#unfit")).to_have_count(0)
    field(page, "Name").fill("Pip")
    with page.expect_navigation():
        press(page, "Create")
    assert [each.name for each in campaign["Pip"].record.entries] == ["Guard", "Shield", "Block"]
    assert campaign["Pip"]["defense"] == 9 + 2 + 2


def test_an_invited_player_buys_a_power_within_the_budget(shared, visit):
    shared.campaign.configure("bulletproof-blues", {"budget": 30})
    page = visit(
        shared.server.site.url(links.invite(shared.campaign, "bulletproof-blues")), "phone"
    )
    spent = int(page.locator("#budget b").inner_text())
    dialog = open_dialog(page, "Add to Powers")
    for label, typed in {"Name": "Blast", "Rank": "7", "Cost": "30"}.items():
        field(dialog, label).fill(typed)
    finish(dialog, "Add")
    expect(page.locator("#budget")).to_have_text(f"{spent + 30} of 30 spent")
    expect(page.locator("#unfinished")).to_have_text("1 to fix")
    field(open_dialog(page, "Change Blast"), "Cost").fill("7")
    finish(dialog, "Save")
    field(page, "Name").fill("Pip")
    with page.expect_navigation():
        press(page, "Create")
    assert shared.campaign["Pip"]["spent"] == spent + 7


def test_a_number_is_entered_as_printed_in_the_builder(table, visit):
    campaign = table.armory()
    page = visit(f"{table.address}/new/armory")
    field(page, "Name").fill("Ogre")
    page.get_by_role("radio", name="Entered").check()
    page.get_by_text("Numbers as printed").click()
    field(page, "Defense").fill("14")
    expect(value(page, "defense")).to_have_text("14")
    page.reload()
    expect(value(page, "defense")).to_have_text("14")
    with page.expect_navigation():
        press(page, "Create")
    assert campaign["Ogre"].record.printed == {"defense": 5}
