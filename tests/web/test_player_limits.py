"""What a player may do at a fifth-edition table, and what they learn of a foe."""

import re

import pytest

from tests.web.crawl import HTML, crawl


@pytest.fixture
def pip(shared):
    """Their player. It is their turn, and Bo is their ally against a Priest and a hidden Spy."""
    campaign = shared.campaign
    for name in ("Pip", "Bo", "Spy"):
        campaign.new("dnd-5e", name, {"level": 5}, "entered")
    campaign.new("dnd-5e", "Priest", {"level": 5, "hp.max": 7777}, "entered")
    heroes = [("Pip", 9), ("Bo", 1), ("Spy", 0)]
    campaign.start_fight(heroes, against=[("Priest", 5)], hidden="Spy")
    return shared.player("Pip")


def post(client, path, **body):
    return client.post(f"/api/{path}", json={"who": "Pip", **body})


def all_they_can_read(client):
    texts = list(crawl(client, skip=lambda path: path.startswith(("/games", "/odds"))).values())
    paths = ("fight/seen", "history", "log", "characters/Pip", "characters/Pip/sheet")
    answers = [client.get(f"/api/{path}").raise_for_status() for path in paths]
    answers += [post(client, "export", format=kind) for kind in ("json", "html", "md", "csv")]
    return "\n".join([*texts, *(each.raise_for_status().text for each in answers)])


@pytest.mark.parametrize(("spell", "effect"), [("Hold person", "Held"), ("Blindness", "Sightless")])
def test_the_dc_that_a_spell_leaves_is_kept_from_its_target(shared, pip, spell, effect):
    campaign = shared.campaign
    campaign.add("Priest", "classes", "Cleric")
    campaign.add("Priest", "spells", spell)
    campaign.effect("Priest", "Zeal", {"spell_dc": 73_100})
    dc = campaign["Priest"]["spell_dc"]
    campaign.do("Priest", spell, on="Pip")
    heard = [
        post(pip, "do", action="end_round").text,
        post(pip, "do", action="end_round", on="Pip").text,
        pip.post("/api/effect", json={"who": "Pip", "name": effect}, headers=HTML).text,
        pip.post("/api/fight/done", json={}).raise_for_status().text,
        all_they_can_read(pip),
    ]
    assert effect in heard[-1] and "Saving throw" in heard[-1]
    assert f"<b>{effect}</b>" in heard[-1]
    assert not re.findall(r".{0,60}\b73,?[01]\d\d\b", "\n".join(heard))
    assert f"{effect} {dc}" in shared.gm.get("/tracker").text
    assert f"against {dc}" in campaign.log("Pip")[0].text
    campaign.remove_effect("Pip", effect)
    back = post(pip, "undo").raise_for_status().text
    assert effect in back and str(dc) not in back
    assert not re.search(r"\b73\d{3}\b", post(pip, "effect", name=effect).text)


def test_a_player_reads_what_the_gm_did_and_not_what_was_typed(shared, pip):
    campaign = shared.campaign
    campaign.do("Pip", "damage", {"amount": "hp.max-7770"}, speaker="Priest")
    campaign.end_fight()
    campaign.do("Pip", "heal", {"amount": "hp.max-7774"}, speaker="Priest")
    heard = all_they_can_read(pip) + post(pip, "undo").text + post(pip, "redo").text
    assert "Pip was healed for 3" in heard
    assert not re.findall(r".{0,60}max-777\d", heard)
    assert shared.gm.get("/api/history").text.count("hp.max-7774") == 2


def test_a_stunned_player_can_neither_act_on_others_nor_end_the_stun(shared, pip):
    campaign = shared.campaign
    campaign.add("Pip", "gear", "Rope")
    campaign.effect("Pip", "poisoned")
    step = campaign.effect("Pip", "stunned", rounds=2).step
    before = campaign.sequence()
    refusals = [
        post(pip, "do", action="damage", on="Priest", params={"amount": 5}),
        post(pip, "do", action="heal", on="Bo", params={"amount": 5}),
        post(pip, "give", to="Bo", name="Rope"),
        post(pip, "effect/remove", name="stunned"),
        post(pip, "effect", name="stunned", rounds=1),
        post(pip, "effect", name="Stunned", changes={"ac": 1}),
        post(pip, "do", action="end_round"),
        post(pip, "rest"),
        post(pip, "undo", step=step),
    ]
    assert [(each.status_code, "Stunned" in each.text) for each in refusals] == [(422, True)] * 9
    assert campaign.sequence() == before
    sheet = pip.get("/", follow_redirects=True).text
    assert "Damage another" not in sheet and "End Stunned" not in sheet

    assert "End Poisoned" in sheet and post(pip, "effect/remove", name="poisoned").is_success
    assert post(pip, "do", action="damage", params={"amount": 1}).is_success
    assert pip.post("/api/fight/done", json={}).is_success


def test_a_stun_of_their_own_making_is_theirs_to_undo(shared, pip):
    assert post(pip, "effect", name="stunned").is_success
    assert post(pip, "undo").is_success
    assert not shared.campaign["Pip"].effects


def test_an_export_says_that_it_lacks_a_dc(shared, pip):
    shared.campaign.effect("Pip", "Held", value=17)
    notices = [
        post(client, "export", format="json").headers["statwright-notices"]
        for client in (pip, shared.gm)
    ]
    assert "Pip's Held is saved without its value" in notices[0]
    assert notices[1] == "[]"


@pytest.mark.parametrize("ruleset", ["bulletproof-blues", "dnd-5e", "bean-me"])
def test_only_the_gm_edits_who_is_dead(shared, ruleset):
    shared.campaign.new(ruleset, "Pip", {}, "entered")
    pip = shared.player("Pip")

    def edit(dead):
        return pip.patch("/api/characters/Pip", json={"values": {"dead": dead}})

    assert "Only the GM can set Dead" in edit(True).text
    shared.campaign.edit("Pip", {"dead": True})
    assert "Only the GM can set Dead" in edit(False).text
    assert "Only the GM" in post(pip, "undo").text
    assert shared.campaign["Pip"]["dead"]


def test_a_slip_in_typing_is_theirs_alone_to_see(shared, pip):
    campaign = shared.campaign
    campaign.add("Pip", "classes", "Cleric")
    campaign.add("Pip", "spells", "Hold person")
    before = campaign.sequence()
    slip = post(pip, "attack", on="Priest", params={"roll": 25})
    assert (slip.status_code, "cannot roll 25" in slip.text) == (422, True)
    slip = post(pip, "do", action="Hold person", on="Priest", params={"slot": 1})
    assert (slip.status_code, "level 2 or higher" in slip.text) == (422, True)
    assert campaign.sequence() == before


def test_after_a_fight_they_can_heal_the_allies_whom_they_saw(shared, pip):
    campaign = shared.campaign
    campaign.do("Bo,Spy,Priest", "damage", {"amount": 9})
    campaign.end_fight()
    hurt = campaign["Bo"]["hp"]
    [report] = post(pip, "do", action="heal", on="Bo", params={"amount": 4}).json()["reports"]
    assert (report["said"], campaign["Bo"]["hp"]) == (["Bo was healed for 4 by Pip."], hurt + 4)
    for stranger in ("Spy", "Priest"):
        assert post(pip, "do", action="heal", on=stranger, params={"amount": 4}).status_code == 403
    heard = all_they_can_read(pip)
    assert "Heal another" in heard and 'value="Bo"' in heard and "Spy" not in heard
    campaign.start_fight("Bo,Priest")
    assert post(pip, "do", action="heal", on="Bo", params={"amount": 4}).status_code == 403


def test_a_death_save_that_two_people_roll_counts_once(shared, pip):
    def roll(client, seen):
        body = {"who": "Pip", "action": "death_save", "params": {"roll": 5}}
        return client.post("/api/do", json=body, headers={"statwright-seen": str(seen)})

    seen = shared.campaign.do("Pip", "damage", {"amount": "hp"}).step
    first = roll(shared.gm, seen).json()["step"]
    assert "already been rolled for Pip" in roll(pip, seen).text
    assert shared.campaign["Pip"]["saves_failed"] == 1
    assert roll(shared.gm, first).is_success


def test_a_death_save_is_asked_for_until_it_is_rolled(shared, pip):
    def asked():
        pages = shared.gm.get("/tracker"), pip.get("/", follow_redirects=True)
        return ["Roll Death save" in each.text for each in pages]

    campaign = shared.campaign
    campaign.do("Pip", "damage", {"amount": "hp"})
    assert asked() == [True, True]
    assert post(pip, "do", action="death_save", params={"roll": 12}).is_success
    campaign.reveal_fighters("Spy")
    assert asked() == [False, False]
    campaign.undo("Pip")
    assert asked() == [True, True]
    post(pip, "do", action="death_save", params={"roll": 12})
    for _ in range(4):
        campaign.next_turn()
    assert asked() == [True, True]
