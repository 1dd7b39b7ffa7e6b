"""Hand out and revoke links."""

from msgspec import Struct, structs
from pydantic import Field

from statwright.service.request import ask
from statwright.service.sharing import links
from statwright.storage.links import Link
from statwright.web.api.routes import Api, Body, InPath, Typed
from statwright.web.visit import GM, Visit

api = Api("Sharing")


class Invitation(Body):
    ruleset: str
    label: str = ""
    single: bool = Field(default=False, description="For one character, from one set of rolls.")
    settings: Typed = Field(default={}, description="The table's, such as a budget, to set first.")


class AddressedLink(Link, frozen=True):
    url: str


class Revoked(Struct):
    replacement: AddressedLink | None = None


@api("GET /links")
def list_links(visit: GM) -> list[AddressedLink]:
    """Every link in use. They work only while the campaign is shared."""
    return [_addressed(visit, link) for link in links.links(visit.campaign)]


@api("POST /characters/{one}/link", "link")
def player_link(visit: GM, one: InPath) -> AddressedLink:
    """The link that lets a player play this character, and see any fight that it is in."""
    return _addressed(visit, links.player_link(visit.campaign, one))


@api("POST /screen/link", "link")
def screen_link(visit: GM) -> AddressedLink:
    """The link for a shared screen, which shows the fight as players see it and changes nothing."""
    return _addressed(visit, links.screen_link(visit.campaign))


@api("POST /invitations", "link")
def invite(visit: GM, body: Invitation) -> AddressedLink:
    """A link that lets each player build a character, under the table's settings."""
    campaign = visit.campaign
    with campaign.locked():
        if body.settings:
            campaign.configure(visit.game(body.ruleset).id, body.settings)
        if unset := links.unset_budget(campaign, body.ruleset):
            ask("budget", unset)
        link = links.invite(campaign, body.ruleset, body.label, single=body.single)
        return _addressed(visit, link)


@api("DELETE /links/{link_id}", "revoked")
def revoke(visit: GM, link_id: int) -> Revoked:
    """Revoke a link for good. The GM's own is followed by a `replacement`."""
    with visit.campaign.locked():
        ask("revoke", links.by_id(visit.campaign, link_id))
        if links.revoke(visit.campaign, link_id).role != "gm":
            return Revoked()
        replacement = links.gm_link(visit.campaign)
    visit.handed = replacement
    return Revoked(_addressed(visit, replacement))


def _addressed(visit: Visit, link: Link) -> AddressedLink:
    return AddressedLink(**structs.asdict(link), url=visit.site.url(link))
