"""Odds as a picture. matplotlib is slow to load, so it is imported only to draw one."""

import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from io import BytesIO
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, get_args

from statwright.dice import Odds, OddsTable, Row, odds_table, percent
from statwright.documents.quotes import shorten
from statwright.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg")
View = Literal["exactly", "at_least", "at_most"]
VIEWS: tuple[View, ...] = get_args(View)

_MOST_POINTS = 160
_MOST_MARKERS = 45
_LONGEST_NAME = 48
# Colors that stay apart for color-blind readers, and marks that stay apart in gray print.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_MARKERS = "os^Dv"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A `$` in a label is only a dollar sign.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "statwright",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
}
# matplotlib's settings are global, and the web app draws on several threads.
_DRAWING_LOCK = threading.Lock()


def odds_chart(named: Mapping[str, Odds], file_format: str = "png", view: str = "exactly") -> bytes:
    """A PNG or SVG file of one or more named odds. The same odds give the same bytes."""
    check_format(file_format)
    _check_choice("view", view, VIEWS)
    table = odds_table(named, _MOST_POINTS)
    has_totals = any(column.chance is None for column in table.columns)
    if has_totals and table.texts:
        raise InputError("One chart cannot hold both totals and texts. Draw them apart.")

    def draw(figure: "Figure") -> None:
        if has_totals:
            _draw_totals(figure.subplots(), table, view)
        else:
            _draw_chances(figure.subplots(), table)

    return render_figure(draw, 4.5, file_format)


def check_format(file_format: str) -> None:
    _check_choice("format", file_format, FORMATS)


def _check_choice(what: str, choice: str, known: Sequence[str]) -> None:
    if choice not in known:
        raise InputError(f"A chart has no '{choice}' {what}.{did_you_mean(choice, known)}")


def render_figure(draw: Callable[["Figure"], None], inches_high: float, file_format: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    with _DRAWING_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(8, inches_high), dpi=150, layout="constrained")
        draw(figure)
        picture = BytesIO()
        undated = {"Date": None} if file_format == "svg" else None
        figure.savefig(picture, format=file_format, metadata=undated)
    return picture.getvalue()


def _draw_chances(axes: "Axes", table: OddsTable) -> None:
    """One bar for each comparison, and for each text."""
    named = [(column.name, column.chance or Fraction(0)) for column in table.columns]
    for name, texts in table.texts.items():
        lead = f"{shorten(name, _LONGEST_NAME // 2)}: " * (len(table.texts) > 1)
        named += [(lead + text, chance) for text, chance in texts.items()]
    names, chances = zip(*named[:_MOST_POINTS], strict=True)
    places = range(len(chances))
    bars = axes.barh(places, [100 * float(each) for each in chances], 0.6, color=COLORS[0])
    axes.bar_label(bars, [percent(each) for each in chances], padding=4)
    axes.set_yticks(places, [shorten(name, _LONGEST_NAME) for name in names])
    axes.set(xlim=(0, 100), ylim=(len(chances), -1), xlabel="Chance")
    axes.xaxis.set_major_formatter("{x:g}%")
    axes.grid(axis="x", color="#e5e5e5")


def _draw_totals(axes: "Axes", table: OddsTable, view: str) -> None:
    """Bars for one expression, and lines for several, where bars would hide each other."""
    from matplotlib.ticker import MaxNLocator

    rows = [row for row in table.rows if not row.is_tail]
    places = [_x_position(row, view) for row in rows]
    names = [
        f"{shorten(column.name, _LONGEST_NAME)}  (mean {float(column.mean):,.2f})"
        for column in table.columns
    ]
    if len(names) == 1:
        gap = min((b - a for a, b in pairwise(places)), default=0) or 1
        heights = [100 * float(getattr(row.cells[0], view)) for row in rows]
        width = 0.85 * float(table.bin_width or gap)
        # The edge keeps a bar visible when its neighbors are so close that it is very thin.
        axes.bar(places, heights, width, color=COLORS[0], edgecolor=COLORS[0], linewidth=0.4)
        axes.set_title(names[0], loc="left")
    else:
        lines = [_draw_line(axes, rows, index, view) for index in range(len(names))]
        axes.figure.legend(lines, names, loc="outside upper left", ncols=1 + (len(names) > 3))
    binned = f", in bins of {float(table.bin_width):g}" if table.bin_width else ""
    axes.set(xlabel=f"Total{binned}", ylabel=f"Chance of {view.replace('_', ' ')} this total")
    axes.set_ylim(bottom=0)
    whole = all(isinstance(row.low, int) for row in rows)
    axes.xaxis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5], integer=whole, min_n_ticks=1))
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.grid(axis="y", color="#e5e5e5")


def _draw_line(axes: "Axes", rows: list[Row], index: int, view: str) -> Any:
    possible = [row for row in rows if row.cells[index].exactly]
    [line] = axes.plot(
        [_x_position(row, view) for row in possible],
        [100 * float(getattr(row.cells[index], view)) for row in possible],
        color=COLORS[index % len(COLORS)],
        marker=_MARKERS[index % len(_MARKERS)] if len(possible) <= _MOST_MARKERS else "",
        markersize=4,
    )
    return line


def _x_position(row: Row, view: str) -> float:
    """The total at which the row's chance is true."""
    if view == "exactly":
        return float(row.low + row.high) / 2
    return float(row.low if view == "at_least" else row.high)
