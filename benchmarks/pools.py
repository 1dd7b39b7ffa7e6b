"""The exact odds of rolls that are read, beside icepool's best form of each.

`python -m benchmarks.pools [FAMILY...]`. icepool's odds are checked against ours before its time
counts. Every family is timed at the same sizes, half of which are of three dice or fewer.
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import icepool
from icepool import Die, d, multiset_function

from benchmarks.dice import PATIENCE, forget_icepool, time_peer
from benchmarks.timing import markdown_table, setting, time_cold, times
from statwright.dice import joint_odds
from statwright.language.syntax.parser import parse

SECONDS = 0.03
SIZES = (1, 2, 3, 5, 10, 30)


class Case(NamedTuple):
    text: str
    icepool: Callable[[], Any]


def sets(count: int, sides: int) -> Case:
    return Case(f"matches({count}d{sides})", lambda: d(sides).pool(count).largest_count())


def straights(count: int, sides: int) -> Case:
    return Case(f"straight({count}d{sides})", lambda: d(sides).pool(count).largest_straight())


def mixed(each: int, kept: int, *sides: int) -> Case:
    terms = ", ".join(f"{each}d{size}" for size in sides)
    return Case(
        f"best(pool({terms}), {kept})",
        lambda: icepool.standard_pool(dict.fromkeys(sides, each)).highest(kept).sum(),
    )


def cancelling(count: int, others: int) -> Case:
    return Case(
        f"best(without({count}d6, {others}d6))",
        lambda: (d(6).pool(count) - d(6).pool(others)).highest(1).sum(),
    )


def uncancelled(count: int, others: int) -> Case:
    return Case(
        f"count(without({count}d6, {others}d6))",
        lambda: (d(6).pool(count) - d(6).pool(others)).size(),
    )


def paired(count: int, others: int) -> Case:
    return Case(
        f"beats({count}d6, {others}d6)",
        lambda: d(6).pool(count).sort_pair(">", d(6).pool(others)).size(),
    )


def challenge(count: int) -> Case:
    return Case(
        f"count(c, this < a) where a = 1d6 + 2, c = {count}d10",
        lambda: (d(6) + 2).map(lambda action: count @ (d(10) < action)),
    )


def highest_and_sixes(count: int) -> Case:
    def their_odds() -> Any:
        highest = d(6).pool(count).highest_outcome_and_count()
        return highest.map(lambda top, alike: 7 if top == 6 and alike > 1 else top, star=True)

    return Case(f"if count(p, this == 6) > 1 then 7 else best(p) where p = {count}d6", their_odds)


def set_and_total(count: int) -> Case:
    def their_odds() -> Any:
        return multiset_function(lambda dice: (dice.largest_count(), dice.sum()))(d(6).pool(count))

    return Case(f"(matches(p), p) where p = {count}d6", their_odds)


def kept_sets(count: int, kept: int) -> Case:
    return Case(
        f"matches({count}d10kh{kept})", lambda: d(10).pool(count).highest(kept).largest_count()
    )


def rerolled_sets(count: int) -> Case:
    return Case(
        f"matches(q) where p = {count}d10, q = reroll(p, this < 3)",
        lambda: d(10).reroll([1, 2], depth=1).pool(count).largest_count(),
    )


def symbols(each: int) -> Case:
    """A face's tens are its successes and its units its advantages. The bad dice cancel both."""
    good, bad = (0, 10, 10, 20, 1, 1, 11, 2), (0, 10, 20, 1, 1, 1, 2, 11)

    def their_odds() -> Any:
        # Packing both counts into one number is several times quicker than icepool's `Vector`.
        ours, theirs = (Die([f // 10 * 1000 + f % 10 for f in die]) for die in (good, bad))
        packed = each @ ours - each @ theirs
        return packed.map(lambda both: ((both + 500) // 1000, (both + 500) % 1000 - 500))

    a, b = (f"{each}d{{{','.join(map(str, faces))}}}" for faces in (good, bad))
    totals = [f"sum(a, this {part}) - sum(b, this {part})" for part in ("// 10", "% 10")]
    return Case(f"({', '.join(totals)}) where a = {a}, b = {b}", their_odds)


def tens_in_pairs(count: int) -> Case:
    """icepool is quickest with the halving moved outside, and ten times slower with `Vector`."""
    return Case(
        f"count(p, this >= 8) + count(p, this == 10) // 2 where p = {count}d10",
        lambda: (count @ d(10).map(lambda face: 2 * (face >= 8) + (face == 10))) // 2,
    )


def two_counts(count: int) -> Case:
    """Counts that no one total stands for."""

    def their_odds() -> Any:
        packed = count @ d(10).map(lambda face: 1000 * (face >= 6) + (face == 10))
        return packed.map(lambda both: both // 1000 + both % 1000 // 2 * 2)

    pairs = "count(p, this == 10) // 2 * 2"
    return Case(f"count(p, this >= 6) + {pairs} where p = {count}d10", their_odds)


def successes_less_ones(count: int) -> Case:
    return Case(
        f"count(p, this >= 7) - count(p, this == 1) where p = {count}d10",
        lambda: count @ d(10).map(lambda face: (face >= 7) - (face == 1)),
    )


def tied_for_highest(count: int) -> Case:
    return Case(
        f"count(p, this == best(p)) where p = {count}d6",
        lambda: d(6).pool(count).highest_outcome_and_count().marginals[1],
    )


def successes(count: int) -> Case:
    return Case(f"count({count}d10, this >= 7)", lambda: count @ (d(10) >= 7))


def rerolled_successes(count: int) -> Case:
    return Case(
        f"count(reroll({count}d6, this < 3), this >= 5)",
        lambda: count @ (d(6).reroll([1, 2], depth=1) >= 5),
    )


def opposed_successes(count: int) -> Case:
    return Case(
        f"count(a, this > 3) - count(b, this > 4) where a = {count}d6, b = 2d6",
        lambda: count @ (d(6) > 3) - 2 @ (d(6) > 4),
    )


def botch(count: int) -> Case:
    def their_odds() -> Any:
        packed = count @ d(10).map(lambda face: 100 * (face >= 6) + (face == 1))
        return packed.map(lambda both: -1 if both % 100 > both // 100 else both // 100)

    ones, hits = "count(p, this == 1)", "count(p, this >= 6)"
    return Case(f"if {ones} > {hits} then -1 else {hits} where p = {count}d10", their_odds)


def opposed_highest(count: int) -> Case:
    return Case(f"best({count}d6) > best(2d6)", lambda: d(6).highest(count, 1) > d(6).highest(2, 1))


def highest_and_ones(count: int) -> Case:
    def their_odds() -> Any:
        read = multiset_function(lambda p: (p.highest(1).sum(), p.keep_outcomes([1]).size()))
        return read(d(6).pool(count))

    return Case(f"(best(p), count(p, this == 1)) where p = {count}d6", their_odds)


def wild_die(count: int) -> Case:
    def their_odds() -> Any:
        dice = [d(8).explode(depth=10)] * count + [d(6).explode(depth=10)]
        return icepool.Pool(dice).highest(1).sum()

    return Case(f"best(pool({count}d8!!, 1d6!!))", their_odds)


FAMILIES: dict[str, Callable[[int], Case]] = {
    "sets": lambda count: sets(count, 10),
    "straights": lambda count: straights(count, 6),
    "kept_sets": lambda count: kept_sets(count, count // 2 + 1),
    "mixed": lambda count: mixed(count, min(count, 5), 12, 8, 6),
    "cancelling": lambda count: cancelling(count, count),
    "uncancelled": lambda count: uncancelled(count, 3),
    "paired": lambda count: paired(count, min(count, 10)),
    **{
        family.__name__: family
        for family in (
            *(rerolled_sets, set_and_total, wild_die, opposed_highest, highest_and_ones),
            *(highest_and_sixes, tied_for_highest, successes, rerolled_successes, challenge),
            *(opposed_successes, successes_less_ones, botch, tens_in_pairs, two_counts, symbols),
        )
    },
}


def speedup(case: Case) -> float:
    """The two take turns, so that they meet the same noise."""
    ours = theirs = float(PATIENCE)
    for _ in range(3):
        ours = min(ours, time_cold(partial(joint_odds, case.text), parse.cache_clear, SECONDS))
        theirs = min(theirs, time_peer(case.text, case.icepool, forget_icepool, SECONDS))
        if theirs > 10 * SECONDS:
            break
    return theirs / ours


def main() -> None:
    print(setting("icepool", "python-flint"))
    # Loads FLINT, which would otherwise count against the first case that needs it.
    joint_odds("sum(40d10, this * this)")
    rows, ratios = [], []
    for name in sys.argv[1:] or FAMILIES:
        ratios += (found := [speedup(FAMILIES[name](count)) for count in SIZES])
        rows.append([f"`{FAMILIES[name](3).text}`", *map(times, found)])
    print("\n### Rolls that are read, against icepool\n")
    print("Parsing is included, and nothing is cached.\n")
    print(markdown_table(["Roll, at size 3", *map(str, SIZES)], rows))
    print(f"\nGeometric mean {times(geometric_mean(ratios))}, least {times(min(ratios))}.")
    twice, slower = sum(each >= 2 for each in ratios), sum(each < 1 for each in ratios)
    print(f"Of {len(ratios)}, {twice / len(ratios):.1%} are at 2x or more and {slower} under 1x.")


if __name__ == "__main__":
    main()
