from hypothesis import given
from hypothesis import strategies as st

from statwright.cli.render.text import bold, non_breaking, table, width, wrap

texts = st.text("ab 龍é|,", max_size=120)


@given(texts, st.integers(10, 40), st.sampled_from(["", "- "]), st.sampled_from(["", "    "]))
def test_wrapping_fits_and_loses_nothing(text, columns, first, rest):
    lines = wrap(text, columns, first, rest)
    assert max(map(width, lines)) <= columns
    assert "".join("".join(lines).split()) == "".join((first + text).split())


@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=4))
def test_a_table_of_text_fits(rows):
    assert max(map(width, table(rows, columns=40))) <= 40


def test_a_style_is_carried_over_a_line_break():
    assert wrap(bold("one two"), 4) == [bold("one"), bold("two")]


def test_long_choices_break_between_choices():
    assert wrap("k=north|south|east", 12) == ["k=north|", "south|east"]


def test_unbroken_text_moves_to_the_next_line_whole():
    assert wrap(f"Ada {non_breaking('HP 3')}", 7) == ["Ada", non_breaking("HP 3")]


def test_wide_characters_line_up():
    assert table([["龍", "1"], ["Ada", "20"]], align="<>") == ["龍    1", "Ada  20"]


def test_figures_are_never_split():
    assert table([["1" * 30, "x"]], align=">", columns=20) == ["1" * 30 + "  x"]
