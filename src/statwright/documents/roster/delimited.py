"""Read CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from statwright.documents.limits import HEADER_SEARCH
from statwright.documents.roster.grid import HeaderSearch, Table, check_cells, filled_rows
from statwright.errors import FileError
from statwright.limits import TEXT_LENGTH

_DELIMITERS = ",;\t|"
_SAMPLE_LENGTH = 500_000


def read_delimited(text: str, search: HeaderSearch) -> Table | None:
    sample = text[:_SAMPLE_LENGTH]
    delimiter = max(_DELIMITERS, key=lambda each: _score_delimiter(sample, each, search))
    check_cells(text.count(delimiter) + text.count("\n"))
    _check_quotes(text, delimiter)
    return search.table(filled_rows(_parse_rows(text, delimiter)), decimal_points=delimiter == ",")


def _parse_rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _score_delimiter(sample: str, delimiter: str, search: HeaderSearch) -> tuple[int, int]:
    """How many headings this delimiter makes known, and then how many rows it divides."""
    # The wrong delimiter can run many rows into one cell that is too long.
    with suppress(csv.Error):
        if rows := list(islice(filled_rows(_parse_rows(sample, delimiter)), HEADER_SEARCH)):
            header = search.find_header(rows)
            divided = sum(len(row.cells) > 1 for row in rows) if len(header.cells) > 1 else 0
            return search.count_known(header), divided
    return 0, 0


def _check_quotes(text: str, delimiter: str) -> None:
    """A stray quote would swallow the rows after it. Spaces after a closing one do no harm."""
    rows_read = 0
    try:
        for _ in _parse_rows(re.sub('" +', '"', text), delimiter, strict=True):
            rows_read += 1
    except csv.Error:
        fault = 'a quotation mark (") that does not enclose a whole cell'
        if len(text) > csv.field_size_limit():
            fault += f", or a cell of more than {TEXT_LENGTH:,} characters"
        raise FileError(f"Row {rows_read + 1} has {fault}.") from None
