"""From somebody's spreadsheet to six goblins in the fight."""

import io
import threading

from playwright.sync_api import expect
from xlsxwriter import Workbook

from statwright.documents.roster import reader
from tests.documents.test_stat_blocks import BODY_2024, HEAD_2024
from tests.web.browser.steps import field, finish, follow, open_dialog, press, value

MONSTERS = b"Monster,Armour,HP,Race,Str\nGoblin,15,7,goblinoid,8\n<b>Ogre</b>,11,59,giant,19\n"


def choose(page, data, name="m.csv"):
    field(page, "File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    field(page, "Game").select_option("dnd-5e")


def test_columns_are_matched_by_eye_and_creatures_join_the_fight(table, visit):
    campaign = table.campaign
    campaign.new("dnd-5e", "Ada")
    campaign.start_fight(["Ada"])
    page = visit(f"{table.address}/files?bestiary=true")
    choose(page, MONSTERS)
    expect(page.locator("#columns")).to_contain_text("Is this Species?")
    for heading, label in {"Monster": "Name", "Armour": "Armor Class", "Str": "Leave out"}.items():
        field(page, heading).select_option(label=label)
    press(page, "Import")
    expect(page.locator("#import")).to_contain_text("Added: Goblin, <b>Ogre</b>.")

    page.goto(f"{table.address}/tracker")
    follow(page, "Bestiary")
    field(page, "Search by name").fill("gob")
    expect(page.locator(".creature")).to_have_count(6)
    expect(page.locator(".creature .name").first).to_have_text("Goblin")
    field(page, "How many of Goblin").fill("6")
    press(page, "Add Goblin")
    expect(page.locator("#fight")).to_contain_text("Goblin 6")
    assert [campaign["Goblin 6"][key] for key in ("ac", "hp.max", "str")] == [15, 7, 10]
    campaign.undo()
    assert [row.name for row in campaign.roster().rows] == ["Ada"]


def test_a_pasted_stat_block_is_previewed_and_then_shown_on_its_turn(table, visit):
    page = visit(f"{table.address}/files")
    field(page, "Or paste stat blocks").fill(HEAD_2024 + BODY_2024)
    field(page, "Game").select_option("dnd-5e")
    press(page, "Show what would happen")
    expect(page.locator("#import")).to_contain_text("Mud Breath: DC 14 Dexterity save, 30 ft line")
    expect(page.locator("#import")).to_contain_text("Not understood in Bog Stink")
    press(page, "Import")
    expect(page.locator("#import")).to_contain_text("Added: Mire Drake.")
    table.campaign.start_fight(["Mire Drake"])
    page.goto(f"{table.address}/tracker")
    expect(page.locator("#stat-block")).to_contain_text("action, recharge 5-6")
    expect(page.locator("#stat-block mark")).to_contain_text("forgets their own name")


def test_the_sheet_and_header_are_chosen_and_bad_rows_skipped(table, visit):
    rats = [["Pest", "Str"], ["Mouse", 1], ["Pest", "Str", "Str"], ["Rat", 2, 9], ["Bat", "x", 9]]
    file = io.BytesIO()
    with Workbook(file) as book:
        for name, rows in {"Orcs": [["Monster", "Str"], ["Orc", 16]], "Rats": rats}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    page = visit(f"{table.address}/files")
    choose(page, file.getvalue(), "m.xlsx")
    expect(page.locator("#columns")).to_contain_text("Monster")
    field(page, "Sheet").select_option("Rats")
    expect(page.locator("#columns")).to_contain_text("Pest")
    field(page, "Header row").select_option("3")
    expect(page.locator("#columns")).to_contain_text("Column B has this too")
    field(page, "Pest").select_option(label="Name")
    page.locator("#column_C").select_option(label="Dexterity")
    press(page, "Import")
    expect(page.locator("#import")).to_contain_text("To take the other 1, tick “Skip bad rows”")
    field(page, "Skip bad rows").check()
    press(page, "Import")
    expect(page.locator("#import")).to_contain_text("Left out:Row 5, column B (Str)")
    assert [table.campaign["Rat"][key] for key in ("str", "dex")] == [2, 9]


def test_a_long_import_shows_how_far_it_is(table, visit, monkeypatch):
    seen, read = threading.Event(), reader.RosterReader._read

    def slowly(self, row):
        assert row.number == 2 or seen.wait(30)
        read(self, row)

    monkeypatch.setattr(reader.RosterReader, "_read", slowly)
    page = visit(f"{table.address}/files")
    choose(page, b"name,str\nAda,9\nBo,8\n")
    press(page, "Import")
    expect(page.locator("#advance")).to_contain_text("Read 1 of 2")
    seen.set()
    expect(page.locator("#import")).to_contain_text("Added: Ada, Bo.")
    expect(page.locator("#advance")).to_be_hidden()


def test_a_number_is_printed_and_its_owner_kept_as_a_creature(table, visit):
    table.campaign.new("dnd-5e", "Ogre", {"hp.max": 59}, "entered")
    page = visit(f"{table.address}/characters/{table.id('Ogre')}")
    dialog = open_dialog(page, "Edit")
    dialog.get_by_text("Numbers as printed").click()
    field(dialog, "Armor Class").fill("11")
    dialog.locator("[name='values:hp.max']").fill("")
    finish(dialog, "Save")
    assert table.campaign["Ogre"].record.printed == {"ac": 1}
    press(open_dialog(page, "More"), "Keep in the bestiary")
    finish(dialog, "Keep")
    page.goto(f"{table.address}/bestiary")
    follow(page, "Ogre")
    expect(value(page, "ac")).to_have_text("11")
    press(page, "Remove")
    expect(page.locator("main")).to_contain_text("330 creatures")
