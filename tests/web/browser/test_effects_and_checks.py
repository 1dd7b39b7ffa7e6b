"""The dialogs for effects, trackers, gifts, rests, entries' actions and checks that read dice."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.steps import field, finish, open_dialog, press, value


@pytest.fixture
def page(table, visit):
    table.armory("Ada", "Bo").start_fight([("Ada", 2), ("Bo", 1)])
    return visit(f"{table.address}/characters/{table.id('Ada')}")


def test_ready_made_effects_take_a_duration_and_a_value(table, page):
    dialog = open_dialog(page, "Add an effect")
    field(dialog, "Rounds").fill("4")
    finish(dialog, "Blessed")
    field(open_dialog(page, "Add an effect"), "Until the end of").select_option("Bo's next turn")
    finish(dialog, "Prone")
    press(open_dialog(page, "Add an effect"), "Shaken…")
    field(dialog, "Value").fill("3")
    finish(dialog, "Add the effect")
    blessed, prone, shaken = table.campaign["Ada"].record.effects
    assert (blessed.rounds, prone.until.name, shaken.value) == (4, "Bo", 3)
    expect(page.locator("#effects")).to_contain_text("Shaken 3")


def test_an_effect_of_ones_own_is_refused_beside_the_row_at_fault(table, page):
    dialog = open_dialog(page, "Add an effect")
    field(dialog, "Name").fill("Burning")
    field(dialog, "Value to change").select_option(label="Strike")
    field(dialog, "Change by").fill("-1d4")
    press(dialog, "Add another")
    second = dialog.locator("[data-pair]").last
    second.locator("select").select_option(label="Defense")
    second.locator("input").fill("lots")
    dialog.get_by_text("More terms").click()
    field(dialog, "Amount each turn").fill("1d")
    dialog.get_by_role("checkbox", name="Prone").check()
    press(dialog, "Add the effect")
    expect(dialog.locator("[data-deed] .refusal")).to_be_visible()
    field(dialog, "Amount each turn").fill("2")
    press(dialog, "Add the effect")
    expect(second.locator(".refusal")).to_contain_text("lots")
    second.locator("input").fill("-1")
    finish(dialog, "Add the effect")
    changes = table.campaign["Ada"].record.effects[0].changes
    assert changes == {"checks.strike": "-1d4", "defense": -1, "prone": 1}
    table.campaign.next_turn()
    table.campaign.next_turn()
    expect(value(page, "hp")).to_have_text("9")


def test_a_tracker_is_refilled_by_a_groups_rest(table, page):
    dialog = open_dialog(page, "New tracker")
    for label, typed in {"Name": "3 wishes", "Value": "0", "Max": "3"}.items():
        field(dialog, label).fill(typed)
    field(dialog, "Refilled by").select_option(label="Rest: night")
    press(dialog, "Start tracking")
    expect(field(dialog, "Name")).to_have_attribute("aria-invalid", "true")
    field(dialog, "Name").fill("Wishes")
    finish(dialog, "Start tracking")
    table.campaign.group("party", ["Ada", "Bo"])
    page.goto(f"{table.address}/?group=party")
    finish(open_dialog(page, "Rest the group"), "Rest")
    assert table.campaign["Ada"]["wishes"] == 3


def test_an_item_is_used_with_its_odds_shown_and_the_rest_given_away(table, page):
    table.campaign.add("Ada", "gear", "Salve", {"quantity": 3})
    table.campaign.do("Ada", "damage", {"amount": 6})
    press(page.get_by_role("group", name="Use"), "Salve")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Regains 2.5 on average (1 to 4)")
    finish(dialog, "Apply")
    press(open_dialog(page, "Change Salve"), "Give")
    field(dialog, "To").fill("Bo")
    finish(dialog, "Give")
    assert [table.campaign[each].evaluate("gear.salve.quantity") for each in ("Ada", "Bo")] == [
        1,
        1,
    ]


def test_faces_are_typed_and_the_roll_is_pushed(table, page):
    dialog = open_dialog(page, "Venture")
    expect(dialog.get_by_role("group", name="Ones")).to_contain_text("57.87%")
    expect(dialog.locator(".grades")).to_contain_text("7.41% Triumph")
    dialog.get_by_text("Dice rolled at the table").click()
    field(dialog, "Base").fill("1, 1, 6")
    press(dialog, "Roll")
    expect(dialog.locator(".faces b")).to_have_text(["1", "1", "6"])
    press(dialog, "Push")
    expect(dialog).to_contain_text("11 → 9")
    expect(dialog.get_by_role("button", name="Push")).to_have_count(0)


def test_the_sheet_offers_a_follow_up_that_asks_for_something(table, page):
    table.campaign.check("Ada", "venture", {"base": "2,3,4"})
    dialog = open_dialog(page, "Gamble…")
    field(dialog, "Keep").fill("2")
    press(dialog, "Gamble")
    expect(dialog.locator(".faces b")).to_have_text(["2", "3", "4"])


def test_symbols_are_typed_and_read_and_a_roll_can_be_secret(table, page):
    dialog = open_dialog(page, "Omen")
    dialog.get_by_text("Dice rolled at the table").click()
    field(dialog, "Cast").fill("hit, doom")
    expect(dialog.locator(".refusal")).to_contain_text("no face 'doom'")
    field(dialog, "Cast").fill("blank, luck + hit")
    press(dialog, "Roll in secret")
    expect(dialog.locator(".faces b")).to_have_text(["blank", "hit + luck"])
    assert table.campaign.log("Ada", 1)[0].secret


def test_optimize_shows_its_results_beside_a_name_that_is_taken(table, page):
    page.goto(f"{table.address}/games/armory/optimize")
    field(page, "Goal").fill("defense")
    page.get_by_text("Save a build").click()
    field(page, "Save as").fill("Bo")
    press(page, "Find the best")
    expect(page.locator(".refusal")).to_contain_text("already a character called Bo")
    expect(page.locator(".verdict .huge")).to_have_text("12")
    assert table.campaign.roster().total == 2
