"""What a sweep remembers of the dice that it has placed: one state for each fold."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from statwright.dice.exact.pools.model import DerivedPool, NoFastMethodError, PoolNode, PoolTerm
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.folds import Fold

States: TypeAlias = tuple[Any, ...]

# Past this, nearly every slot of the packed weights would be empty.
_MOST_SLOTS = 3_000


class _Digit(NamedTuple):
    """A term's place in the number of a slot. Its value is `origin` plus `sign` times the digit."""

    stride: int
    span: int
    origin: int = 0
    sign: int = 1

    def values(self, slots: Sequence[int]) -> list[int]:
        stride, span, origin, sign = self
        return [origin + sign * (slot // stride % span) for slot in slots]


class SweepFolds:
    """Amounts that only add up are not part of the state. They choose a slot of packed weights."""

    def __init__(
        self,
        terms: Sequence[PoolTerm],
        direct: Mapping[PoolNode, int | None],
        derived: Sequence[DerivedPool],
        falling: bool,
    ) -> None:
        """`direct` has the size of each direct pool. `derived` has each pool after its parts."""
        self.falling, self.slots, self._direct = falling, 1, len(direct)
        places = {pool: place for place, pool in enumerate([*direct, *derived])}
        sizes = dict(direct)
        # Each fold's step, the places of its pools, and the stride of its amount in slots.
        self._steps: list[tuple[Callable[..., tuple[Any, int]], list[int], int]] = []
        folds = []
        for pool in derived:
            folds.append(fold := self._fold(pool, sizes))
            sizes[pool] = fold.size
            self._steps.append((fold.step, [places[each] for each in pool.pools], 0))
        self._first_term = len(folds)
        self._results: list[Callable[[Any], int] | _Digit] = []
        for term in terms:
            size, stride = sizes[term.pools[0]], self.slots
            digit = _Digit(stride, 1 + (term.pools[0].most if size is None else size))
            if term.gains is None:
                fold = self._fold(term, sizes)
            else:
                fold, digit = _make_sum_fold(term.gains, digit, size, falling)
            folds.append(fold)
            self._results.append(fold.finish or digit)
            inputs = [places[each] for each in term.pools]
            self._steps.append((fold.step, inputs, 0 if fold.finish else stride))
            self.slots *= 1 if fold.finish else digit.span
        self.start: States = tuple([fold.start for fold in folds])
        self._final: dict[tuple[bool, ...], bool] = {}

    def _fold(self, of: DerivedPool | PoolTerm, sizes: dict[PoolNode, int | None]) -> Fold:
        make = FUNCTIONS[of.function].fold
        if fold := make and make(self.falling, [sizes[each] for each in of.pools], *of.numbers):
            return fold
        raise NoFastMethodError

    def __len__(self) -> int:
        return len(self._steps)

    def advance(self, states: States, face: int, shown: int, base: int) -> tuple[States, int]:
        """The next states, and how many slots the weights move on."""
        if self._direct == 1:
            counts = [shown]
        else:
            counts = [shown // base**place % base for place in range(self._direct)]
        after, slots = [*states], 0
        for place, (step, inputs, stride) in enumerate(self._steps):
            if (state := after[place]) is None:
                amount = 0
            elif len(inputs) == 1:
                after[place], amount = step(state, face, counts[inputs[0]])
            else:
                after[place], amount = step(state, face, *[counts[each] for each in inputs])
            counts.append(amount)
            slots += amount * stride
        return tuple(after), slots

    def is_final(self, states: States) -> bool:
        if None not in states:
            return False
        # Only which folds have finished matters, and few of those patterns come up.
        pattern = tuple([state is None for state in states])
        if pattern not in self._final:
            live = [True] * self._direct
            for (_, inputs, _), is_over in zip(self._steps, pattern, strict=True):
                live.append(not is_over and any(map(live.__getitem__, inputs)))
            self._final[pattern] = not any(live[self._direct + self._first_term :])
        return self._final[pattern]

    def results(self, states: States, slots: Sequence[int]) -> list[list[int]]:
        """For each term, its value in each of those slots."""
        return [
            each.values(slots) if isinstance(each, _Digit) else [each(state)] * len(slots)
            for each, state in zip(self._results, states[self._first_term :], strict=True)
        ]


def _make_sum_fold(
    gains: dict[int, int], dice: _Digit, size: int | None, falling: bool
) -> tuple[Fold, _Digit]:
    """`dice` is the digit that would count the pool's dice."""
    counted, origin, sign = gains, 0, 1
    if size and gains and all(gains.values()):
        # Counting from the end that is placed first keeps the packed weights short for longest.
        first, sign = (max(gains.values()), -1) if falling else (min(gains.values()), 1)
        counted, origin = {face: abs(gain - first) for face, gain in gains.items()}, first * size
    span = 1 + (dice.span - 1) * max(counted.values(), default=0)
    if min(counted.values(), default=0) < 0 or dice.stride * span > _MOST_SLOTS:
        return Fold(
            0, lambda total, face, count: (total + gains.get(face, 0) * count, 0), int
        ), dice
    gain = counted.get
    last = (min if falling else max)(filter(gain, counted), default=None)
    fold = Fold(0, lambda _, face, count: (None if face == last else 0, gain(face, 0) * count))
    return fold, _Digit(dice.stride, span, origin, sign)
