"""Characters as a roster, in CSV or XLSX."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import TypeAlias

from statwright.documents.limits import XLSX_TEXT_LENGTH
from statwright.documents.roster.cells import (
    CSV_ENCODING,
    cell,
    csv_cell,
    escape_cell,
    unescape_cell,
)
from statwright.documents.roster.columns import SHEET_SUFFIX, headings, roster_columns
from statwright.documents.roster.lists import TRACKERS_COLUMN, list_cells
from statwright.documents.roster.printed_gaps import GAPS_COLUMN, write_gaps
from statwright.errors import LimitError
from statwright.facade.character import Character
from statwright.language.syntax.tree import Value
from statwright.phrases import abbreviate_names
from statwright.rules.compile.definitions import Definition

RowValues: TypeAlias = Sequence[Value | float | None]

_ABOUT_SHEET_NUMBERS = (
    "The number on the character's sheet, with all that adds to it. An import reads the"
    " column to its left."
)


def roster_table(
    characters: Sequence[Character], *, sheet_numbers: bool = False
) -> tuple[list[str], Iterator[RowValues]]:
    """The header and the rows. Each game's columns follow those of the game before.

    With `sheet_numbers`, a column that differs from anyone's sheet has the sheet's beside it.
    """
    layouts = {
        rules: roster_columns(rules) for rules in dict.fromkeys(c.state.rules for c in characters)
    }
    keys = list(dict.fromkeys(each.key for columns in layouts.values() for each in columns))
    lists = {id(each): list_cells(each.state) for each in characters}

    def cells(character: Character) -> dict[str, Value | None]:
        return _character_cells(character, layouts[character.state.rules]) | lists[id(character)]

    differing = {
        key
        for values in map(cells, characters if sheet_numbers else ())
        for key in keys
        if values.get(key + SHEET_SUFFIX, own := values.get(key)) != own
    }
    columns = [each for k in keys for each in ([k, k + SHEET_SUFFIX] if k in differing else [k])]
    filled = {key for each in lists.values() for key in each}
    columns += filter(
        filled.__contains__, dict.fromkeys([*chain(*(r.lists for r in layouts)), TRACKERS_COLUMN])
    )
    if any(character.record.printed for character in characters):
        columns.append(GAPS_COLUMN)

    def row(character: Character) -> RowValues:
        leading = [character.name, character.game.id, ",".join(character.record.options)]
        return [*leading, *map(cells(character).get, columns)]

    return headings(columns), map(row, characters)


def _character_cells(
    character: Character, columns: Sequence[Definition]
) -> dict[str, Value | None]:
    """An input is as it is stored. What follows from the inputs has the entries in it."""
    state, typed = character.state, character.typed()
    bare = state.without_effects().values
    equipped = (state.replace(effects=()) if state.record.effects else state).values
    cells: dict[str, Value | None] = {GAPS_COLUMN: write_gaps(state)}
    for each in columns:
        if (key := each.key) in equipped:
            is_input = each.input or each.typed or each.notations
            cells[key] = typed.get(key, bare.get(each.typed_key)) if is_input else equipped[key]
            if each.type.numeric and key in state.values:
                cells[key + SHEET_SUFFIX] = state.values[key]
    return cells


def omission_notices(characters: Sequence[Character]) -> list[str]:
    """A notice for each kind of thing that these characters have, and a roster cannot carry."""
    owners = {
        "effects": [each.name for each in characters if each.record.effects],
        "your own rules": sorted({c.game.name for c in characters if not c.game.ruleset.bundled}),
    }
    notices = [
        f"A roster cannot carry {words} ({abbreviate_names(names, 3)})."
        for words, names in owners.items()
        if names
    ]
    return [*notices, "Export JSON to keep everything."] if notices else []


def roster_bytes(
    header: Sequence[str], rows: Iterable[RowValues], format: str, title: str = "Roster"
) -> bytes:
    if format == "xlsx":
        return _xlsx_bytes(header, rows, title)
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter="\t" if format == "tsv" else ",")
    writer.writerow(map(csv_cell, header))
    writer.writerows(map(csv_cell, row) for row in rows)
    return text.getvalue().encode(CSV_ENCODING)


def _xlsx_bytes(header: Sequence[str], rows: Iterable[RowValues], name: str) -> bytes:
    """Stream rows to one sheet, whose header and names stay in view."""
    from xlsxwriter import Workbook, exceptions  # type: ignore[import-untyped]

    zipped = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(zipped, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet(name)
        # Cells formatted as text stay text when someone edits them.
        as_text = book.add_format({"num_format": "@"})
        bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEEEEE"})
        widths = [len(each) + 2 for each in header]
        for column, title in enumerate(header):
            sheet.write_string(0, column, title, bold)
            if title.endswith(SHEET_SUFFIX):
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
        try:
            book.close()
        except exceptions.FileCreateError as error:
            # Its frames hold the unfinished zip, which must close before its buffer is collected.
            clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
    return zipped.getvalue()


def _xlsx_text(text: str, name: object, column: str) -> str:
    """A text cell needs no escape, but a user's own apostrophe must not be read back as one."""
    if len(text) >= XLSX_TEXT_LENGTH:
        raise LimitError(
            f"{name}'s {column} does not fit Excel's {XLSX_TEXT_LENGTH:,} characters to a cell."
            " Export CSV or JSON."
        )
    return escape_cell(text) if unescape_cell(text) != text else text
