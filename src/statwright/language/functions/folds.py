"""The functions of pools again, in the form that gives their odds quickly.

The odds go through the faces in order, `falling` or rising, and tell a fold how many dice of each
of its pools show that face. Each function here makes a fold, or gives None if it cannot work in
that direction. A pool's size is None where it depends on the dice. A test arrives as the set of
faces that pass it.
"""

from collections.abc import Callable, Container, Sequence
from typing import Any, TypeAlias

from msgspec import Struct

Sizes: TypeAlias = Sequence[int | None]


class Fold(Struct, frozen=True):
    """`step(state, face, *counts)` gives the next state and an amount.

    For a pool, the amount is how many of its dice show the face. A number is `finish` of the
    last state or, with no `finish`, the sum of the amounts, which count dice of the first pool.
    A state of None means that no later face matters.
    """

    start: Any
    step: Callable[..., tuple[Any, int]]
    finish: Callable[[Any], int] | None = None
    # For a pool: how many dice it has, if that is certain.
    size: int | None = None


def together(_falling: bool, sizes: Sizes) -> Fold:
    size = None if None in sizes else sum(filter(None, sizes))
    return Fold(0, lambda _state, _face, *counts: (0, sum(counts)), size=size)


def best(falling: bool, sizes: Sizes, kept: int = 1) -> Fold | None:
    [size], kept = sizes, max(kept, 0)
    if size is None:
        return Fold((0, kept), _keep) if falling else None
    kept = min(kept, size)
    return Fold((0 if falling else size - kept, kept), _keep, size=kept)


def worst(falling: bool, sizes: Sizes, kept: int = 1) -> Fold | None:
    return best(not falling, sizes, kept)


def _keep(state: tuple[int, int], _face: int, count: int) -> tuple[Any, int]:
    to_skip, to_keep = state
    if count <= to_skip:
        return (to_skip - count, to_keep), 0
    count -= to_skip
    return ((0, to_keep - count), count) if count < to_keep else (None, to_keep)


def without(_falling: bool, _sizes: Sizes) -> Fold:
    return Fold(0, lambda _state, _face, count, other: (0, count - other if count > other else 0))


def only(_falling: bool, _sizes: Sizes, passing: Container[int]) -> Fold:
    return Fold(0, lambda _state, face, count: (0, count if face in passing else 0))


def count_up_to(falling: bool, _sizes: Sizes, passing: Container[int], most: int) -> Fold | None:
    """How many of the lowest `most` dice that pass come from each pool, as a digit for each."""

    def step(state: tuple[int, int], face: int, *counts: int) -> tuple[Any, int]:
        left, digits = state
        for place, count in enumerate(counts) if face in passing else ():
            taken = min(count, left)
            left, digits = left - taken, digits + taken * (most + 1) ** place
        return (left, digits), 0

    return None if falling else Fold((most, 0), step, lambda state: state[1])


def reroll(falling: bool, sizes: Sizes, passing: Container[int], most: int) -> Fold | None:
    """The lowest dice that pass give way to a second pool, which has the new dice."""

    def step(left: int, face: int, count: int, new: int) -> tuple[Any, int]:
        replaced = min(count, left) if face in passing else 0
        return left - replaced, count - replaced + new

    return None if falling else Fold(most, step, size=sizes[0])


def die_size(_falling: bool, _sizes: Sizes, *sides: int) -> Fold:
    """After its own pool come those that it was picked from, one for each of the falling `sides`.

    Then come a pair for each `best` on the way, which skips the largest of equal dice: the pool
    that it took, and the pool that it gave.
    """

    def step(largest: int, _face: int, count: int, *others: int) -> tuple[Any, int]:
        pairs = others[len(sides) :]
        skipped = sum(pairs[::2]) - sum(pairs[1::2])
        for size, showing in zip(sides, others, strict=False) if count else ():
            if (skipped := skipped - showing) < 0:
                return max(largest, size), 0
        return largest, 0

    return Fold(0, step, int)


def matches(_falling: bool, _sizes: Sizes) -> Fold:
    return Fold(0, lambda most, _face, count: (count if count > most else most, 0), int)


def straight(falling: bool, _sizes: Sizes) -> Fold:
    onward = -1 if falling else 1

    def step(state: tuple[int, int, int], face: int, count: int) -> tuple[Any, int]:
        awaited, run, longest = state
        if not count:
            return (0, 0, longest), 0
        run = run + 1 if face == awaited else 1
        return (face + onward, run, run if run > longest else longest), 0

    return Fold((0, 0, 0), step, lambda state: state[2])


def beats(falling: bool, sizes: Sizes) -> Fold | None:
    """A die wins if the die of its rank in the other pool is still to come."""
    size, other_size = sizes
    if not falling or other_size is None:
        return None
    pairs = other_size if size is None else min(size, other_size)

    def step(state: tuple[int, int], _face: int, count: int, other: int) -> tuple[Any, int]:
        placed, other_placed = state
        other_placed += other
        now = min(placed + count, pairs)
        wins = now - max(placed, other_placed)
        is_over = now == pairs or other_placed >= pairs
        return None if is_over else (now, other_placed), wins if wins > 0 else 0

    return Fold((0, 0), step)
