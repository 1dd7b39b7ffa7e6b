from fractions import Fraction
from itertools import pairwise

import pytest

from statwright.dice import Cell, odds, odds_table, percent
from statwright.errors import InputError, LimitError


def table_of(*texts, most_rows=40):
    return odds_table({text: odds(text) for text in texts}, most_rows)


def test_side_by_side():
    table = table_of("d2", "2d2")
    half, quarter = Fraction(1, 2), Fraction(1, 4)
    assert [row.label for row in table.rows] == ["1", "2", "3", "4"]
    assert table.rows[1].cells == (Cell(half, half, 1), Cell(quarter, 1, quarter))
    assert [(column.name, column.mean) for column in table.columns] == [("d2", 1.5), ("2d2", 3)]
    assert (table.peak, table.bin_width) == (half, None)


@pytest.mark.parametrize("most_rows", [5, 12, 40])
@pytest.mark.parametrize(
    "texts",
    [["100d100"], ["3d6!", "-d100"], ["d20/d20"], ["d100/7000 + 5"], ["d{1,1000000} + d50"]],
    ids=str,
)
def test_rows_fit_and_hold_every_total_once(texts, most_rows):
    table = table_of(*texts, most_rows=most_rows)
    assert 2 <= len(table.rows) <= most_rows
    assert all(row.high < following.low for row, following in pairwise(table.rows))
    for index, text in enumerate(texts):
        found = odds(text)
        for row in table.rows:
            weight = sum(w for total, w in found.weights.items() if row.low <= total <= row.high)
            assert row.cells[index].exactly == Fraction(weight, found.denominator)
        assert sum(row.cells[index].exactly for row in table.rows) == 1


def test_bins_are_even():
    table = table_of("d100 * 10", most_rows=12)
    assert [row.label for row in table.rows[:2]] == ["10 to 100", "110 to 200"]
    assert {row.cells[0].exactly for row in table.rows} == {Fraction(1, 10)}


def test_a_long_tail_shares_one_row():
    *body, tail = table_of("d6!").rows
    assert all(row.low == row.high for row in body)
    assert (tail.is_tail, tail.high) == (True, 66)
    assert tail.cells[0].exactly <= Fraction(1, 10_000)


def test_a_comparison_is_yes_or_no():
    table = table_of("d20 > 15")
    assert [row.label for row in table.rows] == ["no", "yes"]
    assert table.columns[0].chance == Fraction(1, 4)


def test_too_few_or_too_many():
    with pytest.raises(InputError):
        table_of()
    with pytest.raises(LimitError, match="12 expressions"):
        table_of(*map(str, range(13)))


def test_percentages_never_round_to_certainty():
    tiny = Fraction(1, 6**6000)
    chances = [Fraction(0), tiny, Fraction(2, 3), 1 - tiny, Fraction(1)]
    assert [*map(percent, chances)] == ["0%", "<0.01%", "66.67%", ">99.99%", "100%"]
