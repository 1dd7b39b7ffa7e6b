"""A roster's header: the columns that every game shares, and a report of those left unread."""

from collections.abc import Sequence
from itertools import islice, product
from operator import itemgetter

from statwright.documents.import_options import NAME_HEADINGS, ImportOptions
from statwright.documents.parsed_file import ParsedFile
from statwright.documents.quotes import shorten
from statwright.documents.roster.column_match import ColumnMatch, ColumnSource
from statwright.documents.roster.columns import LEADING_COLUMNS, SHEET_SUFFIX
from statwright.documents.roster.formula_map import ColumnFormula
from statwright.documents.roster.grid import Table, normalize_heading
from statwright.documents.roster.lists import TRACKERS_COLUMN
from statwright.documents.roster.printed_gaps import GAPS_COLUMN
from statwright.errors import InputError, Remedy, UnknownNameError
from statwright.rules.compile.methods import Method
from statwright.rules.rules import Rules

# Each suggestion compares a heading with every label in the game.
_MOST_SUGGESTIONS = 30


class Header:
    def __init__(self, table: Table, how: ImportOptions) -> None:
        self._table, self._game = table, how.game
        self._headings = headings = [normalize_heading(each) for each in table.header.cells]
        self._is_foreign = "ruleset" not in headings
        self._sheet_only_columns = {
            c for c, each in enumerate(table.header.cells) if each.endswith(SHEET_SUFFIX)
        }
        self._ignored: set[int] = set()
        for name in how.ignore:
            if not (columns := table.columns(name)):
                raise table.unknown_column_error(name)
            self._ignored.update(columns)
        skipped = self._sheet_only_columns | self._ignored
        # The columns and formulas that are left for a game's own values.
        self._free_columns = [c for c, each in enumerate(headings) if each and c not in skipped]
        self._formulas = [ColumnFormula(key, text, table) for key, text in how.formulas.items()]
        # What each column holds, of those that mean the same in every game.
        self.shared_keys: dict[int, str] = {}
        self._duplicate_errors: list[InputError] = []
        keys = [*LEADING_COLUMNS, GAPS_COLUMN, *([] if self._is_foreign else [TRACKERS_COLUMN])]
        self.shared = {key: source for key in keys if (source := self._claim_column(key))}

    def check(self) -> None:
        """Refuse a header under which no row could be read."""
        if self._duplicate_errors:
            raise self._duplicate_errors[0]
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

    def match(self, rules: Rules, method: Method) -> ColumnMatch:
        return ColumnMatch(
            rules, method, self._table, self._free_columns, self._formulas, foreign=self._is_foreign
        )

    def report_unread(
        self, parsed: ParsedFile, matches: Sequence[ColumnMatch], dropped: set[int]
    ) -> None:
        """`dropped` are the columns that a row fills, though its game has no use for them."""
        for formula in self._formulas:
            if not any(formula in match.formulas.values() for match in matches):
                known = matches[0].rules.definitions
                raise UnknownNameError.among("key", formula.key, known, key="formulas")
        table = self._table
        used = set(self.shared_keys).union(*(match.used for match in matches))
        derived = {column for match in matches for column in match.derived} - used
        derived |= self._sheet_only_columns
        printed = {
            c for m in matches for c, key in m.read.items() if not m.definition(key).is_typed
        }
        parsed.printed_columns = [table.header.cells[column] for column in sorted(printed)]
        unused = set(range(len(self._headings))) - used - derived
        named = {column for column in unused if self._headings[column]} | (
            dropped - self.shared_keys.keys() - self._sheet_only_columns
        )
        parsed.derived_columns = [table.header.cells[column] for column in sorted(derived)]
        parsed.unused_columns = [
            shorten(table.header.cells[column]) or table.place(column) for column in sorted(named)
        ]
        unknown = [column for column in self._free_columns if column in unused]
        if unknown and not any(match.sources or match.lists for match in matches):
            raise InputError(
                f"No column is one of this game's values: {', '.join(parsed.unused_columns[:20])}."
                " Is it the right game?",
                remedy=Remedy("formulas", purpose="say what they mean"),
            )
        for match, column in islice(product(matches, unknown), _MOST_SUGGESTIONS):
            if near := match.suggest_key(table.header.cells[column]):
                parsed.add_notice(
                    f"Nothing was read from {table.place(column)}. Did you mean '{near}'?"
                )

    def _claim_column(self, key: str) -> ColumnSource | None:
        free = {self._headings[column] for column in self._free_columns}
        heading = next(filter(free.__contains__, NAME_HEADINGS if key == "name" else [key]), None)
        columns = [each for each in self._free_columns if self._headings[each] == heading]
        self._free_columns = [c for c in self._free_columns if self._headings[c] != heading]
        for formula in self._formulas:
            if normalize_heading(formula.key) == key:
                self._formulas.remove(formula)
                self.shared_keys |= dict.fromkeys(formula.columns, key)
                return ColumnSource(key, formula, formula.place)
        if key == "name" and not columns:
            columns = self._unheaded_name_column()
        if not columns:
            return None
        if len(columns) > 1:
            places = " and ".join(map(self._table.place, columns[:2]))
            remedy = self._table.ignore_remedy(columns[1])
            self._duplicate_errors.append(
                InputError(f"Both {places} give the {key}.", remedy=remedy)
            )
        self.shared_keys |= dict.fromkeys(columns, key)
        return ColumnSource(key, itemgetter(columns[0]), self._table.place(columns[0]))

    def _unheaded_name_column(self) -> list[int]:
        """A table whose top left cell is empty has its names below that, if they are words."""
        first = next((c for c, each in enumerate(self._headings) if each), 0) - 1
        if first < 0 or first in self._ignored:
            return []
        labels = (cell for row in self._table.rows for cell in row.cells[first : first + 1])
        return [first] if any(map(str.isalpha, "".join(labels))) else []
