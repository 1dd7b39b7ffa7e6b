"""Charts as SVG, from templates, since matplotlib has no build for the browser."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from statwright.dice import Odds, odds_table, percent
from statwright.documents.bar_chart import BarPanel
from statwright.documents.charts import COLORS
from statwright.documents.grid_chart import GridData
from statwright.documents.quotes import shorten
from statwright.errors import InputError
from statwright.web.chart import make_chart
from statwright.web.responses import jinja_environment

_MOST_POINTS, _LINE_WIDTH = 160, 96
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def odds_chart(named: Mapping[str, Odds], file_format: str = "png", view: str = "exactly") -> bytes:
    table = odds_table(named, _MOST_POINTS)
    if any(column.chance is None for column in table.columns):
        if table.texts:
            raise InputError("One chart cannot hold both totals and texts. Draw them apart.")
        chart, view = make_chart(table, view), table.view_for(view)
        return _draw("totals", file_format, table=table, chart=chart, view=view)
    chances = {"": {column.name: column.chance or 0 for column in table.columns}} | table.texts
    panels = [
        (title, [(label, float(chance), 1, "") for label, chance in bars.items()], 1.0)
        for title, bars in chances.items()
        if bars
    ]
    return bar_chart("", "", panels, lambda chance: percent(Fraction(chance)), file_format)


def bar_chart(
    title: str,
    foot: str,
    panels: Sequence[BarPanel],
    shown: Callable[[float], str],
    file_format: str,
) -> bytes:
    lines = textwrap.wrap(title, _LINE_WIDTH)
    return _draw("bars", file_format, lines=lines, foot=foot, panels=panels, shown=shown)


def grid_chart(
    title: str, foot: str, grid: GridData, shown: Callable[[float], str], file_format: str
) -> bytes:
    lines = textwrap.wrap(title, _LINE_WIDTH)
    return _draw("grid", file_format, lines=lines, foot=foot, grid=grid, shown=shown)


def _draw(name: str, file_format: str, **given: Any) -> bytes:
    if file_format != "svg":
        raise InputError("With no server, a chart can be saved only as SVG.")
    template = jinja_environment().get_template(f"charts/{name}.svg")
    return _NOT_XML.sub("", template.render(given, colors=COLORS, shorten=shorten)).encode()
