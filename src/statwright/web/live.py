"""Tell open pages when to look again. An event carries a version, and no other data."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from itertools import count

from statwright.errors import StatwrightError
from statwright.service import links
from statwright.service.scenes import read_order
from statwright.web.visit import Visit

# Polling the file is what notices the command line, which is another process.
_POLL_SECONDS = 0.15
_POLLS_BETWEEN_HEARTBEATS = 20


def version(visit: Visit) -> str:
    """Moves when what this visitor can see does. For a player, no one else's step moves it."""
    campaign = visit.campaign
    if visit.is_gm:
        return str(campaign.sequence())
    ruleset = visit.own_ruleset()
    seen: list[object] = [campaign.game(ruleset).ruleset.text, campaign.settings(ruleset)]
    if own := visit.character:
        seen += [campaign.lookup(own).revision, [each.step for each in campaign.log(own, 1)]]
        seen.append(has_the_turn(visit, own))
    return str(fingerprint(seen))


def has_the_turn(visit: Visit, character: int) -> bool:
    """All that a player is told of the fight."""
    with visit.campaign.reading() as ledger:
        fight = read_order(ledger)
    return fight is not None and fight.acting.id == character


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
