"""A roster's columns and what each would fill, for someone who is to match them by eye."""

from msgspec import Struct

from statwright.character.build.creation import find_method
from statwright.character.build.printed import is_printable
from statwright.documents.quotes import shortened
from statwright.documents.roster.column_match import Match
from statwright.documents.roster.columns import LEADING, heading, roster_columns
from statwright.documents.roster.grid import Table, spelling
from statwright.documents.roster.instructions import NAME_HEADINGS
from statwright.facade.game import Game

_MOST_COLUMNS = 200
_SAMPLES = 3
_ROWS_SAMPLED = 50


class Column(Struct):
    heading: str
    # Its first few cells that are filled.
    samples: list[str]
    # The key that it fills if nothing is said, or else one that it may have been meant for.
    key: str | None
    suggestion: str | None


class Columns(Struct):
    """Both are empty for a file that has no columns to match."""

    columns: list[Column] = []
    # The label of each key that a column can fill.
    keys: dict[str, str] = {}


def preview(table: Table, game: Game) -> Columns:
    rules, headings = game.ruleset.base, table.header.cells[:_MOST_COLUMNS]
    spellings = list(map(spelling, headings))
    names = next((each for each in NAME_HEADINGS if each in spellings), None)
    leading = {each: each for each in LEADING} | {names: "name"}
    free = [column for column, each in enumerate(spellings) if each and each not in leading]
    method = find_method(rules, "entered" if "entered" in rules.methods else None)
    match = Match(rules, method, table, free, [], foreign="ruleset" not in spellings)

    def column(place: int) -> Column:
        cells = (
            cell for row in table.rows[:_ROWS_SAMPLED] for cell in row.cells[place : place + 1]
        )
        samples = [shortened(cell, 24) for cell in cells if cell][:_SAMPLES]
        read = match.read.get(place)
        key = heading(read) if read else leading.get(spellings[place])
        near = None if key or place in match.derived else match.suggestion(headings[place])
        return Column(headings[place], samples, key, near and match.find(near))

    keys = {"name": "Name"} | {
        heading(each.key): each.label
        for each in roster_columns(rules)
        if each.is_typed or is_printable(each)
    }
    return Columns([column(place) for place, each in enumerate(spellings) if each], keys)
