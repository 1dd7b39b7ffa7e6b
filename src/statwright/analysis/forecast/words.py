"""A forecast in sentences."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from statwright.analysis.forecast.lineup import MOST_ROUNDS, Fighter, Lineup
from statwright.analysis.forecast.lineup import stem as stem
from statwright.analysis.forecast.model import Count, NotPlayed
from statwright.analysis.forecast.tally import DRAW, Tally
from statwright.play.scene import is_out
from statwright.rules.model.reserved import INITIATIVE

_MOST_NAMED, _MOST_MOVES = 3, 12


def listing(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def names_of(fighters: Sequence[Fighter]) -> str:
    """Such as `Villain and 6 × Mook`."""
    counts, names = Counter(stem(f.name) for f in fighters), {stem(f.name): f for f in fighters}
    parts = [f"{n} × {each}" if n > 1 else names[each].name for each, n in counts.items()]
    if len(parts) > _MOST_NAMED + 1:
        others = sum(list(counts.values())[_MOST_NAMED:])
        parts[_MOST_NAMED:] = [f"{others} others"]
    return listing(parts)


def side_words(lineup: Lineup, side: int) -> str:
    """Those who are still standing, if any are."""
    fighters = lineup.side(side)
    standing = [each for each in fighters if not is_out(each.state)]
    return names_of(standing or fighters)


def percent(chance: float) -> str:
    """A whole number, which is never 0 or 100 for what is only nearly so."""
    if 1e-9 < chance < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"


def share(chance: float) -> str:
    """To a tenth, and never 0 or 100 for what is only nearly so."""
    if 1e-9 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= chance < 1 - 1e-9 else f"{chance:.1%}"


def summary(lineup: Lineup, tally: Tally) -> str:
    first, second = lineup.side(0), lineup.side(1)
    wins, losses, draws = (each / tally.fights for each in tally.results)
    if all(is_out(each.state) for each in first) or all(is_out(each.state) for each in second):
        fallen = [f for side in (first, second) if all(is_out(f.state) for f in side) for f in side]
        return f"It is over already: {names_of(fallen)} {_verb(fallen, 'is', 'are')} out."
    if tally.undecided / tally.fights > 1 - 1e-9:
        return f"It is a stalemate: both sides are still standing after {MOST_ROUNDS} rounds."
    first = [each for each in first if not (lineup.order and is_out(each.state))]
    foes = side_words(lineup, 1)
    chance = f"{_verb(first, 'beats', 'beat')} {foes} {percent(wins)} of the time"
    text = f"{names_of(first)} {chance}{' from here' if lineup.order else ''}"
    if draws >= 0.005:
        lose = _verb(first, "loses", "lose")
        return f"{text} and {lose} {percent(losses)}, and {percent(draws)} of fights are draws."
    return f"{text}, and the fight usually takes {_usual(tally.rounds)}."


def _usual(rounds: Mapping[int, float]) -> str:
    """The middle four fifths."""
    lengths, total = sorted(rounds), sum(rounds.values())
    reached = list(zip(lengths, accumulate(rounds[each] for each in lengths), strict=True))
    low, high = (next(n for n, so_far in reached if so_far >= q * total) for q in (0.1, 0.9))
    span = str(low) if low == high else f"{low} {'or' if high == low + 1 else 'to'} {high}"
    return f"{span} round{'s' * (high > 1)}"


def _verb(fighters: Sequence[Fighter], one: str, several: str) -> str:
    return one if len(fighters) == 1 else several


def warnings(
    lineup: Lineup, tally: Tally, harmless: Sequence[Fighter], slow_because: str
) -> list[str]:
    found = []
    for side in (0, 1):
        if unable := [each for each in harmless if each.side == side]:
            whom = side_words(lineup, 1 - side)
            has = _verb(unable, "has", "have")
            found.append(f"{names_of(unable)} {has} no attack that can hurt {whom}.")
    if 0.005 <= (undecided := tally.undecided / tally.fights) < 1 - 1e-9:
        share = percent(undecided).capitalize()
        found.append(f"{share} of fights are still undecided after {MOST_ROUNDS} rounds.")
    if (both := (tally.results[DRAW] - tally.undecided) / tally.fights) >= 0.005:
        found.append(f"In {percent(both)} of fights, both sides fall together.")
    if slow_because:
        found.append(f"The engine itself had to play, so there were fewer fights. {slow_because}")
    return found


def assumed(lineup: Lineup, *, focus: bool) -> list[str]:
    rules = lineup.fighters[0].state.rules
    if order := lineup.order:
        turn = "the end of the present turn" if lineup.spent else "the present turn"
        start = f"The fight goes on from {turn}, in round {order.round}."
    elif INITIATIVE in rules.checks:
        start = "Everyone starts as they are now. Initiative is rolled, and ties go by chance."
    else:
        start = "Everyone starts as they are now. The game has no initiative, so order is random."
    foe = "the foe with the fewest points left" if focus else "a standing foe at random"
    return [
        start,
        f"Each attack goes to {foe}. Each side's tactics are found by playing.",
        f"It ends when one side is all out. After {MOST_ROUNDS} rounds it is a draw.",
        "Position is not modelled: everyone can reach everyone, and nobody flees.",
    ]


def left_out(missing: Iterable[NotPlayed]) -> str:
    """One sentence that names them all, or nothing. Those of one name are taken together."""
    owners: dict[str, dict[str, str]] = {}
    for each in missing:
        shown = each.name + " (in part)" * each.in_part
        owners.setdefault(stem(each.fighter), {}).setdefault(each.name, shown)
    parts = [f"{owner}'s {listing(names.values())}" for owner, names in owners.items()]
    return f"Not played: {'; '.join(parts)}." if parts else ""


def qualified(sentence: str, missing: Iterable[NotPlayed]) -> str:
    return f"{sentence} {left_out(missing)}".rstrip()


def reasons(missing: Iterable[NotPlayed]) -> list[str]:
    """A line for each reason."""
    names: dict[str, dict[str, None]] = {}
    for each in missing:
        names.setdefault(each.reason, {})[each.name] = None
    return [f"{', '.join(these)}: {reason}" for reason, these in names.items()]


def passed_over(lineup: Lineup, unused: Mapping[int, Sequence[str]]) -> list[str]:
    """What each could have done and never did. Those of one name are taken together."""
    kinds: dict[str, list[Fighter]] = {}
    for each in lineup.fighters:
        kinds.setdefault(stem(each.name), []).append(each)
    idle = ((own, unused[own[0].id][:_MOST_MOVES]) for own in kinds.values())
    return [f"{names_of(own)} never used {listing(moves, 'or')}." for own, moves in idle if moves]


def varied(name: str, side: int, counts: Sequence[Count], fair: int | None, other: str) -> str:
    """`other` is the side that is not varied."""
    shown = next((each for each in counts if each.count == fair), counts[-1])
    if fair is None and counts[0].wins[1 - side] < 0.5:
        shown = counts[0]
    chance = f"the chance for {other} is {percent(shown.wins[1 - side])}"
    if shown.draws >= 0.005:
        chance += f", and {percent(shown.draws)} of fights are draws"
    if fair is None:
        return f"No number is fair: even with {shown.count} × {name}, {chance}."
    return f"The fairest fight has {fair} × {name}, where {chance}."


def compared(lead: str, before: float, after: float, margin: float) -> str:
    if abs(after - before) <= max(margin, 1e-9):
        return f"{lead} {share(after)}, which is no {'clear ' * bool(margin)}change."
    return f"{lead} {share(after)}, {'up' if after > before else 'down'} from {share(before)}."
