"""Find tactics by playing: try a change on the same random numbers, and keep it if it helps."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import sqrt
from operator import mul, sub
from typing import NamedTuple

from statwright.analysis.forecast.changes import TacticChange, changes_for
from statwright.analysis.forecast.fights.arena import Arena
from statwright.analysis.forecast.fights.loop import MOST_AT_ONCE
from statwright.analysis.forecast.options import Option
from statwright.analysis.forecast.probes import Harm
from statwright.analysis.forecast.tactics import Tactics
from statwright.play.compiled.kinds import Kind

# Tactics are found on random numbers of their own, whatever the forecast's seed.
_SIFTING, _PROVING = 0x5EA2C400, 0x1BADD1CE
# What a win adds to a score. Points left vary less by chance, so sifting goes mostly by them.
_WORTH_OF_A_WIN = {_SIFTING: 256, _PROVING: 1_024}
_PASSES = 4
# A change is kept if its gain is this many standard errors, and at least this much of a score.
_CERTAINTY, _LEAST_GAIN = 2.5, 0.5


class Effort(NamedTuple):
    """A step is one move. Each later trial of a change doubles the fights that it has had."""

    # For the first trial of each change, and the fewest and most fights that this may come to.
    steps: int
    fewest: int
    most: int
    # How many changes go on after each trial, and how many more trials may prove one of the last.
    survivors: Sequence[int]
    proofs: int
    # No more changes are tried after so many steps.
    budget: int


COMPILED = Effort(4_000, 32, 500, (32, 16, 10, 6), 4, 30_000_000)
BY_THE_ENGINE = Effort(40, 4, 8, (3,), 2, 8_000)


class Trial:
    """How much better a side has done with a change than without it, fight for fight."""

    def __init__(self, change: TacticChange, stream: int) -> None:
        self.change, self.stream = change, stream
        self.fights = self._total = self._squares = 0

    def add(self, gains: Sequence[int]) -> None:
        self.fights += len(gains)
        self._total += sum(gains)
        self._squares += sum(map(mul, gains, gains))

    def gain(self, errors: float = 0) -> float:
        """The mean, moved by so many of its standard errors."""
        mean = self._total / self.fights
        return mean + errors * sqrt(max(0, self._squares / self.fights - mean**2) / self.fights)


class Search:
    def __init__(
        self, arena: Arena, tactics: Tactics, effort: Effort, pulse: Callable[[], None]
    ) -> None:
        self._arena, self._effort, self._pulse = arena, effort, pulse
        self._steps, self._untried = 0, set[Option]()
        self._adopt(tactics)

    def improved(self, options: Mapping[Kind, Sequence[Option]], harm: Harm) -> Tactics:
        """Each kind improves its tactics in turn, until none can or the passes are over."""
        kinds, tried = sorted(options, key=lambda kind: kind.side), set[Option]()
        # How many changes had been kept when each last found none.
        kept, content = 0, dict[Kind, int]()
        for kind in kinds * _PASSES:
            if content.get(kind) == kept:
                continue
            changes = changes_for(kind, options, self._tactics, self._uses, harm)
            trials = [Trial(each, _SIFTING) for each in changes]
            found = sum(self._keep_if_better(each, kind) for each in self._sifted(trials, kind))
            tried.update(option for each in trials if each.fights for option in each.change.adds)
            self._untried.update(o for each in trials if not each.fights for o in each.change.adds)
            kept += found
            if not found:
                content[kind] = kept
        return self._tactics._replace(unweighed=frozenset(self._untried - tried))

    def _adopt(self, tactics: Tactics) -> None:
        self._tactics, effort = tactics, self._effort
        self._scores: dict[int, list[int]] = {_SIFTING: [], _PROVING: []}
        self._arena.follow(tactics)
        played = self._arena.play(0, sample := 4 * effort.fewest, _SIFTING)
        self._uses, fights = played.uses, effort.steps * sample // (played.steps + 1)
        self._fights = max(effort.fewest, min(effort.most, fights))

    def _sifted(self, trials: Sequence[Trial], kind: Kind) -> list[TacticChange]:
        """Trials grow longer as the changes that are left grow fewer."""
        for number, most in enumerate(self._effort.survivors):
            for each in trials:
                if self._steps < self._effort.budget:
                    self._extend(each, kind, self._fights << number)
            # The benefit of the doubt is for those that have had few fights.
            hopeful = (
                each for each in trials if each.fights and each.gain(1 - number / 2) > _LEAST_GAIN
            )
            trials = list(_varied(sorted(hopeful, key=lambda each: -each.gain()), most))
        return [each.change for each in trials]

    def _keep_if_better(self, change: TacticChange, kind: Kind) -> bool:
        """It is proved on fresh fights, since those that it was picked for flatter it."""
        trial, start = Trial(change, _PROVING), len(self._effort.survivors) - 2
        for number in range(self._effort.proofs):
            self._extend(trial, kind, self._fights << max(0, start + number))
            if trial.gain(-_CERTAINTY) > 0 and trial.gain() > _LEAST_GAIN:
                self._adopt(change.apply(self._tactics))
                return True
            if trial.gain(1 - number / 2) <= _LEAST_GAIN:
                break
        return False

    def _extend(self, trial: Trial, kind: Kind, fights: int) -> None:
        start, usual = trial.fights, self._scores[trial.stream]
        usual += self._play(self._tactics, trial.stream, len(usual), fights)
        scores = self._play(trial.change.apply(self._tactics), trial.stream, start, fights)
        pair = (usual[start:fights], scores) if kind.side else (scores, usual[start:fights])
        trial.add(list(map(sub, *pair)))

    def _play(self, tactics: Tactics, stream: int, start: int, stop: int) -> list[int]:
        arena, scores = self._arena, list[int]()
        for first in range(start, stop, MOST_AT_ONCE):
            self._pulse()
            arena.follow(tactics)
            arena.set(arena.loop.totals.worth_of_a_win, _WORTH_OF_A_WIN[stream])
            scores += arena.scores(first, min(MOST_AT_ONCE, stop - first), stream)
            self._steps += arena.get(arena.loop.steps)
        return scores


def _varied(trials: Sequence[Trial], most: int) -> Iterator[Trial]:
    """The first so many, of which at most half are about one move."""
    seen: list[object] = []
    for each in trials:
        if len(seen) < most and seen.count(each.change.subject) < max(2, most // 2):
            seen.append(each.change.subject)
            yield each
