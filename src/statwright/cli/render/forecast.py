"""A forecast: one sentence, then its charts, then what it took for granted."""

from collections.abc import Sequence
from fractions import Fraction

from statwright.analysis.forecast import charts
from statwright.analysis.forecast.charts import Panel
from statwright.analysis.forecast.model import Forecast
from statwright.analysis.forecast.words import share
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
    wrap,
    wrap_all,
    yellow,
)

_STYLES = (dim, green, red)


def forecast_lines(forecast: Forecast) -> list[str]:
    varied = [forecast.varied.summary] if forecast.varied else []
    return paragraphs(
        brief_lines(forecast),
        _chart_lines(charts.comparison(forecast), [each.summary for each in forecast.compared]),
        _chart_lines(charts.counts(forecast), varied),
        _chart_lines(charts.lengths(forecast)),
        _fighter_table(forecast),
        *(
            section(title, wrap_all(notes, first="- "))
            for title, notes in charts.explained(forecast).items()
        ),
    )


def brief_lines(forecast: Forecast) -> list[str]:
    return paragraphs(
        wrap(bold(forecast.headline)),
        wrap(yellow(charts.caveat(forecast))) if charts.missing(forecast) else [],
        wrap_all(map(yellow, forecast.warnings)),
        [*_bars(charts.winners(forecast)), *wrap(dim(charts.basis(forecast)))],
    )


def _chart_lines(panel: Panel | None, sentences: Sequence[str] = ()) -> list[str]:
    if panel is None:
        return []
    return [*heading(panel.title), *wrap_all(sentences), *_bars(panel)]


def _bars(panel: Panel) -> list[str]:
    room = screen_width() * 2 // 5
    rows = (
        [
            "\n".join(wrap(label, room)),
            share(chance),
            f"{_STYLES[side](bar(Fraction(chance / panel.full), room))} {bold(note)}".strip(),
        ]
        for label, chance, side, note in panel.bars
    )
    return table(rows, align="<><")


def _fighter_table(forecast: Forecast) -> list[str]:
    fighters = charts.fighters(forecast)
    can_die, has_points = any(f.dead for f in fighters), any(f.points for f in fighters)
    rows = [
        [
            _STYLES[each.side](each.name),
            share(each.down),
            share(each.dead) * can_die,
            f"{each.left:,.1f} of {each.points:,}" * has_points,
            ", ".join(each.uses),
        ]
        for each in fighters
    ]
    headings = ["", "Goes down", "Dies" * can_die, "Points left" * has_points, "Uses"]
    return [*heading("Who falls"), *table(rows, headings, "<>>><")]
