"""Forecast one fight: solve it if it is small, sample it otherwise, and failing that play it."""

from collections.abc import Callable
from contextlib import suppress
from math import sqrt

from statwright.analysis import limits
from statwright.analysis.forecast import words
from statwright.analysis.forecast.direct import play_directly
from statwright.analysis.forecast.fighter import Fighter, Lineup
from statwright.analysis.forecast.formulas import reads_names
from statwright.analysis.forecast.model import FighterOdds, Forecast
from statwright.analysis.forecast.not_played import not_played
from statwright.analysis.forecast.rehearsal.transitions import LateRefusalError, Rehearsal
from statwright.analysis.forecast.tables.lookup import OutgrownError
from statwright.analysis.forecast.tables.runs import Tabled
from statwright.analysis.forecast.tactics import Tactics
from statwright.analysis.forecast.tally import Tally
from statwright.errors import InputError
from statwright.play.scene import points

# Is told the share of the work that is done. It may raise, to stop the forecast.
Progress = Callable[[float], None]

_Z = 1.959964
_RUNS_TO_A_PULSE = 500


class Forecaster:
    """What it learns of the rules in one fight serves for the next."""

    def __init__(self, seed: int) -> None:
        self._seed, self._done = seed, 0.0
        self._progress: Progress = lambda _: None
        self._rehearsal = Rehearsal(self._pulse)

    def forecast(
        self, lineup: Lineup, fights: int | None, progress: Progress, usual: int
    ) -> Forecast:
        """Without `fights`, it is solved if it can be, and otherwise sampled `usual` times."""
        self._progress, self._done = progress, 0.0
        by_name = any(map(reads_names, {each.state for each in lineup.fighters}))
        atlas = self._rehearsal.atlas
        if len(atlas) > limits.FORECAST_STATES or by_name != atlas.by_name:
            self._rehearsal = Rehearsal(self._pulse, by_name=by_name)
        try:
            return self._forecast(lineup, fights, usual)
        except (LateRefusalError, InputError):
            # Played whole, a move that has an error is named in it.
            self._rehearsal = Rehearsal(self._pulse, by_name=by_name, putting_off=False)
            return self._forecast(lineup, fights, usual)

    def _forecast(self, lineup: Lineup, fights: int | None, usual: int) -> Forecast:
        tactics = Tactics(self._rehearsal)
        harmless = _harmless(lineup, tactics)
        tally = self._tally(lineup, tactics, fights, usual)
        total = tally.fights
        wins = tally.results[0] / total, tally.results[1] / total
        headline, missing = words.summary(lineup, tally), not_played(lineup, tactics, tally)
        return Forecast(
            summary=words.qualified(headline, missing),
            headline=headline,
            sides=(words.side_words(lineup, 0), words.side_words(lineup, 1)),
            wins=wins,
            draws=tally.results[2] / total,
            margin=0.0 if tally.exact else max(_margin(each, total) for each in wins),
            exact=tally.exact,
            fights=None if tally.exact else round(total),
            seed=None if tally.exact else self._seed,
            rounds={n: count / total for n, count in sorted(tally.rounds.items())},
            mean_rounds=sum(n * count for n, count in tally.rounds.items()) / total,
            fighters=_fighters(lineup, tally, tactics),
            ruleset=lineup.fighters[0].state.record.ruleset,
            from_round=lineup.order.round if lineup.order else None,
            warnings=words.warnings(
                lineup, tally, harmless, None if tally.exact else fights or usual
            ),
            assumed=words.assumed(lineup),
            not_played=missing,
            passed_over=words.passed_over(lineup, tactics.used, missing),
        )

    def _tally(self, lineup: Lineup, tactics: Tactics, fights: int | None, usual: int) -> Tally:
        count = fights or usual

        def report(done: int) -> None:
            self._done = done / count
            self._progress(self._done)

        if fights is None:
            with suppress(OutgrownError):
                return Tabled(lineup, tactics, solving=True).solve(lambda: report(0))
        with suppress(OutgrownError):
            return Tabled(lineup, tactics).sample(count, self._seed, report)
        return play_directly(lineup, tactics, count, self._seed, report)

    def _pulse(self) -> None:
        if self._rehearsal.work % _RUNS_TO_A_PULSE == 0:
            self._progress(self._done)


def _harmless(lineup: Lineup, tactics: Tactics) -> list[Fighter]:
    """Those who can hurt none of their foes."""
    atlas = tactics.rehearsal.atlas
    pairs = tactics.pairings(lineup)
    able = {(a.side, atlas.of(a.state)) for a, b in pairs if tactics.can_hurt(a, b)}
    return [each for each in lineup.fighters if (each.side, atlas.of(each.state)) not in able]


def _margin(share: float, fights: float) -> float:
    """Half of Wilson's interval, which is not 0 even if every fight went one way."""
    spread = sqrt(share * (1 - share) * fights + _Z**2 / 4)
    return _Z * spread / (fights + _Z**2)


def _fighters(lineup: Lineup, tally: Tally, tactics: Tactics) -> list[FighterOdds]:
    found = [
        FighterOdds(
            name=each.name,
            side=each.side + 1,
            down=0.0,
            dead=0.0,
            points=max(0, points(each.state)),
            left=0.0,
            uses=list(tactics.used[each.id]),
        )
        for each in lineup.fighters
    ]
    for (column, known, fell), count in tally.ends.items():
        found[column].down += count * fell
        found[column].dead += count * known.dead
        found[column].left += count * max(0, known.points)
    for each in found:
        each.down, each.dead = (min(1.0, count / tally.fights) for count in (each.down, each.dead))
        each.left /= tally.fights
    return found
