"""Decide which column, or formula over columns, fills each of a game's keys."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache, partial
from operator import itemgetter
from typing import NamedTuple

from statwright.character.build.inputs import InputReader
from statwright.character.build.printed import is_printable
from statwright.documents.roster.formula_map import ColumnFormula
from statwright.documents.roster.grid import Table, normalize_heading
from statwright.errors import InputError
from statwright.language.syntax.tree import Value
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.lists import EntryList
from statwright.rules.compile.methods import Method
from statwright.rules.rules import Rules

# Near enough for a slip of one letter in five, but not for another word.
_SIMILARITY_CUTOFF = 0.82
# What different games call the same thing.
_SYNONYMS = (
    ("species", "race", "ancestry", "kin", "heritage"),
    ("class", "profession", "career", "archetype"),
    ("notes", "note", "description", "comment", "comments", "remarks"),
    ("level", "lvl", "lv"),
)


class ColumnSource(NamedTuple):
    """Where a key's value comes from."""

    key: str
    read: Callable[[Sequence[str]], Value]
    # Such as `column C (Str)`.
    place: str
    # None for a formula.
    column: int | None = None


class ColumnMatch:
    """A table's free columns, and the formulas, as one game with one set of options sees them.

    In a `foreign` roster a derived column is a number as printed. Ours only shows what follows
    from the other columns.
    """

    def __init__(
        self,
        rules: Rules,
        method: Method,
        table: Table,
        free: Collection[int],
        formulas: Sequence[ColumnFormula],
        *,
        foreign: bool,
    ) -> None:
        self.rules, self.table = rules, table
        self.formulas = {
            key: each for each in formulas if (key := key_for_heading(rules, each.key))
        }
        # The key of each column that is read as it stands, and of each that is worked out.
        self.read: dict[int, str] = {}
        self.derived: dict[int, str] = {}
        # The list that each column holds. Another program's lists are prose.
        self.lists: dict[int, EntryList] = {}
        for column in free:
            heading = table.header.cells[column]
            if not foreign and (owner := rules.lists.get(normalize_heading(heading))):
                self.lists[column] = owner
            elif (key := key_for_heading(rules, heading)) and key not in self.formulas:
                fills = self._can_fill(key, allow_printed=foreign and method.play)
                (self.read if fills else self.derived)[column] = key
        self.used = set(self.read).union(
            self.lists, *(each.columns for each in self.formulas.values())
        )
        self.sources = list(self._formula_sources(method))
        self.sources += [
            ColumnSource(k, itemgetter(c), table.place(c), c) for c, k in self.read.items()
        ]

    def definition(self, key: str) -> Definition:
        """For a group, that of its first member."""
        return self.rules.definitions[self.rules.names.members([key])[0]]

    def suggest_key(self, heading: str) -> str | None:
        """The name of a key that is still to be filled, if this heading is nearly that."""
        filled, name = {source.key for source in self.sources}, normalize_heading(heading)[:40]
        unfilled = [
            each
            for each, key in _keys_by_heading(self.rules).items()
            if key not in filled and self._can_fill(key, allow_printed=True)
        ]
        alike = [each for words in _SYNONYMS if name in words for each in words if each in unfilled]
        # As in `AC.Value`, from JSON that has fields within fields.
        alike += [part for part in name.split(".") if part in unfilled]
        return next(iter(alike or get_close_matches(name, unfilled, 1, _SIMILARITY_CUTOFF)), None)

    def _can_fill(self, key: str, *, allow_printed: bool) -> bool:
        definition = self.definition(key)
        return definition.is_typed or (allow_printed and is_printable(definition))

    def _formula_sources(self, method: Method) -> Iterator[ColumnSource]:
        # Another method decides an empty score itself, so there is no default to read.
        defaults = self._defaults() if self.formulas and method.play else {}
        for key, formula in self.formulas.items():
            if not self._can_fill(key, allow_printed=True):
                raise InputError(
                    f"{formula.key} is worked out, so no column can fill it.", key="formulas"
                )
            yield ColumnSource(key, partial(formula, defaults=defaults), formula.place)

    def _defaults(self) -> dict[int, Value]:
        """What an empty cell stands for, in each column that sets an input."""
        blank = InputReader(self.rules, {}, play=True)
        blank.enter(self.rules.spec.defaults)
        stored = {**self.rules.defaults, **blank.inputs}
        keys = {column: self.definition(key).typed_key for column, key in self.read.items()}
        return {column: stored[key] for column, key in keys.items() if key in stored}


def key_for_heading(rules: Rules, heading: str) -> str | None:
    """The key that a heading means. A group counts only with a part, as in `mental.dice`."""
    name = normalize_heading(heading).removeprefix(".")
    key = rules.names.find(name) or _keys_by_heading(rules).get(name)
    if key and (key == name or not rules.definitions[key].hidden):
        return key
    return name if "." in name and rules.names.tagged(name) else None


@lru_cache(maxsize=8)
def _keys_by_heading(rules: Rules) -> dict[str, str]:
    """Each key and label that means just one value, such as `con_mod` and `max_hp`."""
    meanings = defaultdict(set)
    for key, each in rules.definitions.items():
        owner = rules.definitions.get(each.stat)
        if not (each.hidden or (owner and owner.typed == key)):
            for name in _possible_headings(each):
                meanings[normalize_heading(name)].add(key)
    found = {name: keys.pop() for name, keys in meanings.items() if len(keys) == 1}
    for key, each in rules.definitions.items():
        if (most := f"{key}.max") in rules.definitions and not each.hidden:
            for name in _possible_headings(each):
                for word, meant in (("max", most), ("maximum", most), ("current", key)):
                    found.setdefault(normalize_heading(f"{word} {name}"), meant)
                    found.setdefault(normalize_heading(f"{name} {word}"), meant)
    return found


def _possible_headings(definition: Definition) -> tuple[str, ...]:
    return definition.key.replace(".", "_"), definition.label, definition.short
