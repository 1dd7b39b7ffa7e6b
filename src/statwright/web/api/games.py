"""Rulesets, and the table's settings for each. A game is named by its id, never by a path."""

from typing import Annotated

from fastapi import Query, Response
from msgspec import structs
from pydantic import Field

from statwright.errors import ConflictError
from statwright.facade.game import Game
from statwright.service.games.additions import Addition
from statwright.service.games.rulesets import GameRow
from statwright.service.games.settings import Settings
from statwright.views.overview import Overview
from statwright.web.api.routes import (
    TAKES_A_FILE,
    Api,
    Body,
    Repeated,
    Revision,
    Typed,
    Upload,
    bare_name,
)
from statwright.web.forms.questions import ask
from statwright.web.live import fingerprint
from statwright.web.responses import download
from statwright.web.visit import GM, Anyone, Visit

api = Api("Games")


class Configure(Body):
    values: Typed = Field(default={}, description="An empty value is forgotten.")
    method: str | None = None
    options: list[str] | None = None
    reset: bool = Field(default=False, description="First forget every setting.")
    revision: Revision = None


class CurrentSettings(Settings, frozen=True, kw_only=True):
    revision: int


@api("GET /games")
def games(visit: GM) -> list[GameRow]:
    """Every bundled and stored game."""
    return visit.campaign.games()


@api("POST /games", "addition", openapi_extra=TAKES_A_FILE)
def add_game(
    visit: GM,
    data: Upload,
    name: str = "upload.toml",
    dry_run: bool = False,
    store_as: Annotated[str | None, Query(description="An id in place of its own.")] = None,
) -> Addition:
    """Store a ruleset. The answer lists the `rules` that differ, and whom they change in `reports`.

    The file's `name` gives the id if the ruleset has none. No file on the server is read.
    """
    campaign = visit.campaign
    game = campaign.upload_game(data, bare_name(name))
    if dry_run or not visit.wants_html:
        return campaign.add_game(game, dry_run, store_as=store_as)
    with campaign.locked():
        return campaign.add_game(game, store_as=_agreed_id(visit, game, store_as))


def _agreed_id(visit: Visit, game: Game, store_as: str | None) -> str | None:
    """Ask whether a lookalike is a new version, and show what a new version would change."""
    found = visit.campaign.add_game(game, dry_run=True, store_as=store_as)
    if found.status == "new" and found.alternative and ask(visit, "twin", found) == "version":
        store_as = found.alternative
        found = visit.campaign.add_game(game, dry_run=True, store_as=store_as)
    replaces = found.status == "changed" or found.overlays
    return found.alternative if replaces and ask(visit, "version", found) == "beside" else store_as


@api("GET /games/{ruleset}")
def overview(visit: Anyone, ruleset: str, option: Repeated = None) -> Overview:
    """The rules in words, with the parameters of every action, check and calculator."""
    return visit.game(ruleset).overview(option or ())


@api("GET /games/{ruleset}/file")
def export_game(visit: GM, ruleset: str) -> Response:
    """The ruleset as one TOML file."""
    game = visit.game(ruleset)
    return download(game.ruleset.text.encode(), f"{game.id}.toml", "application/toml")


@api("GET /games/{ruleset}/settings")
def settings(visit: Anyone, ruleset: str) -> CurrentSettings:
    """The table's `method`, `options` and `values` for new characters, and their `revision`."""
    table = visit.campaign.settings(visit.game(ruleset).id)
    return CurrentSettings(**structs.asdict(table), revision=fingerprint(table))


@api("PATCH /games/{ruleset}/settings", "settings")
def configure(visit: GM, ruleset: str, body: Configure) -> Settings:
    """Change the settings that are given."""
    campaign = visit.campaign
    with campaign.locked():
        if body.revision not in (None, fingerprint(campaign.settings(ruleset))):
            raise ConflictError("The settings have changed since you looked. Check, and try again.")
        return campaign.configure(ruleset, body.values, body.method, body.options, body.reset)
