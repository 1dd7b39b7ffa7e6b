import subprocess
import sys

import pytest

from statwright.dice import odds, roll
from statwright.errors import LimitError

HUGE = "9" * 30
PAST_THE_ROLL_LIMITS = {
    f"{HUGE}d6": "400,000 dice",
    "300000d6 + 300000d6": "400,000 dice",
    "(1000d1000)d6": "400,000 dice",
    "100d1000000!!>=2": "400,000 dice",
    "count(p, count(p, count(p, this > 2) > this) > this) where p = 9000d9000": "400,000 dice",
    "a where " + ", ".join(f"a{n} = 1" for n in range(31)): "30 names",
    "a29 where a0 = 9d6, " + ", ".join(f"a{n + 1} = pool(a{n}, a{n})" for n in range(29)): "dice",
    "d1000000001": "1,000,000,000 sides",
    "d6" + "min1" * 21: "20 modifiers",
    "*".join([HUGE] * 11): "300 digits",
    "d6" + f"/{HUGE}" * 11: "300 digits",
}
PAST_THE_ODDS_LIMITS = {
    "10000d1000000": "250,000 outcomes",
    "d2000 * d2000 * d2000": "steps",
    "10000d6": "4,000 digits",
    "1 / d10000": "4,000 digits",
    f"{HUGE}d1": "18 digits",
    f"d200000 * {2**61 - 1}": "18 digits",
    "100d100 * 100d100": "steps",
    "100d100kh50": "steps",
    "(d1000)d6": "steps",
    "20d20kh10ro1kh5": "steps",
    "1000000000d1kh1ro1": "steps",
    "best(without(60d6, 60d6))": "steps",
    "beats(200d6, 200d6)": "steps",
    "count(999999999d6, this > 3)": "4,000 digits",
    "matches(q) + matches(p) where p = 90d6, q = reroll(p, this < 4)": "steps",
    "1 + matches(d6xxxxxxx)": "steps",
    "d6" + "x" * 20: "steps",
}


def test_what_is_promised_works():
    result = roll("10000d1000000ro1!kh9000", seed=1)
    assert sum(not die.dropped for die in result.throws[0].dice) == 9_000
    assert roll("+".join(["d1"] * 666)).total == 666
    assert odds("1000d6").mean == 3_500
    assert odds("100d100").mean == 5_050
    assert odds("100d20kh10").denominator == 20**100
    assert odds("+".join(["d6"] * 666)).weights == odds("666d6").weights
    named = odds("matches(q) where p = 30d6, q = reroll(p, this < 4)")
    assert named.mean == odds("matches(30d6ro<=3)").mean
    assert odds("3000d1kh1500").weights == {1_500: 1}


@pytest.mark.parametrize(
    ("text", "limit"), PAST_THE_ROLL_LIMITS.items(), ids=lambda text: text[:20]
)
def test_a_roll_names_its_limit(text, limit):
    with pytest.raises(LimitError, match=limit):
        roll(text, seed=1)


def test_depth_and_written_weights_have_limits():
    with pytest.raises(LimitError, match="1,000 extra rolls"):
        odds("d6!", depth=1_001)
    with pytest.raises(LimitError, match="written out"):
        odds("4000d6").plain()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_odds_name_their_limit_within_two_gigabytes():
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from statwright.dice import odds
from statwright.errors import LimitError
for text in sys.argv[1:]:
    try:
        print(odds(text))
    except LimitError as error:
        print(error)
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script, *PAST_THE_ODDS_LIMITS], text=True
    )
    for (text, limit), line in zip(PAST_THE_ODDS_LIMITS.items(), output.splitlines(), strict=True):
        assert limit in line, text
