import re

import pytest

from statwright.errors import ExpressionError
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("D20", "1d20"),
        ("d%", "1d100"),
        ("4Df", "4dF"),
        ("dFkh1", "1dFkh1"),
        ("2d{1, 1, -2}", "2d{1,1,-2}"),
        ("(Level)d(sides)", "(level)d(sides)"),
        ("(1d4)d6", "(1d4)d6"),
        ("d20KH", "1d20kh1"),
        ("4d6k3", "4d6kh3"),
        ("4d6d1", "4d6dl1"),
        ("4d6pl1", "4d6dl1"),
        ("4d6ph", "4d6dh1"),
        ("2d6ro=1", "2d6ro1"),
        ("4dFrr-1", "4dFrr(-1)"),
        ("2d6rr<=2", "2d6rr<=2"),
        ("3d6x", "3d6!"),
        ("3d6x>=5", "3d6!>=5"),
        ("3d6e6", "3d6!6"),
        ("3d6!!-1", "3d6!! - 1"),
        ("3d6xx", "3d6x!"),
        ("8d6mi2ma5", "8d6min2max5"),
        ("(n)d10cs>=(target)", "(n)d10cs>=(target)"),
        ("1d20>=15", "1d20 >= 15"),
        ("2d20kh1>=15", "2d20kh1 >= 15"),
        ("5d10cs>=7>=3", "5d10cs>=7 >= 3"),
        ("2d6+1>7", "2d6 + 1 > 7"),
        ("2d6[fire] # ouch", "2d6 [fire]"),
    ],
)
def test_spellings(text, meaning):
    assert show(parse(text)) == meaning


@pytest.mark.parametrize(
    ("text", "column", "offers"),
    [
        ("4d6r1", 4, ["4d6ro1", "4d6rr1"]),
        ("d6r<=2", 3, ["d6ro<=2", "d6rr<=2"]),
        ("d6r<3", 3, ["d6ro<=3", "d6rr<=3"]),
        ("2d6ro<3", 6, ["2d6ro<=3", "2d6ro<=2"]),
        ("3d6!>4", 5, ["3d6!>=4", "3d6!>=5"]),
        ("5d10cs>(n)", 7, ["5d10cs>=(n)", "5d10cs>=((n)+1)"]),
        ("5d10>=7", 5, ["5d10cs>=7", "5d10 >= 7"]),
        ("1 + 5d10>tn", 9, ["5d10cs>=(tn)", "5d10 > tn"]),
        ("3d6=6", 4, ["3d6cs=6", "3d6 = 6"]),
        ("1d6!=3", 4, ["1d6!3", "1d6 != 3"]),
        ("3d6x10", 4, ["3d6*10", "3d6!10"]),
        ("2dsides", 3, ["2d(sides)"]),
        ("4d6d", 5, ["4d6d1"]),
        ("5d10cs", 7, ["5d10cs>=5"]),
        ("5d10cs>=tn", 9, ["5d10cs>=(tn)"]),
        ("3 d6", 3, ["3d6"]),
        ("2d{1,", 6, ["d{1,1,2}"]),
    ],
)
def test_a_refusal_offers_spellings_that_parse(text, column, offers):
    with pytest.raises(ExpressionError) as caught:
        parse(text)
    assert caught.value.column == column
    for offer in offers:
        assert offer in caught.value.reason
        parse(offer)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("2d6 fire", "[fire]"),
        ("2d6fire", "not a dice modifier"),
        ("4d6 kh3", "must touch"),
        ("3d6 x 10", "'*'"),
        ("5d10cs>=7kh1", "last modifier"),
    ],
)
def test_trailing_text_is_never_ignored(text, advice):
    with pytest.raises(ExpressionError, match=re.escape(advice)):
        parse(text)
