"""Fill a key from a formula over a roster's columns."""

from collections.abc import Mapping, Sequence

from statwright.documents.formulas import FileFormula, FormulaTypeError
from statwright.documents.roster.grid import Table, column_letters, normalize_heading
from statwright.documents.roster.numbers import parse_cell_number
from statwright.errors import ExpressionError, InputError, StatwrightError
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Name, Value, walk


def columns_named(text: str) -> set[str]:
    """The normalized headings that a formula may read, as far as the text alone tells."""
    try:
        names = [node.key for node in walk(parse(text)) if isinstance(node, Name)]
    except StatwrightError:
        names = []
    return set(map(normalize_heading, [text, *names]))


class ColumnFormula:
    """A bare heading copies its column as it stands. In a formula, spaces are underscores."""

    def __init__(self, key: str, text: str, table: Table) -> None:
        self.key, self._text, self._table = key, text, table
        self.copies = bool(table.columns(text))
        try:
            self._formula = None if self.copies else FileFormula(text)
            names = self._formula.names if self._formula else [text]
            self._columns = {name: self._column(name) for name in names}
        except ExpressionError as error:
            located = ExpressionError(error.reason, error.column, text)
            raise InputError(f"The formula for {key}: {located}", key="formulas") from None
        self.columns = list(self._columns.values())
        self.place = f"{', '.join(map(table.place, self.columns)) or 'the formula'} for {key}"

    def __call__(self, cells: Sequence[str], defaults: Mapping[int, Value] = {}) -> Value:
        """An empty cell takes its column's default.

        The result is empty if every cell is, or if a number is wanted from one with no default.
        """
        if self._formula is None:
            return cells[self._columns[self._text]]
        if self.columns and not any(cells[column] for column in self.columns):
            return ""
        points = self._table.decimal_points
        values = {
            name: parse_cell_number(cells[column], points)
            if cells[column]
            else defaults.get(column, "")
            for name, column in self._columns.items()
        }
        try:
            return self._formula(values)
        except FormulaTypeError:
            # If it would work with numbers in the empty cells, they are all that is wrong.
            self._formula.check({name: 1 if each == "" else each for name, each in values.items()})
            return ""

    def _column(self, name: str) -> int:
        columns = self._table.columns(name)
        if len(columns) > 1:
            apart = " or ".join(f"column_{column_letters(each)}" for each in columns[:3])
            raise ExpressionError(
                f"There are {len(columns)} columns called '{name}'. Write {apart}."
            )
        if not columns:
            raise ExpressionError(self._table.unknown_column_error(name).problem)
        return columns[0]
