"""The tactics that a search starts from: each attack, by what it takes from foes in one turn."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from statwright.analysis.forecast.fights.arena import Arena, Played
from statwright.analysis.forecast.fights.roster import Roster
from statwright.analysis.forecast.options import Option
from statwright.analysis.forecast.tactics import Aim, Rule, Tactics
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.program import ALWAYS

# Beside its plain moves, a fighter starts with so many of the best that have something chosen.
_MOST_VARIANTS = 8


class Probe(NamedTuple):
    """What one turn of an option did, on average, with everyone unhurt."""

    was_taken: bool
    # The points that each kind of foe lost, and those that its own side did.
    dealt: Mapping[Kind, float]
    cost: float
    # The numbers of the supplies that it used up.
    spends: frozenset[int]

    @property
    def is_harmful(self) -> bool:
        return any(points > 0 for points in self.dealt.values())

    @property
    def worth(self) -> float:
        return sum(self.dealt.values()) - self.cost


Harm = Mapping[Option, Probe]


def usual_aim(option: Option) -> Aim:
    return Aim.FOE if option.action.target else Aim.NOBODY


def probe_options(
    arena: Arena, roster: Roster, options: Sequence[Option], turns: int, pulse: Callable[[], None]
) -> Harm:
    """They are all of one kind."""
    kind, lineup = options[0].kind, roster.lineup
    fighter = next(each.id for each in roster.fighters if roster.kinds[each.id] is kind)
    fights = [[f.id for f in (*lineup.side(0), *foes)] for foes in lineup.foes_by_fight]
    fight = next(number for number, ids in enumerate(fights) if fighter in ids)
    present = [roster.kinds[each] for each in fights[fight]]

    totals, place = arena.loop.totals, fights[fight].index(fighter)

    def played_by(*rules: Rule) -> Played:
        pulse()
        arena.follow(Tactics({kind: rules}, {}))
        return arena.probe(roster.addresses[fighter], fight, turns)

    found, idle = {}, played_by()
    for option in options:
        played = played_by(Rule((option,), usual_aim(option)))
        before, after = (totals.points_left(each.sums, len(present)) for each in (idle, played))
        supplies = zip(*(totals.supplies_left(e.sums, place) for e in (idle, played)), strict=True)
        spends = frozenset(n for n, (had, has) in enumerate(supplies) if has < had)
        lost = dict.fromkeys(present, 0.0)
        for each, had, has in zip(present, before, after, strict=True):
            lost[each] += (had - has) / turns
        dealt = {each: points for each, points in lost.items() if each.side != kind.side}
        cost = max(0, sum(lost.values()) - sum(dealt.values()))
        found[option] = Probe(played.uses[option.number] > 0, dealt, cost, spends)
    return found


def first_tactics(options: Mapping[Kind, Sequence[Option]], harm: Harm) -> Tactics:
    """Every reaction is taken. An attack that took no points comes last, for want of a better."""
    rules, harmless = {}, set()
    for kind, own in options.items():
        hurting = [each for each in own if harm[each].is_harmful]
        others = [e for e in own if e not in hurting and e.is_plain_attack]
        ranked = sorted(hurting, key=lambda each: -harm[each].worth)
        variants = [each for each in ranked if each.chosen][:_MOST_VARIANTS]
        kept = [each for each in (*ranked, *others) if not each.chosen or each in variants]
        rules[kind] = tuple(Rule((each,), usual_aim(each)) for each in kept)
        if not hurting:
            harmless.add(kind)
    reactions = {
        key: ALWAYS for kind in options for key in kind.program.reactions if key[0] is kind
    }
    return Tactics(rules, reactions, frozenset(harmless))
