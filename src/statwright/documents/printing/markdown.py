"""Stat blocks in Markdown. There are no tables, since chat programs do not draw them."""

import re
from collections.abc import Iterator, Sequence

from statwright.documents.printing.pages import Page
from statwright.documents.printing.statblock import Piece, Run, pool_text, stat_block

# What is markup in CommonMark or in the usual wikis and chats: anywhere, and at a line's start.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$@]")
_LINE_MARKUP = re.compile(r"^([0-9]*)([-+=]|(?<=[0-9])[.)](?= |$))")


def draw_markdown(pages: Sequence[Page]) -> str:
    return "\n\n---\n\n".join("\n\n".join(_paragraphs(page)) for page in pages) + "\n"


def _paragraphs(page: Page) -> Iterator[str]:
    yield f"## {_inline(page.name or page.game)}"
    if page.name:
        yield f"*{_inline(' · '.join(filter(None, [page.subtitle, page.game])))}*"
    if page.pools:
        yield " · ".join(f"**{_inline(pool.label)}** {pool_text(pool)}" for pool in page.pools)
    runs = stat_block(page) if page.name else _empty_runs(page)
    yield "\n".join(map(_bullet, runs))
    if page.notes:
        lines = (_LINE_MARKUP.sub(r"\1\\\2", _inline(line)) for line in page.notes.split("\n"))
        yield "  \n".join(f"> {line}".rstrip() for line in lines)
    yield from (f"**Notice:** {_inline(notice)}" for notice in page.notices)
    if page.small_print:
        yield f"*{_inline(' '.join(page.small_print))}*"


def _empty_runs(page: Page) -> list[Run]:
    values = [
        Run(each.label, [Piece(line.short, "…") for line in each.lines]) for each in page.blocks
    ]
    return values + [Run(each.label, []) for each in page.lists]


def _bullet(run: Run) -> str:
    pieces = " · ".join(_inline(str(piece)) for piece in run.pieces)
    return f"- **{_inline(run.label)}:** {pieces}".rstrip()


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
