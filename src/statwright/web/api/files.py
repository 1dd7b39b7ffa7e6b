"""Exports, backups and live events. Files travel as bytes, so no path on the server is named."""

import json
import re
from datetime import date

from fastapi import Response
from pydantic import Field

from statwright.documents.export_formats import Document, Paper
from statwright.service.files.backups import RestoredBackup
from statwright.service.request import ask
from statwright.web.api.routes import (
    TAKES_A_FILE,
    ApiRoutes,
    QueryList,
    SelectionBody,
    Upload,
    file_name_only,
)
from statwright.web.events import EventStream
from statwright.web.responses import SpooledDownload, download
from statwright.web.web_user import GM, AnyPerson, AnyRole, GMOrPlayer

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
    return _document_download(
        document, document.names[0] if len(document.names) == 1 else "characters"
    )


@api("GET /games/{ruleset}/blank")
def blank(
    user: GM, ruleset: str, format: str = "pdf", paper: Paper = "a4", option: QueryList = None
) -> Response:
    """A sheet to fill in by hand, or a roster with only its header."""
    game = user.game(ruleset)
    document = user.campaign.export_blank_bytes(format, game, options=option or (), paper=paper)
    return _document_download(document, f"{game.id}-blank")


@api("GET /games/{ruleset}/book")
def book(user: AnyPerson, ruleset: str, format: str = "html", paper: Paper = "a4") -> Response:
    """The rules in plain words, as `html` or `pdf`."""
    game = user.game(ruleset)
    document = user.campaign.export_book_bytes(format, game, paper=paper)
    return _document_download(document, f"{game.id}-rulebook")


@api("GET /backup")
def backup(user: GM) -> Response:
    """The whole campaign with its history, and without its links."""
    stem = _file_stem(user.site.folder.name_of(user.campaign.path))
    name = f"{stem}-{date.today()}.campaign"
    return SpooledDownload(user.campaign.backup_stream(), name, "application/vnd.sqlite3")


# The campaign may be too damaged to look for an earlier answer in.
@api("POST /backup/restore", remembered=False, openapi_extra=TAKES_A_FILE)
def restore_backup(user: GM, data: Upload, name: str = "the backup") -> RestoredBackup:
    """Put a backup in place of the campaign, which is `kept` in a file beside it."""
    ask("restore", name := file_name_only(name))
    return user.campaign.restore_backup_bytes(data, name)


def _document_download(document: Document, stem: str) -> Response:
    response = download(document.data, f"{_file_stem(stem)}.{document.format}", document.media_type)
    notices = [each[:_LONGEST_NOTICE] for each in document.notices[:_MOST_NOTICES]]
    response.headers["statwright-notices"] = json.dumps(notices)
    return response


def _file_stem(name: str) -> str:
    return re.sub(r"[^\w -]+", "_", name)


@api("GET /events", response_class=EventStream)
def events(user: AnyRole) -> EventStream:
    """Server-sent events: a version, at once on a change and every few seconds otherwise."""
    return EventStream(user)
