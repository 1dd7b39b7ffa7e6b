"""Names, lists and chances, as a forecast writes them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from statwright.analysis.forecast.lineup import stem
from statwright.analysis.forecast.model import Forecast, NotPlayed, SweptAxis, SweptValue

_MOST_NAMED = 3
# Less than this of something, on average, is not worth a mention.
_TRACE = 0.05
# A range that spans this much is shown.
_WIDE = 0.1


def listing(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def first_few(items: Sequence[str], most: int) -> list[str]:
    return [*items[: most - 1], f"{len(items) - most + 1} more"] if items[most:] else [*items]


def names_of(names: Sequence[str]) -> str:
    """Such as `Villain and 6 × Mook`."""
    counts, whole = Counter(map(stem, names)), {stem(name): name for name in names}
    parts = [f"{n} × {each}" if n > 1 else whole[each] for each, n in counts.items()]
    if len(parts) > _MOST_NAMED + 1:
        others = sum(list(counts.values())[_MOST_NAMED:])
        parts[_MOST_NAMED:] = [f"{others} others"]
    return listing(parts)


def verb(subjects: Sequence[object], one: str, several: str) -> str:
    return one if len(subjects) == 1 else several


def points_left(left: float, now: int) -> str:
    return f"{left:,.0f} of {now:,}" if round(left) <= now else f"{left:,.0f}, up from {now:,}"


def percent(chance: float) -> str:
    """A whole number, which is never 0 or 100 for what is only nearly so."""
    if 1e-9 < chance < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"


def whole(chance: float) -> str:
    """The same, for a table."""
    return percent(chance).replace("under ", "<").replace("over ", ">")


def share(chance: float) -> str:
    """To a tenth, and never 0 or 100 for what is only nearly so."""
    if 1e-9 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= chance < 1 - 1e-9 else f"{chance:.1%}"


def notable(used_up: Mapping[str, float]) -> list[str]:
    """Their names, the most used first."""
    return sorted((k for k, n in used_up.items() if n >= _TRACE), key=lambda k: -used_up[k])


def amounts(used_up: Mapping[str, float]) -> list[str]:
    """Such as `Arrows (4.2)`."""
    return [f"{name} ({used_up[name]:,.1f})" for name in notable(used_up)]


def swept(axis: SweptAxis, value: SweptValue, *, in_full: bool = False) -> str:
    if axis.counts:
        return f"{value} × {axis.name}"
    return f"{axis.name}={value}" if in_full else str(value)


def basis(fights: int | None, margin: float, seed: int | None, each: str = "") -> str:
    if fights is None:
        return "Solved exactly."
    points = f"{max(100 * margin, 0.01):.{1 if margin >= 0.001 else 2}f}"
    return f"From {fights:,} fight{'s' * (fights != 1)}{each}, give or take {points}%. Seed {seed}."


def so_far(forecast: Forecast) -> str:
    """Short enough to stand beside a progress bar."""
    played = f" after {forecast.fights:,} fights" if forecast.fights else ""
    return f"Side 1 wins {share(forecast.wins[0])}{played}"


def range_note(forecast: Forecast) -> str:
    """Nothing, unless the range is wide."""
    low, high = forecast.range
    if high - low < max(_WIDE, 4 * forecast.margin):
        return ""
    return (
        f"Their chance could be from {percent(low)} to {percent(high)}, depending on which side"
        " picks off the weak, and on how many any area catches."
    )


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


def summary(forecast: Forecast, missing: Iterable[NotPlayed]) -> str:
    parts = forecast.headline, forecast.cost, range_note(forecast), left_out(missing)
    return " ".join(filter(None, parts))


def reasons(missing: Iterable[NotPlayed]) -> list[str]:
    """A line for each reason."""
    names: dict[str, dict[str, None]] = {}
    for each in missing:
        names.setdefault(each.reason, {})[each.name] = None
    return [f"{', '.join(these)}: {reason}" for reason, these in names.items()]


def compared(lead: str, before: float, after: float, margin: float) -> str:
    if abs(after - before) <= max(margin, 1e-9):
        return f"{lead} {share(after)}, which is no {'clear ' * bool(margin)}change."
    return f"{lead} {share(after)}, {'up' if after > before else 'down'} from {share(before)}."
