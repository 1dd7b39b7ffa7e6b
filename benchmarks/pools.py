"""The exact odds of rolls that are read, beside icepool's best form of each.

`python -m benchmarks.pools [FAMILY...]`. icepool's odds are checked against ours before its time
counts.
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import icepool
from icepool import Die, d, multiset_function

from benchmarks.dice import forget_icepool, time_peer
from benchmarks.timing import duration, markdown_table, setting, time_cold, times
from statwright.dice import joint_odds
from statwright.language.syntax.parser import parse

SECONDS = 0.1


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


FAMILIES = {
    "sets": [sets(2, 6), sets(5, 6), sets(10, 10), sets(40, 10)],
    "straights": [straights(2, 6), straights(5, 6), straights(10, 10), straights(40, 10)],
    "mixed": [mixed(1, 1, 8, 6), mixed(2, 2, 12, 8, 6), mixed(10, 5, 12, 10, 8, 6)],
    "cancelling": [
        *(cancelling(1, 1), cancelling(4, 3), cancelling(20, 20)),
        *(uncancelled(5, 5), uncancelled(12, 12)),
    ],
    "paired": [paired(1, 1), paired(3, 2), paired(6, 6), paired(20, 20)],
    "shared": [
        *(challenge(2), challenge(40), highest_and_sixes(3), highest_and_sixes(40)),
        *(set_and_total(5), set_and_total(20)),
    ],
    "counts": [tens_in_pairs(14), tens_in_pairs(100), two_counts(14), two_counts(40)],
    "net": [successes_less_ones(2), successes_less_ones(10)],
    "tied": [tied_for_highest(3), tied_for_highest(20)],
    "kept": [kept_sets(5, 3), kept_sets(40, 20)],
    "rerolled": [rerolled_sets(5), rerolled_sets(40)],
    "symbols": [symbols(1), symbols(4), symbols(20)],
}


def main() -> None:
    print(setting("icepool", "python-flint"))
    # Loads FLINT, which would otherwise count against the first case that needs it.
    joint_odds("sum(40d10, this * this)")
    rows, ratios = [], []
    for family in sys.argv[1:] or FAMILIES:
        for case in FAMILIES[family]:
            ours = time_cold(partial(joint_odds, case.text), parse.cache_clear, SECONDS)
            theirs = time_peer(case.text, case.icepool, forget_icepool, SECONDS)
            ratios.append(theirs / ours)
            rows.append([f"`{case.text}`", duration(ours), duration(theirs), times(ratios[-1])])
    print("\n### Rolls that are read\n\nParsing is included, and nothing is cached.\n")
    print(markdown_table(["Dice", "Statwright", "icepool", "Against icepool"], rows))
    print(f"\nGeometric mean {times(geometric_mean(ratios))}, least {times(min(ratios))}.")


if __name__ == "__main__":
    main()
