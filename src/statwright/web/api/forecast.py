"""Forecast a fight, and start it. Each forecast runs in a process of its own."""

import json
import re
import threading
from collections.abc import Generator, Iterator
from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import Field

from statwright.analysis.forecast import charts
from statwright.analysis.forecast.model import Forecast
from statwright.analysis.forecast.words import share
from statwright.errors import ConflictError, StatwrightError
from statwright.language.values import plain
from statwright.service.play.forecast import forecast_chart
from statwright.service.play.forecast_process import forecast_in_child
from statwright.service.play.sides import Side
from statwright.views.fight import FightView
from statwright.web.api.routes import ApiRoutes, RequestBody, Seed
from statwright.web.responses import ClosingStream, download, render_block
from statwright.web.web_user import GM, WebUser

MOST_FIGHTS = 10_000_000
MOST_AT_ONCE = 6

_A_SIDE = "Names, ids, `@group` and `NAME*N`. May be repeated."
_BY_ID = re.compile(r"([0-9]{1,18})(?:\*([0-9]{1,9}))?")
_running = threading.BoundedSemaphore(MOST_AT_ONCE)

api = ApiRoutes("Forecasts")


class ForecastQuery(RequestBody):
    side: list[str] = Field(default=[], description=_A_SIDE)
    against: list[str] = Field(default=[], description=_A_SIDE)
    fights: int | None = Field(default=None, ge=1, le=MOST_FIGHTS)
    seed: int | None = None
    focus: bool = False
    vary: str | None = Field(default=None, description="Try 1, 2, 3… of the fighter of this name.")
    compare: list[str] = Field(default=[], description="Another first side.")
    variant: str | None = Field(default=None, description="An overlay to try the fight under too.")

    @property
    def arguments(self) -> dict[str, Any]:
        sides = {
            key: parse_side(getattr(self, key)) or None for key in ("side", "against", "compare")
        }
        return self.model_dump(include=set(ForecastQuery.model_fields)) | sides


class ForecastFileQuery(ForecastQuery):
    format: Literal["json", "png", "svg"] = "json"


class ForecastStreamQuery(ForecastQuery):
    view: Literal["", "whole", "brief"] = Field(default="", description="For `html` at the end.")


class SidesBody(RequestBody):
    side: list[str] = Field(description=_A_SIDE)
    against: list[str] = Field(description=_A_SIDE)
    seed: Seed = None


def parse_side(texts: list[str]) -> Side:
    """An address has only text, so there digits are an id."""
    return [(int(m[1]), int(m[2] or 1)) if (m := _BY_ID.fullmatch(x)) else x for x in texts]


@api("GET /forecast")
def forecast(user: GM, asked: Annotated[ForecastFileQuery, Query()]) -> Forecast | Response:
    """Who wins, how fast, and who falls. With no sides, the present fight from here on."""
    *_, result = _run_forecast(user, asked)
    assert isinstance(result, Forecast)
    if asked.format == "json":
        return result
    kind = "image/png" if asked.format == "png" else "image/svg+xml"
    return download(forecast_chart(result, asked.format), f"forecast.{asked.format}", kind)


@api("GET /forecast/progress")
def forecast_with_progress(user: GM, asked: Annotated[ForecastStreamQuery, Query()]) -> Response:
    """The same, as lines of JSON: `done` from 0 to 1, and last `forecast` or `error`.

    Closing the connection stops the work.
    """
    messages = _run_forecast(user, asked)

    def ending(result: Forecast) -> dict[str, Any]:
        if not asked.view:
            return {"forecast": plain(result)}
        query = asked.model_dump(exclude={"view"}) | {"seed": result.seed}
        shown = {"forecast": result, "charts": charts, "chance": share, "query": query}
        page = render_block("forecasts.html", asked.view, user, 200, **shown)
        return {"html": bytes(page.body).decode()}

    def lines() -> Iterator[dict[str, Any]]:
        try:
            for each in messages:
                yield ending(each) if isinstance(each, Forecast) else {"done": each}
        except StatwrightError as error:
            yield {"error": str(error)}

    pieces = (f"{json.dumps(each)}\n".encode() for each in lines())
    return ClosingStream(pieces, messages.close, media_type="application/x-ndjson")


@api("POST /forecast/start")
def stage_fight(user: GM, body: SidesBody) -> FightView:
    """Start the fight between two sides, bringing its creatures and copies into play."""
    return user.campaign.stage_fight(parse_side(body.side), parse_side(body.against), body.seed)


def _run_forecast(user: WebUser, asked: ForecastQuery) -> Generator[float | Forecast, None, None]:
    """A wrong name is refused at once. The work starts when the first message is asked for."""
    work = forecast_in_child(user.campaign, **asked.arguments)

    def messages() -> Generator[float | Forecast, None, None]:
        if not _running.acquire(blocking=False):
            raise ConflictError(f"{MOST_AT_ONCE} forecasts are running. Stop one, or wait.")
        try:
            yield from work
        finally:
            _running.release()

    return messages()
