"""Make a bundled game give way to the format 1 overlays and saved trackers that came before it.

A later name that one of those has taken is replaced, or else moved aside. A change to the game that
cannot live with them is held back: that part is as it was at format 1, or left out if it is newer.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from statwright.language.values import fold
from statwright.rules.load.game_changes import (
    SCOPES,
    VALUE_SECTIONS,
    GameChanges,
    Path,
    answers,
    changes_to,
    declared,
    find,
    items,
    keys,
    name_of,
)
from statwright.rules.load.layers import Layer
from statwright.rules.load.mistakes import Report
from statwright.rules.load.reader import Table
from statwright.rules.load.references import MOVED, SHEET, Named, references
from statwright.rules.load.spec import Place
from statwright.rules.model.inputs import title

# Only formulas use these names, so they can move without the rest of the game losing anything.
_MOVABLE = (SHEET, "shared", "tables")
# The members of these reach formulas that are written elsewhere.
_FAR_REACHING = ("kinds", "stats", "shared")
_MOST_RETREATS = 12


class Claims:
    """The names that format 1 overlays declare, and those of a character's trackers."""

    def __init__(self, layers: Sequence[Layer], trackers: Mapping[str, bool]) -> None:
        """`trackers` says of each whether it is a pool."""
        own = [each.table for each in layers[1:] if each.table.get("format") == 1]
        self.patches = [*own, *(o for table in own for o in table.get("options", {}).values())]
        self.trackers = trackers
        self.names = {Named(SHEET, key) for key in trackers}
        # Those of parts, fields, parameters and steps too.
        self._words = set(trackers)
        self.written: set[str] = set()
        self.removed = {fold(key) for patch in self.patches for key in patch.get("remove", ())}
        for patch in self.patches:
            self.written |= {".".join(path) for path in keys(patch)}
            self.names |= declared(patch)
            on_sheet = [*patch.get("lists", ()), *patch.get("renamed", ())]
            self.names |= {Named(SHEET, name.partition(".")[0]) for name in on_sheet}
            self._words |= {word for path in keys(patch) for word in path[-1].split(".")}

    def __bool__(self) -> bool:
        return bool(self.patches or self.trackers)

    def words_near(self, path: Path) -> set[str]:
        """The names of their own that the overlays use where this item's members are in sight."""
        parts = [each if path[0] in _FAR_REACHING else find(each, path) for each in self.patches]
        used: set[str] = set()
        for part in (each for each in parts if isinstance(each, dict)):
            used |= {named.name for named in references(part) if named.section == SHEET}
            used |= {word for inner in keys(part) for word in inner[-1].split(".")}
        return used & self._words


class Yielding:
    """One bundled game under those claims. Each `retreat` gives up more of what is new in it."""

    def __init__(self, game_id: str, claims: Claims) -> None:
        self._game, self._claims = changes_to(game_id), claims
        self._moved: set[Named] = set()
        # Later inputs that an overlay replaces, so that the later rules read its number.
        self._replaced: set[Path] = set()
        # Those that take their number from a tracker, likewise.
        self.tracked: set[str] = set()
        self._held = set(_clashing_items(self._game, claims))
        self._retreats = 0
        for path, item in items(self._game.now):
            standing = path in self._game.later and ".".join(path) not in claims.removed
            if standing and answers(path, item) & claims.names:
                self._give_up(path, item)
        tags = self._game.later_names - {name_of(path) for path in self._game.later}
        self._moved |= {each for each in tags & claims.names if each.section == SHEET}

    @property
    def held_back(self) -> list[str]:
        """The changes that are held back, other than those whose own name was taken."""
        held = self._game.changed if self._retreats >= _MOST_RETREATS else self._held
        return sorted({".".join(path) for path in held} - self._claims.written)

    @property
    def has_gaps(self) -> bool:
        """Whether something is gone that the rest of what is new may read."""
        return bool(self._held or self._replaced)

    @property
    def table(self) -> Table:
        table = self._game.now
        if self._retreats >= _MOST_RETREATS:
            return self._game.then
        for path in self._held | self._replaced:
            table = _with(table, path, find(self._game.then, path))
        for name in self.tracked:
            table = _with(table, ("inputs", name, "listed"), False)
        return self._moved_aside(table) if self._moved else table

    def retreat(self, mistakes: Report) -> bool:
        """Give up what these mistakes were found in, or else everything. False if none is left."""
        if self._retreats >= _MOST_RETREATS:
            return False
        self._retreats += 1
        blamed = {p for p in self._game.changed if mistakes.blames(Place(key=".".join(p)))}
        if self._replaced:
            self._moved |= set(map(name_of, self._replaced))
            self._replaced = set()
        elif blamed - self._held:
            self._held |= blamed
        else:
            self._retreats = _MOST_RETREATS
        return True

    def _give_up(self, path: Path, item: Any) -> None:
        named = name_of(path)
        if named.section not in _MOVABLE:
            self._held |= {path} | self._game.older_readers(named)
        elif not _is_a_setting(path, item) or self._game.older_readers(named):
            self._moved.add(named)
        elif named.name not in self._claims.trackers:
            self._replaced.add(path)
        elif type(item.get("default")) is int and not self._claims.trackers[named.name]:
            self.tracked.add(named.name)
        else:
            self._moved.add(named)

    def _moved_aside(self, table: Table) -> Table:
        for path, item in items(table):
            if path[0] in VALUE_SECTIONS and name_of(path) in self._moved:
                label = f"{item.get('label') or title(path[1])} (built in)"
                rest = {key: part for key, part in item.items() if key not in ("short", "aliases")}
                table = _with(table, path, rest | {"label": label})
        return self._game.renamed(table, {each: MOVED + each.name for each in self._moved})


def _is_a_setting(path: Path, item: Any) -> bool:
    """Whether it is an input that players type, and that play leaves alone."""
    return path[0] == "inputs" and not (item.get("play") or item.get("temporary"))


def _clashing_items(game: GameChanges, claims: Claims) -> Iterator[Path]:
    """The older items whose changes would merge with, or undercut, what an overlay did to them."""
    touched = claims.written | claims.removed
    yield from (path[:2] for path in game.withdrawn if ".".join(path) in touched)
    for path in game.changed - game.later:
        clashes = game.later_members(path) & claims.words_near(path)
        if clashes and path[0] == "lists":
            # A list's other new fields are still of use.
            inner = ((*path, group, name) for group in SCOPES for name in clashes)
            yield from (each for each in inner if find(game.now, each))
        elif clashes or game.later_answers(path) & claims.names:
            yield path


def _with(table: Table, path: Path, part: Any) -> Table:
    """A copy with this part at the path, or with nothing there if it is None."""
    key, inner = path[0], path[1:]
    if inner:
        if part is None and key not in table:
            return table
        part = _with(table.get(key, {}), inner, part)
    return {k: v for k, v in table.items() if k != key} if part is None else table | {key: part}
