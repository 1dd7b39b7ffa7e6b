"""Read XLSX and ODS."""

import io
from collections.abc import Sequence

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from statwright.documents.roster.cells import EXACT_DIGITS
from statwright.documents.roster.grid import HeaderSearch, Table, check_cells, filled_rows
from statwright.documents.roster.workbook_size import (
    MergedRange,
    check_unpacked_size,
    check_workbook_size,
)
from statwright.errors import FileError, UnknownNameError
from statwright.language.values import fold


def read_workbook(
    data: bytes, file_name: str, search: HeaderSearch, wanted: str | None
) -> tuple[list[Table], list[str]]:
    """The sheet that is `wanted`, or else each visible one that is filled; and all their names."""
    ods_merges = check_workbook_size(data, file_name)
    tables = []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for name in _sheets_to_read(book, wanted):
                sheet = book.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
                grid = [
                    [held if type(held) is str else _cell_text(held) for held in row]
                    for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
                ]
                merges = sheet.merged_cell_ranges if ods_merges is None else ods_merges.get(name)
                if table := _table_with_merges(grid, merges or [], search):
                    tables.append(table._replace(sheet=name))
            return tables, book.sheet_names
    except CalamineError:
        raise FileError(f"{file_name} is damaged, or is not an XLSX or ODS workbook.") from None


def _sheets_to_read(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if named := [each.name for each in sheets if fold(each.name) == fold(wanted)]:
        return named
    raise UnknownNameError.among("sheet", wanted, book.sheet_names)


def _table_with_merges(
    grid: list[list[str]], merges: Sequence[MergedRange], search: HeaderSearch
) -> Table | None:
    """A merged cell counts in each row that has something of its own, and under each heading.

    Across a title, the header, or a row with nothing else in it, a merge is only layout.
    """
    spans = [
        (grid[top][left], range(top, min(bottom + 1, len(grid))), range(left, right + 1))
        for (top, left), (bottom, right) in merges
        if top < len(grid) and left < len(grid[top]) and grid[top][left]
    ]
    check_cells(sum(len(rows) * len(columns) for _, rows, columns in spans))
    check_unpacked_size(sum(len(text) * len(rows) * len(columns) for text, rows, columns in spans))
    filled = list(map(any, grid))
    for text, rows, columns in spans:
        for row in filter(filled.__getitem__, rows):
            grid[row][columns[0]] = text
    if (table := search.table(filled_rows(grid))) and spans:
        body = {row.number - 1: row.cells for row in table.rows if row.filled_count > 1}
        headings = table.header.cells
        for _, rows, columns in spans:
            headed = [each for each in columns if each < len(headings) and headings[each]]
            for cells in filter(None, map(body.get, rows)):
                for column in headed:
                    cells[column] = cells[columns[0]]
    return table


def _cell_text(held: object) -> str:
    """The cell as a spreadsheet shows it, so that 2.9999999999999996 is 3."""
    if isinstance(held, float):
        return f"{held:.{EXACT_DIGITS}g}"
    if isinstance(held, bool):
        return str(held).lower()
    return held.value if isinstance(held, CellError) else str(held)
