"""Forecast one lineup: solve it if it is small and sample it otherwise, then read the tallies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

from msgspec import structs

from statwright import threads
from statwright.analysis import limits
from statwright.analysis.forecast import figures, sentences, words
from statwright.analysis.forecast.lineup import EVERYONE, Assumptions, Lineup
from statwright.analysis.forecast.model import Chances, ExampleStep, Forecast, NotPlayed, SideValue
from statwright.analysis.forecast.not_played import not_played
from statwright.analysis.forecast.simulator import Simulator
from statwright.analysis.forecast.tactics import Tactics
from statwright.analysis.forecast.tally import Tally
from statwright.play.scene import points
from statwright.views.play_reports import reports_of

_EXTREMES = (
    Assumptions(focus=(False, True), catches=(1, EVERYONE)),
    Assumptions(focus=(True, False), catches=(EVERYONE, 1)),
)


class Meter:
    """Adds up the shares of the work that are done, and tells them. The listener may raise."""

    def __init__(self, listener: Callable[[float], None] | None) -> None:
        self._listener = listener
        self.done = self._told = 0.0

    def tell(self, more: float = 0) -> None:
        self._told = min(1, max(self._told, self.done + more))
        if self._listener:
            self._listener(self._told)


class Settings(NamedTuple):
    # With None, a fight is solved if it can be.
    fights: int | None
    seed: int
    assumptions: Assumptions
    meter: Meter


class Run(NamedTuple):
    chances: Chances
    # None where it was solved.
    fights: int | None
    mean_rounds: float
    not_played: list[NotPlayed]
    slow_because: str


class Forecaster:
    """Its lineups are compiled together. Each `size` is a share of the work."""

    def __init__(self, lineups: Sequence[Lineup], settings: Settings) -> None:
        self._fights, self.seed, self._assumptions, self._meter = settings
        self._simulator = Simulator(lineups, self._meter.tell)

    def cells(self, lineups: Sequence[Lineup], size: float, *, solving: bool) -> Iterator[Run]:
        """Only the figures, and from fewer fights. Unless `solving`, only the tiny are solved."""
        for start in range(0, len(lineups), cores := threads.cores()):
            batch = lineups[start : start + cores]
            found = self._simulator.find_tactics(batch, self._assumptions)
            for lineup, tactics in zip(batch, found, strict=True):
                yield self._cell(lineup, tactics, size / len(lineups), solving)

    def _cell(self, lineup: Lineup, tactics: Tactics, size: float, solving: bool) -> Run:
        solving |= prod(max(1, points(f.state)) for f in lineup.fighters) <= limits.SOLVED_CELL
        tallies = self._play(lineup, tactics, size, limits.USUAL_VARIED_FIGHTS, solving=solving)
        missing, first = not_played(self._simulator, tactics, lineup), tallies[0]
        chances = figures.whole_day(lineup, tallies)
        slow = self._simulator.slow_because(lineup)
        return Run(chances, figures.sampled(first), figures.mean_rounds(first), missing, slow)

    def forecast(
        self,
        lineup: Lineup,
        size: float,
        so_far: Callable[[Forecast], None] | None = None,
        *,
        example: bool = False,
    ) -> Forecast:
        [tactics] = self._simulator.find_tactics([lineup], self._assumptions)
        report = partial(self._report, lineup, tactics, list(figures.side_values(lineup)))
        tell = (lambda tallies: so_far(report(tallies))) if so_far else lambda _: None
        found = report(self._play(lineup, tactics, size, None, tell, solving=True))
        ends = [found.wins[0], *self._extremes(lineup, tactics)]
        found.range = min(ends), max(ends)
        found.summary = words.summary(found, found.not_played)
        if example:
            found.example, found.seed = list(self._example(lineup, tactics)), self.seed
        return found

    def _report(
        self,
        lineup: Lineup,
        tactics: Tactics,
        side_values: list[SideValue],
        tallies: Sequence[Tally],
    ) -> Forecast:
        simulator, first = self._simulator, tallies[0]
        chances = figures.whole_day(lineup, tallies)
        plans = [(each, simulator.plan(tactics, each)) for each in lineup.everyone]
        ours, theirs = (words.names_of(sentences.standing(lineup, side)) for side in (0, 1))
        made = Forecast(
            **structs.asdict(chances),
            summary="",
            headline=sentences.headline(lineup, chances, first),
            cost=sentences.cost(lineup, chances),
            sides=(ours, "The day's foes" if lineup.later else theirs),
            range=(chances.wins[0], chances.wins[0]),
            exact=first.exact,
            fights=figures.sampled(first),
            seed=None if first.exact else self.seed,
            rounds={n: count / first.fights for n, count in sorted(first.rounds.items())},
            mean_rounds=figures.mean_rounds(first),
            fighters=figures.fighters(lineup.fighters, first),
            ruleset=lineup.fighters[0].state.record.ruleset,
            from_round=lineup.order.round if lineup.order else None,
            side_values=side_values,
            warnings=list(
                sentences.warnings(lineup, tallies, plans, simulator.slow_because(lineup))
            ),
            tactics=sentences.tactics(plans),
            assumed=sentences.assumed(lineup, self._assumptions),
            not_played=not_played(simulator, tactics, lineup),
            passed_over=sentences.passed_over(plans),
            day=figures.each_fight(lineup, tallies) if lineup.later else [],
        )
        made.summary = words.summary(made, made.not_played)
        return made

    def _play(
        self,
        lineup: Lineup,
        tactics: Tactics,
        size: float,
        usual: int | None,
        so_far: Callable[[Sequence[Tally]], None] = lambda _: None,
        *,
        solving: bool,
    ) -> Sequence[Tally]:
        simulator, meter, given = self._simulator, self._meter, self._assumptions
        fights = self._fights or (None if simulator.slow_because(lineup) else usual)

        def progress(tallies: Sequence[Tally]) -> None:
            so_far(tallies)
            meter.tell(size * tallies[0].fights / (fights or limits.USUAL_FIGHTS))

        solved = solving and not self._fights and simulator.solve(lineup, tactics, given)
        tallies = solved or simulator.sample(lineup, tactics, given, fights, self.seed, progress)
        meter.done += size
        meter.tell()
        return tallies

    def _extremes(self, lineup: Lineup, tactics: Tactics) -> list[float]:
        """The first side's chance at each. Their seed is fixed, so that a solution has no luck."""
        if all(len(each) == 1 for each in (lineup.side(0), *lineup.foes_by_fight)):
            return []
        simulator = self._simulator
        most = limits.SLOW_RANGE_FIGHTS if simulator.slow_because(lineup) else limits.RANGE_FIGHTS
        fights = min(self._fights or most, most)
        played = (
            simulator.sample(lineup, tactics, each, fights, 0, lambda _: self._meter.tell())
            for each in _EXTREMES
        )
        return [figures.whole_day(lineup, each).wins[0] for each in played]

    def _example(self, lineup: Lineup, tactics: Tactics) -> Iterator[ExampleStep]:
        for blow in self._simulator.example(lineup, tactics, self._assumptions, self.seed):
            reports = reports_of(blow.before, blow.played)
            texts = {who: each.paragraph() for who, each in reports.items() if each.is_news}
            # At the table, whoever typed a move knows which it was.
            if blow.move and (label := blow.move[1]) not in texts.get(who := blow.move[0], ""):
                texts = {who: f"{label}. {texts.pop(who, '')}".strip()} | texts
            states = blow.before.states
            if told := [(states[who].record.name, text) for who, text in texts.items()]:
                yield ExampleStep(blow.round, told)
