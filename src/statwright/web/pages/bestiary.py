"""The bestiary, and one creature's stat block."""

from statwright.web.pages.listing import PAGE_ROWS, Listing, PageNumber
from statwright.web.pages.routes import Context, Pages
from statwright.web.web_user import GM, WebUser

_FOES = 2

pages = Pages()


@pages("/bestiary", "bestiary.html")
def bestiary(user: GM, q: str = "", page: PageNumber = 1) -> Context:
    found = user.campaign.bestiary(q, PAGE_ROWS, (page - 1) * PAGE_ROWS)
    listing = Listing(found, q, "", {}, page, -(-found.total // PAGE_ROWS))
    return {"listing": listing, "joining": _joining(user)}


@pages("/bestiary/{one}", "creature.html")
def creature(user: GM, one: int) -> Context:
    saved = user.campaign.creature(one)
    return {"id": saved.id, "sheet": saved.character.sheet(), "joining": _joining(user)}


def _joining(user: WebUser) -> Context:
    """What brings a copy into the fight, if there is one: on the foes' side, if it has sides."""
    if not (fight := user.campaign.fight()):
        return {}
    has_sides = any(member.side for member in fight.members)
    return {"join": True, "side": _FOES} if has_sides else {"join": True}
