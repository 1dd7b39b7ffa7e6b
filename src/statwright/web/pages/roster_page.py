"""A searchable page of the roster, which several pages show."""

from collections.abc import Container
from math import ceil
from typing import Annotated, NamedTuple

from fastapi import Query

from statwright.language.values import fold
from statwright.service.roster.characters import Roster
from statwright.web.web_user import WebUser

RECENT_STEPS = 8
PAGE_ROWS = 48
SHORT_PAGE_ROWS = 24
_MOST_GROUPS = 60

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


class RosterPage(NamedTuple):
    """A page of the roster, with what chose it."""

    roster: Roster
    search: str
    group: str
    # The size of each group, by name.
    groups: dict[str, int]
    page: int
    pages: int


def roster_page(
    user: WebUser, search: str, group: str, page: int, rows: int, but: Container[int] = ()
) -> RosterPage:
    groups = {each.name: len(each.members) for each in user.groups()}
    # A group that is disbanded while its page is open gives way to everyone.
    group = next((name for name in groups if fold(name) == fold(group)), "")
    found = user.campaign.roster(search, group, rows, (page - 1) * rows, but=but)
    shown = dict(sorted(groups.items(), key=lambda item: item[0] != group)[:_MOST_GROUPS])
    in_order = {name: shown[name] for name in sorted(shown, key=fold)}
    return RosterPage(found, search, group, in_order, page, ceil(found.total / rows))
