"""Forecast a fight at each value of one axis, or at each pair of values of two."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from msgspec import structs

from statwright.analysis import limits
from statwright.analysis.forecast import words
from statwright.analysis.forecast.axes import Axis
from statwright.analysis.forecast.forecaster import Forecaster, Run
from statwright.analysis.forecast.lineup import Lineup
from statwright.analysis.forecast.matchup import Matchup
from statwright.analysis.forecast.model import (
    Count,
    Sweep,
    SweepCell,
    SweptAxis,
    SweptValue,
    Varied,
)
from statwright.errors import InputError, LimitError, StatwrightError

_Place = tuple[SweptValue, ...]

# A varied side is not made larger once the other's chance is below this.
_HOPELESS = 0.02
# Where no value tips the balance, one that comes this near is fair all the same.
_NEARLY_EVEN = 0.15
_MOST_COUNTS_IN_A_GRID = 8


class Sweeper:
    def __init__(self, matchup: Matchup, axes: Sequence[Axis]) -> None:
        """Each value is checked here, before any fight is played."""
        if len(axes) > 2 or len({each.name for each in axes}) < len(axes):
            raise InputError("Vary one thing, or two different ones for a grid.", key="vary")
        if axes[1:]:
            usual = range(1, _MOST_COUNTS_IN_A_GRID + 1)
            axes = [each._replace(values=each.values or usual) for each in axes]
        if prod(len(each.values) for each in axes) > limits.SWEPT_CELLS:
            raise LimitError(f"A sweep has at most {limits.SWEPT_CELLS:,} cells.", key="vary")
        self._matchup, self._axes = matchup, axes
        self._skipped: dict[str, None] = {}
        self._runs: dict[_Place, Run] = {}
        self.lineups = dict(self._lineups())
        if not self.lineups:
            raise InputError(f"None of those can be tried. {next(iter(self._skipped))}")

    def _lineups(self) -> Iterator[tuple[_Place, Lineup]]:
        axes, matchup = self._axes, self._matchup
        if not axes[0].values:
            room = limits.FIGHTERS + 1 - sum(map(len, axes[0].apply(matchup, 1).teams))
            axes = [axes[0]._replace(values=range(1, min(room, limits.VARIED) + 1))]
        for place in product(*(each.values for each in axes)):
            if changed := self._changed(place):
                yield place, changed.lineup()

    def _changed(self, place: _Place) -> Matchup | None:
        """Items come after values, which they may require, and copies are made last."""
        matchup, pairs = self._matchup, zip(self._axes, place, strict=True)
        for axis, value in sorted(
            pairs, key=lambda pair: (bool(pair[0].counted), pair[0].is_items)
        ):
            try:
                matchup = axis.apply(matchup, value)
            except StatwrightError as error:
                if not axis.is_items:
                    raise
                # A refusal to take an item names both it and whoever would take it.
                why = str(error) if error.problem.who else f"{value}: {error}"
                self._skipped[why.rstrip(".") + "."] = None
                return None
        return matchup

    def run(self, forecaster: Forecaster, size: float) -> tuple[Sweep, Varied | None]:
        """`size` is its share of all the work."""
        axis, runs = self._axes[0], self._runs
        if axis.values:
            cells = forecaster.cells(list(self.lineups.values()), size, solving=False)
            runs.update(zip(self.lineups, cells, strict=True))
            return self._sweep(forecaster), None
        assert axis.counted
        team, name = axis.counted

        def chance(count: int) -> float:
            """That of the side which is not varied."""
            if (count,) not in runs:
                # How many counts there will be is not known, so each has a share of what is left.
                part = size / 8 * (7 / 8) ** len(runs)
                [runs[count,]] = forecaster.cells([self.lineups[count,]], part, solving=True)
            return runs[count,].chances.wins[team == 0]

        fair = _fair_count(chance, len(self.lineups))
        sweep = self._sweep(forecaster)
        counts = [
            Count(count=int(place[0]), **structs.asdict(runs[place].chances))
            for place in sorted(runs)
        ]
        summary = words.qualified(sweep.summary, sweep.not_played)
        return sweep, Varied(
            name=name,
            side=min(team, 1) + 1,
            counts=counts,
            fair=fair,
            summary=summary,
            not_played=sweep.not_played,
        )

    @property
    def warnings(self) -> list[str]:
        lead = "The table's own engine had to play some cells, which have fewer fights."
        return [f"{lead} {run.slow_because}" for run in self._runs.values() if run.slow_because][:1]

    def _sweep(self, forecaster: Forecaster) -> Sweep:
        runs = {place: self._runs[place] for place in self.lineups if place in self._runs}
        names = [each.name for each in self._axes]
        cells = [
            SweepCell(values=dict(zip(names, place, strict=True)), **structs.asdict(run.chances))
            for place, run in runs.items()
        ]
        axes = [
            SweptAxis(name, list({c.values[name]: None for c in cells}), bool(axis.counted))
            for name, axis in zip(names, self._axes, strict=True)
        ]
        fairest = min(cells, key=_unevenness)
        gaps = [each.wins[0] - each.wins[1] for each in cells]
        is_fair = min(gaps) < 0 < max(gaps) or _unevenness(fairest) <= 2 * _NEARLY_EVEN
        fights = max((run.fights for run in runs.values() if run.fights), default=None)
        return Sweep(
            axes=axes,
            cells=cells,
            fair=fairest.values,
            is_fair=is_fair,
            summary=_summary(axes, cells, fairest, is_fair),
            fights=fights,
            seed=forecaster.seed if fights else None,
            not_played=list({each: None for run in runs.values() for each in run.not_played}),
            skipped=list(self._skipped),
        )


def _unevenness(cell: SweepCell) -> float:
    """A fight that is always drawn is as far from even as one that is always won."""
    return sum(abs(each - 0.5) for each in cell.wins)


def _fair_count(chance: Callable[[int], float], most: int) -> int | None:
    """Try more and more until `chance` is hopeless, and close in on the count nearest to even."""
    tried = [1]
    while chance(count := tried[-1]) >= _HOPELESS and count < most:
        tried.append(min(most, count + max(1, count // 6)))
    high = next((each for each in tried if chance(each) <= 0.5), tried[-1])
    low = tried[max(0, tried.index(high) - 1)]
    while high - low > 1 and chance(high) <= 0.5:
        middle = (low + high) // 2
        low, high = (low, middle) if chance(middle) <= 0.5 else (middle, high)
    closest = min(high, low, key=lambda each: abs(chance(each) - 0.5))
    is_crossed = chance(high) <= 0.5 < chance(low)
    return closest if is_crossed or abs(chance(closest) - 0.5) <= _NEARLY_EVEN else None


def _summary(
    axes: Sequence[SweptAxis], cells: Sequence[SweepCell], fairest: SweepCell, is_fair: bool
) -> str:
    def described(values: Mapping[str, SweptValue]) -> str:
        return words.listing(words.swept(each, values[each.name], in_full=True) for each in axes)

    lead, best = "", max(cells, key=lambda each: each.wins[0])
    if not axes[1:] and isinstance(axes[0].values[0], str):
        lead = f"Side 1 does best with {described(best.values)}: {words.percent(best.wins[0])}. "
    lead += "The fairest fight has" if is_fair else "None is fair. The nearest has"
    text = f"{lead} {described(fairest.values)}, where side 1 wins {words.percent(fairest.wins[0])}"
    draws = f" and {words.percent(fairest.draws)} of fights are draws" * (fairest.draws >= 0.005)
    return f"{text}{draws}."
