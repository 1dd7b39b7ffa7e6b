"""The compiled form of a value on the sheet, and the order in which values are worked out."""

from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter

from statwright.language import types
from statwright.language.resolved import Adjustment
from statwright.language.scalar.compiler import Formula, SheetValue
from statwright.language.syntax.tree import Chain, Node
from statwright.language.types import Type
from statwright.rules.compile.notation import Notation
from statwright.rules.load.spec import (
    Place,
)
from statwright.rules.model.inputs import Input

IMMUNE = "They are immune."


class Definition(SheetValue, kw_only=True):
    """One value on the sheet."""

    short: str
    # Its formula as the ruleset wrote it.
    source: str = ""
    at: Place = Place()
    about: str = ""
    # What a condition means for the character.
    text: str = ""
    # That text, where it has {formulas} in it.
    told: Formula | None = None
    # While this holds, no effect can switch the condition on.
    unless: Formula | None = None
    reason: str = ""
    stat: str = ""
    part_label: str = ""
    unit: str = ""
    hidden: bool = False
    # Whether the sheet shows it even if the layout does not mention it.
    listed: bool = False
    signed: bool = False
    # How it is stored, if it is: an input, or whether a lasting condition has been set off.
    input: Input | None = None
    # The input that a bare number typed for this value sets.
    typed: str = ""
    # The input that moves when this value is set, and in which direction.
    adjusts: tuple[str, int] | None = None
    notations: tuple[Notation, ...] = ()
    shown: Formula | None = None
    shown_when: Formula | None = None
    written: Formula | None = None
    takes_effects: bool = False
    # Whether effects are simply added at the end, rather than placed by a formula.
    adds_effects: bool = False
    effect_rule: Formula | None = None

    @property
    def is_effect(self) -> bool:
        """Whether it is the amount of a formula effect, which has no name but the effect's."""
        return self.role == "effect"

    @property
    def switchable(self) -> bool:
        """Whether it is a condition that an effect can switch on."""
        return self.role == "condition" and not self.input

    @property
    def typed_key(self) -> str:
        """The key that holds its bare number: its `typed` input, or else itself."""
        return self.typed or self.key

    @property
    def is_typed(self) -> bool:
        """Whether its bare name sets an input. Any other value is derived."""
        return bool(self.moved_key or self.notations)

    @property
    def is_settable(self) -> bool:
        """Whether play can make it a given amount, by moving one input."""
        return bool(self.input or self.adjusts)

    @property
    def moved_key(self) -> str:
        """The input that a bare value typed for it moves, if there is one."""
        return self.key if self.input else self.typed or (self.adjusts[0] if self.adjusts else "")


def dependency_order(
    graph: Mapping[str, list[str]], on_loop: Callable[[list[str]], None]
) -> list[str]:
    """The keys, each after those that it reads. Members of loops are reported and left out."""
    remaining = dict(graph)
    while True:
        try:
            return [key for key in TopologicalSorter(remaining).static_order() if key in remaining]
        except CycleError as error:
            loop = error.args[1][::-1]
            on_loop(loop)
            for key in loop:
                remaining.pop(key, None)


def with_effects(node: Node, key: str, result: Type) -> Node:
    total = Adjustment(key, "net", types.WHOLE if result.kind == "whole" else types.NUMBER)
    return Chain(node, (("+", total),))
