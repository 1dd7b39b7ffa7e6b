"""The sum of the dice that are kept, out of many alike.

Go through the faces from one end, choosing how many dice show each. All that needs to be
remembered is how many dice are placed so far, and for each such number the packed weights of
the sums. Once the last kept die is placed, the rest may show any later face.
"""

from typing import Any

from statwright.dice.exact.distribution import Distribution
from statwright.dice.exact.packed_weights import slot_bits, spaced, spacing, unpack
from statwright.dice.work import BITS_PER_STEP, Work, power_bits

# Past this many bits FLINT's integers outrun Python's, even counting the conversions.
_LONG = 30_000
_MOST_SLOTS_PER_FACE = 200


def is_packable(die: Distribution) -> bool:
    """Whether the faces are close enough together that not nearly every slot is wasted."""
    low, high = die.ends
    return high - low <= _MOST_SLOTS_PER_FACE * len(die.weights)


def keep_sum(
    work: Work, die: Distribution, count: int, ranks: tuple[int, int], worths: dict[int, int]
) -> Distribution:
    """The total worth of a slice of the sorted dice."""
    start, stop = ranks
    kept, falling = stop - start, count - start < stop
    skipped = count - stop if falling else start
    origin = max(worths.values()) if falling else min(worths.values())
    stride = spacing(worths.values(), origin) * (-1 if falling else 1)

    bits = power_bits(die.denominator, count)
    width, faces = slot_bits(bits), sorted(die.weights, reverse=falling)
    shifts = [(worths[face] - origin) // stride * width for face in faces]
    packed_bits = max(shifts) * kept + width
    work.spend_on_weights(packed_bits // width, bits, 5)
    _spend_on_placing(work, len(faces), skipped + kept, packed_bits, bits, die.bits)

    weights = [die.weights[face] for face in faces]
    packed = int(_place(weights, shifts, count, skipped, kept, _one(packed_bits)))
    return Distribution(
        spaced(unpack(packed, width), origin * kept, stride), die.denominator**count
    )


def _place(
    weights: list[int], shifts: list[int], count: int, skipped: int, kept: int, one: Any
) -> Any:
    """The packed sums, when the first `skipped` dice placed are dropped and the next are kept."""
    needed = skipped + kept
    sums_by_placed, finished = [one] + [0] * (needed - 1), 0
    later = sum(weights)
    anyhow = _ways_for_the_rest(later, count, needed)
    for weight, shift in zip(weights, shifts, strict=True):
        later -= weight
        with_this_face, anyhow = anyhow, _ways_for_the_rest(later, count, needed)
        for placed in range(needed - 1, -1, -1):
            if not (sums := sums_by_placed[placed]):
                continue
            counted_from = placed if placed > skipped else skipped
            # This face finishes the kept dice in every way but those that place too few on it.
            finishing, ways = with_this_face[placed] - anyhow[placed], 1
            for now in range(placed + 1, needed):
                ways = ways * (weight * (count + 1 - now)) // (now - placed)
                finishing -= ways * anyhow[now]
                gain = (now - counted_from) * shift if now > skipped else 0
                sums_by_placed[now] += sums * ways << gain
            finished += sums * finishing << (needed - counted_from) * shift
    return finished


def _ways_for_the_rest(weight: int, count: int, needed: int) -> list[int]:
    """By how many dice are placed: the ways for all the others to fall on faces of that weight."""
    ways = [weight ** (count - needed + 1)] * needed
    for placed in range(needed - 1, 0, -1):
        ways[placed - 1] = ways[placed] * weight
    return ways


def _one(packed_bits: int) -> Any:
    if packed_bits < _LONG:
        return 1
    import flint

    return flint.fmpz(1)


def _spend_on_placing(
    work: Work, faces: int, needed: int, packed_bits: int, bits: int, die_bits: int
) -> None:
    moves, finishes = faces * needed * (needed + 1) // 2, faces * needed
    move_bits = min(bits, needed * die_bits)
    work.spend_on_products(moves, bits // 2, move_bits // 2, 10)
    work.spend_on_products(faces, bits // 2, bits // 2, 30)
    passes = moves * (500 + move_bits) + finishes * (500 + 2 * bits)
    work.spend(passes * packed_bits // (BITS_PER_STEP * 6_000))
