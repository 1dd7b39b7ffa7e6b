"""Look through a part of the compiled rules."""

from collections.abc import Container, Iterator
from typing import TypeVar

from msgspec import Struct

from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Node, walk

_Found = TypeVar("_Found")
# Fields whose formulas only make messages.
MESSAGE_FIELDS = ("says", "message")


def find_instances(
    thing: object, kind: type[_Found], skip: Container[str] = ()
) -> Iterator[_Found]:
    """Everything of that kind inside it, at any depth, except in the fields to `skip`."""
    if isinstance(thing, kind):
        yield thing
    elif isinstance(thing, Struct):
        for field in thing.__struct_fields__:
            if field not in skip:
                yield from find_instances(getattr(thing, field), kind, skip)
    elif isinstance(thing, dict | list | tuple):
        for part in thing.values() if isinstance(thing, dict) else thing:
            yield from find_instances(part, kind, skip)


def formula_nodes(thing: object, skip: Container[str] = MESSAGE_FIELDS) -> Iterator[Node]:
    """Every node of every formula in it."""
    return (node for formula in find_instances(thing, Formula, skip) for node in walk(formula.node))
