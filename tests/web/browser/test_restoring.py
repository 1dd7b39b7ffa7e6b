import pytest
from playwright.sync_api import expect

from tests.web.browser.steps import answer, press


@pytest.mark.parametrize("damaged", [False, True])
def test_the_gm_restores_a_backup_and_stays_in(shared, visit, tmp_path, damaged):
    campaign = shared.campaign
    campaign.new("vers", "Ada")
    campaign.backup(backup := tmp_path / "friday.campaign")
    campaign.new("vers", "Bo")
    page = visit(shared.server.url)
    if damaged:
        campaign.path.write_bytes(campaign.path.read_bytes()[:9000])
    page.goto(f"{shared.address}/files")
    expect(page.locator("main")).to_contain_text("is damaged" if damaged else "Download a backup")
    page.get_by_label("Backup", exact=True).set_input_files(backup)
    press(page, "Restore")
    answer(page, "Restore it")
    expect(page.get_by_text("Restored friday.campaign, with 1 character.")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Download a backup")
    assert [row.name for row in campaign.roster().rows] == ["Ada"]
