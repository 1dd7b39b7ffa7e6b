"""A forecast as a picture, and its sweep as a spreadsheet."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from statwright.analysis.forecast import charts, listings, words
from statwright.analysis.forecast.model import Forecast
from statwright.documents.charts import bar_chart, check_format, grid_chart
from statwright.documents.files import FileName, atomic_write
from statwright.errors import InputError

TABLE_FORMATS = ("csv", "xlsx")


@contextmanager
def writing(
    table: FileName | None, chart: FileName | None, campaign: Path, *, force: bool, is_varied: bool
) -> Iterator[Callable[[Forecast], None]]:
    """A function that writes a forecast to whichever files are named. They are checked first."""
    if table is not None:
        check_table(_format_of(table), is_varied=is_varied)
    if chart is not None:
        check_format(_format_of(chart))
    with ExitStack() as stack:
        drafts = {
            stack.enter_context(atomic_write(path, campaign=campaign, force=force)): _format_of(
                path
            )
            for path in (table, chart)
            if path is not None
        }

        def write(result: Forecast) -> None:
            for draft, file_format in drafts.items():
                draft.write_bytes(forecast_file(result, file_format))

        yield write


def _format_of(path: FileName) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def forecast_file(result: Forecast, file_format: str) -> bytes:
    return (_table if file_format in TABLE_FORMATS else _chart)(result, file_format)


def _chart(result: Forecast, file_format: str) -> bytes:
    tables = [each.panel() for each in listings.listings(result)]
    if not (sweep := result.sweep):
        panels = [charts.winners(result), *tables, charts.lengths(result), charts.falls(result)]
        return bar_chart(result.summary, charts.basis(result), panels, words.share, file_format)
    title = words.qualified(f"{' against '.join(result.sides)}. {sweep.summary}", sweep.not_played)
    if grid := listings.grid(result):
        return grid_chart(title, listings.basis_of(sweep), grid, words.whole, file_format)
    return bar_chart(title, listings.basis_of(sweep), tables, words.share, file_format)


def check_table(file_format: str, *, is_varied: bool) -> None:
    if file_format not in TABLE_FORMATS:
        raise InputError("A sweep is written as a .csv or an .xlsx file.", key="out")
    if not is_varied:
        raise InputError("A spreadsheet has a row for each value, so vary something.", key="vary")


def _table(result: Forecast, file_format: str) -> bytes:
    from statwright.documents.roster.writer import roster_bytes

    assert result.sweep
    return roster_bytes(*listings.spreadsheet(result.sweep), file_format, "Sweep")
