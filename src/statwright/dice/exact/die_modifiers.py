"""What the modifiers that treat each die alone do to its odds."""

from collections.abc import Callable, Sequence, Set
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from statwright.dice.exact.distribution import Distribution, merge_cases, sum_weights, transform
from statwright.dice.exact.sums import add
from statwright.dice.odds_budget import OddsBudget, checked_outcome
from statwright.dice.pool import ADJUSTMENTS, FixedModifier, Pool

Join: TypeAlias = Callable[[Distribution, Distribution], Distribution]
_Finish: TypeAlias = Callable[[Distribution], Distribution]


class DieModifiers(Struct, gc=False):
    """Applies modifiers to one kind of die. `fresh` is the odds of a new, unmodified roll.

    With `omit_cutoff`, rolls in which an explosion is cut off are left out of the weights.
    """

    work: OddsBudget
    fresh: Distribution
    depth: int
    omit_cutoff: bool

    def die_total(self, showing: Distribution, steps: Sequence[FixedModifier]) -> Distribution:
        """What one die adds to the total, along with the dice that it explodes into."""
        return self._apply_modifiers(steps, _unchanged, self.add, showing)

    def total_gain(self, steps: Sequence[FixedModifier], worth: _Finish) -> Distribution:
        """The `worth` of a fresh die, and of each that it explodes into, added up."""
        return self._apply_modifiers(steps, worth, self.add, self.fresh)

    def values(self, steps: Sequence[FixedModifier]) -> set[int]:
        """Every value that a die can end with."""
        found: set[int] = set()

        def note(die: Distribution) -> Distribution:
            found.update(die.weights)
            return Distribution({})

        self.total_gain(steps, note)
        return found

    def hand_odds(
        self, showing: Distribution, steps: Sequence[FixedModifier], merge: Join
    ) -> Distribution:
        """One die and the dice that it explodes into, as a sorted tuple."""

        def alone(die: Distribution) -> Distribution:
            return transform(self.work, die, lambda value: (value,))

        return self._apply_modifiers(steps, alone, merge, showing)

    def add(self, left: Distribution, right: Distribution) -> Distribution:
        return add(self.work, left, right)

    def split(self, die: Distribution, step: FixedModifier) -> tuple[Distribution, Distribution]:
        """The case in which the step selects the die, and the case in which it does not."""
        self.work.spend(40 + 3 * len(die.weights))
        return die.split(step.selects)

    def _apply_modifiers(
        self, steps: Sequence[FixedModifier], finish: _Finish, join: Join, showing: Distribution
    ) -> Distribution:
        """`finish` follows the last step, and `join` puts finished dice together."""
        for index, step in enumerate(steps):
            if step.kind in ADJUSTMENTS:
                showing = transform(self.work, showing, step.adjust)
            elif step.kind == "!!":
                showing = self._explode(showing, step, _unchanged, self.add)
            elif step.kind == "!":
                later_steps = partial(self._apply_modifiers, steps[index + 1 :], finish, join)
                return self._explode(showing, step, later_steps, join)
            else:
                showing = self._reroll(showing, step)
        return finish(showing)

    def _reroll(self, showing: Distribution, step: FixedModifier) -> Distribution:
        new = self.fresh
        if step.kind == "rr":
            _, clear = self.split(new, step)
            new = Distribution(clear.weights, clear.mass)
            if showing is self.fresh:
                return new
        low, high = step.low, step.high
        return reroll(self.work, showing, {n for n in showing.weights if low <= n <= high}, new)

    def _explode(
        self, showing: Distribution, step: FixedModifier, finish: _Finish, join: Join
    ) -> Distribution:
        first_explodes, first_stays = self.split(showing, step)
        if not first_explodes.weights:
            return finish(showing)
        explodes, stays = map(finish, self.split(self.fresh, step))
        # Each run is a die and its extra dice so far, all of which exploded.
        runs = [finish(first_explodes)]
        for _ in range(self.depth):
            runs.append(join(runs[-1], explodes))
        cut = runs.pop()
        cases = [finish(first_stays), join(merge_cases(self.work, runs), stays)]
        return merge_cases(self.work, cases if self.omit_cutoff else [*cases, cut])


def fresh_die(work: OddsBudget, pool: Pool) -> Distribution:
    """One of the pool's dice, before any modifier."""
    faces = pool.faces
    checked_outcome(max(-faces[0], faces[-1]))
    for step in pool.steps:
        checked_outcome(step.amount)
    work.spend_on_weights(len(faces), 0, 2)
    weights = (
        dict.fromkeys(faces, 1) if type(faces) is range else sum_weights(faces, [1] * len(faces))
    )
    return Distribution(weights, len(faces), in_order=True)


def reroll(work: OddsBudget, die: Distribution, again: Set[int], new: Distribution) -> Distribution:
    """The die, after a `new` roll replaces it wherever it shows a value in `again`."""
    work.spend_on_products(len(die.weights) + len(new.weights), die.bits, 32, 3)
    rerolled, weights = 0, {}
    for value, weight in die.weights.items():
        if value in again:
            rerolled += weight
        else:
            weights[value] = weight * new.denominator
    if not rerolled:
        return die
    for value, weight in new.weights.items():
        weights[value] = weights.get(value, 0) + weight * rerolled
    return Distribution(weights, die.denominator * new.denominator)


def _unchanged(die: Distribution) -> Distribution:
    return die
