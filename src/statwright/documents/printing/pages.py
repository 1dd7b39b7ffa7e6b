"""A sheet reduced to the text that is printed, which PDF, HTML and Markdown all lay out."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct, structs

from statwright.character.drawing import make_sheet
from statwright.character.game import Game
from statwright.character.record import Record, to_stored
from statwright.character.sheet import Cell, EntryLine, ListPanel, Panel, Pool, Sheet
from statwright.character.state import State
from statwright.language.values import show_value
from statwright.rules.inputs import title

_LONGEST_IN_A_BOX = 9


class Line(Struct, kw_only=True):
    label: str
    short: str
    text: str
    # A number goes in a box, and words go on a line.
    boxed: bool = True
    # 1 or -1 where an effect or a wound has raised or lowered it.
    changed: int = 0
    # One for each of the block's `columns`, or None where there is no such part.
    parts: list[str | None] = []


class Plot(Struct):
    corners: list[str]
    # From the left and from the top, each 0 to 1. None on a blank sheet.
    point: tuple[float, float] | None


class Block(Struct, kw_only=True):
    """By `style`: `values` with parts, a `matrix` row by row, or a `table` of parts alone."""

    label: str
    style: str
    columns: list[str]
    rows: list[str]
    lines: list[Line]
    plot: Plot | None = None


class Gauge(Struct):
    label: str
    short: str
    current: str
    max: str
    temp: str = ""
    changed: int = 0


class Item(Struct):
    name: str
    cells: list[str]
    remarks: str


class Listing(Struct):
    label: str
    columns: list[str]
    items: list[Item]


class Page(Struct, kw_only=True):
    # Empty on a blank sheet.
    name: str
    subtitle: str
    game: str
    pools: list[Gauge]
    blocks: list[Block]
    conditions: list[Item] = []
    # The game's lists, then the effects.
    lists: list[Listing]
    notes: str = ""
    notices: list[str] = []
    # House rules, then the credit.
    small_print: list[str]


def make_page(sheet: Sheet) -> Page:
    effects = [Item(effect.name, [], effect.details) for effect in sheet.effects]
    return Page(
        name=sheet.name,
        subtitle=sheet.subtitle,
        game=f"{sheet.game} ({', '.join(map(title, sheet.options))})"
        if sheet.options
        else sheet.game,
        pools=[_gauge(pool) for panel in sheet.panels for pool in panel.pools],
        blocks=[_block(panel) for panel in sheet.panels if not panel.pools],
        conditions=[Item(each.label, [], each.text) for each in sheet.conditions],
        lists=[*map(_listing, sheet.lists), Listing("Effects", [], effects)],
        notes=sheet.notes,
        notices=sheet.notices,
        small_print=list(filter(None, [*sheet.house_rules, sheet.credit])),
    )


def blank_page(game: Game, options: tuple[str, ...]) -> Page:
    """The page of a character with every optional stat, and with its values rubbed out."""
    rules = game.ruleset.rules(options)
    inputs = {
        key: to_stored(value)
        for defaults in rules.optional_stats.values()
        for key, value in defaults.items()
    }
    state = State(rules, Record("", game.id, rules.method, options, inputs))
    page = make_page(make_sheet(game.ruleset, state))
    return structs.replace(
        page,
        subtitle="",
        pools=[Gauge(pool.label, pool.short, "", "") for pool in page.pools],
        blocks=list(map(_rubbed_out, page.blocks)),
        conditions=[],
        notes="",
        notices=[],
    )


def document_title(pages: Sequence[Page]) -> str:
    return pages[0].name or pages[0].game if len(pages) == 1 else f"{len(pages):,} characters"


def _rubbed_out(block: Block) -> Block:
    lines = [
        structs.replace(line, text="", parts=[part and "" for part in line.parts])
        for line in block.lines
    ]
    return structs.replace(block, lines=lines, plot=block.plot and Plot(block.plot.corners, None))


def _gauge(pool: Pool) -> Gauge:
    numbers = show_value(pool.current), show_value(pool.max)
    temp = show_value(pool.temp) if pool.temp else ""
    return Gauge(pool.label, pool.short, *numbers, temp, pool.changed)


def _block(panel: Panel) -> Block:
    if panel.style == "calculator":
        rows = zip(panel.rows, panel.table, strict=True)
        lines = [Line(label=name, short=name, text="", parts=[*row]) for name, row in rows]
        return Block(label=panel.label, style="table", columns=panel.columns, rows=[], lines=lines)
    style = "matrix" if panel.style == "matrix" else "values"
    return Block(
        label=panel.label,
        style=style,
        columns=panel.columns,
        rows=panel.rows,
        lines=list(map(_line, panel.cells)),
        plot=_plot(panel),
    )


def _line(cell: Cell) -> Line:
    is_number = isinstance(cell.value, int | Fraction) and len(cell.text) <= _LONGEST_IN_A_BOX
    return Line(
        label=cell.label,
        short=cell.short,
        text=cell.text,
        boxed=is_number and not cell.text[:1].isupper(),
        changed=cell.changed,
        parts=[part and part.text for part in cell.parts],
    )


def _plot(panel: Panel) -> Plot | None:
    if (graph := panel.graph) is None:
        return None
    x, y = map(_share, panel.cells, (graph.x_range, graph.y_range))
    return Plot(graph.corners, (x, 1 - y))


def _share(cell: Cell, ends: tuple[int, int]) -> float:
    assert isinstance(cell.value, int | Fraction)
    low, high = ends
    return float(min(max(cell.value, low), high) - low) / (high - low or 1)


def _listing(panel: ListPanel) -> Listing:
    return Listing(panel.label, panel.columns, list(map(_item, panel.entries)))


def _item(entry: EntryLine) -> Item:
    remarks = [entry.effects, "" if entry.active else "not active", entry.notes]
    return Item(entry.name, entry.cells, "; ".join(filter(None, remarks)))
