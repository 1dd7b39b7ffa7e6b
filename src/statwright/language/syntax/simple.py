"""The commonest forms, each read by a match or two. The parser would give the same trees."""

from collections.abc import Container
from typing import Any

from statwright.language.operators import COMPARISONS
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.scanner import KEYWORDS
from statwright.language.syntax.tree import (
    THIS,
    Bound,
    Chain,
    Compare,
    Constant,
    Dice,
    Modifier,
    Node,
    Selector,
)

_PLAIN_TERM = regex(
    r"([0-9]{0,9})d([0-9]{1,9})(?:(?:(kh|kl|dh|dl)|(ro|rr|cs(?=[<>=0-9]*\Z))([<>]=)?)([0-9]{1,9}))?"
    r"(?![^ ,)+*/-])"
)
_ADDED = regex(r" ?([-+*]) ?(?:([0-9]{1,9})(?![^ <>]))?")
_TARGET = regex(r" ?([<>]=?) ?([0-9]{1,9})\Z")
_WORD = regex(r"[a-ce-z][a-z_]*")
_FORMULA = regex(r"this ?([<>=!]=|//|[-+*/%<>]) ?([0-9]{1,9})(?=[,)])")


def parse_simple_roll(text: str) -> Node | None:
    """A whole text such as `4d6kh3`, `1d8 + 2d6` or `1d20 + 5 >= 15`. Its types always fit."""
    if not (term := parse_simple_dice(text, 0)):
        return None
    roll: Node
    roll, end = term
    if end < len(text) and (added := _ADDED.match(text, end)):
        operand: Node
        if added[2]:
            operand, end = Constant(int(added[2]), column=added.start(2) + 1), added.end()
        elif term := parse_simple_dice(text, added.end()):
            operand, end = term
        else:
            return None
        roll = Chain(roll, ((added[1], operand),), column=1)
    if end == len(text):
        return roll
    if not (target := _TARGET.match(text, end)):
        return None
    return Compare(target[1], roll, Constant(int(target[2]), column=target.start(2) + 1), column=1)


def parse_simple_arguments(
    text: str, start: int, rolls: Container[str], takes_formula: bool
) -> tuple[tuple[Node, ...], int] | None:
    """Such as `3d6)` or `p, this >= 7)`, where `p` is one of the `rolls`, and where they end."""
    first: Node
    if (word := _WORD.match(text, start)) and word[0] in rolls and word[0] not in KEYWORDS:
        first, end = Bound(word[0], column=start + 1), word.end()
    elif term := parse_simple_dice(text, start):
        first, end = term
    else:
        return None
    if text.startswith(")", end):
        return (first,), end + 1
    formula = takes_formula and text.startswith(", ", end) and parse_simple_formula(text, end + 2)
    return ((first, formula[0]), formula[1] + 1) if formula and text[formula[1]] == ")" else None


def parse_simple_formula(text: str, start: int) -> tuple[Node, int] | None:
    """An argument such as `this >= 7`, and where it ends."""
    if not (found := _FORMULA.match(text, start)):
        return None
    (sign, digits), column = found.groups(), start + 1
    die, number = Bound(THIS, column=column), Constant(int(digits), column=found.start(2) + 1)
    if sign in COMPARISONS:
        return Compare(sign, die, number, column=column), found.end()
    return Chain(die, ((sign, number),), column=column), found.end()


def parse_simple_dice(text: str, start: int) -> tuple[Dice, int] | None:
    """A term such as `4d6kh3`, and where it ends."""
    if not (found := _PLAIN_TERM.match(text, start)):
        return None
    count, sides, keep, selects, sign, number = found.groups()
    modifiers: tuple[Modifier, ...] = ()
    if number:
        amount, column = Constant(int(number), column=found.start(6) + 1), found.end(2) + 1
        selector = Selector(sign or "==", amount) if selects else None  # type: ignore[arg-type]
        kind: Any = keep or selects
        modifiers = (Modifier(kind, None if selects else amount, selector, column),)
    faces, column = Constant(int(sides), column=found.start(2) + 1), start + 1
    dice = Dice(Constant(int(count or 1), column=column), faces, modifiers, column=column)
    return dice, found.end()
