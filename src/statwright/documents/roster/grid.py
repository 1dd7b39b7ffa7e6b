"""A roster's cells as text, under the header that was found among them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from statwright.documents.intake import check_count
from statwright.documents.limits import (
    HEADER_SEARCH,
    IMPORT_CHARACTERS,
    ROSTER_CELLS,
    ROSTER_COLUMNS,
)
from statwright.documents.quotes import shortened
from statwright.documents.roster.cells import unguard
from statwright.errors import LimitError
from statwright.language.values import fold

# Whether a row with these spellings in it could be the header.
HeaderTest: TypeAlias = Callable[[set[str]], bool]

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")


class Row(NamedTuple):
    # As a spreadsheet numbers it, from 1.
    number: int
    cells: list[str]


class Table(NamedTuple):
    header: Row
    rows: list[Row]
    # Whether `1.250` can only be one and a quarter.
    decimal_points: bool

    def place(self, column: int) -> str:
        """Such as `column C (Str)`."""
        title = self.header.cells[column] if column < len(self.header.cells) else ""
        return f"column {_letters(column)}" + (f" ({shortened(title)})" if title else "")


def filled_rows(rows: Iterable[Sequence[str]]) -> Iterator[Row]:
    for number, cells in enumerate(rows, 1):
        if len(cells) > ROSTER_COLUMNS:
            raise LimitError(f"A roster has at most {ROSTER_COLUMNS:,} columns.")
        if any(cells):
            stripped = [unguard(t) if "'" in t else t for t in map(str.strip, cells)]
            if any(stripped):
                yield Row(number, stripped)


def find_header(rows: Iterable[Row], is_header: HeaderTest) -> Row | None:
    """Of the early rows that could be the header, the fullest: a title has fewer cells."""
    early = islice(rows, HEADER_SEARCH)
    candidates = (row for row in early if is_header(set(map(spelling, row.cells))))
    return max(candidates, key=fullness, default=None)


def fullness(row: Row) -> int:
    return sum(map(bool, row.cells))


def make_table(rows: Iterator[Row], is_header: HeaderTest, *, decimal_points: bool) -> Table | None:
    """The rows below the header, less any repeats of it. None if there is no header."""
    early = list(islice(rows, HEADER_SEARCH))
    if (header := find_header(early, is_header)) is None:
        return None
    below = (r for r in chain(early, rows) if r.number > header.number and r.cells != header.cells)
    body = list(islice(below, IMPORT_CHARACTERS + 1))
    check_count(len(body))
    check_cells(len(body) * len(header.cells))
    return Table(header, body, decimal_points)


def check_cells(count: int) -> None:
    if count > ROSTER_CELLS:
        raise LimitError(f"A roster has at most {ROSTER_CELLS:,} cells, empty ones included.")


def spelling(heading: str) -> str:
    """The form in which headings are compared: `Hit points:` is `hit_points`."""
    return re.sub("[ -]", "_", fold(_INVISIBLE.sub("", heading)).rstrip(".:* "))


def _letters(column: int) -> str:
    higher, last = divmod(column, 26)
    return (_letters(higher - 1) if higher else "") + chr(ord("A") + last)
