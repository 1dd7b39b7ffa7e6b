"""The bestiary, and one creature's stat block."""

from statwright.service.roster.bundled import is_bundled
from statwright.web.html_routes import TemplateContext, page
from statwright.web.pages.roster_page import PAGE_ROWS, PageNumber, RosterPage
from statwright.web.web_user import GM, WebUser

_FOES = 2


@page("/bestiary", "bestiary.html")
def bestiary(user: GM, q: str = "", page: PageNumber = 1) -> TemplateContext:
    found = user.campaign.bestiary(q, PAGE_ROWS, (page - 1) * PAGE_ROWS, bundled=True)
    listing = RosterPage(found, q, "", {}, page, -(-found.total // PAGE_ROWS))
    return {"listing": listing, "joining": _join_arguments(user)}


@page("/bestiary/{one}", "creature.html")
def creature(user: GM, one: int) -> TemplateContext:
    saved = user.campaign.creature(one)
    shown = {"id": saved.id, "sheet": saved.character.sheet(), "bundled": is_bundled(saved.id)}
    return shown | {"joining": _join_arguments(user)}


def _join_arguments(user: WebUser) -> TemplateContext:
    """What brings a copy into the fight, if there is one: on the foes' side, if it has sides."""
    if not (fight := user.campaign.fight()):
        return {}
    has_sides = any(member.side for member in fight.members)
    return {"join": True, "side": _FOES} if has_sides else {"join": True}
