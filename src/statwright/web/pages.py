"""The pages. Each is drawn from one consistent view of the campaign, and says which."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.errors import StatwrightError
from statwright.language.values import fold
from statwright.service import builder, links, permissions
from statwright.service.builder import Recipe
from statwright.service.characters import Roster
from statwright.web import fields, live
from statwright.web.api.history import Before
from statwright.web.api.play import View, named_odds
from statwright.web.api.routes import Repeated
from statwright.web.chart import make_chart
from statwright.web.responses import render
from statwright.web.visit import GM, Anyone, Building, Seated, Visit

PAGE_ROWS = 48
_BENCH_ROWS = 24
_MOST_FIGHTERS = 200
_ODDS_ROWS = 64
_RECENT = 8
_FEED = 30
_MOST_GROUPS = 60

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
Context = dict[str, Any]
_Page = Callable[..., Context | Response]

router = APIRouter(include_in_schema=False)


class Listing(NamedTuple):
    """A page of the roster, with what chose it."""

    roster: Roster
    search: str
    group: str
    # The size of each group, by name.
    groups: dict[str, int]
    page: int
    pages: int


def _page(path: str, template: str) -> Callable[[_Page], _Page]:
    def register(handler: _Page) -> _Page:
        @wraps(handler)
        def endpoint(**arguments: Any) -> Response:
            visit = arguments["visit"]
            with visit.campaign.reading():
                context = handler(**arguments)
                if isinstance(context, Response):
                    return context
                return render(template, visit, version=live.version(visit), **context)

        router.add_api_route(path, endpoint, response_model=None)
        return handler

    return register


@_page("/", "roster.html")
def roster(visit: Anyone, q: str = "", group: str = "", page: PageNumber = 1) -> Context | Response:
    if not visit.is_gm:
        return RedirectResponse(f"/characters/{visit.character}" if visit.character else "/new")
    return {"listing": _listing(visit, q, group, page, PAGE_ROWS)}


@_page("/new", "games.html")
def choose_game(visit: Building) -> Context | Response:
    if visit.invitation:
        return RedirectResponse(f"/new/{visit.invitation.ruleset}")
    return {"games": visit.campaign.games(), "choosing": True}


@_page("/new/{ruleset}", "builder.html")
def builder_page(visit: Anyone, ruleset: str) -> Context | Response:
    if visit.character:
        # Going back after an invitation is spent leads to the character that it made.
        return RedirectResponse("/")
    seed = secrets.randbelow(2**31) if visit.is_gm else None
    recipe = Recipe(ruleset=visit.game(ruleset).id, seed=seed)
    return {"recipe": recipe, "result": builder.preview(visit.campaign, recipe, visit.invitation)}


@_page("/characters/{one}", "sheet.html")
def sheet(visit: Seated, one: int) -> Context:
    saved = visit.campaign.lookup(visit.one(one))
    return {
        "saved": saved,
        "acting": live.has_the_turn(visit, saved.id),
        "sheet": saved.character.sheet(),
        "rules": saved.character.state.rules,
        "steps": visit.campaign.history(saved.id, _RECENT),
        "rolls": visit.campaign.log(saved.id, _RECENT),
    }


@_page("/tracker", "tracker.html")
def tracker(visit: GM, q: str = "", group: str = "", page: PageNumber = 1) -> Context:
    campaign = visit.campaign
    fight, listing = campaign.fight(), _listing(visit, q, group, page, _BENCH_ROWS)
    shown = {each.ruleset for each in listing.roster.rows if each.pools}
    members = fight.members if fight else []
    shown |= {each.ruleset for each in members}
    turn = next((place for place, each in enumerate(members) if each.acting), 0)
    return {
        "fight": fight,
        "members": members[turn - turn % _MOST_FIGHTERS :][:_MOST_FIGHTERS],
        "listing": listing,
        "rules": {ruleset: campaign.game(ruleset).ruleset.base for ruleset in shown},
        "steps": campaign.history(limit=_RECENT),
        "rolls": campaign.log(limit=_FEED),
    }


@_page("/history", "history.html")
def history(visit: Seated, who: int | None = None, before: Before = None) -> Context:
    campaign, one = visit.campaign, visit.subject(who)
    steps = campaign.history(one, PAGE_ROWS, before)
    return {
        "one": one,
        "name": "" if one is None else campaign.get(one).name,
        "steps": steps,
        "older": steps[-1].step if len(steps) == PAGE_ROWS else None,
        "rolls": campaign.log(one, PAGE_ROWS),
    }


@_page("/odds", "odds.html")
def odds(
    visit: Seated,
    e: Repeated = None,
    view: View = "exactly",
    depth: int = DEFAULT_DEPTH,
    who: int | None = None,
) -> Context:
    """Each `e` may hold several expressions, one to a line, as the page's own box does."""
    expressions = [line.strip() for text in e or () for line in text.splitlines() if line.strip()]
    name = "" if who is None else visit.campaign.get(visit.one(who)).name
    context = {"expressions": expressions, "view": view, "depth": depth, "who": who, "name": name}
    try:
        named = named_odds(visit, expressions, depth, who)
        table = dice.odds_table(named, _ODDS_ROWS) if named else None
    except StatwrightError as error:
        return context | {"table": None, "error": str(error)}
    readings = [dice.describe(each.tree) for each in named.values()]
    chart = table and make_chart(table, view)
    return context | {"table": table, "error": "", "readings": readings, "chart": chart}


@_page("/games", "games.html")
def games(visit: Anyone) -> Context | Response:
    if not visit.is_gm:
        return RedirectResponse(f"/games/{visit.own_ruleset()}")
    return {"games": visit.campaign.games(), "choosing": False}


@_page("/games/{ruleset}", "game.html")
def game(visit: Anyone, ruleset: str) -> Context:
    found = visit.game(ruleset)
    settings = visit.campaign.settings(found.id)
    return {"game": found.overview(settings.options), "settings": settings}


@_page("/games/{ruleset}/{tool}", "tool.html")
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


@_page("/files", "files.html")
def files(visit: GM) -> Context:
    return {"games": fields.game_names(visit.campaign)}


@_page("/sharing", "sharing.html")
def sharing(visit: GM, q: str = "", group: str = "", page: PageNumber = 1) -> Context:
    games = fields.game_names(visit.campaign)
    listing = _listing(visit, q, group, page, _BENCH_ROWS)
    return {"links": links.links(visit.campaign), "games": games, "listing": listing}


def _listing(visit: Visit, search: str, group: str, page: int, rows: int) -> Listing:
    with visit.campaign.reading() as ledger:
        groups = {each.name: len(each.members) for each in ledger.groups()}
    # A group that is disbanded while its page is open gives way to everyone.
    group = next((name for name in groups if fold(name) == fold(group)), "")
    found = visit.campaign.roster(search, group, rows, (page - 1) * rows)
    shown = dict(sorted(groups.items(), key=lambda item: item[0] != group)[:_MOST_GROUPS])
    in_order = {name: shown[name] for name in sorted(shown, key=fold)}
    return Listing(found, search, group, in_order, page, -(-found.total // rows))
