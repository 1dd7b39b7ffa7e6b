"""Formulas that choose a stat, and fields that name a skill which their holder may lack."""

from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import statwright as sw
from tests.support import inline_game

PLAYBOOKS = Path(__file__).parents[2] / "examples/kinds/playbooks.toml"
SKILLS_AS_STATS = """
[kinds.skill]
optional = true
typed = "rank"
inputs.rank = 0
values.half = "this // 2"
[stats]
guns = "skill"
fists = "skill"
[lists.arms]
inputs.skill.of = "skill"
values.aim = "if given(skill) then skill else -2"
check = "shoot"
with.skill = "skill"
[checks.shoot]
params.skill.of = "skill"
dice = "d6"
bonus = "if given(skill) then skill else -2"
target = 4
[checks.teach]
params.skill.of = "skill"
dice = "d6"
bonus = "skill"
[calculators.drill]
params.arm.entry = "arms"
gives.trained = "given(arm.skill)"
"""
CHOOSER = """
[kinds.stat]
typed = "base"
inputs.base = 0
values.double = "2 * this"
[stats]
cool = "stat"
hard = "stat"
[inputs]
class.choices_from = "classes"
favorite.of = "stat"
[tables]
classes = { monk = "Cool", thug = "hard" }
[methods.dice]
scores = "stat"
roll = "d6"
"""


def test_an_attacks_odds_against_every_roll():
    game = sw.ruleset(PLAYBOOKS)
    foe = game.new("Bo", method="entered")
    for icy, rank, moods in product([False, True], [None, 0, 2], [[], ["afraid", "angry"]]):
        ada = game.new("Ada", {"cool": 2, "hard": -1}, "entered").with_entry("gear", "Sabre")
        ada = ada.with_entry("skills", "Bows", rank=3)
        ada = ada.with_entry("moves", "Ice Water") if icy else ada
        ada = ada if rank is None else ada.with_entry("skills", "Blades", rank=rank)
        for mood in moods:
            ada = ada.do("mark", mood=mood)
        bonus = (2 if icy else -1) + (-1 if rank is None else rank) - len(moods)
        hits = sum(a + b + bonus >= 7 for a, b in product(range(1, 7), repeat=2))
        assert ada.prospects("attack", foe, weapon="Sabre")[0].hit == Fraction(hits, 36)


def test_a_misspelt_skill_is_not_rolled_untrained():
    ada = sw.ruleset(PLAYBOOKS).new("Ada", method="entered").with_entry("gear", "Sabre")
    with pytest.raises(sw.StatwrightError, match="has no Bldes"):
        ada.check("move", stat="cool", skill="Bldes")


@pytest.mark.parametrize(
    ("values", "sixths", "words"),
    [({"guns": 1}, 4, "Guns 1, because Ada has Guns"), ({}, 1, "because Ada does not have Guns")],
)
def test_a_weapon_names_a_stat_that_may_be_lacking(values, sixths, words):
    ada = inline_game(SKILLS_AS_STATS).new("Ada", values).with_entry("arms", "Colt", skill="guns")
    assert ada.chance("Colt") == ada.chance("shoot", skill="guns") == Fraction(sixths, 6)
    assert ada.calc("drill", arm="Colt") == {"trained": bool(values)}
    assert words in str(ada.explain("Colt"))


def test_a_check_that_does_not_ask_still_needs_the_stat():
    with pytest.raises(sw.StatwrightError, match="Ada has no Guns"):
        inline_game(SKILLS_AS_STATS).new("Ada").check("teach", skill="guns")


def test_a_field_reads_the_entry_that_it_names():
    game = inline_game("""
    inputs.guard = 0
    values.best = "max(arms, total)"
    [lists.arts]
    inputs.rank = 1
    values.total = "rank + 1"
    [lists.arms]
    inputs.art.of = "arts"
    values.total = "if given(art) then art.total else -1"
    catalogue.staff = { art = "Stick fighting", changes.guard = "given(art) + art.rank" }
    """)
    ada = game.new("Ada").with_entry("arms", "Staff")
    assert (ada["best"], ada["guard"]) == (-1, 0)
    ada = ada.with_entry("arts", "stick Fighting", rank=3)
    assert (ada["best"], ada["guard"]) == (4, 4)
    assert "Stick fighting total 4, because Ada has Stick fighting" in str(ada.explain("Staff"))


@pytest.mark.parametrize(
    "formula", ["classes(class)", "favorite", "if hard > cool then hard else classes(class)"]
)
def test_a_value_stands_for_the_stat_that_it_chooses(formula):
    game = inline_game(f'{CHOOSER}[values]\nlead = {{ of = "stat", formula = "{formula}" }}')
    ada = game.new("Ada", {"cool": 3, "hard": 1}).with_effect("Calm", {"cool": 1})
    assert ada.evaluate("text(lead, lead.label, lead.double, favorite.double)") == "4Cool88"
    bo = game.new("Bo", {"cool": 1, "hard": 2, "class": "thug", "favorite": "hard"})
    assert bo.evaluate("lead.key") == "hard"


def test_a_population_chooses_for_each_character():
    choice = 'lead = { of = "stat", formula = "if hard > cool then hard else cool" }'
    many = sw.generate(inline_game(f"{CHOOSER}[values]\n{choice}"), 50, seed=1)
    assert list(many.evaluate("lead.double")) == [2 * max(e["cool"], e["hard"]) for e in many]


def test_explanations_name_the_choice_and_the_conditions():
    ada = sw.ruleset(PLAYBOOKS).new("Ada", {"cool": 2}, "entered").with_entry("moves", "Ice Water")
    assert "Cool 2, because Ada has Ice Water" in str(ada.explain("fights_with"))
    assert "Ada is angry" in str(ada.do("mark", mood="angry").explain("strain"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[values]\nx = { of = "stat", formula = "3" }', "must name one of the values"),
        ('[values]\nx = { of = "stta", formula = "cool" }', "Did you mean 'stat'"),
        ('[values]\nx = { of = "stat" }', "lacks its 'formula'"),
        ('[values]\nx = { of = "stat", text = "cool" }', "write a 'formula'"),
        ('[values]\nx = { of = "stat", formula = "x" }', "depend on each other"),
        ('[values]\nx = "favorite.doubel"', "Did you mean 'double'"),
        ('[checks.c]\ndice = "d6"\nparams.p.of = "gear"', 'write entry = "gear"'),
        ('[lists.l]\ninputs.p.of = "l"\nvalues.v = "p.v"', "depend on each other"),
        ('[lists.l]\ninputs.p.of = "gear"\nvalues.v = "p.quantty"', "Did you mean 'quantity'"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(sw.RulesetError, match=message) as refused:
        inline_game(CHOOSER + text)
    assert "has 1 mistake" in str(refused.value)
