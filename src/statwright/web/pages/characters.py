"""The roster, the builder and the sheet."""

import secrets
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import RedirectResponse

from statwright.service.roster.recipes import Recipe
from statwright.service.scenes import read_order
from statwright.web.forms import offers
from statwright.web.pages.listing import PAGE_ROWS, PageNumber, listing_of
from statwright.web.pages.routes import RECENT_STEPS, Context, Pages
from statwright.web.visit import Anyone, Building, Linked, Seated

_PARTY = 12
_FIRST_STEPS = 30

pages = Pages()


@pages("/", "roster.html")
def roster(visit: Linked, q: str = "", group: str = "", page: PageNumber = 1) -> Context | Response:
    if visit.role == "screen":
        return RedirectResponse("/screen")
    if not visit.is_gm:
        return RedirectResponse(f"/characters/{visit.character}" if visit.character else "/new")
    listing, campaign = listing_of(visit, q, group, page, PAGE_ROWS), visit.campaign
    few = not (q or group) and 0 < len(listing.roster.rows) == listing.roster.total <= _PARTY
    # While the campaign is new, the page shows the way to a first fight.
    untried = few and len(campaign.history(limit=_FIRST_STEPS)) < _FIRST_STEPS
    return {
        "listing": listing,
        "gathering": untried and not campaign.fight(),
        "any_removed": not listing.roster.total and bool(campaign.removed(1)),
    }


@pages("/new", "games.html")
def choose_game(visit: Building) -> Context | Response:
    if visit.invitation:
        return RedirectResponse(f"/new/{quote(visit.invitation.ruleset)}")
    return {"games": visit.campaign.games(), "choosing": True}


@pages("/new/{ruleset}", "builder.html")
def builder_page(visit: Anyone, ruleset: str) -> Context | Response:
    if visit.character:
        # Going back after an invitation is spent leads to the character that it made.
        return RedirectResponse("/")
    seed = secrets.randbelow(2**31) if visit.is_gm else None
    recipe = Recipe(ruleset=visit.game(ruleset).id, seed=seed)
    return {"recipe": recipe, "result": visit.campaign.preview_recipe(recipe, visit.invitation)}


@pages("/characters/{one}", "sheet.html")
def sheet(visit: Seated, one: int) -> Context:
    saved = visit.campaign.lookup(visit.one(one))
    with visit.campaign.reading() as ledger:
        order = read_order(ledger)
    seen = visit.campaign.seen_fight(saved.id) if visit.character else None
    return {
        "saved": saved,
        "acting": visit.is_gm and order is not None and order.acting.id == saved.id,
        "seen": seen,
        "moves": offers.offers(visit, [saved]),
        "sheet": saved.character.sheet(),
        "rules": saved.character.state.rules,
        "steps": visit.campaign.history(saved.id, RECENT_STEPS),
        "prospects": visit.campaign.prospects(saved.id),
        "rolls": visit.log(saved.id, RECENT_STEPS),
    }
