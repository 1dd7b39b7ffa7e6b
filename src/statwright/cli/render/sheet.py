"""A character sheet for the terminal: what matters now on top, then the game's panels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from statwright.cli.render.panels import LOWERED, RAISED, list_lines, panel_lines
from statwright.cli.render.text import (
    bold,
    dim,
    heading,
    pad,
    paragraphs,
    red,
    screen_width,
    section,
    width,
    wrap,
    wrap_all,
)
from statwright.views.sheet_model import Sheet

_GUTTER = 4
# How far a stack may hang below the wide panel that it stands beside.
_OVERHANG = 3


class _TitledPanel(NamedTuple):
    title: str
    body: list[str]
    about: str = ""

    @property
    def width(self) -> int:
        return max(width(self.title) + 3, *map(width, self.body))

    def lines(self, columns: int) -> list[str]:
        about = wrap(dim(self.about), columns) if self.about else []
        return [*heading(self.title, columns), *self.body, *about]


def sheet_lines(sheet: Sheet) -> list[str]:
    columns = screen_width()
    blocks = [
        _TitledPanel(each.label, panel_lines(each, columns), each.about) for each in sheet.panels
    ]
    blocks += [
        _TitledPanel(each.label, list_lines(each, columns)) for each in sheet.lists if each.entries
    ]
    panels = paragraphs(*_arrange_in_columns([block for block in blocks if block.body], columns))
    marked = any(mark in line for line in panels for mark in (RAISED, LOWERED))
    legend = f"{RAISED} above and {LOWERED} below its usual value. 'explain' says why."
    return paragraphs(
        _title(sheet, columns),
        _list_section(
            "Conditions", (f"{red(c.label)}. {c.text}".strip() for c in sheet.conditions)
        ),
        _list_section("Effects", map(str, sheet.effects)),
        panels,
        _list_section("Charges", (f"{each.label}: {each.text}" for each in sheet.charges)),
        _list_section("Reactions", (f"{each.label}: {each.text}" for each in sheet.reactions)),
        section("Notes", wrap_all([sheet.notes])),
        _list_section("Notices", sheet.notices),
        _list_section("House rules", sheet.house_rules),
        wrap(dim(legend)) if marked else [],
    )


def _title(sheet: Sheet, columns: int) -> list[str]:
    name = "  ".join(filter(None, [bold(sheet.name), sheet.subtitle]))
    game = f"{sheet.game} ({', '.join(sheet.options)})" if sheet.options else sheet.game
    if width(name) + _GUTTER + width(game) <= columns:
        return [pad(name, columns - width(game)) + game, "═" * columns]
    return [*wrap(name), *wrap(game), "═" * columns]


def _list_section(title: str, items: Iterable[str]) -> list[str]:
    return section(title, wrap_all(items, rest="  "))


def _arrange_in_columns(blocks: Sequence[_TitledPanel], columns: int) -> Iterator[list[str]]:
    """Rows of panels in the game's order, in two stacks wherever they fit."""
    half = (columns - _GUTTER) // 2
    while blocks:
        if narrow := _panels_that_fit(blocks, half):
            split = _evenest_split(narrow, half)
            left, right, left_columns = narrow[:split], narrow[split:], half
        else:
            left, left_columns = blocks[:1], blocks[0].width
            room = columns - _GUTTER - left_columns
            right = _panels_that_fit(
                blocks[1:], room, len(blocks[0].lines(left_columns)) + _OVERHANG
            )
        if right:
            stacks = _stack(left, left_columns), _stack(right, columns - _GUTTER - left_columns)
            pairs = zip_longest(*stacks, fillvalue="")
            yield [(pad(one, left_columns + _GUTTER) + other).rstrip() for one, other in pairs]
        else:
            yield _stack(left, columns)
        blocks = blocks[len(left) + len(right) :]


def _panels_that_fit(
    blocks: Sequence[_TitledPanel], columns: int, height: int | None = None
) -> Sequence[_TitledPanel]:
    """The first blocks, for as long as they stack within the columns and the height."""
    used = -1
    for count, block in enumerate(blocks):
        if block.width > columns:
            return blocks[:count]
        used += len(block.lines(columns)) + 1
        if height is not None and used > height:
            return blocks[:count]
    return blocks


def _evenest_split(blocks: Sequence[_TitledPanel], columns: int) -> int:
    heights = [len(block.lines(columns)) + 1 for block in blocks]
    total = sum(heights)
    return min(range(len(blocks), 0, -1), key=lambda count: abs(2 * sum(heights[:count]) - total))


def _stack(blocks: Sequence[_TitledPanel], columns: int) -> list[str]:
    return paragraphs(*(block.lines(columns) for block in blocks))
