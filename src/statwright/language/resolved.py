"""Nodes that appear once a formula's names have been resolved against a ruleset.

In a resolved tree a `Name` is the full key of a value on the sheet.
"""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from statwright.language.syntax.tree import Name, Node, walk
from statwright.language.types import Type

# `all` is every effect; `paid` is what list entries cost; `net` is the one less the other.
Source: TypeAlias = Literal[
    "all", "lasting", "passing", "penalties", "lasting_penalties", "paid", "net"
]


class Stored(Node, frozen=True):
    """An input as it is stored, before any effect."""

    key: str
    type: Type


class Adjustment(Node, frozen=True):
    """The total of the effects or purchases that bear on a value."""

    key: str
    source: Source
    type: Type


class Local(Node, frozen=True):
    """A parameter, or a `let`."""

    name: str


class Field(Node, frozen=True):
    """A field of the list entry that the enclosing `Each` has reached."""

    name: str
    type: Type


class Part(Node, frozen=True):
    """`attribute.mod`, where a parameter picks the attribute. `keys` has each pick's value."""

    selector: Node
    part: str
    keys: dict[str, str]


class Given(Node, frozen=True):
    """Whether something optional is there."""

    operand: Node


class Each(Node, frozen=True):
    """The body, worked out for every entry of a list."""

    list: str
    body: Node


class Apply(Node, frozen=True):
    """A pure function of the engine's, such as a look-up in a table.

    `typing` gives the result's type from the arguments', or raises `ExpressionError`.
    """

    name: str
    function: Callable[..., Any]
    typing: Callable[..., Type]
    arguments: tuple[Node, ...]


class Ask(Node, frozen=True):
    """The exact `chance` of a check, or whether a roll of it `passes`."""

    question: str
    check: str
    keywords: tuple[tuple[str, Node], ...]


ON_THE_SHEET = (Name, Part, Stored, Adjustment, Each, Field)


def slot(source: Source, key: str) -> str:
    """Where a frame keeps the total that an `Adjustment` reads."""
    return f"{source}:{key}"


def totals_of(*, lasting: bool) -> tuple[Source, ...]:
    """The totals that an effect counts towards."""
    return "all", "net", "lasting" if lasting else "passing"


def penalty_totals_of(*, lasting: bool) -> tuple[Source, ...]:
    """The further totals that it counts towards if it is negative."""
    return ("penalties", "lasting_penalties") if lasting else ("penalties",)


def keys_read(node: Node) -> list[str]:
    """Every sheet value that the formula may read, in order of first mention."""
    keys: list[str] = []
    for each in walk(node):
        if type(each) is Name:
            keys.append(each.key)
        elif type(each) is Part:
            keys.extend(each.keys.values())
    return list(dict.fromkeys(keys))


def keys_stored(*nodes: Node | None) -> set[str]:
    """Every input that the formulas may read as it is stored."""
    return {each.key for node in nodes if node for each in walk(node) if type(each) is Stored}
