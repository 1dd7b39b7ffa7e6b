"""Links and invitations."""

from statwright.service.sharing import links
from statwright.web.forms import fields
from statwright.web.pages.listing import BENCH_ROWS, PageNumber, listing_of
from statwright.web.pages.routes import Context, Pages
from statwright.web.visit import GM

pages = Pages()


@pages("/sharing", "sharing.html")
def sharing(visit: GM, q: str = "", group: str = "", page: PageNumber = 1) -> Context:
    games = fields.game_names(visit.campaign)
    listing = listing_of(visit, q, group, page, BENCH_ROWS)
    return {"links": links.links(visit.campaign), "games": games, "listing": listing}
