"""A roster's columns and what each would fill, for someone who is to match them by eye."""

from collections.abc import Sequence

from msgspec import Struct

from statwright.character.build.creation import find_method
from statwright.character.build.printed import is_printable
from statwright.documents.import_options import ImportOptions
from statwright.documents.quotes import shorten
from statwright.documents.roster.column_match import key_for_heading
from statwright.documents.roster.columns import heading, roster_columns
from statwright.documents.roster.grid import Table, column_letters
from statwright.documents.roster.header import Header

_MOST_COLUMNS = 200
_SAMPLES = 3
_ROWS_SAMPLED = 50
_ROWS_OFFERED = 20


class ColumnPreview(Struct):
    # As a spreadsheet has it. `column_C` names a column whose heading is empty or shared.
    letter: str
    heading: str
    # Its first few cells that are filled.
    samples: list[str]
    # The key that it fills if nothing is said, or else one that it may have been meant for.
    key: str | None
    suggestion: str | None
    # The letter of an earlier column that fills the same key.
    same_as: str | None


class Columns(Struct):
    """All are empty for a file that has no columns to match, and the first two without a game."""

    columns: list[ColumnPreview] = []
    # The label of each key that a column can fill.
    keys: dict[str, str] = {}
    header_row: int | None = None
    # How each of the first filled rows begins, by its number.
    rows: dict[int, str] = {}
    sheet: str | None = None
    sheets: list[str] = []


def preview_columns(table: Table, sheets: Sequence[str], how: ImportOptions) -> Columns:
    shown = Columns(sheet=table.sheet, sheets=list(sheets))
    if table.header.number:
        early = [*table.above[:_ROWS_OFFERED], table.header, *table.rows[:_SAMPLES]]
        shown.header_row = table.header.number
        shown.rows = {row.number: row.excerpt for row in early}
    if how.game is None:
        return shown
    rules, header = how.game.ruleset.base, Header(table, how)
    match = header.match(
        rules, find_method(rules, "entered" if "entered" in rules.methods else None)
    )
    keys = header.shared_keys | {column: heading(key) for column, key in match.read.items()}
    keys |= {column: owner.key for column, owner in match.lists.items()}
    firsts = {key: column_letters(column) for column, key in reversed(keys.items())}
    for column, title in enumerate(table.header.cells[:_MOST_COLUMNS]):
        cells = (c for row in table.rows[:_ROWS_SAMPLED] for c in row.cells[column : column + 1])
        samples = [shorten(cell, 24) for cell in cells if cell][:_SAMPLES]
        key, letter = keys.get(column), column_letters(column)
        near = None if key or column in match.derived else match.suggest_key(title)
        same_as = firsts[key] if key and firsts[key] != letter else None
        if title or samples:
            shown.columns.append(
                ColumnPreview(
                    letter, title, samples, key, near and key_for_heading(rules, near), same_as
                )
            )
    shown.keys = {"name": "Name"} | {
        heading(each.key): each.label
        for each in roster_columns(rules)
        if each.is_typed or is_printable(each)
    }
    return shown
