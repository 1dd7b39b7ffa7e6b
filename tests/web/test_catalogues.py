"""Picking from a catalogue and buying in the builder, through the API."""

from pathlib import Path

import pytest

import statwright as sw
from tests.web.crawl import HTML, Page, crawl

KINDS = sorted(
    each
    for each in Path(__file__).parents[2].glob("examples/kinds/*.toml")
    if len(each.suffixes) == 1
)
BLAST = {"list": "powers", "name": "Blast", "fields": {"rank": 7, "cost": 7}}


def picks(*names):
    return [{"list": each.split(".")[0], "name": each.split(".")[1]} for each in names]


def draft(client, **recipe):
    return client.post("/api/drafts", json={"ruleset": "armory", "name": "Pip", **recipe}).json()


def offers(client, **asked):
    return {each["name"]: each for each in client.post("/api/offers", json=asked).json()["rows"]}


def test_an_offer_says_what_it_would_change_or_ask_or_why_it_is_refused(table):
    table.armory("Ada")
    for holder in ({"who": "Ada"}, {"draft": {"ruleset": "armory"}}):
        found = offers(table.gm, **holder)
        assert found["Shield"]["changes"] == ["Defense 9 → 11"]
        assert found["Great helm"]["refusal"].endswith("It takes Might 3.")
        assert found["Block"]["asks"] == ["rank"]
        trial = holder | {"list": "edges", "name": "Block", "fields": {"rank": 2}}
        changes = table.gm.post("/api/offers/try", json=trial).json()
        assert sorted(changes) == ["Defense 9 → 11", "Edge points 5 → 1"]
        assert list(offers(table.gm, **holder, search="BLADE hand")) == ["Long sword"]
    assert table.campaign.get("Ada").record.entries == ()


def test_a_typed_entry_is_linked_under_its_own_name(table):
    campaign = table.armory("Ada")
    own = {"effect.defense": 1, "notes": "Dented"}
    body = {"who": "Ada", "list": "gear", "name": "Buckler"}
    table.gm.post("/api/add", json=body | {"fields": own, "item": ""}).raise_for_status()
    shield = offers(table.gm, who="Ada", list="gear", link="buckler")["Shield"]
    assert (shield["links"], shield["changes"]) == ("Buckler", ["Defense 10 → 11"])
    table.gm.post("/api/add", json=body | {"item": "shield"}).raise_for_status()
    assert campaign.get("Ada").evaluate("gear.buckler.notes") == "Dented"
    assert offers(table.gm, who="Ada")["Shield"]["has"]


def test_a_closed_list_offers_no_entry_of_ones_own(table):
    table.armory("Ada").add("Ada", "edges", "Guard")
    pages = crawl(
        table.gm,
        f"/characters/{table.id('Ada')}",
        lambda path: "/entry" not in path and "/characters" not in path,
    )
    pickers = {
        key: pages[f"/dialogs/entry?who={table.id('Ada')}&key={key}"] for key in ("gear", "edges")
    }
    assert ["One of your own" in each for each in pickers.values()] == [True, False]
    assert "comes with Guard" in pages[f"/characters/{table.id('Ada')}"]
    assert "Drop it" not in pages[f"/dialogs/entry?who={table.id('Ada')}&key=gear&name=Shield"]


def test_a_long_catalogue_is_browsed_a_page_at_a_time(table):
    items = "".join(
        f"lists.gear.catalogue.item_{n:04}.about = 'Batch {n % 7}'\n" for n in range(2000)
    )
    table.gm.post("/api/games?name=shop.toml", content=f"format = 2\n{items}").raise_for_status()
    found = table.gm.get("/api/games/shop/catalogue?search=item+19&limit=2&offset=1").json()
    assert ([each["name"] for each in found["rows"]], found["total"]) == (
        ["Item 0119", "Item 0190"],
        139,
    )
    assert "/games/shop/catalogue" in Page(table.gm.get("/games/shop").text).targets()
    last = table.gm.get("/games/shop/catalogue?page=40").text
    assert ("Item 1999" in last, "Item 1949" in last, "Next" in last) == (True, False, False)
    rows = table.gm.post("/api/offers", json={"draft": {"ruleset": "shop"}}, headers=HTML).text
    assert "1,975 more match" in rows


def test_what_is_bought_is_saved_in_the_same_step(table):
    campaign = table.armory()
    recipe = {"entries": picks("edges.Wall", "edges.Tough", "edges.Guard")}
    [purse] = draft(table.gm, **recipe)["purses"]
    assert (purse["spent"], purse["left"], purse["lists"]) == (3, 2, ["edges"])
    before = campaign.sequence()
    table.gm.post("/api/characters", json={"ruleset": "armory", "name": "Pip", **recipe})
    assert campaign.sequence() == before + 1
    assert {each.name for each in campaign["Pip"].record.entries} == {
        "Wall",
        "Tough",
        "Guard",
        "Shield",
    }


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        (picks("gear.Great helm"), "It takes Might 3."),
        (picks("edges.Invented"), "no item in Edges"),
        (picks("edges.Block"), "needs rank"),
        (picks("gear.Rope", "gear.rope"), "already Rope"),
        (picks("spells.Light"), "no list"),
        ([{"list": "edges", "name": "Block", "fields": {"rank": 3}}], "costs 6"),
    ],
)
def test_an_entry_that_cannot_be_taken_is_a_problem(table, entries, words):
    table.armory()
    [problem] = draft(table.gm, entries=entries)["problems"]
    assert words in problem["message"]
    recipe = {"ruleset": "armory", "name": "Pip", "entries": entries}
    assert 'id="unfit"' in table.gm.post("/api/drafts", json=recipe, headers=HTML).text
    assert table.gm.post("/api/characters", json=recipe).status_code == 422


def test_a_draft_without_a_name_is_refused_in_a_whole_sentence(table):
    table.armory()
    unnamed, helm = draft(table.gm, name="", entries=picks("gear.Great helm"))["problems"]
    assert unnamed["key"] == "name"
    assert "This character cannot take Great helm." in helm["message"]


def test_a_printed_number_counts_what_was_picked(table):
    table.armory()
    values = {"defense": 9, "hp": 15}
    made = draft(
        table.gm, method="entered", values=values, entries=picks("gear.Shield", "edges.Tough")
    )
    assert made["problems"] == []
    assert [made["values"][key] for key in ("defense", "hp", "hp.max")] == [9, 15, 21]


def test_powers_count_against_the_budget_whoever_builds(shared):
    recipe = {"ruleset": "bulletproof-blues", "name": "Pip"}
    scores = shared.gm.post("/api/drafts", json=recipe).json()["budget"]["spent"]
    shared.campaign.configure("bulletproof-blues", {"budget": scores + 7})
    invited = shared.invited("bulletproof-blues")
    greedy = recipe | {"entries": [BLAST, BLAST | {"name": "Flight"}]}
    for client in (shared.gm, invited):
        made = client.post("/api/drafts", json=greedy).json()
        assert made["budget"] == {"spent": scores + 14, "total": scores + 7}
        assert [each["key"] for each in made["problems"]] == ["budget"]
        assert client.post("/api/characters", json=greedy).status_code == 422
    boosted = BLAST | {"fields": {"rank": 1, "effect.brawn": 9}}
    assert invited.post("/api/characters", json=recipe | {"entries": [boosted]}).status_code == 422
    assert invited.post("/api/characters", json=recipe | {"entries": [BLAST]}).is_success
    assert shared.campaign["Pip"]["spent"] == scores + 7


@pytest.mark.parametrize(
    ("ruleset", "list_name", "fields"),
    [
        ("bulletproof-blues", "powers", {"rank": 9}),
        ("bulletproof-blues", "advantages", {}),
        ("vers", "skills", {"attribute": "logic", "rank": 3}),
    ],
)
def test_only_the_gm_lowers_a_price_in_the_builder(shared, ruleset, list_name, fields):
    shared.campaign.configure(ruleset, {"budget": 20})
    invited = shared.invited(ruleset)

    def build(client, **price):
        entry = {"list": list_name, "name": "Knack", "fields": fields | price}
        recipe = {"ruleset": ruleset, "name": "Pip", "entries": [entry]}
        return client.post("/api/characters", json=recipe)

    assert "only the GM can lower" in build(invited, Cost=0).text
    assert build(shared.gm, cost=0).is_success
    assert build(invited).is_success


def test_an_invited_player_pays_the_catalogues_price(shared):
    shared.armory()
    entry = {"list": "edges", "name": "Block", "fields": {"rank": 1, "price": 0}}
    recipe = {"ruleset": "armory", "name": "Pip", "entries": [entry]}
    refused = shared.invited("armory").post("/api/characters", json=recipe)
    assert "only the GM can lower" in refused.text


def test_an_invited_player_cannot_print_a_number_by_way_of_an_entry(shared):
    shared.armory().configure("armory", method="entered")
    recipe = {"ruleset": "armory", "name": "Pip", "values": {"defense": 9}}
    recipe["entries"] = [{"list": "gear", "name": "Chains", "fields": {"effect.defense": -9}}]
    assert "Only the GM" in shared.invited("armory").post("/api/characters", json=recipe).text


def test_only_a_builder_is_offered_anything_for_a_draft(shared):
    shared.armory("Pip")
    asked = {"draft": {"ruleset": "armory"}}
    clients = (shared.invited("armory"), shared.invited("vers"), shared.player("Pip"))
    assert [each.post("/api/offers", json=asked).status_code for each in clients] == [200, 403, 403]


@pytest.mark.parametrize("path", KINDS, ids=lambda path: path.stem)
def test_every_kind_of_game_is_picked_from_and_rolled(table, path):
    game = sw.ruleset(path)
    table.campaign.keep(game.new("Ada"))
    who, rules = table.id("Ada"), game.ruleset.base

    def post(route, **body):
        answer = table.gm.post(f"/api/{route}", json={"who": who, **body}, headers=HTML)
        assert answer.status_code in (200, 422), (route, body, answer.text)
        return answer

    for offer in table.campaign.catalogue_for(who).rows:
        post("add", list=offer.list_name, name=offer.name, item=offer.key)
    for key in rules.lists:
        assert post("offers", list=key).is_success
    for key, check in rules.checks.items():
        params = {k: next(iter(p.choices), 2) for k, p in check.params.items() if p.required}
        assert post("chance", check=key, params=params).is_success
        assert "verdict" in post("check", check=key, params=params).text
    crawl(table.gm, f"/characters/{who}", lambda each: not each.startswith(("/dia", "/char")))


def test_a_described_item_shows_no_formula(table):
    page = table.gm.get("/games/dnd-5e/catalogue?q=breastplate").text
    assert "AC 14 + Dex" in page
    assert "dex.mod" not in page
