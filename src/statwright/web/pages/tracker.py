"""The fight: as the GM runs it, and as a shared screen shows it."""

from statwright.service.sharing import offers
from statwright.web.html_routes import TemplateContext, page
from statwright.web.pages.roster_page import RECENT_STEPS, SHORT_PAGE_ROWS, PageNumber, roster_page
from statwright.web.web_user import GM, GMOrScreen

_MOST_FIGHTERS = 200
_FEED = 30


@page("/tracker", "tracker.html")
def tracker(user: GM, q: str = "", group: str = "", page: PageNumber = 1) -> TemplateContext:
    campaign, fight = user.campaign, user.campaign.fight()
    members = fight.members if fight else []
    listing = roster_page(user, q, group, page, SHORT_PAGE_ROWS, but={each.id for each in members})
    shown = {each.ruleset for each in listing.roster.rows if each.pools}
    shown |= {each.ruleset for each in members}
    turn = next((place for place, each in enumerate(members) if each.acting), 0)
    actor = campaign.lookup(members[turn].id) if fight else None
    listed = members[turn - turn % _MOST_FIGHTERS :][:_MOST_FIGHTERS]
    rolls = campaign.log(limit=_FEED)
    return {
        "fight": fight,
        "members": listed,
        "acting": members[turn] if fight else None,
        "actor": actor,
        "moves": offers.turn_moves(user, actor) if actor else [],
        "off_turn": {
            each.id: offers.off_turn_moves(campaign.lookup(each.id))
            for each in listed
            if each.waiting_parts
        },
        "reactions": fight.reactions if fight else campaign.reactions(),
        "values": campaign.table_values(),
        # In this turn.
        "rolled": [
            r for r in rolls if fight and r.id == members[turn].id and r.step > fight.revision
        ],
        "listing": listing,
        "rules": {ruleset: campaign.game(ruleset).ruleset.base for ruleset in shown},
        "steps": campaign.history(limit=RECENT_STEPS),
        "prospects": campaign.prospects(),
        "shares": campaign.shares(
            [each.id for each in members] + [each.id for each in listing.roster.rows], RECENT_STEPS
        ),
        "rolls": rolls,
    }


@page("/screen", "screen.html")
def screen(user: GMOrScreen) -> TemplateContext:
    return {"seen": user.campaign.seen_fight()}
