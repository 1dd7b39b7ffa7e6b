"""Find the files that make up a ruleset, lowest first."""

import json
import posixpath
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from statwright import limits
from statwright.errors import InputError, hint
from statwright.language.values import fold
from statwright.rules.reader import Table, parse_toml, read_table, read_text
from statwright.rules.report import Report
from statwright.rules.spec import FORMAT, Place, RulesetSpec

GAMES = Path(__file__).parent.parent / "games"

# Gives the text of an unbundled ruleset by the name in `extends`, or None.
Finder = Callable[[str], str | None]


class Layer(NamedTuple):
    id: str
    table: Table


@cache
def bundled_ids() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in GAMES.glob("*/rules.toml")))


def bundled_text(ruleset_id: str) -> str:
    return read_text(GAMES / ruleset_id / "rules.toml")


def files_in(folder: Path) -> Finder:
    """Finds files in the folder or below it, and nowhere else."""

    def find(name: str) -> str | None:
        if not name.lower().endswith(".toml") or "\0" in name:
            return None
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise InputError(f"'{name}' is outside this ruleset's folder. Copy it in.")
        return read_text(path) if path.is_file() else None

    return find


class Stack:
    """A file and all that it extends. `found` has the texts that came from outside it."""

    def __init__(self, text: str, name: str, find: Finder, report: Report) -> None:
        self.layers: list[Layer] = []
        self.found: dict[str, str] = {}
        self._text, self._find, self._report = text, find, report
        self._seen: set[str] = set()
        self._add(read_text(GAMES / "common.toml"), "common.toml", {}, ())
        self._add(text, name, {}, ())

    def as_one_file(self) -> str:
        """The top file with everything that it needs inside it, comments and all."""
        top = self.layers[-1]
        parts = [self._text] if "id" in top.table else [f"id = {_quoted(top.id)}\n", self._text]
        for name, text in self.found.items():
            parts.append(f"\n[included.{_quoted(name)}]\ntext = {_quoted(text)}\n")
        return "".join(parts)

    def _add(
        self, text: str, name: str, carried: Mapping[str, str], trail: tuple[str, ...]
    ) -> None:
        self._seen.add(text)
        table = read_table(parse_toml(text, name), RulesetSpec, name, self._report)
        self._check_format(table, name)
        included = {key: item.get("text", "") for key, item in table.get("included", {}).items()}
        for parent in table.get("extends", ()):
            with self._report.at(Place(name, "extends")):
                self._extend(parent, name, {**carried, **included}, (*trail, name))
        if len(self.layers) > limits.OVERLAY_DEPTH:
            raise self._too_many(name)
        stem = posixpath.basename(name).removesuffix(".toml")
        self.layers.append(Layer(fold(table.get("id") or stem), table))

    def _extend(
        self, parent: str, child: str, carried: Mapping[str, str], trail: tuple[str, ...]
    ) -> None:
        if len(trail) > limits.OVERLAY_DEPTH:
            raise self._too_many(child)
        name = parent
        if parent.lower().endswith(".toml"):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(child), parent))
        if name in trail:
            message = f"These extend each other: {' → '.join([*trail, name])}."
            raise self._report.stop(Place(child, "extends"), message)
        if fold(name) in bundled_ids():
            text = bundled_text(fold(name))
        elif inside := carried.get(fold(name)) or carried.get(fold(parent)):
            text = inside
        elif outside := self._find(name):
            text = self.found[name] = outside
        else:
            message = f"There is no ruleset called '{parent}'.{hint(parent, bundled_ids())}"
            raise self._report.stop(Place(child, "extends"), message)
        if text not in self._seen:
            self._add(text, name, carried, trail)

    def _check_format(self, table: Table, name: str) -> None:
        at = Place(name, "format")
        if table.get("format", 0) > FORMAT:
            message = (
                f"This is format {table['format']}, from a newer Statwright. Upgrade to use it."
            )
            raise self._report.stop(at, message)
        if table.get("format") != FORMAT:
            self._report.add(at, f"A ruleset starts with the line: format = {FORMAT}")

    def _too_many(self, name: str) -> Exception:
        message = f"A ruleset is made of at most {limits.OVERLAY_DEPTH} files."
        return self._report.stop(Place(name, "extends"), message)


def _quoted(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if "\n" in text and "'''" not in text and not text.endswith("'"):
        return f"'''\n{text}'''"
    return json.dumps(text, ensure_ascii=False)
