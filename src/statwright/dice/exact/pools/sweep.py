"""Readings that depend on how the dice compare: the highest, sets, runs, cancelling and pairs.

Go through the faces in order, choosing how many dice show each, and carry only a summary of
those placed so far.
"""

from collections.abc import Sequence
from itertools import compress

from statwright.dice.exact.distribution import Distribution
from statwright.dice.exact.packed_weights import slot_bits, unpack
from statwright.dice.exact.pools.model import NoFastMethodError, PoolNode, PoolTerm
from statwright.dice.exact.pools.sweep_folds import States, SweepFolds
from statwright.dice.exact.pools.sweep_layout import SweepLayout
from statwright.dice.exact.pools.unplaced import UnplacedDice
from statwright.dice.odds_budget import BITS_PER_STEP, OddsBudget, check_size


def sweep_faces(
    work: OddsBudget, terms: Sequence[PoolTerm], pools: Sequence[PoolNode], count: int
) -> Distribution:
    """The odds of that many totals, as a tuple. `pools` has each pool after its parts."""
    layout = SweepLayout(work, terms, pools)
    falling = not layout.starts_low()
    try:
        folds = SweepFolds(terms, layout.sizes, layout.derived, falling)
    except NoFastMethodError:
        folds = SweepFolds(terms, layout.sizes, layout.derived, falling := not falling)
    runs = layout.runs_of_faces(terms, falling)
    faces = [run[-1] for run in runs]
    groups, dice = layout.build_groups(runs, falling)
    start = groups.start
    width = slot_bits(start.bits)
    work.spend_on_weights(folds.slots, width)

    weights: dict[tuple[int, ...], int] = {}
    for states, packed in _place_dice(folds, start, dice, faces, width).items():
        ways = unpack(packed, width)
        slots = [*compress(range(len(ways)), ways)]
        work.spend(30 + len(ways) + len(slots) * (4 + 3 * len(terms)))
        totals = [[0] * len(slots)] * count
        for term, values in zip(terms, folds.results(states, slots), strict=True):
            for place, times in term.adds_to:
                totals[place] = [a + b * times for a, b in zip(totals[place], values, strict=True)]
        for slot, *outcome in zip(slots, *totals, strict=True):
            key = tuple(outcome)
            weights[key] = weights.get(key, 0) + ways[slot]
    check_size(len(weights))
    return Distribution(weights, start.denominator)


def _place_dice(
    folds: SweepFolds, start: Distribution, dice: UnplacedDice, faces: Sequence[int], width: int
) -> dict[States, int]:
    """The packed weights for each state of the folds, once every die is placed."""
    # The packed weights, by the folds' states and then by the dice that are left.
    current, finished = {folds.start: start.weights}, dict[States, int]()
    work, advance, base = dice.work, folds.advance, dice.base
    # A move multiplies the packed weights by a short number, shifts them and adds them.
    least_steps = 2 + folds.slots * width // (10 * BITS_PER_STEP)
    bits_per_step = 1 + 80 * BITS_PER_STEP // (60 + width // 6)
    advance_steps = 8 + 5 * len(folds)

    def finish(states: States) -> None:
        by_left = current.pop(states)
        longest = max(map(int.bit_length, by_left.values()), default=0)
        work.spend(20 + len(by_left) * (10 + (longest + width) * width // (80 * BITS_PER_STEP)))
        packed = sum([weight * dice.remaining_weight(left) for left, weight in by_left.items()])
        finished[states] = finished.get(states, 0) + packed

    for face in faces:
        moves = dice.moves(face, set[int]().union(*current.values()))
        following: dict[States, dict[int, int]] = {}
        for states, by_left in current.items():
            targets: dict[int, tuple[dict[int, int], int]] = {}
            for left, weight in by_left.items():
                own = moves[left]
                work.spend(3 + len(own) * (least_steps + weight.bit_length() // bits_per_step))
                for shown, then_left, ways in own:
                    if shown in targets:
                        target, shift = targets[shown]
                    else:
                        after, slots = advance(states, face, shown, base)
                        target, shift = following.setdefault(after, {}), slots * width
                        targets[shown] = target, shift
                    if then_left in target:
                        target[then_left] += weight * ways << shift
                    else:
                        target[then_left] = weight * ways << shift
            work.spend(advance_steps * len(targets))
        current = following
        for states in [*filter(folds.is_final, current)]:
            finish(states)
    for states in [*current]:
        finish(states)
    return finished
