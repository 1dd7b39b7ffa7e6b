"""Read a side of a fight: names, groups and creatures, and `NAME*N` for several of one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from statwright.analysis import limits
from statwright.analysis.forecast.lineup import stem
from statwright.errors import InputError, StatwrightError, UnknownNameError
from statwright.facade.character import Character
from statwright.language.values import fold
from statwright.service.parameters import One
from statwright.service.request import fingerprint
from statwright.service.roster.bundled import creature_names, find_bundled
from statwright.service.scenes import read_order
from statwright.service.session import Session
from statwright.service.transaction import PLAYED, Transaction
from statwright.storage.database import Thing

# Text such as `Villain,Mook*6`, or a list of names, ids, and pairs of either with a count.
Side: TypeAlias = One | Sequence[One | tuple[One, int]]

_TIMES = re.compile(r"(.+?)\s*[*×]\s*([^*×,]*)", re.DOTALL)
# A name may have this many commas in it and still be told from a list.
_MOST_COMMAS = 3


class Fighters(NamedTuple):
    """So many of one character or creature."""

    thing: Thing
    number: int = 1


def read_side(tx: Transaction, side: Side) -> list[Fighters]:
    """Someone who is named twice, or is in two of the groups, counts once."""
    picks: dict[int, Fighters] = {}
    for item in [side] if isinstance(side, str | int) else side:
        found = _find_with_count(tx, *item) if isinstance(item, tuple) else _read_list(tx, item)
        for pick in found:
            earlier = picks.get(pick.thing.id, pick)
            picks[pick.thing.id] = max(earlier, pick, key=lambda each: each.number)
    if not picks:
        raise InputError("Each side needs at least one fighter.")
    return list(picks.values())


def _read_list(tx: Transaction, text: One) -> Iterator[Fighters]:
    if isinstance(text, int):
        yield from _find_with_count(tx, text, 1)
        return
    pieces = text.split(",")
    while pieces:
        # The longest run of pieces that is a name, as `Werewolf, Wolf Form` is.
        for size in range(min(len(pieces), _MOST_COMMAS + 1), 0, -1):
            name, count = _split_count(tx, ",".join(pieces[:size]).strip())
            if size == 1 or _find(tx, name):
                break
        del pieces[:size]
        if name:
            yield from _find_with_count(tx, name, count)


def _split_count(tx: Transaction, text: str) -> tuple[str, str | int]:
    times = _TIMES.fullmatch(text)
    return (times[1], times[2]) if times and not _find(tx, text) else (text, 1)


def _find_with_count(tx: Transaction, one: One, typed: str | int) -> list[Fighters]:
    count = limits.read_count(typed, limits.FIGHTERS, "The number of one fighter")
    if isinstance(one, int):
        if (thing := tx.db.get(one) or find_bundled(tx, one)) is None or thing.kind not in PLAYED:
            raise UnknownNameError("That fighter is no longer in the campaign.")
        return [Fighters(thing, count)]
    things = _find(tx, one)
    if not things and one.startswith("@"):
        raise InputError(f"Nobody is in the group @{tx.group(one[1:])[1].name}.")
    if not things and typed != 1 and (first := _first_numbered(tx, one)):
        things = [first]
    if not things and (bundled := find_bundled(tx, one, played=True)):
        things = [bundled]
    if not things:
        known = [*(each.name for each in tx.db.listings()), *creature_names(tx)]
        raise UnknownNameError.among("character or creature", one, known)
    return [Fighters(thing, count) for thing in things]


def _find(tx: Transaction, name: str) -> list[Thing]:
    """One on the roster comes before a creature of the same name."""
    db, key = tx.db, fold(name)
    if thing := db.find("character", key) or db.find("creature", key):
        return [thing]
    return tx.things(name) if _has_members(tx, name) else []


def _has_members(tx: Transaction, name: str) -> bool:
    is_group = name.startswith("@") and tx.db.find("group", fold(name[1:]))
    return bool(is_group and tx.group(name[1:])[1].members)


def _first_numbered(tx: Transaction, name: str) -> Thing | None:
    """`Mook*6` is six of `Mook 1`, where nobody is called just `Mook`."""
    found = tx.numbered(name)
    return tx.db.find("character", found[min(found)]) if found else None


class PickedFighters(NamedTuple):
    # For each side, how many there are of each character or creature, by id.
    counts: dict[str, dict[int, int]]
    characters: dict[int, Character]
    # Why anyone is left out, as when they have been removed.
    errors: list[str]
    # It moves when anything that their forecast rests on does, and not for other play.
    stamp: int


def pick_fighters(
    session: Session, sides: Mapping[str, Sequence[Side]], vary: str, count: int | None
) -> PickedFighters:
    """Sides that are still being picked, and so may be empty or out of date.

    With a `count`, there are that many of the one who is varied.
    """
    counts, things, errors = {key: dict[int, int]() for key in sides}, {}, []
    with session.reading() as tx:
        for key, picks in sides.items():
            for pick in picks:
                try:
                    for thing, number in read_side(tx, pick):
                        counts[key][thing.id], things[thing.id] = number, thing
                except StatwrightError as error:
                    errors.append(str(error))
        if (order := read_order(tx)) and all(map(order.has, things)):
            stamp = tx.db.sequence()
        else:
            stamp = fingerprint([bool(order), *(each.revision for each in things.values())])
        characters = {who: tx.open(thing).character for who, thing in things.items()}
    if count:
        _set_varied_count(counts, [k for k, c in characters.items() if stem(c.name) == vary], count)
    return PickedFighters(counts, characters, errors, stamp)


def _set_varied_count(lists: Mapping[str, dict[int, int]], alike: list[int], count: int) -> None:
    """The first stands for them all, on the second side or else the first, as in the forecast."""
    for counts in (lists["against"], lists["side"]):
        if found := [who for who in counts if who in alike]:
            for who in found[1:]:
                del counts[who]
            counts[found[0]] = max(1, min(count, limits.FIGHTERS))
            return
