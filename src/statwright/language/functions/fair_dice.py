"""Closed forms for the odds of one function of ordinary dice, numbered from 1 and unmodified.

Each takes a way to pay for its work, each pool as (count, sides) for its terms, and the function's
other arguments. It gives the number of rolls with each result, lowest first, or None if it does
not apply. Where results add up, their weights are packed side by side in one long integer.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import comb
from operator import itemgetter
from typing import TypeAlias

Terms: TypeAlias = Sequence[tuple[int, int]]
Spend: TypeAlias = Callable[[int], None]
Weights: TypeAlias = dict[int, int]

# Past this, products of long packed weights cost more than the general method.
_MOST_STEPS = 1_000_000


def matches(spend: Spend, dice: Terms) -> Weights | None:
    if len(dice) > 1:
        return None
    [(count, sides)] = dice
    spend(count**3 * (1 + count * sides.bit_length() // 600) // 8)
    weights, so_far = {}, 0
    for most in range(-(-count // sides), count // 2):
        weights[most] = (within := _count_rolls_with_small_sets(most, count, sides)) - so_far
        so_far = within
    # Only one face can have more than half of the dice.
    half = count // 2
    larger = {
        size: sides * comb(count, size) * (sides - 1) ** (count - size)
        for size in range(half + 1, count + 1)
    }
    return weights | {half: sides**count - so_far - sum(larger.values())} | larger


def _count_rolls_with_small_sets(most: int, count: int, sides: int) -> int:
    """Raises 1 + x + … + x^most/most! to a power, getting each coefficient from earlier ones."""
    ways: list[int] = [sides**dice for dice in range(most + 1)]
    for dice in range(most + 1, count + 1):
        total, chosen = 0, 1
        for size in range(1, most + 1):
            chosen = chosen * (dice + 1 - size) // size
            total += ((sides + 1) * size - dice) * chosen * ways[dice - size]
        ways.append(total // dice)
    return ways[count]


def straight(spend: Spend, dice: Terms) -> Weights | None:
    """Choose which faces show, and then roll so that each of those shows at least once."""
    if len(dice) > 1:
        return None
    [(count, sides)] = dice
    most = min(count, sides)
    spend(most**2 * (20 + count * sides.bit_length() // 100))
    within = [0] * (most + 1)
    differences = [shown**count for shown in range(most + 1)]
    for shown in range(1, most + 1):
        differences = [b - a for a, b in pairwise(differences)]
        # The faces that do not show cut the rest into this many runs, some of them empty.
        runs = sides - shown + 1
        for longest in range(1, most + 1):
            choices = comb(sides, shown)
            for over in range(1, min(shown // (longest + 1), runs) + 1):
                ways = comb(runs, over) * comb(sides - over * (longest + 1), runs - 1)
                choices += -ways if over % 2 else ways
            within[longest] += choices * differences[0]
    return {size: within[size] - within[size - 1] for size in range(1, most + 1)}


def best(spend: Spend, dice: Terms, kept: int = 1) -> Weights | None:
    """If the lowest kept die is t, the total is `kept` * t, plus how far each die is over t.

    Those are the rolls with fewer than `kept` dice over t, less those with as few over t - 1.
    """
    top = max(map(itemgetter(1), dice))
    if kept == 1:
        spend(top * len(dice) * (10 + _count_rolls(dice).bit_length() // 100))
        weights, below = {}, 0
        for face in range(1, top + 1):
            up_to = 1
            for count, sides in dice:
                up_to *= (face if face < sides else sides) ** count
            weights[face], below = up_to - below, up_to
        return weights
    width, kept = _count_rolls(dice).bit_length(), min(kept, sum([count for count, _ in dice]))
    products = top * kept * (len(dice) * kept if len(dice) > 1 else 2)
    steps = products * (10 + (kept * top * width) ** 2 // 1_000_000)
    if kept < 1 or steps > _MOST_STEPS:
        return None
    spend(steps)
    packed, before = 0, [0]
    for lowest in range(1, top + 1):
        now = _sums_above_face(lowest, dice, kept, width)
        too_few = sum([sums >> over * width for over, sums in enumerate(before)])
        packed += sum(now) - too_few << kept * lowest * width
        before = now
    return _unpacked(packed, width)


def _sums_above_face(face: int, dice: Terms, fewer_than: int, width: int) -> list[int]:
    """For each number of dice that are over the face: the packed sums of how far they are over."""
    found, under = [1], 1
    for count, sides in dice:
        if sides <= face:
            under *= sides**count
            continue
        one = ((1 << (sides - face) * width) - 1) // ((1 << width) - 1) << width
        following, sums = [0] * fewer_than, 1
        for over in range(min(count + 1, fewer_than)):
            ways = comb(count, over) * face ** (count - over) * sums
            for place, earlier in enumerate(found[: fewer_than - over], over):
                following[place] += earlier * ways
            sums *= one
        found = following
    return [each * under for each in found]


def beats(spend: Spend, dice: Terms, others: Terms) -> Weights | None:
    """From the top face down, place the other's dice and then ours. Ours win while they lead."""
    if len(dice) > 1 or len(others) > 1:
        return None
    [(count, sides)], [(other_count, other_sides)] = dice, others
    pairs, width = min(count, other_count), _count_rolls([*dice, *others]).bit_length()
    moves = max(sides, other_sides) * (count + 1) * (other_count + 1) * (count + other_count + 8)
    spend(moves * (1 + pairs * width // 1_500))
    # The packed wins, by how many of our dice are placed and then by how many of theirs.
    wins = [[0] * (other_count + 1) for _ in range(count + 1)]
    wins[0][0] = 1
    for face in range(max(sides, other_sides), 0, -1):
        for row in wins if face <= other_sides else ():
            for placed in range(other_count - 1, -1, -1):
                if packed := row[placed]:
                    for now in range(placed + 1, other_count + 1):
                        row[now] += packed * comb(other_count - placed, now - placed)
        for placed in range(count - 1, -1, -1) if face <= sides else ():
            for theirs, packed in enumerate(wins[placed]):
                behind = placed if placed > theirs else theirs
                for now in range(placed + 1, count + 1) if packed else ():
                    won = (now if now < pairs else pairs) - behind
                    ways = packed * comb(count - placed, now - placed)
                    wins[now][theirs] += ways << won * width if won > 0 else ways
    return _unpacked(wins[count][other_count], width)


def _count_rolls(dice: Terms) -> int:
    rolls = 1
    for count, sides in dice:
        rolls *= sides**count
    return rolls


def _unpacked(packed: int, width: int) -> Weights:
    mask = (1 << width) - 1
    return {slot: packed >> slot * width & mask for slot in range(packed.bit_length() // width + 1)}
