"""For each of the fifth edition's creatures, the level at which the sample party first beats it.

    python -m benchmarks.creature_levels [--fights N] [NAME]... > levels.jsonl
    python -m benchmarks.creature_levels --report levels.jsonl

The party keeps its scores, gear and spells at every level. A level of 21 means that none will do.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from statistics import correlation, mode
from tempfile import TemporaryDirectory
from typing import Any

import statwright as sw
from statwright.analysis.forecast.forecaster import Forecaster, Meter, Settings
from statwright.analysis.forecast.lineup import Assumptions
from statwright.analysis.forecast.matchup import Matchup
from statwright.character.unhurt import fully_recovered

PARTY, TOP_LEVEL, FURTHEST, AT_ONCE = "@wayfarers", 20, 10, 8


@dataclass(eq=False)
class Search:
    """For one creature's level. More levels are taken never to do worse."""

    creature: sw.Character
    # The party loses at `low` and wins at `high`.
    low: int = 0
    high: int = TOP_LEVEL + 1
    step: int = 1

    def __post_init__(self) -> None:
        rating = self.creature["challenge"]
        self.level: int = max(1, min(TOP_LEVEL, round(rating * (rating + 7) / 33)))

    def narrow(self, *, wins: bool) -> None:
        """Few forecasts are made if the first guess was near."""
        if wins:
            self.high, self.level = self.level, self.level - self.step
        else:
            self.low, self.level = self.level, self.level + self.step
        self.step *= 2
        if not self.low < self.level < self.high:
            self.level = (self.low + self.high) // 2


def study(
    creatures: Sequence[sw.Character], party: Sequence[sw.Character], fights: int
) -> Iterator[dict[str, Any]]:
    """Those that wait for the same level are compiled together, so the party is compiled once."""
    waiting = [Search(each) for each in creatures]
    while waiting:
        level = mode(each.level for each in waiting)
        batch = [each for each in waiting if each.level == level][:AT_ONCE]
        heroes = [each.edit({"level": level}) for each in party]
        lineups = [Matchup([heroes, [each.creature]]).lineup() for each in batch]
        forecaster = Forecaster(lineups, Settings(fights, 1, Assumptions(), Meter(None)))
        for each, lineup in zip(batch, lineups, strict=True):
            forecast, name = forecaster.forecast(lineup, 0), each.creature.name
            each.narrow(wins=forecast.wins[0] >= 0.5)
            if each.high - each.low == 1:
                waiting.remove(each)
                yield {
                    "name": name,
                    "challenge": str(each.creature["challenge"]),
                    "not_played": [n.name for n in forecast.not_played if n.fighter == name],
                    "warnings": forecast.warnings,
                    "level": each.high,
                }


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
        names = given.names or [each.name for each in rows]
        creatures = [campaign.creature(name).character for name in names]
        for row in study(creatures, party, given.fights):
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
