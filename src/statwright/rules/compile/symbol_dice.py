"""Dice whose faces hold symbols."""

from typing import Any

from statwright.errors import InputError
from statwright.language.values import fold
from statwright.rules.compile.formulas.calls import RESERVED
from statwright.rules.load.spec import DieSpec
from statwright.rules.model.names import Names
from statwright.rules.model.symbols import FIRST_FACE


def add_die(name: str, spec: DieSpec, names: Names) -> None:
    if name in RESERVED or name in names.tables:
        raise InputError(f"{name}(…) is a function or a table already. Give the die another name.")
    if not spec.faces:
        raise InputError("A die needs 'faces', such as [{}, { success = 1 }, \"threat\"].")
    symbols = names.symbols
    ids: dict[object, int] = {}
    for face in map(_symbols_on, spec.faces):
        key = frozenset(face.items())
        ids[key] = ids.get(key) or FIRST_FACE + len(symbols.faces)
        symbols.faces[ids[key]] = face
        symbols.dice[name] = (*symbols.dice.get(name, ()), ids[key])


def _symbols_on(face: Any) -> dict[str, int]:
    counts = {face: 1} if face and isinstance(face, str) else face or {}
    if not isinstance(counts, dict) or not all(
        type(n) is int and 0 < n < 100 for n in counts.values()
    ):
        raise InputError("A face is a symbol's name, or a table of how many it has of each.")
    return {fold(symbol): count for symbol, count in counts.items()}
