"""How a formula reads a character, an entry or a check's result: `foe.ac`, `blow.margin`.

Each is the function of an `Apply`. They are classes so that a compiler can see what is read.
"""

from typing import Any

from msgspec import Struct

from statwright.errors import RefusedError
from statwright.language.scalar.compiler import Formula


class NameOf(Struct, frozen=True):
    def __call__(self, who: Any) -> Any:
        return who.name


class SheetRead(Struct, frozen=True):
    formula: Formula

    def __call__(self, who: Any) -> Any:
        return self.formula(who.frame)


class SheetHas(Struct, frozen=True):
    keys: tuple[str, ...]

    def __call__(self, who: Any) -> bool:
        return all(key in who.frame.values for key in self.keys)


class ListOf(Struct, frozen=True):
    def __call__(self, entry: Any) -> Any:
        return entry.list


class EntryRead(Struct, frozen=True):
    name: str
    # For each list that has this field or value.
    formulas: tuple[tuple[str, Formula], ...]

    def formula_for(self, entry: Any) -> Formula:
        for owner, formula in self.formulas:
            if owner == entry.list:
                return formula
        raise RefusedError(f"{entry.name} has no {self.name}.")

    def __call__(self, entry: Any) -> Any:
        return self.formula_for(entry)(entry.frame, entry.fields)


class EntryHas(Struct, frozen=True):
    field: str
    lists: frozenset[str]
    # Those in which it is a field, which an entry may leave out.
    optional_in: frozenset[str]

    def __call__(self, entry: Any) -> bool:
        is_sure = entry.list not in self.optional_in
        return entry.list in self.lists and (is_sure or self.field in entry.fields)


class TrackerPart(Struct, frozen=True):
    name: str

    def __call__(self, tracker: Any) -> Any:
        return tracker.fields[self.name]


class ResultPart(Struct, frozen=True):
    name: str

    def __call__(self, result: Any) -> Any:
        return result.part(self.name)


class HasOpponent(Struct, frozen=True):
    def __call__(self, result: Any) -> bool:
        return result.opponent is not None
