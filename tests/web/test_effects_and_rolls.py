"""Effects' terms, gifts, rests, the odds of an action and follow-ups, through the API."""

import pytest

from tests.support import inline_game
from tests.web.crawl import HTML


@pytest.fixture
def campaign(shared):
    """Pip has the turn. Lurker is hidden, and Absent is not in the fight."""
    campaign = shared.armory("Pip", "Bo", "Lurker", "Absent")
    campaign.start_fight([("Pip", 3), ("Bo", 2), ("Lurker", 1)])
    campaign.hide_fighters("Lurker")
    return campaign


def test_an_effect_takes_every_term(shared, campaign):
    effect = {
        "who": "Pip",
        "name": "Hex",
        "changes": {"defense": "-value", "checks.strike": "-1d4", "prone": True},
        "value": 3,
        "type": "Curse",
        "each_turn": {"action": "damage", "params": {"amount": "1 + 1"}},
        "until_end": "Bo",
    }
    shared.player("Pip").post("/api/effect", json=effect).raise_for_status()
    pip = campaign["Pip"]
    assert (pip["defense"], pip["prone"]) == (9 - 3 - 2, True)
    [hexed] = pip.record.effects
    assert (hexed.type, hexed.each_turn.params) == ("curse", {"amount": "1 + 1"})
    campaign.next_turn()
    assert campaign["Pip"].effects
    campaign.next_turn()
    assert not campaign["Pip"].effects


def test_a_player_names_only_those_in_sight_and_is_refused_alike(shared, campaign):
    campaign.add("Pip", "gear", "Rope")
    player, before = shared.player("Pip"), campaign.sequence()
    for path, key in [("effect", "until_start"), ("effect", "until_end"), ("give", "to")]:
        answers = {
            (answer.status_code, answer.text)
            for other in ("Lurker", "Absent", "Nobody", shared.id("Lurker"), 999)
            for answer in [
                player.post(f"/api/{path}", json={"who": "Pip", "name": "Rope", key: other})
            ]
        }
        assert [status for status, _ in answers] == [403]
    assert campaign.sequence() == before
    for dialog in ("effect", "give"):
        text = player.get(
            f"/dialogs/{dialog}", params={"who": shared.id("Pip"), "name": "Rope"}
        ).text
        assert [name in text for name in ("Bo", "Lurker", "Absent")] == [True, False, False]


def test_a_players_gift_neither_tells_of_its_receiver_nor_changes_them(shared, campaign):
    campaign.add("Bo", "gear", "Ring", {"notes": "Stolen"})
    campaign.add("Pip", "gear", "Ring", {"quantity": 3, "effect.defense": -5})
    player, gift = shared.player("Pip"), {"who": "Pip", "to": "Bo", "name": "Ring", "quantity": 1}
    assert shared.gm.post("/api/give", json=gift).status_code == 409
    for _ in range(2):
        answer = player.post("/api/give", json=gift)
        assert [each["name"] for each in answer.json()["reports"]] == ["Pip"]
    assert "(2)" not in answer.text + player.get("/api/history").text
    bo = campaign["Bo"]
    assert [(e.name, e.fields.get("quantity")) for e in bo.record.entries] == [
        ("Ring", None),
        ("Ring (2)", 2),
    ]
    assert bo["defense"] == 9
    assert "from 1 to 1" in player.post("/api/give", json=gift | {"quantity": 2}).text
    campaign.next_turn()
    assert player.post("/api/give", json=gift).status_code == 403


def test_a_groups_rest_is_one_step_and_refills_trackers(shared, campaign):
    campaign.keep(inline_game("").new("Stranger"))
    campaign.group("party", ["Pip", "Bo", "Stranger"])
    for name, refill in (("Luck", "rest"), ("Spells", "rest length=night")):
        params = {"max": 3, "lose": 2, "refill": refill}
        shared.gm.post("/api/track", json={"who": ["Pip", "Bo"], "name": name, "params": params})
    assert "has no rest: Stranger" in shared.gm.get("/dialogs/rest?group=party").text
    before = campaign.sequence()
    shared.gm.post("/api/rest", json={"who": ["Pip", "Bo"], "params": {"length": "short"}})
    assert campaign.sequence() == before + 1
    assert [(campaign[each]["luck"], campaign[each]["spells"]) for each in ("Pip", "Bo")] == [
        (3, 1)
    ] * 2


def test_the_odds_of_an_action_are_shown_only_if_it_rolls(shared, campaign):
    player, before = shared.player("Pip"), campaign.sequence()
    body = {"who": "Pip", "action": "damage", "params": {"amount": "2d6"}}
    [odds] = player.post("/api/do/odds", json=body).json()
    assert (odds["mean"], odds["down"]) == ("7", "1/12")
    assert "8.33%" in player.post("/api/do/odds", json=body, headers=HTML).text
    certain = body | {"params": {"amount": 3}}
    assert not player.post("/api/do/odds", json=certain, headers=HTML).text.strip()
    assert campaign.sequence() == before


def test_a_secret_roll_is_the_gms_and_leaves_no_trace_for_the_player(shared, campaign):
    player, roll = shared.player("Pip"), {"who": "Pip", "check": "venture", "secret": True}
    assert player.post("/api/check", json=roll).status_code == 403
    sheet = player.get("/", follow_redirects=True).text
    assert shared.gm.post("/api/check", json=roll).json()[0]["follow_ups"]
    assert player.get("/", follow_redirects=True).text == sheet
    assert player.get("/api/log").json() == []
    gamble = {"who": "Pip", "follow_up": "gamble"}
    assert player.post("/api/follow", json=gamble).status_code == 422
    assert shared.gm.post("/api/follow", json=gamble).is_success
    assert player.get("/api/log").json() == []


def test_a_follow_up_pays_its_cost_once(shared, campaign):
    player = shared.player("Pip")
    player.post("/api/check", json={"who": "Pip", "check": "venture", "params": {"base": "1,1,6"}})
    push = {"who": "Pip", "follow_up": "push"}
    assert [player.post("/api/follow", json=push).status_code for _ in range(2)] == [200, 422]
    assert campaign["Pip"]["hp"] == 9


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("if best(p) == 6 then 'crit' else 'plain' where p = 2d6", "30.56%"),
        ("count(p, this == 6) - count(p, this == 1) where p = 2d6", "22.22%"),
        ("matches(3d6)", "41.67%"),
        ("pool(1d4, 1d6)", "16.67%"),
    ],
)
def test_the_odds_page_reads_pools_and_words(table, expression, shown):
    page = table.gm.get("/odds", params={"e": [expression, "d2"], "total": 1})
    assert shown in page.text
    assert 'class="fault' not in page.text


@pytest.mark.parametrize("view", ["at_least", "at_most"])
def test_yes_and_no_each_have_their_own_chance_in_any_view(table, view):
    page = table.gm.get("/odds", params={"e": "d4 == 1", "view": view}).text
    assert "no: 75.00%" in page and "yes: 25.00%" in page and "<td>100%</td>" not in page
