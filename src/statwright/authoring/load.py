"""The ways to load a game."""

import os
from collections.abc import Callable
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TypeVar

from msgspec import json

from statwright.authoring.snapshot import snapshot
from statwright.errors import UnknownNameError
from statwright.facade.character import Game
from statwright.language.values import fold
from statwright.rules.load.layers import Finder, bundled_ids, bundled_text, folder_finder
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import Place
from statwright.rules.load.toml import Table, parse_toml, read_text
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset

_Made = TypeVar("_Made")


def ruleset(source: str | PathLike[str], find: Finder | None = None) -> Game:
    """A bundled game by its id, or a ruleset file by its path.

    A file's options are validated as they are chosen.
    """
    if isinstance(source, str) and fold(source) in bundled_ids():
        return bundled(fold(source))
    path = Path(source)
    # Unlike `Path.is_file`, this takes a name of any length.
    if not (is_file_name(source) or os.path.isfile(path)):  # noqa: PTH113
        raise UnknownNameError.among("game", str(source), bundled_ids())
    beside = folder_finder(path.parent)
    return from_text(
        read_text(path), path.name, lambda n: beside(n) or (find(n) if find else None), lazy=True
    )


def is_file_name(source: str | PathLike[str]) -> bool:
    return not isinstance(source, str) or source.lower().endswith(".toml") or "/" in source


@cache
def bundled(ruleset_id: str) -> Game:
    """The tests validate each of these, so start-up need not."""
    load = partial(_load_unvalidated, _BundledRuleset, ruleset_id=ruleset_id, parsed={})
    return Game(snapshot(ruleset_id, lambda: load(bundled_text(ruleset_id))))


def stored(text: str, ruleset_id: str, parsed: str = "", name: str = "") -> Game:
    """A ruleset that was validated when it was stored, with what `parse_to_store` gave for it.

    `name` is what its campaign calls it.
    """
    tables = json.decode(parsed or "{}")
    named = {fold(name) for table in tables.values() for name in _parents(table)}
    tables |= {key: _parsed_game(key) for key in named.intersection(bundled_ids())}
    written = _load_unvalidated(Ruleset, text, ruleset_id, tables)
    written.name = name or written.name
    return Game(written)


def _parents(table: Table) -> list[str]:
    extends = table.get("extends", [])
    return [extends] if isinstance(extends, str) else extends


def _parsed_game(ruleset_id: str) -> Table:
    """For an overlay to be laid over. Parsing it would take longer than the rest of a command."""
    return snapshot(f"{ruleset_id}.toml", lambda: parse_toml(bundled_text(ruleset_id), ruleset_id))


def parse_to_store(text: str, ruleset_id: str) -> str:
    """Its TOML as JSON, which reads a hundred times faster. This proves that it opens alone."""
    parsed: Table = {}
    _load_unvalidated(Ruleset, text, ruleset_id, parsed)
    return json.encode(parsed).decode()


def from_text(text: str, file: str, find: Finder | None = None, *, lazy: bool = False) -> Game:
    """Validate a ruleset, and raise all of its mistakes at once. Without `find` it reads no file.

    With `lazy`, the options of a sound base wait until they are chosen, or for `vet_options`.
    """
    from statwright.authoring.validate import ValidatedRuleset

    report = MistakeLog(file)
    written = ValidatedRuleset(text, file, find or _find_nothing, report)
    if written.id in bundled_ids() and not written.bundled:
        advice = f'Rename the file, or add the line id = "my-{written.id}" at its top.'
        report.add(Place(file, "id"), f"'{written.id}' is a bundled game's id. {advice}")
    if not (lazy and report.clean):
        written.vet_options(report)
    return Game(written)


class _BundledRuleset(Ruleset):
    def _compile_options(self, options: tuple[str, ...]) -> Rules:
        return self._from_snapshot(self.id, options, super()._compile_options)

    def _with_upgrades(self, options: tuple[str, ...]) -> Rules | None:
        return self._from_snapshot(f"{self.id}.upgrade", options, super()._with_upgrades)

    def _from_snapshot(
        self, name: str, options: tuple[str, ...], make: Callable[[tuple[str, ...]], _Made]
    ) -> _Made:
        # A snapshot of every combination could fill a disk.
        if len(options) > 1 or not self.options.keys() >= set(options):
            return make(options)
        places = [str(list(self.options).index(each)) for each in options]
        return snapshot(".".join([name, *places]), partial(make, options))


def _load_unvalidated(kind: type[Ruleset], text: str, ruleset_id: str, parsed: Table) -> Ruleset:
    report = MistakeLog(file := f"{ruleset_id}.toml")
    written = kind(text, file, _find_nothing, report, parsed)
    report.finish()
    return written


def _find_nothing(_name: str) -> None:
    return None
