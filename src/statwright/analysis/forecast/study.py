"""A forecast as it is asked for: who is on each side, and what to vary or compare."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import hypot
from typing import Any, NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast import charts, words
from statwright.analysis.forecast.forecaster import Forecaster, Progress
from statwright.analysis.forecast.lineup import Fighter, Lineup, Present
from statwright.analysis.forecast.model import Comparison, Count, Forecast, NotPlayed, Varied
from statwright.errors import InputError, LimitError, RefusedError, UnknownNameError
from statwright.facade.character import Character, Game
from statwright.language.values import fold
from statwright.play.moves import targeted_moves
from statwright.rules.model.reserved import ATTACK

Sides = tuple[Sequence[Character], Sequence[Character]]

# A varied side is not made larger once the other's chance is below this.
_HOPELESS = 0.02
# Where no count tips the balance, one that comes this near is fair all the same.
_NEARLY_EVEN = 0.15


class Question(NamedTuple):
    fights: Any = None
    seed: int | None = None
    focus: bool = False
    vary: str | None = None
    # Another first side, and other rules.
    compare: Sequence[Character] | None = None
    variant: Game | None = None


def study(
    sides: Sides,
    question: Question,
    present: Present | None = None,
    progress: Progress | None = None,
) -> Forecast:
    return _Study(sides, question, present, progress or (lambda _: None)).run()


class _Study:
    def __init__(
        self, sides: Sides, question: Question, present: Present | None, progress: Progress
    ) -> None:
        """Everything that can be refused is, before any work is done."""
        self._sides, self._question, self._progress = sides, question, progress
        self._fights = question.fights
        if self._fights is not None:
            self._fights = limits.read_count(self._fights, limits.FIGHTS, "The number of fights")
        seed = random.SystemRandom().randrange(10**9) if question.seed is None else question.seed
        self._forecaster = Forecaster(seed, focus=question.focus)
        # Builds are compared in fights of their own, since only one of them is in this one.
        present = present if question.compare is None else None
        self._lineup = _lineup(sides, present)
        self._others = list(self._comparisons(present))
        self._varied = _find_varied(sides, question.vary) if question.vary is not None else None
        self._parts = 1 + len(self._others) + 2 * bool(self._varied)
        self._done = self._reported = 0.0

    def run(self) -> Forecast:
        result = self._forecast(self._lineup, 1)
        for label, lead, lineup in self._others:
            other = self._forecast(lineup, 1)
            before, after = result.wins[0], other.wins[0]
            margin = hypot(result.margin, other.margin)
            text = words.qualified(words.compared(lead, before, after, margin), other.not_played)
            result.compared.append(
                Comparison(
                    label=label, forecast=other, change=after - before, margin=margin, summary=text
                )
            )
        if self._varied:
            result.varied = self._vary(*self._varied)
        result.summary = words.qualified(result.headline, charts.missing(result))
        return result

    def _forecast(self, lineup: Lineup, size: float, usual: int = limits.USUAL_FIGHTS) -> Forecast:
        def progress(share: float) -> None:
            # One way of forecasting may be given up for another, which starts again.
            self._reported = max(self._reported, (self._done + share * size) / self._parts)
            self._progress(self._reported)

        found = self._forecaster.forecast(lineup, self._fights, progress, usual)
        self._done += size
        return found

    def _comparisons(self, present: Present | None) -> Iterator[tuple[str, str, Lineup]]:
        question = self._question
        if question.compare is not None:
            lineup = _lineup((question.compare, self._sides[1]))
            label = words.names_of(lineup.side(0))
            yield label, f"For {label}, the chance is", lineup
        if game := question.variant:
            first, second = ([each.moved_to(game) for each in side] for side in self._sides)
            lineup = _lineup((first, second), present)
            yield f"Under {game.name}", f"Under {game.name}, the chance is", lineup

    def _vary(self, side: int, varied: list[Character]) -> Varied:
        model = varied[0].renamed(name := words.stem(varied[0].name))
        kept = [each for each in self._sides[side] if not any(each is v for v in varied)]
        others = self._sides[1 - side]
        most, found = limits.FIGHTERS - len(kept) - len(others), dict[int, Count]()
        missing: dict[NotPlayed, None] = {}

        def chance(count: int) -> float:
            """That of the side which is not varied."""
            if count not in found:
                own = [*kept, *[model] * count]
                lineup = _lineup((others, own) if side else (own, others))
                # How many counts there will be is not known, so each has a share of what is left.
                size = (self._parts - self._done) / 8
                result = self._forecast(lineup, size, limits.USUAL_VARIED_FIGHTS)
                missing.update(dict.fromkeys(result.not_played))
                found[count] = Count(
                    count=count, wins=result.wins, draws=result.draws, margin=result.margin
                )
            return found[count].wins[1 - side]

        fair = _fair_count(chance, min(most, limits.VARIED))
        counts = [found[each] for each in sorted(found)]
        text = words.varied(name, side, counts, fair, words.names_of(self._lineup.side(1 - side)))
        return Varied(
            name=name,
            side=side + 1,
            counts=counts,
            fair=fair,
            summary=words.qualified(text, missing),
            not_played=list(missing),
        )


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


def _lineup(sides: Sides, present: Present | None = None) -> Lineup:
    everyone = [(side, each) for side in (0, 1) for each in sides[side]]
    _require_a_fight(sides)
    fighters, names = [], _distinct([each.name for _, each in everyone])
    ids = present.ids if present else range(1, len(everyone) + 1)
    for (side, each), name, who in zip(everyone, names, ids, strict=True):
        fighters.append(Fighter(name, side, each.state, who))
    return (
        Lineup(fighters, present.order, present.spent, (), present.tallies)
        if present
        else Lineup(fighters)
    )


def _require_a_fight(sides: Sides) -> None:
    if not all(sides):
        raise InputError("Each side needs at least one fighter.")
    if sum(map(len, sides)) > limits.FIGHTERS:
        raise LimitError(f"A forecast has at most {limits.FIGHTERS} fighters.")
    everyone, first = [*sides[0], *sides[1]], sides[0][0]
    for each in everyone:
        if each.state.rules.family != first.state.rules.family:
            raise RefusedError(
                f"{first.name} is from {first.game.name} and {each.name} is from {each.game.name}."
                " A fight is in one game, so convert one of them first.",
                who=each.name,
            )
    states = {each.state for each in everyone}
    if not any(ATTACK in each.rules.actions or targeted_moves(each) for each in states):
        raise RefusedError(
            f"{first.game.name} has no attack, so there is no fight to forecast."
            " An overlay can add one."
        )


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """Those who share a name are numbered."""
    counts, taken = Counter(names), set(names)
    numbers = dict.fromkeys(names, 0)
    for name in names:
        numbered = name
        while counts[name] > 1 and numbered in taken:
            numbers[name] += 1
            numbered = f"{words.stem(name)} {numbers[name]}"
        taken.add(numbered)
        yield numbered


def _find_varied(sides: Sides, name: str) -> tuple[int, list[Character]]:
    """Those of that name, with or without a number, on the second side or else the first."""
    for side in (1, 0):
        named = (c for c in sides[side] if fold(name) in (fold(c.name), fold(words.stem(c.name))))
        if found := list(named):
            return side, found
    known = {words.stem(each.name): None for side in sides for each in side}
    raise UnknownNameError.among("fighter in this forecast", name, known, key="vary")
