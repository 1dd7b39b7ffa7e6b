"""Formulas that address a list's entries by name. Letter case does not count in a name."""

from functools import partial
from typing import Any

from statwright.errors import ExpressionError
from statwright.language import types
from statwright.language.resolved import Apply, Each, Field, Given
from statwright.language.syntax.tree import Compare, If, Node
from statwright.language.types import Type
from statwright.language.values import fold

_NAME = Field("name", types.TEXT)
BLANKS = {"whole": 0, "number": 0, "flag": False, "text": "", "dice": "0", "list": ()}


def entry_key(name: str) -> str:
    """The form in which a formula's `long_sword` meets a player's "Long Sword"."""
    return fold(name.replace("_", " "))


def names_in(owner: str) -> Node:
    return Each(owner, _NAME)


def joined_names(owner: str, column: int) -> Node:
    return Apply("names", ", ".join, lambda _: types.TEXT, (names_in(owner),), column=column)


def includes(names: Node, name: Node, column: int) -> Node:
    def typing(_names: Type, wanted: Type) -> Type:
        if wanted.kind != "text":
            raise ExpressionError("An entry's name is text, as in has(gear, 'Rope').")
        return types.FLAG

    return Apply("has", _includes, typing, (names, name), column=column)


def _includes(names: tuple[str, ...], name: str) -> bool:
    return entry_key(name) in map(entry_key, names)


def field_of(written: str, owner: str, entry: str | Node, body: Node, column: int) -> Node:
    """The body for the entry of that name. For one who lacks it: 0, false or empty text."""
    blank, fixed = [], entry if isinstance(entry, str) else ""

    def typing(_names: Type, values: Type, *_: Type) -> Type:
        assert values.item
        blank.append(BLANKS[values.item.kind])
        return values.item

    def look_up(names: tuple[str, ...], values: tuple[Any, ...], sought: str = fixed) -> Any:
        wanted = entry_key(sought)
        found = (
            each for name, each in zip(names, values, strict=True) if entry_key(name) == wanted
        )
        value = next(found, None)
        return blank[0] if value is None else value

    if type(body) is Field:
        # Another entry may have left an optional field out.
        body = If(
            ((Given(body), body),), Apply("", lambda: None, partial(_same_type, body.type), ())
        )
    arguments = (names_in(owner), Each(owner, body), *([entry] if isinstance(entry, Node) else []))
    return Apply(written, look_up, typing, arguments, column=column)


def ignoring_case(comparison: Compare) -> Node:
    left, right = (
        Apply("", _folded, _same_type, (side,), column=side.column)
        for side in (comparison.left, comparison.right)
    )
    return Compare(comparison.operator, left, right, column=comparison.column)


def _folded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_folded, value))
    return fold(value) if isinstance(value, str) else value


def _same_type(given: Type) -> Type:
    return given
