"""Hand out and revoke links, and keep the pages of those who hold them up to date."""

from msgspec import Struct, structs
from pydantic import Field

from statwright.service.sharing import building, links
from statwright.storage.links import Link
from statwright.web.api.routes import ApiRoutes, CharacterInPath, RequestBody, TypedValues
from statwright.web.events import EventStream
from statwright.web.web_user import GM, AnyRole, WebUser

api = ApiRoutes("Sharing")


class InvitationBody(RequestBody):
    ruleset: str
    label: str = ""
    single: bool = Field(default=False, description="For one character, from one set of rolls.")
    settings: TypedValues = Field(
        default={}, description="The table's, such as a budget, to set first."
    )


class LinkWithUrl(Link, frozen=True):
    url: str


class RevokeResult(Struct):
    replacement: LinkWithUrl | None = None


@api("GET /links")
def list_links(user: GM) -> list[LinkWithUrl]:
    """Every link in use. They work only while the campaign is shared."""
    return [_with_url(user, link) for link in links.links(user.campaign)]


@api("POST /characters/{one}/link")
def player_link(user: GM, one: CharacterInPath) -> LinkWithUrl:
    """The link that lets a player play this character, and see any fight that it is in."""
    return _with_url(user, links.player_link(user.campaign, one))


@api("POST /screen/link")
def screen_link(user: GM) -> LinkWithUrl:
    """The link for a shared screen, which shows the fight as players see it and changes nothing."""
    return _with_url(user, links.screen_link(user.campaign))


@api("POST /invitations")
def invite(user: GM, body: InvitationBody) -> LinkWithUrl:
    """A link that lets each player build a character, under the table's settings."""
    return _with_url(user, building.invite(user.campaign, **dict(body)))


@api("DELETE /links/{link_id}")
def revoke(user: GM, link_id: int) -> RevokeResult:
    """Revoke a link for good. The GM's own is followed by a `replacement`."""
    link = links.by_id(user.campaign, link_id)
    user.new_cookie_link = replacement = links.revoke_and_replace(user.campaign, link_id)
    if replacement:
        user.site.folder.note_revoked(link)
    return RevokeResult(_with_url(user, replacement) if replacement else None)


@api("GET /events", response_class=EventStream)
def events(user: AnyRole) -> EventStream:
    """Server-sent events: a version, at once on a change and every few seconds otherwise."""
    return EventStream(user)


def _with_url(user: WebUser, link: Link) -> LinkWithUrl:
    return LinkWithUrl(**structs.asdict(link), url=user.site.url(link))
