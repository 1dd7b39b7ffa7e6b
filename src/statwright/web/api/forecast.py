"""Forecast a fight, and start it. Each forecast runs in a process of its own."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Annotated, Any, Literal

from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.types import Receive, Scope, Send

from statwright.analysis.forecast import charts
from statwright.analysis.forecast.model import Forecast
from statwright.analysis.forecast.words import share
from statwright.errors import ConflictError, StatwrightError
from statwright.language.values import plain
from statwright.service.play.forecast import forecast_chart, read_sides
from statwright.service.play.forecast_process import ForecastProcess
from statwright.service.play.sides import Side
from statwright.views.fight import FightView
from statwright.web.api.routes import Api, Body, Seed
from statwright.web.responses import download, render_block
from statwright.web.visit import GM, Visit

MOST_FIGHTS = 10_000_000
MOST_AT_ONCE = 6

_A_SIDE = "Names, ids, `@group` and `NAME*N`. May be repeated."
_BY_ID = re.compile(r"([0-9]{1,18})(?:\*([0-9]{1,9}))?")
_running = threading.BoundedSemaphore(MOST_AT_ONCE)

api = Api("Forecasts")


class Asked(Body):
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
        sides = {key: side_of(getattr(self, key)) or None for key in ("side", "against", "compare")}
        return self.model_dump(include=set(Asked.model_fields)) | sides


class AsFile(Asked):
    format: Literal["json", "png", "svg"] = "json"


class AsLines(Asked):
    view: Literal["", "whole", "brief"] = Field(default="", description="For `html` at the end.")


class Sides(Body):
    side: list[str] = Field(description=_A_SIDE)
    against: list[str] = Field(description=_A_SIDE)
    seed: Seed = None


def side_of(texts: list[str]) -> Side:
    """An address has only text, so there digits are an id."""
    return [(int(m[1]), int(m[2] or 1)) if (m := _BY_ID.fullmatch(x)) else x for x in texts]


@api("GET /forecast")
def forecast(visit: GM, asked: Annotated[AsFile, Query()]) -> Forecast | Response:
    """Who wins, how fast, and who falls. With no sides, the present fight from here on."""
    with ExitStack() as stack:
        *_, result = _messages(visit, asked, stack)
    assert isinstance(result, Forecast)
    if asked.format == "json":
        return result
    kind = "image/png" if asked.format == "png" else "image/svg+xml"
    return download(forecast_chart(result, asked.format), f"forecast.{asked.format}", kind)


@api("GET /forecast/progress")
def forecast_with_progress(visit: GM, asked: Annotated[AsLines, Query()]) -> Response:
    """The same, as lines of JSON: `done` from 0 to 1, and last `forecast` or `error`.

    Closing the connection stops the work.
    """
    stack = ExitStack()
    messages = _messages(visit, asked, stack)

    def ending(result: Forecast) -> dict[str, Any]:
        if not asked.view:
            return {"forecast": plain(result)}
        query = asked.model_dump(exclude={"view"}) | {"seed": result.seed}
        shown = {"forecast": result, "charts": charts, "chance": share, "query": query}
        page = render_block("forecasts.html", asked.view, visit, 200, **shown)
        return {"html": bytes(page.body).decode()}

    def lines() -> Iterator[dict[str, Any]]:
        try:
            for each in messages:
                yield ending(each) if isinstance(each, Forecast) else {"done": each}
        except StatwrightError as error:
            yield {"error": str(error)}

    return _Lines((f"{json.dumps(each)}\n" for each in lines()), stack)


@api("POST /forecast/start", "fight")
def stage_fight(visit: GM, body: Sides) -> FightView:
    """Start the fight between two sides, bringing its creatures and copies into play."""
    return visit.campaign.stage_fight(side_of(body.side), side_of(body.against), body.seed)


def _messages(visit: Visit, asked: Asked, stack: ExitStack) -> Iterator[float | Forecast]:
    """A wrong name is refused at once. The work lasts no longer than the stack, or the server."""
    arguments = asked.arguments
    with visit.campaign.reading() as ledger:
        read_sides(ledger, arguments["side"], arguments["against"])

    def messages() -> Iterator[float | Forecast]:
        if not _running.acquire(blocking=False):
            raise ConflictError(f"{MOST_AT_ONCE} forecasts are running. Stop one, or wait.")
        stack.callback(_running.release)
        for each in stack.enter_context(ForecastProcess(visit.campaign.path, arguments)):
            if visit.site.stopping.is_set():
                raise ConflictError("The server is stopping.")
            yield each

    return messages()


class _Lines(StreamingResponse):
    def __init__(self, lines: Iterator[str], work: ExitStack) -> None:
        super().__init__(lines, media_type="application/x-ndjson")
        self._work = work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._work:
            await super().__call__(scope, receive, send)
