"""How a bundled game differs from what it was at format 1."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias

from statwright.language.values import fold
from statwright.rules.load.layers import GAMES, bundled_text
from statwright.rules.load.mistakes import Report
from statwright.rules.load.overlay import inherit
from statwright.rules.load.reader import Table, read_table
from statwright.rules.load.references import SHEET, Named, Renamer, characters_of, references
from statwright.rules.load.spec import RulesetSpec, Source
from statwright.rules.load.toml import parse_toml, read_text

# A section and a name in it, such as ("actions", "damage"), and perhaps keys inside that.
Path: TypeAlias = tuple[str, ...]

VALUE_SECTIONS = ("inputs", "values", "conditions", "stats")
SHEET_SECTIONS = (*VALUE_SECTIONS, "kinds")
# The tables inside a stat, a list or a procedure that declare names for its formulas.
SCOPES = ("inputs", "values", "conditions", "params", "let", "gives")


class GameChanges:
    def __init__(self, then: Table, now: Table) -> None:
        self.then, self.now = then, now
        self._whole_then, self._whole_now = (inherit(each, Report("")) for each in (then, now))
        paths = {path for path, _ in [*items(then), *items(now)]}
        self.changed = {
            path
            for path in paths
            if find(self._whole_then, path) != find(self._whole_now, path)
            or find(then, path) != find(now, path)
        }
        self.later = {path for path in self.changed if find(then, path) is None}
        self.later_names = declared(now) - declared(then)
        # Keys that an overlay may have changed or removed, and that are no longer there.
        self.withdrawn = set(keys(then)) - set(keys(now))

    def later_members(self, path: Path) -> set[str]:
        """The parts, fields, parameters and steps that an older item has gained."""
        groups = (*SCOPES, "steps", "require", "grades", "notation")
        now, then = (members(find(t, path), groups) for t in (self._whole_now, self._whole_then))
        return now - then

    def later_answers(self, path: Path) -> set[Named]:
        """The labels and abbreviations that an older item has gained."""
        return answers(path, find(self.now, path) or {}) - answers(path, find(self.then, path))

    def older_readers(self, named: Named) -> set[Path]:
        """The older items that have come to depend on a later name, at any remove."""
        reached, readers, pending = {named}, set(), self.changed - _only_shown(self.changed)
        while found := {path for path in pending if self._references(path) & reached}:
            pending -= found
            readers |= found - self.later
            reached |= {name_of(path) for path in found & self.later}
        return readers

    def renamed(self, table: Table, new_names: Mapping[Named, str]) -> Table:
        """The table with these later names changed, wherever they are declared or used."""

        def rename(named: Named) -> str:
            return new_names.get(named, named.name)

        result: Table = {k: {} if isinstance(part, dict) else part for k, part in table.items()}
        for path, item in items(table):
            whole = find(self._whole_now, path)
            # A shared part's characters are also those of the items' actions that use it.
            owners = table.get("shared", {}).values() if path[0] == "lists" else [whole]
            characters = frozenset[str]().union(*map(characters_of, owners))
            renamer = Renamer(rename, frozenset(members(whole, SCOPES)), characters)
            [(key, rewritten)] = renamer.rewrite({path[-1]: item}, path[0]).items()
            if (named := name_of(path)) in new_names:
                key = new_names[named] + path[-1].removeprefix(named.name)
            (result[path[0]] if path[1:] else result)[key] = rewritten
        return result

    def _references(self, path: Path) -> set[Named]:
        whole = find(self._whole_now, path)
        return references(whole, path[-1], frozenset(members(whole, SCOPES)))


@cache
def changes_to(game_id: str) -> GameChanges:
    def read(text: str) -> Table:
        # Under one name, so that a part that has not changed is equal in both.
        return read_table(parse_toml(text, game_id), RulesetSpec, game_id, Report(game_id))

    then = read_text(GAMES / game_id / "format-1.toml")
    return GameChanges(read(then), read(bundled_text(game_id)))


def items(table: Table) -> Iterator[tuple[Path, Any]]:
    """Each named thing in each section, and each formula at the top, such as the subtitle."""
    for section, part in table.items():
        if isinstance(part, dict):
            yield from (((section, name), item) for name, item in part.items())
        elif isinstance(part, Source):
            yield (section,), part


def find(table: Table, path: Path) -> Any:
    part: Any = table
    for key in path:
        part = part.get(key) if isinstance(part, dict) else None
    return part


def keys(table: Table, path: Path = ()) -> Iterator[Path]:
    """Every key that is written, at any depth."""
    for key, part in table.items():
        yield (*path, key)
        if isinstance(part, dict):
            yield from keys(part, (*path, key))


def members(item: Any, groups: Iterable[str]) -> set[str]:
    return {name for group in groups for name in find(item, (group,)) or ()}


def name_of(path: Path) -> Named:
    section, name = path[0], path[-1]
    if section in SHEET_SECTIONS:
        return Named(SHEET, name.partition(".")[0])
    return Named(section, name)


def answers(path: Path, item: Any) -> set[Named]:
    """Its own name, and for a value whatever else may be typed for it."""
    if path[0] not in VALUE_SECTIONS:
        return {name_of(path)}
    others = [item.get("label", ""), item.get("short", ""), *item.get("aliases", ())]
    spelled = (fold(each).replace(" ", "_").replace("-", "_") for each in others if each)
    return {name_of(path), *(Named(SHEET, each) for each in spelled)}


def declared(table: Table) -> set[Named]:
    found: set[Named] = set()
    for path, item in items(table):
        found |= answers(path, item)
        if path[0] in SHEET_SECTIONS:
            found |= {Named(SHEET, fold(tag)) for tag in item.get("tags", ())}
    return found


def _only_shown(paths: set[Path]) -> set[Path]:
    return {path for path in paths if path[0] in ("layout", "rulings")}
