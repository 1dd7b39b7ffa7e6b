"""Hand out and revoke links."""

from typing import Any

from statwright.campaign.links import Link
from statwright.language.values import plain
from statwright.service import links
from statwright.web.api.routing import Api, Body, InPath
from statwright.web.visit import GM, Visit

api = Api("Sharing")


class Invitation(Body):
    ruleset: str
    label: str = ""


@api("GET /links")
def list_links(visit: GM) -> list[dict[str, Any]]:
    """Each link's `id`, `role`, `label`, `token` and `url`. They work only under `--share`."""
    return [_described(visit, link) for link in links.links(visit.campaign)]


@api("POST /characters/{one}/link", "link")
def player_link(visit: GM, one: InPath) -> dict[str, Any]:
    """The link that lets a player see and change this character alone."""
    return _described(visit, links.player_link(visit.campaign, one))


@api("POST /invitations", "link")
def invite(visit: GM, body: Invitation) -> dict[str, Any]:
    """A link that lets a player build one character, under the table's settings."""
    return _described(visit, links.invite(visit.campaign, body.ruleset, body.label))


@api("DELETE /links/{link_id}", "revoked")
def revoke(visit: GM, link_id: int) -> dict[str, Any]:
    """Revoke a link for good. The GM's own is followed by a `replacement`."""
    with visit.campaign.changing("revoke link"):
        if links.revoke(visit.campaign, link_id).role != "gm":
            return {"replacement": None}
        replacement = links.gm_link(visit.campaign)
    visit.handed = replacement
    return {"replacement": _described(visit, replacement)}


def _described(visit: Visit, link: Link) -> dict[str, Any]:
    return {**plain(link), "url": visit.site.url(link)}
