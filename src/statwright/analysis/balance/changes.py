"""What differs between the studies of a game and its variant."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import hypot, sqrt
from typing import Any, TypeVar

from msgspec import structs

from statwright.analysis.balance.model import (
    Changes,
    CheckTable,
    CheckTableChange,
    DuelChanges,
    DuelStudy,
    DuelWorthChange,
    GainChange,
    GameStudy,
    Spread,
    SpreadChange,
)

_Item = TypeVar("_Item")
# A sampled figure has changed if it is this many standard errors away.
_STANDARD_ERRORS = 4


def compare_studies(before: GameStudy, after: GameStudy, sample: int) -> Changes:
    return Changes(
        spreads=list(_spread_changes(before, after, sample)),
        checks=_check_changes(before, after),
        gains=list(_gain_changes(before, after)),
        notes=list(_change_notes(before, after)),
    )


def duel_changes(before: DuelStudy, after: DuelStudy, gain: float) -> DuelChanges | None:
    """`gain` is that of the twin under the variant. What is within twice the margin is left out."""
    noise = 2 * max(before.margin, after.margin)
    old, new = ({(e.kind, e.label): e for e in (*s.attributes, *s.items)} for s in (before, after))
    worth = [
        DuelWorthChange(first.label, first.gain, second.gain)
        for first, second in _pairs(old, new)
        if first and second and abs(second.gain - first.gain) > noise
    ]
    rounds = before.mean_rounds, after.mean_rounds
    is_longer_or_shorter = abs(rounds[1] - rounds[0]) > noise * max(rounds)
    if not (worth or is_longer_or_shorter or abs(gain) > noise):
        return None
    return DuelChanges(
        mean_rounds=rounds if is_longer_or_shorter else None,
        variant_wins=0.5 + gain if abs(gain) > noise else None,
        worth=sorted(worth, key=lambda each: -abs(each.after - each.before)),
    )


def _by_key(items: list[Any]) -> dict[str, Any]:
    return {item.key: item for item in items}


def _pairs(
    old: Mapping[Any, _Item], new: Mapping[Any, _Item]
) -> Iterator[tuple[_Item | None, _Item | None]]:
    """Each item before and after, with None where a game lacks it."""
    return ((old.get(key), new.get(key)) for key in {**old, **new})


def _in_both(old: list[_Item], new: list[_Item]) -> Iterator[tuple[_Item, _Item]]:
    return ((a, b) for a, b in _pairs(_by_key(old), _by_key(new)) if a and b)


def _spread_changes(before: GameStudy, after: GameStudy, sample: int) -> Iterator[SpreadChange]:
    for first, second in _in_both(before.methods, after.methods):
        if first.spreads and second.spreads:
            for old, new in _pairs(*(_by_key(m.spreads + m.fixed) for m in (first, second))):
                present = [each for each in (old, new) if each]
                if not (old and new) or _spreads_differ(old, new, sample):
                    yield SpreadChange(
                        method=second.label,
                        label=present[-1].label,
                        exact=all(each.exact for each in present),
                        before=old,
                        after=new,
                    )


def _spreads_differ(old: Spread, new: Spread, sample: int) -> bool:
    if old.exact and new.exact:
        return (old.bars, old.mean) != (new.bars, new.mean)
    noise = _STANDARD_ERRORS * hypot(old.deviation, new.deviation) / sqrt(sample)
    return max(abs(new.mean - old.mean), abs(new.deviation - old.deviation)) > noise


def _check_changes(before: GameStudy, after: GameStudy) -> list[CheckTableChange]:
    """Choices whose chances change alike are reported together."""
    changes: dict[Any, CheckTableChange] = {}
    for old, new in _pairs(_tables_by_pick(before), _tables_by_pick(after)):
        either = new or old
        assert either
        if not (old and new):
            label = ", ".join([either.label, *either.picks])
            changes[label] = CheckTableChange(label=label, status="added" if new else "removed")
        elif (old.ranks, old.chances) != (new.ranks, new.chances):
            table = _subtract_tables(old, new)
            moved = [each for row in table.chances for each in row if each is not None]
            if any(moved) or not moved:
                figures = (table.key, *table.ranks, *map(tuple, table.chances))
                largest = max(moved, key=abs, default=None)
                change = CheckTableChange(
                    label=new.label, status="changed", table=table, largest=largest
                )
                if (first := changes.setdefault(figures, change).table) and first is not table:
                    first.picks += table.picks
    return list(changes.values())


def _tables_by_pick(study: GameStudy) -> dict[tuple[str, str], CheckTable]:
    return {
        (table.key, pick): structs.replace(table, picks=[pick] if pick else [])
        for table in study.checks
        for pick in table.picks or [""]
    }


def _subtract_tables(old: CheckTable, new: CheckTable) -> CheckTable:
    def cells(table: CheckTable) -> dict[Any, Fraction]:
        return {
            (name, rank): chance
            for name, row in zip(table.rows, table.chances, strict=True)
            for rank, chance in zip(table.ranks, row, strict=True)
            if chance is not None
        }

    first, second = cells(old), cells(new)
    moved = {place: second[place] - first[place] for place in first.keys() & second}
    ranks = [rank for rank in new.ranks if rank in old.ranks]
    chances = [[moved.get((each, rank)) for rank in ranks] for each in new.rows]
    return structs.replace(new, ranks=ranks, chances=chances)


def _gain_changes(before: GameStudy, after: GameStudy) -> Iterator[GainChange]:
    for first, second in _in_both(before.worth, after.worth):
        for old, new in _pairs(_by_key(first.gains), _by_key(second.gains)):
            was, now = (each.average if each else 0 for each in (old, new))
            if was != now and (gain := new or old):
                yield GainChange(second.label, gain.label, gain.chance, was, now)


def _change_notes(before: GameStudy, after: GameStudy) -> Iterator[str]:
    for old, new, verb in ((before, after, "gone"), (after, before, "new")):
        for what, mine, theirs in (
            ("method", _by_key(old.methods), _by_key(new.methods)),
            ("attribute", _by_key(old.worth), _by_key(new.worth)),
        ):
            yield from (f"The {what} {mine[k].label} is {verb}." for k in mine if k not in theirs)
    for old, new, when in ((before, after, "now"), (after, before, "no longer")):
        named = _by_key(new.worth).keys() - _by_key(new.idle)
        yield from (f"A rule {when} names {each.label}." for each in old.idle if each.key in named)
    for first, second in _in_both(before.methods, after.methods):
        if first.note != second.note:
            for study, method in ((before, first), (after, second)):
                if method.note:
                    yield f"{method.label}, in {study.name}: {method.note}"
