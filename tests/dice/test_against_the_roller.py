"""The odds are exactly those of the roller."""

from contextlib import suppress
from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from statwright.dice import bounds, describe, joint_odds, odds, roll
from statwright.dice.expression import explodes
from statwright.errors import ExpressionError, LimitError
from tests.dice.enumeration import TooManyRollsError, enumerate_rolls
from tests.dice.grammar import (
    chained_pools,
    expressions,
    named_readings,
    plain_readings,
    unnamed_readings,
)

depths = st.sampled_from([1, 2, 0])


def assert_agree(text, depth, most=3_000):
    try:
        chances, cut = enumerate_rolls(text, depth, most)
    except ExpressionError:
        with pytest.raises(ExpressionError):
            joint_odds(text, depth)
        return
    if not isinstance(next(iter(chances)), int | Fraction):
        weights, denominator = joint_odds(text, depth)
        assert {each: Fraction(w, denominator) for each, w in weights.items()} == chances
        return
    found = odds(text, depth)
    assert {n: Fraction(w, found.denominator) for n, w in found.weights.items()} == chances
    assert list(found.weights) == sorted(chances)
    assert all(type(total) is int or total.denominator > 1 for total in [*chances, *found.weights])
    assert found.cutoff == cut
    if not explodes(found.tree):
        assert bounds(text) == (min(chances), max(chances))
    elif depth == 2:
        assert_within_bounds(text)


def assert_agree_with_a_plan_too(text, depth, most):
    """Dice that are few enough to enumerate would otherwise never meet the methods for many."""
    assert_agree(text, depth, most)
    if " where " in text:
        with patch("statwright.dice.exact.pools.readings.solve_few_hands", return_value=None):
            assert_agree(text, depth, most)


def assert_within_bounds(text):
    """Real rolls are not cut off, and a longer run can divide by zero or pass a limit."""
    with suppress(ExpressionError, LimitError):
        low, high = bounds(text)
        for total in (roll(text, seed=seed).total for seed in range(20)):
            assert (low is None or low <= total) and (high is None or total <= high)


@settings(max_examples=250)
@given(chained_pools, depths)
def test_chains_of_modifiers(text, depth):
    try:
        assert_agree(text, depth)
    except TooManyRollsError:
        assume(False)


@settings(max_examples=250)
@given(expressions, depths)
def test_whole_expressions(text, depth):
    try:
        assert_agree(text, depth)
    except TooManyRollsError:
        assume(False)


@settings(max_examples=300)
@given(unnamed_readings | named_readings, depths)
def test_readings_of_pools(text, depth):
    try:
        assert_agree(text, depth, most=1_500)
    except TooManyRollsError:
        assume(False)
    with suppress(ExpressionError):
        rolled = roll(text, seed=1)
        assert roll(rolled.expression, seed=1).total == rolled.total
        assert describe(text) and rolled.plain()


@settings(max_examples=150)
@given(plain_readings)
def test_readings_of_plain_dice(text):
    try:
        assert_agree_with_a_plan_too(text, 0, most=500)
    except TooManyRollsError:
        assume(False)


@pytest.mark.parametrize(
    "text",
    [
        "4d6kh3",
        "5d4dh1dl1",
        "6d3dl2kl3min2",
        "5d4kl3cs<=2",
        "5d4kh3cs2",
        "3d4!kh2",
        "3d4!kl2",
        "3d4!dl1",
        "3d4!>=3dh1dl1",
        "3d4!1kh2",
        "3d4!2kh2",
        "3d4ro1!kh2cs>=3",
        "3d3!min2kh2",
        "3d4!!kh2",
        "3d4kh2!",
        "3d3kh2ro1kl1",
        "3d3!!kh2ro1",
        "4d4kl2min2rr<=2max3",
        "3d4dl1!!>=3",
        "matches(6d3)",
        "matches(5d4)",
        "straight(4d7)",
        "straight(5d3)",
        "best(pool(2d5, d4, 2d2), 3)",
        "worst(4d5, 2)",
        "beats(3d4, 2d5)",
        "beats(2d5, 4d3)",
        "beats(pool(2d4, d3), 2d4ro1)",
        "worst(pool(2d5, 2d3), 2)",
        "matches(pool(2d5, 2d4, d2))",
        "count(3d4, this < a) where a = d3 + 1",
        "count(p, this == best(p)) where p = 4d4",
        "(count(p, this > worst(p) + 1), best(p), q) where p = 3d{1,1,3,4}, q = d2 + worst(p)",
        "6 // count(p, this == best(p)) where p = 3d3",
        "sum(reroll(p, this < best(p))) where p = 2d4",
        "sum(reroll(2d4rr1min3, this < 4), this % 3)",
        "sum(reroll(only(3d4, this > 1), this < 4), this * this)",
        "count(only(reroll(2d3, this < a), this > 1)) where a = d3",
        "(count(q, this == 3), count(p, this == 1)) where p = 3d3, q = reroll(p, this == 2)",
        "matches(q) - straight(p) where p = 4d3, q = reroll(p, this == 1)",
        "(best(p), best(r, 2)) where p = 3d3, q = reroll(p, this < 3), r = reroll(q, this == 1)",
        "beats(q, a) where a = 2d3, b = d2!, q = reroll(pool(a, b), this == 1)",
        "(count(p, this == 1), count(q, this > 3)) where p = 4d5, q = reroll(p, this < 4, 2)",
        "(best(q, 2), matches(q), p) where p = 4d3, q = reroll(p, this != 2, 2)",
        "sum(reroll(2d3!, this < 3, 1), this * 2) - reroll(3d3kh2, this > 1, 1)",
        "(p, q) where p = pool(2d2, 2d3, 1), q = reroll(p, this < 3, 2)",
        "(p, best(q, 2)) where p = pool(d2, 2d4, d3, d2), q = reroll(p, this != 2, 2)",
        "reroll(pool(p, p), this < 2, 1) where p = 2d2",
        "count(reroll(pool(2d2, 2d4, d3), this < 3, 3), this > 1)",
        "(best(p, 2), die_size(without(p, best(p, 2)))) where p = only(pool(2d3, d4), this > 1)",
        "(die_size(best(p, 2)), die_size(worst(best(p, 3)))) where p = pool(d3, 2d2, d4, 2)",
        "die_size(best(reroll(pool(d2, d3, d4), this == 1))) + die_size(best(2d3!))",
        "worst(each(t, (this + u - 1) % 9 + 1)) where t = 3d{0,3,6}, u = d{0,1,2}",
        "(best(each(p, this % 2)), matches(each(p, this // 2)), faces(p)) where p = 3d4",
        "(count(each(p, this % 3), this > 0), each(each(p, this * 2), 7 - this), p) where p = 3d4",
        "(best(each(each(p, this % 3), -this)), p) where p = 3d4",
        "(sum(only(q, this > 1), 12 // this), best(q)) where q = only(3d{0,1,2,4}, this != 0)",
        "(sum(only(p, this > 2)), count(only(p, this < 4), this > 1), matches(p)) where p = 3d3!",
        "(3 in faces(p), p, die_size(best(p))) where p = pool(2d3, d4!)",
        "2d3!!kh1min2 - 2d{1,1,4}ro1kl1 >= 1",
        "count(best(4d5, 2), this > 3) + count(only(3d2, this > 1))",
        "best(p) > worst(r) where p = 2d4, q = 2d3!, r = q",
        "(d2 > 1 and a > 1) + count(2d3, this > b) where a = d2!, b = d2",
        "matches(2d3ro1!dl1)",
        "straight(6d4dl1dh2)",
        "count(2d3, this > best(b)) + matches(3d2kh2ro1) where b = 2d3",
        "2d4!cs>=3",
        "2d3!ro1",
        "2d3x!",
        "3d{1,2,5000}kh2",
        "3d{0,10,30}",
        "2d8 + 2d9",
        "3dF * 3dF",
        "2d4 * 2d4",
        "2d3 * (d4 - 1)",
        "d3!! * d3!!",
        "2d8 * 3 - 2d9 * 6",
    ],
)
def test_each_method(text):
    assert_agree_with_a_plan_too(text, depth=2, most=60_000)
