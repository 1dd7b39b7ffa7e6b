"""The functions' implementations. A pool is a tuple of dice, in the order of `rank`.

A function that picks dice returns the very objects that it was given, since a roll follows each
die by its identity.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, groupby
from typing import Any, TypeAlias

from statwright import limits
from statwright.errors import LimitError
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import computed, show_value

Hand: TypeAlias = tuple[Any, ...]
PerDie: TypeAlias = Callable[[Any], Any]


def round_half_away(number: Number) -> int:
    size = (2 * max(number, -number) + 1) // 2
    return size if number >= 0 else -size


def text(*pieces: Value) -> str:
    joined = ""
    for piece in pieces:
        joined += show_value(piece)
        if len(joined) > limits.RULE_TEXT_LENGTH:
            most = f"{limits.RULE_TEXT_LENGTH:,} characters"
            raise LimitError(f"A text that is worked out has at most {most}.")
    return joined


def hand_value(hand: Hand) -> Any:
    """A pool where a number is wanted. Anything else is held as a pool of one."""
    return hand[0] if len(hand) == 1 and not isinstance(hand[0], int) else sum(hand)


def sides_of(die: Any) -> int:
    """A plain number has none."""
    return len(getattr(die, "faces", ()))


def rank(die: Any) -> tuple[Any, int]:
    """Lowest first. Of equal dice the smallest counts as best, which leaves the largest over."""
    return die, -sides_of(die)


def passes(die: int, test: PerDie | None = None) -> int:
    return 1 if test is None or test(die) else 0


def die_value(die: int, formula: PerDie | None = None) -> Any:
    return formula(die) if formula else die


def count(dice: Sequence[Any], test: PerDie | None = None) -> int:
    return len(filter_dice(dice, test)) if test else len(dice)


def total(dice: Sequence[Any], formula: PerDie | None = None) -> Number:
    result: Number = 0
    for each in map(formula, dice) if formula else dice:
        result = result + each if type(each) is int else computed(result + each)
    return computed(result)


def filter_dice(dice: Sequence[Any], test: PerDie) -> Hand:
    return tuple(filter(test, dice))


def dice_to_reroll(dice: Hand, test: PerDie, most: int | None = None) -> Hand:
    passing = tuple(filter(sides_of, filter_dice(dice, test)))
    return passing if most is None else worst(passing, most)


def each_as(dice: Hand, formula: PerDie) -> Hand:
    """Plain numbers, which cannot be rolled again."""
    return tuple(sorted([int(computed(formula(die))) for die in dice]))


def together(*parts: Hand) -> Hand:
    return tuple(sorted(chain(*parts), key=rank))


def best(dice: Hand, size: int = 1) -> Hand:
    return dice[max(len(dice) - size, 0) :]


def worst(dice: Hand, size: int = 1) -> Hand:
    return dice[: max(size, 0)]


def without(dice: Hand, others: Hand) -> Hand:
    """Of equal dice, the smallest is cancelled first."""
    to_cancel, left = Counter(others), []
    for die in sorted(dice, key=sides_of):
        if to_cancel[die]:
            to_cancel[die] -= 1
        else:
            left.append(die)
    return together(tuple(left))


def largest_set(dice: Hand) -> Hand:
    """The highest, of sets that are equally large."""
    return max((tuple(equal) for _, equal in groupby(reversed(dice))), key=len, default=())


def longest_run(dice: Hand) -> Hand:
    """The highest, of runs that are equally long."""
    ranked = enumerate(dict.fromkeys(reversed(dice)))
    runs = (tuple(die for _, die in run) for _, run in groupby(ranked, sum))
    return max(runs, key=len, default=())


def winning_dice(dice: Hand, others: Hand) -> Hand:
    pairs = zip(reversed(dice), reversed(others), strict=False)
    return tuple(die for die, other in pairs if die > other)
