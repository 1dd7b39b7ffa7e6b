"""A browser is asked before it replaces anything, and a repeated request is carried out once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.crawl import HTML, agreeing

ADDITIONS = {
    "add": ({"list": "gear", "fields": {"quantity": 20}}, {"list": "gear"}, "Quantity 20"),
    "effect": ({"changes": {"str": 4}}, {"changes": {"str": 1}}, "Str +4"),
    "track": ({"params": {"max": 20}}, {"params": {"max": 1}}, "20 of 20"),
}


@pytest.fixture
def ada(table):
    table.campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")


@pytest.mark.parametrize("route", ADDITIONS)
def test_a_browser_is_shown_what_it_would_replace(table, ada, route):
    first, second, shown = ADDITIONS[route]
    table.gm.post(f"/api/{route}", json={"who": "Ada", "name": "Arrows", **first}, headers=HTML)
    before, again = table.campaign.get("Ada"), {"who": "Ada", "name": "arrows", **second}
    question = table.gm.post(f"/api/{route}", json=again, headers=HTML)
    assert (question.status_code, table.campaign.get("Ada")) == (409, before)
    assert shown in question.text
    table.gm.post(f"/api/{route}", json=again, headers=agreeing(question)).raise_for_status()
    assert table.campaign.get("Ada") != before
    table.campaign.undo()
    assert table.campaign.get("Ada") == before
    assert table.gm.post(f"/api/{route}", json=again).status_code == 200


@pytest.mark.parametrize("route", ADDITIONS)
def test_of_several_who_add_at_once_all_but_one_are_asked(table, ada, route):
    body = {"who": "Ada", "name": "Arrows", **ADDITIONS[route][0]}
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(
            lambda _: table.gm.post(f"/api/{route}", json=body, headers=HTML), range(6)
        )
    assert sorted(each.status_code for each in replies) == [200, *[409] * 5]


def test_the_same_key_gets_the_first_answer(table, ada):
    body = {"who": "Ada", "action": "damage", "params": {"amount": 5}}

    def send(key, body=body):
        return table.gm.post("/api/do", json=body, headers={"idempotency-key": key})

    with ThreadPoolExecutor(4) as pool:
        assert len({each.text for each in pool.map(send, "aaaa")}) == 1
    assert table.campaign.get("Ada")["hp"] == 32
    assert send("a", body | {"action": "heal"}).status_code == 409
    send("b")
    assert table.campaign.get("Ada")["hp"] == 27


def test_a_key_is_one_links_own_and_outlasts_an_invitation(shared):
    invited, key = shared.invited("vers"), {"idempotency-key": "a"}
    recipe = {"ruleset": "vers", "name": "Pip"}
    first, again = (invited.post("/api/characters", json=recipe, headers=key) for _ in range(2))
    assert (again.status_code, again.json()) == (200, first.json())
    another = invited.post("/api/characters", json=recipe, headers={"idempotency-key": "b"})
    assert another.status_code == 403
    assert shared.gm.post("/api/characters", json=recipe, headers=key).status_code == 409
    assert (
        first.json()["link"].rpartition("/")[2].encode() not in shared.gm.get("/api/backup").content
    )
