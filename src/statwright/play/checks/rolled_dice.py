"""One side's dice once they have fallen, and what a result keeps of them."""

from msgspec import Struct, structs

from statwright import dice
from statwright.language.syntax.tree import Items
from statwright.play.checks.check_dice import CheckDice, DiceTotals, with_named_rolls
from statwright.play.checks.faces import faces_of, for_display, without_names
from statwright.play.checks.judge import CheckSide
from statwright.play.checks.result import CheckResult, Replay
from statwright.rules.model.symbols import SymbolDice


class RolledDice(Struct, frozen=True):
    side: CheckSide
    symbols: SymbolDice
    replay: Replay | None
    # With all of its dice known.
    side_dice: CheckDice
    read: DiceTotals
    roll: dice.Roll | None
    extra: dice.Roll | None

    def fill_in_result(self, result: CheckResult) -> None:
        """Give the result its dice, and what it takes to follow it up."""
        roll, names = self.roll, list(self.side.check.rolls)
        result.roll = roll and for_display(roll)
        result.extra = self.extra and for_display(without_names(self.extra))
        if roll and names:
            # Against an opponent, a grade may read the other side's dice.
            marked = None if result.opponent else self._roll_marked_for_grade(result.grade_key)
            result.faces = faces_of(marked or roll, names, self.symbols)
        if self.replay:
            drawn = self.side_dice.faces_in(roll) if roll else {}
            rolled, extra = self.read[:2]
            result.replay = structs.replace(self.replay, rolled=rolled, extra=extra, drawn=drawn)

    def _roll_marked_for_grade(self, grade: str) -> dice.Roll | None:
        """The same dice, marked too where they made the grade, as two sixes may."""
        own, earned = self.side_dice, self.side.check.grades.get(grade)
        read = [tree for name, tree in own.readings if earned and name in earned.when.locals_read]
        return dice.roll(with_named_rolls(own.rolls, Items((own.total, *read)))) if read else None
