"""The roster, the builder, the sheet and the bestiary."""

import secrets
from math import ceil
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import RedirectResponse

from statwright.service.roster.bundled import is_bundled
from statwright.service.roster.recipes import Recipe
from statwright.service.sharing import offers
from statwright.service.sharing.building import preview_character
from statwright.web.html_routes import TemplateContext, page
from statwright.web.pages.roster_page import (
    PAGE_ROWS,
    RECENT_STEPS,
    PageNumber,
    RosterPage,
    roster_page,
)
from statwright.web.web_user import GM, AnyPerson, AnyRole, GMOrInvited, GMOrPlayer, WebUser

_PARTY = 12
_FIRST_STEPS = 30
_FOES = 2


@page("/", "roster.html")
def roster(
    user: AnyRole, q: str = "", group: str = "", page: PageNumber = 1
) -> TemplateContext | Response:
    if user.role == "screen":
        return RedirectResponse("/screen")
    if not user.is_gm:
        return RedirectResponse(f"/characters/{user.character}" if user.character else "/new")
    listing, campaign = roster_page(user, q, group, page, PAGE_ROWS), user.campaign
    few = not (q or group) and 0 < len(listing.roster.rows) == listing.roster.total <= _PARTY
    # While the campaign is new, the page shows the way to a first fight.
    untried = few and len(campaign.history(limit=_FIRST_STEPS)) < _FIRST_STEPS
    return {
        "listing": listing,
        "gathering": untried and not campaign.fight(),
        "any_removed": not listing.roster.total and bool(campaign.removed(1)),
    }


@page("/new", "games.html")
def choose_game(user: GMOrInvited) -> TemplateContext | Response:
    if user.invitation:
        return RedirectResponse(f"/new/{quote(user.invitation.ruleset)}")
    return {"games": user.campaign.games(), "choosing": True}


@page("/new/{ruleset}", "builder.html")
def builder_page(user: AnyPerson, ruleset: str) -> TemplateContext | Response:
    if user.character:
        # Going back after an invitation is spent leads to the character that it made.
        return RedirectResponse("/")
    seed = secrets.randbelow(2**31) if user.is_gm else None
    recipe = Recipe(ruleset=user.game(ruleset).id, seed=seed)
    return {"recipe": recipe, "result": preview_character(user, recipe)}


@page("/characters/{one}", "sheet.html")
def sheet(user: GMOrPlayer, one: int) -> TemplateContext:
    saved = user.campaign.lookup(user.one(one))
    order, rules = user.turn_order(), saved.character.state.rules
    seen = user.campaign.seen_fight(saved.id) if user.character else None
    values = user.campaign.table_values() if rules.fight.tallies else []
    return {
        "saved": saved,
        "acting": user.is_gm and order is not None and order.acting.id == saved.id,
        "seen": seen,
        "moves": offers.offers(user, [saved]),
        "turn_moves": offers.turn_moves(user, saved) if seen else [],
        "reactions": user.campaign.reactions(saved.id),
        "values": [each for each in values if each.game == rules.family],
        "sheet": saved.character.sheet(),
        "rules": rules,
        "steps": user.campaign.history(saved.id, RECENT_STEPS),
        "prospects": user.campaign.prospects(saved.id),
        "rolls": user.log(saved.id, RECENT_STEPS),
    }


@page("/bestiary", "bestiary.html")
def bestiary(user: GM, q: str = "", page: PageNumber = 1) -> TemplateContext:
    found = user.campaign.bestiary(q, PAGE_ROWS, (page - 1) * PAGE_ROWS, bundled=True)
    listing = RosterPage(found, q, "", {}, page, ceil(found.total / PAGE_ROWS))
    return {"listing": listing, "joining": _join_arguments(user)}


@page("/bestiary/{one}", "creature.html")
def creature(user: GM, one: int) -> TemplateContext:
    saved = user.campaign.creature(one)
    shown = {"id": saved.id, "sheet": saved.character.sheet(), "bundled": is_bundled(saved.id)}
    return shown | {"joining": _join_arguments(user)}


def _join_arguments(user: WebUser) -> TemplateContext:
    """What brings a copy into the fight, if there is one: on the foes' side, if it has sides."""
    if not (fight := user.campaign.fight()):
        return {}
    has_sides = any(member.side for member in fight.members)
    return {"join": True, "side": _FOES} if has_sides else {"join": True}
