"""Stat blocks in Markdown. There are no tables, since chat programs do not draw them."""

import re
from collections.abc import Iterator, Sequence

from statwright.documents.printing.pages import Page
from statwright.documents.printing.statblock import StatItem, StatLine, pool_text, stat_block

# What is markup in CommonMark or in the usual wikis and chats: anywhere, and at a line's start.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$@]")
_LINE_MARKUP = re.compile(r"^([0-9]*)([-+=]|(?<=[0-9])[.)](?= |$))")


def draw_markdown(pages: Sequence[Page]) -> str:
    return "\n\n---\n\n".join("\n\n".join(_paragraphs(page)) for page in pages) + "\n"


def _paragraphs(page: Page) -> Iterator[str]:
    yield f"## {_escape(page.name or page.game)}"
    if page.name:
        yield f"*{_escape(' · '.join(filter(None, [page.subtitle, page.game])))}*"
    if page.pools:
        yield " · ".join(f"**{_escape(pool.label)}** {pool_text(pool)}" for pool in page.pools)
    block = stat_block(page) if page.name else _blank_lines(page)
    yield "\n".join(map(_bullet, block))
    if page.notes:
        lines = (_LINE_MARKUP.sub(r"\1\\\2", _escape(line)) for line in page.notes.split("\n"))
        yield "  \n".join(f"> {line}".rstrip() for line in lines)
    yield from (f"**Notice:** {_escape(notice)}" for notice in page.notices)
    if page.small_print:
        yield f"*{_escape(' '.join(page.small_print))}*"


def _blank_lines(page: Page) -> list[StatLine]:
    values = [
        StatLine(each.label, [StatItem(line.short, "…") for line in each.lines])
        for each in page.blocks
    ]
    return values + [StatLine(each.label, []) for each in page.lists]


def _bullet(line: StatLine) -> str:
    pieces = " · ".join(_escape(str(piece)) for piece in line.pieces)
    return f"- **{_escape(line.label)}:** {pieces}".rstrip()


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
