"""The games, their rules and the tools that study them."""

from typing import Literal
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import RedirectResponse

from statwright.service import permissions
from statwright.web import fields
from statwright.web.pages.routes import Context, Pages
from statwright.web.visit import GM, Anyone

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
    return {"game": found.overview(settings.options), "settings": settings}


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
