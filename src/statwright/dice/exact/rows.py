"""Works out a formula of small whole numbers for many rows at once, in one walk of its tree.

It takes both sides of every branch, so it gives up wherever something could fail. The compiled
roll then does the work, and reports any fault that can really come up.
"""

from collections.abc import Mapping, Sequence
from operator import pos
from typing import Any

from msgspec import Struct

from statwright.dice.odds_budget import OddsBudget
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.implementations import hand_value
from statwright.language.operators import ARITHMETIC, COMPARISONS, DIVISIONS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Bound, Call, Chain, Compare, Constant, Node
from statwright.language.values import SMALL

# A deeper formula is left to the compiled roll, which looks after the stack.
_MOST_LEVELS = 8


class NotSimpleError(Exception):
    """The formula must be worked out one row at a time."""


class Rows(Struct, gc=False):
    """`columns` has a whole number for each row, and `scope` what is the same in all of them.

    The keys of both are names, or the ids of nodes.
    """

    work: OddsBudget
    size: int
    columns: dict[Any, Sequence[int]]
    scope: Mapping[Any, Any] | None = None

    def values(self, node: Node, level: int = 0) -> Sequence[Any]:
        if type(node) is Constant:
            value = node.value
        elif type(node) is Bound and node.name in self.columns:
            return self.columns[node.name]
        elif id(node) in self.columns:
            return self.columns[id(node)]
        elif self.scope and id(node) in self.scope:
            value = self.scope[id(node)]
        elif self.scope and type(node) is Bound and node.name in self.scope:
            value = hand_value(self.scope[node.name])
        elif level < _MOST_LEVELS:
            return self._calculate(node, level + 1)
        else:
            raise NotSimpleError
        if -SMALL < value < SMALL if type(value) is int else type(value) is str:
            return [value] * self.size
        raise NotSimpleError

    def call(self, call: Call, level: int) -> Sequence[Any]:
        if not (function := FUNCTIONS[call.function]).safe:
            raise NotSimpleError
        return [*map(function.apply, *self._each(call.arguments, level))]

    def _calculate(self, node: Node, level: int) -> Sequence[Any]:
        self.work.spend(20 + 2 * self.size)
        # `pos` makes a truth 1 or 0.
        if type(node) is Compare:
            left, right = self.values(node.left, level), self.values(node.right, level)
            return [*map(pos, map(COMPARISONS[node.operator].apply, left, right))]
        if type(node) is Chain:
            return self._arithmetic(node, level)
        if type(node) is Call:
            return self.call(node, level)
        if type(node) is tree.Items and node.items:
            return [*zip(*self._each(node.items, level), strict=True)]
        if type(node) is tree.If:
            found = self.values(node.otherwise, level)
            for branch in reversed(node.branches):
                rows = zip(*self._each(branch, level), found, strict=True)
                found = [result if holds else other for holds, result, other in rows]
            return found
        match node:
            case tree.Logic(word, operands):
                rows = zip(*self._each(operands, level), strict=True)
                return [*map(pos, map(all if word == "and" else any, rows))]
            case tree.Unary(sign, operand):
                return [-n if sign == "-" else int(not n) for n in self.values(operand, level)]
            case tree.Label(operand):
                return self.values(operand, level)
        raise NotSimpleError

    def _each(self, nodes: Sequence[Node], level: int) -> list[Sequence[Any]]:
        self.work.spend(len(nodes) * (5 + self.size))
        return [self.values(node, level) for node in nodes]

    def _arithmetic(self, chain: Chain, level: int) -> Sequence[int]:
        self.work.spend(len(chain.rest) * (5 + self.size))
        totals = self.values(chain.first, level)
        for sign, operand in chain.rest:
            others = self.values(operand, level)
            if sign in DIVISIONS and (sign == "/" or 0 in others):
                raise NotSimpleError
            totals = [*map(ARITHMETIC[sign].apply, totals, others)]
            if sign == "*" and max(map(abs, totals), default=0) >= SMALL:
                raise NotSimpleError
        return totals
