"""The tree that dice and formulas share."""

from collections.abc import Callable, Collection, Iterable, Iterator
from fractions import Fraction
from itertools import chain
from operator import itemgetter
from typing import Any, Final, Literal, TypeAlias

from msgspec import Struct, structs

from statwright.language.nesting import stack_safe

Number: TypeAlias = int | Fraction
Value: TypeAlias = int | Fraction | bool | str | tuple["Value", ...]


# A tree has no cycles, so the host's garbage collector need not scan it.
class Node(Struct, frozen=True, kw_only=True, gc=False):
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


class Where(Node, frozen=True):
    """`body where a = 1d6, b = 2d10`. Each roll is made once, in order, before the body."""

    body: Node
    rolls: tuple[tuple[str, Node], ...]


class Bound(Node, frozen=True):
    """A mention of a roll that an enclosing `Where` names, or of the die that is `this`."""

    name: str


class Selector(Struct, frozen=True, gc=False):
    """The faces that a modifier applies to."""

    operator: Literal["==", "<=", ">="]
    face: Node


class Modifier(Struct, frozen=True, gc=False):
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


_second = itemgetter(1)
THIS: Final = "this"
# A roll on a ruleset's table is a `Where` that names the row by this and the table's name.
ROW_OF: Final = "row:"


def row_rolled(node: Node) -> Node | None:
    """For a roll on a table, the part that chooses the row."""
    match node:
        case Where(rolls=[(name, row)]) if name.startswith(ROW_OF):
            return row
    return None


def mentions_this(node: Node) -> bool:
    pending = [node]
    for each in pending:
        if type(each) is Bound and each.name == THIS:
            return True
        pending += children(each)
    return False


def walk(node: Node) -> Iterator[Node]:
    """The node and everything under it."""
    pending = [node]
    while pending:
        yield (latest := pending.pop())
        pending += reversed(children(latest))


@stack_safe
def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy of the node with each direct child changed."""
    if type(node) is Chain:
        first = change(node.first)
        rest = tuple([(sign, change(operand)) for sign, operand in node.rest])
        return Chain(first, rest, column=node.column)
    if type(node) is Compare:
        return Compare(node.operator, change(node.left), change(node.right), column=node.column)
    if type(node) is Call and not node.keywords:
        return Call(node.function, tuple(map(change, node.arguments)), column=node.column)
    *fields, column = structs.astuple(node)
    return type(node)(*_map_fields(fields, change), column=column)


def _map_fields(items: Iterable[Any], change: Callable[[Node], Node]) -> list[Any]:
    changed: list[Any] = []
    for item in items:
        kind = type(item)
        if kind is tuple:
            changed.append(tuple(_map_fields(item, change)) if item else item)
        elif kind is Modifier or kind is Selector:
            changed.append(kind(*_map_fields(structs.astuple(item), change)))
        else:
            changed.append(change(item) if isinstance(item, Node) else item)
    return changed


def bind_names(node: Node, names: Collection[str]) -> Node:
    """Makes those names mentions of rolls. One that an inner `where` names is that already."""

    def bind(node: Node) -> Node:
        if type(node) is Name:
            return Bound(node.key, column=node.column) if node.key in names else node
        if type(node) is Constant or type(node) is Bound:
            return node
        if type(node) is Dice and {*map(type, parameters(node))} == {Constant}:
            return node
        return map_children(node, bind)

    return bind(node) if names else node


def parameters(dice: Dice) -> list[Node]:
    """The count, the sides and what each modifier takes, in the order written."""
    found = [dice.count] if type(dice.sides) is tuple else [dice.count, dice.sides]
    for modifier in dice.modifiers:
        if taken := modifier.selector.face if modifier.selector else modifier.amount:
            found.append(taken)
    return found  # type: ignore[return-value]


def unlabelled(node: Node) -> Node:
    while type(node) is Label:
        node = node.operand
    return node


def as_branches(node: If | Logic) -> tuple[Iterable[tuple[Node, Node]], Node, bool]:
    """The branches, the result if none is taken, and the truth value that takes a branch."""
    if isinstance(node, If):
        return node.branches, node.otherwise, True
    taken_on = node.operator == "or"
    result = Constant(int(taken_on))
    return [(each, result) for each in node.operands], Constant(int(not taken_on)), taken_on


def counts_successes(dice: Dice) -> bool:
    return bool(dice.modifiers) and dice.modifiers[-1].kind == "cs"


def children(node: Node) -> list[Node]:
    # Looking through a node's fields takes five times as long, so the commonest are spared it.
    if type(node) is Constant or type(node) is Name or type(node) is Bound:
        return []
    if type(node) is Chain:
        return [node.first, *map(_second, node.rest)]
    if type(node) is Compare:
        return [node.left, node.right]
    if type(node) is Call and not node.keywords:
        return [*node.arguments]
    if type(node) is Dice:
        return parameters(node)
    if type(node) is Items:
        return [*node.items]
    if type(node) is If:
        return [*chain(*node.branches), node.otherwise]
    return _collect_nodes(structs.astuple(node), [])


def _collect_nodes(items: tuple[Any, ...], found: list[Node]) -> list[Node]:
    for item in items:
        if isinstance(item, Node):
            found.append(item)
        elif type(item) is tuple:
            _collect_nodes(item, found)
    return found
