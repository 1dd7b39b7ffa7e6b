"""Reactions, charges, the parts of a turn and the table's values, as each user gets them."""

import re

import pytest

from statwright.service.sharing import links, versions
from statwright.service.sharing.user import User
from tests.play.ambush import HIT, MISS, fighter, points
from tests.web.crawl import HTML, crawl


@pytest.fixture
def start(shared):
    def begin(**traits):
        campaign = shared.campaign
        campaign.keep(*(fighter(name, *traits.get(name, "").split()) for name in "ABXY"))
        campaign.start_fight([("X", 4), ("Y", 3)], against=[("A", 2), ("B", 1)])
        return campaign

    return begin


def offered(client):
    return [(each["name"], each["label"]) for each in client.get("/api/reactions").json()]


def values(client):
    return {(each["key"], each["side"]): each["value"] for each in client.get("/api/table").json()}


def version(campaign, name):
    return versions.visible_version(User(campaign, links.player_link(campaign, name)))


def test_a_move_that_is_on_offer_as_a_reaction_has_no_second_button(shared):
    campaign = shared.campaign
    for name in ("Wyn", "Imp"):
        campaign.new("dnd-5e", name, method="entered")
    campaign.add("Wyn", "classes", "Wizard")
    campaign.add("Wyn", "spells", "Shield spell")
    campaign.start_fight([("Imp", 2)], against=[("Wyn", 1)])
    pages = [(shared.gm, "/tracker"), (shared.player("Wyn"), "/")]

    def has_move():
        texts = (client.get(path, follow_redirects=True).text for client, path in pages)
        return [bool(re.search(r'class="chip move[^>]*>Shield spell', each)) for each in texts]

    assert has_move() == [True, True]
    campaign.attack("Imp", "Wyn", params={"roll": 10})
    assert has_move() == [False, False]


def test_an_offer_goes_to_the_gm_and_its_holder_while_they_can_afford_it(shared, start):
    campaign, own, other = start(A="parry"), shared.player("A"), shared.player("B")
    step = campaign.attack("X", "A", params=HIT).step
    assert offered(shared.gm) == offered(own) == [("A", "Parry")] and offered(other) == []
    assert own.get("/api/reactions").json()[0]["to"] == "X hit A. A took 3 damage."
    body = {"who": "A", "follow_up": "Parry", "step": step}
    assert own.post("/api/follow", json=body).is_success
    campaign.attack("X", "A", params=HIT)
    assert offered(shared.gm) == offered(own) == []
    # The GM's tap on the same button comes too late, and must not answer the second blow.
    assert shared.gm.post("/api/follow", json=body).is_error
    assert points(campaign)[0] == 7


def test_a_slip_in_a_reaction_costs_a_player_nothing(shared, start):
    campaign, own = start(A="retort"), shared.player("A")
    campaign.attack("X", "A", params=HIT)
    for slip in ({}, {"params": {"foe": "X"}}, {"on": "X", "params": {"power": 1}}, {"on": "Z"}):
        assert own.post("/api/follow", json={"who": "A", "follow_up": "retort", **slip}).is_error
    assert any("/dialogs/react" in path for path in crawl(own))
    assert own.post("/api/follow", json={"who": "A", "follow_up": "retort", "on": "Y"}).is_success
    assert points(campaign) == [7, 10, 10, 7]


def test_a_page_is_told_of_an_offer_or_a_value_but_not_of_a_hidden_one(start):
    campaign = start(A="legend")
    campaign.end_fight()
    seen = [version(campaign, "A")]
    campaign.set_table_value("plot", 5)
    campaign.check("A", "save", MISS, secret=True)
    assert version(campaign, "A") == seen[0]
    campaign.set_table_value("fear", 1)
    assert version(campaign, "A") != seen[0]


@pytest.mark.parametrize("plot", [0, 1])
def test_an_offer_does_not_turn_on_a_hidden_value(shared, start, plot):
    campaign, own = start(A="seer"), shared.player("A")
    campaign.set_table_value("plot", plot)
    (result,) = own.post("/api/check", json={"who": "A", "check": "save", "params": MISS}).json()
    assert (result["reactions"], offered(own)) == (["Seer"], [("A", "Seer")])
    assert offered(shared.gm) == [("A", "Seer")] * plot


def test_a_hidden_value_reaches_no_player_by_any_path(shared, start):
    campaign, own = start(A="schemer legend"), shared.player("A")
    screen = shared.client(links.screen_link(campaign))
    campaign.set_table_value("plot", 4000)
    campaign.do("A", "scare")
    campaign.rest("A")
    campaign.check("A", "save", MISS)
    requests = [
        ("follow", {"follow_up": "legend"}),
        ("check", {"check": "save", "params": MISS}),
        ("chance", {"check": "save"}),
        ("do", {"action": "scare"}),
        ("do/odds", {"action": "scare"}),
        ("rest", {}),
    ]
    answers = [
        own.post(f"/api/{route}", json={"who": "A", **body}, headers=headers)
        for route, body in requests
        for headers in (None, HTML)[: 1 + (route != "follow")]
    ]
    answers += [
        own.get(f"/api/{e}") for e in ("table", "history", "log", "fight/seen", "reactions")
    ]
    answers += [screen.get(path) for path in ("/screen", "/api/table", "/api/fight/seen")]
    assert all(each.is_success for each in answers)
    pages = crawl(own, skip=lambda path: path.startswith("/games"))
    # An explanation gives the rules, which anyone may read, and no value.
    texts = [text for path, text in pages.items() if "explanation" not in path]
    for text in [*(each.text for each in answers), *texts]:
        assert "plot" not in text.lower() and "thickens" not in text.lower()
    assert values(shared.gm)["table.plot", 0] == 4000 + 9 * 7
    assert values(own)["table.fear", 0] == 3


def test_a_value_that_is_worked_out_counts_only_those_in_sight(shared, start):
    campaign, own = start(), shared.player("A")
    campaign.do("Y", "damage", {"amount": 10})
    assert values(own)["side.fallen", 1] == 1
    campaign.hide_fighters("Y")
    assert (values(own)["side.fallen", 1], values(shared.gm)["side.fallen", 1]) == (0, 1)
    campaign.hide_fighters("X")
    assert ("side.rallies", 1) not in values(own)


def test_a_player_makes_an_off_turn_move_out_of_turn_and_no_other(shared, start):
    campaign, own = start(A="tail"), shared.player("A")
    assert own.post("/api/attack", json={"who": "A", "on": "X"}).status_code == 403
    for _ in range(2):
        assert own.post("/api/do", json={"who": "A", "action": "Tail", "on": "X"}).is_success
    left = {each["label"]: each["left"] for each in own.get("/api/fight/seen").json()["parts"]}
    assert (points(campaign)[2], left) == (8, {"Action": 1, "Bonus": 1, "Reaction": 0})


def test_every_page_and_dialog_of_the_gm_opens(shared, start):
    campaign = start(A="parry retort tail", X="breath sly")
    campaign.attack("X", "A", params=HIT)
    opened = crawl(
        shared.gm, "/tracker", lambda path: not path.startswith(("/tracker", "/dialogs"))
    )
    for part in ("/react?", "/value?", "key=Tail", "key=surge", "key=Breath"):
        assert any(part in path for path in opened), part


def test_a_player_is_not_told_which_of_anothers_triggers_moved_their_number(shared, start):
    campaign = start(X="thorns")
    campaign.attack("A", "X", params=HIT)
    path = f"/api/characters/{shared.id('A')}/explanation?key=hp"
    assert "Thorns" in shared.gm.get(path).text
    assert "Thorns" not in shared.player("A").get(path).text


def test_only_the_gm_learns_who_is_at_the_other_end_of_a_link(shared, start):
    campaign, own = start(), shared.player("A")
    campaign.hide_fighters("X")
    campaign.do("X", "hex", on="A")
    campaign.do("A", "hex", on="X")
    assert "ends with X&#39;s Focus" in shared.gm.get("/tracker").text
    effects = own.get(f"/api/characters/{shared.id('A')}").json()["effects"]
    assert not effects[0]["holds"].get("holders") and effects[1]["hangs_on"]["mark"] == 0


def test_a_step_that_moved_a_value_is_the_gms_to_undo_and_goes_whole(shared, start):
    campaign, own = start(), shared.player("A")
    campaign.set_table_value("rallies", 1, side=2)
    assert own.post("/api/do", json={"who": "A", "action": "rally"}).is_success
    assert "Only the GM" in own.post("/api/undo", json={"who": "A"}).text
    campaign.undo("A")
    campaign.do("A", "rally")
    campaign.undo("A")
    assert values(own)["side.rallies", 2] == 1
