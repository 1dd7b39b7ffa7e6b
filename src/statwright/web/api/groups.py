"""Groups."""

from statwright.service.roster.groups import Members
from statwright.web.api.routes import (
    Api,
    Several,
)
from statwright.web.visit import GM

api = Api("Groups")


class Group(Several):
    name: str


@api("GET /groups")
def groups(visit: GM) -> list[Members]:
    """Each group's `name` and `members`."""
    return visit.campaign.groups()


@api("POST /group", "group")
def group(visit: GM, body: Group) -> Members:
    """Add characters to a group, which is made if need be."""
    return visit.campaign.group(body.name, body.named)


@api("POST /ungroup", "group")
def ungroup(visit: GM, body: Group) -> Members:
    """Take characters out of a group. With `all`, disband it."""
    return visit.campaign.ungroup(body.name, None if body.all else body.named)
