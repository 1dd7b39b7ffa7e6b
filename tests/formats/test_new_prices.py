"""What was saved before skills and powers had prices or rolls keeps its numbers."""

import pytest

import statwright as sw
from statwright.authoring.load import from_text
from statwright.character.record import Entry, Record

FLIGHT = Entry("powers", "Flight", {"rank": 16})
LAW = Entry("skills", "Law", {"attribute": "logic", "rank": 2})


def saved(game, method="points", entries=(), **inputs):
    game = sw.ruleset(game) if isinstance(game, str) else game
    return game.restore(Record("Ada", game.id, method, inputs=inputs, entries=entries))


def overlay(game_id, body):
    return from_text(f'format = 2\nextends = "{game_id}"\n{body}', "house.toml")


def test_a_power_keeps_what_it_cost():
    blast = Entry("powers", "Blast", {"rank": 5, "cost": 3})
    ada = saved("bulletproof-blues", entries=(FLIGHT, blast)).do("award", amount=2)
    ada = ada.with_entry("powers", "Blast", {"notes": "Blue"})
    assert (ada["spent"], ada["xp"]) == (10, 2)
    assert ada.with_entry("powers", "Claws", {"rank": 2})["spent"] == 12


def test_it_keeps_an_overlays_usual_cost():
    game = overlay("bulletproof-blues", "[lists.powers]\ninputs.cost = 2")
    assert saved(game, entries=(FLIGHT,))["spent"] == 9


@pytest.mark.parametrize(
    ("inputs", "spent"), [({}, 1), ({"cp": 4}, 0), ({"logic.gained": 1}, 0)], ids=str
)
def test_a_skill_stays_free_and_a_new_one_is_priced_only_before_any_award(inputs, spent):
    ada = saved("vers", entries=(LAW,), **inputs)
    assert ada["spent"] == 0
    assert ada.with_entry("skills", "Chess", {"attribute": "logic", "rank": 1})["spent"] == spent


@pytest.mark.parametrize(("method", "unbanked"), [("rolled", 2), ("points", 2), ("entered", 0)])
def test_the_picks_of_earlier_levels_are_still_to_make(method, unbanked):
    assert saved("bean-me", method, level=4, levels_played=1)["unbanked"] == unbanked


def test_an_overlay_that_paid_for_powers_still_charges_in_full():
    body = '[inputs]\nmana = 5\n[lists.powers]\ncost = "rank // 4"\npaid_from = "mana"'
    ada = saved(overlay("bulletproof-blues", body), entries=(FLIGHT,))
    assert ada["mana"] == 1
    with pytest.raises(sw.StatwrightError, match="That costs 2 Mana"):
        ada.with_entry("powers", "Claws", {"rank": 8})


@pytest.mark.parametrize(
    ("game_id", "entry"),
    [
        ("bulletproof-blues", FLIGHT),
        ("vers", Entry("abilities", "Ward", {"rank": 1})),
        ("bean-me", Entry("minor_skills", "Lore", {"points": 1})),
        ("bean-me", Entry("major_skills", "Smash", {"points": 0, "attribute": "str"})),
    ],
)
def test_an_overlay_that_rolled_them_keeps_its_roll(game_id, entry):
    body = f'[checks.luck]\ndice = "d4"\ntarget = 4\n[lists.{entry.list}]\ncheck = "luck"'
    assert saved(overlay(game_id, body), "entered", (entry,)).chance(entry.name) == 0.25


def test_an_overlay_may_have_put_words_in_place_of_a_speed():
    game = overlay("bulletproof-blues", '[values]\nrun = { text = "Agility {agility}" }')
    assert saved(game)["run"] == "Agility 1"
