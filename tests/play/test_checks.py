"""Checks that read their dice."""

import re
from collections import Counter
from fractions import Fraction

import pytest

import statwright as sw
from statwright.character.dice_source import NoDice
from tests.play.test_odds_against_play import every_play
from tests.support import inline_game

GAME = """
inputs = { skill = 2, strain = 0, fate = 2 }
actions.strain = { params.amount = 0, set.strain = "strain + amount" }
actions.pay.set.fate = "fate - 1"
dice.boon.faces = ["", "hit", { hit = 1, luck = 1 }, { luck = 2 }]
dice.bane.faces = ["", "miss"]

[checks.fudge]
params.difficulty = 0
dice = "4dF"
bonus = "skill"
target = "difficulty"
grades = { win = "total > difficulty", lose = true }
follow_ups.invoke = { when = "fate > 0", bonus = 2, do = "pay", repeats = true }

[checks.natural]
params.difficulty.optional = true
dice = "d20"
bonus = "skill"
target = "difficulty"
grades = { critical = { when = "roll == 20", success = true }, success = "total >= 10" }

[checks.pool]
params.size = 3
rolls.base = "(size)d4"
dice = "count(base, this == 4)"
target = 1
parts.ones = "count(base, this == 1)"
grades.triumph = "matches(base) >= 2 and margin > 0"
follow_ups.push.rolls.base = "reroll(base, this in (2, 3))"
follow_ups.push.do = "strain"
follow_ups.push.with.amount = "ones"

[checks.assault]
opposed = "hold"
rolls.army = "2d4"
dice = "beats(army, opponent.wall)"
grades.rout = { when = "total == 2", success = true }
grades.tie = { when = "best(army) == best(opponent.wall)", success = false }

[checks.hold]
rolls.wall = "(skill)d2"
dice = "0"

[checks.omen]
rolls.cast = "pool(boon(2), bane(1))"
dice = "cast.hit - cast.miss"
target = 1
parts.luck = "cast.luck"

[actions.march]
let.way = "check(pool, size=2, then='push')"
set.skill = "skill + way.ones"
"""


@pytest.fixture(scope="module")
def ada():
    return inline_game(GAME).new("Ada")


@pytest.fixture
def table(ada, tmp_path):
    with sw.Campaign(tmp_path / "c") as campaign:
        campaign.keep(ada, ada.edit({"skill": 6}).renamed("Bo"))
        yield campaign


def test_grades_see_the_opponent(table):
    assert table.chance("Ada", "fudge", against="Bo")[0].grades["Win"] == Fraction(157, 6561)
    for seed in range(20):
        (result,) = table.check("Ada", "fudge", against="Bo", seed=seed)
        assert (result.grade, result.opponent.grade) != ("Win", "Win")


def test_a_grade_reads_the_natural_roll_and_decides_success(ada):
    assert ada.chance("natural", difficulty=30) == Fraction(13, 20)
    low = ada.check("natural", difficulty=30, roll=8)
    assert (low.grade, low.success) == ("Success", True)
    assert ada.check("natural", difficulty=30, roll=20).grade == "Critical"


def test_faces_are_typed(ada):
    result = ada.check("pool", base="4,4,1")
    assert (result.total, result.grade, result.parts) == (2, "Triumph", {"ones": 1})
    assert ada.check("pool", roll="4 2 3").total == 1
    assert ada.check("fudge", roll="1,1,0,-1").total == 3
    omen = ada.check("omen", cast="luck+hit,hit,miss")
    assert str(omen) == "Omen: cast (hit+luck, hit, miss) = 1 against 1: success, luck 1"
    for check, typed in [
        ("pool", {"base": "4,4"}),
        ("pool", {"base": "4,5,1"}),
        ("pool", {"roll": 2}),
    ]:
        with pytest.raises(sw.StatwrightError, match="face"):
            ada.check(check, **typed)
    with pytest.raises(sw.InputError, match="no face 'miss'"):
        ada.check("omen", cast="miss,hit,miss")


@pytest.mark.parametrize(
    ("check", "params", "opposed", "lucky"),
    [
        ("pool", {}, False, False),
        ("pool", {"size": 2, "then": "push"}, False, True),
        ("pool", {"size": 2, "then": "push"}, True, False),
        ("pool", {"base": "1,2,3", "then": "push"}, False, False),
        ("assault", {}, True, False),
        ("omen", {}, False, True),
    ],
)
def test_odds_equal_the_enumeration_of_rolling(ada, check, params, opposed, lucky):
    roller = ada.with_effect("Luck", {f"checks.{check}": "d2 - 2"}) if lucky else ada
    made = roller.attempt(check, params, NoDice(), ada if opposed else None)
    rolled, listed = Counter(), Counter()
    for chance, result in every_play(made.roll):
        rolled[result.success, result.grade, result.total, *result.parts.values()] += chance
    for result, chance in made.outcomes({"total", *made.check.parts}, None):
        listed[result.success, result.grade, result.total, *result.parts.values()] += chance
    assert rolled == listed
    assert made.chance() == sum(chance for (success, *_), chance in rolled.items() if success)


def test_a_push_keeps_what_it_should_costs_its_ones_and_comes_once(table):
    table.check("Ada", "pool", {"base": "1,4,2"})
    pushed = table.follow("Ada", "push", seed=1).reports[0].checks[0]
    kept = Counter(pushed.roll.named["base"].faces)
    assert (kept[1] >= 1, kept[4] >= 1, table["Ada"]["strain"]) == (True, True, kept[1])
    with pytest.raises(sw.RefusedError, match="not one that can be followed"):
        table.follow("Ada", "push")


def test_a_bonus_afterwards_stands_against_the_same_opposing_roll(table):
    (first,) = table.check("Ada", "fudge", against="Bo", seed=3)
    followed = [table.follow("Ada", "invoke").reports[0].checks[0] for _ in range(2)]
    margins = [each.margin - first.margin for each in followed]
    assert (margins, table["Ada"]["fate"]) == ([2, 4], 0)
    with pytest.raises(sw.RefusedError):
        table.follow("Ada", "invoke")


def test_an_action_pays_for_a_follow_up_and_its_odds_do_too(ada):
    played = Counter()
    for chance, (after, _) in every_play(lambda dice_source: ada.perform("march", {}, dice_source)):
        played[after["strain"]] += chance
    assert ada.prospects("march")[0].values["Strain"] == played
    assert len(played) == 3


def test_tables_take_ranges_columns_and_lists():
    game = inline_game("""
        inputs.level = 6
        tables.tier = { "..0" = 0, "1-4" = 1, 6 = 9, "5 to 10" = 2, "11+" = 3 }
        tables.slots = { "1-2" = [2, 0], "3+" = [4, 2] }
        tables.arms = { axe = { damage = "d6", weight = 4 }, bow = { damage = "d8", weight = 2 } }
        tables.loot = { 1 = ["rope", 5], 2 = ["gem", 50] }
        conditions.tired = { when = true, text = "Level {level}, {not a formula}" }
        conditions.keen = { when = true, text = "At level {level}." }
    """)
    ada = game.new("Ada")
    assert [ada.evaluate(f"tier({n})") for n in (-3, 4, 5, 6, 99)] == [0, 1, 2, 9, 3]
    formulas = ["slots(level)[1]", "arms('bow', 'weight') + 1", "loot(2)[1]", "loot(2)[2] * 2"]
    assert list(map(ada.evaluate, formulas)) == [4, 3, "gem", 100]
    assert [each.text for each in ada.sheet().conditions][1] == "At level 6."
    with pytest.raises(sw.RefusedError, match="no item 3"):
        ada.evaluate("slots(1)[3]")


@pytest.mark.parametrize(
    "rules",
    [
        'succeeds = "roll == 20"\nfails = "roll == 1"',
        'let.natural = "roll"\nsucceeds = "natural == 20"\nfails = "natural == 1"',
    ],
)
def test_the_natural_roll_can_decide_outright(rules):
    ada = inline_game(f"""
        [checks.hit]
        params.difficulty = 10
        dice = "d20"
        target = "difficulty"
        {rules}
    """).new("Ada")
    assert [ada.chance("hit", difficulty=n) for n in (30, 0)] == [Fraction(1, 20), Fraction(19, 20)]
    assert str(ada.check("hit", roll=20, difficulty=30)) == "Hit: rolled 20 against 30: success"


def test_the_opponent_can_be_given_their_own_dice_and_parameters(ada):
    typed = {"roll": 1, "opponent.roll": "+,+,0,-", "opponent.modifier": 3}
    result = ada.check("fudge", against=ada, **typed)
    assert (result.margin, str(result.opponent.roll)) == (-3, "4dF (1, 1, 0, -1) = 1")
    with pytest.raises(sw.InputError, match="Nobody rolls against Fudge"):
        ada.check("fudge", **typed)


def test_an_action_lends_its_check_the_dice_from_the_table(ada):
    assert ada.do("march", roll="1,4")["skill"] == 3


def test_the_dice_that_made_a_grade_are_marked():
    ada = inline_game("""
        [checks.act]
        rolls.pool = "3d6"
        dice = "best(pool)"
        grades.critical = "count(pool, this == 6) > 1"
    """).new("Ada")
    assert str(ada.check("act", roll="6,2,6")) == "Act: pool 3d6 (6*, 2, 6*) = 6: Critical"
    assert str(ada.check("act", roll="4,2,1")) == "Act: pool 3d6 (4*, 2, 1) = 4"


def test_first_needs_something_to_choose_among():
    with pytest.raises(sw.RulesetError, match="'first' needs a 'when', and an 'each'"):
        inline_game("actions.mark.steps.one = { first = true, says = 'x' }")


def test_a_roll_reads_an_entrys_field():
    hero = sw.ruleset("bulletproof-blues").new("Ada").with_entry("powers", "Blast", rank=7)
    assert hero.roll("powers.blast.rank").total == 7


def test_compounded_dice_that_are_kept_and_then_rerolled_have_odds():
    odds = sw.odds("8d10!!kh4ro1")
    assert (odds.lowest, sum(odds.weights.values())) == (4, odds.denominator)


POOL = """
effects.impaired.changes."checks.test" = -2
conditions.tired = { when = false, changes."checks.test" = -2 }
lists.gear.catalogue.chains.changes."checks.test" = -2
[checks.test]
"""


@pytest.mark.parametrize(
    "check",
    [
        'rolls.pool = "(7 + modifier)d10"\ndice = "count(pool, this >= 6)"\ntarget = 3',
        'let.size = "7 + modifier"\ndice = "(size)d10cs>=6"\ntarget = 3',
        'dice = "d100"\ntarget = "50 + 10 * modifier"\nunder = true',
        'dice = "d20"\nbonus = "3 * modifier"\ntarget = 5',
    ],
)
def test_an_effect_on_a_check_goes_where_its_modifier_goes(check):
    ada = inline_game(POOL + check).new("Ada")
    hampered = [*map(ada.with_effect, ["impaired", "tired"]), ada.with_entry("gear", "chains")]
    assert {each.chance("test") for each in hampered} == {ada.chance("test", modifier=-2)}
    assert ada.chance("test", modifier=-2) in (Fraction(1, 2), Fraction(3, 10))


def test_dice_are_not_added_to_the_successes_of_a_pool():
    ada = inline_game(POOL + 'let.size = "7 + modifier"\ndice = "(size)d10cs>=6"').new("Ada")
    with pytest.raises(sw.InputError, match="Give a whole number"):
        ada.with_effect("Bless", {"checks.test": "1d4"})


@pytest.mark.parametrize("dice", ['dice = "1d100"', 'rolls.percent = "1d100"'])
def test_a_follow_up_reads_the_roll(campaign, dice):
    luck = 'follow_ups.luck = { bonus = "min(roll - 45, 30)" }'
    ada = inline_game(f"[checks.test]\n{dice}\ntarget = 45\nunder = true\n{luck}").new("Ada")
    assert ada.chance("test", then="luck") == Fraction(3, 4)
    campaign.keep(ada)
    campaign.check("Ada", "test", {"roll": 60})
    assert "against 60 or less: success" in str(campaign.follow("Ada", "luck").reports[0].lines())


FOLLOWED = """
[checks.test]
rolls.p = "3d10"
dice = "count(p, this >= 6)"
target = 3
follow_ups.will.rolls.p = "pool(without(p, worst(p, 2)), reroll(worst(p, 2), this < 6))"
follow_ups.fix.rolls.p = "pool(4, 9)"
follow_ups.more.rolls.p = "pool(p, 1d{7})"
follow_ups.edge.bonus = "worst(p) + 1d{1}"
follow_ups.edge.rolls.p = "(count(p) - 2)d{5}"
"""


@pytest.mark.parametrize(
    ("then", "words"),
    [
        ("will", r"p \(8\*, 2→\d+\*?, 7\*\)"),
        ("fix", r"p \(4, 9\) = 1"),
        ("more", r"p \(2, 7\*, 8\*, 7\*\) = 3"),
        ("edge", r"p \(count\(earlier_p\) - 2\)d\{5\} \(5\) = 0.*with worst\(earlier_p\)"),
    ],
)
def test_a_follow_up_shows_the_dice_that_stayed_and_no_inner_name(then, words):
    result = inline_game(FOLLOWED).new("Ada").check("test", p="2,7,8", then=then, seed=1)
    assert re.search(words, str(result))
    assert not re.search("p:[0-9]|showing", str(sw.plain(result.roll)))


def test_an_if_can_pick_which_value_a_check_takes():
    ada = inline_game("""
        inputs = { cool = { default = 1, tags = "stat" }, hard = { default = 2, tags = "stat" } }
        checks.move = { params.stat.of = "stat", dice = "d4", bonus = "stat", target = 5 }
        calculators.odds.params.icy = false
        calculators.odds.gives.hit = "chance(move, stat=if icy then cool else hard)"
    """).new("Ada")
    assert [ada.calc("odds", icy=icy)["hit"] for icy in (True, False)] == [0.25, 0.5]


@pytest.mark.parametrize("test", ["this.key in ('siz', 'int')", "this.key != favored"])
def test_each_member_of_a_tag_can_be_asked_which_it_is(test):
    ada = inline_game(f"""
        inputs = {{ str.tags = "char", siz.tags = "char", int.tags = "char" }}
        values.favored = "if true then 'str' else 'luck'"
        methods.rolled = {{ scores = "char", roll = "if {test} then 2d1 else 1d1" }}
    """).new("Ada")
    assert [ada[key] for key in ("str", "siz", "int")] == [1, 2, 2]
