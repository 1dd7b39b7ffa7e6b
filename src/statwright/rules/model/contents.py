"""Look through a part of the compiled rules."""

from collections.abc import Container, Iterator
from typing import TypeVar

from msgspec import Struct

from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Node, walk

_Found = TypeVar("_Found")
# Fields whose formulas are only spoken.
SPOKEN = ("says", "message")


def found_in(thing: object, kind: type[_Found], but: Container[str] = ()) -> Iterator[_Found]:
    """Everything of that kind inside it, at any depth, `but` for what is in those fields."""
    if isinstance(thing, kind):
        yield thing
    elif isinstance(thing, Struct):
        for field in thing.__struct_fields__:
            if field not in but:
                yield from found_in(getattr(thing, field), kind, but)
    elif isinstance(thing, dict | list | tuple):
        for part in thing.values() if isinstance(thing, dict) else thing:
            yield from found_in(part, kind, but)


def nodes_of(thing: object, but: Container[str] = SPOKEN) -> Iterator[Node]:
    """Every node of every formula in it."""
    return (node for formula in found_in(thing, Formula, but) for node in walk(formula.node))
