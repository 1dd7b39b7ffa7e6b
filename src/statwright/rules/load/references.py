"""Find, and rename, the names that part of a ruleset refers to, before any of it is compiled."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct, structs

from statwright.language.syntax.patterns import regex
from statwright.language.values import fold
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Shelved, Source

# Values, tags and kinds share one set of names. Anything else is named within its own section.
SHEET = "sheet"
# How the name of a bundled value starts, once an overlay or a tracker has taken its own.
MOVED = "built_in_"

_WORD = regex(
    r"'[^']*'|\"[^\"]*\"|\[[^\]]*\]"
    r"|(?P<ask>\b(?:passes|chance|check)\(\s*)?(?P<name>[^\W\d][\w.]*)(?P<after>\s*(?:\(|=(?!=)))?"
)
_HOLE = regex(r"(?<=\{)[^{}]*(?=\})")
# Keys whose value is words with {formulas} in them.
_TEXTS = ("text", "says", "message", "subtitle", "add", "change", "drop", "track", "use")
# Keys whose value is a name or a list of names, with the section that the names are from.
_LINKS = dict.fromkeys(
    ("adjusts", "affects", "each", "kind", "of", "pool", "scores", "show", "shows", "tags"), SHEET
) | {
    "restore": SHEET,
    "refills": "actions",
    "calculator": "calculators",
    "check": "checks",
    "choices_from": "tables",
    "do": "actions",
    "uses": "shared",
}
# Keys whose table has values of the sheet for its own keys.
_KEYED_BY_VALUE = ("set", "changes", "defaults", "traits")


class Named(Struct, frozen=True):
    section: str
    name: str


class Renamer(NamedTuple):
    """Passes each reference through `rename`."""

    rename: Callable[[Named], str]
    # Parameters, parts and the like, which hide the sheet's names.
    hidden: frozenset[str] = frozenset()
    # Parameters that are another character, as in `foe.armor`.
    characters: frozenset[str] = frozenset()

    def rewrite(self, part: Any, key: str = "") -> Any:
        """A copy of what is written under this key."""
        if isinstance(part, dict):
            name = self._value if key in _KEYED_BY_VALUE else str
            return {name(inner): self.rewrite(each, inner) for inner, each in part.items()}
        if isinstance(part, Shelved):
            return part._replace(rewrite=self._of_item)
        if isinstance(part, list):
            return [self.rewrite(each, key) for each in part]
        if isinstance(part, Source):
            if key in _TEXTS:
                text = _HOLE.sub(lambda hole: self._formula(hole[0]), part.text)
            else:
                text = self._formula(part.text)
            return structs.replace(part, text=text)
        if isinstance(part, str) and key in _LINKS:
            if _LINKS[key] != SHEET:
                return self.rename(Named(_LINKS[key], fold(part)))
            name_alone = part.lstrip("-")
            return part.removesuffix(name_alone) + self._value(name_alone)
        return part

    def _of_item(self, item: Table) -> Table:
        actions = item.get("actions", {}).values()
        characters = self.characters.union(*map(characters_of, actions))
        rewritten: Table = self._replace(characters=characters).rewrite(item)
        return rewritten

    def _formula(self, text: str) -> str:
        return _WORD.sub(self._word, text)

    def _word(self, found: re.Match[str]) -> str:
        ask, name, after = found["ask"] or "", found["name"], found["after"] or ""
        if not name or after.endswith("="):
            return found[0]
        if ask or after:
            return ask + self.rename(Named("checks" if ask else "tables", fold(name))) + after
        return self._value(name)

    def _value(self, dotted: str) -> str:
        parts = fold(dotted).split(".")
        at = 1 if parts[0] in self.characters and parts[1:] else 0
        if at or parts[0] not in self.hidden:
            parts[at] = self.rename(Named(SHEET, parts[at]))
        return dotted if (renamed := ".".join(parts)) == fold(dotted) else renamed


def references(part: Any, key: str = "", hidden: frozenset[str] = frozenset()) -> set[Named]:
    """Whatever it may refer to. A name before a dot and one after another character both count."""
    found: set[Named] = set()

    def note(named: Named) -> str:
        found.add(named)
        return named.name

    Renamer(note, hidden, characters_of(part)).rewrite(part, key)
    return found


def characters_of(procedure: Any) -> frozenset[str]:
    params: Table = procedure.get("params", {}) if isinstance(procedure, dict) else {}
    others = (name for name, each in params.items() if each.get("type") == "character")
    return frozenset(["opponent", *others])
