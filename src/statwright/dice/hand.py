"""The dice of a pool, as the functions that read them see them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from statwright.dice.record import Change, Die
from statwright.dice.thrower import Roller
from statwright.language.functions.implementations import Hand, rank
from statwright.language.syntax.tree import Node

_serials = count()


class Face(int):
    """A die's value, which knows the die's `faces` and, in a real roll, its `record`."""

    faces: Sequence[int]
    record: Die | None
    # Rises with each face made, so that dice can be shown in the order thrown.
    serial: int


def make_face(value: int, faces: Sequence[int], record: Die | None = None) -> Face:
    made = Face(value)
    made.faces, made.record, made.serial = faces, record, next(_serials)
    return made


def hand_of(dice: Iterable[Die], faces: Sequence[int]) -> Hand:
    return tuple(sorted([make_face(die.value, faces, die) for die in dice if not die.dropped]))


def dice_of(hand: Hand) -> list[Die]:
    """In the order thrown. A plain number is a die that shows it."""
    numbers = sorted((each for each in hand if isinstance(each, int)), key=_throw_order)
    return [getattr(each, "record", None) or Die(int(each)) for each in numbers]


def _throw_order(die: Any) -> int:
    return die.serial if type(die) is Face else -1


def mark_counted_dice(read: Iterable[Any], counted: Iterable[Any]) -> None:
    """A die that counted for one function stays marked, even if another did not count it."""
    for die in read:
        if type(die) is Face and die.record and die.record.success is None:
            die.record.success = False
    for die in counted:
        if type(die) is Face and die.record:
            die.record.success = True


def reroll_hand(roller: Roller, term: Node, dice: Hand, again: Sequence[Any]) -> Hand:
    """A new pool, so that the first roll can still be read. A plain number stays as it is."""
    chosen, after, records = Counter(map(id, again)), {}, []
    for place, die in sorted(enumerate(dice), key=lambda each: _throw_order(each[1])):
        records.append(record := Die(int(die)))
        if chosen[id(die)]:
            # A die can be in a pool twice, and be chosen once.
            chosen[id(die)] -= 1
            [record.value] = roller.draw(die.faces)
            record.changes = (Change("rerolled", int(die), record.value),)
        after[place] = make_face(record.value, die.faces, record) if type(die) is Face else die
    roller.entries.append((term, records, sum(after.values())))
    return tuple(sorted([after[place] for place in range(len(dice))], key=rank))
