"""The fields of an entry in the table of functions."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

from statwright.language.functions.folds import Fold

# - `pool` arrives as a rising tuple of dice. So does `part`, where a whole number is one die.
# - `test` and `each` are formulas over `this`, and arrive as functions of one die.
# - `size` is a whole number, and `face` one that is not rolled.
# - `dice` is notation, such as '2d6', which arrives as text and is not rolled.
Takes: TypeAlias = Literal[
    "number", "size", "face", "text", "dice", "any", "pool", "part", "test", "each"
]
# `alike` is whole if all that it takes is whole. A `pool` is a rising tuple of the dice taken.
Gives: TypeAlias = Literal["number", "whole", "alike", "flag", "text", "dice", "pool", "list"]

POOLS = ("pool", "part")
PER_DIE = ("test", "each")


class Function(NamedTuple):
    """Only `apply` is required. The fast paths change no result."""

    apply: Callable[..., Any]
    takes: tuple[Takes, ...] = ("number",)
    gives: Gives = "number"
    # A template of {0}, {1}, {all} or {rest}, or one for each number of arguments from `fewest`.
    words: str | tuple[str, ...] = ""
    example: str = ""
    # How many arguments it needs, if not all. With `repeats`, the last may be given many times.
    fewest: int | None = None
    repeats: bool = False
    # No table may take its name. Any other function gives way to a ruleset's table.
    reserved: bool = False
    # It throws dice itself, so the roller carries it out.
    throws: bool = False
    # The dice that a roll marks as having counted, given the same arguments.
    counted: Callable[..., Iterable[int]] | None = None

    # It never fails, and its result is about as large as its arguments.
    safe: bool = False
    # It never falls as an argument rises, so its bounds are at theirs.
    keeps_order: bool = False
    # It picks one argument: the comparison that the winner of two satisfies.
    prefers: str | None = None
    # It adds up something of each die: this gives what one die adds, given the other arguments.
    die_gain: Callable[..., Any] | None = None
    # Makes a `Fold` from the direction, the sizes of its pools and its other arguments.
    fold: Callable[..., Fold | None] | None = None
    # Its fold tells faces apart only by their order, and by any test that it takes.
    folds_by_order: bool = False
    # It gives a slice of its one pool, which depends only on the number of dice.
    picks_by_rank: bool = False
    # Its fold is done soonest if the lowest faces come first.
    starts_low: bool = False
    # A closed form for its odds on ordinary dice, as `fair_dice` describes.
    closed_form: Callable[..., dict[int, int] | None] | None = None

    @property
    def least(self) -> int:
        return len(self.takes) if self.fewest is None else self.fewest

    @property
    def reads_dice(self) -> bool:
        return "pool" in self.takes or "part" in self.takes

    def is_per_die(self, place: int) -> bool:
        """Whether the argument in that place reads each die as `this`."""
        return place < len(self.takes) and self.takes[place] in PER_DIE

    def wants(self, count: int) -> tuple[Takes, ...]:
        """What each of that many arguments must be."""
        more = count - len(takes := self.takes)
        return takes + takes[-1:] * more if more > 0 else takes[:count]

    def describe_call(self, name: str, parts: list[str]) -> str:
        words = self.words if isinstance(self.words, str) else self.words[len(parts) - self.least]
        every, rest = " and ".join(parts), ", ".join(parts[1:])
        return words.format(*parts, all=every, rest=rest) if words else f"{name} of {every}"
