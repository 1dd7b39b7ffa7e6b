"""Dice that, over repeated runs, fall in every way that they can."""

from collections.abc import Callable, Iterator, Sequence, Set
from fractions import Fraction
from typing import Any, TypeVar

from statwright import dice, limits
from statwright.character.dice_source import DiceSource, RollableCheck
from statwright.character.state import State
from statwright.language.budget import WorkBudget
from statwright.language.syntax.tree import Node

_T = TypeVar("_T")
_Options = Sequence[tuple[Any, Fraction]]
_TOO_MANY = "That can go in too many ways to work out its odds."
# Memory follows the size of the sheets, so each so many of their values count as one run more.
_VALUES_PER_RUN = 250


class DiceEnumerator(DiceSource):
    """A dice source that, over repeated runs, gives every outcome once."""

    def __init__(self, speaker: State | None = None, work: dice.OddsBudget | None = None) -> None:
        super().__init__(speaker=speaker)
        self.reset_budgets()
        self._work = work or dice.OddsBudget()
        self._totals: dict[Node, _Options] = {}
        # The choices of the present run: the options of each, and which is taken.
        self._options: list[_Options] = []
        self._taken: list[int] = []
        self._depth = 0

    def reset_budgets(self) -> None:
        """Start the budgets afresh. The odds of each roll stay cached."""
        self._runs = WorkBudget(limits.ACTION_BRANCHES, _TOO_MANY)
        self._terms = WorkBudget(limits.ACTION_ODDS_TERMS, _TOO_MANY)
        self._work = dice.OddsBudget()

    def charge(self, terms: float, values: int) -> None:
        """Charge the budgets for a run that evaluated these terms, on sheets of this size."""
        self._terms.spend(terms)
        self._runs.spend(values // _VALUES_PER_RUN)

    def roll(self, tree: Node) -> dice.Roll:
        if self.table_rolls.left:
            tree = self.table_rolls.put_in(tree)
        return dice.Roll(self._choose(lambda: self._totals_of(tree)), tree, [])

    def check(self, attempt: RollableCheck, parts: Set[str]) -> Any:
        if self.table_rolls.left:
            attempt = attempt.with_table_rolls(self.table_rolls)
        return self._choose(lambda: attempt.outcomes(parts, self._work))

    def each(self, run: Callable[[], _T]) -> Iterator[tuple[Fraction, _T]]:
        """What `run` gives, and with what chance, for each way that its dice can fall."""
        self._options, self._taken = [], []
        options, taken = self._options, self._taken
        while True:
            self._runs.spend(1)
            self._depth = 0
            self._amounts.clear()
            result, chance = run(), Fraction(1)
            for each, index in zip(options, taken, strict=True):
                chance *= each[index][1]
            yield chance, result
            while taken and taken[-1] == len(options[-1]) - 1:
                del options[-1], taken[-1]
            if not taken:
                return
            taken[-1] += 1

    def _choose(self, options: Callable[[], _Options]) -> Any:
        if self._depth == len(self._taken):
            self._options.append(options())
            self._taken.append(0)
        self._depth += 1
        return self._options[self._depth - 1][self._taken[self._depth - 1]][0]

    def _totals_of(self, tree: Node) -> _Options:
        if tree not in self._totals:
            odds = dice.odds(tree, work=self._work)
            self._totals[tree] = [
                (n, Fraction(w, odds.denominator)) for n, w in odds.weights.items()
            ]
        return self._totals[tree]
