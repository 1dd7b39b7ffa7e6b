"""The history, the log of rolls, undo, and word of each change."""

from functools import partial
from typing import Annotated

from fastapi import Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from statwright.service import permissions
from statwright.service.undo import Reversal
from statwright.storage.history import LoggedRoll, Step
from statwright.web import live
from statwright.web.api.routes import Api, Body, InAddress, Limit, Named
from statwright.web.visit import Anyone, Seated

Before = Annotated[int | None, Query(ge=1, description="Only steps older than this one.")]

api = Api("History")


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


class Redo(Body):
    who: Named | None = Field(default=None, description="Only this character's part.")


class Undo(Redo):
    step: int | None = Field(default=None, description="The newest, unless given.")


@api("GET /history")
def history(
    visit: Seated, who: InAddress | None = None, limit: Limit = 50, before: Before = None
) -> list[Step]:
    """Changes, newest first. A player gets their own character's part of each."""
    return visit.campaign.history(visit.subject(who), limit, before)


@api("GET /log")
def log(visit: Seated, who: InAddress | None = None, limit: Limit = 50) -> list[LoggedRoll]:
    """Checks and rolls, newest first. A player gets their own."""
    return visit.campaign.log(visit.subject(who), limit)


@api("POST /undo", "undone")
def undo(visit: Seated, body: Undo | None = None) -> Reversal:
    """Reverse the newest step, or an earlier one that no later step depends on."""
    body = body or Undo()
    reverse = partial(visit.campaign.undo, visit.subject(body.who), body.step)
    own = visit.character
    return permissions.reverse_as_player(visit.campaign, own, "undo", reverse) if own else reverse()


@api("POST /redo", "redone")
def redo(visit: Seated, body: Redo | None = None) -> Reversal:
    """Put back what the newest undo took away."""
    reverse = partial(visit.campaign.redo, visit.subject(body.who if body else None))
    own = visit.character
    return permissions.reverse_as_player(visit.campaign, own, "redo", reverse) if own else reverse()


@api("GET /events", response_class=EventStream)
def events(visit: Anyone) -> EventStream:
    """Server-sent events: a version, at once on a change and every few seconds otherwise."""
    return EventStream(live.events(visit))
