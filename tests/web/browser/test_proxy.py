import pytest
from playwright.sync_api import expect

from tests.web.browser.steps import field, finish, open_dialog, press


@pytest.mark.nginx
def test_the_gm_and_a_far_player_play_through_the_proxy(proxied, visit):
    campaign = proxied.campaign
    campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    gm = visit(proxied.server.url)
    gm.goto(f"{proxied.server.site.address}/sharing")
    press(gm, "Share Ada")
    player = visit(field(gm, "Link").input_value(), "phone")
    assert player.url.startswith("https://table.test:")
    campaign.rename("Ada", "Ida")
    for page in (gm, player):
        expect(page.locator("main")).to_contain_text("Ida")

    notes = open_dialog(player, "Write notes")
    notes.get_by_role("textbox").fill("Far away.")
    finish(notes, "Save")
    assert "Far away." in proxied.gm.get("/api/characters/Ida").text

    proxied.serving.close()
    expect(player.locator("#offline")).to_be_visible()
    press(player, "Write notes")
    expect(player.locator(".toast").last).to_contain_text("The server did not answer.")
