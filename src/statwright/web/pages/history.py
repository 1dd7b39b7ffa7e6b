"""Every change and roll."""

from typing import Annotated

from fastapi import Query

from statwright.web.html_routes import TemplateContext, page
from statwright.web.pages.roster_page import PAGE_ROWS
from statwright.web.web_user import GMOrPlayer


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
