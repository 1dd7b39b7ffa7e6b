"""The games, their rules and the tools that study them."""

from math import ceil
from typing import Literal
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import RedirectResponse

from statwright.authoring.starters import example_games
from statwright.service.games.editing import RULES_FILE
from statwright.service.sharing import permissions
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, page
from statwright.web.pages.roster_page import PageNumber
from statwright.web.web_user import GM, AnyPerson

_ITEMS = 50


@page("/games", "games.html")
def games(user: AnyPerson) -> TemplateContext | Response:
    if not user.is_gm:
        return RedirectResponse(f"/games/{quote(user.own_ruleset())}")
    return {"games": user.campaign.games(), "choosing": False, "examples": example_games()}


@page("/editor", "editor.html")
def editor(user: GM, example: str = "", extends: str = "", game: str = "") -> TemplateContext:
    return {"texts": user.campaign.starting_texts(example, extends, game), "file": RULES_FILE}


@page("/games/{ruleset}", "game.html")
def game(user: AnyPerson, ruleset: str) -> TemplateContext:
    found = user.game(ruleset)
    settings = user.campaign.settings(found.id)
    return {
        "game": found.overview(settings.options),
        "bundled": found.ruleset.bundled,
        "settings": settings,
        "offered": user.campaign.catalogue(found, limit=0).total,
    }


@page("/games/{ruleset}/catalogue", "catalogue.html")
def catalogue(
    user: AnyPerson, ruleset: str, q: str = "", list: str = "", page: PageNumber = 1
) -> TemplateContext:
    found, campaign = user.game(ruleset), user.campaign
    offers = campaign.catalogue(found, list or None, q, _ITEMS, (page - 1) * _ITEMS)
    return {
        "game": found,
        "offers": offers,
        "sizes": campaign.catalogue(found, None, q, 0).lists,
        "pages": max(1, ceil(offers.total / _ITEMS)),
    }


@page("/games/{ruleset}/{tool}", "tool.html")
def tool(
    user: GM, ruleset: str, tool: Literal["generate", "optimize", "balance"]
) -> TemplateContext:
    found, table = user.game(ruleset), user.campaign.settings(ruleset)
    rules = found.ruleset.rules(table.options)
    return {
        "game": found,
        "rules": rules,
        "table": table,
        "inputs": fields.character_inputs(rules, None, None, play=False),
        "terms": permissions.values_behind_methods(rules, rules.methods.values()),
        "others": fields.game_names(user.campaign, but=found.id),
    }
