"""Read CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress

from statwright.documents.roster.grid import (
    HeaderTest,
    Table,
    check_cells,
    filled_rows,
    find_header,
    fullness,
    make_table,
)
from statwright.errors import FileError
from statwright.limits import TEXT_LENGTH

_DELIMITERS = ",;\t|"
_SAMPLE_LENGTH = 500_000


def read_delimited(text: str, is_header: HeaderTest) -> Table | None:
    """The delimiter is the one that gives the fullest header."""
    sample = text[:_SAMPLE_LENGTH]
    delimiter = max(_DELIMITERS, key=lambda each: _header_size(sample, each, is_header))
    check_cells(text.count(delimiter) + text.count("\n"))
    _check_quotes(text, delimiter)
    rows = filled_rows(_split(text, delimiter))
    return make_table(rows, is_header, decimal_points=delimiter == ",")


def _split(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _header_size(sample: str, delimiter: str, is_header: HeaderTest) -> int:
    # The wrong delimiter can run many rows into one cell that is too long.
    with suppress(csv.Error):
        if header := find_header(filled_rows(_split(sample, delimiter)), is_header):
            return fullness(header)
    return 0


def _check_quotes(text: str, delimiter: str) -> None:
    """A stray quote would swallow the rows after it. Spaces after a closing one do no harm."""
    rows_read = 0
    try:
        for _ in _split(re.sub('" +', '"', text), delimiter, strict=True):
            rows_read += 1
    except csv.Error:
        fault = 'a quotation mark (") that does not enclose a whole cell'
        if len(text) > csv.field_size_limit():
            fault += f", or a cell of more than {TEXT_LENGTH:,} characters"
        raise FileError(f"Row {rows_read + 1} has {fault}.") from None
