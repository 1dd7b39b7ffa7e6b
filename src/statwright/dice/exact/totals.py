"""Picks the method for one pool's total."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from itertools import dropwhile
from math import comb

from statwright.dice.exact.die_modifiers import DieModifiers, fresh_die
from statwright.dice.exact.distribution import (
    Distribution,
    certain,
    merge_cases,
    scale_by_chance,
    transform,
)
from statwright.dice.exact.hands import total_by_hands
from statwright.dice.exact.kept_dice import is_packable, sum_of_kept
from statwright.dice.exact.order import extreme_die
from statwright.dice.exact.sums import add_copies, add_fair, count_hits
from statwright.dice.odds_budget import (
    OUTCOME_TOO_LARGE,
    OddsBudget,
    check_size,
    checked_outcome,
    power_bits,
)
from statwright.dice.pool import ADJUSTMENTS, KEEPS, FixedModifier, Pool, kept_rank_range


def pool_total(work: OddsBudget, pool: Pool, depth: int, omit_cutoff: bool) -> Distribution:
    count, faces, steps = pool.count, pool.faces, pool.steps
    if not count:
        return certain(0)
    if count >= OUTCOME_TOO_LARGE:
        checked_outcome(count)
    if not steps and type(faces) is range:
        return add_fair(work, count, len(faces), faces[0])
    if steps and steps[0].kind == "cs":
        return count_hits(work, count, len(steps[0].selected(faces)), len(faces))

    dice = DieModifiers(work, fresh_die(work, pool), depth, omit_cutoff)
    for index, step in enumerate(steps):
        if step.kind in KEEPS:
            kept = _kept_total(dice, count, steps[:index], steps[index:])
            return (kept or total_by_hands(dice, count, steps)).within_limit()
    return add_copies(work, dice.die_total(dice.fresh, steps).within_limit(), count).within_limit()


def _kept_total(
    dice: DieModifiers,
    count: int,
    before: Sequence[FixedModifier],
    choosing: Sequence[FixedModifier],
) -> Distribution | None:
    """The fast methods, which need every die to be dropped before a kept one is rolled again."""
    later = [*dropwhile(lambda step: step.kind in KEEPS or step.kind in ADJUSTMENTS, choosing)]
    if later and any(step.kind in KEEPS for step in later):
        return None
    if not any(step.kind == "!" for step in before):
        die = dice.die_total(dice.fresh, before)
        if is_packable(die):
            method = _slice_sum_with_rerolls if later else _slice_sum
            return method(dice, die, count, kept_rank_range(choosing, count), choosing)
    elif len(before) == 1 and not later and is_packable(dice.fresh):
        return _kept_after_exploding(dice, count, before[0], choosing)
    return None


def _kept_after_exploding(
    dice: DieModifiers, count: int, explosion: FixedModifier, choosing: Sequence[FixedModifier]
) -> Distribution | None:
    """Given how many dice exploded and how many stayed, each group is a pool of dice alike.

    If one group outranks the other, the dice kept are a slice of the one and a slice of the other.
    """
    work, depth = dice.work, dice.depth
    explodes, stays = dice.split(dice.fresh, explosion)
    on_top = min(explodes.weights, default=0) > max(stays.weights)
    if not explodes.weights or not (on_top or max(explodes.weights) < min(stays.weights)):
        return None
    check_size(0, power_bits(dice.fresh.denominator, count * (depth + 1)))
    lower, upper = (stays, explodes) if on_top else (explodes, stays)

    @cache
    def part(is_upper: bool, size: int, start: int, stop: int) -> Distribution:
        return _slice_sum(dice, upper if is_upper else lower, size, (start, stop), choosing)

    cases = []
    for cut in range(1 if dice.omit_cutoff else count + 1):
        # A run that is not cut off is from 0 to `depth` dice that explode, then one that stays.
        stayed = count - cut
        runs = add_fair(work, stayed, depth + 1, 0)
        work.spend(len(runs.weights) * (60 + 8 * len(choosing)))
        for in_runs, ways in runs.weights.items():
            exploded = in_runs + cut * (depth + 1)
            below, above = (stayed, exploded) if on_top else (exploded, stayed)
            start, stop = kept_rank_range(choosing, below + above)
            total = dice.add(
                part(False, below, min(start, below), min(stop, below)),
                part(True, above, max(start - below, 0), max(stop - below, 0)),
            )
            cases.append(scale_by_chance(work, comb(count, cut) * ways, 1, total))
    return merge_cases(work, cases)


def _slice_sum(
    dice: DieModifiers,
    die: Distribution,
    count: int,
    ranks: tuple[int, int],
    steps: Sequence[FixedModifier],
) -> Distribution:
    """A floor or a cap leaves the dice in order, so it can wait until they are chosen."""
    adjustments, kept = [step for step in steps if step.kind in ADJUSTMENTS], ranks[1] - ranks[0]
    dice.work.spend(200 + 5 * len(die.weights) * len(adjustments))
    if kept == count:
        return add_copies(dice.work, dice.die_total(die, adjustments), count)
    if kept == 1 and (ranks[0] == 0 or ranks[1] == count):
        return dice.die_total(extreme_die(dice.work, die, count, ranks[1] == count), adjustments)
    worths = {face: face for face in die.weights}
    for step in adjustments:
        worths = {face: step.adjust(worth) for face, worth in worths.items()}
    if not kept or len(worths) < 2:
        total = kept * sum(worths.values())
        rolled = add_copies(dice.work, transform(dice.work, die, lambda _: 0), count)
        return transform(dice.work, rolled, lambda _: total)
    return sum_of_kept(dice.work, die, count, ranks, worths)


def _slice_sum_with_rerolls(
    dice: DieModifiers,
    die: Distribution,
    count: int,
    ranks: tuple[int, int],
    steps: Sequence[FixedModifier],
) -> Distribution | None:
    """Where kept dice of some faces go on to add more, each with the same odds.

    Their number is a higher digit of the sum. Once it is known, what they add is independent.
    """
    work, kept, lowest, more = dice.work, ranks[1] - ranks[0], {}, {}
    afterwards = [step for step in steps if step.kind not in KEEPS]
    work.spend(60 * len(die.weights))
    for face in die.weights:
        worth = dice.die_total(certain(face), afterwards)
        lowest[face] = low = worth.ends[0]
        if worth.weights != {low: worth.denominator}:
            more[face] = transform(work, worth, partial(operator.add, -low))
    extra = next(iter(more.values()), certain(0))
    if not kept or len(lowest) < 2 or any(each != extra for each in more.values()):
        return None
    floor = min(lowest.values())
    digit = kept * (max(lowest.values()) - floor) + 1
    worths = {face: low - floor + digit * (face in more) for face, low in lowest.items()}
    sums = sum_of_kept(work, die, count, ranks, worths)
    by_number: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for packed, weight in sums.weights.items():
        by_number[packed // digit][packed % digit + kept * floor] = weight
    cases = [
        dice.add(Distribution(weights, sums.denominator), add_copies(work, extra, number))
        for number, weights in by_number.items()
    ]
    return merge_cases(work, cases)
