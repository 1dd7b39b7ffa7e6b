"""The dice that a sweep has still to place, and the ways to place some on the next face.

How many are left in each group is a digit of one number. So is how many of each source's dice
show the face.
"""

from collections.abc import Sequence
from math import comb
from typing import TypeAlias

from statwright.dice.exact.distribution import Distribution, certain, combine
from statwright.dice.exact.pools.model import Alike, Source, TangledError
from statwright.dice.exact.pools.sources import denominator_of
from statwright.dice.exact.sums import add_fair
from statwright.dice.work import Work

# The dice that show the face, the dice that are then left, and the weight of that.
Move: TypeAlias = tuple[int, int, int]


class Unplaced:
    def __init__(self, work: Work, sources: Sequence[Source], faces: Sequence[int]) -> None:
        self.work, self.base = work, 1 + max(source.most for source in sources)
        # For each group: its weight on each face, and what one die adds to a move's first number.
        self._weights: list[list[int]] = []
        self._shown: list[int] = []
        self._faces = faces
        self.start = certain(0)
        for place, source in enumerate(sources):
            for group in source.groups:
                self._add(group, self.base**place)
        work.spend(len(faces) * len(self._weights) * 10)
        self._later = [sum(weights) for weights in self._weights]
        self._twins = self._find_twins() if len(self._weights) > len(sources) else None

    def _add(self, group: Alike, shown: int) -> None:
        unit, start = self.base ** len(self._weights), self.start
        if group.rules is None:
            dice, denominator = [group.die], denominator_of(group.die, group.count)
            left = {number + group.count * unit: ways for number, ways in start.weights.items()}
            self.start = Distribution(left, start.denominator * denominator)
        elif len(group.steps) == 1:
            dice = [*group.rules.split(group.die, group.steps[0])]
            counts = _exploded(group, self.base)
            self.start = combine(self.work, start, counts, lambda left, more: left + more * unit)
        else:
            raise TangledError
        for die in dice:
            self._weights.append([die.weights.get(face, 0) for face in self._faces])
            self._shown.append(shown)

    def _find_twins(self) -> list[list[int]]:
        """After each face, each group's first like: a d12 that is under 9 is as good as a d8."""
        twins, futures = [], self._shown
        for index in reversed(range(len(self._faces))):
            first: dict[object, int] = {}
            twins.append([first.setdefault(each, place) for place, each in enumerate(futures)])
            futures = [*zip(twins[-1], [each[index] for each in self._weights], strict=True)]  # type: ignore[list-item]
        return twins[::-1]

    def anyhow(self, left: int) -> int:
        """The weight of those dice falling on any of the faces to come."""
        ways = 1
        for later in self._later:
            left, count = divmod(left, self.base)
            ways *= later**count
        return ways

    def moves(self, index: int, lefts: set[int]) -> dict[int, list[Move]]:
        """Go on to that face, and give the moves from each of those states."""
        groups: list[tuple[int, int, int, int, dict[int, list[Move]]]] = []
        for place, weights in enumerate(self._weights):
            self._later[place] -= weights[index]
            unit = self.base ** (self._twins[index][place] if self._twins else place)
            groups.append((weights[index], self._later[place], self._shown[place], unit, {}))
        moves = {}
        for left in lefts:
            rest, found = left, None
            for weight, later, shown, unit, known in groups:
                rest, count = divmod(rest, self.base)
                if not count:
                    continue
                if (own := known.get(count)) is None:
                    self.work.spend(count * (4 + count // 200) if weight and later else 4)
                    own = known[count] = _moves(count, weight, later, shown, unit)
                if found is not None:
                    self.work.spend(3 * len(found) * len(own))
                    own = [(a + x, b + y, c * z) for a, b, c in found for x, y, z in own]
                found = own
            moves[left] = [(0, 0, 1)] if found is None else found
        return moves


def _moves(count: int, weight: int, later: int, shown: int, unit: int) -> list[Move]:
    if not later:
        return [(count * shown, 0, weight**count)] if weight else []
    moves, ways = [(0, count * unit, 1)], 1
    for placed in range(1, count + 1 if weight else 0):
        ways = ways * (weight * (count + 1 - placed)) // placed
        moves.append((placed * shown, (count - placed) * unit, ways))
    return moves


def _exploded(group: Alike, base: int) -> Distribution:
    """The ways for so many dice to explode and so many to stay, whatever their faces."""
    assert group.rules
    work, depth, count = group.rules.work, group.rules.depth, group.count
    most, weights = count * (depth + 1), {}
    denominator = denominator_of(group.die, most)
    for cut in range(1 if group.rules.discard_cut else count + 1):
        runs = add_fair(work, count - cut, depth + 1, 0)
        work.spend_on_weights(len(runs.weights), denominator.bit_length(), 10)
        for in_runs, ways in runs.weights.items():
            exploded = in_runs + cut * (depth + 1)
            unrolled = group.die.denominator ** (most - exploded - (count - cut))
            weights[exploded + (count - cut) * base] = comb(count, cut) * ways * unrolled
    return Distribution(weights, denominator)
