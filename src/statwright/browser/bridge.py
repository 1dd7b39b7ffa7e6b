"""Hand the shell's requests to the web app, as a server would."""

import asyncio
import json
import traceback
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from starlette.types import ASGIApp, Message

from statwright.browser import lazy_routes, seams
from statwright.browser.published_site import PublishedSite
from statwright.browser.site_files import SiteFiles
from statwright.errors import StatwrightError
from statwright.service.campaign import Campaign
from statwright.web.app import make_app, routers

HttpAnswer = tuple[int, list[tuple[str, str]], bytes]


class Bridge:
    def __init__(self, files: SiteFiles, folder: Path) -> None:
        self._site = PublishedSite(files, folder)
        self._apps: dict[str, ASGIApp] = {}

    def arrive(self) -> None:
        self._site.arrive()

    def reopen(self) -> None:
        """Call when the folder's files have been changed from outside."""
        self._site.reopen()

    def status(self) -> str:
        return json.dumps(self._site.status())

    async def answer(
        self,
        method: str,
        target: str,
        headers: str,
        body: Any,
        progress: Callable[[float, str], bool],
    ) -> HttpAnswer:
        """`headers` are pairs in JSON, and `body` is a JavaScript array of bytes."""
        seams.report_progress.set(progress)
        try:
            answer = await self._run(method, target, json.loads(headers), body.to_bytes())
            if (target, answer[0]) == ("/api/backup", HTTPStatus.OK):
                # A damaged note must not stand in the way of a backup.
                with suppress(StatwrightError):
                    self._site.note_backup()
        except Exception:
            # As under a server, the fault is logged and the next request is answered.
            traceback.print_exc()
            return HTTPStatus.INTERNAL_SERVER_ERROR.value, [], b"Something went wrong in the app."
        return answer

    def _app_for(self, path: str) -> ASGIApp:
        if (section := lazy_routes.section_of(path)) not in self._apps:
            if section.startswith("api/"):
                # This declares the operations' routes, once.
                routers(Campaign)
            self._apps[section] = make_app(self._site, [lazy_routes.router_for(section)])
        return self._apps[section]

    async def _run(
        self, method: str, target: str, given: list[list[str]], body: bytes
    ) -> HttpAnswer:
        path, _, query = target.partition("?")
        headers = dict(given) | {"host": "localhost", "content-length": str(len(body))}
        scope = {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.4"},
            "method": method,
            "path": unquote(path),
            "raw_path": path.encode(),
            "query_string": query.encode(),
            "headers": [(name.encode(), text.encode("latin-1")) for name, text in headers.items()],
        }
        received: asyncio.Queue[Message] = asyncio.Queue()
        received.put_nowait({"type": "http.request", "body": body})
        sent: list[Message] = []

        async def send(message: Message) -> None:
            sent.append(message)

        await self._app_for(unquote(path))(scope, received.get, send)
        start, *pieces = sent
        answered = [(name.decode(), text.decode("latin-1")) for name, text in start["headers"]]
        return int(start["status"]), answered, b"".join(each.get("body", b"") for each in pieces)
