"""Leave out of a roll the arithmetic that changes nothing, so that a report reads plainly."""

from contextlib import suppress
from functools import lru_cache

from statwright.dice.bounds import bounds
from statwright.errors import StatwrightError
from statwright.language.nesting import stack_safe
from statwright.language.syntax.tree import Call, Chain, Constant, Dice, Node

_NO_OPS = {("+", 0), ("-", 0), ("*", 1), ("/", 1)}


@lru_cache(maxsize=1024)
def simplify_roll(tree: Node) -> Node:
    """`max(0, 2d6 + 0)` is `2d6`."""
    return _simplify_node(tree)


@stack_safe
def _simplify_node(node: Node) -> Node:
    match node:
        case Chain(Dice() as first, [("//", Constant(1))]):
            return first
        case Chain(first, rest):
            kept = tuple(
                (sign, _simplify_node(each))
                for sign, each in rest
                if not (type(each) is Constant and (sign, each.value) in _NO_OPS)
            )
            return Chain(_simplify_node(first), kept) if kept else _simplify_node(first)
        case Call("max", [Constant(int(least)) as floor, rolled]):
            rolled = _simplify_node(rolled)
            # If the bounds cannot be found, the roller reports any error.
            with suppress(StatwrightError):
                if (lowest := bounds(rolled)[0]) is not None and lowest >= least:
                    return rolled
            return Call("max", (floor, rolled))
    return node
