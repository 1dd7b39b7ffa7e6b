"""A character is built in each game."""

import re
from pathlib import Path

from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.web.browser.steps import field, follow, press, value


def begin(visit, table, ruleset, size="desk"):
    page = visit(f"{table.address}/new/{ruleset}", size)
    field(page, "Name").fill("Pip")
    return page


def create(page, table):
    press(page, "Create")
    expect(page.get_by_role("heading", level=1)).to_have_text("Pip")
    return table.campaign.get("Pip")


def test_bean_me_is_rolled_swapped_and_leeched(table, visit):
    page = visit(table.address)
    follow(page, "New character")
    follow(page, "Bean Me! Core")
    field(page, "Name").fill("Pip")
    field(page, "Constitution").fill("8")
    field(page, "Strength").fill("16")
    expect(value(page, "hp")).to_have_text("8")
    page.get_by_label("Rearranging").check()
    page.get_by_label("Leeching").check()
    field(page, "Second").select_option("Strength")
    press(page, "Swap")
    expect(value(page, "hp")).to_have_text("16")
    field(page, "Target").select_option("Strength")
    field(page, "Amount").fill("14")
    press(page, "Leech")
    expect(page.locator("#move-leech")).to_contain_text("Constitution must be from 3 to 18, not 2.")
    field(page, "Amount").fill("2")
    press(page, "Leech")
    expect(field(page, "Strength")).to_have_value("10")
    wisdom = int(field(page, "Wisdom").input_value())
    pip = create(page, table)
    assert (pip["con"], pip["str"], pip["wis"]) == (14, 10, wisdom)


def test_vers_is_bought_within_a_budget(table, visit):
    page = begin(visit, table, "vers", "phone")
    field(page, "Budget").fill("2")
    for _ in range(3):
        press(page, "Raise Logic")
    expect(page.locator("#problems")).to_contain_text("1 too many")
    expect(value(page, "logic.tn")).to_have_text("9")
    press(page, "Create")
    expect(page.locator("#toasts")).to_contain_text("Pip cannot be made")
    press(page, "Lower Charisma")
    expect(page.locator("#budget")).to_have_text("2 of 2 spent")
    assert create(page, table)["charisma"] == -1


def test_bonus_stats_takes_an_array(table, visit):
    page = begin(visit, table, "bonus-stats")
    field(page, "Strength").fill("3")
    expect(page.locator("#score-str-about")).to_have_text("The next rank costs 3")
    page.get_by_role("radio", name="Array").check()
    page.get_by_role("combobox", name="Array").select_option("specialist")
    expect(value(page, "str")).to_have_text("+3")
    page.get_by_role("combobox", name="Charisma").select_option("3")
    expect(value(page, "str")).to_have_text("-1")
    assert create(page, table)["cha"] == 3


def test_dnd_5e_is_entered(table, visit):
    page = begin(visit, table, "dnd-5e")
    page.get_by_role("radio", name="Entered").check()
    expect(page.locator("#scores")).to_be_hidden()
    field(page, "Dexterity").fill("18")
    field(page, "Stealth").select_option("expert")
    assert create(page, table)["stealth"] == 8


def test_another_method_forgets_what_it_has_no_field_for(table, visit):
    page = begin(visit, table, "vers")
    page.get_by_role("radio", name="Entered").check()
    page.get_by_text("State of play").click()
    field(page, "Character Points").fill("5")
    expect(value(page, "cp")).to_have_text("5")
    page.get_by_role("radio", name="Points").check()
    expect(page.locator("#scores")).to_be_visible()
    expect(page.locator("#unfinished")).to_be_hidden()
    assert create(page, table)["cp"] == 0


def test_bulletproof_blues_is_built_from_an_invitation(shared, visit):
    shared.campaign.configure("bulletproof-blues", {"budget": 10})
    page = visit(
        shared.server.site.url(links.invite(shared.campaign, "bulletproof-blues")), "phone"
    )
    field(page, "Name").fill("Pip")
    field(page, "Brawn").fill("4")
    expect(page.locator("#budget")).to_have_text("10 of 10 spent")
    expect(page.get_by_label("Budget")).to_have_count(0)
    expect(page.get_by_role("radio")).to_have_count(0)
    assert create(page, shared)["endurance"] == 5
    assert [link.role for link in links.links(shared.campaign)] == ["gm", "invitation", "player"]


def test_the_draft_and_its_moves_outlast_a_reload_and_another_option(table, visit):
    page = begin(visit, table, "bean-me")
    field(page, "Constitution").fill("10")
    field(page, "Strength").fill("10")
    page.get_by_label("Leeching").check()
    field(page, "Target").select_option("Strength")
    press(page, "Leech")
    expect(page.locator("#move-leech")).to_contain_text("Amount is needed.")
    field(page, "Amount").fill("2")
    press(page, "Leech")
    expect(page.locator("#locked")).to_be_visible()
    page.get_by_label("Rearranging").check()
    expect(page.locator("#move-swap")).to_be_visible()
    wisdom = int(field(page, "Wisdom").input_value())
    follow(page, "Bean Me! Core")
    page.go_back()
    page.reload()
    expect(field(page, "Strength")).to_have_value("12")
    pip = create(page, table)
    assert (pip["con"], pip["str"], pip["wis"]) == (8, 12, wisdom)
    page.goto(f"{table.address}/new/bean-me")
    expect(field(page, "Name")).to_have_value("")


def test_a_move_waits_for_the_budget_to_be_spent(table, visit):
    page = begin(visit, table, "bean-me")
    page.get_by_role("radio", name="Points").check()
    page.get_by_label("Leeching").check()
    expect(page.locator("#move-leech")).to_contain_text("Finish the scores first")
    expect(page.get_by_role("button", name="Leech", exact=True)).to_be_disabled()


def test_choosing_a_skill_keeps_the_arranged_array(table, visit):
    page = begin(visit, table, "dnd-5e")
    page.get_by_role("radio", name="array").check()
    page.get_by_role("combobox", name="Dexterity", exact=True).select_option("15")
    field(page, "Stealth").select_option("expert")
    expect(value(page, "stealth")).to_contain_text("+6")
    assert create(page, table)["dex"] == 15


def add_kind(table, name):
    file = Path(__file__).parents[3] / "examples/kinds" / f"{name}.toml"
    table.gm.post("/api/games", params={"name": file.name}, content=file.read_bytes())


def test_two_arrays_and_a_playbook(table, visit):
    add_kind(table, "playbooks")
    page = begin(visit, table, "playbooks")
    page.get_by_role("combobox", name="Towns").select_option("1")
    page.get_by_role("radio", name="Bulwark").check()
    expect(page.locator("#list-moves")).to_contain_text("Last wall")
    expect(page.locator("#problems")).to_have_text("Moves left to choose: 1.")
    pip = create(page, table)
    assert [pip[key] for key in ("cool", "hard", "sharp", "caravan", "towns")] == [2, 1, -1, 0, 1]


def test_rolled_money_and_a_rolled_text(table, visit):
    add_kind(table, "random-tables")
    page = begin(visit, table, "random-tables", "phone")
    field(page, "Size").fill("40")
    expect(page.locator("#score-stamina-about")).to_contain_text("+ 10")
    shown = {key: field(page, key.title()).input_value() for key in ("stamina", "silver", "trade")}
    pip = create(page, table)
    assert shown == {key: str(pip[key]) for key in shown}


def test_a_gm_rolls_on_a_table_with_no_character(table, visit):
    add_kind(table, "random-tables")
    page = visit(f"{table.address}/games/random-tables", "phone")
    press(page, "Roll on Gems")
    expect(page.locator("#tables .verdict b")).to_have_text(re.compile("^(garnet|black pearl)$"))
    follow(page, "Odds of Gems")
    expect(page.locator("#odds")).to_contain_text("75")


def test_a_failed_preview_leaves_no_stale_budget(table, visit):
    page = begin(visit, table, "bonus-stats")
    page.route("**/api/drafts", lambda route: route.abort())
    press(page, "Raise Strength")
    expect(page.locator("#problems")).to_contain_text("The server did not answer")
    expect(page.locator("#budget")).to_have_count(0)
    page.unroute("**/api/drafts")
    press(page, "Raise Strength")
    expect(page.locator("#budget")).to_contain_text("of 12 spent")


def test_typed_scores_outlast_a_switch_of_method(table, visit):
    page = begin(visit, table, "dnd-5e")
    field(page, "Strength").fill("15")
    page.get_by_role("radio", name="Entered").check()
    expect(page.locator("#scores")).to_be_hidden()
    expect(field(page, "Strength")).to_have_value("15")
    field(page, "Dexterity").fill("14")
    page.get_by_role("radio", name="Array").check()
    expect(page.get_by_role("combobox", name="Strength", exact=True)).to_be_visible()
    expect(page.locator("#unfinished")).to_be_hidden()
    page.get_by_role("radio", name="Entered").check()
    expect(page.locator("#scores")).to_be_hidden()
    page.get_by_role("radio", name="Points").check()
    expect(page.locator("#budget")).to_have_text("16 of 27 spent")
    pip = create(page, table)
    assert (pip["str"], pip["dex"]) == (15, 14)


def test_an_untouched_draft_keeps_its_rolls_through_a_reload(table, visit):
    page = visit(f"{table.address}/new/bean-me")
    page.wait_for_function("() => sessionStorage.length")
    rolls = page.locator("#scores small").all_inner_texts()
    page.reload()
    expect(page.locator("#scores small")).to_have_text(rolls)
