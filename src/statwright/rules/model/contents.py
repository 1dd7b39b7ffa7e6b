"""Look through a part of the compiled rules."""

from collections.abc import Container, Iterator, Mapping, Set
from typing import TypeVar

from msgspec import Struct

from statwright.language.resolved import Given, Local, Part
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Node, walk
from statwright.rules.model.inputs import Input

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
    elif isinstance(thing, Mapping | list | tuple):
        for part in thing.values() if isinstance(thing, Mapping) else thing:
            yield from find_instances(part, kind, skip)


def formula_nodes(thing: object, skip: Container[str] = MESSAGE_FIELDS) -> Iterator[Node]:
    """Every node of every formula in it."""
    return (node for formula in find_instances(thing, Formula, skip) for node in walk(formula.node))


def allow_lacking_picks(owner: object, inputs: Mapping[str, Input], asked_for: Set[str]) -> None:
    """Let a pick name a stat that the character lacks, where some formula asks `given(…)` of one.

    It may not if its owner reads it without asking.
    """
    for key, each in inputs.items():
        if each.picks and not each.count and not asked_for.isdisjoint(each.choices):
            nodes = list(formula_nodes(owner, ()))
            asked = [node.operand for node in nodes if type(node) is Given]
            each.may_lack = _reads_pick(asked, key) or not _reads_pick(nodes, key)


def _reads_pick(nodes: list[Node], key: str) -> bool:
    selectors = (node.selector for node in nodes if type(node) is Part)
    return any(type(each) is Local and each.name == key for each in selectors)
