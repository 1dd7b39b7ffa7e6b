"""Make a character of each row of a roster."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random

from msgspec import Struct

from statwright.character.creation import find_method
from statwright.character.game import Game
from statwright.documents.intake import Arrival, Intake, Progress
from statwright.documents.roster.columns import LEADING
from statwright.documents.roster.mapping import ColumnFormula, columns_named
from statwright.documents.roster.matching import (
    NAME_HEADINGS,
    Match,
    Source,
    column_source,
    formula_source,
)
from statwright.documents.roster.rows import RowMaker
from statwright.documents.roster.table import Row, Table, shortened, spelling
from statwright.errors import InputError, Problem, StatwrightError, UnknownNameError, hint
from statwright.language.values import fold

_SUMMARY_NAMES = ("total", "totals", "grand total", "sum", "average")
# Each suggestion compares a heading with every label in the game.
_MOST_SUGGESTIONS = 30


class Instructions(Struct, kw_only=True):
    """How to read a roster."""

    find_game: Callable[[str], Game]
    # For the rows that name none.
    game: Game | None = None
    method: str = "entered"
    options: Sequence[str] = ()
    # A formula over the columns, by the key that it fills.
    formulas: Mapping[str, str] = {}
    ignore: Sequence[str] = ()
    seed: int | None = None

    def is_header(self, spellings: set[str]) -> bool:
        for key, text in self.formulas.items():
            if spelling(key) == "name":
                return spelling(text) in spellings or not spellings.isdisjoint(columns_named(text))
        return not spellings.isdisjoint(NAME_HEADINGS)


def read_roster(table: Table, how: Instructions, progress: Progress) -> Intake:
    reader = _Reader(table, how)
    for done, row in enumerate(table.rows, 1):
        reader.read(row)
        progress(done, len(table.rows))
    return reader.finish()


class _Reader:
    def __init__(self, table: Table, how: Instructions) -> None:
        self._table, self._how, self._intake = table, how, Intake()
        self._seeds = Random(how.seed)
        self._makers: dict[tuple[str, str], RowMaker | tuple[str, str]] = {}
        self._spellings = [spelling(each) for each in table.header.cells]
        for name in how.ignore:
            if spelling(name) not in self._spellings:
                raise UnknownNameError.among("column", name, filter(None, table.header.cells))
        self._ignored = set(map(spelling, how.ignore))
        self._free = [c for c, s in enumerate(self._spellings) if s and s not in self._ignored]
        self._formulas = [ColumnFormula(key, text, table) for key, text in how.formulas.items()]
        self._used: set[int] = set()
        self._leading = {key: source for key in LEADING if (source := self._take_leading(key))}
        if "name" not in self._leading:
            raise InputError("The column of names cannot be ignored.")
        if not (how.game or "ruleset" in self._leading):
            raise InputError("Which game is this? Give --ruleset, or add a 'ruleset' column.")

    def read(self, row: Row) -> None:
        width = len(self._spellings)
        row.cells.extend([""] * (width - len(row.cells)))
        if any(row.cells[width:]):
            advice = "Put quotation marks around a cell that holds the separator."
            self._refuse(row, [("", f"It has more cells than the header. {advice}")])
            return
        leading = dict.fromkeys(LEADING, "")
        for key, source in self._leading.items():
            try:
                leading[key] = str(source.read(row.cells))
            except StatwrightError as error:
                self._refuse(row, [(source.place, str(error))])
                return
        name, ruleset, options = leading.values()
        if row is self._table.rows[-1] and not ruleset and fold(name).rstrip(":") in _SUMMARY_NAMES:
            self._refuse(row, [("", f"'{name}' looks like a summary of the others. Delete it.")])
        elif isinstance(maker := self._maker(ruleset, options), RowMaker):
            made = maker.make(name, row.cells)
            self._refuse(row, made.faults)
            if made.record:
                self._intake.arrivals.append(
                    Arrival(f"Row {row.number}", made.record, made.notices)
                )
        else:
            self._refuse(row, [maker])

    def finish(self) -> Intake:
        intake, table = self._intake, self._table
        makers = list({id(m): m for m in self._makers.values() if isinstance(m, RowMaker)}.values())
        matches = [maker.match for maker in makers]
        for formula in self._formulas:
            if matches and not any(formula in match.formulas for match in matches):
                advice = hint(formula.key, matches[0].rules.definitions)
                raise UnknownNameError(f"--map: there is no key called '{formula.key}'.{advice}")
        derived = {column for match in matches for column in match.derived} - self._used
        used = self._used.union(*(match.used for match in matches))
        intake.derived_columns = [table.header.cells[column] for column in sorted(derived - used)]
        unused = [c for c in range(len(self._spellings)) if c not in used and c not in derived]
        lost = {column for maker in makers for column in maker.lost} - self._used
        for column in sorted({*unused, *lost}):
            if (
                self._spellings[column]
                or column in lost
                or any(r.cells[column] for r in table.rows)
            ):
                title = shortened(table.header.cells[column])
                intake.unused_columns.append(title or table.place(column))
        strangers = [c for c in unused if c in self._free]
        for maker in makers:
            intake.games[maker.game.id] = maker.game
            intake.notices += maker.notices
            for column in strangers[:_MOST_SUGGESTIONS]:
                if advice := maker.match.suggestion(table.header.cells[column]):
                    intake.notices.append(f"Nothing was read from {table.place(column)}.{advice}")
        intake.notices = list(dict.fromkeys(intake.notices))
        if strangers and matches and not any(match.sources for match in matches):
            titles = ", ".join(intake.unused_columns[:20])
            raise InputError(
                f"No column is a value of {makers[0].game.name}: {titles}."
                " Check the game, or say what they mean with --map."
            )
        return intake

    def _take_leading(self, key: str) -> Source | None:
        """The source of the name, game or options, which is then no longer free for a value."""
        headings = NAME_HEADINGS if key == "name" else (key,)
        present = (h for h in headings if h in self._spellings and h not in self._ignored)
        heading = next(present, None)
        columns = [column for column in self._free if self._spellings[column] == heading]
        self._free = [column for column in self._free if column not in columns]
        for formula in self._formulas:
            if spelling(formula.key) == key:
                self._formulas.remove(formula)
                self._used.update(formula.columns)
                return formula_source(key, self._table, formula)
        if len(columns) > 1:
            places = " and ".join(map(self._table.place, columns))
            raise InputError(f"Both {places} give the {key}. Rename one.")
        self._used.update(columns)
        return column_source(key, self._table, columns[0]) if columns else None

    def _maker(self, ruleset: str, options: str) -> RowMaker | tuple[str, str]:
        """The maker for a row with these two cells, or the fault in one of them."""
        if (ruleset, options) not in self._makers:
            self._makers[ruleset, options] = self._new_maker(ruleset, options)
        return self._makers[ruleset, options]

    def _new_maker(self, ruleset: str, options: str) -> RowMaker | tuple[str, str]:
        how, at_fault = self._how, "ruleset"
        try:
            game = self._game(ruleset)
            at_fault = "options"
            chosen = game.ruleset.choose(filter(None, map(str.strip, options.split(","))))
        except StatwrightError as error:
            return self._leading[at_fault].place, str(error)
        chosen = game.ruleset.choose([*chosen, *how.options])
        rules = game.ruleset.rules(chosen)
        match = Match(rules, self._table, self._free, self._formulas)
        method = find_method(rules, how.method)
        return RowMaker(
            game, chosen, method, match, self._table, self._leading["name"].place, self._seeds
        )

    def _game(self, ruleset: str) -> Game:
        given = self._how.game
        if given and fold(ruleset) in ("", given.id, fold(given.name)):
            return given
        if given:
            raise InputError(
                f"This says '{shortened(ruleset)}', but --ruleset says {given.id}."
                " Drop --ruleset, or overrule the column with --ignore ruleset."
            )
        if not ruleset:
            raise InputError("It names no game. Fill it in, or give --ruleset.")
        return self._how.find_game(ruleset)

    def _refuse(self, row: Row, faults: Iterable[tuple[str, str]]) -> None:
        for place, message in faults:
            where = ", ".join(filter(None, [f"Row {row.number}", place]))
            self._intake.problems.append(Problem(f"{where}: {message}"))
