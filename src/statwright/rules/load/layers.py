"""Find the files that make up a ruleset, lowest first."""

import os
import posixpath
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct, json

from statwright import limits
from statwright.errors import InputError, LimitError, did_you_mean
from statwright.language.values import fold
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import Table, read_table
from statwright.rules.load.spec import FORMAT, Place, RulesetSpec
from statwright.rules.load.toml import check_size, parse_toml, read_text

GAMES = Path(__file__).parents[2] / "games"

# A file that was exported carries others, which are parsed again as they are unpacked.
_MOST_UNPACKED = 3 * limits.RULESET_BYTES

# Gives the text of an unbundled ruleset by the name in `extends`, or None.
Finder = Callable[[str], str | None]


class Layer(Struct, frozen=True):
    id: str
    table: Table
    # Whether it comes with Statwright.
    bundled: bool

    @property
    def format(self) -> int:
        version: int = self.table.get("format", FORMAT)
        return version


@cache
def bundled_ids() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in GAMES.glob("*/rules.toml")))


def bundled_text(ruleset_id: str) -> str:
    """A long catalogue is kept in files of its own, which read as the end of the rules."""
    folder = GAMES / ruleset_id
    files = [folder / "rules.toml", *sorted(folder.glob("catalogue/*.toml"))]
    return "\n".join(map(read_text, files))


def upgrade_layer(game_id: str, file: str = "upgrade.toml") -> Layer | None:
    """A patch under which a bundled game reads something of format 2 as it used to."""
    if not (path := GAMES / game_id / file).exists():
        return None
    report = MistakeLog(name := f"{game_id}/{path.name}")
    table = read_table(parse_toml(read_text(path), name), RulesetSpec, name, report)
    report.finish()
    return Layer(game_id, table, bundled=True)


def folder_finder(folder: Path) -> Finder:
    """Finds files in the folder or below it, and nowhere else."""

    def find(name: str) -> str | None:
        if not _is_file(name):
            return None
        # Unlike `Path.resolve` and `Path.is_file`, these take any name and any loop of links.
        path = Path(os.path.realpath(folder / name))
        if not path.is_relative_to(folder.resolve()):
            raise InputError(f"'{name}' is outside this ruleset's folder. Copy it in.")
        return read_text(path) if os.path.isfile(path) else None  # noqa: PTH113

    return find


class LayerStack:
    """A file and all that it extends. `found` has the texts that came from outside it."""

    def __init__(
        self, text: str, name: str, find: Finder, report: MistakeLog, parsed: dict[str, Table]
    ) -> None:
        """`parsed` has the TOML of each unbundled file by name, and gains any that it lacks."""
        self._parsed = parsed
        self.layers: list[Layer] = []
        self.found: dict[str, str] = {}
        self._text, self._find, self._report = text, find, report
        self._seen: set[str] = set()
        self._add(read_text(GAMES / "common.toml"), "common.toml", {}, ())
        self._add(text, name, {}, ())
        if self.found:
            check_size(len(self.as_one_file().encode()), f"{name} with the files that it extends")

    @property
    def size(self) -> int:
        return sum(map(len, self._seen))

    def as_one_file(self) -> str:
        """The top file with everything that it needs inside it, comments and all."""
        top = self.layers[-1]
        parts = [self._text] if "id" in top.table else [f"id = {toml_string(top.id)}\n", self._text]
        for name, text in self.found.items():
            parts.append(f"\n[included.{toml_string(name)}]\ntext = {toml_string(text)}\n")
        return "".join(parts)

    def _add(
        self, text: str, name: str, carried: Mapping[str, str], trail: tuple[str, ...]
    ) -> None:
        self._seen.add(text)
        if self.size > _MOST_UNPACKED:
            message = "With the files that it extends, a ruleset has at most 1 MB."
            raise self._report.stop(Place(key="extends"), message)
        raw = self._parsed.get(name) if self.layers else None
        if raw is None:
            raw = parse_toml(text, name)
            if self.layers and fold(name) not in bundled_ids():
                self._parsed[name] = raw
        if "example" in raw and "format" not in raw:
            raise InputError(f"{name} holds examples, not rules. Run it with 'rules test'.")
        table = read_table(raw, RulesetSpec, name, self._report)
        self._check_format(table, name)
        carried = dict(carried)
        for key, item in table.pop("included", {}).items():
            carried[fold(_relative_name(name, key))] = item.get("text", "")
        if len(table.get("extends", ())) > limits.OVERLAY_DEPTH:
            raise self._too_many(name)
        for parent in table.get("extends", ()):
            try:
                self._extend(parent, name, carried, (*trail, name))
            except (InputError, LimitError) as error:
                # Without its base, most of an overlay would look like a mistake.
                raise self._report.stop(Place(name, "extends"), str(error)) from None
        if len(self.layers) > limits.OVERLAY_DEPTH:
            raise self._too_many(name)
        own_id = fold(table.get("id") or fold(posixpath.basename(name)).removesuffix(".toml"))
        if not own_id or not own_id.isprintable() or "/" in own_id or _is_file(own_id):
            message = 'An id is a plain name that looks unlike a file\'s, such as id = "my-game".'
            self._report.add(Place(name, "id"), message)
        bundled = not self.layers or (own_id in bundled_ids() and text == bundled_text(own_id))
        self.layers.append(Layer(own_id, table, bundled))

    def _extend(
        self, parent: str, child: str, carried: Mapping[str, str], trail: tuple[str, ...]
    ) -> None:
        if len(trail) > limits.OVERLAY_DEPTH:
            raise self._too_many(child)
        name = _relative_name(child, parent)
        if name in trail:
            message = f"These extend each other: {' → '.join([*trail, name])}."
            raise self._report.stop(Place(child, "extends"), message)
        if fold(name) in bundled_ids():
            text = bundled_text(fold(name))
        elif inside := carried.get(fold(name)):
            text = inside
        elif outside := self._find(name):
            text = self.found[name] = outside
        else:
            raise InputError(_not_found(parent))
        if text not in self._seen:
            self._add(text, name, carried, trail)

    def _check_format(self, table: Table, name: str) -> None:
        at = Place(name, "format")
        if table.get("format", 0) > FORMAT:
            message = (
                f"This is format {table['format']}, from a newer Statwright. Upgrade to use it."
            )
            raise self._report.stop(at, message)
        if table.get("format", 0) < 1:
            self._report.add(at, f"A ruleset starts with the line: format = {FORMAT}")

    def _too_many(self, name: str) -> Exception:
        message = f"A ruleset is made of at most {limits.OVERLAY_DEPTH} files."
        return self._report.stop(Place(name, "extends"), message)


def _is_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def _relative_name(file: str, name: str) -> str:
    """What `file` means by this name. A file's name starts from the top file's folder."""
    if not _is_file(name):
        return name
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), name.replace("\\", "/")))


def _not_found(name: str) -> str:
    if _is_file(name):
        advice = "If this one was uploaded, make it one file first with 'rules export'."
        return f"There is no file called '{name}' in this ruleset's folder. {advice}"
    advice = f"{did_you_mean(name, bundled_ids())} A file's name ends in .toml."
    return f"There is no ruleset called '{name}'.{advice}"


def toml_string(text: str) -> str:
    if "\n" in text and "'''" not in text and not text.endswith("'"):
        return f"'''\n{text}'''"
    return json.encode(text).decode()
