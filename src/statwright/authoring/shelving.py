"""Pickle a compiled game so that opening it costs little, and each part is read when it is wanted.

Every part is a pickle of its own, and parts that are alike are written once.
"""

import marshal
import pickle
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from io import BytesIO
from mmap import ACCESS_READ, mmap
from types import CellType, CodeType, FunctionType
from typing import IO, Any, NamedTuple

from statwright.language.resolved import Ask
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import walk
from statwright.language.types import Type
from statwright.rules.compile.context import CompileContext
from statwright.rules.load.layers import Layer
from statwright.rules.model.program import Program
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset

_WORD, _SPAN = struct.Struct("<I"), struct.Struct("<II")
# What a ruleset wrote is read only to compile more of it, or to put it in words.
_RULE_TABLES = ("actions", "checks", "effects", "limits", "shared")
_SHEET_TABLES = ("conditions", "inputs", "kinds", "stats", "values")


def dump(thing: object, file: IO[bytes]) -> None:
    """The parts, then where each starts and ends, then how many they are. The whole is the last."""
    writer = _Writer()
    writer.add(thing)
    spans = [b""] * len(writer.parts)
    # Parts of one type lie together, so that a published site compresses them well.
    for number in sorted(range(len(writer.parts)), key=writer.type_names.__getitem__):
        start = file.tell()
        spans[number] = _SPAN.pack(start, start + file.write(writer.parts[number]))
    file.write(b"".join(spans) + _WORD.pack(len(writer.parts)))


def load(file: IO[bytes]) -> Any:
    reader = _Reader(mmap(file.fileno(), 0, access=ACCESS_READ))
    return reader.read(reader.count - 1)


class _Parts(ABC):
    @abstractmethod
    def pickled(self, number: int) -> bytes: ...

    def read(self, number: int) -> Any:
        unpickler = pickle.Unpickler(BytesIO(self.pickled(number)))
        unpickler.persistent_load = lambda _: self  # type: ignore[method-assign]
        return unpickler.load()


class _Reader(_Parts):
    def __init__(self, data: mmap) -> None:
        self._data = data
        (self.count,) = _WORD.unpack(data[-_WORD.size :])
        self._spans_at = len(data) - _WORD.size - self.count * _SPAN.size

    def pickled(self, number: int) -> bytes:
        start, end = _SPAN.unpack_from(self._data, self._spans_at + number * _SPAN.size)
        return self._data[start:end]


class _Shelved:
    """Stands for an object, which is read when one of its attributes is."""

    def __init__(self, parts: _Parts, number: int) -> None:
        self._file, self._number = parts, number

    @cached_property
    def _whole(self) -> Any:
        return self._file.read(self._number)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._file, self._number)


class _Shelf(Mapping[str, Any]):
    """Parts by their keys. A command wants only a few."""

    def __init__(self, parts: _Parts, index: int) -> None:
        self._file, self._index = parts, index
        self._read: dict[str, Any] = {}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbers: dict[str, int] = self._file.read(self._index)
        return numbers

    def __getitem__(self, key: str) -> Any:
        if key not in self._read:
            self._read[key] = self._file.read(self._numbers[key])
        return self._read[key]

    def __contains__(self, key: object) -> bool:
        return key in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __or__(self, other: Mapping[str, Any]) -> dict[str, Any]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, Any]) -> dict[str, Any]:
        return {**other, **self}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shelf, (self._file, self._index)


class _Summary(NamedTuple):
    """What is asked of a formula before it is worked out, and where the rest of it is."""

    text: str
    type: Type | None
    locals_read: frozenset[str]
    rolls: bool
    asks: bool
    tree: int
    function: int


class _ShelvedFormula(Formula):
    """A command works out few of a game's formulas, and needs the trees of fewer."""

    _file: _Parts
    _number: int

    _summary = cached_property(lambda self: self._file.read(self._number))
    _tree = cached_property(lambda self: self._file.read(self._summary.tree))
    _function = cached_property(lambda self: self._file.read(self._summary.function))
    text = cached_property(lambda self: self._summary.text)
    type = cached_property(lambda self: self._summary.type)
    locals_read = cached_property(lambda self: self._summary.locals_read)
    node = cached_property(lambda self: self._tree[0])
    random = cached_property(
        lambda self: frozenset(map(id, self._tree[1] if self._summary.rolls else ()))
    )
    specialized: Any = cached_property(lambda _: {})
    _parts: Any = cached_property(lambda _: {})

    @cached_property
    def asks(self) -> list[Ask]:
        return super().asks if self._summary.asks else []


class _Writer(_Parts):
    """The game that is written goes on being used, and reads its shelves from here."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self.type_names: list[str] = []
        self._numbers: dict[bytes, int] = {}
        self._functions: dict[int, int] = {}

    def pickled(self, number: int) -> bytes:
        return self.parts[number]

    def add(self, part: object) -> int:
        _Pickler(file := BytesIO(), self).dump(part)
        if (pickled := file.getvalue()) not in self._numbers:
            self._numbers[pickled] = len(self.parts)
            self.parts.append(pickled)
            self.type_names.append(type(part).__name__)
        return self._numbers[pickled]

    def shelve(self, parts: Mapping[str, Any]) -> Any:
        return _Shelf(self, self.add({key: self.add(part) for key, part in parts.items()}))

    def shelve_whole(self, part: object) -> Any:
        return _Shelved(self, self.add(part))

    def add_formula(self, formula: Formula) -> int:
        rolled = [each for each in walk(formula.node) if id(each) in formula.random]
        tree = self.add((formula.node, rolled))
        if tree not in self._functions:
            self._functions[tree] = self.add(None if rolled else formula._function)
        known = formula.text, formula.type, formula.locals_read, bool(rolled), bool(formula.asks)
        return self.add(_Summary(*known, tree, self._functions[tree]))

    def shelve_rules(self, rules: Rules) -> None:
        spec = rules.spec
        for key, owner in rules.lists.items():
            items, written = owner.catalogue, spec.lists[key]
            items.compiled_actions = self.shelve({k: items.actions(k) for k in items})
            items.compiled = self.shelve({key: items[key] for key in items})
            written.catalogue = items.raw_items = self.shelve(items.raw_items)
        for written in spec.lists.values():
            for table in ("inputs", "triggers", "values"):
                setattr(written, table, self.shelve(getattr(written, table)))
        rules.effects = self.shelve(rules.effects)
        for table in _RULE_TABLES + _SHEET_TABLES:
            setattr(spec, table, self.shelve(getattr(spec, table)))


class _Pickler(pickle.Pickler):
    """Also takes the functions that have no name to import: closures and compiled formulas."""

    def __init__(self, file: IO[bytes], writer: _Writer) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._writer = writer

    def persistent_id(self, thing: object) -> int | None:
        return 0 if thing is self._writer else None

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Formula):
            return (
                object.__new__,
                (_ShelvedFormula,),
                {"_file": self._writer, "_number": self._writer.add_formula(thing)},
            )
        if type(thing) is Rules:
            self._writer.shelve_rules(thing)
        if isinstance(thing, Ruleset):
            thing._stack = self._writer.shelve_whole(thing._stack)
        if type(thing) is CompileContext:
            thing.declared = self._writer.shelve_whole(thing.declared)
            thing.shared = self._writer.shelve(thing.shared)
        if type(thing) is Layer:
            return Layer, (thing.id, self._writer.shelve(thing.table), thing.bundled)
        if type(thing) is Program:
            # Compiling the sheet is much of what a snapshot saves.
            thing.compute, thing.placements  # noqa: B018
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
