"""Draw each kind of panel on a sheet, within a given width."""

from fractions import Fraction

from statwright.cli.render.text import (
    bold,
    dim,
    green,
    non_breaking,
    pad,
    red,
    table,
    width,
    yellow,
)
from statwright.language.values import show_value
from statwright.views.sheet_model import Cell, Condition, Graph, ListPanel, Panel, Pool

RAISED, LOWERED = "▲", "▼"
_LONGEST_FIGURE = 16
_BAR_COLUMNS = 24
_GRAPH_COLUMNS, _GRAPH_ROWS = 29, 7


def panel_lines(panel: Panel, columns: int) -> list[str]:
    if panel.style == "pools":
        return _pool_lines(panel.pools, columns)
    if panel.style == "matrix":
        return _matrix_lines(panel, columns)
    if panel.style == "calculator":
        rows = [[label, *row] for label, row in zip(panel.rows, panel.table, strict=True)]
        return _aligned_table(rows, panel.columns, columns)
    graph = _graph_lines(panel.graph, *panel.point) if panel.graph else []
    return graph + _value_lines(panel, columns)


def list_lines(panel: ListPanel, columns: int) -> list[str]:
    rows = [
        [
            entry.name + ("" if entry.active else dim(" (off)")),
            *entry.cells,
            "; ".join(filter(None, [entry.effects, entry.notes])),
        ]
        for entry in panel.entries
    ]
    return _aligned_table(rows, panel.columns, columns)


def pool_text(pool: Pool) -> str:
    temporary = f" +{show_value(pool.temp)} temp" if pool.temp else ""
    return (
        f"{show_value(pool.current)}/{show_value(pool.max)}{_change_arrow(pool.changed)}{temporary}"
    )


def pool_bar(pool: Pool, columns: int) -> str:
    """Full only if nothing is lost, and empty only if nothing is left."""
    share = min(max(pool.current, 0), pool.max) / pool.max if pool.max > 0 else 0
    filled = round(share * columns)
    if 0 < share < 1:
        filled = min(max(filled, 1), columns - 1)
    color = green if share > 1 / 2 else yellow if share > 1 / 4 else red
    return color("█" * filled) + dim("░" * (columns - filled))


def _pool_lines(pools: list[Pool], columns: int) -> list[str]:
    length = min(_BAR_COLUMNS, columns // 3)
    rows = [[pool.label, pool_bar(pool, length), bold(pool_text(pool))] for pool in pools]
    return table(rows, columns=columns)


def _value_lines(panel: Panel, columns: int) -> list[str]:
    """Text that was left blank takes no room."""
    filled = (cell for cell in panel.cells if cell.text)
    rows = [[cell.label, bold(_cell_text(cell)), *map(_cell_text, cell.parts)] for cell in filled]
    return _aligned_table(rows, ["", *panel.columns], columns)


def _aligned_table(rows: list[list[str]], headings: list[str], columns: int) -> list[str]:
    """A table with labels down the left. A column of numbers lines up on the right."""
    align = "<"
    for place in range(1, max(map(len, rows), default=0)):
        cells = [row[place] for row in rows if row[place]]
        short = all(width(cell) <= _LONGEST_FIGURE for cell in cells)
        numeric = short and place <= len(headings) and any(map(str.isdigit, "".join(cells)))
        align += ">" if numeric else "<"
        if numeric and any(map(_has_change_arrow, cells)):
            for row in rows:
                row[place] += "" if _has_change_arrow(row[place]) else " "
    return table(rows, ["", *headings], align, columns=columns) if rows else []


def _matrix_lines(panel: Panel, columns: int) -> list[str]:
    across = len(panel.columns)
    cells = [[""] * across for _ in panel.rows]
    for place in range(across):
        down = panel.cells[place::across]
        rows = [[cell.label, bold(_cell_text(cell)), dim(_parts_text(cell))] for cell in down]
        # As wide as it needs, so that each cell stays one line until the whole matrix is fitted.
        for row, line in zip(cells, _aligned_table(rows, [""], columns=1000), strict=False):
            row[place] = line
    rows = [[dim(label), *row] for label, row in zip(panel.rows, cells, strict=True)]
    return table(rows, ["", *panel.columns], columns=columns)


def _parts_text(cell: Cell) -> str:
    return " ".join(f"{part.label} {_cell_text(part)}" for part in cell.parts if part)


def _graph_lines(graph: Graph, across: Fraction, up: Fraction) -> list[str]:
    grid = [[" "] * _GRAPH_COLUMNS for _ in range(_GRAPH_ROWS)]
    for row in grid:
        row[_GRAPH_COLUMNS // 2] = dim("│")
    grid[_GRAPH_ROWS // 2] = [dim("─")] * _GRAPH_COLUMNS
    grid[_GRAPH_ROWS // 2][_GRAPH_COLUMNS // 2] = dim("┼")
    x, y = _grid_position(across, _GRAPH_COLUMNS), _grid_position(up, _GRAPH_ROWS)
    grid[-1 - y][x] = bold("●")
    corners = [*graph.corners, "", "", "", ""]
    top, bottom = (
        dim(f"{left} {pad(right, _GRAPH_COLUMNS - width(left) - 1, '>')}")
        for left, right in (corners[:2], corners[2:4])
    )
    return [top, *("".join(row).rstrip() for row in grid), bottom]


def _grid_position(share: Fraction, places: int) -> int:
    """Only the very middle of the span is drawn on the axis."""
    offset, middle = 2 * share - 1, places // 2
    steps = min(max(1, round(abs(offset) * middle)), middle) if offset else 0
    return middle + (steps if offset > 0 else -steps)


def _cell_text(cell: Cell | None) -> str:
    return cell.text + _change_arrow(cell.changed) if cell else ""


def _change_arrow(changed: int) -> str:
    return green(RAISED) if changed > 0 else red(LOWERED) if changed else ""


def _has_change_arrow(text: str) -> bool:
    return RAISED in text or LOWERED in text


def status_text(pools: list[Pool], conditions: list[Condition]) -> str:
    """How a character is doing, in a line."""
    figures = [non_breaking(f"{pool.short} {pool_text(pool)}") for pool in pools]
    return "  ".join([*figures, *(red(non_breaking(each.label)) for each in conditions)])
