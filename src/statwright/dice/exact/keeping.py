"""The sum of the dice that are kept, out of many alike.

Go through the faces from one end, choosing how many dice show each. All that needs to be
remembered is how many dice are placed so far, and for each such number the weight of each
sum. Those weights are packed side by side in one long integer, so that adding a face to every
sum is one shift. Once the last kept die is placed, the rest may show any later face.
"""

from collections.abc import Callable
from math import comb, gcd
from typing import Any

from statwright.dice.exact.distribution import Distribution
from statwright.dice.exact.sums import spaced
from statwright.dice.exact.work import BITS_PER_STEP, Work, power_bits

# Past this many bits FLINT's integers outrun Python's, even counting the conversions.
_LONG = 12_000
_SPARSE = 200


def keep_sum(
    work: Work, die: Distribution, count: int, ranks: tuple[int, int], worth: Callable[[int], int]
) -> Distribution | None:
    """The total `worth` of a slice of the sorted dice, or None if the sums are too far apart."""
    start, stop = ranks
    kept, falling = stop - start, count - start < stop
    skipped = count - stop if falling else start
    bits = power_bits(die.denominator, count)
    work.spend_on_weights(len(die.weights), bits, 10)

    faces = sorted(die.weights, reverse=falling)
    worths = [*map(worth, faces)]
    origin = max(worths) if falling else min(worths)
    stride = gcd(*[each - origin for each in worths]) or 1
    places = [abs(each - origin) // stride for each in worths]
    if max(places) > _SPARSE * len(faces):
        return None
    length, slot_bytes = max(places) * kept + 1, bits // 8 + 1
    work.spend_on_weights(length, bits, 5)
    _spend_on_placing(work, len(faces), skipped + kept, length * slot_bytes * 8, bits, die.bits)

    shifts = [place * slot_bytes * 8 for place in places]
    weights = [die.weights[face] for face in faces]
    packed = _place(weights, shifts, count, skipped, kept, _one(length * slot_bytes * 8))
    raw = int(packed).to_bytes(length * slot_bytes, "little")
    slots = [
        int.from_bytes(raw[at : at + slot_bytes], "little") for at in range(0, len(raw), slot_bytes)
    ]
    sums = spaced(slots, origin * kept, -stride if falling else stride)
    return Distribution(sums, die.denominator**count)


def _place(
    weights: list[int], shifts: list[int], count: int, skipped: int, kept: int, one: Any
) -> Any:
    """The packed sums, when the first `skipped` dice placed are dropped and the next are kept."""
    needed = skipped + kept
    choices = [[comb(count - n, more) for more in range(needed - n)] for n in range(needed)]
    sums_by_placed, finished = [one] + [0] * (needed - 1), 0
    later = sum(weights)
    # `anyhow[n]` weighs the ways for the other dice to fall on the faces still to come.
    anyhow = [later ** (count - placed) for placed in range(needed)]
    for weight, shift in zip(weights, shifts, strict=True):
        later -= weight
        before, anyhow = anyhow, [later ** (count - placed) for placed in range(needed)]
        powers = [weight**more for more in range(needed)]
        for placed in range(needed - 1, -1, -1):
            if not (sums := sums_by_placed[placed]):
                continue
            counted_from = placed if placed > skipped else skipped
            finishing, choose = before[placed] - anyhow[placed], choices[placed]
            for more in range(1, needed - placed):
                ways, now = choose[more] * powers[more], placed + more
                finishing -= ways * anyhow[now]
                gain = (now - counted_from) * shift if now > skipped else 0
                sums_by_placed[now] += sums * ways << gain
            finished += sums * finishing << (needed - counted_from) * shift
    return finished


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
    work.spend_on_products(moves, bits // 2, move_bits // 2, 6)
    work.spend_on_products(finishes, bits // 2, bits // 2, 12)
    passes = moves * (500 + move_bits) + finishes * (500 + 2 * bits)
    work.spend(passes * packed_bits // (BITS_PER_STEP * 9_000))
