from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.web.browser.steps import field, finish, follow, open_dialog, press


def test_other_pages_wait_while_the_gm_is_in_another_campaign(shared, visit, tmp_path):
    campaign = shared.campaign
    campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    campaign.backup(backup := tmp_path / "Saturday.bak")
    player = visit(shared.server.site.url(links.player_link(campaign, "Ada")), "phone")
    stale = visit(shared.server.url)
    follow(stale, "Ada")
    notes = open_dialog(stale, "Write notes")
    notes.get_by_role("textbox").fill("Owes a favor.")

    gm = visit(shared.server.url)
    follow(gm, "Campaign: table")
    field(gm, "Name").fill("Friday")
    press(gm, "Make it")
    dialog = open_dialog(gm, "Rename or delete Friday")
    field(dialog, "Name").fill("Salt Marsh")
    finish(dialog, "Rename")
    expect(gm.get_by_role("button", name="Open Salt Marsh")).to_be_visible()
    field(gm, "Backup").set_input_files(backup)
    press(gm, "Add as a new campaign")
    expect(gm.locator("#restore")).to_contain_text("Saturday is among your campaigns.")
    press(gm, "Open Saturday")
    follow(gm, "Campaign: Saturday")
    dialog = open_dialog(gm, "Rename or delete Salt Marsh")
    dialog.get_by_text("Delete this campaign").click()
    finish(dialog, "Delete Salt Marsh")
    expect(gm.get_by_role("button", name="Open Salt Marsh")).to_be_hidden()

    expect(player.locator("#switched")).to_be_visible()
    press(notes, "Save")
    expect(notes).to_contain_text("Another campaign is open now, so nothing was changed.")
    assert "Owes" not in shared.gm.get("/api/characters/Ada").text

    press(gm, "Open table")
    expect(player.locator("#switched")).to_be_hidden()
    finish(notes, "Save")
    expect(player.locator("main")).to_contain_text("Owes a favor.")
