"""A real server on loopback for each test, and clients that hold its links."""

from contextlib import ExitStack
from pathlib import Path
from ssl import PROTOCOL_TLS_CLIENT, SSLContext

import httpx
import pytest

import statwright as sw
from statwright.service.sharing import links
from statwright.web.server import LOOPBACK, Server
from tests.web.described import matches_its_schema
from tests.web.nginx import free_port, nginx


class Table:
    """A served campaign. The library's own handle on the file stands in for the command line."""

    def __init__(self, path, stack, share, url=None):
        self.campaign, self._stack = stack.enter_context(sw.Campaign(path)), stack
        host = LOOPBACK if share and not url else None
        self.server = Server(sw.Campaign(path), share=share, host=host, url=url)
        self.address = self.server.address
        self.serving = stack.enter_context(ExitStack())
        self.serving.enter_context(self.server.running())
        self.gm = self.client(links.gm_link(self.campaign) if share else None)

    def client(self, link=None):
        client = httpx.Client(
            base_url=self.address,
            headers={"authorization": f"Bearer {link.token}"} if link else {},
            event_hooks={"response": [matches_its_schema]},
            trust_env=False,
            timeout=30,
            # Nothing here uses TLS, and loading the usual certificates is slow.
            verify=SSLContext(PROTOCOL_TLS_CLIENT),
        )
        return self._stack.enter_context(client)

    def player(self, name):
        return self.client(links.player_link(self.campaign, name))

    def invited(self, ruleset):
        return self.client(links.accept(self.campaign, links.invite(self.campaign, ruleset)))

    def browser(self, link):
        """One that has opened the link, and so holds a cookie."""
        client = self.client()
        client.get(self.server.site.url(link))
        return client

    def armory(self, *names):
        """Store the tests' own game, and make these characters in it."""
        self.campaign.add_game(sw.ruleset(Path(__file__).with_name("armory.toml")))
        for name in names:
            self.campaign.new("armory", name)
        return self.campaign

    def id(self, name):
        return self.campaign.lookup(name).id


@pytest.fixture
def table(tmp_path):
    with ExitStack() as stack:
        yield Table(tmp_path / "table.campaign", stack, share=False)


@pytest.fixture
def shared(tmp_path):
    with ExitStack() as stack:
        yield Table(tmp_path / "table.campaign", stack, share=True)


@pytest.fixture
def proxied(tmp_path):
    """Shared through nginx, set up as the manual says. Its `gm` still comes directly."""
    with ExitStack() as stack:
        port = free_port()
        table = Table(tmp_path / "table.campaign", stack, True, f"https://table.test:{port}")
        stack.enter_context(nginx(tmp_path, port, table.address))
        yield table
