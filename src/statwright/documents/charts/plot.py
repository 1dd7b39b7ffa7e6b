"""Place an odds table on a plot, in percentages, so that a page can draw it at any size."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count, pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from statwright.dice import OddsTable, Row, percent
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Constant, Number

_MOST_GRID_LINES, _MOST_TICKS = 7, 16


class Point(NamedTuple):
    x: float
    # From the top.
    y: float
    label: str


class Plot(NamedTuple):
    # One for each expression.
    series: list[list[Point]]
    grid: list[Point]
    ticks: list[Point]
    bar_width: float
    # Such as ", in bins of 5", or nothing.
    bins: str


def plot_of(table: OddsTable, view: str, letters: int) -> Plot:
    """`letters` is how many there is room for along the axis."""
    view = table.view_for(view)
    rows = [row for row in table.rows if not row.is_tail]
    totals = [_total_of(row, view) for row in rows]
    gap = Fraction(table.bin_width or min((b - a for a, b in pairwise(totals)), default=1))
    left, right = totals[0] - gap / 2, totals[-1] + gap / 2
    peak = 100 * max(getattr(cell, view) for row in rows for cell in row.cells)
    step = next(each for each in _round_steps(peak / 10) if peak / each <= _MOST_GRID_LINES)
    top = ceil(peak / step) * step

    def point(total: Number, percentage: Number, label: str) -> Point:
        x, y = (total - left) / (right - left), 1 - percentage / top
        return Point(round(100 * float(x), 2), round(100 * float(y), 2), label)

    def line(column: int) -> Iterator[Point]:
        for total, row in zip(totals, rows, strict=True):
            if row.cells[column].exactly:
                chance = getattr(row.cells[column], view)
                yield point(total, 100 * chance, f"{row.label_for(view)}: {percent(chance)}")

    if len(rows) <= 2:
        ticks = {total: row.label for total, row in zip(totals, rows, strict=True)}
    else:
        ticks = _ticks(left, right, letters, is_whole=all(row.low % 1 == 0 for row in rows))
    return Plot(
        [list(line(column)) for column in range(len(table.columns))],
        [point(left, each, f"{_written(each)}%") for each in _multiples(step, 0, top)],
        [point(total, 0, label) for total, label in ticks.items()],
        max(0.3, round(80 * float(gap / (right - left)), 2)),
        f", in bins of {_written(table.bin_width)}" if table.bin_width else "",
    )


def _total_of(row: Row, view: str) -> Fraction:
    """The total at which the row's chance is true."""
    if view == "exactly":
        return Fraction(row.low + row.high) / 2
    return Fraction(row.low if view == "at_least" else row.high)


def _ticks(left: Fraction, right: Fraction, letters: int, is_whole: bool) -> dict[Fraction, str]:
    """Round totals, as close together as their labels allow."""
    ticks: dict[Fraction, str] = {}
    for step in _round_steps(max((right - left) / _MOST_TICKS, Fraction(is_whole))):
        ticks = {each: _written(each) for each in _multiples(step, left, right)} or ticks
        if max(map(len, ticks.values())) + 2 <= letters * step / (right - left):
            break
    return ticks


def _round_steps(least: Fraction) -> Iterator[Fraction]:
    """1, 2 and 5 times each power of ten, from `least` up."""
    powers = count(floor(log10(least.numerator) - log10(least.denominator)))
    steps = (size * Fraction(10) ** power for power in powers for size in (1, 2, 5))
    return (each for each in steps if each >= least)


def _multiples(step: Fraction, low: Number, high: Number) -> list[Fraction]:
    return [n * step for n in range(ceil(low / step), floor(high / step) + 1)]


def _written(number: Number) -> str:
    return show(Constant(number))
