"""The tree that dice and formulas share."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from msgspec import Struct, structs

Number: TypeAlias = int | Fraction
Value: TypeAlias = int | Fraction | bool | str | tuple["Value", ...]


class Node(Struct, frozen=True, kw_only=True):
    column: int = 0


class Constant(Node, frozen=True):
    value: Value


class Name(Node, frozen=True):
    """A dotted name, case-folded and in Unicode's composed form."""

    key: str


class Unary(Node, frozen=True):
    operator: Literal["-", "not"]
    operand: Node


class Chain(Node, frozen=True):
    """Arithmetic of one precedence, left to right. Flat, so that a long sum is not deep."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


class Compare(Node, frozen=True):
    """`== != < <= > >=`, or `in`."""

    operator: str
    left: Node
    right: Node


class Logic(Node, frozen=True):
    operator: Literal["and", "or"]
    operands: tuple[Node, ...]


class If(Node, frozen=True):
    """`if a then b else if c then d else e`, as (condition, result) branches."""

    branches: tuple[tuple[Node, Node], ...]
    otherwise: Node


class Call(Node, frozen=True):
    function: str
    arguments: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...] = ()


class Items(Node, frozen=True):
    """`(a, b, c)`."""

    items: tuple[Node, ...]


class Label(Node, frozen=True):
    """`2d6 [fire]`."""

    operand: Node
    text: str


class Selector(Struct, frozen=True):
    """The faces that a modifier applies to."""

    operator: Literal["==", "<=", ">="]
    face: Node


class Modifier(Struct, frozen=True):
    """One step after the dice. Keep, drop, `min` and `max` have an amount; the rest a selector.

    `!` and `!!` with no selector explode on the highest face.
    """

    kind: Literal["kh", "kl", "dh", "dl", "ro", "rr", "!", "!!", "min", "max", "cs"]
    amount: Node | None = None
    selector: Selector | None = None
    column: int = 0


class Dice(Node, frozen=True):
    """`sides` is how many faces there are from 1 up, or the faces themselves."""

    count: Node
    sides: Node | tuple[int, ...]
    modifiers: tuple[Modifier, ...] = ()


_BRANCHES = (Node, Modifier, Selector)


def walk(node: Node) -> Iterator[Node]:
    """The node and everything under it."""
    pending: list[Any] = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
        if isinstance(item, _BRANCHES):
            pending.extend(reversed(structs.astuple(item)))
        elif type(item) is tuple:
            pending.extend(reversed(item))


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy of the node with each direct child changed."""

    def rebuild(item: Any) -> Any:
        return type(item)(**{name: visit(getattr(item, name)) for name in item.__struct_fields__})

    def visit(item: Any) -> Any:
        if isinstance(item, Node):
            return change(item)
        if type(item) is tuple:
            return tuple([visit(each) for each in item])
        return rebuild(item) if isinstance(item, _BRANCHES) else item

    rebuilt: Node = rebuild(node)
    return rebuilt


def children(node: Node) -> list[Node]:
    found: list[Node] = []

    def collect(child: Node) -> Node:
        found.append(child)
        return child

    map_children(node, collect)
    return found
