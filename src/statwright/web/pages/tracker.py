"""The GM's view of the fight."""

from statwright.web.pages.listing import BENCH_ROWS, PageNumber, listing_of
from statwright.web.pages.routes import RECENT_STEPS, Context, Pages
from statwright.web.visit import GM

_MOST_FIGHTERS = 200
_FEED = 30

pages = Pages()


@pages("/tracker", "tracker.html")
def tracker(visit: GM, q: str = "", group: str = "", page: PageNumber = 1) -> Context:
    campaign = visit.campaign
    fight, listing = campaign.fight(), listing_of(visit, q, group, page, BENCH_ROWS)
    shown = {each.ruleset for each in listing.roster.rows if each.pools}
    members = fight.members if fight else []
    shown |= {each.ruleset for each in members}
    turn = next((place for place, each in enumerate(members) if each.acting), 0)
    return {
        "fight": fight,
        "members": members[turn - turn % _MOST_FIGHTERS :][:_MOST_FIGHTERS],
        "listing": listing,
        "rules": {ruleset: campaign.game(ruleset).ruleset.base for ruleset in shown},
        "steps": campaign.history(limit=RECENT_STEPS),
        "prospects": campaign.prospects(),
        "rolls": campaign.log(limit=_FEED),
    }
