"""Panels of labelled bars as a picture, one above another."""

import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from statwright.documents.charts import COLORS, render_figure
from statwright.documents.quotes import shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A label, a chance, the number of its series or 0 for none, and a note.
BarData: TypeAlias = tuple[str, float, int, str]
# A title, its bars, and the chance that fills the width.
BarPanel: TypeAlias = tuple[str, Sequence[BarData], float]

_MOST_BARS, _LONGEST_LABEL, _TITLE_WIDTH, _MOST_TITLE_LINES = 40, 36, 84, 60
_INCHES_A_BAR = 0.24


def bar_chart(
    title: str,
    foot: str,
    panels: Sequence[BarPanel],
    shown: Callable[[float], str],
    file_format: str,
) -> bytes:
    """`shown` writes a chance at the end of its bar."""
    lines = textwrap.wrap(title, _TITLE_WIDTH, max_lines=_MOST_TITLE_LINES, placeholder="…")
    heights = [min(len(bars), _MOST_BARS) for _, bars, _ in panels]

    def draw(figure: "Figure") -> None:
        figure.suptitle("\n".join(lines), x=0.01, ha="left")
        figure.supxlabel(foot, x=0.01, ha="left", size="small", color="#555555")
        grid = figure.subplots(len(panels), height_ratios=heights, squeeze=False)
        for [axes], (heading, bars, full) in zip(grid, panels, strict=True):
            labels, chances, series, notes = zip(*bars[:_MOST_BARS], strict=True)
            colors = [COLORS[each - 1] if each else "#8a8a8a" for each in series]
            drawn = axes.barh(range(len(labels)), chances, 0.7, color=colors)
            texts = [
                f"{shown(chance)}  {note}" for chance, note in zip(chances, notes, strict=True)
            ]
            axes.bar_label(drawn, texts, padding=4)
            axes.set_yticks(range(len(labels)), [shorten(x, _LONGEST_LABEL) for x in labels])
            axes.set(xlim=(0, 1.2 * full), ylim=(len(labels) - 0.5, -0.5), xticks=[])
            axes.set_title(shorten(heading, 60), loc="left", size="medium", weight="bold")
            axes.spines["bottom"].set_visible(False)
            axes.tick_params(length=0)

    rows = len(lines) + sum(heights) + 2 * len(panels)
    return render_figure(draw, 0.75 + _INCHES_A_BAR * rows, file_format)
