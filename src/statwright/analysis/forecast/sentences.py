"""A forecast in sentences: who wins, what it costs, what each did, and what was assumed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from msgspec.structs import replace

from statwright.analysis.forecast.lineup import MOST_ROUNDS, Assumptions, Fighter, Lineup, stem
from statwright.analysis.forecast.model import Chances
from statwright.analysis.forecast.tactics import Habit, Plan
from statwright.analysis.forecast.tally import Tally
from statwright.analysis.forecast.words import (
    amounts,
    first_few,
    listing,
    names_of,
    percent,
    verb,
)
from statwright.character.unhurt import unhurt
from statwright.play.moves import Move
from statwright.play.scene import is_out, points
from statwright.rules.model.reserved import ATTACK

Plans = Sequence[tuple[Fighter, Plan]]

_MOST_COSTS, _MOST_CLAUSES, _MOST_MOVES = 3, 3, 12
# A chance below this reads as "under 1%".
_RARE = 0.005
_AIMS = {"ally": "an ally", "fallen": "a fallen ally"}


def standing(lineup: Lineup, side: int) -> list[str]:
    """The names of those who are not out, or of all if none is standing."""
    fighters = lineup.side(side)
    return [each.name for each in [f for f in fighters if not is_out(f.state)] or fighters]


def fallen_sides(lineup: Lineup) -> list[str]:
    """The names on any side that is all out before it starts."""
    sides = {each.side for each in lineup.fighters if not is_out(each.state)}
    return [each.name for each in lineup.fighters if each.side not in sides]


def headline(lineup: Lineup, chances: Chances, first: Tally) -> str:
    if fallen := fallen_sides(lineup):
        return f"It is over already: {names_of(fallen)} {verb(fallen, 'is', 'are')} out."
    if first.undecided / first.fights > 1 - 1e-9:
        return f"It is a stalemate: both sides are still standing after {MOST_ROUNDS} rounds."
    ours, (wins, losses) = standing(lineup, 0), map(percent, chances.wins)
    if later := len(lineup.later):
        feat = f"{verb(ours, 'wins', 'win')} {f'all {later + 1}' if later > 1 else 'both'} fights"
    else:
        feat = f"{verb(ours, 'beats', 'beat')} {names_of(standing(lineup, 1))}"
    text = f"{names_of(ours)} {feat} {wins} of the time{' from here' * bool(lineup.order)}"
    if chances.draws >= _RARE:
        lose = verb(ours, "loses", "lose")
        return f"{text} and {lose} {losses}, and {percent(chances.draws)} of fights are draws."
    return f"{text}." if later else f"{text}, and the fight usually takes {_usual(first.rounds)}."


def _usual(rounds: Mapping[int, float]) -> str:
    """The middle four fifths."""
    lengths, total = sorted(rounds), sum(rounds.values())
    reached = list(zip(lengths, accumulate(rounds[each] for each in lengths), strict=True))
    low, high = (next(n for n, so_far in reached if so_far >= q * total) for q in (0.1, 0.9))
    span = str(low) if low == high else f"{low} {'or' if high == low + 1 else 'to'} {high}"
    return f"{span} round{'s' * (high > 1)}"


def cost(lineup: Lineup, chances: Chances) -> str:
    """Whether anyone of the first side falls or dies, and what they spend."""
    if fallen_sides(lineup) or not any((*chances.wins, chances.anyone_down[0])):
        return ""
    ours = lineup.side(0)
    down, dead = chances.anyone_down[0], chances.anyone_dead[0]
    who, one = ("At least one of them", "one ") if ours[1:] else (ours[0].name, "")
    if down:
        risk = f"{who} goes down in {percent(down)} of {'days' if lineup.later else 'fights'}"
        risk += f", and {one}dies in {percent(dead)}." if dead else "."
    else:
        risk = "None of them goes down." if ours[1:] else f"{who} never goes down."
    rules, spent = ours[0].state.rules, []
    if chances.points_lost >= _RARE:
        pool = rules.definitions[rules.fight.pool].label
        is_hurt = any(points(each.state) < points(unhurt(each.state)) for each in ours)
        whole = f"the {pool} that they have now" if is_hurt else f"their {pool}"
        spent.append(f"end with {percent(1 - chances.points_lost)} of {whole}")
    if used := amounts(chances.used_up):
        used[_MOST_COSTS:] = ["other things"] * (len(used) > _MOST_COSTS)
        spent.append(f"use up {listing(used)}")
    lead = "If they reach the last fight, on average" if lineup.later else "On average"
    return f"{risk} {lead} they {', and '.join(spent)}." if spent else risk


def warnings(lineup: Lineup, tallies: Sequence[Tally], plans: Plans, slow: str) -> Iterator[str]:
    for side in (0, 1):
        if unable := [f.name for f, plan in plans if plan.harmless and f.side == side]:
            whom = names_of(standing(lineup, 1 - side))
            has = verb(unable, "has", "have")
            yield f"{names_of(unable)} {has} no attack that can hurt {whom}."
    fights = tallies[0].fights
    if _RARE <= (undecided := sum(each.undecided for each in tallies) / fights) < 1 - 1e-9:
        some = percent(undecided).capitalize()
        yield f"{some} of fights are still undecided after {MOST_ROUNDS} rounds."
    if (both := sum(each.results[2] for each in tallies) / fights - undecided) >= _RARE:
        yield f"In {percent(both)} of fights, both sides fall together."
    if slow:
        yield f"The table's own engine had to play this, which is slower. {slow}"


def assumed(lineup: Lineup, given: Assumptions) -> list[str]:
    start = "Everyone starts as they are now."
    if order := lineup.order:
        turn = "the end of the present turn" if lineup.spent else "the present turn"
        start = f"The fight goes on from {turn}, in round {order.round}."
    foe = "the foe with the fewest points left" if given.focus[0] else "a foe at random"
    rules = lineup.fighters[0].state.rules.fight
    can_be_dying = bool(rules.dead and rules.prompts)
    caught = f", and an area catches {most}" if (most := given.catches[0]) else ""
    return [
        f"{start} Each side plays to win, and nobody flees.",
        f"Position is not modelled. Each attack goes to {foe}{caught}.",
        *["Those who are still dying as it ends are not counted as dead."] * can_be_dying,
    ]


def tactics(plans: Plans) -> list[str]:
    """A sentence for each fighter. Those of one name who do the same share it."""
    alike: dict[tuple[str, str], list[str]] = {}
    for fighter, plan in plans:
        alike.setdefault((stem(fighter.name), _what_they_do(plan)), []).append(fighter.name)
    return [
        f"{f'Each {kind}' if names[1:] else names[0]} {does}."
        for (kind, does), names in alike.items()
    ]


def _what_they_do(plan: Plan) -> str:
    on_turn, between, reactions = (
        [each for each in plan.habits if each.timing == timing]
        for timing in ("turn", "off_turn", "reaction")
    )
    parts = [_in_order(on_turn)] if on_turn else []
    if between:
        parts.append(f"between turns {_in_order(between)}")
    if reactions:
        parts.append(f"reacts with {listing({_clause(e): None for e in reactions})}")
    return "; and ".join(parts) or "does nothing"


def _in_order(habits: Sequence[Habit]) -> str:
    """The first few in full, and the rest by name. One move's slots are taken together."""
    ways = Counter(move for move, _ in {(each.move, each.label) for each in habits} if move)
    folded = (replace(e, label=e.move) if ways[e.move] > 1 else e for e in habits)
    clauses = {_clause(each): each.label for each in folded}
    first = list(clauses)[:_MOST_CLAUSES]
    told = [clauses[each] for each in first]
    text = f"{verb(first, 'uses', 'prefers')} {', then '.join(first)}"
    others = [each for each in dict.fromkeys(clauses.values()) if each not in told]
    return f"{text}, and also uses {listing(others)}" if others else text


def _clause(habit: Habit) -> str:
    whom = habit.whom or _AIMS.get(habit.aim)
    target = whom and f"{'against' if habit.aim == 'foe' else 'on'} {whom}"
    return " ".join(filter(None, [habit.label, target, " and ".join(habit.conditions)]))


def passed_over(plans: Plans) -> list[str]:
    """What each did better without. The game's own actions, which all have, are named once."""
    unused, common = {}, dict[str, None]()
    used = {habit.label for _, plan in plans for habit in plan.habits}
    for fighter, plan in plans:
        actions = {Move(each).label: key for key, each in fighter.state.rules.actions.items()}
        unused[stem(fighter.name)] = [each for each in plan.passed_over if each not in actions]
        # Nobody needs telling that a swordsman did not use his fists.
        common |= {each: None for each in plan.passed_over if actions.get(each, ATTACK) != ATTACK}
    lists = {f"{name} never used": moves for name, moves in unused.items()}
    lists["Nobody used"] = [each for each in common if each not in used]
    return [
        f"{lead} {listing(first_few(moves, _MOST_MOVES), 'or')}."
        for lead, moves in lists.items()
        if moves
    ]
