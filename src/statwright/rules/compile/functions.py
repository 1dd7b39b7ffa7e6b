"""The functions that only make sense inside a ruleset: tables, lists, dice ranges and text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from statwright import dice
from statwright.errors import ExpressionError, LimitError, RefusedError
from statwright.language import types
from statwright.language.operators import FUNCTIONS
from statwright.language.resolved import Apply
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Chain, Dice, Label, Node, Number, Unary, Value, walk
from statwright.language.types import Type
from statwright.language.values import computed, fold, show_signed, show_value
from statwright.rules.load.mistakes import AlreadyReportedError
from statwright.rules.load.reader import LONGEST_TEXT
from statwright.rules.model.names import LookupTable


def lookup(name: str, table: LookupTable, arguments: Sequence[Node], column: int) -> Apply:
    if not table.cells:
        raise AlreadyReportedError
    wanted = len(next(iter(table.cells)))
    if len(arguments) != wanted:
        example = f"{name}({', '.join(['…'] * wanted)})"
        values = "one value" if wanted == 1 else f"{wanted} values"
        raise ExpressionError(f"The table '{name}' is looked up by {values}: {example}.", column)

    def cell(*row: Value) -> Value:
        key = tuple(fold(str(each)) for each in row)
        if key not in table.cells:
            raise RefusedError(f"The table '{name}' has no row for {', '.join(key)}.")
        return table.cells[key]

    return Apply(name, cell, lambda *_: table.type, tuple(arguments), column=column)


def label_of(pick: Node, labels: Mapping[str, str]) -> Apply:
    return Apply("label", labels.__getitem__, lambda _: types.TEXT, (pick,), column=pick.column)


def over_list(function: str, arguments: Sequence[Node], column: int) -> Apply:
    """`sum`, `count`, `min` or `max` where the items are only known at run time."""

    def apply(*given: Any) -> Any:
        items = [item for each in given for item in (each if isinstance(each, tuple) else [each])]
        if function in ("sum", "count"):
            return computed(sum(items if function == "sum" else map(bool, items)))
        # Like the total of an empty list, since every list starts empty.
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


def _text(*pieces: Value) -> str:
    text = ""
    for piece in pieces:
        text += show_value(piece)
        if len(text) > LONGEST_TEXT:
            raise LimitError(f"A text that is worked out has at most {LONGEST_TEXT:,} characters.")
    return text


def _dice_bound(side: int, name: str) -> Callable[[str], Number]:
    @lru_cache(maxsize=1024)
    def bound(expression: str) -> Number:
        found = dice.bounds(expression)[side]
        if found is None or found.denominator != 1:
            raise RefusedError(f"'{expression}' has no {name} whole-number roll.")
        return computed(found)

    return bound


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
            term = show(node) if isinstance(node, Dice) else f"({show(node)})"
            yield ("+" if sign > 0 else "-") + term


@lru_cache(maxsize=1024)
def _added_to(usual: str, written: str) -> str:
    return _text(usual, written) if written.startswith(("+", "-")) else written


def _takes(name: str, wanted: Type, gives: Type, count: int = 1) -> Callable[..., Type]:
    def typing(*given: Type) -> Type:
        if len(given) != count or not all(map(wanted.accepts, given)):
            values = "one value, which is" if count == 1 else f"{count} values, which are"
            raise ExpressionError(f"{name}(…) takes {values} {wanted}.")
        return gives

    return typing


# Each name's function, and its result's type given its arguments'.
BUILT_IN: dict[str, tuple[Callable[..., Any], Callable[..., Type]]] = {
    "text": (_text, lambda *_: types.TEXT),
    "signed": (show_signed, _takes("signed", types.NUMBER, types.TEXT)),
    "lowest": (_dice_bound(0, "lowest"), _takes("lowest", types.DICE, types.WHOLE)),
    "highest": (_dice_bound(1, "highest"), _takes("highest", types.DICE, types.WHOLE)),
    "dice_only": (_dice_only, _takes("dice_only", types.DICE, types.DICE)),
    "added_to": (_added_to, _takes("added_to", types.DICE, types.DICE, 2)),
}
