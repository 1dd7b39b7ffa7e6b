from playwright.sync_api import expect

from tests.analysis.fights import FIGHTS, characters


def test_the_fair_number_is_tapped_and_what_is_not_played_is_named(table, visit):
    (hero,), (thug, _) = characters(FIGHTS["bulletproof-blues"]())
    table.campaign.keep(hero.edit({"notes": "Heat Vision. It burns."}), thug)
    fair = table.campaign.forecast("A", "B", vary="B").varied.fair
    assert fair > 1
    page = visit(f"{table.address}/forecast?side=A&against=B&vary=B", "phone")
    page.get_by_label("Use the fair number").tap(timeout=60_000)
    expect(page.locator("#picked-against .how-many")).to_have_text(str(fair))
    expect(page.locator(".verdict-line")).to_contain_text(f"{fair} × B", timeout=60_000)
    expect(page.locator("#forecast .note").last).to_have_text("Not played: A's Heat Vision.")

    page.get_by_role("button", name="Start this fight").tap()
    expect(page.locator("#outlook")).to_contain_text("A's Heat Vision", timeout=60_000)
    expect(page.locator("#outlook")).to_contain_text("give or take")


def test_a_proxys_error_page_is_no_forecast(table, visit):
    (hero,), (thug, _) = characters(FIGHTS["bulletproof-blues"]())
    table.campaign.keep(hero, thug)
    page = visit(table.address)
    error = {"status": 502, "content_type": "text/html", "body": "<h1>Bad Gateway</h1>"}
    page.route("**/api/forecast/progress*", lambda route: route.fulfill(**error), times=1)
    page.goto(f"{table.address}/forecast?side=A&against=B")
    expect(page.locator("#forecast")).to_contain_text("The server did not answer.")
    page.get_by_role("button", name="Forecast again").click()
    expect(page.locator(".verdict-line")).to_contain_text("A beats B", timeout=60_000)


def test_a_grid_is_picked_and_survives_a_reload(table, visit):
    (hero,), (thug, _) = characters(FIGHTS["bulletproof-blues"]())
    table.campaign.keep(hero, thug)
    page = visit(f"{table.address}/forecast?side=A&against=B", "phone")
    page.get_by_text("Find the fair fight").tap()
    page.get_by_label("Vary", exact=True).select_option("A")
    page.get_by_label("By", exact=True).select_option("brawn")
    page.get_by_label("Values of A.brawn").fill("3,5,7")
    page.get_by_label("And vary").select_option("B")
    page.get_by_label("Values of B").fill("1..2")
    page.wait_for_url("**values2=1..2*")
    page.reload()
    expect(page.locator(".swept-grid tbody td")).to_have_count(6, timeout=60_000)
    expect(page.locator(".swept-grid .fair")).to_have_count(1)
    page.get_by_label("By", exact=True).select_option("prowess")
    expect(page.get_by_label("Values of A.prowess")).not_to_have_value("3,5,7")


def test_sides_are_picked_a_long_run_is_stopped_and_the_fight_begins(table, visit):
    first, second = characters(FIGHTS["bulletproof-blues"]())
    table.campaign.keep(*first, *second)
    table.campaign.keep_creature("B", "Thug")
    page = visit(f"{table.address}/forecast", "phone")
    page.get_by_label("Add A: side 1").tap()
    page.get_by_label("Search the roster and the bestiary").fill("thu")
    expect(page.get_by_label("Add A: side 1")).to_have_count(0)
    page.get_by_label("Add Thug: side 2").tap()
    for _ in range(4):
        page.get_by_label("One more Thug").tap()
    expect(page.locator(".verdict-line")).to_contain_text("A beats 5 × Thug")

    page.reload()
    page.get_by_text("Tactics and comparisons").tap()
    page.get_by_label("Fights to play").select_option("10000000")
    page.wait_for_url("**fights=10000000*")
    expect(page.locator(".so-far")).to_contain_text("A beats 5 × Thug", timeout=60_000)
    page.get_by_role("button", name="Stop").tap()
    expect(page.locator("#forecast")).to_contain_text("Stopped.")
    expect(page.locator(".so-far")).to_contain_text("give or take")

    page.get_by_role("button", name="Start this fight").tap()
    page.wait_for_url("**/tracker")
    assert sorted(each.side for each in table.campaign.fight().members) == [1, 2, 2, 2, 2, 2]
