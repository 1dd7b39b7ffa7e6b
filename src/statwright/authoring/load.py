"""The ways to load a game."""

import os
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path

from statwright.errors import UnknownNameError
from statwright.language.values import fold
from statwright.library.game import Game
from statwright.rules.collection import collector_paused
from statwright.rules.load.layers import Finder, bundled_ids, bundled_text, files_in
from statwright.rules.load.mistakes import Report
from statwright.rules.load.spec import Place
from statwright.rules.load.toml import read_text
from statwright.rules.ruleset import Ruleset


def ruleset(source: str | PathLike[str], find: Finder | None = None) -> Game:
    """A bundled game by its id, or a ruleset file by its path."""
    if isinstance(source, str) and fold(source) in bundled_ids():
        return bundled(fold(source))
    path = Path(source)
    # Unlike `Path.is_file`, this takes a name of any length.
    if not (is_file_name(source) or os.path.isfile(path)):  # noqa: PTH113
        raise UnknownNameError.among("game", str(source), bundled_ids())
    beside = files_in(path.parent)
    return from_text(read_text(path), path.name, lambda n: beside(n) or (find(n) if find else None))


def is_file_name(source: str | PathLike[str]) -> bool:
    return not isinstance(source, str) or source.lower().endswith(".toml") or "/" in source


@cache
def bundled(ruleset_id: str) -> Game:
    """The tests vet each of these, so start-up need not."""
    return _unvetted(bundled_text(ruleset_id), f"{ruleset_id}.toml")


@lru_cache(maxsize=32)
def stored(text: str, ruleset_id: str) -> Game:
    """A ruleset that was vetted when it was stored."""
    return _unvetted(text, f"{ruleset_id}.toml")


@collector_paused()
def from_text(text: str, file: str, find: Finder | None = None) -> Game:
    """Vet a ruleset, and raise all of its mistakes at once. Without `find` it reads no file."""
    from statwright.authoring.validate import vet

    report = Report(file)
    written = Ruleset(text, file, find or _nothing, report)
    written.check_options(report)
    written.check_renames(report)
    vet(written, report)
    if written.id in bundled_ids() and not written.bundled:
        advice = f'Rename the file, or add the line id = "my-{written.id}" at its top.'
        report.add(Place(file, "id"), f"'{written.id}' is a bundled game's id. {advice}")
    report.finish()
    return Game(written)


@collector_paused()
def _unvetted(text: str, file: str) -> Game:
    report = Report(file)
    written = Ruleset(text, file, _nothing, report)
    report.finish()
    return Game(written)


def _nothing(_name: str) -> None:
    return None
