"""Rolls that are read: known figures, what a roll shows, and mistakes."""

from collections import Counter
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statwright.dice import bounds, describe, joint_odds, odds, odds_table, roll
from statwright.errors import ExpressionError, InputError
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Call
from tests.dice.enumeration import enumerate_rolls
from tests.support import inline_game

PUSHED = (
    "count(pool(reroll(base, this > 1 and this < 6), reroll(skill, this < 6)), this == 6) >= 1"
    " where base = 7d6, skill = 2d6"
)


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("count(3d6, this == 6) >= 2", "2/27"),
        ("best(3d6) in (4, 5)", "49/108"),
        ("worst(2d6) == 6", "1/36"),
        ("matches(5d6) == 5", "1/1296"),
        ("straight(5d6) == 5", "5/162"),
        ("beats(3d6, 2d6) == 2", "1445/3888"),
        ("best(pool(1d8!!, 1d6!!)) >= 8", "71/288"),
        ("best(p) + 3 >= 4 and count(p, this == 1) < 2 where p = pool(1d8!!, 1d6!!)", "47/48"),
        ("count(c, this < a) == 2 where a = 1d6 + 2, c = 2d10", "139/600"),
        ("best(without(0d6, 2d6)) == 0", "1"),
        (PUSHED, "754219338347/793437161472"),
        ("count(reroll(20d10, this < 7, 3), this >= 7) == 0", str(Fraction(3, 5) ** 23)),
        ("die_size(worst(pool(1d4, 1d6))) == 4", "7/12"),
        ("best(each(2d6, 7 - this)) == 6", "11/36"),
        ("6 in faces(2d6)", "11/36"),
        ("count(p, this == best(p)) == 40 where p = 40d6", f"1/{6**39}"),
        ("(a where a = 1) + a == 3 where a = 2", "1"),
        ("a == 3 where b = (c + 1 where c = 1), a = b + 1", "1"),
    ],
)
def test_known_figures(text, chance):
    assert odds(text).is_comparison
    assert odds(text).chance == Fraction(chance)


@pytest.mark.parametrize("dice", ["1000d6ro1", "100d20", "10d10!", "30d6!!"])
def test_the_best_are_those_that_a_keep_leaves(dice):
    kept = odds(f"{dice}kh3")
    for text in [f"best({dice}, 3)"] + [f"best(p, 3) where p = {dice}"] * ("1000" not in dice):
        found = odds(text)
        assert [*map(found.exactly, kept.weights)] == [*map(kept.exactly, kept.weights)]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("count(showing(4d6, 6, 2, 5, 1), this > 4)", "(6*, 2, 5*, 1)"),
        ("best(showing(4d6dh1, 6, 2, 5, 1))", "(~6~, 2, 5*, 1)"),
        ("matches(showing(3d6!, 6, 2, 5, 2))", "(6!, 2*, 2*, 5)"),
        ("straight(showing(4d6, 3, 6, 2, 4))", "(3*, 6, 2*, 4*)"),
        ("without(showing(3d6, 3, 3, 1), pool(3))", "(3, 3*, 1*)"),
        ("beats(showing(3d6, 2, 6, 4), pool(5, 4))", "(2, 6*, 4)"),
        ("showing(reroll(3d6, this < 5, 2), 4, 1, 3, 6, 5)", "(4, 1→6, 3→5)"),
        ("best(showing(pool(1d4, 1d8), 3, 3))", "1d4 (3*), 1d8 (3)"),
        ("p + p where p = showing(2d6, 2, 6)", "(2, 6)"),
        ("showing(reroll(2d6, this < 3), 6, 1, 4)", "(6, 1), this < 3) (6, 1→4)"),
    ],
)
def test_a_roll_marks_the_dice_that_counted(text, shown):
    assert shown in str(roll(text))


@pytest.mark.parametrize("dice", ["4d6!kh3", "3d6ro<=3!!", "2d20kh1 + 1d4", "2d40rr<=39"])
def test_a_named_roll_can_be_made_again_from_its_faces(dice):
    for seed in range(20):
        first = roll(f"p where p = {dice}", seed=seed).named["p"]
        again = f"p where p = showing({dice}, {', '.join(map(str, first.drawn))})"
        assert roll(again).named["p"] == first
        assert odds(again).weights == {first.total: 1}


def test_several_readings_are_rolled_and_solved_together():
    text = "(best(p), count(p, this == 1), o > 1) where p = 2d2, o = d2"
    halves = {(1, 2): 1, (2, 1): 2, (2, 0): 1}
    assert joint_odds(text) == ({(*p, o): ways for p, ways in halves.items() for o in (0, 1)}, 8)
    rolled = roll(text, seed=2)
    faces = rolled.named["p"].faces
    assert rolled.total == (max(faces), faces.count(1), rolled.named["o"].total > 1)
    assert rolled.plain()["named"]["p"] == list(faces)


def test_one_tree_in_two_places_is_two_rolls():
    part = parse("(1d2)d2")
    twice = Call("matches", (Call("pool", (part, part)),))
    assert odds(twice).weights == odds("matches(pool((1d2)d2, (1d2)d2))").weights


def test_the_odds_of_a_text():
    found = odds("if best(p) < 4 then 'miss' else 'hit' where p = 3d6")
    assert [*found.weights.items()] == [("miss", 27), ("hit", 189)]
    assert "mean" not in found.plain()
    assert odds_table({"it": found}).texts == {"it": {"miss": 1 / 8, "hit": 7 / 8}}
    for question in (lambda: found.mean, lambda: found.at_least(1), lambda: found.median):
        with pytest.raises(InputError, match="gives a text"):
            question()


def test_bounds_and_words():
    assert bounds("a - a where a = 1d6") == (0, 0)
    assert bounds("count(3d6!, this == 6)") == (0, None)
    assert describe("best(p, 2) > 7 where p = 3d6") == (
        "whether (the highest 2 of p) is more than 7, where p is one roll of 3 dice of 6 sides"
    )


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("best(2d6 + 1d8)", 6, "pool(1d8, 2d6)"),
        ("matches(5d10cs>=7)", 9, "'cs' turns dice into a count"),
        ("count(3d6, this > 1d6)", 19, "cannot roll"),
        ("count(4d6, 6)", 12, "Write this == 6"),
        ("reroll(4d6, 1)", 13, "Write this == 1"),
        ("count(p, a) where p = 4d6, a = 1d6", 10, "must test each die"),
        ("max(a where a = 1d6, 2)", 7, "Put brackets around 'where'"),
        ("a where a = 1d6, a = 2", 18, "named twice"),
        ("a where 1d6", 9, "Give each roll a plain name"),
        ("b + a where a = (b where b = 1d6)", 1, "'b' is not dice"),
        ("(a where a = 1d6) + a", 21, "'a' is not dice"),
        ("a where a = b, b = 1d6", 13, "'b' is not dice"),
        ("1 in a where a = (1, d6)", 18, "A list cannot be named"),
        ("this + 1", 1, "each die in turn"),
        ("beats(3d6)", 1, "takes two values, as in beats(3d6, 2d6)"),
        ("best(3d6, 1 / 2)", 11, "may give a fraction"),
        ("showing(2d6, 3)", 1, "need at least 2 faces, not 1"),
        ("showing(2d6, 3, 4, 5)", 1, "need 2 faces, not 3"),
        ("showing(2d6, 3, 7)", 1, "cannot show 7"),
        ("sum(40d6, 1 // (this - 1))", 17, "divided by 0"),
    ],
)
def test_mistakes(text, column, advice):
    for use in (lambda: roll(text, seed=1), lambda: odds(text)):
        with pytest.raises(ExpressionError) as caught:
            use()
        assert caught.value.column == column
        assert advice in caught.value.reason


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("sum(1d6, 1d4)", "1d6 + 1d4"),
        ("2 * SUM(3d6, 2)", "2 * (3d6 + 2)"),
        ("sum(1d6, 1d4, 2)", "1d6 + 1d4 + 2"),
        ("sum(1d6, b) where b = 1d4", "1d6 + 1d4"),
        ("sum(2d6, this * 2)", "2d6 * 2"),
        ("sum(p, 1) where p = 3d6", "3"),
    ],
)
def test_a_sum_reads_alike_with_and_without_a_character(text, same):
    ada = inline_game("inputs.might = 1").new("Ada")
    assert odds(text).weights == ada.odds(text).weights
    assert (odds(text).mean, bounds(text)) == (odds(same).mean, bounds(same))


def test_a_bare_number_is_no_test_for_a_character_either():
    with pytest.raises(ExpressionError, match="must test each die"):
        inline_game("inputs.might = 1").new("Ada").odds("count(4d6, might)")


_TERMS = (
    "count(p, this >= 3)",
    "count(p, this == 4)",
    "p",
    "best(p)",
    "sum(p, this / 2)",
    "2",
    "3",
)
_ARITHMETIC = st.recursive(
    st.sampled_from(_TERMS),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("{} {}".format, inner, st.sampled_from(["// 2", "// 3", "* -2", "// -2"]))
    ),
    max_leaves=5,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(_ARITHMETIC)
def test_arithmetic_on_readings_has_the_odds_of_every_roll(body):
    found = odds(text := f"{body} where p = 3d4")
    assert {total: found.exactly(total) for total in found.weights} == enumerate_rolls(text, 0)[0]


def test_a_test_of_each_die_beside_the_total():
    assert odds("6 in faces(p) and p > 6 where p = 7d10").chance == 1 - Fraction(9, 10) ** 7
    changed = odds("count(each(p, this + 1), this > 6) + p where p = 40d10")
    assert changed.mean == 40 * Fraction(1, 2) + 220


def test_counts_of_a_large_pool_agree_however_they_are_worked_out():
    counts = "count(p, this >= 8)", "count(p, this == 10)", "count(p, this == 1)"
    both, _ = joint_odds(f"({', '.join(counts)}) where p = 30d10")
    assert both[3, 1, 2] == comb(30, 2) * 28 * comb(27, 2) * 2**2 * 6**25
    expected = Counter()
    for (hits, tens, ones), ways in both.items():
        expected[hits + tens // 2 - ones] += ways
    assert odds("{} + {} // 2 - {} where p = 30d10".format(*counts)).weights == expected
