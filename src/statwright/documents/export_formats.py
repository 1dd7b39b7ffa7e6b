"""Draw characters in any format. Each format's library is imported only when it is used."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, get_args

from statwright.documents.archive import withheld_notices, write_archive
from statwright.documents.files import FileName
from statwright.documents.limits import PDF_CHARACTERS
from statwright.documents.parsed_file import import_limit_notices
from statwright.documents.printing.markdown import draw_markdown
from statwright.documents.printing.pages import Page, blank_page, make_page
from statwright.documents.roster import writer
from statwright.documents.roster.columns import headings, roster_columns
from statwright.errors import InputError, LimitError, UnknownNameError
from statwright.facade.character import Character, Game
from statwright.views.rulebook.model import Rulebook

MEDIA_TYPES = {
    "pdf": "application/pdf",
    "html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
Paper = Literal["a4", "letter"]
PAPERS: tuple[Paper, ...] = get_args(Paper)

_OTHER_SPELLINGS = {"htm": "html", "markdown": "md"}
_PAGE_FORMATS = ("pdf", "html", "md")


class Document(NamedTuple):
    data: bytes
    # A key of `MEDIA_TYPES`, which is also the file's extension.
    format: str
    # The characters in it.
    names: list[str]
    # What the file could not carry or show.
    notices: list[str]

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.format]


def format_of_path(path: FileName) -> str:
    return _parse_format(PurePath(path).suffix, f"Cannot tell what to write to {path}.")


def render(
    characters: Sequence[Character], format: str, *, paper: str = "a4", cards: bool = False
) -> Document:
    """`paper` is for PDF, and so is `cards`, which prints several characters to a page."""
    format = _parse_format(format)
    if not characters:
        raise InputError("There are no characters to export.")
    if cards and format != "pdf":
        raise InputError("Cards are made only as PDF.")
    if format == "pdf" and len(characters) > PDF_CHARACTERS:
        raise LimitError(f"A PDF holds at most {PDF_CHARACTERS:,} characters. Name fewer.")
    names = [character.name for character in characters]
    if format in _PAGE_FORMATS:
        pages = [make_page(each.game, each.state) for each in characters]
        return _render_pages(pages, format, names, paper, cards)
    if format == "json":
        data, notices = write_archive(characters), withheld_notices(characters)
    else:
        data = writer.roster_bytes(
            *writer.roster_table(characters, sheet_numbers=format == "xlsx"), format
        )
        notices = writer.omission_notices(characters)
    return Document(data, format, names, notices + import_limit_notices(len(data), len(names)))


def render_blank(
    game: Game, format: str, *, options: Sequence[str] = (), paper: str = "a4"
) -> Document:
    """A sheet to fill in by hand, or a roster with only its header."""
    format = _parse_format(format)
    chosen = game.ruleset.choose(options)
    if format == "json":
        raise InputError("There is no blank JSON file. Ask for a sheet or a roster.")
    if format in _PAGE_FORMATS:
        return _render_pages([blank_page(game, chosen)], format, [], paper, cards=False)
    keys = [each.key for each in roster_columns(game.ruleset.rules(chosen)) if each.is_typed]
    return Document(writer.roster_bytes(headings(keys), [], format), format, [], [])


def render_book(book: Rulebook, format: str, paper: str = "a4") -> Document:
    format, paper = _OTHER_SPELLINGS.get(format.lower(), format.lower()), _parse_paper(paper)
    if format not in ("html", "pdf"):
        raise InputError("A rulebook is made as .html or as .pdf.")
    if format == "html":
        from statwright.documents.printing.html import draw_book_html

        return Document(draw_book_html(book.in_runs()), format, [], [])
    from statwright.documents.printing.pdf import draw_book_pdf

    data, notices = draw_book_pdf(book.in_runs(), paper)
    return Document(data, format, [], notices)


def _parse_paper(paper: str) -> str:
    if paper.lower() not in PAPERS:
        raise UnknownNameError.among("paper", paper, PAPERS)
    return paper.lower()


def _parse_format(extension: str, otherwise: str = "") -> str:
    format = extension.lower().removeprefix(".")
    format = _OTHER_SPELLINGS.get(format, format)
    if format not in MEDIA_TYPES:
        cause = otherwise or f"There is no format called '{extension}'."
        raise InputError(f"{cause} Use one of: {', '.join(f'.{each}' for each in MEDIA_TYPES)}.")
    return format


def _render_pages(
    pages: list[Page], format: str, names: list[str], paper: str, cards: bool
) -> Document:
    paper = _parse_paper(paper)
    if format == "md":
        return Document(draw_markdown(pages).encode(), format, names, [])
    if format == "html":
        from statwright.documents.printing.html import draw_html

        return Document(draw_html(pages), format, names, [])
    from statwright.documents.printing.pdf import draw_pdf

    data, notices = draw_pdf(pages, paper, cards=cards)
    return Document(data, format, names, notices)
