"""Whatever is typed, the answer is a result or one of the user's faults."""

import random
from contextlib import suppress

import pytest

from statwright.dice import bounds, describe, odds, odds_table, roll
from statwright.errors import ExpressionError, LimitError
from statwright.language.syntax.parser import parse_uncached
from statwright.language.syntax.printer import show

TOKENS = """
    d d d d6 d6 2d4 3d2 dF d% d{ } 0 1 2 3 0.5 . , ( ( ) ) + - * / // % < > <= >= = != ! !!
    kh kl dh dl k ro rr r x e min max cs abs( min( floor( [a] [ 'a' ' ` # a true − × ٣ ² İ ſ
    best( count( this [[ ]]
"""
WORDS = [f" {word} " for word in ("if", "then", "else", "and", "or", "not", "in", "where")]
PIECES = [*TOKENS.split(), *WORDS, " ", " ", "\n", "\0", "\ud800", "9" * 30]
SEEDS = [
    "if 1d4 > 2 then 2d4kh1 [a] else -d{1,2}!!",
    "max(3d4ro<=2dl1, 1) / (d3 - 2) >= 2 and not dF",
    "(d2)d(d3)rr1min2cs>=2 in (1, 2) or 'a' == 'b'",
    "count(reroll(p, this < a), this > 2) + matches(p) where a = d3 + 1, p = pool(2d4, d2)",
    "beats(best(3d4, 2), without(showing(2d4, 1, 3), d4)) * sum(d4, this)",
    "3d4!kh2 % 3 * abs(d6 - 3) // 2",
]


def typed(rng):
    """Loose pieces, or a sound expression with a few slips in it."""
    if rng.random() < 0.5:
        return "".join(rng.choices(PIECES, k=rng.randint(1, 6)))
    text = rng.choice(SEEDS)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", *PIECES]) + text[at + rng.randint(0, 3) :]
    return text


def test_the_parser_points_into_the_text_or_gives_a_tree_that_reads_back():
    rng, parsed = random.Random(1), 0
    for _ in range(20_000):
        text = typed(rng)
        try:
            tree = parse_uncached(text, is_typed=rng.random() < 0.5)
        except ExpressionError as error:
            assert 1 <= error.column <= len(text) + 1, text
            assert "^" in str(error) or not text
        except LimitError:
            assert sum(map(str.isdigit, text)) > 30
        else:
            parsed += 1
            assert show(parse_uncached(show(tree))) == show(tree), text
    assert parsed > 1_000


def test_whatever_rolls_is_within_its_bounds_and_its_odds():
    rng, rolled = random.Random(2), 0
    for _ in range(6_000):
        text = typed(rng)
        with suppress(ExpressionError, LimitError):
            result = roll(text, seed=1)
            assert roll(result.expression, seed=1).total == result.total, text
            assert describe(text) and result.plain()
            found, (low, high) = odds(text), bounds(text)
            assert result.total in found.weights or found.cutoff, text
            assert low is None or low <= result.total, text
            assert high is None or result.total <= high, text
            assert sum(row.cells[0].exactly for row in odds_table({"": found}).rows) == 1, text
            rolled += 1
    assert rolled > 150


@pytest.mark.parametrize(
    "level",
    [
        "abs({})",
        "({})d1",
        "pool({})",
        "(a where a = {})",
        "1d1kh({})",
        "1+0*-max(0,{})[a]",
        "0 or 1 and not 0>1+1*-({})d1[a]",
        "if 0 or 1 and 0<1+1*({})d1 then 1 else 0",
    ],
)
def test_fifty_levels_do_not_overflow_the_stack(level):
    text = "1"
    for _ in range(50):
        text = level.format(text)
    assert odds(text).weights == {1: 1}
    assert bounds(text) == (1, 1)
    assert str(roll(text)).endswith("= 1")
    assert describe(text)


def test_names_do_not_deepen_the_stack():
    rolls = [f"p{n + 1}={'reroll(' * 5}p{n}{',1>1)' * 5}" for n in range(29)]
    for reading, weights in (("matches(p29)", {1: 2, 2: 2}), ("p29", {2: 1, 3: 2, 4: 1})):
        assert odds(f"{reading} where p0=2d2,{','.join(rolls)}").weights == weights
    with pytest.raises(LimitError, match="steps"):
        odds("+".join(["best(p,d2)"] * 170) + " where p = 3d6")
