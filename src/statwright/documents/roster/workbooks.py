"""Read XLSX and ODS."""

import io
from collections.abc import Iterator
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from statwright.documents.roster.cells import EXACT_DIGITS
from statwright.documents.roster.extent import check_extent
from statwright.documents.roster.grid import HeaderTest, Table, filled_rows, make_table
from statwright.errors import FileError, InputError, Remedy, UnknownNameError
from statwright.language.values import fold


def read_workbook(
    data: bytes, file_name: str, is_header: HeaderTest, wanted: str | None
) -> tuple[Table | None, list[str]]:
    """The sheet that is `wanted`, or else the only visible roster; and the sheets not read."""
    check_extent(data, file_name)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            tables = {
                name: table
                for name in _candidates(book, wanted)
                if (
                    table := make_table(
                        filled_rows(_rows(book, name)), is_header, decimal_points=True
                    )
                )
            }
            others = [name for name in book.sheet_names if name not in tables]
    except CalamineError as error:
        raise FileError(f"{file_name} is damaged, or is not a workbook ({error}).") from None
    if len(tables) > 1:
        raise InputError(
            f"{file_name} has several rosters: {', '.join(tables)}.",
            remedy=Remedy("sheet", purpose="choose one"),
        )
    return next(iter(tables.values()), None), others


def _candidates(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if named := [each.name for each in sheets if fold(each.name) == fold(wanted)]:
        return named
    raise UnknownNameError.among("sheet", wanted, book.sheet_names)


def _rows(book: CalamineWorkbook, name: str) -> Iterator[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
        yield [held if type(held) is str else _text(held) for held in row]


def _text(held: Any) -> str:
    """The cell as a spreadsheet shows it, so that 2.9999999999999996 is 3."""
    if isinstance(held, float):
        return f"{held:.{EXACT_DIGITS}g}"
    if isinstance(held, bool):
        return str(held).lower()
    return held.value if isinstance(held, CellError) else str(held)
