"""Sheets, or a rulebook, as one HTML file, which needs nothing else and runs nothing."""

import io
from collections.abc import Sequence
from typing import Any

from statwright.documents.jinja import templates
from statwright.documents.printing.pages import Page, document_title
from statwright.documents.printing.statblock import CHANGE_ARROWS


def draw_html(pages: Sequence[Page]) -> bytes:
    """Streamed, since holding all of its pieces at once takes many times the file's size."""
    file = io.BytesIO()
    template = templates.get_template("printing/templates/sheets.html")
    stream = template.stream(pages=pages, title=document_title(pages), marks=CHANGE_ARROWS)
    stream.dump(file, "utf-8")
    return file.getvalue()


def draw_book_html(book: dict[str, Any]) -> bytes:
    return templates.get_template("printing/templates/rulebook.html").render(book).encode()
