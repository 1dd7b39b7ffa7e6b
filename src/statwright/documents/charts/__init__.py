"""Charts as files. A template draws each as SVG, and Typst makes a PNG from that."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeAlias, get_args
from unicodedata import east_asian_width

from statwright.dice import Odds, odds_table, percent
from statwright.documents.charts.plot import plot_of
from statwright.documents.quotes import shorten
from statwright.errors import FileError, InputError, did_you_mean

FORMATS = ("png", "svg")
View = Literal["exactly", "at_least", "at_most"]
VIEWS: tuple[View, ...] = get_args(View)

# A label, a chance, the number of its series or 0 for none, and a note.
BarData: TypeAlias = tuple[str, float, int, str]
# A title, its bars, and the chance that fills the width.
BarPanel: TypeAlias = tuple[str, Sequence[BarData], float]
# A title, the two axes' names, the labels down and across, the rows, and the place to mark.
GridData: TypeAlias = tuple[
    str,
    tuple[str, str],
    Sequence[str],
    Sequence[str],
    Sequence[Sequence[float | None]],
    tuple[int, int],
]

_MOST_POINTS, _MOST_BARS, _AXIS_LETTERS = 160, 400, 80
_LONGEST_LABEL, _TITLE_LETTERS, _MOST_TITLE_LINES = 48, 84, 60
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def odds_chart(named: Mapping[str, Odds], file_format: str = "png", view: str = "exactly") -> bytes:
    """A PNG or SVG file of one or more named odds. The same odds give the same bytes."""
    _check_choice("view", view, VIEWS)
    table = odds_table(named, _MOST_POINTS)
    if any(column.chance is None for column in table.columns):
        if table.texts:
            raise InputError("One chart cannot hold both totals and texts. Draw them apart.")
        names = [
            f"{shorten(column.name, _LONGEST_LABEL)} (mean {float(column.mean):,.2f})"
            for column in table.columns
        ]
        plot = plot_of(table, view, _AXIS_LETTERS)
        return _draw("totals", file_format, names=names, plot=plot, view=view)
    comparisons = {column.name: column.chance or Fraction(0) for column in table.columns}
    panels = [
        (title, [(label, float(chance), 1, percent(chance)) for label, chance in bars.items()], 1)
        for title, bars in [("Chance", comparisons), *table.texts.items()]
        if bars
    ]
    # The notes give the figures, since a float can round a chance to 0% or 100%.
    return bar_chart("", "", panels, lambda chance: "", file_format)


def bar_chart(
    title: str,
    foot: str,
    panels: Sequence[BarPanel],
    shown: Callable[[float], str],
    file_format: str,
) -> bytes:
    """Panels of bars, one above another. `shown` writes a chance at the end of its bar."""
    return _draw("bars", file_format, title, foot, panels=panels, shown=shown, most=_MOST_BARS)


def grid_chart(
    title: str, foot: str, grid: GridData, shown: Callable[[float], str], file_format: str
) -> bytes:
    """A grid of chances, shaded from a sure loss to a sure win."""
    return _draw("grid", file_format, title, foot, grid=grid, shown=shown)


def check_format(file_format: str) -> None:
    _check_choice("format", file_format, FORMATS)


def _check_choice(what: str, choice: str, known: Sequence[str]) -> None:
    if choice not in known:
        raise InputError(f"A chart has no '{choice}' {what}.{did_you_mean(choice, known)}")


def _draw(name: str, file_format: str, title: str = "", foot: str = "", **given: Any) -> bytes:
    from statwright.child_process import in_child
    from statwright.documents.jinja import templates
    from statwright.documents.printing.typesetter import png_of

    check_format(file_format)
    templates.filters |= {"short": partial(shorten, longest=_LONGEST_LABEL), "width": _width}
    lines = textwrap.wrap(title, _TITLE_LETTERS, max_lines=_MOST_TITLE_LINES, placeholder="…")
    template = templates.get_template(f"charts/templates/{name}.svg")
    svg = _NOT_XML.sub("", template.render(given, lines=lines, foot=foot))
    if file_format == "svg":
        return svg.encode()
    *_, png = in_child(partial(png_of, svg), FileError("The PNG could not be made."))
    assert isinstance(png, bytes)
    return png


def _width(text: str, size: int = 13) -> int:
    """About the most pixels that it takes, since the font is whichever the reader has."""

    def ems(letter: str) -> float:
        if letter in "MWmw%@…" or east_asian_width(letter) in "WF":
            return 1
        return 0.4 if letter in " .,:;'()fijlrt" else 0.8 if letter.isupper() else 0.65

    return round(size * sum(map(ems, text)))
