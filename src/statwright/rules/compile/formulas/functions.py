"""The functions that only make sense inside a ruleset: lists, dice ranges and text."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from statwright import dice
from statwright.errors import ExpressionError, RefusedError
from statwright.language import types
from statwright.language.functions import FUNCTIONS, Function, implementations
from statwright.language.functions.signature import check_argument_count, result_type
from statwright.language.resolved import Apply
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Dice,
    Label,
    Node,
    Number,
    Unary,
    walk,
)
from statwright.language.types import Type
from statwright.language.values import computed
from statwright.rules.compile.formulas import phrases


def label_of(pick: Node, labels: Mapping[str, str]) -> Apply:
    return Apply("label", labels.__getitem__, lambda _: types.TEXT, (pick,), column=pick.column)


def aggregate_at_run_time(function: str, arguments: Sequence[Node], column: int) -> Apply:
    """`sum`, `count`, `min` or `max` where the items are only known at run time."""

    def apply(*given: Any) -> Any:
        items = [item for each in given for item in (each if isinstance(each, tuple) else [each])]
        if function == "count":
            return FUNCTIONS[function].apply(items, bool)
        # The highest or lowest of an empty list is 0 too, since every list starts empty.
        return FUNCTIONS[function].apply(items or [0])

    def typing(*given: Type) -> Type:
        items = [each.item or each for each in given]
        if function == "count":
            return types.WHOLE
        found = types.common_type(types.WHOLE if item == types.FLAG else item for item in items)
        if found is None or not found.numeric:
            raise ExpressionError(f"{function}(…) works on numbers.")
        return Type(found.kind, types.COMPUTED_BITS)

    return Apply(function, apply, typing, tuple(arguments), column=column)


@lru_cache(maxsize=1024)
def _dice_bound(side: int, name: str, expression: str) -> Number:
    found = dice.bounds(expression)[side]
    if found is None or found.denominator != 1:
        raise RefusedError(f"'{expression}' has no {name} whole-number roll.")
    return computed(found)


@lru_cache(maxsize=1024)
def _dice_only(expression: str) -> str:
    """The terms that roll, in a fixed order, so that two results can be compared."""
    terms = sorted(_rolled_terms(parse(expression), 1))
    return "".join(terms).removeprefix("+") or "0"


def _rolled_terms(node: Node, sign: int) -> Iterator[str]:
    match node:
        case Label():
            yield from _rolled_terms(node.operand, sign)
        case Unary(operator="-"):
            yield from _rolled_terms(node.operand, -sign)
        case Chain(rest=[("+" | "-", _), *_]):
            for operator, term in [("+", node.first), *node.rest]:
                yield from _rolled_terms(term, sign if operator == "+" else -sign)
        case _ if any(isinstance(each, Dice) for each in walk(node)):
            text = show(node) if isinstance(node, Dice) else f"({show(node)})"
            yield ("+" if sign > 0 else "-") + text


@lru_cache(maxsize=1024)
def _added_to(usual: str, written: str) -> str:
    return implementations.text(usual, written) if written.startswith(("+", "-")) else written


def make_call(name: str, arguments: Sequence[Node], column: int) -> Node:
    """A call of a function. One that deals in text is its own kind of node, like a look-up."""
    function = RULESET_FUNCTIONS[name]
    check_argument_count(name, function, len(arguments), column)
    if name in FUNCTIONS and function.gives not in ("text", "dice"):
        return Call(name, tuple(arguments), column=column)
    return Apply(name, function.apply, partial(_typing, name), tuple(arguments), column=column)


def _typing(name: str, *given: Type) -> Type:
    function = RULESET_FUNCTIONS[name]
    for kind, found in zip(function.wants(len(given)), given, strict=True):
        if kind != "any" and not (wanted := _TYPES.get(kind, types.NUMBER)).accepts(found):
            raise ExpressionError(f"{name}(…) takes {wanted}, not {found}.")
    return result_type(function, given)


_TYPES = {"text": types.TEXT, "dice": types.DICE, "size": types.WHOLE}
# These read notation, which takes the parser and the bounds. Both are built on the main table.
_OF_NOTATION = {
    "lowest": Function(
        partial(_dice_bound, 0, "lowest"), ("dice",), "whole", "the lowest roll of {0}"
    ),
    "highest": Function(
        partial(_dice_bound, 1, "highest"), ("dice",), "whole", "the highest roll of {0}"
    ),
    "dice_only": Function(_dice_only, ("dice",), "dice", "the dice alone of {0}"),
    "added_to": Function(
        _added_to, ("dice", "dice"), "dice", "{1}, added to {0} if it starts with a sign"
    ),
}
_OF_WORDS = {
    "mentions": Function(
        phrases.mentions,
        ("text",) * 3,
        "flag",
        ("{0} names {1}", "{0} names {1}, in a phrase without {2}"),
        fewest=2,
        repeats=True,
    ),
    "unreadable": Function(
        phrases.unreadable,
        ("text",) * 3,
        "text",
        "the first phrase of {0} that is not made of {1} and {2}",
    ),
}
RULESET_FUNCTIONS = ChainMap(FUNCTIONS, _OF_NOTATION, _OF_WORDS)
