"""Roll formulas that have a character's values in them."""

import random
from functools import cached_property
from typing import Any

from statwright import dice, limits
from statwright.character.state import State
from statwright.errors import InputError, LimitError
from statwright.language.scalar.compiler import Asker, Formula, Params
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
    Constant,
    Dice,
    If,
    Label,
    Name,
    Node,
    map_children,
    walk,
)
from statwright.language.types import NUMBER


def bind(formula: Formula, state: State, params: Params, ask: Asker | None = None) -> Node:
    """The formula as plain dice and numbers, for the roller or the odds."""

    def value(node: Node) -> Any:
        return formula.part(node)(state.frame, params, ask)

    def bound(node: Node, labelled: bool) -> Node:
        if isinstance(node, Constant):
            return node
        if isinstance(node, Dice):
            return map_children(node, lambda child: bound(child, False))
        if not any(id(each) in formula.random for each in walk(node)):
            known = Constant(value(node))
            return Label(known, node.key) if labelled and isinstance(node, Name) else known
        if id(node) in formula.random:
            return parse(value(node))
        if isinstance(node, If):
            for index, (condition, result) in enumerate(node.branches):
                if not isinstance(decided := bound(condition, False), Constant):
                    rest = If(node.branches[index:], node.otherwise)
                    return map_children(rest, lambda child: bound(child, labelled))
                if decided.value:
                    return bound(result, labelled)
            return bound(node.otherwise, labelled)
        return map_children(node, lambda child: bound(child, labelled))

    return bound(formula.node, True)


class Dealer:
    """The dice for one command, however many characters it reaches."""

    def __init__(self, seed: int | None = None, speaker: State | None = None) -> None:
        """A typed amount reads the `speaker`, if there is one, and otherwise its target."""
        self._seed, self._speaker = seed, speaker
        self._dice_left = limits.COMMAND_DICE
        self._amounts: dict[tuple[str, str], dice.Roll] = {}

    @cached_property
    def rng(self) -> random.Random:
        return random.Random(self._seed)

    @property
    def amounts(self) -> list[tuple[str, dice.Roll]]:
        """Each typed amount that was rolled, with its parameter."""
        return [(name, roll) for (name, _), roll in self._amounts.items()]

    def roll(self, tree: Node) -> dice.Roll:
        roll = dice.roll(tree, rng=self.rng)
        self._dice_left -= sum(len(thrown) for _, thrown, _ in roll.entries)
        if self._dice_left < 0:
            raise LimitError(f"One command rolls at most {limits.COMMAND_DICE:,} dice in all.")
        return roll

    def amount(self, name: str, text: str, target: State) -> tuple[Any, bool]:
        """A typed formula's value, and whether it was rolled. The same dice are rolled once."""
        state = self._speaker or target
        formula = state.program.formula(text, NUMBER, rolls=True, asks=False)
        if not formula.random:
            return formula(state.frame), False
        tree = bind(formula, state, {})
        key = (name, show(tree))
        if key not in self._amounts:
            self._amounts[key] = self.roll(tree)
        return self._amounts[key].total, True


class NoDice(Dealer):
    """For an exact answer, which a rolled amount would spoil."""

    def roll(self, tree: Node) -> dice.Roll:
        raise InputError(f"Give a number here, not dice such as {show(tree)}.")
