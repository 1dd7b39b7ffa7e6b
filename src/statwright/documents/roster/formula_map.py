"""Fill a key from a formula over a roster's columns."""

from collections.abc import Mapping, Sequence

from statwright.documents.roster.grid import Table, spelling
from statwright.documents.roster.numbers import number_in
from statwright.errors import ExpressionError, InputError, StatwrightError, hint
from statwright.language import types
from statwright.language.checker import Checker
from statwright.language.scalar.compiler import NO_FRAME, Formula
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Dice, Name, Value, walk
from statwright.rules.compile.resolver import Resolver, Scope
from statwright.rules.model.names import Names

_TYPES = {int: types.WHOLE, str: types.TEXT}


def columns_named(text: str) -> set[str]:
    """The spellings of the headings that a formula reads, as far as can be told without a table."""
    try:
        return {spelling(node.key) for node in walk(parse(text)) if isinstance(node, Name)}
    except StatwrightError:
        return set()


class ColumnFormula:
    """A bare heading copies its column as it stands. In a formula, spaces are underscores."""

    def __init__(self, key: str, text: str, table: Table) -> None:
        self.key, self._text, self._table = key, text, table
        self._headings = [spelling(each) for each in table.header.cells]
        self._copies = bool(spelling(text)) and spelling(text) in self._headings
        self._compiled: dict[tuple[type, ...], Formula] = {}
        try:
            names = [text] if self._copies else self._parse()
            self._columns = {name: self._column(name) for name in names}
        except ExpressionError as error:
            raise InputError(
                f"The formula for {key}: {self._located(error)}", key="formulas"
            ) from None

    @property
    def columns(self) -> list[int]:
        return list(self._columns.values())

    def __call__(self, cells: Sequence[str]) -> Value:
        """Empty, if every cell that it reads is."""
        texts = {name: cells[column] for name, column in self._columns.items()}
        if self._copies:
            return texts[self._text]
        if texts and not any(texts.values()):
            return ""
        values = {k: number_in(text, self._table.decimal_points) for k, text in texts.items()}
        shape = tuple(map(type, values.values()))
        if shape not in self._compiled:
            self._compiled[shape] = self._compile(values)
        result: Value = self._compiled[shape](NO_FRAME._replace(values=values))
        return result

    def _parse(self) -> list[str]:
        nodes = list(walk(parse(self._text)))
        if any(isinstance(node, Dice) for node in nodes):
            raise ExpressionError("Dice cannot be rolled here.")
        names = [node.key for node in nodes if isinstance(node, Name)]
        resolver = Resolver(Names(labels={name: name for name in names}))
        self._node = resolver.formula(self._text, Scope())
        return names

    def _column(self, name: str) -> int:
        count = self._headings.count(spelling(name))
        if count > 1:
            raise ExpressionError(f"There are {count} columns called '{name}'.")
        if not count:
            known = filter(None, self._headings)
            raise ExpressionError(f"There is no column called '{name}'.{hint(name, known)}")
        return self._headings.index(spelling(name))

    def _compile(self, values: Mapping[str, Value]) -> Formula:
        known = {name: _TYPES.get(type(value), types.NUMBER) for name, value in values.items()}
        try:
            return Checker(known).formula(self._node, None, self._text)
        except ExpressionError as error:
            words = [
                f"{k} is {repr(v) if v else 'empty'}"
                for k, v in values.items()
                if isinstance(v, str)
            ]
            given = f", since {' and '.join(words)}" if words else ""
            raise InputError(
                f"'{self._text}' cannot be worked out{given}. {error.reason}"
            ) from None

    def _located(self, error: ExpressionError) -> ExpressionError:
        return ExpressionError(error.reason, error.column, self._text)
