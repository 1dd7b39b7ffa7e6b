"""Sheets and cards as PDF. Users' text reaches Typst only as JSON data, never as its source."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import typst
from msgspec import json

from statwright.documents.printing.pages import Page, document_title
from statwright.documents.printing.statblock import pool_text, stat_block

_TEMPLATES = Path(__file__).parent / "templates"
_TYPST_PAPERS = {"a4": "a4", "letter": "us-letter"}
_UNDISPLAYABLE = re.compile('the text `"(.+?)"` could not be displayed')
_MOST_GLYPHS_NAMED = 12


def draw_pdf(pages: Sequence[Page], paper: str, *, cards: bool) -> tuple[bytes, list[str]]:
    """The file, and a notice if no font has some of its letters."""
    data = json.encode(list(map(_card, pages)) if cards else pages).decode()
    inputs = {"pages": data, "paper": _TYPST_PAPERS[paper], "title": document_title(pages)}
    return _compile("cards.typ" if cards else "sheets.typ", inputs), _missing_glyphs(data)


def _card(page: Page) -> dict[str, Any]:
    return {
        "name": page.name,
        "subtitle": page.subtitle,
        "game": page.game,
        "pools": [(pool.short, pool_text(pool)) for pool in page.pools],
        "runs": stat_block(page),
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
        _TEMPLATES / template, root=_TEMPLATES, font_paths=_fonts(), sys_inputs=inputs, **settings
    )
    return pdf


@cache
def _fonts() -> typst.Fonts:
    """Typst's own, which cover Latin, Greek and Cyrillic, and then the system's."""
    return typst.Fonts()
