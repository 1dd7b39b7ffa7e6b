"""Dice that were rolled at the table, put in the place of the dice that an action would roll."""

import re
from collections import deque

from statwright.dice.bounds import bounds
from statwright.dice.roller import roll
from statwright.errors import ExpressionError, InputError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.specialize import prune_branches
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
    Call,
    Constant,
    Dice,
    If,
    Label,
    Logic,
    Node,
    Where,
    map_children,
    row_rolled,
    walk,
)

# The parameter that takes them.
ROLLED = "rolled"
_ONE_ROLL = re.compile(r"-?[0-9]{1,9}(\+-?[0-9]{1,9})*|\?")


class TableRolls:
    """`28, 6+2+3, ?` is a total, the faces of three dice, and a roll that is left to chance."""

    def __init__(self, text: str = "", used_for: list[str] | None = None) -> None:
        """`used_for` has the purpose of each that was used before, and gains those used now."""
        typed = text and re.sub(r"\s*\+\s*", "+", text).replace(",", " ").split()
        # By their places in the text: those not yet used, and those that the present roll may use.
        self.left, self._open = dict(enumerate(typed)), deque[int]()
        self._used_for, self._purpose = [] if used_for is None else used_for, ""
        for each in typed:
            if not _ONE_ROLL.fullmatch(each):
                advice = "Give each roll as a total, as faces such as 6+2+3, or as ? to roll it."
                raise InputError(f"'{each}' is not a roll. {advice}", key=ROLLED)

    def put_in(self, tree: Node, purpose: str = "") -> Node:
        """The tree with its next dice as they were typed, which uses those up.

        In a step that is taken again, each stays with the roll that it was typed for.
        """
        known = len(self._used_for)
        self._open = deque(k for k in self.left if k >= known or self._used_for[k] == purpose)
        self._purpose = purpose
        try:
            return self._substitute(tree, in_pool=False)
        except ExpressionError as error:
            raise InputError(error.reason, key=ROLLED) from None

    def _take(self) -> str:
        if (place := self._open.popleft()) == len(self._used_for):
            self._used_for.append(self._purpose)
        return self.left.pop(place)

    @stack_safe
    def _substitute(self, node: Node, in_pool: bool) -> Node:
        if not self._open or (type(node) is Call and node.function == "showing"):
            return node
        if isinstance(node, If | Logic) and not in_pool:
            # A branch that is not taken must not use up a roll.
            taken = prune_branches(node, lambda test: roll(self._substitute(test, in_pool)).total)
            return self._substitute(taken, in_pool)
        if type(node) is Where and (row := row_rolled(node)):
            return self._substitute_row(node, self._substitute(row, False))
        if type(node) is Where:
            rolls = tuple((name, self._substitute(each, True)) for name, each in node.rolls)
            return Where(self._substitute(node.body, True), rolls)
        inside = in_pool or (type(node) is Call and FUNCTIONS[node.function].reads_dice)
        node = map_children(node, lambda child: self._substitute(child, inside))
        if type(node) is not Dice or not self._open or bounds(node.count) == (0, 0):
            return node
        typed = self._take()
        return node if typed == "?" else _substitute_term(node, typed, in_pool)

    def _substitute_row(self, table: Where, row: Node) -> Node:
        """Only the row that a table's dice choose may use up rolls."""
        name, body = table.rolls[0][0], table.body
        if self._open and any(type(each) is Dice for each in walk(row)):
            raise InputError("Give the roll on the table too, to give those after it.", key=ROLLED)
        if self._open and type(body) is If:
            body = prune_branches(body, lambda test: roll(Where(test, ((name, row),))).total)
        return Where(self._substitute(body, False), ((name, row),))


def _substitute_term(term: Dice, typed: str, in_pool: bool) -> Node:
    total, *more = numbers = list(map(int, typed.split("+")))
    if more or in_pool:
        faces = Call("showing", (term, *map(Constant, numbers)))
        try:
            total = roll(faces).total
        except ExpressionError as error:
            reason = f"{show(term)} cannot be {typed}. {error.reason}"
            raise InputError(reason + " Join faces with +." * (not more), key=ROLLED) from None
        if in_pool:
            return faces
    low, high = bounds(term)
    if (low is not None and total < low) or (high is not None and total > high):
        raise InputError(f"{show(term)} cannot roll {total}.", key=ROLLED)
    return Label(Constant(total), show(map_children(term, _unlabelled)))


def _unlabelled(node: Node) -> Node:
    """A label cannot hold another, as `(3 [1d4])d6` would."""
    return next(each for each in walk(node) if type(each) is not Label)
