"""Send each new version as a server-sent event. `static/events.js` is the other end.

A build without a server replaces the two, and keeps `versions.VersionWatcher`.
"""

import asyncio
from collections.abc import AsyncIterator
from itertools import count

from fastapi.responses import StreamingResponse

from statwright.service.sharing.versions import VersionWatcher
from statwright.threads import in_thread
from statwright.web.web_user import WebUser

# Polling the file is what notices the command line, which is another process.
_POLL_SECONDS = 0.15
_POLLS_BETWEEN_HEARTBEATS = 20


class EventStream(StreamingResponse):
    """It lasts until the server stops or switches campaigns, or the link is revoked."""

    media_type = "text/event-stream"

    def __init__(self, user: WebUser, status_code: int = 200) -> None:
        super().__init__(_version_events(user), status_code)


async def _version_events(user: WebUser) -> AsyncIterator[str]:
    watch, sent = VersionWatcher(user), ""
    for polls in count():
        is_over = user.site.stopping.is_set() or user.campaign is not user.site.campaign
        if is_over or (current := await in_thread(watch.poll)) is None:
            return
        if current != sent or polls % _POLLS_BETWEEN_HEARTBEATS == 0:
            yield f"data: {(sent := current)}\n\n"
        await asyncio.sleep(_POLL_SECONDS)
