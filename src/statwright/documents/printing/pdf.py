"""Sheets, cards and books as PDF. Users' text reaches Typst only as JSON, never as its source."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import json, structs

from statwright.child_process import in_child
from statwright.documents.printing.pages import Page, document_title
from statwright.documents.printing.statblock import pool_text, section_line, stat_block
from statwright.documents.printing.typesetter import typeset
from statwright.errors import FileError
from statwright.phrases import abbreviate_names

_TYPST_PAPERS = {"a4": "a4", "letter": "us-letter"}
# Typst's own cover Latin, Greek and Cyrillic. The system's are for any other letters.
_SYSTEM_FONTS = True
_MOST_GLYPHS_NAMED = 12
# Typst takes many megabytes for each sheet of a document, so a long one is joined from short ones.
_SHEETS_AT_ONCE = 2


def draw_pdf(pages: Sequence[Page], paper: str, *, cards: bool) -> tuple[bytes, list[str]]:
    """The file, and a notice if no font has some of its letters."""
    settings = {"paper": _TYPST_PAPERS[paper], "title": document_title(pages)}
    if cards:
        template, batches = "cards.typ", [json.encode(list(map(_card, pages))).decode()]
    else:
        starts = range(0, len(pages), _SHEETS_AT_ONCE)
        template = "sheets.typ"
        batches = [json.encode(pages[at : at + _SHEETS_AT_ONCE]).decode() for at in starts]
    return _typeset_in_child(template, batches, settings)


def draw_book_pdf(book: dict[str, Any], paper: str) -> tuple[bytes, list[str]]:
    settings = {"paper": _TYPST_PAPERS[paper], "title": book["name"]}
    return _typeset_in_child("rulebook.typ", [json.encode(book).decode()], settings)


def _typeset_in_child(
    template: str, batches: list[str], settings: dict[str, str]
) -> tuple[bytes, list[str]]:
    job = partial(typeset, template, batches, settings, _SYSTEM_FONTS)
    *_, result = in_child(job, FileError("The PDF could not be made."))
    assert isinstance(result, tuple)
    file, missing = result
    glyphs = [f"{each} (U+{ord(each):04X})" for each in missing]
    named = abbreviate_names(glyphs, _MOST_GLYPHS_NAMED)
    notice = f"No font here has {named}, so the PDF shows a box. Install one that does."
    return file, [notice] if missing else []


def _card(page: Page) -> dict[str, Any]:
    tiled = [block for block in page.blocks if block.style == "tiles"]
    return {
        "name": page.name,
        "subtitle": page.subtitle,
        "game": page.game,
        "pools": [(pool.short, pool_text(pool)) for pool in page.pools],
        "tiles": [piece for block in tiled for piece in section_line(block).pieces],
        "runs": stat_block(structs.replace(page, blocks=page.blocks[len(tiled) :])),
        "notes": page.notes,
        "small_print": page.small_print,
    }
