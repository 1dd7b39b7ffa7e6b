"""A sheet reduced to the text that is printed, which PDF, HTML and Markdown all lay out."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct, structs

from statwright.character.record import Record, to_stored
from statwright.character.state import State
from statwright.facade.character import Game
from statwright.language.values import show_value
from statwright.rules.model.inputs import title
from statwright.views.sheet import make_sheet
from statwright.views.sheet_model import Cell, EntryLine, ListPanel, Panel, Pool

_LONGEST_IN_A_BOX = 11
_MOST_TILES = 8
_MOST_COLUMNS, _LONGEST_IN_A_COLUMN = 3, 10


class ValueRow(Struct, kw_only=True):
    label: str
    short: str
    text: str
    # A number goes in a box, and words go on a line.
    boxed: bool = True
    # 1 or -1 where an effect or a wound has raised or lowered it.
    changed: int = 0
    # One for each of the block's `part_labels`, or None where there is no such part.
    parts: list[str | None] = []


class Plot(Struct):
    corners: list[str]
    # From the left and from the top, each 0 to 1. None on a blank sheet.
    point: tuple[float, float] | None


class PageSection(Struct, kw_only=True):
    """By `style`: `values` in a column, `tiles` in a row, a `matrix`, or a `table` of parts."""

    label: str
    style: str
    lines: list[ValueRow]
    part_labels: list[str]
    # The headings of a matrix, whose lines come row by row.
    columns: list[str] = []
    rows: list[str] = []
    plot: Plot | None = None


class PoolBox(Struct):
    label: str
    short: str
    current: str
    max: str
    # None where the game has no temporary points.
    temp: str | None
    changed: int = 0


class ListRow(Struct):
    name: str
    cells: list[str]
    remarks: str


class ListTable(Struct):
    label: str
    columns: list[str]
    items: list[ListRow]


class Page(Struct, kw_only=True):
    # Empty on a blank sheet.
    name: str
    subtitle: str
    game: str
    pools: list[PoolBox]
    blocks: list[PageSection]
    conditions: list[ListRow] = []
    # The game's lists, any charges and reactions, then the effects.
    lists: list[ListTable]
    notes: str = ""
    notices: list[str] = []
    # House rules, then the credit.
    small_print: list[str]


def make_page(game: Game, state: State) -> Page:
    sheet = make_sheet(game.ruleset, state)
    effects = [ListRow(effect.title, [], effect.details) for effect in sheet.effects]
    charges = [ListRow(each.label, [], each.text) for each in sheet.charges]
    reactions = [ListRow(each.label, [], each.text * each.always) for each in sheet.reactions]
    held = [ListTable("Charges", [], charges), ListTable("Reactions", [], reactions)]
    options = f" ({', '.join(map(title, sheet.options))})" if sheet.options else ""
    blocks = [_page_section(panel) for panel in sheet.panels if not panel.pools]
    return Page(
        name=sheet.name,
        subtitle=sheet.subtitle,
        game=sheet.game + options,
        pools=[_pool_box(pool, state) for panel in sheet.panels for pool in panel.pools],
        blocks=_mark_score_tiles(blocks),
        conditions=[ListRow(each.label, [], each.text) for each in sheet.conditions],
        lists=[
            *map(_list_table, sheet.lists),
            *(each for each in held if each.items),
            ListTable("Effects", [], effects),
        ],
        notes=sheet.notes,
        notices=sheet.notices,
        small_print=list(filter(None, [*sheet.house_rules, sheet.credit])),
    )


def blank_page(game: Game, options: tuple[str, ...]) -> Page:
    """The page of a character with every optional stat, and with no values."""
    rules = game.ruleset.rules(options)
    inputs = {
        key: to_stored(value)
        for defaults in rules.optional_stats.values()
        for key, value in defaults.items()
    }
    page = make_page(game, State(rules, Record("", game.id, rules.method, options, inputs)))
    page.pools = [PoolBox(pool.label, pool.short, "", "", pool.temp and "") for pool in page.pools]
    for block in page.blocks:
        block.plot = block.plot and Plot(block.plot.corners, None)
        for line in block.lines:
            line.text, line.parts = "", [part and "" for part in line.parts]
    return structs.replace(page, subtitle="", conditions=[], notes="", notices=[])


def document_title(pages: Sequence[Page]) -> str:
    return pages[0].name or pages[0].game if len(pages) == 1 else f"{len(pages):,} characters"


def _pool_box(pool: Pool, state: State) -> PoolBox:
    numbers = show_value(pool.current), show_value(pool.max)
    temp = show_value(pool.temp) if pool.temp else ""
    has_temp = f"{pool.key}.temp" in state.values
    return PoolBox(pool.label, pool.short, *numbers, temp if has_temp else None, pool.changed)


def _mark_score_tiles(blocks: list[PageSection]) -> list[PageSection]:
    """A sheet opens with its scores. They become tiles, if they are numbers and fit in one row."""
    room = _MOST_TILES
    for block in blocks:
        room -= len(block.lines)
        belongs = block is blocks[0] or block.part_labels == blocks[0].part_labels != []
        numbers = all(line.boxed for line in block.lines) and len(block.lines) > 2
        if not (block.style == "values" and not block.plot and belongs and numbers and room >= 0):
            break
        block.style = "tiles"
    return blocks


def _page_section(panel: Panel) -> PageSection:
    lines = list(map(_value_row, panel.cells))
    block = PageSection(label=panel.label, style="values", lines=lines, part_labels=panel.columns)
    if panel.style == "calculator":
        rows = zip(panel.rows, panel.table, strict=True)
        block.style = "table"
        block.lines = [
            ValueRow(label=name, short=name, text="", parts=[*row]) for name, row in rows
        ]
    elif panel.style == "matrix":
        by_part = zip(*(cell.parts for cell in panel.cells), strict=True)
        block.style, block.columns, block.rows = "matrix", panel.columns, panel.rows
        block.part_labels = [next((each.label for each in parts if each), "") for parts in by_part]
    elif panel.graph:
        across, up = panel.point
        block.plot = Plot(panel.graph.corners, (float(across), float(1 - up)))
    return block


def _value_row(cell: Cell) -> ValueRow:
    is_number = isinstance(cell.value, int | Fraction) and len(cell.text) <= _LONGEST_IN_A_BOX
    return ValueRow(
        label=cell.label,
        short=cell.short,
        text=cell.text,
        boxed=is_number and not (cell.text[:1].isupper() or cell.text[:2].isalpha()),
        changed=cell.changed,
        parts=[part.text if part else None for part in cell.parts],
    )


def _list_table(panel: ListPanel) -> ListTable:
    """A list has half of a page's width. What its columns cannot hold goes after each name."""
    narrow = [
        index
        for index in range(len(panel.columns))
        if all(len(entry.cells[index]) <= _LONGEST_IN_A_COLUMN for entry in panel.entries)
    ][:_MOST_COLUMNS]

    def item(entry: EntryLine) -> ListRow:
        cells = enumerate(zip(panel.columns, entry.cells, strict=True))
        overflow = [
            f"{label} {text}" for index, (label, text) in cells if text and index not in narrow
        ]
        remarks = [
            ", ".join(overflow),
            entry.effects,
            "not active" * (not entry.active),
            entry.notes,
        ]
        return ListRow(
            entry.name, [entry.cells[at] for at in narrow], "; ".join(filter(None, remarks))
        )

    return ListTable(
        panel.label, [panel.columns[at] for at in narrow], list(map(item, panel.entries))
    )
