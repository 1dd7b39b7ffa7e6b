import pytest

from tests.web.browser import test_firefox

pytestmark = [pytest.mark.firefox, pytest.mark.npm]

test_the_main_path = test_firefox.test_an_empty_campaign_leads_to_a_fight_that_a_second_page_follows
