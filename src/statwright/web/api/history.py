"""The history, the log of rolls, undo, and word of each change."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from statwright.service.outcome import Outcome
from statwright.service.past.undo import Reversal
from statwright.service.roster.removed import Removed
from statwright.storage.history import LoggedRoll, Step
from statwright.web import live, undoing
from statwright.web.api.routes import Api, Body, InAddress, Limit, Named
from statwright.web.visit import GM, Linked, Seated

Before = Annotated[int | None, Query(ge=1, description="Only steps older than this one.")]

api = Api("History")


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


class Reverse(Body):
    who: Named | None = Field(default=None, description="Only this character's part.")
    step: int | None = Field(default=None, description="The newest, unless given.")


class Restore(Body):
    who: Named
    name: str | None = Field(default=None, description="In place of the one that they had.")


@api("GET /history")
def history(
    visit: Seated, who: InAddress | None = None, limit: Limit = 50, before: Before = None
) -> list[Step]:
    """Changes, newest first. A player gets their own character's part of each."""
    return visit.campaign.history(visit.subject(who), limit, before)


@api("GET /log")
def log(visit: Seated, who: InAddress | None = None, limit: Limit = 50) -> list[LoggedRoll]:
    """Checks and rolls, newest first. A player gets their own."""
    return visit.log(who, limit)


@api("POST /undo", "undone")
def undo(visit: Seated, body: Reverse | None = None) -> Reversal:
    """Reverse the newest step, or an earlier one that no later step depends on."""
    body = body or Reverse()
    return undoing.reverse(visit, "undo", visit.subject(body.who), body.step)


@api("POST /redo", "redone")
def redo(visit: Seated, body: Reverse | None = None) -> Reversal:
    """Put back what the newest undo took away, or a step that was undone earlier."""
    body = body or Reverse()
    return undoing.reverse(visit, "redo", visit.subject(body.who), body.step)


@api("GET /removed")
def removed(visit: GM, limit: Limit = 50) -> list[Removed]:
    """Characters who have been removed, or whose making was undone. The last to go is first."""
    return visit.campaign.removed(limit)


@api("POST /restore", "outcome")
def restore(visit: GM, body: Restore) -> Outcome:
    """Bring a removed character back, as they last were."""
    return visit.campaign.restore(body.who, body.name)


@api("GET /events", response_class=EventStream)
def events(visit: Linked) -> EventStream:
    """Server-sent events: a version, at once on a change and every few seconds otherwise."""
    return EventStream(live.events(visit))
