"""A forecast: the answer, then who falls and how they fought, or else what was varied."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from statwright.analysis.forecast import charts, listings
from statwright.analysis.forecast.listings import Grid, Listing
from statwright.analysis.forecast.model import Forecast
from statwright.analysis.forecast.words import amounts, points_left, share, whole
from statwright.cli.render.reports import lines_by_name
from statwright.cli.render.text import (
    bar,
    bold,
    dim,
    green,
    heading,
    paragraphs,
    red,
    screen_width,
    section,
    table,
    width,
    wrap,
    wrap_all,
    yellow,
)

_STYLES = (dim, green, red)
_WIDEST_HEADING = 12


def forecast_lines(forecast: Forecast) -> list[str]:
    tables = list(map(_listing_lines, listings.listings(forecast)))
    if forecast.sweep and (grid := listings.grid(forecast)):
        said, foot = listings.said_of(forecast.sweep), listings.basis_of(forecast.sweep)
        tables.append(heading(grid.title) + wrap_all(said) + _grid_lines(grid) + wrap(dim(foot)))
    notes = charts.explained(forecast)
    if forecast.sweep or forecast.compared:
        # One fight's details would bury the comparison that was asked for.
        del notes["Tactics"]
    else:
        tables.append(_fighter_table(forecast))
    return paragraphs(
        brief_lines(forecast),
        *tables,
        *(section(title, wrap_all(each, rest="  ")) for title, each in notes.items()),
        *_example_blocks(forecast),
    )


def brief_lines(forecast: Forecast) -> list[str]:
    room = screen_width() * 2 // 5
    bars = (
        ["\n".join(wrap(label, room)), share(chance), _STYLES[side](bar(Fraction(chance), room))]
        for label, chance, side, _ in charts.winners(forecast).bars
    )
    return paragraphs(
        wrap_all([bold(forecast.headline), forecast.cost]),
        wrap_all(map(yellow, charts.cautions(forecast))),
        table(bars, align="<><") + wrap(dim(charts.basis(forecast))),
        wrap_all(charts.side_values(forecast), rest="  "),
    )


def _listing_lines(listing: Listing) -> list[str]:
    can_die, has_points, room = listing.can_die, listing.has_points, screen_width() // 6
    rows = [
        [
            label,
            share(each.wins[0]),
            f"{green(bar(Fraction(each.wins[0]), room))} {bold('fair' * is_fair)}".strip(),
            whole(each.anyone_down[0]),
            whole(each.anyone_dead[0]) * can_die,
            whole(each.points_lost) * has_points,
        ]
        for label, each, is_fair, _ in listing.rows
    ]
    headings = ["", "Wins", "", "Any down", "Any dead" * can_die, "Points lost" * has_points]
    blocks = [
        heading(listing.title) + wrap_all(listing.sentences) + table(rows, headings, "<><>>>")
    ]
    if used := listing.used_up():
        cells = [[f"{each:,.1f}" for each in row] for row in used.values()]
        blocks += _wide_table(
            "Used up", list(used), [each.short or each.label for each in listing.rows], cells
        )
    return paragraphs(*blocks) + wrap_all([dim(listing.foot)])


def _grid_lines(grid: Grid) -> list[str]:
    rows = [["-" if each is None else whole(each) for each in row] for row in grid.chances]
    row, column = grid.fair
    rows[row][column] = bold(f"*{rows[row][column]}")
    key = wrap(dim(f"{grid.names[1]} goes across, and * is the nearest to even."))
    return key + paragraphs(*_wide_table(grid.names[0], grid.down, grid.across, rows))


def _wide_table(
    corner: str, down: list[str], across: list[str], rows: list[list[str]]
) -> Iterator[list[str]]:
    """Columns that do not fit go in another table below."""
    margin = min(max(map(width, [corner, *down])), screen_width() // 3)
    across = ["\n".join(wrap(each, _WIDEST_HEADING)) for each in across]
    widest = max(width(line) for each in [*across, *chain(*rows)] for line in each.split("\n"))
    at_once = max(1, (screen_width() - margin) // (widest + 2))
    for part in (slice(n, n + at_once) for n in range(0, len(across), at_once)):
        body = ([label, *cells[part]] for label, cells in zip(down, rows, strict=True))
        yield table(body, [corner, *across[part]], "<" + ">" * at_once)


def _fighter_table(forecast: Forecast) -> list[str]:
    title, fighters = charts.fighters(forecast)
    can_die, has_points = any(f.dead for f in fighters), any(f.points for f in fighters)
    rows = [
        [
            _STYLES[each.side](each.name),
            share(each.down),
            share(each.dead) * can_die,
            points_left(each.left, each.points) * has_points,
            ", ".join(amounts(each.used_up)),
        ]
        for each in fighters
    ]
    spends = any(row[-1] for row in rows)
    headings = ["", "Goes down", "Dies" * can_die, "Points left" * has_points, "Uses up" * spends]
    return [*heading(title), *table(rows, headings, "<>>><")]


def _example_blocks(forecast: Forecast) -> Iterator[list[str]]:
    for title, reports in charts.example(forecast):
        yield heading(title) + lines_by_name((name, [text]) for name, text in reports)
