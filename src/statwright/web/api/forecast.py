"""Forecast a fight, and start it. Each forecast runs in a process of its own."""

import json
import re
import threading
from collections.abc import Generator, Iterator, Mapping
from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import Field

from statwright.analysis.forecast import charts, listings, words
from statwright.analysis.forecast.model import Forecast
from statwright.child_process import Progress
from statwright.errors import ConflictError, StatwrightError
from statwright.language.values import plain
from statwright.service.play.forecast_files import TABLE_FORMATS, check_table, forecast_file
from statwright.service.play.forecast_process import forecast_in_child
from statwright.views.fight import FightView
from statwright.web.api.routes import ApiRoutes, RequestBody, SeedField
from statwright.web.responses import ClosingStream, download, render_block
from statwright.web.web_user import GM, WebUser

MOST_FIGHTS = 10_000_000
MOST_AT_ONCE = 6

_A_SIDE = "Names, ids, `@group` and `NAME*N`. May be repeated."
_BY_ID = re.compile(r"([0-9]{1,18})(?:\*([0-9]{1,9}))?")
_WORDING = {"charts": charts, "listings": listings, "words": words}
_running = threading.BoundedSemaphore(MOST_AT_ONCE)

api = ApiRoutes("Forecasts")


class ForecastQuery(RequestBody):
    side: list[str] = Field(default=[], description=_A_SIDE)
    against: list[str] = Field(default=[], description=_A_SIDE)
    fights: int | None = Field(default=None, ge=1, le=MOST_FIGHTS)
    seed: int | None = None
    focus: bool = False
    catches: int | None = Field(default=None, description="How many foes an area catches.")
    then: list[str] = Field(default=[], description="Each is the day's next foes, or a rest.")
    example: bool = False
    vary: list[str] = Field(
        default=[], description="One or two, such as `Mook` or `Ace.brawn=3..8`."
    )
    compare: list[str] = Field(default=[], description="Another first side.")
    compare_too: list[str] = Field(default=[], description="Each is one more, with its commas.")
    variant: str | None = Field(default=None, description="An overlay to try the fight under too.")
    variant_side: int | None = Field(default=None, description="The only side that is under it.")

    @property
    def arguments(self) -> dict[str, Any]:
        rivals = [self.compare, *([each] for each in self.compare_too)]
        later = (parse_side([each]) for each in self.then)
        return self.model_dump(include=set(ForecastQuery.model_fields) - {"compare_too"}) | {
            "side": parse_side(self.side) or None,
            "against": parse_side(self.against) or None,
            "compare": [parse_side(each) for each in rivals if each] or None,
            "then": [each[0] if isinstance(each[0], str) else each for each in later],
        }


class ForecastFileQuery(ForecastQuery):
    format: Literal["json", "png", "svg", "csv", "xlsx"] = "json"


class ForecastStreamQuery(ForecastQuery):
    view: Literal["", "whole", "brief"] = Field(default="", description="For `html` at the end.")


class SidesBody(RequestBody):
    side: list[str] = Field(description=_A_SIDE)
    against: list[str] = Field(description=_A_SIDE)
    seed: SeedField = None


def parse_side(texts: list[str]) -> list[str | tuple[int, int]]:
    """An address has only text, so there digits are an id."""
    side: list[str | tuple[int, int]] = []
    for text in texts:
        pieces = text.split(",")
        ids = [(int(m[1]), int(m[2] or 1)) for m in map(_BY_ID.fullmatch, pieces) if m]
        side += ids if len(ids) == len(pieces) else [text]
    return side


@api("GET /forecast")
def forecast(user: GM, asked: Annotated[ForecastFileQuery, Query()]) -> Forecast | Response:
    """Who wins, who falls, and what it costs. With no sides, the present fight from here on."""
    if asked.format in TABLE_FORMATS:
        check_table(asked.format, is_varied=bool(asked.vary))
    *_, result = _run_forecast(user, asked)
    assert isinstance(result, Forecast)
    if asked.format == "json":
        return result
    return download(forecast_file(result, asked.format), f"forecast.{asked.format}")


@api("GET /forecast/progress")
def forecast_with_progress(user: GM, asked: Annotated[ForecastStreamQuery, Query()]) -> Response:
    """The same, as lines of JSON: `done` from 0 to 1 and `so_far`, then `forecast` or `error`.

    Closing the connection stops the work.
    """
    messages = _run_forecast(user, asked)

    def ending(result: Forecast) -> dict[str, Any]:
        if not asked.view:
            return {"forecast": plain(result)}
        seed = result.sweep.seed if result.sweep and result.seed is None else result.seed
        query = asked.model_dump(exclude={"view"}, exclude_defaults=True) | {"seed": seed}
        shown = {"forecast": result, "query": query} | _WORDING
        page = render_block("forecasts.html", asked.view, user, 200, **shown)
        return {"html": bytes(page.body).decode()}

    def lines() -> Iterator[Mapping[str, Any]]:
        try:
            for each in messages:
                yield ending(each) if isinstance(each, Forecast) else each
        except StatwrightError as error:
            yield {"error": str(error)}

    pieces = (f"{json.dumps(each)}\n".encode() for each in lines())
    return ClosingStream(pieces, messages.close, media_type="application/x-ndjson")


@api("POST /forecast/start")
def stage_fight(user: GM, body: SidesBody) -> FightView:
    """Start the fight between two sides, bringing its creatures and copies into play."""
    return user.campaign.stage_fight(parse_side(body.side), parse_side(body.against), body.seed)


def _run_forecast(
    user: WebUser, asked: ForecastQuery
) -> Generator[Progress | Forecast, None, None]:
    """A wrong name is refused at once. The work starts when the first message is asked for."""
    work = forecast_in_child(user.campaign, **asked.arguments)

    def messages() -> Generator[Progress | Forecast, None, None]:
        if not _running.acquire(blocking=False):
            raise ConflictError(f"{MOST_AT_ONCE} forecasts are running. Stop one, or wait.")
        try:
            yield from work
        finally:
            _running.release()

    return messages()
