"""Find tactics by playing: try a change on the same random numbers, and keep it if it helps."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import sqrt
from operator import mul, sub
from typing import NamedTuple

from statwright.analysis.forecast.changes import Change, changes_for
from statwright.analysis.forecast.fights.arena import Arena
from statwright.analysis.forecast.fights.loop import MOST_AT_ONCE
from statwright.analysis.forecast.options import Option
from statwright.analysis.forecast.probes import Harm
from statwright.analysis.forecast.tactics import Tactics
from statwright.play.compiled.kinds import Kind

# Tactics are found on random numbers of their own, whatever the forecast's seed.
_STREAM = 0x5EA2C400
_PASSES = 3
# A change is kept if its gain is this many standard errors, and at least this much of a score.
_CERTAINTY, _LEAST_GAIN = 2.2, 0.25


class Effort(NamedTuple):
    """A step is one move, or one turn in which nothing can be done."""

    # For the first trial of each change, and the fewest and most fights that this may come to.
    steps: int
    fewest: int
    most: int
    # Each later trial is so many times as long as the first, and is for at most so many changes.
    heats: Sequence[tuple[int, int]]
    # No more changes are tried after so many steps.
    budget: int


COMPILED = Effort(3_000, 48, 250, [(4, 10), (24, 4)], 40_000_000)
BY_THE_ENGINE = Effort(60, 6, 12, [(3, 2)], 6_000)


class Gain(NamedTuple):
    mean: float
    error: float

    @property
    def is_clear(self) -> bool:
        return self.mean > max(_LEAST_GAIN, _CERTAINTY * self.error)


class Search:
    def __init__(
        self, arena: Arena, tactics: Tactics, effort: Effort, pulse: Callable[[], None]
    ) -> None:
        self._arena, self._effort, self._pulse = arena, effort, pulse
        self._steps = 0
        self._adopt(tactics)

    def improved(self, options: Mapping[Kind, Sequence[Option]], harm: Harm) -> Tactics:
        """Each kind improves its tactics in turn, until none can or the passes are over."""
        kinds = sorted(options, key=lambda kind: kind.side)
        # How many changes had been made when each last found none to make.
        made, content = 0, dict[Kind, int]()
        untried = set[Option]()
        for number, kind in enumerate(kinds * _PASSES):
            if content.get(kind) == made:
                continue
            changes = list(changes_for(kind, options[kind], self._tactics, self._used, harm))
            finalists = self._finalists(
                changes, kind.side, untried if number < len(kinds) else set()
            )
            kept = sum(self._keep_if_better(each, kind.side) for each in finalists)
            made += kept
            if not kept:
                content[kind] = made
        return self._tactics._replace(unweighed=frozenset(untried))

    def _adopt(self, tactics: Tactics, scores: Sequence[int] = ()) -> None:
        self._tactics, self._scores, effort = tactics, list(scores), self._effort
        self._arena.follow(tactics)
        played = self._arena.play(0, effort.fewest, _STREAM)
        self._used = played.uses
        self._fights = max(
            effort.fewest, min(effort.most, effort.steps * effort.fewest // (played.steps + 1))
        )

    def _finalists(
        self, changes: Sequence[Change], side: int, untried: set[Option]
    ) -> list[Change]:
        """Trials grow longer as the changes that are left grow fewer."""
        left = list(changes)
        for length, most in zip(
            [1, *(n for n, _ in self._effort.heats)],
            (n for _, n in self._effort.heats),
            strict=False,
        ):
            gains = []
            for each in left:
                if self._steps < self._effort.budget:
                    gains.append((self._trial(each, side, length)[0], each))
                elif length == 1:
                    untried.update(each.adds)
            hopeful = [
                each
                for each in gains
                if each[0].mean + each[0].error * (length == 1) / 2 > _LEAST_GAIN
            ]
            hopeful.sort(key=lambda each: -each[0].mean)
            left = list(_varied([change for _, change in hopeful], most))
        return left

    def _keep_if_better(self, change: Change, side: int) -> bool:
        gain, scores = self._trial(change, side, self._effort.heats[-1][0])
        if gain.is_clear:
            self._adopt(change.apply(self._tactics), scores)
        return gain.is_clear

    def _trial(self, change: Change, side: int, length: int) -> tuple[Gain, list[int]]:
        count = self._fights * length
        if len(self._scores) < count:
            self._scores += self._play(self._tactics, len(self._scores), count)
        scores = self._play(change.apply(self._tactics), 0, count)
        gains = list(map(sub, scores, self._scores))
        mean = sum(gains) / count
        spread = max(0, sum(map(mul, gains, gains)) / count - mean**2)
        return Gain(-mean if side else mean, sqrt(spread / count)), scores

    def _play(self, tactics: Tactics, start: int, stop: int) -> list[int]:
        self._pulse()
        arena, scores = self._arena, list[int]()
        arena.follow(tactics)
        for first in range(start, stop, MOST_AT_ONCE):
            scores += arena.scores(first, min(MOST_AT_ONCE, stop - first), _STREAM)
            self._steps += arena.get(arena.loop.steps)
        return scores


def _varied(changes: Sequence[Change], most: int) -> Iterator[Change]:
    """The first so many, with no more than two that are about one move."""
    seen: list[object] = []
    for each in changes:
        if len(seen) < most and seen.count(each.subject) < 2:
            seen.append(each.subject)
            yield each
