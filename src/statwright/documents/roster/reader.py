"""Make a character of each row of a roster, in the game and with the options that it names."""

import re
from functools import cache
from random import Random

from statwright.documents.import_options import ImportOptions
from statwright.documents.limits import ROSTER_VARIANTS
from statwright.documents.parsed_file import ParsedFile
from statwright.documents.quotes import shorten
from statwright.documents.roster.columns import LEADING_COLUMNS
from statwright.documents.roster.grid import Row, Table
from statwright.documents.roster.header import Header
from statwright.documents.roster.rows import RowReader
from statwright.errors import InputError, LimitError, Remedy, StatwrightError
from statwright.facade.character import Game
from statwright.language.values import fold
from statwright.phrases import abbreviate_names

_SUMMARY_NAMES = ("total", "totals", "grand total", "sum", "average")


class RosterReader:
    def __init__(self, table: Table, how: ImportOptions) -> None:
        self._table, self._how = table, how
        self._header, self._parsed, self._seeds = Header(table, how), ParsedFile(), Random(how.seed)
        self._row_readers: dict[tuple[str, tuple[str, ...]], RowReader] = {}
        self._game, self._options = cache(self._find_game), cache(_choose_options)

    def read(self) -> ParsedFile:
        table, parsed, readers = self._table, self._parsed, self._row_readers.values()
        self._header.check()
        for row in self._how.with_progress(table.rows):
            self._read(row)
        parsed.games = {reader.game.id: reader.game for reader in readers}
        parsed.questions = [each for reader in readers for each in reader.pools.questions()]
        if table.above:
            above = [f"row {row.number} ({row.excerpt})" for row in table.above]
            named = abbreviate_names(above, 5)
            parsed.add_notice(f"Not read, above the header in row {table.header.number}: {named}.")
        if readers:
            dropped = {column for reader in readers for column in reader.dropped_columns}
            self._header.report_unread(parsed, [reader.match for reader in readers], dropped)
        return parsed

    def _read(self, row: Row) -> None:
        parsed, place = self._parsed, self._table.row_place(row)
        width = len(self._table.header.cells)
        row.cells.extend([""] * (width - len(row.cells)))
        known, cells = len(parsed.problems), dict.fromkeys(LEADING_COLUMNS, "")
        with parsed.collect_problems(place):
            if any(row.cells[width:]):
                raise InputError(
                    "It has more cells than the header."
                    " Put quotation marks around a cell that holds the separator."
                )
        for key, source in self._header.shared.items():
            with parsed.collect_problems(f"{place}, {source.place}"):
                cells[key] = str(source.read(row.cells))
        if parsed.problems[known:] or not (reader := self._row_reader(place, cells)):
            return
        with parsed.collect_problems(place):
            if not cells["ruleset"]:
                self._check_is_character(row, cells["name"], reader)
            reader.read(row, cells, self._seeds)

    def _check_is_character(self, row: Row, name: str, reader: RowReader) -> None:
        if row is self._table.rows[-1] and fold(name).rstrip(":") in _SUMMARY_NAMES:
            raise InputError(f"'{name}' looks like a summary of the others. Delete it.")
        if name and len(reader.match.sources) > 1 and row.filled_count == 1:
            raise InputError(
                f"It has nothing but '{shorten(name)}'."
                " Delete it if it is a heading or a note, or else fill in a value."
            )

    def _row_reader(self, place: str, cells: dict[str, str]) -> RowReader | None:
        """None if the row's game or options are at fault."""
        old, at_fault = self._how.replaced(cells["name"]), "ruleset"
        try:
            game, at_fault = self._game(cells["ruleset"]), "options"
            # With an empty cell, the options are those of the one that it replaces.
            kept = old.options if old and old.ruleset == game.id and not cells["options"] else ()
            chosen = self._options(game, cells["options"], kept)
        except StatwrightError as error:
            place = self._header.place(place, at_fault)
            self._parsed.problems.append(error.problem.with_prefix(place))
            return None
        if self._how.options:
            chosen = game.ruleset.choose([*chosen, *self._how.options])
        if (game.id, chosen) not in self._row_readers:
            if len(self._row_readers) == ROSTER_VARIANTS:
                raise LimitError(
                    f"A roster mixes at most {ROSTER_VARIANTS} games and sets of options."
                )
            self._row_readers[game.id, chosen] = RowReader(
                game, chosen, self._header, self._how, self._parsed
            )
        return self._row_readers[game.id, chosen]

    def _find_game(self, ruleset: str) -> Game:
        given = self._how.game
        if given and fold(ruleset) in ("", given.id, fold(given.name)):
            return given
        if given:
            raise InputError(
                f"This says '{shorten(ruleset)}', but the game asked for is {given.id}.",
                remedy=Remedy("ignore", ("ruleset",), "overrule the column"),
            )
        if not ruleset:
            raise InputError(
                "It names no game.",
                kind="missing",
                remedy=Remedy("ruleset", purpose="name one for every row"),
            )
        return self._how.find_game(ruleset)


def _choose_options(game: Game, cell: str, kept: tuple[str, ...]) -> tuple[str, ...]:
    named = filter(None, map(str.strip, re.split("[,;]", cell)))
    return game.ruleset.choose([*named, *filter(game.ruleset.options.__contains__, kept)])
