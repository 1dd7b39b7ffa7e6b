"""Decide which column, or formula over columns, fills each of a game's keys."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from operator import itemgetter
from typing import NamedTuple

from statwright.documents.roster.columns import is_typed
from statwright.documents.roster.formula_map import ColumnFormula
from statwright.documents.roster.grid import Table, spelling
from statwright.errors import InputError, hint
from statwright.language.syntax.tree import Value
from statwright.rules.compile.definitions import Definition
from statwright.rules.rules import Rules


class Source(NamedTuple):
    """Where a key's value comes from."""

    key: str
    read: Callable[[Sequence[str]], Value]
    # Such as `column C (Str)`.
    place: str
    numeric: bool = False


def column_source(key: str, table: Table, column: int, *, numeric: bool = False) -> Source:
    return Source(key, itemgetter(column), table.place(column), numeric)


def formula_source(
    key: str, table: Table, formula: ColumnFormula, *, numeric: bool = False
) -> Source:
    places = ", ".join(map(table.place, formula.columns))
    return Source(key, formula, f"{places or 'the formula'} for {formula.key}", numeric)


class Match:
    """A table's free columns, and the formulas, as one game with one set of options sees them."""

    def __init__(
        self, rules: Rules, table: Table, free: Collection[int], formulas: Sequence[ColumnFormula]
    ) -> None:
        self.rules, self.table = rules, table
        self._spellings = _spellings(rules)
        self.sources: list[Source] = []
        self.formulas: list[ColumnFormula] = []
        # The key of each column that is worked out, and so is not read.
        self.derived: dict[int, str] = {}
        self.used: set[int] = set()
        for formula in formulas:
            if key := self.find(formula.key):
                if not self._is_typed(key):
                    raise InputError(
                        f"{formula.key} is worked out, so no column can fill it.", key="formulas"
                    )
                self.sources.append(formula_source(key, table, formula, numeric=self._numeric(key)))
                self.formulas.append(formula)
                self.used.update(formula.columns)
        mapped = {source.key for source in self.sources}
        for column in free:
            key = self.find(table.header.cells[column])
            if key and not self._is_typed(key):
                self.derived[column] = key
            elif key and key not in mapped:
                self.sources.append(column_source(key, table, column, numeric=self._numeric(key)))
                self.used.add(column)

    def find(self, heading: str) -> str | None:
        """The key that a heading means. A group counts only with a part, as in `mental.dice`."""
        name = spelling(heading).removeprefix(".")
        names = self.rules.names
        key = names.find(name) or self._spellings.get(name)
        if key and (key == name or not self.rules.definitions[key].hidden):
            return key
        return name if "." in name and names.tagged(name) else None

    def suggestion(self, heading: str) -> str:
        """A sentence that names the typed key which this heading nearly is, if there is one."""
        filled = {source.key for source in self.sources}
        open_keys = {key for key in self._spellings.values() if self._is_typed(key)} - filled
        near = [name for name, key in self._spellings.items() if key in open_keys]
        advice = hint(spelling(heading), near)
        return advice if advice.endswith("?") else ""

    def _definition(self, key: str) -> Definition:
        return self.rules.definitions[self.rules.names.members([key])[0]]

    def _is_typed(self, key: str) -> bool:
        return is_typed(self._definition(key))

    def _numeric(self, key: str) -> bool:
        return self._definition(key).type.numeric


def _spellings(rules: Rules) -> dict[str, str]:
    """Each key and label that means just one value, such as `con_mod` and `hit_points`."""
    meanings = defaultdict(set)
    for key, each in rules.definitions.items():
        owner = rules.definitions.get(each.stat)
        if not (each.hidden or (owner and owner.typed == key)):
            for name in (key.replace(".", "_"), each.label, each.short):
                meanings[spelling(name)].add(key)
    return {name: keys.pop() for name, keys in meanings.items() if len(keys) == 1}
