from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from tests.support import inline_game

NAMES = st.sampled_from(["A", "B", "C"])


@pytest.fixture
def ada():
    return sw.ruleset("vers").new("Ada", {"agility": 2, "cp": 10}, "entered")


@given(
    st.lists(
        st.tuples(NAMES, st.sampled_from(["str", "con", None]), st.integers(0, 9)), max_size=12
    )
)
def test_points_are_conserved_over_purchases_and_refunds(steps):
    banked = {"str": 12, "con": 7}
    typed = {f"{key}.skill_points": points for key, points in banked.items()}
    character, held = sw.ruleset("bean-me").new("Ada", typed, "entered"), {}
    for name, attribute, points in steps:
        with suppress(sw.StatwrightError):
            if attribute is None:
                character = character.without_entry(name)
                del held[name]
            else:
                character = character.with_entry(
                    "major_skills", name, attribute=attribute, points=points
                )
                held[name] = (attribute, points)
        for key, total in banked.items():
            paid = sum(cost for purse, cost in held.values() if purse == key)
            assert character[f"{key}.skill_points"] == total - paid >= 0


def test_a_purchase_that_cannot_be_paid_for_is_refused(ada):
    with pytest.raises(sw.RefusedError, match="costs 11 Character Points, and Ada has 10"):
        ada.with_entry("abilities", "Flight", rank=1, cost=11)


def test_adding_again_changes_only_the_keys_given(ada):
    ada = ada.with_entry("skills", "Stealth", attribute="Agility", rank=2, cost=3)
    ada = ada.with_entry("skills", "STEALTH", rank=3)
    assert ada.record.entries[0].fields == {"attribute": "agility", "rank": 3, "cost": 3}
    assert ada.check("stealth", roll=7).success


def test_typed_points_are_what_is_left_after_purchases(ada):
    ada = ada.with_entry("abilities", "Flight", rank=1, cost=4).edit({"cp": 1})
    assert (ada["cp"], ada.without_entry("Flight")["cp"]) == (1, 5)


def test_an_entry_effect_of_zero_is_removed(ada):
    worn = ada.with_entry("gear", "Boots", {"effect.Agility": 1})
    assert worn["agility"] == 3
    assert worn.with_entry("gear", "Boots", {"effect.agility": "0"}).record.entries[0].changes == {}


@pytest.mark.parametrize(
    ("list_name", "name", "fields", "message"),
    [
        ("skills", "Climb", {"rank": 1}, "needs attribute="),
        ("skills", "Dodge", {"attribute": "agility", "rank": 1}, "game's own checks"),
        ("skils", "Climb", {}, "Did you mean 'skills'"),
        ("gear", "Rope", {"quantiy": 1}, "Did you mean 'quantity'"),
        ("gear", " ", {}, "1 to 200 characters"),
    ],
)
def test_a_bad_entry_names_the_cause(ada, list_name, name, fields, message):
    with pytest.raises(sw.StatwrightError, match=message):
        ada.with_entry(list_name, name, fields)


def test_formulas_sum_and_count_a_list_and_a_limit_can_cap_it():
    game = inline_game("""
        lists.knacks.inputs.rank = 1
        values.total = "sum(knacks.rank)"
        values.best = "max(0, knacks.rank)"
        values.strong = "count(knacks, rank > 1)"
        limits.three = { that = "count(knacks) <= 3", message = "Choose three knacks." }
    """)
    ada = game.new("Ada")
    for rank in (1, 2, 4):
        ada = ada.with_entry("knacks", f"Knack {rank}", rank=rank)
    assert (ada["total"], ada["best"], ada["strong"]) == (7, 4, 2)
    assert ada.explain("total").steps[0].working == "1 [Knack 1] + 2 [Knack 2] + 4 [Knack 4]"
    with pytest.raises(sw.RefusedError, match="Choose three"):
        ada.with_entry("knacks", "A fourth")


def test_a_tracker_works_in_rolls_and_effects(ada):
    ada = ada.with_tracker("Armor class", value=12).with_effect("Dodge", {"armor class": "agility"})
    assert ada["Armor class"] == 14
    assert ada.odds("d20 >= armor_class").mean * 20 == 7
    assert ada.explain("armor_class").effects[0].name == "Dodge"
    with pytest.raises(sw.RefusedError, match="Dodge uses Armor class"):
        ada.without_tracker("armor class")


def test_a_tracked_pool_keeps_its_losses_and_stops_at_its_maximum(ada):
    ada = ada.with_tracker("HP", max=20).with_tracker("hp", lose=8)
    assert ada.with_tracker("hp", max=25)["hp"] == 17
    assert ada.with_effect("Aid", {"hp.max": 5})["hp"] == 17
    assert ada.with_tracker("hp", gain=99)["hp"] == 20
    assert ada.with_tracker("hp", value=3)["hp"] == 3
    with pytest.raises(sw.InputError, match="at most 20"):
        ada.with_tracker("hp", value=21)


def test_a_tracker_cannot_hide_a_value_or_start_by_a_typo(ada):
    with pytest.raises(sw.ConflictError, match="already has Agility"):
        ada.with_tracker("agility", value=1)
    with pytest.raises(sw.UnknownNameError, match="Did you mean 'arrows'"):
        ada.with_tracker("arrows", value=5).with_tracker("arows", lose=1)


@pytest.mark.parametrize("effect", [{"effect.ac": 3}, {"effect.logic": "AC // 5"}])
def test_gear_that_is_switched_off_still_holds_on_to_a_tracker(ada, effect):
    ada = ada.with_tracker("ac", value=10).with_entry("gear", "Mail", effect, active=False)
    with pytest.raises(sw.RefusedError, match="Mail uses ac"):
        ada.without_tracker("ac")


def test_points_that_were_only_lent_leave_a_notice(ada):
    ada = ada.with_effect("Loan", {"cp": 5}).with_entry("abilities", "Flight", rank=1, cost=14)
    assert ada.without_effect("Loan").notices == [
        "Character Points: 4 more are spent than were earned."
    ]


def test_a_sum_passes_over_entries_that_leave_the_field_out():
    game = inline_game("""
        [lists.gear]
        inputs.weight = { optional = true }
        [values]
        load = "sum(gear.weight)"
    """)
    ada = game.new("Ada", method="entered").with_entry("gear", "Map", {})
    assert ada.with_entry("gear", "Anvil", {"weight": 90})["load"] == 90


def test_gear_that_has_run_out_grants_nothing():
    game = inline_game("""
        [lists.spells.catalogue.light]
        [lists.gear.catalogue.wand]
        grants = "spells.light"
    """)
    ada = game.new("Ada", method="entered").with_entry("gear", "Wand", {})
    assert ada.evaluate("has(spells, 'Light')")
    assert not ada.with_entry("gear", "Wand", {"quantity": 0}).evaluate("has(spells, 'Light')")
