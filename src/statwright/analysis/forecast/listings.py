"""Several fights side by side: those of a day, of a comparison or of a sweep."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statwright.analysis.forecast import words
from statwright.analysis.forecast.charts import Bar, Panel
from statwright.analysis.forecast.model import Chances, Forecast, Sweep, SweepCell, SweptValue


class ListingRow(NamedTuple):
    label: str
    chances: Chances
    is_fair: bool = False
    # For the head of a column, where the label is long.
    short: str = ""


class Listing(NamedTuple):
    """The first side's chance and its cost, in a row for each fight."""

    title: str
    sentences: list[str]
    rows: list[ListingRow]
    foot: str = ""

    @property
    def can_die(self) -> bool:
        return any(each.chances.anyone_dead[0] for each in self.rows)

    @property
    def has_points(self) -> bool:
        return any(each.chances.points_lost for each in self.rows)

    def used_up(self) -> dict[str, list[float]]:
        """Each thing that is used up in any row, with how much in each."""
        names = {name: None for each in self.rows for name in words.notable(each.chances.used_up)}
        return {name: [each.chances.used_up.get(name, 0) for each in self.rows] for name in names}

    def panel(self) -> Panel:
        bars = [Bar(r.label, r.chances.wins[0], 1, "fair" * r.is_fair) for r in self.rows]
        return Panel(self.title, bars)


class Grid(NamedTuple):
    """The first side's chance at each pair of values, or None where there is no cell."""

    title: str
    # The names of the axis that goes down, and of the one that goes across.
    names: tuple[str, str]
    down: list[str]
    across: list[str]
    chances: list[list[float | None]]
    # The row and the column that are nearest to even.
    fair: tuple[int, int]


def listings(forecast: Forecast) -> Iterator[Listing]:
    if forecast.day:
        rows = [
            ListingRow(
                f"Fight {number}: {each.against}{', after a rest' * bool(each.rests)}",
                each,
                short=f"Fight {number}",
            )
            for number, each in enumerate(forecast.day, start=1)
            if each.reached
        ]
        foot = "Each row is of the days that get that far. Costs are from the start of the day."
        yield Listing("The day, fight by fight", [], rows, foot)
    if compared := forecast.compared:
        rows = [
            ListingRow(forecast.sides[0], forecast),
            *(ListingRow(c.label, c.forecast) for c in compared),
        ]
        yield Listing(f"Against {forecast.sides[1]}", [each.headline for each in compared], rows)
    if (sweep := forecast.sweep) and len(sweep.axes) == 1:
        [axis] = sweep.axes
        fair = sweep.fair[axis.name] if sweep.is_fair else None
        fair = forecast.varied.fair if forecast.varied else fair
        by_value = {each.values[axis.name]: each for each in sweep.cells}
        rows = [ListingRow(words.swept(axis, n), each, n == fair) for n, each in by_value.items()]
        if any(isinstance(each, str) for each in by_value):
            rows.sort(key=lambda each: -each.chances.wins[0])
        yield Listing(f"Side 1, by {axis.name}", said_of(sweep), rows, basis_of(sweep))


def said_of(sweep: Sweep) -> list[str]:
    skipped = words.first_few(sweep.skipped, 4)
    return [sweep.summary, *[f"Not tried: {' '.join(skipped)}"] * bool(skipped)]


def basis_of(sweep: Sweep) -> str:
    margin = max(each.margin for each in sweep.cells)
    return words.basis(sweep.fights, margin, sweep.seed, " each")


def grid(forecast: Forecast) -> Grid | None:
    """The longer axis goes down."""
    if not (sweep := forecast.sweep) or len(sweep.axes) < 2:
        return None
    down, across = sorted(sweep.axes, key=lambda each: -len(each.values))
    wins = {(c.values[down.name], c.values[across.name]): c.wins[0] for c in sweep.cells}
    return Grid(
        "The chance for side 1",
        (down.name, across.name),
        list(map(str, down.values)),
        list(map(str, across.values)),
        [[wins.get((row, column)) for column in across.values] for row in down.values],
        (down.values.index(sweep.fair[down.name]), across.values.index(sweep.fair[across.name])),
    )


def spreadsheet(sweep: Sweep) -> tuple[list[str], list[Sequence[SweptValue | float]]]:
    """The header, and a row for each cell."""
    spent = list({name: None for each in sweep.cells for name in each.used_up})
    figures = ["wins", "loses", "draws", "margin", "anyone_down", "anyone_dead", "points_lost"]

    def row(cell: SweepCell) -> Sequence[SweptValue | float]:
        cost = cell.anyone_down[0], cell.anyone_dead[0], cell.points_lost
        used_up = (cell.used_up.get(name, 0) for name in spent)
        numbers = (*cell.wins, cell.draws, cell.margin, *cost, *used_up)
        return [*cell.values.values(), *(round(each, 6) for each in numbers)]

    header = [*(each.name for each in sweep.axes), *figures, *(f"used_up.{n}" for n in spent)]
    return header, list(map(row, sweep.cells))
