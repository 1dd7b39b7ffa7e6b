"""Who gets an answer at all."""

import socket

import pytest

import statwright as sw
from statwright.service.sharing import links
from statwright.web.app import routers
from statwright.web.middleware import REQUEST_BYTES
from statwright.web.server import LOOPBACK, Server, pick_lan_address


def test_it_listens_on_loopback_unless_shared(table):
    assert table.server._socket.getsockname()[0] == LOOPBACK
    with pytest.raises(sw.InputError, match="stays on loopback"):
        Server(table.campaign, host=LOOPBACK)


def test_a_port_in_use_is_a_clear_fault(table):
    with socket.create_server((LOOPBACK, 0)) as taken, pytest.raises(sw.InputError, match="in use"):
        Server(table.campaign, taken.getsockname()[1])


def test_the_address_to_share_is_the_home_networks():
    assert pick_lan_address(["127.0.0.1", "172.17.0.1", "10.8.0.2", "192.168.1.7"]) == "192.168.1.7"
    with pytest.raises(sw.InputError, match="not on a network"):
        pick_lan_address(["127.0.0.1"])


def test_a_foreign_host_or_origin_is_refused(table):
    foreign = [
        {"host": "elsewhere.example"},
        {"host": "localhost.elsewhere.example"},
        {"host": "localhost@elsewhere.example"},
        {"origin": "http://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
    ]
    for headers in foreign:
        assert table.gm.get("/", headers=headers).status_code == 403, headers
        assert table.gm.post("/api/samples", headers=headers).status_code == 403, headers
    assert table.campaign.sequence() == 0
    assert table.gm.post("/api/samples", headers={"origin": table.address}).status_code == 200


def test_a_link_does_not_excuse_a_foreign_host_or_origin(shared):
    for headers in ({"host": "elsewhere.example"}, {"origin": "http://elsewhere.example"}):
        assert shared.gm.get("/", headers=headers).status_code == 403


def test_a_request_with_no_link_gets_nothing(shared):
    routes = [
        (*route.methods, route.path) for router in routers(sw.Campaign) for route in router.routes
    ]
    routes += [("GET", path) for path in ("/openapi.json", "/join/", "/join/x")]
    stranger, answers = shared.client(), set()
    for method, path in routes:
        for headers in ({}, {"authorization": "Bearer wrong"}, {"cookie": "statwright=gm"}):
            response = stranger.request(method, path, headers=headers)
            answers.add((response.status_code, response.text))
    assert answers == {(401, "This table needs a link that is still in use. Ask the GM for one.")}


def test_a_link_becomes_a_cookie_that_scripts_cannot_read(shared):
    browser = shared.client()
    response = browser.get(shared.server.url)
    assert response.headers["location"] == "/"
    assert "HttpOnly" in response.headers["set-cookie"]
    assert browser.get("/api/characters").status_code == 200


def test_a_revoked_link_stays_revoked_through_undo(shared):
    shared.campaign.new("vers", "Vesna")
    player = shared.player("Vesna")
    shared.campaign.do("Vesna", "award", {"amount": 1})
    link = shared.gm.post("/api/characters/Vesna/link").json()
    assert player.get("/api/characters/Vesna").status_code == 200
    before = shared.campaign.sequence()
    shared.gm.delete(f"/api/links/{link['id']}").raise_for_status()
    assert shared.campaign.sequence() == before + 1
    for reverse in ("undo", "undo", "redo", "redo"):
        shared.gm.post(f"/api/{reverse}").raise_for_status()
        assert player.get("/api/characters/Vesna").status_code == 401
    assert shared.gm.post("/api/characters/Vesna/link").json()["token"] != link["token"]


def test_a_link_does_not_pass_to_a_namesake(shared):
    shared.campaign.new("vers", "Vesna")
    player = shared.player("Vesna")
    shared.campaign.remove("Vesna")
    shared.campaign.new("vers", "Vesna")
    assert player.get("/api/characters/Vesna").status_code == 401


def test_a_revoked_player_is_told_so_and_a_stranger_is_not(shared):
    shared.campaign.new("vers", "Vesna")
    player, page = shared.player("Vesna"), {"accept": "text/html,*/*"}
    shared.gm.delete(f"/api/links/{links.player_link(shared.campaign, 'Vesna').id}")
    assert "<h1>Your link does not work any more</h1>" in player.get("/", headers=page).text
    assert "<h1>You need a link</h1>" in shared.client().get("/", headers=page).text


def test_revoking_the_gms_link_hands_over_a_new_one(shared):
    browser = shared.client()
    browser.get(shared.server.url)
    browser.delete(f"/api/links/{links.gm_link(shared.campaign).id}").raise_for_status()
    assert shared.gm.get("/").status_code == 401
    assert browser.get("/").status_code == 200


def test_the_size_of_a_request_is_bounded(table):
    response = table.gm.post("/api/do", content=b" " * (REQUEST_BYTES + 1))
    assert (response.status_code, response.text) == (413, "That is past the limit of 1 MB.")
    assert table.gm.post("/api/do", content=iter([b"{}"])).status_code == 411


def test_pages_may_load_nothing_from_elsewhere(table):
    policy = table.gm.get("/").headers["content-security-policy"]
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert sources == {"'none'", "'self'"}
    assert table.gm.get("/docs").status_code == 404
