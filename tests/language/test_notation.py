import re
from itertools import product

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
        ("[[3d6]] + [[1d4[fire]]]", "3d6 + 1d4 [fire]"),
        ("[[1d4]]d6", "(1d4)d6"),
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
        ("3d6x5", 4, ["3d6*5", "3d6!5"]),
        ("3d6x10", 4, ["3d6*10"]),
        ("3d6>3f1", 4, ["sum(3d6, (this >= 3) - (this == 1))"]),
        ("3d6cs>=5f<2", 6, ["sum(3d6, (this >= 5) - (this <= 2))"]),
        ("3d6>2d6", 4, ["3d6cs>=(2d6)", "3d6 > 2d6"]),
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
        ("2d10!<>8", "A number must follow '<'."),
        ("4d6 kh3", "must touch"),
        ("3d6 x 10", "'*'"),
        ("5d10cs>=7kh1", "last modifier"),
    ],
)
def test_trailing_text_is_never_ignored(text, advice):
    with pytest.raises(ExpressionError, match=re.escape(advice)):
        parse(text)


@pytest.mark.parametrize(
    ("text", "stored_meaning", "offers"),
    [
        ("1d20cs>=19+5", "1d20cs>=19 + 5", ["1d20+5", "(1d20cs>=19)+5"]),
        ("2d20kh1cs20 + 1d4 - str", "2d20kh1cs20 + 1d4 - str", ["2d20kh1 + 1d4 - str"]),
        ("1d20>15", "1d20 > 15", ["1d20 >= 15", "1d20 > 15"]),
        ("4d6!!>=7", "4d6!!>=7", ["4d6!!cs>=7", "4d6!! >= 7"]),
        ("3d8!9", "3d8!9", ["3d8!", "3d8!cs>=9"]),
        ("3d8e0", "3d8!0", ["3d8!"]),
        ("2d{1,3,5}!!4", "2d{1,3,5}!!4", ["2d{1,3,5}!!"]),
    ],
)
def test_some_spellings_are_refused_only_as_they_are_typed(text, stored_meaning, offers):
    assert show(parse(text)) == stored_meaning
    with pytest.raises(ExpressionError) as caught:
        parse(text, is_typed=True)
    for offer in offers:
        assert offer in caught.value.reason
        parse(offer, is_typed=True)


@pytest.mark.parametrize("text", ["5d10cs>=7+1", "1d10cs>=7 + 1d8cs>=7 + 1", "1d20>=15", "d6!>=6"])
def test_their_plain_neighbors_can_be_typed(text):
    assert parse(text, is_typed=True) == parse(text)


def test_every_spelling_that_is_offered_parses():
    dice = ["3d6", "d20", "4d6kh3", "4dF", "(n)d8"]
    modifiers = ["", "!", "!!", "r", "ro", "x", "cs", "e", "d", "min"]
    signs = ["", ">", "<", ">=", "<=", "=", "==", "<>"]
    targets = ["", "1", "6", "7", "-1", "tn", "a.b", "(tn)", "2d6", "1.5", "3f1", "5+2", " 4", "_"]
    offered = 0
    for parts in product(dice, modifiers, signs, targets):
        try:
            parse("".join(parts), is_typed=True)
        except ExpressionError as error:
            offers = re.findall(
                r"(?:Write|, or) ([^'].*?) to [a-z]|as in (\S+?)[.,](?: |$)", error.reason
            )
            for offer in map("".join, offers if "Unexpected" not in error.reason else ()):
                parse(offer, is_typed=True)
                offered += 1
    assert offered > 3_000


@pytest.mark.parametrize("text", ["d6", "12d20", "4d6kh3", "4d6dl1", "2d8ro1", "5d10cs>=7"])
def test_a_plain_term_is_read_as_any_other(text):
    assert parse(text) == parse(text.upper())
    assert parse(f"1 + {text} * 2") == parse(f"1 + {text.upper()} * 2")
