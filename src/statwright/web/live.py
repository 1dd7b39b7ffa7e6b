"""Tell open pages when to look again. An event carries a version, and no other data."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from itertools import count

from statwright.errors import StatwrightError
from statwright.service.sharing import links
from statwright.web.visit import Visit

# Polling the file is what notices the command line, which is another process.
_POLL_SECONDS = 0.15
_POLLS_BETWEEN_HEARTBEATS = 20


def version(visit: Visit) -> str:
    """Moves when what this visitor can see does, and so tells them of nothing else."""
    campaign = visit.campaign
    if visit.is_gm:
        return str(campaign.sequence())
    if visit.role == "screen":
        return str(fingerprint(campaign.seen_fight()))
    ruleset = visit.own_ruleset()
    seen: list[object] = [campaign.game(ruleset).ruleset.text, campaign.settings(ruleset)]
    if own := visit.character:
        rolled = [each.step for each in visit.log(own, 1)]
        seen += [campaign.lookup(own).revision, rolled, campaign.seen_fight(own)]
    return str(fingerprint(seen))


def fingerprint(data: object) -> int:
    """Stands in for a revision, where something has none of its own."""
    return zlib.crc32(repr(data).encode())


async def events(visit: Visit) -> AsyncIterator[str]:
    """Until the server stops, or the link is revoked."""
    sequence, current, sent = None, "", ""
    for polls in count():
        if visit.site.stopping.is_set():
            return
        try:
            with visit.campaign.reading():
                if sequence != (sequence := visit.campaign.sequence()):
                    if visit.link:
                        # An invitation that is used becomes a player's link.
                        if not (link := links.resolve(visit.campaign, visit.link.token)):
                            return
                        visit.link = link
                    current = version(visit)
        except StatwrightError:
            # The page asks again, and is told the cause.
            return
        if current != sent or polls % _POLLS_BETWEEN_HEARTBEATS == 0:
            yield f"data: {(sent := current)}\n\n"
        await asyncio.sleep(_POLL_SECONDS)
