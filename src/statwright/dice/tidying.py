"""Leave out of a roll the arithmetic that changes nothing, so that a report reads plainly."""

from contextlib import suppress
from functools import lru_cache

from statwright.dice.bounds import bounds
from statwright.errors import StatwrightError
from statwright.language.nesting import any_depth
from statwright.language.syntax.tree import Call, Chain, Constant, Dice, Node

_IDLE = {("+", 0), ("-", 0), ("*", 1), ("/", 1)}


@lru_cache(maxsize=1024)
def tidied(tree: Node) -> Node:
    """`max(0, 2d6 + 0)` is `2d6`."""
    return _tidied(tree)


@any_depth
def _tidied(node: Node) -> Node:
    match node:
        case Chain(Dice() as first, [("//", Constant(1))]):
            return first
        case Chain(first, rest):
            kept = tuple(
                (sign, _tidied(each))
                for sign, each in rest
                if not (type(each) is Constant and (sign, each.value) in _IDLE)
            )
            return Chain(_tidied(first), kept) if kept else _tidied(first)
        case Call("max", [Constant(int(least)) as floor, rolled]):
            rolled = _tidied(rolled)
            # Dice with no bounds are the roller's to accept or refuse.
            with suppress(StatwrightError):
                if (lowest := bounds(rolled)[0]) is not None and lowest >= least:
                    return rolled
            return Call("max", (floor, rolled))
    return node
