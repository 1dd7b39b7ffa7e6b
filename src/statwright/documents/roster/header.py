"""A roster's header: the columns that every game shares, and an account of the rest."""

from collections.abc import Sequence
from itertools import islice, product
from operator import itemgetter

from statwright.documents.intake import Intake
from statwright.documents.quotes import shortened
from statwright.documents.roster.column_match import Match, Source
from statwright.documents.roster.columns import LEADING, ON_SHEET
from statwright.documents.roster.formula_map import ColumnFormula
from statwright.documents.roster.gaps import GAPS
from statwright.documents.roster.grid import Table, spelling
from statwright.documents.roster.instructions import NAME_HEADINGS, Instructions
from statwright.documents.roster.lists import TRACKERS
from statwright.errors import InputError, Remedy, UnknownNameError
from statwright.rules.compile.methods import Method
from statwright.rules.rules import Rules

# Each suggestion compares a heading with every label in the game.
_MOST_SUGGESTIONS = 30


class Header:
    def __init__(self, table: Table, how: Instructions) -> None:
        self._table, self._game = table, how.game
        self._spellings = spellings = [spelling(each) for each in table.header.cells]
        self._foreign = "ruleset" not in spellings
        self._shown = {c for c, each in enumerate(table.header.cells) if each.endswith(ON_SHEET)}
        self._ignored: set[int] = set()
        for name in how.ignore:
            if not (columns := table.columns(name)):
                raise table.no_column(name)
            self._ignored.update(columns)
        skipped = self._shown | self._ignored
        # The columns and formulas that are left for a game's own values.
        self._free = [c for c, each in enumerate(spellings) if each and c not in skipped]
        self._formulas = [ColumnFormula(key, text, table) for key, text in how.formulas.items()]
        # What each column holds, of those that mean the same in every game.
        self.taken: dict[int, str] = {}
        self._clashes: list[InputError] = []
        keys = [*LEADING, GAPS, *([] if self._foreign else [TRACKERS])]
        self.shared = {key: source for key in keys if (source := self._take(key))}

    def check(self) -> None:
        """Refuse a header under which no row could be read."""
        if self._clashes:
            raise self._clashes[0]
        if "name" not in self.shared:
            header = self._table.header
            where = f"row {header.number}" if header.number else "the records"
            raise InputError(
                f"Nothing is called 'name' in {where} ({header.excerpt}).",
                kind="missing",
                remedy=Remedy("formulas", ("name=HEADING",), "take the names from a column"),
            )
        if not (self._game or "ruleset" in self.shared):
            raise InputError(
                "Which game is this? There is no 'ruleset' column.",
                kind="missing",
                remedy=Remedy("ruleset", purpose="name it"),
            )

    def place(self, row: str, key: str) -> str:
        return f"{row}, {self.shared[key].place}" if key in self.shared else row

    def match(self, rules: Rules, method: Method) -> Match:
        return Match(rules, method, self._table, self._free, self._formulas, foreign=self._foreign)

    def account(self, intake: Intake, matches: Sequence[Match], lost: set[int]) -> None:
        """Tell the intake what was not read. `lost` are filled columns that a row's game lacks."""
        for formula in self._formulas:
            if not any(formula in match.formulas.values() for match in matches):
                known = matches[0].rules.definitions
                raise UnknownNameError.among("key", formula.key, known, key="formulas")
        table = self._table
        used = set(self.taken).union(*(match.used for match in matches))
        derived = {column for match in matches for column in match.derived} - used
        derived |= self._shown
        printed = {
            c for m in matches for c, key in m.read.items() if not m.definition(key).is_typed
        }
        intake.printed_columns = [table.header.cells[column] for column in sorted(printed)]
        unused = set(range(len(self._spellings))) - used - derived
        named = {column for column in unused if self._spellings[column]} | (
            lost - self.taken.keys() - self._shown
        )
        intake.derived_columns = [table.header.cells[column] for column in sorted(derived)]
        intake.unused_columns = [
            shortened(table.header.cells[column]) or table.place(column) for column in sorted(named)
        ]
        strangers = [column for column in self._free if column in unused]
        if strangers and not any(match.sources or match.lists for match in matches):
            raise InputError(
                f"No column is one of this game's values: {', '.join(intake.unused_columns[:20])}."
                " Is it the right game?",
                remedy=Remedy("formulas", purpose="say what they mean"),
            )
        for match, column in islice(product(matches, strangers), _MOST_SUGGESTIONS):
            if near := match.suggestion(table.header.cells[column]):
                intake.notify(
                    f"Nothing was read from {table.place(column)}. Did you mean '{near}'?"
                )

    def _take(self, key: str) -> Source | None:
        free = {self._spellings[column] for column in self._free}
        heading = next(filter(free.__contains__, NAME_HEADINGS if key == "name" else [key]), None)
        columns = [column for column in self._free if self._spellings[column] == heading]
        self._free = [column for column in self._free if self._spellings[column] != heading]
        for formula in self._formulas:
            if spelling(formula.key) == key:
                self._formulas.remove(formula)
                self.taken |= dict.fromkeys(formula.columns, key)
                return Source(key, formula, formula.place)
        if key == "name" and not columns:
            columns = self._row_labels()
        if len(columns) > 1:
            places = " and ".join(map(self._table.place, columns[:2]))
            remedy = self._table.leave_out(columns[1])
            self._clashes.append(InputError(f"Both {places} give the {key}.", remedy=remedy))
        self.taken |= dict.fromkeys(columns, key)
        return (
            Source(key, itemgetter(columns[0]), self._table.place(columns[0])) if columns else None
        )

    def _row_labels(self) -> list[int]:
        """A table whose top left cell is empty has its names below that, if they are words."""
        first = next((c for c, each in enumerate(self._spellings) if each), 0) - 1
        if first < 0 or first in self._ignored:
            return []
        labels = (cell for row in self._table.rows for cell in row.cells[first : first + 1])
        return [first] if any(map(str.isalpha, "".join(labels))) else []
