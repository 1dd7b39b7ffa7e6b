"""How a formula reads a character, an entry or a check's result: `foe.ac`, `blow.margin`.

Each is the function of an `Apply`. They are classes so that a compiler can see what is read.
"""

from typing import Any

from msgspec import Struct

from statwright.errors import RefusedError
from statwright.language.scalar.compiler import Formula
from statwright.rules.model.reserved import OUT, ROUND


class NameOf(Struct, frozen=True):
    def __call__(self, who: Any) -> Any:
        return who.name


class IsOut(Struct, frozen=True):
    def __call__(self, who: Any) -> Any:
        return who.out


class SheetRead(Struct, frozen=True):
    formula: Formula

    def __call__(self, who: Any) -> Any:
        return self.formula.value(who.frame)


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
        return self.formula_for(entry).value(entry.frame, entry.fields)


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


class TallyRead(Struct, frozen=True):
    name: str
    # Whether the value is hidden from players, or is read in working out one that is.
    hidden: bool = False

    def __call__(self, scene: Any) -> Any:
        if self.hidden:
            scene.note_hidden_read()
        return scene.round if self.name == ROUND else scene.tally(self.name)


class GroupRead(Struct, frozen=True):
    """The `body` on the sheet of each of a group. It is given these locals, and `out`."""

    group: str
    body: Formula
    names: tuple[str, ...]
    reads_out: bool
    hidden: bool = False

    def __call__(self, scene: Any, *given: Any) -> tuple[Any, ...]:
        if self.hidden:
            scene.note_hidden_read()
        params, found = dict(zip(self.names, given, strict=True)), []
        for each in scene.group(self.group):
            if self.reads_out:
                params[OUT] = each.out
            found.append(self.body.value(each.frame, params))
        return tuple(found)
