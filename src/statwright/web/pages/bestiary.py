"""The bestiary, and one creature's stat block."""

from statwright.web.pages.listing import PAGE_ROWS, Listing, PageNumber
from statwright.web.pages.routes import Context, Pages
from statwright.web.visit import GM, Visit

_FOES = 2

pages = Pages()


@pages("/bestiary", "bestiary.html")
def bestiary(visit: GM, q: str = "", page: PageNumber = 1) -> Context:
    found = visit.campaign.bestiary(q, PAGE_ROWS, (page - 1) * PAGE_ROWS)
    listing = Listing(found, q, "", {}, page, -(-found.total // PAGE_ROWS))
    return {"listing": listing, "joining": _joining(visit)}


@pages("/bestiary/{one}", "creature.html")
def creature(visit: GM, one: int) -> Context:
    saved = visit.campaign.creature(one)
    return {"id": saved.id, "sheet": saved.character.sheet(), "joining": _joining(visit)}


def _joining(visit: Visit) -> Context:
    """What brings a copy into the fight, if there is one: on the foes' side, if it has sides."""
    if not (fight := visit.campaign.fight()):
        return {}
    has_sides = any(member.side for member in fight.members)
    return {"join": True, "side": _FOES} if has_sides else {"join": True}
