"""Exports, backups and rulesets. Files travel as bytes, so no path on the server is named."""

import json
import re
from datetime import date
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from statwright.documents.export_formats import Document, Paper
from statwright.service.files.backups import RestoredBackup
from statwright.service.games.additions import Addition
from statwright.service.request import ask
from statwright.web.api.routes import (
    TAKES_A_FILE,
    ApiRoutes,
    IdOrName,
    QueryList,
    RequestBody,
    SelectionBody,
    Upload,
    file_name_only,
)
from statwright.web.responses import SpooledDownload, download
from statwright.web.web_user import GM, AnyPerson, GMOrPlayer

# Clients refuse a header that is much longer.
_MOST_NOTICES = 5
_LONGEST_NOTICE = 300


api = ApiRoutes("Files")


class ExportBody(SelectionBody):
    format: str = Field(default="pdf", description="pdf, html, md, json, csv, tsv or xlsx.")
    paper: Paper = "a4"
    cards: bool = Field(default=False, description="A PDF of compact cards.")


@api("POST /export")
def export(user: GMOrPlayer, body: ExportBody) -> Response:
    """The file. Its `Statwright-Notices` header is a JSON list of what it could not carry."""
    document = user.campaign.export_bytes(
        body.format, user.who(body.selected), paper=body.paper, cards=body.cards
    )
    stem = document.names[0] if len(document.names) == 1 else "characters"
    return _download_document(document, stem)


@api("GET /games/{ruleset}/blank")
def blank(
    user: GM, ruleset: str, format: str = "pdf", paper: Paper = "a4", option: QueryList = None
) -> Response:
    """A sheet to fill in by hand, or a roster with only its header."""
    game = user.game(ruleset)
    document = user.campaign.export_blank_bytes(format, game, options=option or (), paper=paper)
    return _download_document(document, f"{game.id}-blank")


@api("GET /games/{ruleset}/book")
def book(user: AnyPerson, ruleset: str, format: str = "html", paper: Paper = "a4") -> Response:
    """The rules in plain words, as `html` or `pdf`."""
    game = user.game(ruleset)
    document = user.campaign.export_book_bytes(format, game, paper=paper)
    return _download_document(document, f"{game.id}-rulebook")


@api("GET /backup")
def backup(user: GM) -> Response:
    """The whole campaign with its history, and without its links."""
    stem = _file_stem(user.site.folder.name_of(user.campaign.path))
    name = f"{stem}-{date.today()}.campaign"
    return SpooledDownload(user.campaign.backup_stream(), name)


# The campaign may be too damaged to look for an earlier answer in.
@api("POST /backup/restore", remembered=False, openapi_extra=TAKES_A_FILE)
def restore_backup(user: GM, data: Upload, name: str = "the backup") -> RestoredBackup:
    """Put a backup in place of the campaign, which is `kept` in a file beside it."""
    ask("restore", name := file_name_only(name))
    return user.campaign.restore_backup_bytes(data, name)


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
    game = user.campaign.upload_game(data, file_name_only(name))
    return user.campaign.add_game(game, dry_run, store_as=store_as)


@api("GET /games/{ruleset}/file")
def export_game(user: GM, ruleset: str) -> Response:
    """The ruleset as one TOML file."""
    game = user.game(ruleset)
    return download(game.ruleset.text.encode(), f"{game.id}.toml")


@api("POST /games/{ruleset}/publish", remembered=False)
def publish_game(user: GM, ruleset: str, body: PublishBody) -> Response:
    """A zip of the web app as static files, which opens on this game."""
    game = user.game(ruleset)
    site = user.campaign.publish_bytes(game, body.who)
    return download(site, f"{game.id}-site.zip")


def _download_document(document: Document, stem: str) -> Response:
    response = download(document.data, f"{_file_stem(stem)}.{document.format}")
    notices = [each[:_LONGEST_NOTICE] for each in document.notices[:_MOST_NOTICES]]
    response.headers["statwright-notices"] = json.dumps(notices)
    return response


def _file_stem(name: str) -> str:
    return re.sub(r"[^\w -]+", "_", name)
