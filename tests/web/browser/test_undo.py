"""Undo names its step, takes back one's own, and asks before anything worse."""

from playwright.sync_api import expect

from statwright.service.sharing import links
from statwright.storage.author import Author, acting_as
from tests.web.browser.steps import answer, follow, press, question, value


def test_undo_takes_back_ones_own_step_and_asks_before_anothers(shared, visit):
    campaign = shared.campaign
    campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    campaign.do("Ada", "damage", {"amount": 7})
    player = visit(shared.server.site.url(links.player_link(campaign, "Ada")), "phone")
    press(player, "Undo")
    expect(question(player)).to_contain_text("The GM did this.")
    answer(player, "Leave it")

    shared.player("Ada").patch("/api/characters/Ada", json={"values": {"notes": "Mine"}})
    gm = visit(shared.server.url)
    follow(gm, "Ada")
    expect(gm.locator("#undoes")).to_contain_text("damage")
    press(gm, "Undo")
    expect(value(gm, "hp")).to_have_text("37")
    assert campaign.get("Ada")["notes"] == "Mine"
    follow(gm, "History")
    gm.get_by_role("button", name="Undo: ").first.click()
    expect(question(gm)).to_contain_text("Ada's player did this.")


def test_undoing_a_character_asks_and_they_can_always_be_restored(table, visit):
    table.campaign.new("vers", "Bo")
    table.campaign.new("vers", "Ada")
    page = visit(f"{table.address}/history")
    press(page, "Undo")
    expect(question(page)).to_contain_text("That removes Ada")
    answer(page, "Undo it")
    expect(page.locator("#removed")).to_be_visible()
    table.campaign.do("Bo", "award", {"amount": 1})
    expect(page.locator("#redo")).to_be_disabled()
    press(page, "Restore Ada")
    expect(page.locator("#removed")).to_be_hidden()
    assert table.campaign.roster().total == 2


def test_one_share_of_a_hit_is_undone_from_its_row(table, visit):
    for name in "ABCD":
        table.campaign.new("bean-me", name, {"con": 13, "level": 5}, "entered")
    table.campaign.do(list("ABCD"), "damage", {"amount": 7})
    page = visit(f"{table.address}/tracker")
    press(page, "Undo their share: B")
    expect(page.locator("#history")).to_contain_text("undone for B")
    assert [table.campaign.get(name)["hp"] for name in "ABCD"] == [30, 37, 30, 30]
    expect(page.locator(".share")).to_have_count(3)


def test_the_tracker_undoes_a_players_miss_and_offers_to_take_what_depends_on_a_step(table, visit):
    campaign = table.campaign
    for name in ("Ada", "Bo"):
        campaign.new("dnd-5e", name, {"hp.max": 40, "ac": 12}, "entered")
    campaign.add("Ada", "gear", "Longsword")
    campaign.start_fight([("Ada", 2), ("Bo", 1)])
    campaign.effect("Bo", "Warded", {"ac": 10})
    with acting_as(Author("player", table.id("Ada"))):
        campaign.attack("Ada", "Bo", "Longsword", {"roll": 15})
    page = visit(f"{table.address}/tracker")
    expect(page.locator("#undoes")).to_contain_text("missed")
    page.goto(f"{table.address}/history")
    press(page, "Undo: Bo gained the effect Warded")
    expect(question(page)).to_contain_text("dice that were never rolled")
    answer(page, "Undo them all")
    expect(page.locator("li.undone")).to_have_count(2)
