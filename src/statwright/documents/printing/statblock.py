"""A page at its shortest, for a card or a chat: a few labelled lines of text."""

from collections.abc import Sequence
from typing import NamedTuple

from statwright.documents.printing.pages import ListTable, Page, PageSection, PoolBox

CHANGE_ARROWS = {1: "↑", 0: "", -1: "↓"}


class StatItem(NamedTuple):
    name: str
    value: str = ""
    details: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, self.value, self.details and f"({self.details})"]))


class StatLine(NamedTuple):
    label: str
    pieces: list[StatItem]


def stat_block(page: Page) -> list[StatLine]:
    """Everything but the pools and notes. Whatever is empty is left out."""
    conditions = _list_line(ListTable("Conditions", [], page.conditions))
    lines = [conditions, *map(section_line, page.blocks), *map(_list_line, page.lists)]
    return [line for line in lines if line.pieces]


def pool_text(pool: PoolBox) -> str:
    temp = f" +{pool.temp} temp" if pool.temp else ""
    return f"{pool.current}/{pool.max}{CHANGE_ARROWS[pool.changed]}{temp}"


def section_line(block: PageSection) -> StatLine:
    if block.style == "table" and block.part_labels:
        firsts = [StatItem(line.short, line.parts[0] or "") for line in block.lines]
        return StatLine(f"{block.label} ({block.part_labels[0]})", firsts)
    labels, filled = block.part_labels, (line for line in block.lines if line.text)
    items = [
        StatItem(each.short, each.text + CHANGE_ARROWS[each.changed], _details(labels, each.parts))
        for each in filled
    ]
    return StatLine(block.label, items)


def _list_line(table: ListTable) -> StatLine:
    items = [
        StatItem(row.name, details=_details(table.columns, row.cells, row.remarks))
        for row in table.items
    ]
    return StatLine(table.label, items)


def _details(labels: list[str], cells: Sequence[str | None], remarks: str = "") -> str:
    """A number gets its label, and a word needs none. A 0 is left out, except in the first cell."""
    texts = [
        cell if cell[0].isalpha() and cell not in ("yes", "no") else f"{label} {cell}"
        for index, (label, cell) in enumerate(zip(labels, cells, strict=False))
        if cell and (cell != "0" or not index)
    ]
    return ", ".join(filter(None, [*texts, remarks]))
