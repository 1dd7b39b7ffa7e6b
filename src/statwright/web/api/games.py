"""Rulesets as files. A game is named by its id, never by a path."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from statwright.service.games.additions import Addition
from statwright.web.api.routes import (
    TAKES_A_FILE,
    ApiRoutes,
    IdOrName,
    RequestBody,
    Upload,
    file_name_only,
)
from statwright.web.responses import download
from statwright.web.web_user import GM

api = ApiRoutes("Games")


class PublishBody(RequestBody):
    who: list[IdOrName] = Field(default=[], description="The ready-made characters.")


@api("POST /games", openapi_extra=TAKES_A_FILE)
def add_game(
    user: GM,
    data: Upload,
    name: str = "upload.toml",
    dry_run: bool = False,
    store_as: Annotated[str | None, Query(description="An id in place of its own.")] = None,
) -> Addition:
    """Store a ruleset. The answer lists the `rules` that differ, and whom they change in `reports`.

    The file's `name` gives the id if the ruleset has none. No file on the server is read.
    """
    campaign = user.campaign
    game = campaign.upload_game(data, file_name_only(name))
    return campaign.add_game(game, dry_run, store_as=store_as)


@api("GET /games/{ruleset}/file")
def export_game(user: GM, ruleset: str) -> Response:
    """The ruleset as one TOML file."""
    game = user.game(ruleset)
    return download(game.ruleset.text.encode(), f"{game.id}.toml", "application/toml")


@api("POST /games/{ruleset}/publish", remembered=False)
def publish_game(user: GM, ruleset: str, body: PublishBody) -> Response:
    """A zip of the web app as static files, which opens on this game."""
    game = user.game(ruleset)
    site = user.campaign.publish_bytes(game, body.who)
    return download(site, f"{game.id}-site.zip", "application/zip")
