"""The odds of one pool's total: what its modifiers mean, and which method serves them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, reduce
from math import gcd
from typing import TypeAlias

from msgspec import Struct

from statwright.dice.exact.distribution import (
    IMPOSSIBLE,
    Distribution,
    certain,
    combine,
    either,
    follow,
    given,
    transform,
)
from statwright.dice.exact.keeping import keep_sum
from statwright.dice.exact.sums import add, add_alike, add_fair, repeat
from statwright.dice.exact.work import Work, check_size, power_bits
from statwright.dice.pool import KEEPS, Pool, Step

_Join: TypeAlias = Callable[[Distribution, Distribution], Distribution]
_ADJUSTMENTS = ("min", "max", "cs")


def pool_total(work: Work, pool: Pool, depth: int, discard_cut: bool) -> Distribution:
    """With `discard_cut`, rolls in which an explosion is cut off are left out of the weights."""
    faces, steps = pool.faces, pool.steps
    if not pool.count:
        return certain(0)
    if not steps and (
        type(faces) is range or [*faces] == [*range(faces[0], faces[0] + len(faces))]
    ):
        return add_fair(work, pool.count, len(faces), faces[0])
    work.spend_on_weights(len(faces), 0, 2)
    weights = dict.fromkeys(faces, 1) if type(faces) is range else dict(Counter(faces))
    dice = _Dice(work, Distribution(weights, len(faces)), depth, discard_cut)

    keeps = [index for index, step in enumerate(steps) if step.kind in KEEPS]
    if not keeps:
        return add_alike(work, dice.worth(dice.fresh, steps), pool.count)
    before, after = steps[: keeps[0]], steps[keeps[-1] + 1 :]
    between = steps[keeps[0] : keeps[-1] + 1]
    return dice.kept_alike(pool.count, before, between, after) or dice.kept_in_general(
        pool.count, before, between, after
    )


class _Dice(Struct):
    """Dice of one shape. `fresh` is a new roll, which no earlier modifier touches."""

    work: Work
    fresh: Distribution
    depth: int
    discard_cut: bool

    def worth(self, showing: Distribution, steps: Sequence[Step]) -> Distribution:
        """What one die adds to the total, along with the dice that it explodes into."""
        return self._one_die(showing, steps, lambda die: die, self._add)

    def hand(self, showing: Distribution, steps: Sequence[Step], join: _Join) -> Distribution:
        """One die and the dice that it explodes into, as a sorted tuple."""
        return self._one_die(
            showing, steps, lambda die: transform(self.work, die, lambda v: (v,)), join
        )

    def kept_alike(
        self, count: int, before: Sequence[Step], between: Sequence[Step], after: Sequence[Step]
    ) -> Distribution | None:
        """For a fixed number of dice, none of which is rolled again once the keeping starts."""
        if any(step.kind == "!" for step in before):
            return None
        start, stop, adjustments = 0, count, []
        for step in (*between, *after):
            if step.kind in KEEPS:
                low, high = step.kept_ranks(stop - start)
                start, stop = start + low, start + high
            elif step.kind in _ADJUSTMENTS:
                # A floor or a cap leaves the dice in order, so it can wait until they are chosen.
                adjustments.append(step)
            else:
                return None
        die = self.worth(self.fresh, before)
        if stop - start == count:
            return add_alike(self.work, self.worth(die, adjustments), count)
        if start == stop or not die.weights:
            return add_alike(self.work, transform(self.work, die, lambda _: 0), count)

        def adjusted(value: int) -> int:
            for step in adjustments:
                value = step.adjust(value)
            return value

        self.work.spend(5 * len(die.weights) * len(adjustments))
        return keep_sum(self.work, die, count, (start, stop), adjusted)

    def kept_in_general(
        self, count: int, before: Sequence[Step], between: Sequence[Step], after: Sequence[Step]
    ) -> Distribution:
        """For any chain at all: track every sorted hand of dice that can come up."""
        work, first = self.work, between[0]
        check_size(0, power_bits(self.fresh.denominator, count))
        # A die that is outside the best few already can never get back in.
        join = self._merger(first if first.kind in ("kh", "kl") else None)
        hands = repeat(self.hand(self.fresh, before, join), count, join)
        for step in between:
            if step.kind in KEEPS:
                hands = transform(work, hands, _keeper(step), 10 + _longest(hands) // 4)
            else:
                hands = self._step_each(hands, step)
        if not after:
            return transform(work, hands, sum, 5 + _longest(hands) // 4)
        worth = cache(lambda value: self.worth(certain(value), after))
        return follow(work, hands, lambda hand: reduce(self._add, map(worth, hand), certain(0)))

    def _step_each(self, hands: Distribution, step: Step) -> Distribution:
        join = self._merger(None)
        becomes = cache(lambda value: self.hand(certain(value), [step], join))
        return follow(self.work, hands, lambda hand: reduce(join, map(becomes, hand), certain(())))

    def _merger(self, keep: Step | None) -> _Join:
        trim = _keeper(keep) if keep else tuple

        def merge(left: Distribution, right: Distribution) -> Distribution:
            steps = 10 + (_longest(left) + _longest(right)) // 2
            self.work.spend(40)
            return combine(self.work, left, right, lambda a, b: trim(sorted(a + b)), steps)

        return merge

    def _add(self, left: Distribution, right: Distribution) -> Distribution:
        return add(self.work, left, right)

    def _one_die(
        self,
        showing: Distribution,
        steps: Sequence[Step],
        finish: Callable[[Distribution], Distribution],
        join: _Join,
    ) -> Distribution:
        """Applies steps that treat each die alone. `join` puts finished dice together."""
        for index, step in enumerate(steps):
            if step.kind in _ADJUSTMENTS:
                showing = transform(self.work, showing, step.adjust)
            elif step.kind == "!!":
                showing = self._explode(showing, step, lambda die: die, self._add)
            elif step.kind == "!":

                def settle(
                    die: Distribution, rest: Sequence[Step] = steps[index + 1 :]
                ) -> Distribution:
                    return self._one_die(die, rest, finish, join)

                return self._explode(showing, step, settle, join)
            else:
                showing = self._reroll(showing, step)
        return finish(showing)

    def _reroll(self, showing: Distribution, step: Step) -> Distribution:
        again, stays = self._split(showing, step)
        new = self.fresh
        if step.kind == "rr":
            _, clear = self._split(new, step)
            new = Distribution(clear.weights, clear.mass)
        die = either(self.work, [stays, given(self.work, again.mass, again.denominator, new)])
        if step.kind == "ro":
            return die
        common = gcd(die.denominator, *die.weights.values())
        weights = {value: weight // common for value, weight in die.weights.items()}
        return Distribution(weights, die.denominator // common)

    def _explode(
        self,
        showing: Distribution,
        step: Step,
        settle: Callable[[Distribution], Distribution],
        join: _Join,
    ) -> Distribution:
        """`settle` applies the later steps to a die, once this step is done with it."""
        first_explodes, first_stays = self._split(showing, step)
        if not first_explodes.weights:
            return settle(showing)
        explodes, stays = map(settle, self._split(self.fresh, step))
        # Each run is a die and its extra dice so far, all of which exploded.
        runs = [settle(first_explodes)]
        for _ in range(self.depth):
            runs.append(join(runs[-1], explodes))
        cut = runs.pop()
        ended = join(either(self.work, runs), stays)
        return either(
            self.work, [settle(first_stays), ended, IMPOSSIBLE if self.discard_cut else cut]
        )

    def _split(self, die: Distribution, step: Step) -> tuple[Distribution, Distribution]:
        self.work.spend(40 + 3 * len(die.weights))
        return die.split(step.selects)


def _keeper(step: Step) -> Callable[[Sequence[int]], tuple[int, ...]]:
    return lambda hand: tuple(hand[slice(*step.kept_ranks(len(hand)))])


def _longest(hands: Distribution) -> int:
    return max(map(len, hands.weights), default=0)
