"""The campaign as a whole: its history, its files and its links, and the folder's others."""

from typing import Annotated

from fastapi import Query

from statwright.service.sharing import links
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, page, page_without_campaign
from statwright.web.pages.roster_page import PAGE_ROWS, SHORT_PAGE_ROWS, PageNumber, roster_page
from statwright.web.web_user import GM, GMOrPlayer


@page_without_campaign("/campaigns", "campaigns.html")
def campaigns(user: GM) -> TemplateContext:
    return {"campaigns": user.site.folder.campaigns(), "version": ""}


@page("/files", "files.html")
def files(user: GM, bestiary: bool = False) -> TemplateContext:
    return {"games": fields.game_names(user.campaign)}


@page("/sharing", "sharing.html")
def sharing(user: GM, q: str = "", group: str = "", page: PageNumber = 1) -> TemplateContext:
    games = fields.game_names(user.campaign)
    listing = roster_page(user, q, group, page, SHORT_PAGE_ROWS)
    return {"links": links.links(user.campaign), "games": games, "listing": listing}


@page("/history", "history.html")
def history(
    user: GMOrPlayer, who: int | None = None, before: Annotated[int | None, Query(ge=1)] = None
) -> TemplateContext:
    campaign, one = user.campaign, user.subject(who)
    steps = campaign.history(one, PAGE_ROWS, before)
    return {
        "one": one,
        "name": "" if one is None else campaign.get(one).name,
        "steps": steps,
        "undoable": user.undoable(steps),
        "older": steps[-1].step if len(steps) == PAGE_ROWS else None,
        "prospects": user.campaign.prospects(one),
        "removed": campaign.removed(PAGE_ROWS) if one is None else [],
        "rolls": user.log(one, PAGE_ROWS),
    }
