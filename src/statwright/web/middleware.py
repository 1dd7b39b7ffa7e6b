"""What every request passes first: its Host, its Origin, its campaign, its link and its size."""

import asyncio
import re
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from statwright import limits
from statwright.child_process import is_wanted
from statwright.errors import CampaignError, LimitError, RefusedError
from statwright.service.request import Request
from statwright.threads import in_thread
from statwright.web.origins import Origins
from statwright.web.responses import render
from statwright.web.site import Authenticator, OpenCampaign, Site
from statwright.web.web_user import WebUser

REQUEST_BYTES = 1024 * 1024

_UPLOADS = {
    "/api/import": limits.IMPORT_BYTES,
    "/api/import/columns": limits.IMPORT_BYTES,
    "/api/backup/restore": limits.BACKUP_BYTES,
    "/api/campaigns/restore": limits.BACKUP_BYTES,
}
_JOIN = "/join/"
# These are the same for every campaign, so they need no link and never wait for the file.
_STATIC = "/static/"
_COOKIE_SECONDS = 365 * 24 * 60 * 60
_HTTPS_PORT = 443
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site, self._origins = app, site, Origins(site)
        # Browsers share cookies between ports, and two campaigns may be served at once.
        self._cookie = f"statwright-{urlsplit(site.address).port or _HTTPS_PORT}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, opened = Headers(scope=scope), self._site.open
        user = scope["user"] = _user_from_headers(self._site, opened, headers)
        authenticator = opened.authenticator

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                if authenticator and user.new_cookie_link and user.new_cookie_link.role == "gm":
                    authenticator.gm = user.new_cookie_link
                message["headers"] = [
                    *message["headers"],
                    *self._response_headers(scope["path"], user),
                ]
            await send(message)

        if refusal := self._origins.refusal(headers, scope.get("http_version")):
            return await PlainTextResponse(refusal, 403)(scope, receive, send_with_headers)
        answer = _refuse_other_campaigns(headers, user)
        if not (answer or scope["path"].startswith(_STATIC)):
            answer = await self._authenticate(authenticator, scope["path"], headers, user)
        if answer := answer or _refuse_oversized(scope["path"], headers, user):
            return await answer(scope, receive, send_with_headers)
        # A child process that works for this request stops when the client or the server does.
        messages: asyncio.Queue[Message] = asyncio.Queue(1)
        left, stopping = asyncio.Event(), self._site.stopping
        is_wanted.set(lambda: not (left.is_set() or stopping.is_set()))
        listening = asyncio.create_task(_watch_for_disconnect(receive, messages, left))
        try:
            await self._app(scope, messages.get, send_with_headers)
        finally:
            listening.cancel()

    async def _authenticate(
        self, authenticator: Authenticator | None, path: str, headers: Headers, user: WebUser
    ) -> Response | None:
        joining = path.startswith(_JOIN)
        if authenticator:
            cookie = cookie_parser(headers.get("cookie", "")).get(self._cookie, "")
            scheme, _, token = headers.get("authorization", "").partition(" ")
            try:
                if scheme.lower() == "bearer" and not joining:
                    user.link = await in_thread(authenticator.link_for_bearer_token, token.strip())
                else:
                    token = path.removeprefix(_JOIN) if joining else cookie
                    user.link = await in_thread(authenticator.link_for_browser, token, cookie)
                    if user.link and (joining or user.link.token != cookie):
                        user.new_cookie_link = user.link
            except CampaignError:
                message = "The campaign cannot be read. Tell the GM."
                return _access_denied(user, 503, "The table is closed", message)
            except (RefusedError, LimitError) as error:
                return _access_denied(user, 401, "You need another invitation", str(error))
            if user.link is None:
                message = "This table needs a link that is still in use. Ask the GM for one."
                if token and user.navigating:
                    message += " If they have another campaign open, try again when yours is."
                heading = "Your link does not work any more" if token else "You need a link"
                return _access_denied(user, 401, heading, message)
        # The secret moves to a cookie, so that no address on screen or in a bookmark holds it.
        return RedirectResponse("/", 303) if joining else None

    def _response_headers(self, path: str, user: WebUser) -> list[tuple[bytes, bytes]]:
        added = [(b"cache-control", b"no-cache" if path.startswith(_STATIC) else b"no-store")]
        terms = f"Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
        if self._site.is_proxied:
            terms += "; Secure"
            # Or nginx would hold back live events and a forecast's progress.
            added.append((b"x-accel-buffering", b"no"))
        if user.new_cookie_link:
            added.append(
                (b"set-cookie", f"{self._cookie}={user.new_cookie_link.token}; {terms}".encode())
            )
        return _HEADERS + added


async def _watch_for_disconnect(
    receive: Receive, messages: asyncio.Queue[Message], left: asyncio.Event
) -> None:
    """Go on listening after the app has stopped, so as to hear the client hang up."""
    while True:
        if (message := await receive())["type"] == "http.disconnect":
            left.set()
        await messages.put(message)


def _user_from_headers(site: Site, opened: OpenCampaign, headers: Headers) -> WebUser:
    # A browser lists many types when it follows a link. The scripts ask for HTML alone.
    accepted = headers.get("accept", "")
    seen, answers = headers.get("statwright-seen", ""), headers.get("statwright-answers", "")
    return WebUser(
        opened.campaign,
        link=None,
        site=site,
        campaign_id=opened.id,
        wants_html="text/html" in accepted,
        navigating="text/html" in accepted and "," in accepted,
        request=Request(
            int(seen) if re.fullmatch("[0-9]{1,18}", seen) else None,
            tuple(answers.split()) if "text/html" in accepted else None,
        ),
        idempotency_key=headers.get("idempotency-key", ""),
    )


def _access_denied(user: WebUser, status: int, heading: str, message: str) -> Response:
    if user.navigating:
        response = render("shut.html", user, status, heading=heading, message=message)
    else:
        response = PlainTextResponse(message, status)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["www-authenticate"] = "Bearer"
    return response


def _refuse_other_campaigns(headers: Headers, user: WebUser) -> Response | None:
    """A page names the campaign that it was drawn from, since its ids mean others in the next."""
    if headers.get("statwright-campaign", user.campaign_id) == user.campaign_id:
        return None
    return PlainTextResponse("Another campaign is open now, so nothing was changed.", 412)


def _refuse_oversized(path: str, headers: Headers, user: WebUser) -> Response | None:
    if "transfer-encoding" in headers:
        return PlainTextResponse("Send the request with a Content-Length.", 411)
    most = _UPLOADS.get(path, REQUEST_BYTES) if user.is_gm else REQUEST_BYTES
    if int(headers.get("content-length", 0)) > most:
        return PlainTextResponse(f"That is past the limit of {most // 2**20} MB.", 413)
    return None
