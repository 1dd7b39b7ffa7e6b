"""A forecast as the rows and bars that the terminal, the browser and a picture all show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from statwright.analysis.forecast import words
from statwright.analysis.forecast.lineup import stem
from statwright.analysis.forecast.model import FighterOdds, Forecast, NotPlayed, SideValue
from statwright.language.values import show_value

_MOST_BARS = 12
# Lengths of fight that are this unlikely, all together, share the last bar.
_TAIL = 0.005


class Bar(NamedTuple):
    label: str
    chance: float
    # Whose it is: 1, 2, or 0 for neither.
    side: int = 0
    note: str = ""


class Panel(NamedTuple):
    title: str
    bars: list[Bar]
    # The chance that fills the width.
    full: float = 1.0


def basis(forecast: Forecast) -> str:
    return words.basis(forecast.fights, forecast.margin, forecast.seed)


def missing(forecast: Forecast) -> list[NotPlayed]:
    """What was not played, in this fight and in those that it is varied to or compared with."""
    parts = [forecast, forecast.sweep, *(each.forecast for each in forecast.compared)]
    return [each for part in parts if part for each in part.not_played]


def cautions(forecast: Forecast) -> list[str]:
    """What to know before trusting the chance."""
    found = [words.range_note(forecast), words.left_out(missing(forecast)), *forecast.warnings]
    return list(filter(None, found))


def side_values(forecast: Forecast) -> list[str]:
    """A sentence for each side that has any."""

    def shown(each: SideValue) -> str:
        if isinstance(value := each.value, bool):
            return each.label
        text = f"{round(value, 2):,}" if isinstance(value, int | float) else show_value(value)
        return f"{each.label} {text}"

    def whose(each: SideValue) -> str:
        return f"Fight {each.fight}" if forecast.day and each.side == 2 else f"Side {each.side}"

    by_side = groupby(forecast.side_values, whose)
    return [f"{name}: {'; '.join(map(shown, values))}." for name, values in by_side]


def explained(forecast: Forecast) -> dict[str, list[str]]:
    """The notes at the foot of a forecast, by heading."""
    return {
        "Tactics": [
            *forecast.tactics,
            *[" ".join(forecast.passed_over)] * bool(forecast.passed_over),
        ],
        "Not played": words.reasons(missing(forecast)),
        "Assumed": forecast.assumed,
    }


def winners(forecast: Forecast) -> Panel:
    bars = [Bar(forecast.sides[side], forecast.wins[side], side + 1) for side in (0, 1)]
    return Panel("Who wins", bars + [Bar("A draw", forecast.draws)] * (forecast.draws > 1e-9))


def lengths(forecast: Forecast) -> Panel:
    rounds = forecast.rounds
    first, last = min(rounds), max(rounds)
    while sum(chance for n, chance in rounds.items() if n <= first) < _TAIL / 10:
        first += 1
    while sum(chance for n, chance in rounds.items() if n >= last) < _TAIL:
        last -= 1
    step = (last - first) // _MOST_BARS + 1
    bars = []
    for start in range(first, last + 1, step):
        low = start if start > first else min(rounds)
        high = start + step - 1 if start + step <= last else max(rounds)
        label = str(low) if low == high else f"{low}+" if high > last else f"{low}–{high}"
        bars.append(Bar(label, sum(chance for n, chance in rounds.items() if low <= n <= high)))
    which = " of the first fight" if forecast.day else " from here" * bool(forecast.from_round)
    title = f"Rounds{which}: {forecast.mean_rounds:.1f} on average"
    return Panel(title, bars, max(each.chance for each in bars))


def fighters(forecast: Forecast) -> tuple[str, list[FighterOdds]]:
    """A title and rows. Copies who begin a fresh fight alike share a row of their averages."""

    def kind(each: FighterOdds) -> object:
        return each.name if forecast.from_round else (each.side, stem(each.name), each.points)

    title, everyone = "Who falls", forecast.fighters
    if reached := [each for each in forecast.day if each.reached]:
        title, everyone = f"Who falls in fight {len(reached)}", reached[-1].fighters
    return title, [_averaged(list(alike)) for _, alike in groupby(everyone, kind)]


def _averaged(same: Sequence[FighterOdds]) -> FighterOdds:
    first, used_up = same[0], defaultdict[str, float](float)
    for each in same:
        for name, amount in each.used_up.items():
            used_up[name] += amount / len(same)
    return FighterOdds(
        name=f"{stem(first.name)} (each of {len(same)})" if same[1:] else first.name,
        side=first.side,
        down=fmean(each.down for each in same),
        dead=fmean(each.dead for each in same),
        points=first.points,
        left=fmean(each.left for each in same),
        uses=first.uses,
        used_up=used_up,
    )


def example(forecast: Forecast) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """A title for each round, and its reports."""
    for number, steps in groupby(forecast.example, lambda each: each.round):
        yield f"An example: round {number}", [each for step in steps for each in step.reports]


def falls(forecast: Forecast) -> Panel:
    title, rows = fighters(forecast)
    return Panel(title, [Bar(each.name, each.down, each.side) for each in rows])
