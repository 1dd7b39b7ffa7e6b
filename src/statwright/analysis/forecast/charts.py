"""A forecast as the rows and bars that the terminal, the browser and a picture all show."""

from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from statwright.analysis.forecast.model import FighterOdds, Forecast, NotPlayed
from statwright.analysis.forecast.words import left_out, reasons, share, stem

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
    if forecast.exact:
        return "Solved exactly."
    margin = f"{100 * forecast.margin:.{1 if forecast.margin >= 0.001 else 2}f}"
    margin = "0.01" if float(margin) == 0 else margin
    played = f"{forecast.fights:,} fight{'s' * (forecast.fights != 1)}"
    return f"From {played}, give or take {margin}%. Seed {forecast.seed}."


def missing(forecast: Forecast) -> list[NotPlayed]:
    """What was not played, in this fight and in those that it is varied to or compared with."""
    parts = [forecast, forecast.varied, *(each.forecast for each in forecast.compared)]
    return [each for part in parts if part for each in part.not_played]


def caveat(forecast: Forecast) -> str:
    return left_out(missing(forecast))


def explained(forecast: Forecast) -> dict[str, list[str]]:
    """The notes at the foot of a forecast, by heading."""
    return {
        "Not played": reasons(missing(forecast)),
        "Assumed": forecast.assumed,
        "Passed over": forecast.passed_over,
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
    title = (
        f"Rounds{' from here' * bool(forecast.from_round)}: {forecast.mean_rounds:.1f} on average"
    )
    return Panel(title, bars, max(each.chance for each in bars))


def fighters(forecast: Forecast) -> list[FighterOdds]:
    """Copies who begin a fresh fight alike share a row, with the figures for each one of them."""

    def kind(each: FighterOdds) -> object:
        return each.name if forecast.from_round else (each.side, stem(each.name), each.points)

    rows = []
    for _, alike in groupby(forecast.fighters, kind):
        first, *_ = same = list(alike)
        rows.append(
            FighterOdds(
                name=f"{stem(first.name)} (each of {len(same)})" if same[1:] else first.name,
                side=first.side,
                down=fmean(each.down for each in same),
                dead=fmean(each.dead for each in same),
                points=first.points,
                left=fmean(each.left for each in same),
                uses=list({use: None for each in same for use in each.uses}),
            )
        )
    return rows


def falls(forecast: Forecast) -> Panel:
    return Panel("Who goes down", [Bar(f.name, f.down, f.side) for f in fighters(forecast)])


def counts(forecast: Forecast) -> Panel | None:
    """The chance of the side that is not varied."""
    if not (varied := forecast.varied):
        return None
    side, bars = 2 - varied.side, []
    # Counts at which the chance reads the same share a bar.
    runs = groupby(varied.counts, lambda n: (share(n.wins[side]), n.count == varied.fair))
    for (_, is_fair), alike in runs:
        first, *more = alike
        span = f"{first.count}–{more[-1].count}" if more else first.count
        bars.append(Bar(f"{span} × {varied.name}", first.wins[side], side + 1, "fair" * is_fair))
    return Panel(f"The chance for {forecast.sides[side]}", bars)


def comparison(forecast: Forecast) -> Panel | None:
    if not forecast.compared:
        return None
    others = (Bar(each.label, each.forecast.wins[0], 1) for each in forecast.compared)
    first = Bar(forecast.sides[0], forecast.wins[0], 1)
    return Panel(f"The chance against {forecast.sides[1]}", [first, *others])


def panels(forecast: Forecast) -> list[Panel]:
    drawn = (winners, comparison, counts, lengths, falls)
    return [panel for draw in drawn if (panel := draw(forecast))]
