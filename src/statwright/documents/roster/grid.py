"""A roster's cells as text, under the header that was found among them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from statwright.documents.limits import (
    HEADER_SEARCH,
    IMPORT_CHARACTERS,
    ROSTER_CELLS,
    ROSTER_COLUMNS,
)
from statwright.documents.quotes import shorten
from statwright.documents.roster.cells import unescape_cell
from statwright.errors import InputError, LimitError, Remedy, UnknownNameError
from statwright.language.values import fold

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_STARTS_AS_NUMBER = re.compile("[+−-]?[0-9]")


class Row(NamedTuple):
    # As a spreadsheet numbers it, from 1.
    number: int
    cells: list[str]

    @property
    def filled_count(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def excerpt(self) -> str:
        return shorten(", ".join(filter(None, self.cells)))


class Table(NamedTuple):
    # Number 0 for JSON, whose records name their own fields.
    header: Row
    rows: list[Row]
    # Whether `1.250` can only be one and a quarter.
    decimal_points: bool = True
    above: Sequence[Row] = ()
    # The workbook's sheet that it is on.
    sheet: str | None = None
    # Whether it was made from JSON records that have fields within fields.
    nested: bool = False

    def place(self, column: int) -> str:
        """Such as `column C (Str)`."""
        title = shorten(self.header.cells[column])
        if not self.header.number:
            return f"field {title}"
        return f"column {column_letters(column)}" + (f" ({title})" if title else "")

    def row_place(self, row: Row) -> str:
        return f"{'Row' if self.header.number else 'Record'} {row.number}"

    def columns(self, name: str) -> list[int]:
        """Those with this heading, or else the one that a name such as `column C` means."""
        wanted, cells = normalize_heading(name), self.header.cells
        return [
            n for n, each in enumerate(cells) if each and normalize_heading(each) == wanted
        ] or [n for n in range(len(cells)) if wanted == f"column_{column_letters(n).lower()}"]

    def ignore_remedy(self, column: int) -> Remedy:
        """By its letter, since its heading may be shared."""
        name = (
            f"column_{column_letters(column)}" if self.header.number else self.header.cells[column]
        )
        return Remedy("ignore", (name,), "leave that one out")

    def unknown_column_error(self, name: str) -> UnknownNameError:
        return UnknownNameError.among("column", name, filter(None, self.header.cells))


class HeaderSearch(NamedTuple):
    """How to tell the header from titles above it and characters below it."""

    # Whether this normalized heading would be read.
    is_known: Callable[[str], bool]
    # The number of the row, if the user has chosen it.
    chosen_row: int | None = None

    def count_known(self, row: Row) -> int:
        return sum(map(self.is_known, set(map(normalize_heading, filter(None, row.cells)))))

    def find_header(self, rows: Sequence[Row]) -> Row:
        """The first that has headings which mean something, or else the first wide row of words."""
        widest = max(row.filled_count for row in rows)

        def header_score(row: Row) -> tuple[bool, bool, bool]:
            known, words = self.count_known(row), not any(map(_STARTS_AS_NUMBER.match, row.cells))
            return known > 1, words and 2 * row.filled_count > widest, known > 0

        first = max(rows, key=header_score)
        # Headings for groups of columns may stand above the header itself.
        next_ones = takewhile(lambda row: self.count_known(row) > 1, rows[rows.index(first) + 1 :])
        return max([first, *next_ones], key=self.count_known)

    def table(self, rows: Iterator[Row], *, decimal_points: bool = True) -> Table | None:
        """The rows below the header, less any repeats of it. None if nothing is filled in."""
        early = list(islice(rows, HEADER_SEARCH))
        if not early:
            return None
        number = self.find_header(early).number if self.chosen_row is None else self.chosen_row
        every = list(islice(chain(early, rows), IMPORT_CHARACTERS + HEADER_SEARCH + 1))
        if (header := next((row for row in every if row.number == number), None)) is None:
            raise InputError(
                f"Row {number} is empty, so it is not the header.",
                remedy=Remedy("header_row", purpose="choose another"),
            )
        above = every[: every.index(header)]
        below = (row for row in chain(every[len(above) :], rows) if row.cells != header.cells)
        body = list(islice(below, IMPORT_CHARACTERS + 1))
        check_cells(len(body) * len(header.cells))
        return Table(header, body, decimal_points, above)


def filled_rows(rows: Iterable[Sequence[str]]) -> Iterator[Row]:
    for number, cells in enumerate(rows, 1):
        check_width(len(cells))
        if any(cells):
            stripped = [unescape_cell(t) if "'" in t else t for t in map(str.strip, cells)]
            if any(stripped):
                yield Row(number, stripped)


def check_width(columns: int) -> None:
    if columns > ROSTER_COLUMNS:
        raise LimitError(f"A roster has at most {ROSTER_COLUMNS:,} columns.")


def check_cells(count: int) -> None:
    if count > ROSTER_CELLS:
        raise LimitError(f"A roster has at most {ROSTER_CELLS:,} cells, empty ones included.")


def normalize_heading(heading: str) -> str:
    """The form in which headings are compared: `Hit points:` is `hit_points`."""
    return re.sub("[ -]", "_", fold(_INVISIBLE.sub("", heading)).rstrip(".:* "))


def column_letters(column: int) -> str:
    higher, last = divmod(column, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)
