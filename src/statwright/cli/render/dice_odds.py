"""Exact odds for the terminal: one chance, a bar chart, or several charts side by side."""

from collections.abc import Mapping
from fractions import Fraction
from string import ascii_uppercase

from statwright.cli.render.text import (
    bar,
    bold,
    dim,
    paragraphs,
    screen_width,
    table,
    width,
    wrap,
    wrap_all,
)
from statwright.dice import Column, Odds, OddsTable, odds_table, percent
from statwright.language.values import show_value
from statwright.phrases import plural

_LARGEST_DENOMINATOR = 10**12
_LONGEST_NAME = 16
_LONGEST_BAR = 40
# A percentage and the gap before it.
_FIGURE_COLUMNS = 9


def chance_text(chance: Fraction) -> str:
    """A percentage, with the exact fraction if that is short enough to read."""
    readable = 1 < chance.denominator < _LARGEST_DENOMINATOR
    return bold(percent(chance)) + (f" ({chance})" if readable else "")


def odds_lines(named: Mapping[str, Odds], view: str) -> list[str]:
    """`view` names the chance to draw: `exactly`, `at_least` or `at_most`."""
    questions = [[name, chance_text(o.chance)] for name, o in named.items() if o.is_comparison]
    others = {name: odds for name, odds in named.items() if not odds.is_comparison}
    model = odds_table(others) if others else OddsTable((), ())
    draw = _single_chart if len(model.columns) == 1 else _side_by_side_charts
    cutoffs = (
        dim(
            f"{name}: exploding dice are cut off after {plural(odds.depth, 'extra roll')},"
            f" which happens with a chance of {_format_small_chance(odds.cutoff)}."
            " --depth changes that."
        )
        for name, odds in named.items()
        if odds.cutoff
    )
    return paragraphs(
        table(questions),
        *(_text_outcome_lines(name, chances) for name, chances in model.texts.items()),
        draw(model, view) if model.columns else [],
        wrap_all(cutoffs),
    )


def _text_outcome_lines(name: str, chances: Mapping[str, Fraction]) -> list[str]:
    return [*wrap(bold(name)), *table([[text, chance_text(c)] for text, c in chances.items()])]


def _single_chart(odds: OddsTable, view: str) -> list[str]:
    [column] = odds.columns
    mean, spread, span, *percentiles = _summary_cells(column)
    points = zip(column.percentiles, percentiles, strict=True)
    length = min(_LONGEST_BAR, _chart_width(odds, "exactly") - 3 * _FIGURE_COLUMNS - 3)
    rows = [
        [row.label, percent(c.exactly), percent(c.at_least), percent(c.at_most), drawn]
        for row, drawn in zip(odds.rows, _bars(odds, 0, view, length), strict=True)
        for c in row.cells
    ]
    return [
        *wrap(bold(column.name)),
        *wrap(f"Mean {bold(mean)}, spread {spread}, from {span}"),
        *wrap("Percentiles: " + ", ".join(f"{point}th {total}" for point, total in points)),
        "",
        *table(rows, ["Total", "Exactly", "At least", "At most"], align=">>>>"),
    ]


def _side_by_side_charts(odds: OddsTable, view: str) -> list[str]:
    names = [column.name for column in odds.columns]
    room = _chart_width(odds, view)
    across = max(1, min(len(names), room // _FIGURE_COLUMNS))
    share = room // across
    key = []
    if max(map(width, names)) > min(_LONGEST_NAME, share - 2):
        key = table(
            [[bold(letter), name] for letter, name in zip(ascii_uppercase, names, strict=False)]
        )
        names = list(ascii_uppercase[: len(names)])
    summary = table(
        [
            [bold(name), *_summary_cells(each)]
            for name, each in zip(names, odds.columns, strict=True)
        ],
        ["", "Mean", "Spread", "Range", *(f"{point}th" for point in odds.columns[0].percentiles)],
        align="<" + ">" * 10,
    )
    length = min(_LONGEST_BAR, share - _FIGURE_COLUMNS - 1)
    figures = [_chart_cells(odds, place, view, length) for place in range(len(names))]
    labels = [row.label_for(view) for row in odds.rows]
    charts = (
        table(
            zip(labels, *figures[start : start + across], strict=True),
            [view.replace("_", " ").capitalize(), *(n.rjust(7) for n in names[start:][:across])],
            align=">",
        )
        for start in range(0, len(names), across)
    )
    return paragraphs(key, summary, *charts)


def _chart_cells(odds: OddsTable, place: int, view: str, length: int) -> list[str]:
    chances = (getattr(row.cells[place], view) for row in odds.rows)
    bars = _bars(odds, place, view, length)
    return [
        f"{percent(chance):>7} {drawn}".rstrip() if chance else ""
        for chance, drawn in zip(chances, bars, strict=True)
    ]


def _bars(odds: OddsTable, place: int, view: str, length: int) -> list[str]:
    peak = odds.peak if view == "exactly" else 1
    return [bar(getattr(row.cells[place], view) / peak, max(length, 0)) for row in odds.rows]


def _chart_width(odds: OddsTable, view: str) -> int:
    """The columns that are left beside the rows' labels."""
    return screen_width() - max(len("At least"), *(len(row.label_for(view)) for row in odds.rows))


def _summary_cells(column: Column) -> list[str]:
    span = f"{show_value(column.lowest)} to {show_value(column.highest)}"
    mean = show_value(round(column.mean, 2))
    return [mean, f"{column.spread:.2f}", span, *map(show_value, column.percentiles.values())]


def _format_small_chance(chance: Fraction) -> str:
    if chance >= Fraction(1, 1000):
        return percent(chance)
    once_in = round(1 / chance)
    return f"1 in {once_in:,}" if once_in < _LARGEST_DENOMINATOR else "under 1 in a trillion"
