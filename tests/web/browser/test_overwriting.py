"""Nothing is replaced in silence, and one intent is one change."""

from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.web.browser.steps import (
    answer,
    field,
    finish,
    open_dialog,
    press,
    question,
    settle,
    value,
)


def tap_twice(button):
    """As a thumb does: on the same spot, whatever is there by then."""
    page = button.page
    expect(button).to_be_visible()
    settle(page)
    box = button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    # The page's timers are slowed, so that a slow machine cannot part the taps.
    page.evaluate(
        "() => { window.later = setTimeout; window.setTimeout = (f, t) => later(f, t * 4) }"
    )
    page.touchscreen.tap(*spot)
    page.wait_for_timeout(250)
    page.touchscreen.tap(*spot)
    page.evaluate("() => { window.setTimeout = later }")
    settle(page)


def test_two_taps_are_one_action(table, visit):
    campaign = table.campaign
    for name in "ABC":
        campaign.new("bean-me", name, {"con": 13, "level": 5}, "entered")
    campaign.start_fight([("A", 3), ("B", 2), ("C", 1)])
    page = visit(f"{table.address}/tracker", "phone")
    tap_twice(page.get_by_role("button", name="Next turn"))
    assert campaign.fight().turn == "B"

    page.goto(f"{table.address}/characters/{table.id('A')}")
    tap_twice(page.locator("#dock").get_by_role("button", name="Damage"))
    assert campaign.get("A")["hp"] == 37
    tap_twice(page.get_by_role("button", name="19", exact=True))
    expect(value(page, "hp")).to_have_text("18")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert not any(step.undone for step in campaign.history())


def test_adding_what_is_there_shows_it_and_asks(table, sheet):
    dialog = open_dialog(sheet, "Add to Gear")
    field(dialog, "Name").fill("arrows")
    table.campaign.add("Ada", "gear", "Arrows", {"quantity": 20})
    press(dialog, "Add")
    expect(question(sheet)).to_contain_text("Quantity 20")
    answer(sheet, "Keep it")
    expect(field(dialog, "Name")).to_have_value("arrows")
    press(dialog, "Add")
    expect(question(sheet)).to_be_visible()
    table.campaign.add("Ada", "gear", "Arrows", {"quantity": 30})
    answer(sheet, "Replace it")
    expect(question(sheet)).to_contain_text("Quantity 30")
    answer(sheet, "Replace it")
    expect(sheet.locator("#list-gear")).to_contain_text("arrows Quantity 1")


def test_a_stale_tracker_form_loses_nothing(table, sheet):
    table.campaign.track("Ada", "Gold", {"value": 100})
    dialog = open_dialog(sheet, "Change Gold")
    field(dialog, "Value").fill("90")
    table.campaign.track("Ada", "Gold", {"gain": 50})
    press(dialog, "Change")
    expect(dialog).to_contain_text("replaces this newer value of Value: 150")
    table.campaign.untrack("Ada", "Gold")
    press(dialog, "Change")
    expect(dialog).to_contain_text("Ada no longer has Gold.")
    assert "gold" not in table.campaign.get("Ada")


def test_escape_asks_before_it_loses_notes(sheet):
    dialog = open_dialog(sheet, "Write notes")
    field(dialog, "Notes").fill("The butler did it")
    for _ in range(3):
        sheet.keyboard.press("Escape")
        expect(question(sheet)).to_be_visible()
        sheet.keyboard.press("Escape")
        expect(question(sheet)).to_be_hidden()
    expect(field(dialog, "Notes")).to_have_value("The butler did it")
    press(dialog, "Close")
    answer(sheet, "Discard it")
    expect(dialog).to_be_hidden()


def test_effect_rows_on_one_value_add_up(sheet):
    dialog = open_dialog(sheet, "Add an effect")
    field(dialog, "Name").fill("Vigor")
    for row, amount in enumerate(["+2", "-1", "level"]):
        dialog.get_by_label("Change by").nth(row).fill(amount)
        press(dialog, "Add another")
    finish(dialog, "Add the effect")
    expect(value(sheet, "con")).to_have_text("19")


def test_an_invited_player_whose_reply_is_lost_gets_their_sheet(shared, visit):
    page = visit(shared.server.site.url(links.invite(shared.campaign, "bean-me")), "phone")
    page.route("**/api/characters", lambda route: route.fetch())
    field(page, "Name").fill("Pip")
    press(page, "Create")
    expect(page.get_by_role("heading", level=1)).to_have_text("Pip")


def test_eight_windows_all_work(table, sheet):
    windows = [sheet, *(sheet.context.new_page() for _ in range(7))]
    for window in windows[1:]:
        window.goto(sheet.url)
    finish(open_dialog(windows[-1], "Damage"), "7")
    for window in windows:
        expect(value(window, "hp")).to_have_text("30")
    for window in windows[:-1]:
        window.close()
    table.campaign.do("Ada", "damage", {"amount": 1})
    expect(value(windows[-1], "hp")).to_have_text("29")
    expect(windows[-1].locator("#offline")).to_be_hidden()


def test_a_heal_whose_reply_is_lost_is_not_repeated(table, sheet):
    table.campaign.do("Ada", "damage", {"amount": 20})
    dialog = open_dialog(sheet, "Heal")
    sheet.route("**/api/do", lambda route: route.fetch() and route.abort(), times=1)
    press(dialog, "5")
    expect(dialog).to_contain_text("The server did not answer")
    finish(dialog, "5")
    assert table.campaign.get("Ada")["hp"] == 22


def test_a_pile_that_has_changed_is_not_dropped_and_a_typed_effect_outlasts_that(table, sheet):
    table.campaign.add("Ada", "gear", "Gem", {"effect.dr": 1})
    dialog = open_dialog(sheet, "Change Gem")
    field(dialog, "Change by").fill("+2")
    field(dialog, "Effect on Damage Reduction").fill("3")
    table.campaign.add("Ada", "gear", "Gem", {"quantity": 10, "effect.con": 1})
    press(dialog, "Drop it")
    expect(dialog).to_contain_text("Ada has changed since you looked")
    expect(field(dialog, "Quantity")).to_have_value("10")
    expect(field(dialog, "Change by")).to_have_value("+2")
    expect(field(dialog, "Effect on Damage Reduction")).to_have_value("3")
    finish(dialog, "Drop it")
    assert not table.campaign["Ada"].record.entries
