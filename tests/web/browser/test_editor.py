"""Writing a game in the browser."""

from playwright.sync_api import expect

from tests.web.browser.steps import answer, follow, press, question, value


def append(page, text):
    page.get_by_role("textbox", name="Rules").press("Control+End")
    page.keyboard.type(text)


def test_a_game_is_written_stored_and_revised(table, visit):
    page = visit(f"{table.address}/games")
    follow(page, "Start with a small game")
    expect(page.locator("#marks")).to_contain_text("Every example passes.")
    append(page, '[values.luck] # 🎲\nformula = "2 * witz')
    expect(page.locator("#marks")).to_contain_text("Close the quotes")
    page.keyboard.type('"')
    expect(page.locator(".cm-lintRange-error")).to_have_text("witz")
    page.get_by_role("button", name="Did you mean 'wits'?").click()
    page.keyboard.type("might")
    expect(value(page, "luck")).to_have_text("6")

    page.goto(f"{table.address}/games")
    follow(page, "Go on with My game")
    expect(value(page, "luck")).to_have_text("6")
    page.get_by_label("A new character").check()
    expect(value(page, "luck")).to_have_text("2")
    press(page, "Store it")
    expect(page.locator("#store")).to_contain_text("is stored as a new game")
    table.campaign.new("my-game", "Ada", {"might": 4})

    append(page, '\nwhen = "might < 4"')
    press(page, "Store it")
    expect(question(page)).to_contain_text("values.luck.when")
    expect(question(page)).to_contain_text("Ada")
    answer(page, "Replace it")
    expect(page.locator("#store")).to_contain_text("in place of the old version")
    assert "luck" not in table.campaign.get("Ada")


def test_two_windows_share_a_draft_until_it_is_started_again(table, visit):
    page = visit(f"{table.address}/editor?extends=vers")
    other = page.context.new_page()
    other.goto(page.url)
    append(page, "[inputs.fame]\ndefault = 7")
    expect(value(other, "fame")).to_have_text("7")
    with page.expect_download() as download:
        press(page, "Download the rules")
    assert download.value.suggested_filename == "vers-house-rules.toml"
    assert download.value.path().read_text().endswith("default = 7")

    press(page, "Start again")
    answer(page, "Discard it")
    expect(value(other, "fame")).to_have_count(0)
    page.goto(f"{table.address}/games")
    expect(page.locator("#drafts")).to_be_hidden()
