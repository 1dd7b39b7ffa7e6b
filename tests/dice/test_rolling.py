import json
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import pytest

from statwright.dice import Change, Die, Roll, describe, roll
from statwright.dice.thrower import Roller
from statwright.errors import ExpressionError
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Chain, Constant, Dice, Label


class Loaded(random.Random):
    """Makes dice numbered from 1 show these faces."""

    def __init__(self, faces):
        self.faces = iter(faces)

    def getrandbits(self, _):
        return next(self.faces) - 1


@pytest.mark.parametrize(
    ("text", "faces", "line"),
    [
        ("2d6+3", [4, 1], "2d6 (4, 1) + 3 = 8"),
        ("4d6kh3", [6, 1, 5, 3], "4d6kh3 (6, ~1~, 5, 3) = 14"),
        ("4d6dh1dl1", [6, 1, 5, 3], "4d6dh1dl1 (~6~, ~1~, 5, 3) = 8"),
        ("2d6ro1", [1, 4, 1], "2d6ro1 (1→1, 4) = 5"),
        ("2d6rr<=2", [1, 4, 2, 5], "2d6rr<=2 (1→2→5, 4) = 9"),
        ("2d6!", [6, 2, 6, 1], "2d6! (6!, 6!, 1, 2) = 15"),
        ("2d6!!kh1", [6, 2, 6, 1], "2d6!!kh1 (6!+6!+1, ~2~) = 13"),
        ("2d6!kh1", [6, 2, 3], "2d6!kh1 (6!, ~3~, ~2~) = 6"),
        ("2d6kl1!", [6, 2], "2d6kl1! (~6~, 2) = 2"),
        ("1d6ro1!", [1, 6, 1], "1d6ro1! (1→6!, 1) = 7"),
        ("3d6min2max5", [1, 3, 6], "3d6min2max5 (1↑2, 3, 6↓5) = 10"),
        ("3d10cs>=7", [7, 6, 10], "3d10cs>=7 (7*, 6, 10*) = 2"),
        ("(1d4)d6[fire]", [2, 3, 4], "(1d4 (2))d6 (3, 4) [fire] = 7"),
        ("if d2 = 1 then d4 else d6", [2, 5], "if 1d2 (2) == 1 then 1d4 else 1d6 (5) = 5"),
        ("d8/8", [5], "1d8 (5) / 8 = 5/8"),
        ("round(-d6/2)", [5], "round(-1d6 (5) / 2) = -3"),
        ("d20 >= 15", [15], "1d20 (15) >= 15 = 1"),
    ],
)
def test_every_die_is_shown(text, faces, line):
    assert str(roll(text, rng=Loaded(faces))) == line


def test_dice_as_data():
    result = roll("2d6ro1kh1 / 8", rng=Loaded([1, 3, 5]))
    [throw] = result.throws
    assert (throw.notation, throw.total, result.total) == ("2d6ro1kh1", 5, Fraction(5, 8))
    assert throw.dice == (Die(5, changes=(Change("rerolled", 1, 5),)), Die(3, dropped=True))
    plain = json.loads(json.dumps(result.plain()))
    assert plain["total"] == "5/8"
    assert [die["dropped"] for die in plain["throws"][0]["dice"]] == [False, True]


def test_a_tree_with_values_in_place_of_names():
    dice = Dice(Label(Constant(2), "level"), Constant(6))
    tree = Chain(dice, (("-", dice), ("+", Label(Constant(True), "lucky"))))
    assert str(roll(tree, rng=Loaded([6, 5, 1, 2]))) == (
        "(2 [level])d6 (6, 5) - (2 [level])d6 (1, 2) + true [lucky] = 9"
    )


def test_a_seed_repeats_and_leaves_the_global_generator_alone():
    before = random.getstate()
    rolls: list[Roll] = [roll("20d20!", seed=seed) for seed in (7, 7, 8)]
    assert str(rolls[0]) == str(rolls[1]) != str(rolls[2])
    assert str(roll("20d20!", rng=random.Random(7))) == str(rolls[0])
    assert str(roll("20d20")) != str(roll("20d20"))
    assert random.getstate() == before


@pytest.mark.parametrize("sides", [1, 2, 3, 6, 8, 20, 100])
def test_every_pattern_of_bits_gives_every_face_alike(sides):
    patterns = iter(range(10**6))
    roller = Roller(lambda width: next(patterns) % 2**width, [])
    faces = range(1, sides + 1)
    assert Counter(roller.draw(faces, 3 * sides)) == dict.fromkeys(faces, 3)


def test_a_reroll_that_rarely_clears_still_ends():
    assert roll("100d1000000rr<=999999").total == 100_000_000


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("1d1!", 4, "never stop"),
        ("d6!!>=1", 3, "never stop"),
        ("d6rr<=6", 3, "never stop"),
        ("1d0", 3, "at least 1"),
        ("(1-2)d6", 2, "at least 0"),
        ("1.5d6", 1, "must be whole"),
        ("1 / (d1 - 1)", 6, "divided by 0"),
        ("d6 % 0", 6, "divided by 0"),
        ("d20 + str", 7, "needs a character"),
        ("leveld6", 1, "(level)d6"),
        ("d20adv", 1, "2d20kh1"),
        ("flor(d6)", 1, "'floor'"),
        ("max(2d20)", 1, "best(2d20)"),
        ("d6 + 'a'", 6, "where a number is needed"),
        ("d6 in 3", 7, "needs a list"),
        ("(1, 2)", 1, "one result"),
    ],
)
def test_mistakes(text, column, advice):
    with pytest.raises(ExpressionError) as caught:
        roll(text)
    assert (caught.value.column, caught.value.text) == (column, text)
    assert advice in caught.value.reason


@pytest.mark.parametrize("text", ["if 1 then 1 else 1d0", "1 or 1/0", "not (0 and 1d1!)"])
def test_an_untaken_branch_never_raises(text):
    assert roll(parse(text)).total == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("d20 + 5", "1 die of 20 sides plus 5"),
        ("4d6d1", "4 dice of 6 sides, dropping the lowest 1"),
        ("5d10cs>=7", "5 dice of 10 sides, counting each 7 or more as a success"),
        ("5d10 >= 7", "whether 5 dice of 10 sides is at least 7"),
        ("4dFro<=0kh2", "4 Fudge dice, rerolling 0 or less once, then keeping the highest 2"),
        ("floor(d6 / 2) * 3", "((1 die of 6 sides divided by 2) rounded down) times 3"),
    ],
)
def test_the_reading_in_words(text, words):
    assert describe(text) == words


def test_rolling_loads_nothing_heavy():
    script = (
        "import sys; from statwright.dice import bounds, roll; roll('4d6kh3'); bounds('3d6+1');"
        "print([m for m in ('flint', 'numpy', 'statwright.dice.exact') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("given", [3, None, ["3d6"]])
def test_dice_are_text(given):
    with pytest.raises(ExpressionError, match="written as text"):
        roll(given)
