"""The GM's pages for campaigns, files and links."""

from statwright.service.sharing import links
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, page, page_without_campaign
from statwright.web.pages.roster_page import BENCH_ROWS, PageNumber, roster_page
from statwright.web.web_user import GM


@page_without_campaign("/campaigns", "campaigns.html")
def campaigns(user: GM) -> TemplateContext:
    return {"campaigns": user.site.folder.campaigns(), "version": ""}


@page("/files", "files.html")
def files(user: GM, bestiary: bool = False) -> TemplateContext:
    return {"games": fields.game_names(user.campaign)}


@page("/sharing", "sharing.html")
def sharing(user: GM, q: str = "", group: str = "", page: PageNumber = 1) -> TemplateContext:
    games = fields.game_names(user.campaign)
    listing = roster_page(user, q, group, page, BENCH_ROWS)
    return {"links": links.links(user.campaign), "games": games, "listing": listing}
