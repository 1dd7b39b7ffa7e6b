"""Forecast one fight: solve it if it is small, sample it otherwise, and failing that play it."""

from collections.abc import Callable
from math import sqrt

from statwright.analysis import limits
from statwright.analysis.forecast import words
from statwright.analysis.forecast.lineup import Assumptions, Lineup
from statwright.analysis.forecast.model import FighterOdds, Forecast
from statwright.analysis.forecast.not_played import not_played
from statwright.analysis.forecast.simulator import Simulator
from statwright.analysis.forecast.tally import Tally
from statwright.play.scene import points

# Is told the share of the work that is done. It may raise, to stop the forecast.
Progress = Callable[[float], None]

_Z = 1.959964


class Forecaster:
    def __init__(self, seed: int, *, focus: bool) -> None:
        self._seed, self._assumptions = seed, Assumptions((focus, focus))

    def forecast(
        self, lineup: Lineup, fights: int | None, progress: Progress, usual: int
    ) -> Forecast:
        """Without `fights`, it is solved if it can be, and otherwise sampled `usual` times."""
        simulator, assumptions = Simulator([lineup], lambda: progress(0)), self._assumptions
        tactics, count = simulator.find_tactics(lineup, assumptions), fights or usual

        def report(so_far: list[Tally]) -> None:
            progress(so_far[0].fights / count)

        solved = None if fights else simulator.solve(lineup, tactics, assumptions)
        [tally] = solved or simulator.sample(
            lineup,
            tactics,
            assumptions,
            None if count == limits.USUAL_FIGHTS and not fights else count,
            self._seed,
            report,
        )
        plans = {each.id: simulator.plan(tactics, each) for each in lineup.fighters}
        harmless = [each for each in lineup.fighters if plans[each.id].harmless]
        total = tally.fights
        wins = tally.results[0] / total, tally.results[1] / total
        headline, missing = words.summary(lineup, tally), not_played(simulator, tactics, lineup)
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
            fighters=[
                FighterOdds(
                    name=each.name,
                    side=each.side + 1,
                    down=min(1.0, own.down / total),
                    dead=min(1.0, own.dead / total),
                    points=max(0, points(each.state)),
                    left=own.left / total,
                    uses=list(own.uses),
                )
                for each, own in zip(lineup.fighters, tally.fighters, strict=True)
            ],
            ruleset=lineup.fighters[0].state.record.ruleset,
            from_round=lineup.order.round if lineup.order else None,
            warnings=words.warnings(lineup, tally, harmless, simulator.slow_because),
            assumed=words.assumed(lineup, focus=assumptions.focus[0]),
            not_played=missing,
            passed_over=words.passed_over(
                lineup, {k: each.passed_over for k, each in plans.items()}
            ),
        )


def _margin(share: float, fights: float) -> float:
    """Half of Wilson's interval, which is not 0 even if every fight went one way."""
    spread = sqrt(share * (1 - share) * fights + _Z**2 / 4)
    return _Z * spread / (fights + _Z**2)
