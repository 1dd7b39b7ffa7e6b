"""The games, their rules and the tools that study them."""

from math import ceil
from typing import Literal
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import RedirectResponse

from statwright.service.sharing import permissions
from statwright.web.forms import fields
from statwright.web.pages.listing import PageNumber
from statwright.web.pages.routes import Context, Pages
from statwright.web.visit import GM, Anyone

_ITEMS = 50

pages = Pages()


@pages("/games", "games.html")
def games(visit: Anyone) -> Context | Response:
    if not visit.is_gm:
        return RedirectResponse(f"/games/{quote(visit.own_ruleset())}")
    return {"games": visit.campaign.games(), "choosing": False}


@pages("/games/{ruleset}", "game.html")
def game(visit: Anyone, ruleset: str) -> Context:
    found = visit.game(ruleset)
    settings = visit.campaign.settings(found.id)
    return {
        "game": found.overview(settings.options),
        "settings": settings,
        "offered": visit.campaign.catalogue(found, limit=0).total,
    }


@pages("/games/{ruleset}/catalogue", "catalogue.html")
def catalogue(
    visit: Anyone, ruleset: str, q: str = "", list: str = "", page: PageNumber = 1
) -> Context:
    found, campaign = visit.game(ruleset), visit.campaign
    offers = campaign.catalogue(found, list or None, q, _ITEMS, (page - 1) * _ITEMS)
    return {
        "game": found,
        "offers": offers,
        "sizes": campaign.catalogue(found, None, q, 0).lists,
        "search": q,
        "chosen": list,
        "page": page,
        "pages": max(1, ceil(offers.total / _ITEMS)),
    }


@pages("/games/{ruleset}/{tool}", "tool.html")
def tool(visit: GM, ruleset: str, tool: Literal["generate", "optimize", "balance"]) -> Context:
    found, table = visit.game(ruleset), visit.campaign.settings(ruleset)
    rules = found.ruleset.rules(table.options)
    return {
        "tool": tool,
        "game": found,
        "rules": rules,
        "table": table,
        "inputs": fields.character_inputs(rules, None, None, play=False),
        "terms": permissions.terms_of(rules, rules.methods.values()),
        "others": fields.game_names(visit.campaign, but=found.id),
    }
