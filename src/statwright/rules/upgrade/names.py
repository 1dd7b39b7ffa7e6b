"""The names that a ruleset declares, and those that a bundled game had at each released format."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from statwright.language.values import fold
from statwright.rules.load.layers import GAMES
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import VALUE_SECTIONS, RawItem, SourceText

# Values, stats, kinds, tags and lists, with their labels and abbreviations.
SHEET = "sheet"
# The parts of stats, and the fields of lists.
PARTS = "parts"
# What a procedure declares for itself, such as a parameter.
LOCALS = "locals"
# Its steps, requirements and follow-ups, which no formula reads.
STEPS = "steps"

# How a game's name starts, once an older overlay has taken its own.
STANDARD = "standard_"


SHEET_SECTIONS = (*VALUE_SECTIONS, "stats", "kinds", "lists")
PROCEDURES = ("actions", "checks", "calculators", "shared")
# The tables inside a procedure that declare names, each with its namespace.
GROUPS = {
    **dict.fromkeys(["params", "let", "gives", "rolls", "parts"], LOCALS),
    **dict.fromkeys(["steps", "require", "follow_ups"], STEPS),
}
# The keys of a list that others go with.
LIST_KEYS = {"check": ("with", "bonus"), "paid_from": ("partial",)}
# Any other section is a namespace of its own. Dice are called as tables are.
_NAMESPACES = dict.fromkeys(SHEET_SECTIONS, SHEET) | {"dice": "tables"}
# These have no names of their own in them.
UNNAMED = ("defaults", "grants", "fight", "conversion", "renamed")


class NameKey(NamedTuple):
    space: str
    word: str


# What every check, entry and stat has had from the start, though no file declares it.
IMPLICIT = {
    *(NameKey(LOCALS, word) for word in ("modifier", "roll", "then", "by", "against", "this")),
    *(NameKey(LOCALS, word) for word in ("success", "automatic", "grade", "total", "margin")),
    *(NameKey(PARTS, word) for word in ("name", "active", "notes", "list", "key", "label")),
}


def namespace(section: str) -> str:
    return _NAMESPACES.get(section, section)


def as_word(label: str) -> str:
    """What a label or an abbreviation answers to."""
    return fold(label).replace(" ", "_").replace("-", "_")


def named_items(table: Table) -> Iterator[tuple[str, str, Table]]:
    """Each named thing with its section and its key, those of options included."""
    for patch in (table, *table.get("options", {}).values()):
        for section, part in patch.items():
            if isinstance(part, dict) and section not in UNNAMED:
                yield from ((section, key, item) for key, item in part.items())


def members(section: str, item: Table) -> set[NameKey]:
    """The names that a stat, a list or a procedure declares inside itself."""
    if section in SHEET_SECTIONS:
        return {NameKey(PARTS, key) for group in VALUE_SECTIONS for key in item.get(group, ())}
    if section not in PROCEDURES:
        return set()
    scopes = [item, *item.get("steps", {}).values()]
    return {NameKey(GROUPS[g], key) for each in scopes for g in GROUPS for key in each.get(g, ())}


def declared(*tables: Table) -> set[NameKey]:
    names: set[NameKey] = set()
    for section, key, item in chain(*map(named_items, tables)):
        names |= members(section, item)
        if section not in SHEET_SECTIONS:
            names.add(NameKey(namespace(section), key))
            continue
        head, *parts = key.split(".")
        names |= {NameKey(SHEET, head), *(NameKey(PARTS, each) for each in parts)}
        names |= {NameKey(f"{key} items", each) for each in item.get("catalogue", ())}
        names |= {NameKey(f"lists with {lead}", key) for lead in LIST_KEYS if lead in item}
        spellings = [*item.get("tags", ()), *item.get("aliases", ())]
        if section not in ("kinds", "lists"):
            spellings += [item.get("label", ""), item.get("short", "")]
        names |= {NameKey(SHEET, as_word(each)) for each in spellings if each}
    return names


def words(part: object, *, keys: bool = True) -> Iterator[str]:
    """Every word that could be a name: in formulas, in links and, if wanted, in keys."""
    match part:
        case RawItem(raw):
            yield from words(raw, keys=keys)
        case SourceText(text) | (str() as text):
            yield from re.findall(r"\w+", fold(text))
        case list():
            for each in part:
                yield from words(each, keys=keys)
        case dict():
            inner = [each for key, each in part.items() if key != "about"]
            yield from words([*part, *inner] if keys else inner, keys=keys)


def released(game_id: str, version: int) -> set[NameKey]:
    """Empty for a game that came after that format."""
    formats = (_released().get(game_id, {}).get(str(n), {}) for n in range(1, version + 1))
    return {NameKey(space, w) for each in formats for space in each for w in each[space].split()}


def settings(game_id: str) -> list[str]:
    """The inputs of format 2 that stand for an older overlay's or tracker's number of that name."""
    listed: str = _released()["settings"].get(game_id, "")
    return listed.split()


def old_defaults(game_id: str) -> Table:
    """For each list, the fields that have since lost their default, with that default."""
    defaults: Table = _released()["defaults"].get(game_id, {})
    return defaults


@cache
def _released() -> Table:
    return tomllib.loads((GAMES / "released.toml").read_text("utf-8"))
