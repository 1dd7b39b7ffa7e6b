from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Chain, Constant, Dice, Label, Name
from statwright.language.values import caseless


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("((a + b)) + (c * d)", "a + b + c * d"),
        ("a - (b - c)", "a - (b - c)"),
        ("(a + b) * -(c * d)", "(a + b) * -(c * d)"),
        ("(a < b) = (not c)", "(a < b) == (not c)"),
        ("(a or b) and (c and d)", "(a or b) and c and d"),
        ("not (a in (1, 2))", "a not in (1, 2)"),
        (
            "1 + (if a then b else (if c then 1 else 2))",
            "1 + (if a then b else if c then 1 else 2)",
        ),
        ("(a + b)[x]", "(a + b) [x]"),
        ("f( a,k = (1,) )", "f(a, k=(1,))"),
        ("`hp`.`max` + `d6` + `a b` + in", "hp.max + `d6` + `a b` + `in`"),
    ],
)
def test_brackets_and_backticks_only_where_needed(text, shown):
    assert show(parse(text)) == shown
    assert show(parse(shown)) == shown


@pytest.mark.parametrize(
    ("tree", "shown"),
    [
        (Constant(Fraction(-5, 8)), "-0.625"),
        (Chain(Constant(2), (("/", Constant(Fraction(1, 3))),)), "2 / (1/3)"),
        (Constant((True, "it's", -1)), """(true, "it's", -1)"""),
        (Label(Constant(-1), "a [b]\nc"), "-1 [a (b) c]"),
        (Dice(Label(Constant(3), "level"), Constant(6)), "(3 [level])d6"),
    ],
)
def test_substituted_values(tree, shown):
    assert show(tree) == shown


@given(st.text(min_size=1) | st.text("d6f.`k% ", min_size=1))
def test_any_name_reads_back(text):
    assert parse(show(Name(caseless(text)))) == Name(caseless(text), column=1)


@given(st.text() | st.text("'\"#\n"))
def test_any_text_reads_back(text):
    assert parse(show(Constant(text))) == Constant(text, column=1)
