"""Measure a workbook before it is loaded.

A few kilobytes can stand for gigabytes: by compression, by one cell far from the others, or by a
long text that many cells share. The reader would ask for that memory, and so end the process.
The same pass finds an ODS file's merged cells, which the reader does not report.
"""

import io
import zlib
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from statwright.documents.limits import ROSTER_CELLS, UNPACKED_BYTES
from statwright.errors import FileError, LimitError

# The first and the last cell, each as a row and a column from 0.
MergedRange: TypeAlias = tuple[tuple[int, int], tuple[int, int]]

_DIGITS = "0123456789"
# How the old Excel format begins, as does a workbook with a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGED_FILE_ERRORS = (
    BadZipFile,
    zlib.error,
    expat.ExpatError,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
)


def check_workbook_size(data: bytes, file_name: str) -> dict[str, list[MergedRange]] | None:
    """Refuse what is too large. For an ODS file, gives the merged cells of each sheet."""
    if data.startswith(_COMPOUND_FILE):
        raise FileError(
            f"{file_name} has a password, or is in Excel's old format. Save it as plain XLSX."
        )
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            check_unpacked_size(sum(part.file_size for part in archive.infolist()))
            names = set(archive.namelist())
            merges = None
            if "content.xml" in names:
                merges = _OdsScanner().scan(archive.read("content.xml"))
            if "xl/workbook.xml" in names:
                _XlsxScanner().scan(archive)
            elif merges is None or "xl/workbook.bin" in names:
                raise BadZipFile
            return merges
    except _DAMAGED_FILE_ERRORS:
        raise FileError(f"{file_name} is damaged, or is not an XLSX or ODS workbook.") from None


class _CellCounter:
    """Counts the cells from A1 to each sheet's last filled row and column."""

    # Of the current cell, from 1. For a repeated one, the last that it covers.
    _row = _column = 0
    _earlier_cells = _height = _width = 0

    def _next_sheet(self) -> None:
        self._earlier_cells += self._height * self._width
        self._height = self._width = self._row = 0

    def _count_cell(self) -> None:
        row, column = self._row, self._column
        if row > self._height or column > self._width:
            self._height, self._width = max(row, self._height), max(column, self._width)
            if self._earlier_cells + self._height * self._width > ROSTER_CELLS:
                raise LimitError(
                    f"A workbook has at most {ROSTER_CELLS:,} cells, empty ones included, and this"
                    f" one reaches row {self._height:,}, column {self._width:,}."
                    " Delete any stray cell far from the roster."
                )


class _XlsxScanner(_CellCounter):
    def __init__(self) -> None:
        self._cell_type = self._current_tag = ""
        self._awaits_result = False
        self._shared_sizes: list[int] = []
        self._shared_uses: Counter[int] = Counter()

    def scan(self, archive: ZipFile) -> None:
        for part in archive.infolist():
            xml = archive.read(part)
            if part.filename.lower().endswith("sharedstrings.xml"):
                _parse(xml, self._start_shared, self._shared_text)
            elif b"sheetData" in xml:
                self._next_sheet()
                _parse(xml, self._start_element, self._element_text)
                self._check_result()
        sizes = self._shared_sizes
        check_unpacked_size(sum(sizes[index] * uses for index, uses in self._shared_uses.items()))

    def _start_shared(self, tag: str, _: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            self._shared_sizes.append(0)

    def _shared_text(self, text: str) -> None:
        if self._shared_sizes:
            self._shared_sizes[-1] += len(text)

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        tag = self._current_tag = tag.rpartition(":")[2]
        if tag == "c":
            self._check_result()
            self._cell_type = attributes.get("t", "")
            if reference := attributes.get("r"):
                letters = reference.rstrip(_DIGITS)
                self._row, self._column = int(reference[len(letters) :]), _column_number(letters)
            else:
                self._column += 1
        elif tag in ("v", "is"):
            self._count_cell()
        elif tag == "f":
            self._awaits_result = self._cell_type != "str"
        elif tag == "row":
            self._check_result()
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0

    def _element_text(self, text: str) -> None:
        if self._current_tag == "v":
            self._awaits_result = False
            if self._cell_type == "s" and not text.isspace():
                self._shared_uses[int(text)] += 1

    def _check_result(self) -> None:
        """A program may write a formula without its result, which would read as an empty cell."""
        if self._awaits_result:
            raise FileError(
                f"Row {self._row} has a formula that was never worked out."
                " Open the workbook in a spreadsheet, and save it."
            )


class _OdsScanner(_CellCounter):
    def __init__(self) -> None:
        # How often the current cell is repeated.
        self._rows = self._columns = 1
        self._filled = False
        self._bytes = 0
        self._sheet = ""
        self._merges: dict[str, list[MergedRange]] = {}

    def scan(self, xml: bytes) -> dict[str, list[MergedRange]]:
        _parse(xml, self._start_element, lambda text: self._count_bytes(len(text)))
        return self._merges

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self._column += self._columns
            self._filled = any(name.startswith(("office:", "table:formula")) for name in attributes)
            if self._filled:
                self._count_cell()
                self._count_bytes(sum(map(len, attributes.values())))
                self._note_merge(attributes)
        elif tag == "table:table-row":
            self._rows = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._row, self._column, self._columns = self._row + self._rows, 0, 1
        elif tag == "text:s":
            self._count_bytes(abs(int(attributes.get("text:c", 1))))
        elif tag == "table:table":
            self._next_sheet()
            self._sheet = attributes.get("table:name", "")

    def _note_merge(self, attributes: dict[str, str]) -> None:
        rows = int(attributes.get("table:number-rows-spanned", 1))
        columns = int(attributes.get("table:number-columns-spanned", 1))
        if rows > 1 or columns > 1:
            top, left = self._row - self._rows, self._column - self._columns
            last = self._row + rows - 2, self._column + columns - 2
            self._merges.setdefault(self._sheet, []).append(((top, left), last))

    def _count_bytes(self, length: int) -> None:
        if self._filled:
            self._bytes += length * self._rows * self._columns
            check_unpacked_size(self._bytes)


def _parse(
    xml: bytes, start: Callable[[str, dict[str, str]], None], text: Callable[[str], None]
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.Parse(xml, True)


def check_unpacked_size(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise LimitError(f"A workbook unpacks to at most {UNPACKED_BYTES >> 20} MB.")


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    if not (letters.isalpha() and len(letters) <= 4):
        raise ValueError(letters)
    return sum((int(each, 36) - 9) * 26**power for power, each in enumerate(reversed(letters)))
