import json
from fractions import Fraction

import icepool
import pytest
from icepool import d

from statwright.dice import bounds, odds
from statwright.errors import ExpressionError, InputError

ICEPOOL = {
    "100d6": lambda: 100 @ d(6),
    "12d100": lambda: 12 @ d(100),
    "40dF": lambda: 40 @ (d(3) - 2),
    "30d{1,1,2,5}": lambda: 30 @ icepool.Die([1, 1, 2, 5]),
    "100d20kh10": lambda: d(20).highest(100, 10),
    "30d10kl12": lambda: d(10).lowest(30, 12),
    "60d6dl1": lambda: d(6).highest(60, 59),
    "21d12dh4dl4": lambda: d(12).middle(21, 13),
    "12d6!": lambda: 12 @ d(6).explode(depth=10),
    "6d10!!>=9": lambda: 6 @ d(10).explode([9, 10], depth=10),
    "1000d6kh3": lambda: d(6).highest(1000, 3),
    "900d6kl4dl1": lambda: d(6).lowest(900, 3, 1),
    "7d10!!kh3": lambda: d(10).explode(depth=10).highest(7, 3),
    "50d6ro1": lambda: 50 @ d(6).reroll([1], depth=1),
    "30d8rr<=2": lambda: 30 @ d(8).reroll([1, 2], depth="inf"),
    "20d6min2max5": lambda: 20 @ d(6).clip(2, 5),
    "200d10cs>=7": lambda: 200 @ (d(10) >= 7),
    "8d6 * 5d10": lambda: (8 @ d(6)) * (5 @ d(10)),
    "20d6 - 15d8 + 3d4 - 2": lambda: 20 @ d(6) - 15 @ d(8) + 3 @ d(4) - 2,
    "max(10d6, 6d10)": lambda: icepool.highest(10 @ d(6), 6 @ d(10)),
    "20d6 > 12d10": lambda: 20 @ d(6) > 12 @ d(10),
    "(2d6)d8": lambda: (2 @ d(6)) @ d(8),
}
# icepool reaches these over another denominator.
ICEPOOL_CHANCES = {
    "5d6!kh3": lambda: d(6).explode_to_pool(5, depth=10).highest(3).sum(),
    "8d10ro<=2kh4": lambda: d(10).reroll([1, 2], depth=1).highest(8, 4),
}


@pytest.mark.parametrize("text", ICEPOOL)
def test_weights_equal_icepools(text):
    ours, theirs = odds(text), ICEPOOL[text]()
    assert (ours.weights, ours.denominator) == (dict(theirs.items()), theirs.denominator())


@pytest.mark.parametrize("text", ICEPOOL_CHANCES)
def test_chances_equal_icepools(text):
    ours, theirs = odds(text), ICEPOOL_CHANCES[text]()
    assert {n: ours.exactly(n) for n in ours.weights} == {n: theirs.probability(n) for n in theirs}


def test_questions():
    two = odds("2d6")
    assert (two.mean, two.variance, two.median) == (7, Fraction(35, 6), 7)
    assert two.spread == pytest.approx(2.41523)
    assert (two.exactly(7), two.exactly(13)) == (Fraction(1, 6), 0)
    assert (two.at_least(11), two.at_least(-5), two.at_least(13)) == (Fraction(1, 12), 1, 0)
    assert (two.at_most(3), two.at_most(Fraction(7, 2))) == (Fraction(1, 12), Fraction(1, 12))
    assert [odds("d100").percentile(p) for p in (0, 7, 7.5, 100)] == [1, 7, 8, 100]
    assert odds("d4 / 3").mean == Fraction(5, 6)
    assert odds("1000d6").spread == pytest.approx((1000 * 35 / 12) ** 0.5)


def test_a_comparison_has_one_chance():
    found = odds("d20 + 5 >= 15")
    assert (found.is_comparison, found.chance) == (True, Fraction(11, 20))
    assert not odds("1d2 - 1").is_comparison


def test_the_last_extra_roll_counts_as_it_falls():
    found = odds("d2!", depth=2)
    assert (found.weights, found.denominator) == ({1: 4, 3: 2, 5: 1, 6: 1}, 8)
    assert found.cutoff == Fraction(1, 8)
    assert odds("2d6!").cutoff == 1 - (1 - Fraction(1, 6**11)) ** 2
    assert odds("2d6").cutoff == 0


def test_odds_as_data():
    plain = json.loads(json.dumps(odds("d2 / 2").plain()))
    assert (plain["mean"], plain["weights"], plain["cutoff"]) == ("3/4", {"1/2": 1, "1": 1}, 0)


def test_mistakes():
    with pytest.raises(ExpressionError, match="Column 7: This can be 0"):
        odds("d6 / (d6 - 1)")
    with pytest.raises(InputError, match="depth"):
        odds("d6!", depth=-1)
    with pytest.raises(InputError, match="percentile"):
        odds("d6").percentile(101)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("10000d1000000 - 5", (9_995, 10**10 - 5)),
        ("1000000d1000kh3 * -2", (-6_000, -6)),
        ("1000d6!", (1_000, None)),
        ("10 - 2d6!!kh1", (None, 9)),
        ("4d6!kh3", (3, 18)),
        ("4d6!dl1", (3, None)),
        ("min(d6!, 100) / 2", (Fraction(1, 2), 50)),
        ("d6! >= 1000", (0, 1)),
        ("if d6! == 1000 then 9 else 2", (2, 9)),
        ("2d6!!min100", (200, None)),
        ("0 * d6!", (0, 0)),
        ("floor(d6! / 2)", (0, None)),
        ("9000d6rr1", (18_000, 54_000)),
        ("abs(d{-3,2})", (2, 3)),
        ("1d6!max3", (1, None)),
        ("3d6!!cs>=100", (0, 3)),
        ("max(1d6!, 100) % 200", (0, 200)),
        ("-6 // 1d6!", (-6, 0)),
        ("(1d6!)d4", (0, None)),
        ("1d4!!1rr>=20", (1, None)),
        ("a // 100 where a = 1d6!", (0, None)),
        ("count(2d6!!, this > 100)", (0, None)),
        ("best(p) + 2 where p = pool(1d8!!, 1d6!!)", (3, None)),
        ("best(pool(1d4!!, 100))", (100, None)),
    ],
)
def test_bounds(text, ends):
    assert bounds(text) == ends
