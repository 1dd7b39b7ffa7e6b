"""A user who came by HTTP. Every route takes one of the types at the end, such as `GM`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection

from statwright.service.request import Request
from statwright.service.sharing.user import User
from statwright.storage.author import Role
from statwright.storage.links import Link
from statwright.web.site import Site


@dataclass
class WebUser(User):
    site: Site
    campaign_id: str
    wants_html: bool
    # Whether the answer will fill the window, rather than be placed in a page by a script.
    navigating: bool = False
    request: Request = field(default_factory=Request)
    # The same for a request and its repeats.
    idempotency_key: str = ""
    # A link for the browser to keep from now on.
    new_cookie_link: Link | None = None


def _admit(*roles: Role, repeating: Role | None = None) -> Callable[..., Awaitable[WebUser]]:
    async def admit(connection: HTTPConnection) -> WebUser:
        user: WebUser = connection.scope["user"]
        if user.role not in roles and not (user.role == repeating and user.idempotency_key):
            user.require_gm("do that")
        return user

    return admit


def user_with_role(*roles: Role) -> Any:
    return Annotated[WebUser, Depends(_admit(*roles))]


GM = Annotated[WebUser, Depends(_admit("gm"))]
GMOrPlayer = Annotated[WebUser, Depends(_admit("gm", "player"))]
GMOrInvited = Annotated[WebUser, Depends(_admit("gm", "invitation"))]
# Using an invitation makes its holder a player, who may yet send that request again.
GMOrInvitedOrRetry = Annotated[WebUser, Depends(_admit("gm", "invitation", repeating="player"))]
AnyPerson = Annotated[WebUser, Depends(_admit("gm", "player", "invitation"))]
GMOrScreen = Annotated[WebUser, Depends(_admit("gm", "screen"))]
AnyRole = Annotated[WebUser, Depends(_admit("gm", "player", "invitation", "screen"))]
