"""A forecast in a process of its own, so that a server's other work never waits for it."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

from statwright.analysis.forecast import charts
from statwright.analysis.forecast.model import Forecast
from statwright.child_process import Progress, in_child
from statwright.errors import RefusedError
from statwright.service.play.forecast import Forecasts, read_sides


def forecast_in_child(
    campaign: Forecasts, **asked: Any
) -> Generator[Progress | Forecast, None, None]:
    """Its progress every so often, and last the forecast. Closing it stops the work.

    A wrong name is refused at once.
    """
    with campaign.reading() as tx:
        read_sides(tx, asked["side"], asked["against"])
    job = partial(_forecast, campaign.path, **asked)
    return in_child(job, RefusedError("The forecast could not be finished."))


def _forecast(campaign: Path, progress: Callable[[float | str], None], **asked: Any) -> Forecast:
    def so_far(forecast: Forecast) -> None:
        progress(f"{forecast.summary} {charts.basis(forecast)}")

    return Forecasts(campaign).forecast(**asked, progress=progress, so_far=so_far)
