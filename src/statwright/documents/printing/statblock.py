"""A page at its shortest, for a card or a chat: a few labelled runs of text."""

from collections.abc import Sequence
from typing import NamedTuple

from statwright.documents.printing.pages import Block, Gauge, Item, Line, Page

MARKS = {1: "↑", 0: "", -1: "↓"}


class Piece(NamedTuple):
    name: str
    value: str = ""
    details: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, self.value, self.details and f"({self.details})"]))


class Run(NamedTuple):
    label: str
    pieces: list[Piece]


def stat_block(page: Page) -> list[Run]:
    """Everything but the pools and notes. Whatever is empty is left out."""
    runs = [
        Run("Conditions", [_item(each, []) for each in page.conditions]),
        *map(block_run, page.blocks),
        *(Run(each.label, [_item(i, each.columns) for i in each.items]) for each in page.lists),
    ]
    return [run for run in runs if run.pieces]


def pool_text(pool: Gauge) -> str:
    temp = f" +{pool.temp} temp" if pool.temp else ""
    return f"{pool.current}/{pool.max}{MARKS[pool.changed]}{temp}"


def block_run(block: Block) -> Run:
    if block.style == "table" and block.part_labels:
        firsts = [Piece(line.short, line.parts[0] or "") for line in block.lines]
        return Run(f"{block.label} ({block.part_labels[0]})", firsts)
    return Run(block.label, [_line(line, block.part_labels) for line in block.lines if line.text])


def _line(line: Line, part_labels: list[str]) -> Piece:
    details = _details(part_labels, line.parts)
    return Piece(line.short, line.text + MARKS[line.changed], ", ".join(details))


def _item(item: Item, columns: list[str]) -> Piece:
    details = [*_details(columns, item.cells), item.remarks]
    return Piece(item.name, details=", ".join(filter(None, details)))


def _details(labels: list[str], cells: Sequence[str | None]) -> list[str]:
    """A word speaks for itself, and a number needs its label. Only a first 0 is worth telling."""
    return [
        cell if cell[0].isalpha() and cell not in ("yes", "no") else f"{label} {cell}"
        for index, (label, cell) in enumerate(zip(labels, cells, strict=False))
        if cell and (cell != "0" or not index)
    ]
