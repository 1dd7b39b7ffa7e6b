"""The general method, for any chain of modifiers: track each sorted hand that can come up."""

from collections.abc import Callable, Sequence
from functools import cache, reduce

from statwright.dice.exact.distribution import Distribution, certain, combine, follow, transform
from statwright.dice.exact.each_die import EachDie, Join
from statwright.dice.exact.sums import repeat
from statwright.dice.pool import KEEPS, Step
from statwright.dice.work import Work, check_size, power_bits


def total_by_hands(dice: EachDie, count: int, steps: Sequence[Step]) -> Distribution:
    """Hands are needed only from the first keep or drop to the last."""
    work = dice.work
    check_size(0, power_bits(dice.fresh.denominator, count))
    keeps = [index for index, step in enumerate(steps) if step.kind in KEEPS]
    first, after = steps[keeps[0]], steps[keeps[-1] + 1 :]
    # A die that is outside the best few already can never get back in.
    merge = _merger(work, _keeper(first) if first.kind in ("kh", "kl") else tuple)
    hands = repeat(dice.hand(dice.fresh, steps[: keeps[0]], merge), count, merge)
    for step in steps[keeps[0] : keeps[-1] + 1]:
        if step.kind in KEEPS:
            hands = transform(work, hands, _keeper(step), 10 + _longest(hands) // 4)
        else:
            hands = _apply_to_each(dice, hands, step)
    if not after:
        return transform(work, hands, sum, 5 + _longest(hands) // 4)
    worth = cache(lambda value: dice.worth(certain(value), after))
    return follow(work, hands, lambda hand: reduce(dice.add, map(worth, hand), certain(0)))


def _apply_to_each(dice: EachDie, hands: Distribution, step: Step) -> Distribution:
    merge = _merger(dice.work, tuple)
    becomes = cache(lambda value: dice.hand(certain(value), [step], merge))
    return follow(dice.work, hands, lambda hand: reduce(merge, map(becomes, hand), certain(())))


def _merger(work: Work, trim: Callable[[list[int]], tuple[int, ...]]) -> Join:
    def merge(left: Distribution, right: Distribution) -> Distribution:
        work.spend(40)
        steps = 10 + (_longest(left) + _longest(right)) // 2
        return combine(work, left, right, lambda some, more: trim(sorted(some + more)), steps)

    return merge


def _keeper(step: Step) -> Callable[[Sequence[int]], tuple[int, ...]]:
    return lambda hand: tuple(hand[slice(*step.kept_ranks(len(hand)))])


def _longest(hands: Distribution) -> int:
    return max(map(len, hands.weights), default=0)
