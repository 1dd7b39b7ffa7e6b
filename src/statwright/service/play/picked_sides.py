"""The sides of a forecast while they are being picked, when they may be empty or out of date."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast.lineup import stem
from statwright.errors import StatwrightError
from statwright.facade.character import Character
from statwright.service.play.sides import Side, read_side
from statwright.service.request import fingerprint
from statwright.service.scenes import read_order
from statwright.service.session import Session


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
    """With a `count`, there are that many of the one who is varied."""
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
