"""What every request passes first: its Host, its Origin, its link and its size."""

import re
import socket
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from statwright import limits
from statwright.errors import CampaignError
from statwright.service.sharing import links
from statwright.web.responses import render
from statwright.web.visit import Site, Visit

REQUEST_BYTES = 1024 * 1024

_UPLOADS = ("/api/import", "/api/import/columns")
_JOIN = "/join/"
# What the page for those who have no link is drawn with.
_OPEN_TO_ALL = ("/static/base.css", "/static/icon.svg")
_COOKIE_SECONDS = 365 * 24 * 60 * 60
_HOST = re.compile(r"([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_ADDRESS = re.compile(r"[0-9.]+|\[.+\]")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        address, machine = urlsplit(site.address), socket.gethostname().lower()
        self._names = {address.hostname, machine, f"{machine}.local"}
        # Browsers share cookies between ports, and two campaigns may be served at once.
        self._cookie = f"statwright-{address.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        visit = scope["visit"] = _arriving(self._site, headers)

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *self._headers(scope["path"], visit)]
            await send(message)

        answer = self._foreign(headers) or self._identify(scope["path"], headers, visit)
        answer = answer or _oversized(scope["path"], headers, visit)
        await (answer or self._app)(scope, receive, stamped)

    def _foreign(self, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        name = match[1] if (match := _HOST.fullmatch(host)) else ""
        # Another site can point its own name at this machine, but cannot be an address.
        known = self._site.shared and (name in self._names or _ADDRESS.fullmatch(name))
        if not (known or name in _LOOPBACK):
            return PlainTextResponse("Statwright does not answer to that host name.", 403)
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        embedded &= headers.get("sec-fetch-dest") != "document"
        if embedded or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return PlainTextResponse("Statwright does not answer other sites.", 403)
        return None

    def _identify(self, path: str, headers: Headers, visit: Visit) -> Response | None:
        joining = path.startswith(_JOIN)
        if self._site.shared and path not in _OPEN_TO_ALL:
            token = path.removeprefix(_JOIN) if joining else self._token(headers)
            try:
                visit.link = links.resolve(self._site.campaign, token)
            except CampaignError:
                message = "The campaign cannot be read. Tell the GM."
                return _shut_out(visit, 503, "The table is closed", message)
            if visit.link is None:
                message = "This table needs a link that is still in use. Ask the GM for one."
                heading = "Your link does not work any more" if token else "You need a link"
                return _shut_out(visit, 401, heading, message)
        if not joining:
            return None
        # The secret moves to a cookie, so that no address on screen or in a bookmark holds it.
        visit.handed = visit.link
        return RedirectResponse("/", 303)

    def _token(self, headers: Headers) -> str:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return token.strip()
        return cookie_parser(headers.get("cookie", "")).get(self._cookie, "")

    def _headers(self, path: str, visit: Visit) -> list[tuple[bytes, bytes]]:
        added = [(b"cache-control", b"no-cache" if path.startswith("/static/") else b"no-store")]
        if visit.handed:
            terms = f"Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
            added.append((b"set-cookie", f"{self._cookie}={visit.handed.token}; {terms}".encode()))
        return _HEADERS + added


def _arriving(site: Site, headers: Headers) -> Visit:
    # A browser lists many types when it follows a link. The scripts ask for HTML alone.
    accepted = headers.get("accept", "")
    return Visit(
        site,
        link=None,
        wants_html="text/html" in accepted,
        navigating="text/html" in accepted and "," in accepted,
        answers=tuple(headers.get("statwright-answers", "").split()),
        idempotency_key=headers.get("idempotency-key", ""),
    )


def _shut_out(visit: Visit, status: int, heading: str, message: str) -> Response:
    if visit.navigating:
        response = render("shut.html", visit, status, heading=heading, message=message)
    else:
        response = PlainTextResponse(message, status)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["www-authenticate"] = "Bearer"
    return response


def _oversized(path: str, headers: Headers, visit: Visit) -> Response | None:
    if "transfer-encoding" in headers:
        return PlainTextResponse("Send the request with a Content-Length.", 411)
    most = limits.IMPORT_BYTES if visit.is_gm and path in _UPLOADS else REQUEST_BYTES
    if int(headers.get("content-length", 0)) > most:
        return PlainTextResponse(f"That is past the limit of {most // 2**20} MB.", 413)
    return None
