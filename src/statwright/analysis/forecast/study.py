"""A forecast as it is asked for: who is on each side, and what to vary or compare."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import hypot
from typing import Any, NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast import charts, words
from statwright.analysis.forecast.axes import Groups, read_axis
from statwright.analysis.forecast.forecaster import Forecaster, Meter, Settings
from statwright.analysis.forecast.lineup import Assumptions, Lineup
from statwright.analysis.forecast.matchup import Matchup, Team
from statwright.analysis.forecast.model import Comparison, Forecast
from statwright.analysis.forecast.sweep import Sweeper
from statwright.character.parameters import read_stored_action
from statwright.character.record import StoredAction
from statwright.errors import InputError, LimitError
from statwright.facade.character import Game


class Question(NamedTuple):
    fights: Any = None
    seed: int | None = None
    focus: bool = False
    catches: Any = None
    example: bool = False
    vary: Sequence[str] = ()
    groups: Groups | None = None
    # Other first sides, and other rules, which may be for one side alone.
    compare: Sequence[Team] = ()
    variant: Game | None = None
    variant_side: Any = None
    # Each may raise, to stop the forecast.
    progress: Callable[[float], None] | None = None
    so_far: Callable[[Forecast], None] | None = None


def read_day(first: Team, second: Team, then: Iterable[Team | str]) -> Matchup:
    """Each of `then` is the foes of one more fight, or an action to take before it."""
    teams, rests = [first, second], [tuple[StoredAction, ...]()]
    for each in then:
        if isinstance(each, str):
            rests[-1] += tuple(
                read_stored_action(one.state, each, complete=True) for one in first[:1]
            )
        else:
            teams, rests = [*teams, each], [*rests, ()]
    if rests[-1]:
        raise InputError(f"Nothing follows '{rests[-1][-1]}'. Name the next foes.", key="then")
    if len(rests) > limits.FIGHTS_A_DAY:
        raise LimitError(f"A day has at most {limits.FIGHTS_A_DAY} fights.", key="then")
    return Matchup(teams, rests[:-1])


def study(matchup: Matchup, question: Question) -> Forecast:
    """Everything that can be refused is, before any work is done."""
    settings = _settings(question)
    if question.compare:
        # Builds are compared in fights of their own, since only one of them is in this one.
        matchup = matchup.afresh(0, matchup.teams[0])
    lineup, others = matchup.lineup(), list(_comparisons(matchup, question))
    axes = [read_axis(each, matchup, question.groups or {}) for each in question.vary]
    sweeper = Sweeper(matchup, axes) if axes else None
    size = 1 / (1 + len(others) + 4 * bool(sweeper))

    forecaster = Forecaster([lineup, *(sweeper.lineups.values() if sweeper else ())], settings)
    result = forecaster.forecast(lineup, size, question.so_far, example=question.example)
    if question.so_far:
        question.so_far(result)
    for label, lead, other in others:
        found = Forecaster([other], settings).forecast(other, size)
        result.compared.append(_comparison(label, lead, result, found))
    if sweeper:
        result.sweep, result.varied = sweeper.run(forecaster, 4 * size)
        result.warnings += sweeper.warnings
    result.summary = words.summary(result, charts.missing(result))
    return result


def _settings(question: Question) -> Settings:
    fights, catches, seed = question.fights, question.catches, question.seed
    if fights is not None:
        fights = limits.read_count(fights, limits.FIGHTS, "The number of fights")
    if catches is not None:
        catches = limits.read_count(catches, limits.FIGHTERS, "An area's catch", key="catches")
    seed = random.SystemRandom().randrange(10**9) if seed is None else seed
    assumptions = Assumptions((question.focus, question.focus), (catches, catches))
    return Settings(fights, seed, assumptions, Meter(question.progress))


def _comparisons(matchup: Matchup, question: Question) -> Iterator[tuple[str, str, Lineup]]:
    """Each one's label, the start of its sentence, and its lineup."""
    for team in question.compare:
        lineup = matchup.afresh(0, team).lineup()
        label = words.names_of([each.name for each in team])
        yield label, f"For {label}", lineup
    side, game = question.variant_side, question.variant
    if side is not None:
        side = limits.read_count(side, 2, "The variant's side", key="variant_side")
        if game is None:
            raise InputError("Name the variant that this side plays under.", key="variant")
    if game:
        moved = matchup.changed(
            lambda place, each: each.moved_to(game) if side in (None, min(place, 1) + 1) else each
        )
        label = f"With side {side} under {game.name}" if side else f"Under {game.name}"
        yield label, label, moved.lineup()


def _comparison(label: str, lead: str, first: Forecast, other: Forecast) -> Comparison:
    before, after, margin = first.wins[0], other.wins[0], hypot(first.margin, other.margin)
    text = words.compared(f"{lead}, the chance is", before, after, margin)
    summary = words.qualified(text, other.not_played)
    return Comparison(
        label=label,
        forecast=other,
        change=after - before,
        margin=margin,
        headline=text,
        summary=summary,
    )
