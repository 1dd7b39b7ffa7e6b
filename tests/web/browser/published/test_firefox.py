import pytest
from playwright.sync_api import expect

from tests.web.browser import test_firefox
from tests.web.browser.steps import press

pytestmark = [pytest.mark.firefox, pytest.mark.npm]

test_the_main_path = test_firefox.test_an_empty_campaign_leads_to_a_fight_that_a_second_page_follows


@pytest.mark.parametrize("service_workers", ["allow"])
def test_a_fight_is_forecast_offline(host, visit):
    (page := visit(host.url)).wait_until_kept()
    host.close()
    page.reload()
    press(page, "Add the sample party and play")
    expect(page.locator("#outlook")).to_contain_text("give or take", timeout=120_000)
