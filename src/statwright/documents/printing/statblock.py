"""A page at its shortest, for a card or a chat: a few labelled runs of text."""

from collections.abc import Sequence
from typing import NamedTuple

from statwright.documents.printing.pages import ListRow, Page, PageSection, PoolBox, ValueRow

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
    runs = [
        StatLine("Conditions", [_list_item(each, []) for each in page.conditions]),
        *map(section_line, page.blocks),
        *(
            StatLine(each.label, [_list_item(i, each.columns) for i in each.items])
            for each in page.lists
        ),
    ]
    return [run for run in runs if run.pieces]


def pool_text(pool: PoolBox) -> str:
    temp = f" +{pool.temp} temp" if pool.temp else ""
    return f"{pool.current}/{pool.max}{CHANGE_ARROWS[pool.changed]}{temp}"


def section_line(block: PageSection) -> StatLine:
    if block.style == "table" and block.part_labels:
        firsts = [StatItem(line.short, line.parts[0] or "") for line in block.lines]
        return StatLine(f"{block.label} ({block.part_labels[0]})", firsts)
    return StatLine(
        block.label, [_value_item(line, block.part_labels) for line in block.lines if line.text]
    )


def _value_item(line: ValueRow, part_labels: list[str]) -> StatItem:
    details = _details(part_labels, line.parts)
    return StatItem(line.short, line.text + CHANGE_ARROWS[line.changed], ", ".join(details))


def _list_item(item: ListRow, columns: list[str]) -> StatItem:
    details = [*_details(columns, item.cells), item.remarks]
    return StatItem(item.name, details=", ".join(filter(None, details)))


def _details(labels: list[str], cells: Sequence[str | None]) -> list[str]:
    """A word speaks for itself, and a number needs its label. Only a first 0 is worth telling."""
    return [
        cell if cell[0].isalpha() and cell not in ("yes", "no") else f"{label} {cell}"
        for index, (label, cell) in enumerate(zip(labels, cells, strict=False))
        if cell and (cell != "0" or not index)
    ]
