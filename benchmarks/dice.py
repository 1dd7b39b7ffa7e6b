"""Exact odds beside icepool and dyce, and rolls beside d20.

`python -m benchmarks.dice [odds] [rolls]`. A peer's odds are checked against ours before its
time counts.
"""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf
from statistics import geometric_mean
from typing import Any, NamedTuple

import d20
import icepool
from dyce import H, P, explode_n
from icepool import d

from benchmarks.timing import (
    duration,
    markdown_table,
    patience,
    setting,
    time_cold,
    time_warm,
    times,
)
from statwright.dice import joint_odds, odds, roll
from statwright.language.syntax.parser import parse

PATIENCE = 12


class Case(NamedTuple):
    text: str
    icepool: Callable[[], Any]
    dyce: Callable[[], Any]


def total(count: int, sides: int) -> Case:
    return Case(f"{count}d{sides}", lambda: count @ d(sides), lambda: count @ H(sides))


def highest(count: int, sides: int, kept: int) -> Case:
    return Case(
        f"{count}d{sides}kh{kept}",
        lambda: d(sides).highest(count, kept),
        lambda: (count @ P(sides)).at(slice(-kept, None)),
    )


def middle(count: int, sides: int, dropped: int) -> Case:
    return Case(
        f"{count}d{sides}dh{dropped}dl{dropped}",
        lambda: d(sides).middle(count, count - 2 * dropped),
        lambda: (count @ P(sides)).at(slice(dropped, -dropped)),
    )


def exploding(count: int, sides: int) -> Case:
    return Case(
        f"{count}d{sides}!",
        lambda: count @ d(sides).explode(depth=10),
        lambda: count @ explode_n(H(sides), n=10),
    )


def rerolled(count: int, sides: int) -> Case:
    def dyce_die() -> Any:
        return H(sides).apply(lambda first, second: second if first <= 2 else first, H(sides))

    return Case(
        f"{count}d{sides}ro<=2",
        lambda: count @ d(sides).reroll([1, 2], depth=1),
        lambda: count @ dyce_die(),
    )


def successes(count: int) -> Case:
    return Case(f"{count}d10cs>=7", lambda: count @ (d(10) >= 7), lambda: count @ H(10).ge(7))


def product(count: int, sides: int) -> Case:
    return Case(
        f"{count}d{sides} * {count}d{sides}",
        lambda: (count @ d(sides)) * (count @ d(sides)),
        lambda: (count @ H(sides)) * (count @ H(sides)),
    )


# Each family runs from what a table rolls to what a designer asks.
ODDS = [
    *(total(3, 6), total(20, 6), total(100, 6), total(1000, 6), total(100, 100)),
    *(highest(4, 6, 3), highest(10, 10, 5), highest(100, 20, 10), highest(1000, 6, 3)),
    *(middle(5, 6, 1), middle(30, 10, 5)),
    *(exploding(3, 6), exploding(10, 10), exploding(50, 6)),
    *(rerolled(4, 6), rerolled(20, 12), rerolled(200, 6)),
    *(successes(5), successes(50), successes(1000)),
    *(product(2, 6), product(5, 10), product(20, 20)),
]

# Ours, then d20's spelling.
ROLLS = [
    ("1d20", "1d20"),
    ("1d20+5", "1d20+5"),
    ("1d20+5 >= 15", "1d20+5 >= 15"),
    ("2d20kh1+7", "2d20kh1+7"),
    ("3d6", "3d6"),
    ("4d6kh3", "4d6kh3"),
    ("1d6!", "1d6e6"),
    ("3d6!", "3d6e6"),
    ("2d6ro<=2+4", "2d6ro<3+4"),
    ("8d6min2", "8d6mi2"),
    ("1d8[slashing]+2d6[fire]+3", "1d8[slashing]+2d6[fire]+3"),
    ("(1d4+1)*3", "(1d4+1)*3"),
    ("100d6", "100d6"),
]


def forget_icepool() -> None:
    """dyce keeps nothing between calls. icepool keeps dice, pools, binomials and evaluations."""
    icepool.d.cache_clear()
    icepool.generator.pool.PoolSource._new_raw.cache_clear()
    icepool.math.comb_row_cache.clear()
    for evaluator in vars(icepool.evaluator).values():
        if not isinstance(evaluator, type):
            getattr(evaluator, "_cache", {}).clear()


def time_peer(
    text: str, work: Callable[[], Any], forget: Callable[[], object], seconds: float = 0.3
) -> float:
    """Infinite if the peer runs out of patience."""
    results: list[Mapping[int, int]] = [{}]

    def keep_result() -> None:
        results.append(work())

    def start_afresh() -> None:
        results.clear()
        forget()

    try:
        with patience(PATIENCE):
            seconds = time_cold(keep_result, start_afresh, seconds)
    except TimeoutError:
        return inf
    ours, denominator = joint_odds(text)
    theirs = {
        tuple(n) if isinstance(n, Sequence) else int(n): w for n, w in results[0].items() if w
    }
    whole = sum(theirs.values())
    scaled = {n: weight * denominator for n, weight in theirs.items()}
    if scaled != {n: weight * whole for n, weight in ours.items()}:
        raise SystemExit(f"The odds of {text} differ from a peer's.")
    return seconds


def report_odds() -> None:
    rows, ratios = [], []
    for case in ODDS:
        ours = time_cold(partial(odds, case.text), parse.cache_clear)
        peers = [
            time_peer(case.text, case.icepool, forget_icepool),
            time_peer(case.text, case.dyce, lambda: None),
        ]
        ratios.append(min(*peers, PATIENCE) / ours)
        shown = [f"over {PATIENCE} s" if each == inf else duration(each) for each in peers]
        ratio = "over " * (min(peers) == inf) + times(ratios[-1])
        rows.append([f"`{case.text}`", duration(ours), *shown, ratio])
    print("\n### Exact odds\n\nParsing is included, and nothing is cached between repeats.\n")
    print(markdown_table(["Dice", "Statwright", "icepool", "dyce", "Against the faster"], rows))
    print(f"\nGeometric mean {times(geometric_mean(ratios))}, least {times(min(ratios))}.")


def report_rolls() -> None:
    rows, ratios = [], []
    for text, their_text in ROLLS:
        ours, theirs = time_warm(partial(roll, text), partial(d20.roll, their_text))
        ratios.append(theirs / ours)
        rows.append([f"`{text}`", duration(ours), duration(theirs), times(ratios[-1])])
    print("\n### Rolls\n\nEvery die is recorded, and both parse caches are warm.\n")
    print(markdown_table(["Dice", "Statwright", "d20", "Against d20"], rows))
    print(f"\nGeometric mean {times(geometric_mean(ratios))}, least {times(min(ratios))}.")


def main() -> None:
    warnings.filterwarnings("ignore", message=".*experimental")
    # icepool goes one call deeper for each die of `1000d6`.
    sys.setrecursionlimit(6_000)
    print(setting("icepool", "dyce", "d20", "python-flint"))
    reports = {"odds": report_odds, "rolls": report_rolls}
    for name in sys.argv[1:] or reports:
        reports[name]()


if __name__ == "__main__":
    main()
