"""Tell open pages when to look again. An event carries a version, and no other data."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from itertools import count

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from statwright.errors import StatwrightError
from statwright.service import links
from statwright.web.visit import Anyone, Visit

# Polling the file is what notices the command line, which is another process.
_POLL_SECONDS = 0.15
_POLLS_BETWEEN_HEARTBEATS = 20

router = APIRouter()


def version(visit: Visit) -> str:
    """Moves when what this visitor can see does. For a player, no one else's step moves it."""
    campaign = visit.campaign
    if visit.is_gm:
        return str(campaign.sequence())
    ruleset = visit.own_ruleset()
    seen: list[object] = [campaign.game(ruleset).ruleset.text, campaign.settings(ruleset)]
    if own := visit.character:
        seen += [campaign.lookup(own).revision, [each.step for each in campaign.log(own, 1)]]
    return str(fingerprint(seen))


def fingerprint(data: object) -> int:
    """Stands in for a revision, where something has none of its own."""
    return zlib.crc32(repr(data).encode())


@router.get("/api/events", tags=["History"], response_class=StreamingResponse)
async def events(visit: Anyone) -> StreamingResponse:
    """Server-sent events: a version, at once on a change and every few seconds otherwise."""
    return StreamingResponse(_versions(visit), media_type="text/event-stream")


async def _versions(visit: Visit) -> AsyncIterator[str]:
    sequence, current, sent = None, "", ""
    for polls in count():
        if visit.site.stopping.is_set():
            return
        try:
            with visit.campaign.reading():
                if sequence != (sequence := visit.campaign.sequence()):
                    if visit.link and not links.resolve(visit.campaign, visit.link.token):
                        return
                    current = version(visit)
        except StatwrightError:
            # The page asks again, and is told the cause.
            return
        if current != sent or polls % _POLLS_BETWEEN_HEARTBEATS == 0:
            yield f"data: {(sent := current)}\n\n"
        await asyncio.sleep(_POLL_SECONDS)
