"""Sheets as one HTML file, which needs nothing else and runs nothing."""

import io
from collections.abc import Sequence
from functools import cache

from jinja2 import Template

from statwright.documents.jinja import html_templates
from statwright.documents.printing.pages import Page, document_title
from statwright.documents.printing.statblock import MARKS


def draw_html(pages: Sequence[Page]) -> bytes:
    """Written as it is drawn, since all of its pieces together take many times the file's size."""
    file = io.BytesIO()
    _template().stream(pages=pages, title=document_title(pages), marks=MARKS).dump(file, "utf-8")
    return file.getvalue()


@cache
def _template() -> Template:
    return html_templates("printing/templates").get_template("sheets.html")
