"""Tables that are rolled on, against every way that their dice can fall."""

from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import statwright as sw
from statwright import dice
from tests.support import inline_game

FILE = Path(__file__).parents[2] / "examples/kinds/random-tables.toml"
D4, D6 = range(1, 5), range(1, 7)


@pytest.fixture(scope="module")
def game():
    return sw.ruleset(FILE)


def chances(results):
    results = list(results)
    return {each: Fraction(n, len(results)) for each, n in Counter(results).items()}


def as_chances(odds):
    return {each: Fraction(n, odds.denominator) for each, n in odds.weights.items()}


# Every die is rolled, wanted or not, so that all of these are equally likely.
PURSES = [0 if r < 3 else a + b if r < 6 else 10 * c for r, a, b, c in product(D6, D6, D6, D4)]


def finds(bonus):
    found = Counter()
    for a, b, die in product(D6, D6, D4):
        gem, total = "garnet" if die < 4 else "black pearl", a + b + bonus
        plain = "Dust" if total < 7 else f"{die + 1} bone beads" if total < 10 else f"A {gem}"
        for purse, chance in chances(PURSES).items():
            found[plain if total < 12 else f"A {gem} in a ring worth {purse + 20}"] += chance / 144
    return found


def test_the_odds_of_tables(game):
    assert as_chances(game.odds("purse")) == chances(PURSES)
    assert as_chances(game.odds("finds")) == finds(0)
    assert as_chances(game.odds("finds(2d6 + 2)")) == finds(2)


def test_each_mention_is_a_new_roll(game):
    pairs = product(chances(PURSES).items(), repeat=2)
    assert game.odds("purse > purse").chance == sum(p * q for (a, p), (b, q) in pairs if a > b)


def test_the_odds_of_an_action_that_rolls_on_them(game):
    [prospect] = game.new("Ada").prospects("search", hours=1)
    pairs = product(finds(1).items(), chances(PURSES).items())
    assert prospect.said == {f"{it}, and {n} silver.": p * q for (it, p), (n, q) in pairs}


def test_rolls_keep_to_the_odds_and_show_only_their_own_dice(game):
    rolls = [game.roll("finds", seed) for seed in range(600)]
    assert {each.total for each in rolls} <= finds(0).keys()
    assert 200 < sum(each.total == "Dust" for each in rolls) < 300
    assert "finds(2d6 (1, 1)) = Dust" in map(str, rolls)
    assert "gems(1d4 (" in str(game.roll("finds(12)")) and "named" not in rolls[0].plain()
    assert dice.describe(game.odds("gems").tree) == "the row of gems for 1 die of 4 sides"


def test_creation_rolls_each_stat_and_table(game):
    many = sw.generate(game, 3000, seed=1)
    assert (set(many["brawn"]), set(many["size"])) == (set(range(3, 19)), set(range(8, 19)))
    assert set(many.evaluate("stamina - size // 4")) == set(D6)
    assert set(many.evaluate("silver - nerve")) == set(PURSES)
    assert 1400 < Counter(many["trade"])["ditch digger"] < 1600
    for each in (game.new("Ada", seed=seed) for seed in range(40)):
        assert each["stamina"] - each["size"] // 4 in D6
        assert each["silver"] - each["nerve"] in PURSES
        assert each["trade"] in ("ditch digger", "tinker", "sexton")


def test_a_table_may_read_the_sheet_or_be_looked_up():
    game = inline_game("""
    inputs.level = 3
    values.rank = "ranks(level)"
    tables.pay = { roll = "d2", 1 = "{(level)d1}", 2 = "0" }
    tables.ranks = { roll = "d6", 1-2 = "squire", 3-6 = "knight of level {level}" }
    tables.words = { roll = "a row like any other", tuck = "and so is this" }
    """)
    ada = game.new("Ada")
    assert as_chances(ada.odds("pay")) == chances([3, 0])
    assert ada["rank"] == "knight of level 3" and "knight" in str(ada.explain("rank"))
    assert ada.evaluate("words('roll')") == "a row like any other"
    with pytest.raises(sw.StatwrightError, match="reads Level, so it needs a character"):
        game.roll("pay")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a = { roll = "d2", 1 = "x", 2 = "{a} and {a}" }', "without end: a → a"),
        ('a = { roll = "d1", 1 = "{b}" }\nb = { roll = "d1", 1 = "x {a(1)}" }', "without end"),
        ('notes = { roll = "d1", 1 = "x" }', "this one is taken"),
        ('a = { roll = "a", 1 = 1 }', "without end: a → a"),
        ('a = { roll = "2d6", 2-6 = "x", 8-12 = "y" }', "tables.a: The table 'a' has no row for 7"),
        ('a = { roll = "d2", 1 = "x {1d}", 2 = "y" }', "tables.a.1"),
        ('a = { roll = "d1", 1 = "{b}" }\nb = { roll = "d1", 1 = "{c}" }', "tables.b.1"),
        ('a = { roll = "d2", 1 = 3, 2 = "{b}" }\nb = { roll = "d1", 1 = "x" }', "Add words"),
        ('a = { roll = "d2", 1 = [1], 2 = [2] }', "one number or one text"),
        ('a = { roll = "d2", 1 = "x", two = "y" }', "number its rows"),
        ('a = { roll = "d1", 1 = 1 }\n[values]\nv = "a"', "Dice cannot be rolled here"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(sw.RulesetError, match=message) as refused:
        inline_game(f"[tables]\n{text}")
    assert "has 1 mistake" in str(refused.value)


def test_tables_that_double_at_each_level_are_refused():
    rows = (f't{n} = {{ roll = "d1", 1 = "{{t{n + 1} + t{n + 1}}}" }}' for n in range(40))
    with pytest.raises(sw.RulesetError, match="700,000"):
        inline_game("[tables]\n" + "\n".join(rows) + '\nt40 = { roll = "d1", 1 = 1 }')
