"""Where a command's dice come from."""

import random
from collections.abc import Iterator, Set
from contextlib import AbstractContextManager, contextmanager, nullcontext
from fractions import Fraction
from typing import Any, Protocol

from statwright import dice, limits
from statwright.character.state import State
from statwright.character.tape import Tape
from statwright.dice.table_rolls import TableRolls
from statwright.errors import InputError
from statwright.language.budget import WorkBudget
from statwright.language.scalar.compiler import Formula, Frame
from statwright.language.specialize import bind
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
    Node,
)
from statwright.language.types import NUMBER

_TOO_MANY = f"One command rolls at most {limits.COMMAND_DICE:,} dice in all."
_NONE_TYPED = TableRolls()


class RollableCheck(Protocol):
    def roll(self, dice_source: "DiceSource") -> Any: ...

    def outcomes(self, parts: Set[str], work: dice.OddsBudget) -> list[tuple[Any, Fraction]]: ...

    def with_table_rolls(self, typed: TableRolls) -> "RollableCheck": ...


class DiceSource:
    """The dice for one command, however many characters it reaches."""

    def __init__(
        self, seed: int | None = None, speaker: State | None = None, tape: Tape | None = None
    ) -> None:
        """A typed amount reads the `speaker`, if there is one, and otherwise its target."""
        self.rng = None if seed is None else random.Random(seed)
        self.tape, self.speaker, self._is_typed = tape, speaker, True
        self._dice = WorkBudget(limits.COMMAND_DICE, _TOO_MANY)
        self._amounts: dict[tuple[str, Node], dice.Roll] = {}
        # The keys that typed amounts have read from their target, when there is no speaker.
        self.target_keys_read: list[str] = []
        self.table_rolls = _NONE_TYPED
        self._owner: object = "typed"

    @property
    def amounts(self) -> list[tuple[str, dice.Roll]]:
        """Each typed amount that was rolled, with its parameter."""
        return [(name, roll) for (name, _), roll in self._amounts.items()]

    def roll(self, tree: Node) -> dice.Roll:
        if self.table_rolls.left:
            tree = self.table_rolls.put_in(tree, self.tape.purpose if self.tape else "")
        roll = dice.roll(tree, rng=self.rng, tape=self.tape.faces if self.tape else None)
        self._dice.spend(sum([len(entry[1]) for entry in roll.entries]))
        return roll

    def set_purpose(self, *purpose: object) -> None:
        """Say what the next dice are for, so that they can be found again on the tape."""
        if self.tape:
            self.tape.set_purpose(*purpose)

    def for_opponent(self) -> AbstractContextManager[None]:
        return self.tape.for_opponent() if self.tape else nullcontext()

    def use_table_rolls(self, text: str) -> None:
        """The next dice that are wanted fall as they were typed."""
        self.table_rolls = TableRolls(text, self.tape.typed_purposes() if self.tape else None)

    @contextmanager
    def without_table_rolls(self) -> Iterator[None]:
        """What was typed for the action is kept for what comes after this block."""
        later, self.table_rolls = self.table_rolls, _NONE_TYPED
        try:
            yield
        finally:
            self.table_rolls = later

    def check(self, attempt: RollableCheck, parts: Set[str]) -> Any:
        """A check's result, of which only these parts will be read."""
        return attempt.roll(self)

    @contextmanager
    def stored_amounts(self, owner: object = "") -> Iterator[None]:
        """Treat amounts in this block as stored: each is rolled afresh, and reads its target."""
        kept = self._amounts, self.speaker, self._is_typed, self._owner
        self._amounts, self.speaker, self._is_typed, self._owner = {}, None, False, owner
        try:
            yield
        finally:
            self._amounts, self.speaker, self._is_typed, self._owner = kept

    def bind_typed_dice(self, text: str, target: State) -> str:
        """Typed dice with the values that they name written in."""
        return show(bind(*self._formula(text, target), {}))

    def _formula(self, text: str, target: State) -> tuple[Formula, Frame]:
        state = self.speaker or target
        parse(text, self._is_typed)
        formula = state.program.formula(text, NUMBER, rolls=True, asks=False)
        if not self.speaker:
            self.target_keys_read += formula.keys_read
        return formula, state.frame

    def evaluate_amount(self, name: str, text: str, target: State) -> tuple[Any, bool]:
        """A typed formula's value, and whether it was rolled. The same dice are rolled once."""
        formula, frame = self._formula(text, target)
        if not formula.random:
            return formula(frame), False
        tree = bind(formula, frame, {})
        key = (name, tree)
        if key not in self._amounts:
            self.set_purpose(self._owner, name)
            self._amounts[key] = self.roll(tree)
        return self._amounts[key].total, True


class NoDice(DiceSource):
    """For an exact answer, which a rolled amount would spoil."""

    def roll(self, tree: Node) -> dice.Roll:
        raise InputError(f"Give a number here, not dice such as {show(tree)}.")
