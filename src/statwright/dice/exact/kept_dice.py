"""The sum of the dice that are kept, out of many alike.

Go through the faces from one end, choosing how many dice show each. All that needs to be
remembered is how many dice are placed so far, and for each such number the packed weights of
the sums. Once the last kept die is placed, the rest may show any later face.
"""

from collections.abc import Iterator
from typing import Any

from statwright.dice.exact.distribution import Distribution
from statwright.dice.exact.packed_weights import (
    common_stride,
    slot_bits,
    unpack,
    weights_by_outcome,
)
from statwright.dice.odds_budget import BITS_PER_STEP, OddsBudget, power_bits

# Past this many bits FLINT's integers outrun Python's, even counting the conversions.
_LONG = 30_000
_MOST_SLOTS_PER_FACE = 200
# Past this many bit products for each slot, it pays to unpack short sums before multiplying.
_LONG_PRODUCTS = 15_000_000


def is_packable(die: Distribution) -> bool:
    """Whether the faces are close enough together that not nearly every slot is wasted."""
    low, high = die.ends
    return high - low <= _MOST_SLOTS_PER_FACE * len(die.weights)


def sum_of_kept(
    work: OddsBudget, die: Distribution, count: int, ranks: tuple[int, int], worths: dict[int, int]
) -> Distribution:
    """The total worth of a slice of the sorted dice."""
    start, stop = ranks
    kept, falling = stop - start, count - start < stop
    skipped = count - stop if falling else start
    low, high = min(worths.values()), max(worths.values())
    origin = high if falling else low
    stride = common_stride(worths.values(), origin) * (-1 if falling else 1)

    needed, bits = skipped + kept, power_bits(die.denominator, count)
    short_bits = needed * (count * die.denominator).bit_length()
    is_short = bits > 2 * short_bits and needed * bits * bits > _LONG_PRODUCTS
    width = slot_bits(short_bits if is_short else bits)
    faces = sorted(die.weights, reverse=falling)
    moves = [(die.weights[face], (worths[face] - origin) // stride * width) for face in faces]
    slots = (high - low) // abs(stride) * kept + 1
    work.spend_on_weights(slots, bits, 5)
    _spend_on_placing(work, len(faces), needed, slots * width, bits, die.bits)

    terms = _place_dice(moves, count, skipped, needed, _fastest_integer_one(slots * width))
    if is_short:
        work.spend(len(faces) * slots * (3 + bits // 2_000))
        # A slot may be negative, so each is lifted by half of its range to be unpacked.
        half, ways = 1 << width - 1, [0] * slots
        lift = (1 << slots * width) // ((1 << width) - 1) * half
        for sums, power in terms:
            for slot, lifted in enumerate(unpack(int(sums + lift), width)):
                if lifted != half:
                    ways[slot] += (lifted - half) * power
    else:
        ways = unpack(int(sum(sums * power for sums, power in terms)), width)
    weights = weights_by_outcome(ways, origin * kept, stride)
    return Distribution(weights, die.denominator**count, in_order=True)


def _place_dice(
    moves: list[tuple[int, int]], count: int, skipped: int, needed: int, one: Any
) -> Iterator[tuple[Any, int]]:
    """For each face, some packed sums and a power. Their products add up to the packed weights.

    The last kept die shows a face in the rolls that are unfinished before it, less those that are
    unfinished after it. The power is for the dice that are never needed, and is long.
    """
    sums_by_placed, later, after = [one] + [0] * (needed - 1), sum([w for w, _ in moves]), 0
    for weight, shift in moves:
        before = _completed_sums(sums_by_placed, later, shift, skipped)
        yield before - after, later ** (count - needed + 1)
        if not (later := later - weight):
            return
        for placed in range(needed - 2, -1, -1):
            if sums := sums_by_placed[placed]:
                ways, counted_from = 1, placed if placed > skipped else skipped
                for now in range(placed + 1, needed):
                    ways = ways * (weight * (count + 1 - now)) // (now - placed)
                    gain = (now - counted_from) * shift if now > skipped else 0
                    sums_by_placed[now] += sums * ways << gain
        after = _completed_sums(sums_by_placed, later, shift, skipped)


def _completed_sums(sums_by_placed: list[Any], weight: int, shift: int, skipped: int) -> Any:
    """The packed sums, if each die that is still needed has that weight and that worth."""
    total = 0
    for placed, sums in enumerate(sums_by_placed):
        total = total * weight + sums << (shift if placed >= skipped else 0)
    return total


def _fastest_integer_one(packed_bits: int) -> Any:
    if packed_bits < _LONG:
        return 1
    import flint

    return flint.fmpz(1)


def _spend_on_placing(
    work: OddsBudget, faces: int, needed: int, packed_bits: int, bits: int, die_bits: int
) -> None:
    moves, move_bits = faces * needed * (needed + 1) // 2, min(bits, needed * die_bits)
    work.spend_on_products(moves + 3 * faces, bits // 2, move_bits // 2, 10)
    passes = moves * (500 + move_bits) + faces * (1_000 * needed + 2 * bits)
    work.spend(passes * packed_bits // (BITS_PER_STEP * 6_000) + faces * bits**2 // 120_000)
