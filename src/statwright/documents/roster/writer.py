"""Characters as a roster, in CSV or XLSX."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from statwright.documents.limits import XLSX_TEXT_LENGTH
from statwright.documents.roster.cells import CSV_ENCODING, cell, csv_cell, guard, unguard
from statwright.documents.roster.columns import ON_SHEET, headings, roster_columns
from statwright.documents.roster.gaps import GAPS, write_gaps
from statwright.documents.roster.lists import TRACKERS, list_cells
from statwright.errors import LimitError
from statwright.facade.character import Character
from statwright.language.syntax.tree import Value
from statwright.rules.compile.definitions import Definition

Row: TypeAlias = Sequence[Value | None]

_ABOUT_SHEET_NUMBERS = (
    "The number on the character's sheet, with all that adds to it. An import reads the"
    " column to its left."
)


def roster(
    characters: Sequence[Character], *, sheet_numbers: bool = False
) -> tuple[list[str], Iterator[Row]]:
    """The header and the rows. Each game's columns follow those of the game before.

    With `sheet_numbers`, a column that differs from anyone's sheet has the sheet's beside it.
    """
    layouts = {
        rules: roster_columns(rules) for rules in dict.fromkeys(c.state.rules for c in characters)
    }
    keys = list(dict.fromkeys(each.key for columns in layouts.values() for each in columns))
    lists = {id(each): list_cells(each.state) for each in characters}

    def cells(character: Character) -> dict[str, Value | None]:
        state = character.state
        values = _cells(character, layouts[state.rules]) | lists[id(character)]
        if sheet_numbers:
            values |= {
                key + ON_SHEET: state.values[key]
                for key in keys
                if key in state.values
                and values.get(key) is not None
                and state.rules.definitions[key].type.numeric
            }
        return values | {GAPS: write_gaps(state)}

    differing = {
        key
        for values in map(cells, characters if sheet_numbers else ())
        for key in keys
        if values.get(key + ON_SHEET, own := values.get(key)) != own
    }
    columns = [each for k in keys for each in ([k, k + ON_SHEET] if k in differing else [k])]
    filled = {key for each in lists.values() for key in each}
    columns += filter(
        filled.__contains__, dict.fromkeys([*chain(*(r.lists for r in layouts)), TRACKERS])
    )
    if any(character.record.printed for character in characters):
        columns.append(GAPS)

    def row(character: Character) -> Row:
        leading = [character.name, character.game.id, ",".join(character.record.options)]
        return [*leading, *map(cells(character).get, columns)]

    return headings(columns), map(row, characters)


def _cells(character: Character, columns: Sequence[Definition]) -> dict[str, Value | None]:
    """An input is as it is stored. What follows from the inputs has the entries in it."""
    state, typed = character.state, character.typed()
    bare = state.unaffected().values
    equipped = (state.replace(effects=()) if state.record.effects else state).values
    return {
        each.key: typed.get(each.key, bare.get(each.typed_key) if each.key in bare else None)
        if each.input or each.typed or each.notations
        else equipped.get(each.key)
        for each in columns
    }


def left_behind(characters: Sequence[Character]) -> list[str]:
    """A notice for each kind of thing that these characters have, and a roster cannot carry."""
    owners = {
        "effects": [each.name for each in characters if each.record.effects],
        "your own rules": sorted({c.game.name for c in characters if not c.game.ruleset.bundled}),
    }
    notices = []
    for words, names in owners.items():
        if names:
            more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
            notices.append(f"A roster cannot carry {words} ({', '.join(names[:3])}{more}).")
    return [*notices, "Export JSON to keep everything."] if notices else []


def csv_bytes(header: Row, rows: Iterable[Row], delimiter: str = ",") -> bytes:
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(csv_cell, header))
    writer.writerows(map(csv_cell, row) for row in rows)
    return text.getvalue().encode(CSV_ENCODING)


def write_xlsx(file: Path | io.BytesIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Stream rows to one sheet, whose header and names stay in view."""
    with _workbook(file) as book:
        sheet = book.add_worksheet("Roster")
        # Cells formatted as text stay text when someone edits them.
        as_text = book.add_format({"num_format": "@"})
        bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEEEEE"})
        widths = [len(each) + 2 for each in header]
        for column, title in enumerate(header):
            sheet.write_string(0, column, title, bold)
            if title.endswith(ON_SHEET):
                sheet.write_comment(0, column, _ABOUT_SHEET_NUMBERS)
        number = 0
        for number, row in enumerate(rows, 1):
            for column, held in enumerate(map(cell, row)):
                if not isinstance(held, str):
                    sheet.write(number, column, held)
                elif held:
                    widths[column] = max(widths[column], len(held))
                    text = _xlsx_text(held, row[0], header[column])
                    if text.startswith("<r>"):
                        # XlsxWriter would take this for its own markup, unless it comes in pieces.
                        sheet.write_rich_string(number, column, *text[:2], text[2:], as_text)
                    else:
                        sheet.write_string(number, column, text, as_text)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width + 2, 40))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, number, len(header) - 1)


@contextmanager
def _workbook(file: Path | io.BytesIO) -> Iterator[Any]:
    """A fault of the disk is an OSError, and leaves none of XlsxWriter's working files."""
    from tempfile import TemporaryDirectory
    from traceback import clear_frames

    from xlsxwriter import Workbook, exceptions  # type: ignore[import-untyped]

    # Zipped in memory, since a zip file that could not be written fails again as it is collected.
    zipped = file if isinstance(file, io.BytesIO) else io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(zipped, {"constant_memory": True, "tmpdir": folder})
        yield book
        try:
            book.close()
        except exceptions.FileCreateError as error:
            # Its frames hold the unfinished zip, which must close before its buffer is collected.
            clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
    if isinstance(file, Path):
        file.write_bytes(zipped.getbuffer())


def _xlsx_text(text: str, name: Value | None, column: str) -> str:
    """A typed cell needs no guard, but a user's own apostrophe must not be read back as one."""
    if len(text) >= XLSX_TEXT_LENGTH:
        raise LimitError(
            f"{name}'s {column} does not fit Excel's {XLSX_TEXT_LENGTH:,} characters to a cell."
            " Export CSV or JSON."
        )
    return guard(text) if unguard(text) != text else text
