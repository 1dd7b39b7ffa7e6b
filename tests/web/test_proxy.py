"""Sharing through a TLS proxy, whose requests all come from loopback."""

import ssl
from contextlib import ExitStack, contextmanager

import httpx
import pytest

import statwright as sw
from statwright.service.sharing import links
from statwright.web.origins import public_origin
from statwright.web.server import LOOPBACK, Server
from tests.web.conftest import Table
from tests.web.nginx import free_port, nginx


class ToLoopback(httpx.HTTPTransport):
    """Stands in for the name's record in the DNS."""

    def handle_request(self, request):
        url = request.url.copy_with(host=LOOPBACK)
        named = request.extensions | {"sni_hostname": request.url.host}
        sent = httpx.Request(
            request.method, url, headers=request.headers, stream=request.stream, extensions=named
        )
        return super().handle_request(sent)


@contextmanager
def through_nginx(folder, port, table, bare):
    with nginx(folder, port, table.address, bare=bare):
        transport = ToLoopback(verify=ssl.create_default_context(cafile=folder / "fullchain.pem"))
        address = f"https://table.test:{port}"
        with httpx.Client(base_url=address, transport=transport, timeout=30) as client:
            yield client


@pytest.mark.nginx
@pytest.mark.parametrize("bare", [False, True])
def test_a_far_player_gets_what_their_link_gives_and_no_more(tmp_path, bare):
    origin = f"https://table.test:{(port := free_port())}"
    with ExitStack() as stack:
        table = Table(tmp_path / "table.campaign", stack, True, origin)
        far = stack.enter_context(through_nginx(tmp_path, port, table, bare))
        table.campaign.new("vers", "Ada")
        for headers in ({}, {"host": "localhost"}, {"x-forwarded-for": LOOPBACK}):
            assert far.get("/api/characters", headers=headers).status_code == 401

        url = table.gm.post("/api/characters/Ada/link").json()["url"]
        assert url.startswith(f"{origin}/join/")
        joined = far.get(url)
        assert (joined.headers["location"], joined.headers["set-cookie"][-8:]) == ("/", "; Secure")
        assert far.get("/api/campaigns").status_code == 403
        assert "location" not in far.get("/odds/").headers

        def award(sender):
            body = {"who": "Ada", "action": "award", "params": {"amount": 1}}
            return far.post("/api/do", json=body, headers={"origin": sender}).status_code

        foreign = ["https://elsewhere.test", "https://table.test", "http://table.test", "null"]
        foreign.append(origin.replace("https", "http"))
        assert [award(each) for each in foreign] == [403] * 5
        with far.stream("GET", "/api/events") as stream:
            versions = filter(None, stream.iter_lines())
            first = next(versions)
            assert award(origin) == 200
            assert any(each != first for each in versions)


@pytest.mark.nginx
@pytest.mark.parametrize("bare", [False, True])
def test_a_proxy_that_was_left_running_does_not_reach_an_unshared_campaign(table, tmp_path, bare):
    with through_nginx(tmp_path, free_port(), table, bare) as far:
        for headers in ({}, {"host": "localhost"}):
            assert far.get("/api/characters", headers=headers).status_code == 403


def test_a_tunnels_headers_are_not_the_gms(table):
    for name in ("forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip"):
        assert table.gm.get("/", headers={name: LOOPBACK}).status_code == 403


def test_with_a_url_it_listens_on_loopback_and_to_that_name(tmp_path):
    with ExitStack() as stack:
        table = Table(tmp_path / "table.campaign", stack, True, "https://table.test")
        assert table.server._socket.getsockname()[0] == LOOPBACK
        assert table.server.url == f"https://table.test/join/{links.gm_link(table.campaign).token}"
        assert table.gm.get("/", headers={"host": "elsewhere.test"}).status_code == 403
        assert table.gm.get("/", headers={"origin": table.address}).status_code == 200


def test_a_url_is_written_as_a_browser_would():
    assert public_origin("HTTPS://Table.Test:443/") == "https://table.test"
    assert public_origin("https://würfel.test:8443") == "https://xn--wrfel-kva.test:8443"


def test_a_url_that_could_not_work_is_refused(campaign):
    with pytest.raises(sw.InputError, match="Unshared"):
        Server(campaign, url="https://table.test")
    with pytest.raises(sw.InputError, match="cannot have a path"):
        Server(campaign, share=True, url="https://table.test/dnd")
    unsound = ["", "a.test", "http://a.test", "https://", "https://me@a.test", "https://a..test"]
    for url in (*unsound, "https://a.test:99999", "https://a.test:0", "https://[", "https://a b"):
        with pytest.raises(sw.InputError, match="is not an address such as"):
            Server(campaign, share=True, url=url)
    assert not campaign.path.exists()
