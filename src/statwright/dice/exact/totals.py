"""Picks the method for one pool's total."""

from collections.abc import Sequence
from functools import cache
from math import comb

from statwright.dice.exact.distribution import Distribution, certain, either, given, transform
from statwright.dice.exact.each_die import EachDie, fresh_die
from statwright.dice.exact.hands import total_by_hands
from statwright.dice.exact.kept_dice import is_packable, keep_sum
from statwright.dice.exact.sums import add_alike, add_fair, count_hits
from statwright.dice.pool import ADJUSTMENTS, KEEPS, Pool, Step
from statwright.dice.work import (
    OUTCOME_TOO_LARGE,
    Work,
    check_size,
    checked_outcome,
    power_bits,
)


def pool_total(work: Work, pool: Pool, depth: int, discard_cut: bool) -> Distribution:
    count, faces, steps = pool.count, pool.faces, pool.steps
    if not count:
        return certain(0)
    if count >= OUTCOME_TOO_LARGE:
        checked_outcome(count)
    if not steps and type(faces) is range:
        return add_fair(work, count, len(faces), faces[0])
    if steps and steps[0].kind == "cs":
        return count_hits(work, count, len(steps[0].selected(faces)), len(faces))

    dice = EachDie(work, fresh_die(work, pool), depth, discard_cut)
    for index, step in enumerate(steps):
        if step.kind in KEEPS:
            kept = _kept(dice, count, steps[:index], steps[index:])
            return (kept or total_by_hands(dice, count, steps)).checked()
    return add_alike(work, dice.worth(dice.fresh, steps).checked(), count).checked()


def _kept(
    dice: EachDie, count: int, before: Sequence[Step], choosing: Sequence[Step]
) -> Distribution | None:
    """The fast methods, which need every die to be rolled before any is dropped."""
    if any(step.kind not in KEEPS and step.kind not in ADJUSTMENTS for step in choosing):
        return None
    if not any(step.kind == "!" for step in before):
        die = dice.worth(dice.fresh, before)
        if is_packable(die):
            return _slice_sum(dice, die, count, _kept_ranks(choosing, count), choosing)
    elif len(before) == 1 and is_packable(dice.fresh):
        return _kept_after_exploding(dice, count, before[0], choosing)
    return None


def _kept_after_exploding(
    dice: EachDie, count: int, explosion: Step, choosing: Sequence[Step]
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
    for cut in range(1 if dice.discard_cut else count + 1):
        # A run that is not cut off is from 0 to `depth` dice that explode, then one that stays.
        stayed = count - cut
        runs = add_fair(work, stayed, depth + 1, 0)
        work.spend(len(runs.weights) * (60 + 8 * len(choosing)))
        for in_runs, ways in runs.weights.items():
            exploded = in_runs + cut * (depth + 1)
            below, above = (stayed, exploded) if on_top else (exploded, stayed)
            start, stop = _kept_ranks(choosing, below + above)
            total = dice.add(
                part(False, below, min(start, below), min(stop, below)),
                part(True, above, max(start - below, 0), max(stop - below, 0)),
            )
            cases.append(given(work, comb(count, cut) * ways, 1, total))
    return either(work, cases)


def _kept_ranks(steps: Sequence[Step], count: int) -> tuple[int, int]:
    """Any run of keeps and drops leaves one slice of the sorted dice."""
    start, stop = 0, count
    for step in steps:
        if step.kind in KEEPS:
            low, high = step.kept_ranks(stop - start)
            start, stop = start + low, start + high
    return start, stop


def _slice_sum(
    dice: EachDie, die: Distribution, count: int, ranks: tuple[int, int], steps: Sequence[Step]
) -> Distribution:
    """A floor or a cap leaves the dice in order, so it can wait until they are chosen."""
    adjustments, kept = [step for step in steps if step.kind in ADJUSTMENTS], ranks[1] - ranks[0]
    dice.work.spend(200 + 5 * len(die.weights) * len(adjustments))
    if kept == count:
        return add_alike(dice.work, dice.worth(die, adjustments), count)
    worths = {face: face for face in die.weights}
    for step in adjustments:
        worths = {face: step.adjust(worth) for face, worth in worths.items()}
    if not kept or len(worths) < 2:
        total = kept * sum(worths.values())
        rolled = add_alike(dice.work, transform(dice.work, die, lambda _: 0), count)
        return transform(dice.work, rolled, lambda _: total)
    return keep_sum(dice.work, die, count, ranks, worths)
