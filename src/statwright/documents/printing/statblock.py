"""A page at its shortest, for a card or a chat: a few labelled runs of text."""

from collections.abc import Sequence
from typing import NamedTuple

from statwright.documents.printing.pages import Block, Gauge, Item, Line, Listing, Page

MARKS = {1: "↑", 0: "", -1: "↓"}


class Run(NamedTuple):
    label: str
    # Each is a name, and what is said of it.
    pieces: list[tuple[str, str]]


def stat_block(page: Page) -> list[Run]:
    """Everything but the pools and notes. Whatever is empty is left out."""
    runs = [
        Run("Conditions", [_piece(each, []) for each in page.conditions]),
        *map(_block_run, page.blocks),
        *map(_list_run, page.lists),
    ]
    return [run for run in runs if run.pieces]


def pool_text(pool: Gauge) -> str:
    temp = f" +{pool.temp} temp" if pool.temp else ""
    return f"{pool.current}/{pool.max}{MARKS[pool.changed]}{temp}"


def _block_run(block: Block) -> Run:
    if block.style == "table" and block.columns:
        firsts = [(line.short, line.parts[0] or "") for line in block.lines]
        return Run(f"{block.label} ({block.columns[0]})", firsts)
    return Run(
        block.label, [(line.short, _value(line, block)) for line in block.lines if line.text]
    )


def _value(line: Line, block: Block) -> str:
    parts = _details(block.columns, line.parts)
    return line.text + MARKS[line.changed] + (f" ({', '.join(parts)})" if parts else "")


def _list_run(listing: Listing) -> Run:
    return Run(listing.label, [_piece(item, listing.columns) for item in listing.items])


def _piece(item: Item, columns: list[str]) -> tuple[str, str]:
    details = [*_details(columns, item.cells), *filter(None, [item.remarks])]
    return item.name, f"({', '.join(details)})" if details else ""


def _details(columns: list[str], cells: Sequence[str | None]) -> list[str]:
    """The first cell is always told. A later one that is 0 is not worth the room."""
    return [
        f"{column} {cell}"
        for index, (column, cell) in enumerate(zip(columns, cells, strict=False))
        if cell and (cell != "0" or not index)
    ]
