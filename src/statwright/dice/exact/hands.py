"""The general method, for any chain of modifiers: track each sorted hand that can come up."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import takewhile

from statwright.dice.exact.die_modifiers import DieModifiers, Join
from statwright.dice.exact.distribution import Distribution, certain, combine, flat_map, transform
from statwright.dice.odds_budget import OddsBudget, check_size, power_bits
from statwright.dice.pool import KEEPS, FixedModifier


def hands_after(dice: DieModifiers, count: int, steps: Sequence[FixedModifier]) -> Distribution:
    work = dice.work
    check_size(0, power_bits(dice.fresh.denominator, count))
    before = [*takewhile(lambda step: step.kind not in KEEPS, steps)]
    choosing = steps[len(before) :]
    # A die that is not among those kept so far never will be, so hands are trimmed as they grow.
    trims = choosing and choosing[0].kind in ("kh", "kl")
    merge = _make_hand_merger(work, _make_keep_filter(choosing[0]) if trims else tuple)
    one = dice.hand_odds(dice.fresh, before, merge)
    hands = reduce(merge, (one for _ in range(count)))
    for step in choosing:
        if step.kind in KEEPS:
            hands = transform(work, hands, _make_keep_filter(step), 10 + _longest_hand(hands) // 4)
        else:
            hands = _apply_to_each(dice, hands, step)
    return hands


def total_by_hands(dice: DieModifiers, count: int, steps: Sequence[FixedModifier]) -> Distribution:
    """Hands are needed only up to the last keep or drop."""
    work = dice.work
    last = max(index for index, step in enumerate(steps) if step.kind in KEEPS)
    hands, after = hands_after(dice, count, steps[: last + 1]), steps[last + 1 :]
    if not after:
        return transform(work, hands, sum, 5 + _longest_hand(hands) // 4)
    worth = cache(lambda value: dice.die_total(certain(value), after))
    return flat_map(work, hands, lambda hand: reduce(dice.add, map(worth, hand), certain(0)))


def _apply_to_each(dice: DieModifiers, hands: Distribution, step: FixedModifier) -> Distribution:
    merge = _make_hand_merger(dice.work, tuple)
    becomes = cache(lambda value: dice.hand_odds(certain(value), [step], merge))
    return flat_map(dice.work, hands, lambda hand: reduce(merge, map(becomes, hand), certain(())))


def _make_hand_merger(work: OddsBudget, trim: Callable[[list[int]], tuple[int, ...]]) -> Join:
    def merge(left: Distribution, right: Distribution) -> Distribution:
        work.spend(40)
        steps = 10 + (_longest_hand(left) + _longest_hand(right)) // 2
        return combine(work, left, right, lambda some, more: trim(sorted(some + more)), steps)

    return merge


def _make_keep_filter(step: FixedModifier) -> Callable[[Sequence[int]], tuple[int, ...]]:
    return lambda hand: tuple(hand[slice(*step.kept_ranks(len(hand)))])


def _longest_hand(hands: Distribution) -> int:
    return max(map(len, hands.weights), default=0)
