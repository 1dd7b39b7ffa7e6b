"""A grid of chances as a picture, shaded from a sure loss to a sure win."""

import textwrap
from collections.abc import Callable, Sequence
from math import nan
from typing import TYPE_CHECKING, TypeAlias

from statwright.documents.charts import COLORS, render_figure
from statwright.documents.quotes import shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A title, the two axes' names, the labels down and across, the rows, and the place to mark.
GridData: TypeAlias = tuple[
    str,
    tuple[str, str],
    Sequence[str],
    Sequence[str],
    Sequence[Sequence[float | None]],
    tuple[int, int],
]

_LONGEST_LABEL, _TITLE_WIDTH, _MOST_TITLE_LINES = 28, 84, 20
_INCHES_A_ROW, _MOST_COLUMNS_WITH_FIGURES = 0.28, 16


def grid_chart(
    title: str, foot: str, grid: GridData, shown: Callable[[float], str], file_format: str
) -> bytes:
    heading, names, down, across, chances, (marked_row, marked_column) = grid
    lines = textwrap.wrap(title, _TITLE_WIDTH, max_lines=_MOST_TITLE_LINES, placeholder="…")

    def draw(figure: "Figure") -> None:
        from matplotlib.colors import LinearSegmentedColormap
        from matplotlib.patches import Rectangle

        figure.suptitle("\n".join(lines), x=0.01, ha="left")
        figure.supxlabel(foot, x=0.01, ha="left", size="small", color="#555555")
        axes, shades = figure.subplots(), [COLORS[1], "white", COLORS[0]]
        numbers = [[nan if each is None else each for each in row] for row in chances]
        colors = LinearSegmentedColormap.from_list("", shades)
        axes.imshow(numbers, colors, aspect="auto", alpha=0.6, vmin=0, vmax=1)
        for y, row in enumerate(chances if len(across) <= _MOST_COLUMNS_WITH_FIGURES else ()):
            for x, chance in enumerate(row):
                axes.text(x, y, "" if chance is None else shown(chance), ha="center", va="center")
        axes.add_patch(Rectangle((marked_column - 0.5, marked_row - 0.5), 1, 1, fill=False, lw=2))
        slant = 30 * (max(map(len, across)) * len(across) > _TITLE_WIDTH * 2 // 3)
        axes.set_xticks(
            range(len(across)), [shorten(x, _LONGEST_LABEL) for x in across], rotation=slant
        )
        axes.set_yticks(range(len(down)), [shorten(y, _LONGEST_LABEL) for y in down])
        axes.set(ylabel=shorten(names[0], 60), xlabel=shorten(names[1], 60), frame_on=False)
        axes.set_title(heading, loc="left", size="medium", weight="bold")
        axes.tick_params(length=0)

    return render_figure(draw, 1.8 + _INCHES_A_ROW * (len(lines) + len(down)), file_format)
