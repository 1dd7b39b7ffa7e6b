"""Every name that a ruleset declares, and the other spellings that each answers to."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct, field, structs

from statwright.errors import UnknownNameError, did_you_mean
from statwright.language.syntax.tree import Value
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import ValueSpec
from statwright.rules.model.inputs import Input, find_key
from statwright.rules.model.symbols import SymbolDice

_Named = TypeVar("_Named")


def look_up(what: str, name: str, known: Mapping[str, _Named]) -> _Named:
    """The thing of that name, or an error that says what was probably meant."""
    if fold(name) not in known:
        raise UnknownNameError.among(what, name, known)
    return known[fold(name)]


class LookupTable(Struct, frozen=True):
    # Keyed by one case-folded text for each way that the table is indexed.
    cells: dict[tuple[str, ...], Value]
    # None where its columns differ, and then each has a type of its own.
    type: Type | None
    columns: dict[str, Type]
    # The dice that choose a row, if it is a table to roll on.
    roll: str = ""


class EntryShape(Struct, frozen=True):
    fields: dict[str, Input]
    values: dict[str, ValueSpec]


class Pick(Struct, frozen=True):
    """An input or value that stands for one of several others."""

    # The value that holds the key of the one chosen.
    selector: str
    choices: tuple[str, ...]


class Names(Struct, kw_only=True):
    # The label of every value on the sheet, by key.
    labels: dict[str, str] = {}
    aliases: dict[str, str] = {}
    tags: dict[str, list[str]] = {}
    conditions: set[str] = set()
    picks: dict[str, Pick] = {}
    optional: set[str] = set()
    # The optional stats that have no score to type, so that their `when` alone decides.
    present_by_formula: set[str] = set()
    # The keys of each stat's inputs.
    stat_inputs: dict[str, list[str]] = {}
    # The inputs that hold a number, with its type.
    numbers: dict[str, Type] = {}
    tables: dict[str, LookupTable] = {}
    lists: dict[str, EntryShape] = {}
    # Each check's parameters, and whether each picks a value rather than giving one.
    checks: dict[str, dict[str, bool]] = {}
    symbols: SymbolDice = field(default_factory=lambda: SymbolDice({}, {}))

    def needs_score(self, stat: str) -> bool:
        """Whether a character has the stat only once it is given a score."""
        return stat in self.optional and stat not in self.present_by_formula

    def find(self, name: str) -> str | None:
        """The key for an id, a full name or an abbreviation, with or without a dotted part."""
        if name in self.labels:
            return name
        if key := find_key(name, self.labels):
            return key
        if alias := find_key(name, self.aliases):
            return self.aliases[alias]
        head, dot, part = name.partition(".")
        owner = find_key(head, self.aliases) if dot else None
        return find_key(f"{self.aliases[owner]}.{part}", self.labels) if owner else None

    def key(self, name: str, also: Iterable[str] = ()) -> str:
        if key := self.find(name):
            return key
        head, _, part = name.partition(".")
        if part and (owner := self.find(head)):
            parts = [key for key in self.labels if key.startswith(f"{owner}.")]
            advice = did_you_mean(f"{owner}.{part}", parts)
            raise UnknownNameError(f"{self.labels[owner]} has no part called '{part}'.{advice}")
        # A name that starts with a colon is the engine's own, and cannot be typed.
        also = (each for each in also if not each.startswith(":"))
        raise UnknownNameError.among("value", name, [*also, *self.labels, *self.aliases])

    def tagged(self, name: str) -> list[str] | None:
        """The keys that `tag` or `tag.part` stands for."""
        head, dot, part = name.partition(".")
        if not (tag := find_key(head, self.tags)):
            return None
        found = (find_key(member + dot + part, self.labels) for member in self.tags[tag])
        return [key for key in found if key] or None

    def members(self, names: Iterable[str], report: MistakeLog | None = None) -> list[str]:
        """The keys that a list of keys and tags stands for, in order."""
        keys: list[str] = []
        for name in names:
            exact = find_key(name, self.labels)
            if report and not exact and (tag := find_key(name.partition(".")[0], self.tags)):
                report.spend(len(self.tags[tag]))
            keys += [exact] if exact else self.tagged(name) or [self.key(name, self.tags)]
        return list(dict.fromkeys(keys))

    def extended(self, labels: Mapping[str, str]) -> "Names":
        return structs.replace(self, labels={**self.labels, **labels})
