"""Place an odds table on a chart, in percentages, so that the page can draw it at any size."""

from fractions import Fraction
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from statwright.dice import OddsTable, Row, percent

_GRID_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 25)
_MOST_GRID_LINES = 5
_MOST_TICKS = 9


class Point(NamedTuple):
    x: float
    # From the top.
    y: float
    label: str


class ChartLayout(NamedTuple):
    # One for each expression.
    series: list[list[Point]]
    grid: list[Point]
    ticks: list[Point]
    bar_width: float


def make_chart(table: OddsTable, view: str) -> ChartLayout:
    view = table.view_for(view)
    rows = [row for row in table.rows if not row.is_tail]
    middles = [Fraction(row.low + row.high) / 2 for row in rows]
    gap = min((b - a for a, b in pairwise(middles)), default=Fraction(1))
    width = middles[-1] - middles[0] + gap
    places = [round(100 * float((each - middles[0] + gap / 2) / width), 2) for each in middles]
    peak = 100 * float(max(getattr(cell, view) for row in rows for cell in row.cells))
    step = next(each for each in _GRID_STEPS if peak / each <= _MOST_GRID_LINES)
    lines = max(1, ceil(peak / step))

    def point(x: float, row: Row, column: int) -> Point:
        chance = getattr(row.cells[column], view)
        height = 100 * 100 * float(chance) / (step * lines)
        return Point(x, round(100 - height, 2), f"{row.label_for(view)}: {percent(chance)}")

    placed = list(zip(places, rows, strict=True))
    series = [
        [point(x, row, column) for x, row in placed if row.cells[column].exactly]
        for column in range(len(table.columns))
    ]
    grid = [Point(0, 100 - 100 * n / lines, f"{n * step:.3g}%") for n in range(lines + 1)]
    ticks: list[Point] = []
    for x, row in placed:
        if not ticks or x - ticks[-1].x >= 100 / _MOST_TICKS:
            ticks.append(Point(x, 100, str(row.low) if table.bin_width else row.label))
    return ChartLayout(series, grid, ticks, max(0.3, round(80 * float(gap / width), 2)))
