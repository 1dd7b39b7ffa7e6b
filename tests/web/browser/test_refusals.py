"""A slip is shown beside its field, and leaves the form as it was."""

import os

from playwright.sync_api import expect

from tests.web.browser.steps import answer, field, open_dialog, press, question, settle


def refusal(within, label):
    return field(within, label).locator("xpath=..").get_by_role("alert")


def test_a_refusal_sits_beside_its_field_in_its_label(sheet):
    dialog = open_dialog(sheet, "Damage")
    field(dialog, "Amount").fill("-3")
    press(dialog, "Damage")
    expect(refusal(dialog, "Amount")).to_contain_text("Amount must be at least 0")
    press(dialog, "Close")
    dialog = open_dialog(sheet, "More")
    press(dialog, "Make copies")
    field(dialog, "How many").fill("2.5")
    press(dialog, "Copy")
    expect(refusal(dialog, "How many")).to_have_text("How many must be a whole number.")
    field(dialog, "How many").fill("2")
    expect(dialog.get_by_role("alert")).to_have_count(0)


def test_a_file_that_was_mended_is_asked_for_again(table, visit, tmp_path):
    page, file = visit(f"{table.address}/files"), tmp_path / "party.csv"
    file.write_text("name,logic\nAda,1\n")
    field(page, "File").set_input_files(file)
    press(page, "Import")
    expect(page.locator("#import")).to_contain_text("fill in “Ruleset”")
    file.write_text("name,logic,ruleset\nAda,1,vers\n")
    os.utime(file, (1, 1))
    press(page, "Import")
    expect(page.locator("#import")).to_contain_text("Choose it again.")
    field(page, "File").set_input_files(file)
    press(page, "Import")
    expect(page.get_by_role("link", name="See the roster")).to_be_visible()


def test_optimizing_again_after_a_save_gives_the_results(table, visit):
    table.campaign.configure("vers", {"budget": 2})
    page = visit(f"{table.address}/games/vers/optimize")
    page.get_by_text("Save a build").click()
    field(page, "Save as").fill("Tank")
    for goal in ("stamina", "logic"):
        field(page, "Goal").fill(goal)
        press(page, "Find the best")
        expect(page.locator(".verdict code")).to_have_text(goal)
    assert table.campaign.roster().total == 1


def test_an_invitation_with_no_budget_asks_for_one(shared, visit):
    page = visit(shared.server.url)
    page.goto(f"{shared.address}/sharing")
    field(page, "Game").select_option("bulletproof-blues")
    press(page, "Make an invitation")
    field(question(page), "Budget").fill("30")
    answer(page, "Set it and invite")
    expect(field(page.get_by_role("dialog"), "Link")).to_be_visible()
    assert shared.campaign.settings("bulletproof-blues").values == {"budget": "30"}


def test_a_bad_initiative_is_refused_on_its_own_row(table, visit):
    table.armory("Ada", "Bo")
    dialog = open_dialog(visit(table.address), "Start a fight")
    field(dialog, "Bo").fill("first")
    press(dialog, "Start the fight")
    expect(dialog.locator("li:has(.refusal) > label[for]")).to_have_text("Bo")


def test_a_formulas_fault_is_said_once_and_without_its_column(sheet):
    dialog = open_dialog(sheet, "Damage")
    field(dialog, "Amount").fill("zzz")
    press(dialog, "Damage")
    expect(refusal(dialog, "Amount")).to_have_text("There is no value called 'zzz'.")
    expect(dialog.get_by_role("alert")).to_have_count(1)


def test_the_builder_refuses_a_name_beside_it(table, visit):
    table.campaign.new("bean-me", "Ada")
    page = visit(f"{table.address}/new/bean-me")
    press(page, "Create")
    expect(refusal(page, "Name")).to_contain_text("must have 1 to")
    field(page, "Name").fill("ada")
    press(page, "Create")
    settle(page)
    expect(refusal(page, "Name")).to_have_text("There is already a character called Ada.")
    expect(field(page, "Name")).to_be_focused()
    expect(page.locator(".toast")).to_have_count(0)


def test_a_name_in_use_is_refused_beside_its_field(table, sheet):
    table.campaign.new("vers", "Bo")
    dialog = open_dialog(sheet, "More")
    press(dialog, "Rename")
    field(dialog, "Name").fill("bo")
    press(dialog, "Rename")
    expect(dialog.get_by_role("button", name="Rename")).not_to_have_attribute("aria-busy", "true")
    sheet.wait_for_load_state("networkidle")
    expect(refusal(dialog, "Name")).to_contain_text("Bo")
