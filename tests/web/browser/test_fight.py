"""A fight at the table: the GM's Tracker, the players' phones and a shared screen."""

import io
import re

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.web.browser.steps import field, finish, follow, open_dialog, press, settle, value

HEROES, MOOKS = ["Ace", "Nightjar"], ["Mook 1", "Mook 2"]


def gather(campaign):
    campaign.add_samples()
    campaign.end_fight()
    campaign.rest("@heroes,@mooks")


@pytest.fixture
def tracker(table, visit):
    gather(table.campaign)
    table.campaign.start_fight([("Ace", 14), ("Nightjar", 12)], against=[("Mook 1,Mook 2", 8)])
    return visit(f"{table.address}/tracker")


def tap(within, name, role="button"):
    control = within.get_by_role(role, name=name, exact=True).first
    control.wait_for()
    settle(control.page)
    control.tap()


def attack(page, weapon, target, roll):
    tap(page.locator("#turn-bar"), weapon)
    dialog = page.get_by_role("dialog")
    tap(dialog, target, "radio")
    field(dialog, "Roll").fill(str(roll))
    tap(dialog, "Roll")
    expect(dialog).to_be_hidden()


def scan(gm, button):
    """The link as a camera would read it off the GM's screen."""
    tap(gm, button)
    picture = gm.get_by_role("dialog").locator("svg").screenshot()
    tap(gm.get_by_role("dialog"), "Close")
    return zxingcpp.read_barcode(Image.open(io.BytesIO(picture))).text


def row(page, name):
    return page.locator(".fighter", has=page.get_by_role("link", name=name, exact=True))


def test_a_gm_and_two_players_fight_on_touch_screens(shared, visit):
    campaign = shared.campaign
    gather(campaign)
    gm = visit(shared.server.url, "phone")
    follow(gm, "Sharing")
    ace, nightjar = (visit(scan(gm, f"Share {name}"), "phone") for name in HEROES)
    screen = visit(scan(gm, "Link for a screen"))
    expect(screen.locator("h1")).to_have_text("No fight is under way")

    follow(gm, "Tracker")
    for name in HEROES + MOOKS:
        tap(gm, f"Choose {name}", "checkbox")
    tap(gm, "Start a fight")
    dialog = gm.get_by_role("dialog")
    for name, initiative in zip(HEROES + MOOKS, "9876", strict=True):
        field(dialog, name).fill(initiative)
    tap(dialog, "Mook 2 is hidden", "checkbox")
    tap(dialog, "Start the fight")
    expect(ace.locator("#turn")).to_contain_text("Your turn")
    expect(nightjar.locator("#turn")).to_contain_text("Ace to act")
    expect(screen.locator(".order b")).to_have_text([*HEROES, "Mook 1"])
    expect(nightjar.locator("#turn-bar button")).to_have_count(0)

    # Nightjar's phone sleeps through the start of her turn. Playwright keeps a page from being
    # frozen by its lifecycle, so the debugger stops its scripts and timers instead.
    nightjar.mouse.wheel(0, 1500)
    sleeper = nightjar.context.new_cdp_session(nightjar)
    sleeper.send("Debugger.enable")
    sleeper.send("Debugger.pause")
    attack(ace, "Unarmed", "Mook 1", 2)
    expect(screen.locator("#news")).to_contain_text("Ace missed Mook 1")
    tap(ace, "End turn")
    expect(gm.locator("#turn")).to_contain_text("Nightjar")
    asleep = sleeper.send("DOM.getDocument")["root"]["nodeId"]
    assert "Your turn" not in sleeper.send("DOM.getOuterHTML", {"nodeId": asleep})["outerHTML"]
    sleeper.send("Debugger.disable")
    expect(nightjar.locator("#turn")).to_contain_text("Your turn")
    expect(nightjar.locator("#turn")).to_be_in_viewport()
    expect(nightjar.locator("h1")).not_to_be_in_viewport()
    attack(nightjar, "Sonic blast", "Mook 1", 12)
    expect(row(gm, "Mook 1")).to_contain_text("2/5")
    tap(nightjar, "End turn")

    expect(gm.locator("#turn")).to_contain_text("Mook 1")
    attack(gm, "Pistol", "Nightjar", 12)
    expect(nightjar.locator("#toasts")).to_contain_text("Mook 1 hit Nightjar with Pistol.")
    tap(gm, "Next turn")
    expect(ace.locator("#turn")).to_contain_text("Waiting for the GM")
    for page in (ace, nightjar, screen):
        assert "Mook 2" not in page.content()
    tap(gm, "More for Mook 2")
    tap(dialog, "Place in the fight")
    tap(dialog, "Reveal to the players")
    expect(ace.locator("#turn")).to_contain_text("Mook 2 to act")

    tap(gm, "Players may act on others out of turn", "switch")
    tap(ace, "Heal another")
    tap(ace.get_by_role("dialog"), "Nightjar", "radio")
    field(ace.get_by_role("dialog"), "Amount").fill("3")
    tap(ace.get_by_role("dialog"), "Heal")
    expect(value(nightjar, "endurance")).to_have_text("5")
    for mook in MOOKS:
        attack(ace, "Unarmed", mook, 12)
    expect(gm.locator("#turn")).to_contain_text("Only side 1 is left standing: Ace, Nightjar.")
    expect(ace.locator("#undo")).to_be_disabled()
    tap(gm, "End the fight")
    expect(ace.locator("#turn-bar")).to_have_count(0)


def test_an_attack_is_three_taps_with_its_chance_shown_first(table, tracker):
    expect(row(tracker, "Mook 1")).to_contain_text(re.compile(r"Melee 11\s+Ranged 10\s+Prot 2"))
    expect(tracker.locator("#outlook")).to_contain_text("%")
    rolls = len(table.campaign.log())
    dialog = open_dialog(tracker, "Unarmed")
    field(dialog, "Mook 2").check()
    expect(dialog).to_contain_text("83.33% to hit")
    assert len(table.campaign.log()) == rolls
    finish(dialog, "Roll")
    expect(tracker.locator("#toasts")).to_contain_text(re.compile("(Hits|Misses) Mook 2"))


def test_several_targets_and_a_missing_one(table, tracker):
    dialog = open_dialog(tracker, "Unarmed")
    press(dialog, "Roll")
    expect(dialog.locator(".refusal")).to_be_visible()
    with tracker.expect_response("**/api/do/odds"):
        table.campaign.roll("Ace", "d6")
    settle(tracker)
    expect(dialog.locator(".refusal")).to_have_text("Choose a target.")
    press(dialog, "Several targets")
    for name in MOOKS:
        dialog.get_by_role("checkbox", name=name).check()
    field(dialog, "Roll").fill("12")
    expect(dialog.locator(".prospect")).to_have_count(2)
    finish(dialog, "Roll")
    assert table.campaign.fight().winner == 1
    table.campaign.undo()
    assert not any(each.out for each in table.campaign.fight().members)


def test_the_keyboard_alone_plays_a_fight(table, tracker):
    keys = tracker.keyboard

    def go_to(name, key="Tab"):
        wanted = tracker.get_by_role("button", name=name, exact=True).locator("visible=true").last
        for _ in range(15):
            if wanted.evaluate("button => button === document.activeElement"):
                settle(tracker)
                return keys.press("Enter")
            keys.press(key)
        pytest.fail(f"{name} is out of the keyboard's reach.")

    for turn, (hero, weapon) in enumerate(zip(HEROES, ["Unarmed", "Sonic blast"], strict=True)):
        expect(tracker.locator("#turn")).to_contain_text(hero)
        go_to(weapon, "Shift+Tab" if turn else "Tab")
        expect(tracker.get_by_role("radio").first).to_be_focused()
        for key in ("Space", "Tab", "Tab"):
            keys.press(key)
        settle(tracker)
        keys.type("12\n")
        expect(tracker.get_by_role("dialog")).to_be_hidden()
        go_to("Next turn")
    expect(tracker.locator("#toasts")).to_contain_text("Passed over, as out of the fight: Mook 1.")
    assert [table.campaign.get(name)["endurance"] for name in MOOKS] == [0, 2]


def test_ticks_survive_a_search_and_a_group_and_clear_on_use(table, tracker):
    for name in ("Ace", "Bastion"):
        field(tracker, f"Choose {name}").check()
    field(tracker, "Search by name").fill("mook 3")
    expect(tracker.locator("#benched .name")).to_have_text(["Mook 3"])
    follow(tracker, "mooks")
    field(tracker, "Choose Mook 3").check()
    dialog = open_dialog(tracker, "Act on those ticked")
    expect(dialog).to_contain_text("Ace, Bastion, Mook 3")
    press(dialog, "Damage")
    finish(dialog, "9")
    expect(tracker.locator("#ticked")).to_be_hidden()
    expect(tracker.locator("[data-who]:checked")).to_have_count(0)
    assert table.campaign.history(limit=1)[0].count == 3


def test_the_order_is_rearranged_though_some_have_no_initiative(table, tracker):
    def order():
        return tracker.locator("#fight .name")

    press(tracker, "Mook 2 goes before Mook 1")
    expect(order()).to_have_text([*HEROES, "Mook 2", "Mook 1"])
    table.campaign.new("bean-me", "Idler")
    table.campaign.join_fight("Idler")
    expect(order()).to_have_count(5)
    field(tracker.locator("#fight"), "All").check()
    dialog = open_dialog(tracker, "Place")
    field(dialog, "Idler").fill("")
    field(dialog, "Nightjar").fill("soon")
    press(dialog, "Set the order")
    expect(dialog.locator("li", has_text="Nightjar")).to_contain_text("must be a whole number")
    field(dialog, "Nightjar").fill("-99")
    finish(dialog, "Set the order")
    names = [each.name for each in table.campaign.fight().members if each.name != "Idler"]
    assert names == ["Ace", "Mook 2", "Mook 1", "Nightjar"]
