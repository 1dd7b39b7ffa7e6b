"""Which columns a roster has, and in what order. They depend only on the game and its options."""

from collections.abc import Iterable, Iterator

from statwright.language.values import fold
from statwright.rules.compile.definitions import Definition
from statwright.rules.rules import Rules

# The columns that come before a game's own: the name, the game's id, and its options with commas.
LEADING_COLUMNS = ("name", "ruleset", "options")
# Ends the heading of a workbook's column that is only there to be looked at.
SHEET_SUFFIX = " (sheet)"


def roster_columns(rules: Rules) -> list[Definition]:
    """The scores, then the rest of what the sheet shows, then whatever else can be typed.

    Each is headed by its key. Its cell, for a character without effects, is its `written` formula
    if it has one, else the value of its `typed` key, else its own; and is empty if that is absent.
    """
    definitions = rules.definitions
    scores = [key for key, each in definitions.items() if each.typed or each.written]
    typed = [key for key, each in definitions.items() if each.is_typed]
    states = [key for key in rules.conditions if not definitions[key].stat]
    set_by_scores = {definitions[key].typed for key in scores}
    keys = dict.fromkeys([*scores, *_keys_on_sheet(rules), *states, *typed])
    return [
        definitions[key]
        for key in keys
        if key in definitions and key not in set_by_scores and not definitions[key].hidden
    ]


def heading(key: str) -> str:
    """A game may have a value of its own called `name`, say. Its column is then `.name`."""
    return f".{key}" if key in LEADING_COLUMNS else key


def headings(keys: Iterable[str]) -> list[str]:
    """The header row, for a roster with these keys."""
    return [*LEADING_COLUMNS, *map(heading, keys)]


def _keys_on_sheet(rules: Rules) -> Iterator[str]:
    sections = rules.layout
    for section in sections:
        for key in section.keys:
            yield key
            if section.spec.style == "pools":
                yield f"{key}.max"
    for section in sections:
        yield from (f"{key}.{fold(part)}" for part in section.spec.parts for key in section.keys)
