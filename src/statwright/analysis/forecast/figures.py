"""From counts of fights to the chances and averages that a forecast reports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import sqrt

from msgspec import structs

from statwright.analysis.forecast.lineup import Fighter, Lineup
from statwright.analysis.forecast.model import Chances, DayFight, FighterOdds, SideValue
from statwright.analysis.forecast.tally import Tally
from statwright.analysis.forecast.words import names_of
from statwright.character.dice_source import NoDice
from statwright.play.engine import Engine
from statwright.play.evaluator import SceneView
from statwright.play.order import Member, Order
from statwright.play.scene import Scene, points
from statwright.rules.model.reserved import SCENE

_Z = 1.959964


def sampled(tally: Tally) -> int | None:
    return None if tally.exact else round(tally.fights)


def mean_rounds(tally: Tally) -> float:
    return _mean(sum(n * count for n, count in tally.rounds.items()), tally)


def fighters(everyone: Sequence[Fighter], tally: Tally) -> list[FighterOdds]:
    return [
        FighterOdds(
            name=each.name,
            side=each.side + 1,
            down=_chance(counts.down, tally),
            dead=_chance(counts.dead, tally),
            points=max(0, points(each.state)),
            left=_mean(counts.left, tally),
            uses=[name for name, times in counts.uses.items() if times],
            used_up={name: _mean(n, tally) for name, n in counts.used_up.items() if n > 0},
        )
        for each, counts in zip(everyone, tally.fighters, strict=True)
    ]


def each_fight(lineup: Lineup, tallies: Sequence[Tally]) -> list[DayFight]:
    ours, foes = lineup.side(0), lineup.side(1)
    found = []
    for (theirs, rests), tally in zip([(foes, ()), *lineup.later], tallies, strict=True):
        odds = fighters([*ours, *theirs], tally)
        fight = DayFight(
            **structs.asdict(_chances(tally, odds[: len(ours)])),
            against=names_of([each.name for each in theirs]),
            rests=list(map(str, rests)),
            reached=tally.reached / tally.fights,
            mean_rounds=mean_rounds(tally),
            fighters=odds,
        )
        found.append(fight)
    return found


def whole_day(lineup: Lineup, tallies: Sequence[Tally]) -> Chances:
    """A day is won by winning each fight. Its cost is as of the last one that is ever reached."""
    ours, days = lineup.side(0), tallies[0].fights
    last = next(each for each in reversed(tallies) if each.reached)
    own = fighters(ours, structs.replace(last, fighters=last.fighters[: len(ours)]))
    if not lineup.later:
        return _chances(last, own)
    losses, draws = (sum(each.results[result] for each in tallies) / days for result in (1, 2))
    wins, first = (tallies[-1].results[0] / days, losses), _chances(tallies[0], own)
    down = min(1, sum(each.first_down for each in tallies) / days)
    dead = min(1, sum(each.first_dead for each in tallies) / days)
    return structs.replace(
        first,
        wins=wins,
        draws=draws,
        margin=0.0 if last.exact else max(_margin(each, days) for each in wins),
        anyone_down=(down, first.anyone_down[1]),
        anyone_dead=(dead, max(each.anyone_dead[1] for each in tallies) / days),
    )


def _chances(tally: Tally, ours: Sequence[FighterOdds]) -> Chances:
    first, second, draws = (_chance(each, tally) for each in tally.results)
    had, used_up = sum(each.points for each in ours), defaultdict[str, float](float)
    for each in ours:
        for name, amount in each.used_up.items():
            used_up[name] += amount
    return Chances(
        wins=(first, second),
        draws=draws,
        margin=0.0 if tally.exact else max(_margin(n, tally.reached) for n in (first, second)),
        anyone_down=(_chance(tally.anyone_down[0], tally), _chance(tally.anyone_down[1], tally)),
        anyone_dead=(_chance(tally.anyone_dead[0], tally), _chance(tally.anyone_dead[1], tally)),
        points_lost=max(0, 1 - sum(f.left for f in ours) / had) if had and tally.reached else 0.0,
        used_up=dict(used_up),
    )


def _mean(total: float, tally: Tally) -> float:
    return total / tally.reached if tally.reached else 0.0


def _chance(count: float, tally: Tally) -> float:
    return min(1.0, _mean(count, tally))


def _margin(share: float, fights: float) -> float:
    """Half of Wilson's interval, which is not 0 even if every fight went one way."""
    spread = sqrt(share * (1 - share) * fights + _Z**2 / 4)
    return _Z * spread / (fights + _Z**2)


def side_values(lineup: Lineup) -> Iterator[SideValue]:
    """Those that the game works out as each fight starts, unless they come to nothing."""
    for fight, foes in enumerate(lineup.foes_by_fight, start=1):
        found = _side_values(lineup._replace(fighters=[*lineup.side(0), *foes]), fight)
        # The first side is the same all day.
        yield from (each for each in found if fight == 1 or each.side == 2)


def _side_values(lineup: Lineup, fight: int) -> Iterator[SideValue]:
    members = tuple(Member(each.id, None, side=each.side + 1) for each in lineup.fighters)
    order = Order(members, round=lineup.order.round if lineup.order else 1)
    states = {each.id: each.state for each in lineup.fighters}
    engine = Engine(Scene(states, order, lineup.tallies), NoDice())
    for side in (0, 1):
        first = lineup.side(side)[0]
        for tally in first.state.rules.fight.tallies.values():
            if tally.owner == "side" and (formula := tally.input.formula):
                value = formula(first.state.frame, {SCENE: SceneView(engine, first.id)})
                if value := float(value) if isinstance(value, Fraction) else value:
                    yield SideValue(side + 1, tally.input.key, tally.input.label, value, fight)
