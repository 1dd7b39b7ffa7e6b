"""A player's link reaches one character, through every route."""

import re

import pytest

from statwright import Campaign
from statwright.service.sharing import links
from statwright.web.app import routers
from tests.web.crawl import HTML, crawl

OWN, OTHER, GROUP = "Pip", "Morgrath", "cabal"
SECRETS = (OTHER.lower(), GROUP, "hidden agenda")
KEYED_DIALOGS = ("action", "check", "calculator", "explanation", "effect", "entry", "tracker")
# Routes that a player may use, each with a request that names a character as WHO.
WHO = object()
OPEN = {
    "GET /characters/{one}": None,
    "GET /history": {"who": WHO},
    "GET /odds": {"who": WHO, "e": "brawn"},
    "GET /api/characters/{one}": None,
    "GET /api/characters/{one}/sheet": None,
    "GET /api/characters/{one}/explanation": {"key": "brawn"},
    "PATCH /api/characters/{one}": {"values": {"notes": "mine"}},
    "POST /api/do": {"who": WHO, "action": "damage", "params": {"amount": 1}},
    "POST /api/effect": {"who": WHO, "name": "Haste", "changes": {"agility": 1}},
    "POST /api/effect/remove": {"who": WHO, "name": "Haste"},
    "POST /api/check": {"who": WHO, "check": "melee"},
    "POST /api/chance": {"who": WHO, "check": "melee"},
    "POST /api/calc": {"who": WHO, "calculator": "move"},
    "POST /api/add": {"who": WHO, "list": "gear", "name": "Rope"},
    "POST /api/offers": {"who": WHO, "list": "gear"},
    "POST /api/offers/try": {"who": WHO, "list": "gear", "name": "Rope"},
    "POST /api/give": {"who": WHO, "to": OWN, "name": "Rope"},
    "POST /api/attack": {"who": WHO, "on": OWN},
    "GET /dialogs/aim": {"who": WHO, "key": "attack"},
    "POST /api/rest": {"who": WHO},
    "POST /api/do/odds": {"who": WHO, "action": "damage", "params": {"amount": "1d2"}},
    "POST /api/always": {"who": WHO, "reaction": "parry"},
    "POST /api/recharge": {"who": WHO},
    "GET /api/reactions": {"who": WHO},
    "GET /dialogs/react": {"who": WHO, "key": "parry"},
    "POST /api/follow": {"who": WHO, "follow_up": "push"},
    "GET /dialogs/give": {"who": WHO, "name": "Rope"},
    "GET /dialogs/follow": {"who": WHO, "key": "push"},
    "POST /api/drop": {"who": WHO, "name": "Rope"},
    "POST /api/track": {"who": WHO, "name": "Luck", "params": {"value": 1}},
    "POST /api/untrack": {"who": WHO, "name": "Luck"},
    "POST /api/roll": {"who": WHO, "expression": "brawn"},
    "GET /api/odds": {"who": WHO, "e": "brawn"},
    "GET /api/odds/chart": {"who": WHO, "e": "nonsense"},
    "GET /api/history": {"who": WHO},
    "GET /api/log": {"who": WHO},
    "POST /api/undo": {"who": WHO},
    "POST /api/redo": {"who": WHO},
    "POST /api/export": {"who": WHO, "format": "json"},
    **{f"GET /dialogs/{name}": {"who": WHO, "key": "brawn"} for name in KEYED_DIALOGS},
    **{f"GET /dialogs/{name}": {"who": WHO} for name in ("menu", "edit", "notes", "export")},
}
# These name no character.
IMPERSONAL = {
    "GET /",
    "GET /new/{ruleset}",
    "GET /games",
    "GET /games/{ruleset}",
    "GET /games/{ruleset}/catalogue",
    "GET /api/games/{ruleset}",
    "GET /api/games/{ruleset}/book",
    "GET /api/games/{ruleset}/catalogue",
    "GET /api/games/{ruleset}/settings",
    "GET /api/events",
}
# These are for their own fight.
FIGHTING = {"GET /api/fight/seen", "POST /api/fight/done", "GET /api/table"}
ROUTES = [
    f"{min(route.methods)} {route.path}" for router in routers(Campaign) for route in router.routes
]


@pytest.fixture
def player(shared):
    campaign = shared.campaign
    campaign.new("bulletproof-blues", OTHER, {"notes": "A hidden agenda", "brawn": 9})
    campaign.copy(OTHER, OWN)
    campaign.edit(OWN, {"notes": "", "brawn": 3})
    campaign.group(GROUP, [OWN, OTHER])
    campaign.start_fight([OWN, OTHER])
    campaign.hide_fighters(OTHER)
    campaign.effect([OWN, OTHER], "Fog", {"perception": -1}, rounds=1)
    campaign.next_turn()
    campaign.next_turn()
    campaign.check(OTHER, "task", {"attribute": "brawn"}, against=OWN)
    campaign.check(OWN, "task", {"attribute": "brawn"}, against=OTHER)
    campaign.do([OWN, OTHER], "damage", {"amount": "1d2"}, speaker=OTHER)
    return shared.player(OWN)


def ask(client, route, who, headers=None):
    method, path = route.split()
    path = path.format(
        one=who, campaign="0", ruleset="bulletproof-blues", link_id=1, dialog="copy", tool="balance"
    )
    given = {key: who if value is WHO else value for key, value in (OPEN.get(route) or {}).items()}
    where = "params" if method == "GET" else "json"
    return client.request(method, path, headers=headers, **{where: given})


def assert_discreet(text):
    assert not [secret for secret in SECRETS if secret in text.lower()]


def test_every_other_route_is_the_gms(shared, player):
    """A new route fails this until it is listed above, and so tested below."""
    before = shared.campaign.sequence()
    for route in set(ROUTES) - OPEN.keys() - IMPERSONAL - FIGHTING:
        assert ask(player, route, shared.id(OWN)).status_code == 403, route
    assert shared.campaign.sequence() == before


def test_a_screen_only_watches(shared, player):
    screen = shared.client(links.screen_link(shared.campaign))
    watching = {"GET /", "GET /screen", "GET /api/fight/seen", "GET /api/table", "GET /api/events"}
    for route in set(ROUTES) - watching:
        assert ask(screen, route, shared.id(OWN)).status_code == 403, route


def test_an_invitation_reaches_no_character(shared, player):
    invited = shared.invited("bulletproof-blues")
    building = {"GET /new", "POST /api/characters", "POST /api/drafts", "POST /dialogs/entry"}
    for route in set(ROUTES) - IMPERSONAL - building:
        assert ask(invited, route, shared.id(OWN)).status_code == 403, route
    for text in crawl(invited).values():
        assert_discreet(text)


def test_another_character_is_refused_in_the_same_words_as_nobody(shared, player):
    before = shared.campaign.sequence()
    for route in OPEN:
        answers = {
            (response.status_code, response.text)
            for who in (shared.id(OTHER), 999)
            for response in [ask(player, route, who)]
        }
        assert [status for status, _ in answers] == [403], route
        for who in (OTHER, "Morgrat", f"{OWN},{OTHER}", f"@{GROUP}", [OWN, OTHER]):
            response = ask(player, route, who)
            assert response.status_code in (403, 422), (route, who)
            assert_discreet(response.text)
    assert shared.campaign.sequence() == before


def test_their_own_character_works_and_tells_of_no_one_else(shared, player):
    before = shared.campaign.lookup(OTHER)
    for headers in (None, HTML):
        for route in OPEN:
            response = ask(player, route, shared.id(OWN), headers)
            assert response.status_code in (200, 404, 422), route
            assert_discreet(response.text)
    assert shared.campaign.get(OWN)["notes"] == "mine"
    assert shared.campaign.lookup(OTHER) == before
    for text in crawl(player).values():
        assert_discreet(text)
    for path in ("/api/history", "/api/log"):
        assert player.get(path).json()
        assert_discreet(player.get(path).text)


def test_no_parameter_reaches_anyone_else(shared, player):
    damage = {"action": "damage", "params": {"amount": "brawn"}}
    for path, body in [
        ("/api/do", {"who": OWN, "speaker": OTHER, **damage}),
        ("/api/do", {"all": True, **damage}),
        ("/api/do", {"who": OWN, "seed": 1, **damage}),
        ("/api/check", {"who": OWN, "check": "melee", "against": OTHER}),
        ("/api/chance", {"who": OWN, "check": "melee", "against": shared.id(OTHER)}),
        ("/api/export", {"all": True, "format": "json"}),
    ]:
        assert player.post(path, json=body).status_code == 403, body
    assert player.get("/api/games/vers").status_code == 403


def test_undo_takes_back_only_their_own_part(shared, player):
    hurt = shared.campaign.get(OTHER)["endurance"]
    step = shared.campaign.do(OTHER, "damage", {"amount": 1}).step
    assert player.post("/api/undo", json={"step": step}).status_code == 422
    response = player.post("/api/undo")
    assert_discreet(response.text)
    assert shared.campaign.get(OWN)["endurance"] == shared.campaign.get(OWN)["endurance.max"]
    assert shared.campaign.get(OTHER)["endurance"] == hurt - 1


def test_undo_cannot_remove_them_or_try_a_name(shared):
    campaign = shared.campaign
    campaign.new("vers", OTHER)
    player = shared.player(OTHER)
    refusal = "Only the GM can undo that step."
    assert player.post("/api/undo").json()["error"] == refusal
    campaign.rename(OTHER, OWN)
    assert player.post("/api/undo").json()["error"] == refusal
    campaign.new("vers", OTHER)
    assert player.post("/api/undo").json()["error"] == refusal
    campaign.remove(OWN)
    campaign.undo()
    player = shared.player(OWN)
    assert player.post("/api/redo").json()["error"] == "Only the GM can redo that step."
    assert campaign.roster().total == 2


def test_undo_cannot_take_back_what_only_the_gm_can_set(shared):
    campaign = shared.campaign
    campaign.new("bean-me", OWN, {"con": 18})
    campaign.edit(OWN, {"con": 9})
    player = shared.player(OWN)
    assert player.post("/api/undo").json()["error"] == "Only the GM can undo that step."
    campaign.undo()
    assert player.post("/api/redo").json()["error"] == "Only the GM can redo that step."
    assert campaign.get(OWN)["con"] == 18
    player.patch(f"/api/characters/{OWN}", json={"values": {"race": "Elf"}})
    player.post("/api/do", json={"who": OWN, "action": "damage", "params": {"amount": 1}})
    assert [player.post("/api/undo").status_code for _ in range(2)] == [200, 200]


def test_a_player_is_told_of_their_own_turn_alone(shared, player):
    seen = {}
    for _ in range(2):
        turn = shared.campaign.next_turn().turn
        page = player.get("/", follow_redirects=True).text
        assert_discreet(page)
        seen[turn] = "Your turn" in page
    assert seen == {OWN: True, OTHER: False}


def test_no_format_of_export_tells_of_anyone_else(player):
    for kind in ("html", "md", "json", "csv", "tsv"):
        response = player.post("/api/export", json={"who": OWN, "format": kind})
        assert OWN in response.text
        assert_discreet(response.text + str(response.headers))


def test_the_event_stream_follows_their_character_alone(shared, player):
    def version():
        with player.stream("GET", "/api/events") as stream:
            return next(stream.iter_lines())

    with player.stream("GET", "/api/events") as stream:
        events = filter(None, stream.iter_lines())
        first = next(events)
        shared.campaign.do(OTHER, "damage", {"amount": 1})
        shared.campaign.roll(OTHER, "d6")
        assert version() == first
        shared.campaign.do(OWN, "damage", {"amount": 1})
        assert next(event for event in events if event != first) == version()
        links.revoke(shared.campaign, links.player_link(shared.campaign, OWN).id)
        assert_discreet("".join(events))
    assert player.get("/api/events").status_code == 401


def test_an_effect_on_the_budget_buys_nothing(shared):
    shared.campaign.new("vers", OWN, {"budget": 1})
    player = shared.player(OWN)
    windfall = {"who": OWN, "name": "Windfall", "changes": {"budget": 50}, "lasting": True}
    assert player.post("/api/effect", json=windfall).status_code == 200
    refused = player.patch(f"/api/characters/{OWN}", json={"values": {"logic": 2}})
    assert "1 too many" in refused.text


def test_an_edit_cannot_loosen_the_build(shared):
    campaign = shared.campaign
    campaign.configure("bean-me", {"budget": 100, "level": 2}, method="points")
    campaign.new("bean-me", OWN)
    player = shared.player(OWN)

    def edit(**body):
        return player.patch(f"/api/characters/{OWN}", json=body).status_code

    assert [edit(method="entered"), edit(options=["undead"]), edit(ruleset="vers")] == [403] * 3
    for values in ({"budget": 108, "con": 18}, {"level": 9}, {"con": "100(10)"}, {"die": "d100"}):
        assert edit(values=values) == 422, values
    assert edit(values={"con": 12, "str": 8, "race": "Elf", "hp": 3}) == 200
    assert campaign.get(OWN)["con"] == 12


def test_their_history_offers_only_the_undos_that_are_theirs(shared):
    campaign = shared.campaign
    for name in (OWN, OTHER):
        campaign.new("bulletproof-blues", name, {"willpower": 9})
    campaign.attack(OTHER, OWN, params={"roll": 12})
    campaign.do(OWN, "heal", {"amount": 1})

    def offered(client):
        page = client.get("/history", params={"who": shared.id(OWN)}).text
        return re.findall('aria-label="Undo: ([^"]+)', page)

    assert offered(shared.player(OWN)) == ["Pip was healed for 1"]
    assert len(offered(shared.gm)) == 3
