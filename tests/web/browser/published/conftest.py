"""Here `table` is a published site, under a path of its host, and `visit` opens a tab on it."""

from contextlib import closing

import pytest

import statwright as sw
from tests.web.browser.conftest import SIZES, new_context, new_page
from tests.web.browser.published.hosting import Framed, Host, PublishedTable


@pytest.fixture(scope="session")
def plain_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    sw.Campaign(folder / "none.campaign").publish(folder / "site")
    return folder / "site"


@pytest.fixture
def host(tmp_path, plain_site):
    (folder := tmp_path / "host").mkdir()
    (folder / "our games").symlink_to(plain_site)
    with closing(Host(folder)) as serving:
        serving.url = f"{serving.origin}/our%20games/"
        yield serving


@pytest.fixture
def service_workers():
    """Filling the cache for offline play takes a while, so only its own tests do."""
    return "block"


@pytest.fixture
def context(browser, service_workers):
    with closing(new_context(browser, has_touch=True, service_workers=service_workers)) as opened:
        yield opened


@pytest.fixture
def table(host, context, tmp_path):
    return PublishedTable(host.url, tmp_path / "copy.campaign", context.new_page())


@pytest.fixture
def visit(context, faults):
    def open_tab(url, size="desk"):
        page = Framed(new_page(context, faults))
        page.set_viewport_size(SIZES[size])
        page.goto(url)
        return page

    return open_tab
