"""Keep a bundled game ready to run, as Python keeps a module's bytecode.

Snapshots lie in the package's own `__pycache__`, so whoever can alter one could already alter the
code. Only bundled games get one: nothing that a user supplies is ever pickled or unpickled.
"""

import marshal
import os
import pickle
import sys
import zlib
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import IO, Any, TypeVar

from statwright.language.scalar.compiler import Formula
from statwright.rules.load.layers import GAMES, Layer
from statwright.rules.model.contents import MESSAGE_FIELDS, find_instances
from statwright.rules.model.program import Program
from statwright.rules.model.reserved import ATTACK
from statwright.rules.rules import Rules

FOLDER = GAMES / "__pycache__"

# All that goes into a compiled game. A change to any of it outdates every snapshot.
_SOURCES = ("authoring", "dice", "games", "language", "rules")
_Kept = TypeVar("_Kept")


def _checksums(folder: str | Path) -> Iterator[tuple[str, object]]:
    """Data goes by its content. Code goes by size and time, as the bytecode that runs does."""
    for each in os.scandir(folder):
        if each.name.endswith(".py"):
            yield each.name, (each.stat().st_size, each.stat().st_mtime_ns)
        elif each.is_file():
            yield each.name, zlib.crc32(Path(each).read_bytes())
        elif each.name != "__pycache__" and (folder != GAMES.parent or each.name in _SOURCES):
            yield from _checksums(each.path)


# Taken on import, so that a process which outlives an upgrade cannot pass off old code as new.
STAMP = set(_checksums(GAMES.parent))


def snapshot(name: str, make: Callable[[], _Kept]) -> _Kept:
    """What `make` gives, from an earlier process if it can be."""
    path = _path(name)
    # Whatever is wrong with a snapshot, the cure is to make it again.
    with suppress(Exception), path.open("rb") as file:
        if pickle.load(file) == STAMP:
            kept: _Kept = pickle.load(file)
            return kept
    made = make()
    if not sys.dont_write_bytecode:
        with suppress(OSError, pickle.PicklingError):
            _write(path, made)
    return made


def _path(name: str) -> Path:
    return FOLDER / f"{name}.{sys.implementation.cache_tag}.pickle"


def _write(path: Path, made: object) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}-{id(made)}")
    try:
        with draft.open("wb") as file:
            pickle.dump(STAMP, file)
            _Pickler(file).dump(made)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class _Shelf(UserDict[str, Any]):
    """Parts of a game, each unpickled when it is first wanted. A command wants only a few."""

    def __getitem__(self, key: str) -> Any:
        if type(part := self.data[key]) is bytes:
            part = self.data[key] = pickle.loads(zlib.decompress(part))
        return part


class _Pickler(pickle.Pickler):
    """Also takes the functions that have no name to import: closures and compiled formulas."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)

    def _shelve(self, parts: Mapping[str, Any]) -> Any:
        shelf = _Shelf()
        for key, part in parts.items():
            _Pickler(file := BytesIO()).dump(part)
            shelf.data[key] = zlib.compress(file.getvalue())
        return shelf

    def _prepare(self, rules: Rules) -> None:
        """Compile what most commands work out, and shelve what few of them read."""
        spec, quick = rules.spec, [a for k, a in rules.actions.items() if a.quick or k == ATTACK]
        often: list[object] = [quick, rules.checks, rules.limits, rules.layout, rules.fight]
        for owner in rules.lists.values():
            often += [owner.values, [owner.catalogue[key].grants for key in owner.catalogue]]
        for formula in find_instances(often, Formula, MESSAGE_FIELDS):
            formula.compile()
        for key, owner in rules.lists.items():
            items = owner.catalogue
            # A sheet shows the charges of an action. A command takes at most one of the others.
            charged = [each for each in items if items[each].has_charges({})]
            items.compiled_actions = self._shelve({each: items.actions(each) for each in charged})
            items.compiled = self._shelve(items.compiled)
            spec.lists[key].catalogue = items.raw_items = self._shelve(items.raw_items)
        rules.effects, spec.effects = self._shelve(rules.effects), self._shelve(spec.effects)
        spec.actions, spec.shared = self._shelve(spec.actions), self._shelve(spec.shared)

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is Rules:
            self._prepare(thing)
        if type(thing) is Program:
            # Compiling the sheet is much of what a snapshot saves.
            thing.compute, thing.placements  # noqa: B018
        if type(thing) is Layer:
            return Layer, (thing.id, self._shelve(thing.table), thing.bundled)
        if type(thing) is CodeType:
            return marshal.loads, (marshal.dumps(thing),)
        if type(thing) is not FunctionType:
            return NotImplemented
        module = thing.__globals__.get("__name__")
        if module and "<" not in thing.__qualname__:
            return NotImplemented
        held = [cell.cell_contents for cell in thing.__closure__ or ()]
        defaults = thing.__defaults__, thing.__kwdefaults__
        return _function, (thing.__code__, module or thing.__globals__, held, *defaults)


def _function(
    code: CodeType, home: str | dict[str, Any], held: list[Any], defaults: Any, keywords: Any
) -> FunctionType:
    names = _module_globals(home) if isinstance(home, str) else home
    made = FunctionType(code, names, None, defaults, tuple(map(CellType, held)))
    made.__kwdefaults__ = keywords
    return made


@cache
def _module_globals(module: str) -> dict[str, Any]:
    return vars(import_module(module))
