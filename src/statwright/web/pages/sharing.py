"""Links and invitations."""

from statwright.service.sharing import links
from statwright.web.forms import fields
from statwright.web.pages.listing import BENCH_ROWS, PageNumber, listing_of
from statwright.web.pages.routes import Context, Pages
from statwright.web.web_user import GM

pages = Pages()


@pages("/sharing", "sharing.html")
def sharing(user: GM, q: str = "", group: str = "", page: PageNumber = 1) -> Context:
    games = fields.game_names(user.campaign)
    listing = listing_of(user, q, group, page, BENCH_ROWS)
    return {"links": links.links(user.campaign), "games": games, "listing": listing}
