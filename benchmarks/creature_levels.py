"""For each of the fifth edition's creatures, the level at which the sample party first beats it.

    python -m benchmarks.creature_levels [--fights N] [NAME]... > levels.jsonl
    python -m benchmarks.creature_levels --report levels.jsonl

The party keeps its scores, gear and spells at every level. A level of 21 means that none will do.
"""

import argparse
import json
import sys
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import correlation
from tempfile import TemporaryDirectory
from typing import Any

import statwright as sw
from statwright.character.unhurt import fully_recovered

PARTY, TOP_LEVEL, FURTHEST = "@wayfarers", 20, 10


def first_level(wins_at: Callable[[int], bool], guess: int) -> int:
    """Few forecasts are made if the guess is near. More levels are taken never to do worse."""
    low, high, step = 0, TOP_LEVEL + 1, 1
    level = max(1, min(TOP_LEVEL, guess))
    while low < level < high:
        if wins_at(level):
            high, level = level, level - step
        else:
            low, level = level, level + step
        step *= 2
    return low + 1 + bisect_left(range(low + 1, high), True, key=wins_at)


def study(creature: sw.Character, party: Sequence[sw.Character], fights: int) -> dict[str, Any]:
    found: dict[str, Any] = {"name": creature.name, "challenge": str(creature["challenge"])}

    def wins_at(level: int) -> bool:
        heroes = [each.edit({"level": level}) for each in party]
        forecast = sw.forecast(heroes, creature, fights=fights, seed=1)
        own = (each for each in forecast.not_played if each.fighter == creature.name)
        found["not_played"] = [each.name for each in own]
        found["warnings"] = forecast.warnings
        return forecast.wins[0] >= 0.5

    rating = creature["challenge"]
    found["level"] = first_level(wins_at, round(rating * (rating + 7) / 29))
    return found


def ranks(values: Sequence[Fraction]) -> list[float]:
    """Those that tie share the mean of their places."""
    ordered = sorted(values)
    return [ordered.index(each) + (ordered.count(each) - 1) / 2 for each in values]


def report(rows: list[dict[str, Any]]) -> None:
    whole = sum(not each["not_played"] for each in rows)
    print(f"Nothing in not_played: {whole} of {len(rows)} ({whole / len(rows):.1%})")
    print("With warnings:", [each["name"] for each in rows if each["warnings"]])
    hard = [each for each in rows if each["level"] > 1]
    by_rating, by_level = (ranks([Fraction(r[k]) for r in hard]) for k in ("challenge", "level"))
    print(f"Rank correlation, of {len(hard)} past level 1: {correlation(by_rating, by_level):.3f}")
    gaps = [
        (level - rating, n)
        for n, (rating, level) in enumerate(zip(by_rating, by_level, strict=True))
    ]
    for gap, number in sorted(gaps, key=lambda each: -abs(each[0]))[:FURTHEST]:
        row = hard[number]
        print(f"{row['name']}: CR {row['challenge']}, level {row['level']}, {gap:+.0f} places")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--fights", type=int, default=200)
    parser.add_argument("--report", type=Path)
    given = parser.parse_args()
    if given.report:
        report(list(map(json.loads, given.report.read_text(encoding="utf-8").splitlines())))
        return
    with TemporaryDirectory() as scratch, sw.Campaign(Path(scratch, "levels")) as campaign:
        campaign.add_samples()
        saved = (each.character for each in campaign.select(PARTY))
        party = [sw.Character(each.game, fully_recovered(each.state)) for each in saved]
        rows = campaign.bestiary("", None, details=False, bundled=True).rows
        for name in given.names or [each.name for each in rows]:
            creature = campaign.creature(name).character
            json.dump(study(creature, party, given.fights), sys.stdout)
            print(flush=True)


if __name__ == "__main__":
    main()
