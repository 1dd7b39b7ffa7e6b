from fractions import Fraction

import pytest

import statwright as sw
from tests.support import inline_game


@pytest.fixture
def game():
    return sw.ruleset("bean-me")


@pytest.fixture
def ada(game):
    return game.new("Ada", {"con": 13, "level": 5}, method="entered", options=["leeching"], seed=7)


def test_the_documented_tour(ada):
    assert ada["hp.max"] == 37
    assert (ada.do("damage", amount=20)["hp"], ada["hp"]) == (17, 37)
    assert ada.with_effect("Enlarge", {"str": 2}, rounds=3, lasting=False)["str"] == 12
    assert ada.calc("turn", degrees=90, speed=60)["difficulty"] == 24
    assert ada.chance("avoidance", difficulty=15, cover=50) == 1
    assert ada.check("avoidance", difficulty=15, roll=12).success
    assert "abs(13) + floor(6 * (5 - 1) * 1) + 0" in ada.explain("hp.max").in_full()


@pytest.mark.parametrize("name", ["con", "CON", "Constitution", " constitution "])
def test_an_attribute_answers_to_every_name(ada, name):
    assert (ada[name], ada[f"{name.strip()}.Mod"]) == (13, 6)
    assert ada.do("HARM", Attribute=name, amount=1)["con"] == 12


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rac", "Ada has no Racial"),
        ("rac.mod", "Ada has no Racial"),
        ("beau.mod", "Beauty has no part called 'mod'"),
        ("avoidence", "Did you mean 'avoidance'"),
    ],
)
def test_a_value_that_is_lacking_is_a_fault(ada, name, message):
    with pytest.raises(sw.UnknownNameError, match=message):
        ada[name]


def test_a_refused_build_lists_every_problem(game):
    with pytest.raises(sw.BuildError) as refusal:
        game.new("Ada", {"con": 19, "str": 2, "virtue": 101, "luck": 1, "dap": 3}, "points")
    assert sorted(problem.key for problem in refusal.value.problems) == [
        "budget",
        "con",
        "dap",
        "luck",
        "str",
        "virtue",
    ]
    assert "Constitution must be from 3 to 18, not 19." in str(refusal.value)


@pytest.mark.parametrize("typed", ["+12", " 12 ", "12.0", 12.0, Fraction(12)])
def test_a_number_as_people_type_it(game, typed):
    assert game.new("Ada", {"con": typed, "level": typed}, "entered")["hp.max"] == 78


@pytest.mark.parametrize(
    "typed", ["twelve", 12.5, True, "1e999999999", 10**40, [12], None, float("nan")]
)
@pytest.mark.parametrize("key", ["con", "level", "hp"])
def test_what_is_not_a_whole_number_is_refused(game, key, typed):
    with pytest.raises(sw.BuildError):
        game.new("Ada", {key: typed}, "entered")


def test_rolling_repeats_under_a_seed(game):
    assert game.new("A", seed=1) == game.new("A", seed=1) != game.new("A", seed=2)


def test_an_edit_keeps_gains_wounds_and_banked_points(ada):
    played = ada.do("level_up", picks="con,ref,str,wis", improve="con").do("damage", amount=9)
    fixed = played.edit({"con": 11})
    assert (fixed["con"], fixed["hp.max"] - fixed["hp"], fixed["con.skill_points"]) == (12, 9, 7)


def test_an_edit_is_checked_under_the_method_without_effects():
    hero = sw.ruleset("bonus-stats").new("Bo", {"str": 4, "dex": 2}).with_effect("Rage", {"str": 8})
    assert hero.edit({"con": 0})["spent"] == 12
    with pytest.raises(sw.BuildError, match="1 too many"):
        hero.edit({"con": 1})
    assert hero.edit({"con": 1}, method="entered")["con"] == 1


def test_notices_do_not_refuse():
    stats = sw.ruleset("bonus-stats")
    assert "old 3d6 score" in stats.new("Bo", {"str": 15}, "entered").notices[0]
    assert "4 unspent" in stats.new("Bo", {"str": 4}).notices[0]


def test_an_action_never_bakes_an_effect_into_the_base(ada):
    grown = ada.with_effect("Drain", {"level": -2}).do("level_up", picks="con,ref,str,wis")
    assert grown.without_effect("Drain")["level"] == 6


def test_an_effect_with_no_duration_never_expires(ada):
    assert ada.with_effect("Curse", {"str": -1}).do("end_round", rounds=10**12)["str"] == 9


def test_a_formula_effect_follows_what_it_reads(ada):
    wise = ada.with_effect("Insight", {"avoidance": "wis.mod"}).with_effect("Owl", {"wis": 4})
    assert wise["avoidance"] == 5 + 7
    assert wise.explain("avoidance").steps[0].working == "5 + 0 + 7 [Insight]"


def test_an_effect_that_would_loop_is_refused_with_the_loop(ada):
    with pytest.raises(sw.RefusedError, match="depend on itself") as refusal:
        ada.with_effect("Vigor", {"con": "hp.max // 10"})
    assert all(member in str(refusal.value) for member in ("con", "hp.max", "Vigor"))


def test_a_halved_effect_reports_both_amounts():
    bo = sw.ruleset("bonus-stats").new("Bo").with_effect("Charm", {"str": 1})
    assert str(bo.effects[0]) == "Charm: STR +0 (published +1)"
    assert bo.explain("str").rulings[0].key == "halving"


def test_an_amount_may_be_dice_or_a_formula(ada):
    assert ada.do("damage", amount="hp.max // 2")["hp"] == 19
    assert ada.do("damage", amount="3d1 + level")["hp"] == 29
    assert ada.do("damage", amount="1d1 - 5") == ada


def test_a_roll_that_the_die_cannot_show_is_refused(ada):
    with pytest.raises(sw.InputError, match="cannot roll 21"):
        ada.check("avoidance", difficulty=10, roll=21)


def test_the_ladder_and_opposed_checks_are_exact(ada):
    ladder = {rung.difficulty: rung.chance for rung in ada.ladder("avoidance")}
    assert (len(ladder), ladder[6], ladder[25]) == (20, 1, Fraction(1, 20))
    assert ada.chance("str", against=ada) == Fraction(21, 40)
    assert ada.chance("avoidance", against=ada.do("harm", attribute="ref", amount=10)) == 1


def test_an_attack_is_rolled_against_the_defense():
    blues = sw.ruleset("bulletproof-blues")
    ace, mook = blues.new("Ace", {"prowess": 5}), blues.new("Mook", {"prowess": 4})
    assert ace.chance("melee", against=mook) == Fraction(7, 12)
    assert ace.check("melee", against=mook, roll=7).margin == 0


def test_changed_values_are_marked_on_the_sheet(ada):
    sheet = ada.with_effect("Enlarge", {"str": 2}).do("harm", attribute="ref", amount=2).sheet()
    marks = {cell.key: cell.changed for panel in sheet.panels for cell in panel.cells}
    assert (marks["str"], marks["melee_bonus"], marks["ref"], marks["con"]) == (1, 1, -1, 0)


def test_an_untaken_branch_never_raises_and_a_taken_one_names_its_value():
    game = inline_game("""
        inputs.n = 1
        values.safe = "if n == 0 then 0 else 6 / n"
        values.risky = "6 // (n + 1)"
    """)
    assert [game.new("A", {"n": n})["safe"] for n in (0, 4)] == [0, Fraction(3, 2)]
    with pytest.raises(sw.BuildError, match=r"'risky'.*divides by zero"):
        game.new("A", {"n": -1})


def test_a_flat_sum_of_a_thousand_terms_and_fifty_levels_compile():
    deep = "abs(1+2*" * 49 + "n" + ")" * 49
    game = inline_game(
        f'inputs.n = 1\nvalues.long = "{"+".join("n" * 1000)}"\nvalues.deep = "{deep}"'
    )
    ada = game.new("A").with_effect("More", {"deep": "n"})
    assert (ada["long"], ada["deep"]) == (1000, 2**50)
    assert ada.explain("deep").steps[0].value == 2**50


def test_a_roll_under_check_adds_its_bonus_to_the_target():
    game = inline_game("""
        inputs.skill = 60
        checks.test = { dice = "d100", target = "skill", under = true }
    """)
    ada, bo = game.new("Ada"), game.new("Bo", {"skill": 59})
    assert ada.chance("test", modifier=5) == Fraction(13, 20)
    assert str(ada.check("test", roll=37, modifier=5)) == (
        "Test: rolled 37 against 65 or less: success by 28"
    )
    assert not ada.check("test", roll=61).success
    wins = sum(60 - own >= 59 - other for own in range(100) for other in range(100))
    assert ada.chance("test", against=bo) == Fraction(wins, 10_000)


def test_a_typed_formula_rounds_down(ada):
    assert ada.do("damage", amount="5d1 / 2")["hp"] == 35


def test_a_formula_effect_that_fails_is_named(ada):
    with pytest.raises(sw.RefusedError, match="The effect 'Rage' cannot be worked out"):
        ada.with_effect("Rage", {"str": "10 // hp"}).do("damage", amount=37)


def test_the_sheet_prints_racial_dice_only_where_they_are_not_the_usual(game):
    sheet = game.new("Rex", {"int.dice": "3(3d6)"}, seed=1).sheet()
    dice = {c.key: c.text for panel in sheet.panels for c in panel.cells if c.key.endswith(".dice")}
    assert dice == {"int.dice": "3(3d6)"}


def test_powers_count_toward_the_notices_about_a_budget():
    ace = sw.ruleset("bulletproof-blues").new("Ace", {"budget": 10})
    assert (ace["END"], ace.notices) == (2, ["3 of the 10 character points are unspent."])
    assert ace.with_entry("powers", "Blast", rank=3, cost=3).notices == []
    assert (
        "past the starting budget" in ace.with_entry("powers", "Blast", rank=4, cost=4).notices[0]
    )
