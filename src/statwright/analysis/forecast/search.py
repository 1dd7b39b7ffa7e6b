"""Find tactics by playing: try a change on the same random numbers, and keep it if it helps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import filterfalse
from math import sqrt
from operator import mul, sub
from typing import NamedTuple

from statwright.analysis.forecast.changes import TacticChange, changes_for
from statwright.analysis.forecast.fights.arena import Arena
from statwright.analysis.forecast.fights.loop import MOST_AT_ONCE
from statwright.analysis.forecast.options import Option
from statwright.analysis.forecast.probes import Harm
from statwright.analysis.forecast.tactics import Rule, Tactics
from statwright.play.compiled.kinds import Kind

# Tactics are found on random numbers of their own, whatever the forecast's seed.
_SIFTING, _PROVING = 0x5EA2C400, 0x1BADD1CE
# What a win adds to a score. Points left vary less by chance, so sifting goes mostly by them.
_A_WIN_IN_SIFTING, _A_WIN_IN_PROVING = 256, 1_024
# What all of a side's points add. One that is sure to win cares more for what it would use up.
_ALL_POINTS, _ALL_POINTS_WHEN_SAFE, _SAFE = 256, 40, 0.98
_PASSES = 6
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
    # The steps after which no habit is dropped, nobody has another pass, and no change is tried.
    # The second is for each fight of a day.
    spare: int
    enough: int
    budget: int


COMPILED = Effort(1_000, 12, 250, (48, 24, 12, 8, 5), 5, 1_000_000, 8_000_000, 30_000_000)
BY_THE_ENGINE = Effort(40, 4, 8, (3,), 2, 0, 8_000, 8_000)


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
        self,
        arena: Arena,
        options: Mapping[Kind, Sequence[Option]],
        harm: Harm,
        effort: Effort,
        pulse: Callable[[], None],
    ) -> None:
        self._arena, self._effort, self._pulse = arena, effort, pulse
        self._options, self._harm = options, harm
        self._steps, self._stream = 0, _SIFTING
        self._offered, self._tried = set[Option](), set[Option]()

    def improved(self, tactics: Tactics) -> Tactics:
        """Each kind improves its tactics in turn, until none can or the passes are over."""
        self._adopt(tactics)
        kinds = sorted(self._options, key=lambda kind: kind.side)
        # The tactics in which each last found nothing to change.
        content: dict[Kind, Tactics] = {}
        for turn, kind in enumerate(kinds * _PASSES):
            if turn >= len(kinds) and self._steps >= self._effort.enough * self._arena.loop.fights:
                break
            if content.get(kind) is not self._tactics and not self._improve(kind):
                for rule in () if kind in content else self._habits(kind):
                    self._try_without(rule, kind)
                # Trials of very long fights are so short that another look often finds more.
                if self._fights > self._effort.fewest or any(self._is_safe):
                    content[kind] = self._tactics
        return self._tactics._replace(unweighed=frozenset(self._offered - self._tried))

    def _improve(self, kind: Kind, is_barred: Callable[[Rule], bool] | None = None) -> bool:
        # New fights give another chance to a change that made no difference to the last ones.
        self._stream += 1
        fights = self._arena.loop.fights
        changes = changes_for(kind, self._options, self._tactics, self._uses, self._harm, fights)
        if is_barred:
            tactics = self._tactics
            changes = (c for c in changes if not any(map(is_barred, c.apply(tactics).rules[kind])))
        trials = [Trial(each, self._stream) for each in changes]
        kept = [self._keep_if_better(each, kind) for each in self._sifted(trials, kind)]
        self._offered.update(option for each in trials for option in each.change.adds)
        self._tried.update(option for each in trials if each.fights for option in each.change.adds)
        return any(kept)

    def _habits(self, kind: Kind) -> list[Rule]:
        """The rules that they follow, other than plain attacks."""
        rules = (each for each in self._tactics.rules[kind] if not each.options[0].is_plain_attack)
        return [rule for rule in rules if any(self._uses[each.number] for each in rule.options)]

    def _try_without(self, habit: Rule, kind: Kind) -> None:
        """Drop its move and improve on what is left, to reach plans that no one change leads to."""

        def has_its_move(rule: Rule) -> bool:
            return rule.options[0].move is habit.options[0].move

        if self._steps >= self._effort.spare:
            return
        before = self._tactics
        others = tuple(filterfalse(has_its_move, before.rules[kind]))
        self._adopt(before._replace(rules={**before.rules, kind: others}))
        self._improve(kind, has_its_move)
        for _ in range(_PASSES):
            if not self._improve(kind, habit.__eq__):
                break
        found = self._tactics
        self._adopt(before)
        self._keep_if_better(TacticChange(lambda _: found, kind), kind)

    def _adopt(self, tactics: Tactics) -> None:
        self._tactics, effort = tactics, self._effort
        self._scores: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._arena.follow(tactics)
        played = self._arena.play(0, sample := 8 * effort.fewest, _SIFTING)
        self._uses, fights = played.uses, effort.steps * sample // (played.steps + 1)
        self._is_safe = [
            wins >= _SAFE * sample for wins in self._arena.loop.totals.wins(played.sums)
        ]
        self._fights = max(effort.fewest, min(effort.most, fights))

    def _sifted(self, trials: Sequence[Trial], kind: Kind) -> list[TacticChange]:
        """Trials grow longer as the changes that are left grow fewer."""
        for number, most in enumerate(self._effort.survivors):
            for each in trials:
                if self._steps < self._effort.budget:
                    self._extend(each, kind, self._fights << number)
            # The benefit of the doubt is for those that have had few fights.
            doubt = 1 - number / len(self._effort.survivors)
            hopeful = (each for each in trials if each.fights and each.gain(doubt) > _LEAST_GAIN)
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
        points = _ALL_POINTS_WHEN_SAFE if self._is_safe[kind.side] else _ALL_POINTS
        start, usual = trial.fights, self._scores[trial.stream, points]
        usual += self._play(self._tactics, trial.stream, points, range(len(usual), fights))
        scores = self._play(
            trial.change.apply(self._tactics), trial.stream, points, range(start, fights)
        )
        pair = (usual[start:fights], scores) if kind.side else (scores, usual[start:fights])
        trial.add(list(map(sub, *pair)))

    def _play(self, tactics: Tactics, stream: int, points: int, fights: range) -> list[int]:
        arena, scores = self._arena, list[int]()
        a_win = _A_WIN_IN_PROVING if stream == _PROVING else _A_WIN_IN_SIFTING
        for first in fights[::MOST_AT_ONCE]:
            self._pulse()
            arena.follow(tactics)
            arena.machine.write(arena.loop.totals.worths, (a_win, points))
            scores += arena.scores(first, min(MOST_AT_ONCE, fights.stop - first), stream)
            self._steps += arena.get(arena.loop.steps)
        return scores


def _varied(trials: Sequence[Trial], most: int) -> Iterator[Trial]:
    """The first so many, of which at most half are about one move."""
    seen: list[object] = []
    for each in trials:
        if len(seen) < most and seen.count(each.change.subject) < max(2, most // 2):
            seen.append(each.change.subject)
            yield each
