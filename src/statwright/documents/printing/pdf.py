"""Sheets and cards as PDF. Users' text reaches Typst only as JSON data, never as its source."""

import io
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import typst
from msgspec import json, structs

from statwright.documents.printing.pages import Page, document_title
from statwright.documents.printing.statblock import block_run, pool_text, stat_block

_TEMPLATES = Path(__file__).parent / "templates"
_TYPST_PAPERS = {"a4": "a4", "letter": "us-letter"}
_UNDISPLAYABLE = re.compile('the text `"(.+?)"` could not be displayed')
_MOST_GLYPHS_NAMED = 12
# Typst keeps the layout of its last several documents, at many megabytes for each sheet.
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
    files = [_compile(template, {"pages": batch, **settings}) for batch in batches]
    return _joined(files, settings["title"]), _missing_glyphs("".join(batches))


def _joined(files: list[bytes], title: str) -> bytes:
    if len(files) == 1:
        return files[0]
    from pypdf import PdfWriter

    writer, whole = PdfWriter(), io.BytesIO()
    for file in files:
        writer.append(io.BytesIO(file))
    writer.add_metadata({"/Title": title})
    writer.write(whole)
    return whole.getvalue()


def _card(page: Page) -> dict[str, Any]:
    tiled = [block for block in page.blocks if block.style == "tiles"]
    return {
        "name": page.name,
        "subtitle": page.subtitle,
        "game": page.game,
        "pools": [(pool.short, pool_text(pool)) for pool in page.pools],
        "tiles": [piece for block in tiled for piece in block_run(block).pieces],
        "runs": stat_block(structs.replace(page, blocks=page.blocks[len(tiled) :])),
        "notes": page.notes,
        "small_print": page.small_print,
    }


def _missing_glyphs(text: str) -> list[str]:
    """Typst prints a box without a word, except under PDF/A. So each letter is tried there."""
    letters = [each for each in dict.fromkeys(text) if not each.isascii()]
    try:
        _compile("glyphs.typ", {"letters": "".join(letters)}, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        quoted = _UNDISPLAYABLE.findall(error.diagnostic)
        missing = [each for each in letters if each in quoted or f"\\u{{{ord(each):x}}}" in quoted]
        named = ", ".join(f"{each} (U+{ord(each):04X})" for each in missing[:_MOST_GLYPHS_NAMED])
        if len(missing) > _MOST_GLYPHS_NAMED:
            named += f" or {len(missing) - _MOST_GLYPHS_NAMED:,} more"
        if missing:
            return [f"No font here has {named}, so the PDF shows a box. Install one that does."]
    return []


def _compile(template: str, inputs: dict[str, str], **settings: Any) -> bytes:
    pdf: bytes = typst.compile(
        _TEMPLATES / template,
        root=_TEMPLATES,
        font_paths=_fonts(),
        sys_inputs=inputs,
        pdf_tags=False,
        **settings,
    )
    return pdf


@cache
def _fonts() -> typst.Fonts:
    """Typst's own, which cover Latin, Greek and Cyrillic, and then the system's."""
    return typst.Fonts()
