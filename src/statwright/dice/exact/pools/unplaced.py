"""The dice that a sweep has still to place, and the ways to place some on the next face.

How many are left in each group is a digit of one number. So is how many of each pool's dice show
the face.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from statwright.dice.exact.pools.groups import DiceGroup
from statwright.dice.odds_budget import OddsBudget

# The dice that show the face, the dice that are then left, and the weight of that.
Placement: TypeAlias = tuple[int, int, int]

_STAY = [(0, 0, 1)]


class KeptRange(NamedTuple):
    """Of some dice, in the order placed, only those from `start` to `stop` are seen."""

    start: int
    stop: int
    # How many there were at first. With 0, the range applies to the dice on each face separately.
    size: int = 0


class UnplacedDice:
    def __init__(
        self,
        work: OddsBudget,
        groups: Sequence[DiceGroup],
        base: int,
        kept: Mapping[int, KeptRange],
        faces: Sequence[int],
    ) -> None:
        """`kept` is by the number that the dice's groups have as `shown`."""
        work.spend(len(faces) * len(groups) * 10)
        self.work, self.base, self._groups, self._kept = work, base, groups, kept
        self._later = self._from_here = [sum(group.weights.values()) for group in groups]
        self._units = self._first_units = [base**place for place in range(len(groups))]
        self._equivalent_groups = (
            self._find_equivalent_groups(faces)
            if len({g.shown for g in groups}) < len(groups)
            else {}
        )
        # Each run of groups that are in the same pools, with the units that bound its digits.
        self._runs: list[tuple[int, int, list[int]]] = []
        for _, run in groupby(range(len(groups)), lambda place: groups[place].shown):
            places = [*run]
            self._runs.append((base ** places[0], base ** (places[-1] + 1), places))

    def _find_equivalent_groups(self, faces: Sequence[int]) -> dict[int, list[int]]:
        """After each face, the first group with the same odds as each: a d12 under 9 is a d8."""
        twins, futures = {}, list[Any]([group.shown for group in self._groups])
        for face in reversed(faces):
            first: dict[object, int] = {}
            twins[face] = units = [*map(first.setdefault, futures, self._units)]
            futures = [*zip(units, [g.weights.get(face) for g in self._groups], strict=True)]
        return twins

    def remaining_weight(self, left: int, weights: Sequence[int] = ()) -> int:
        """The weight of those dice falling on any of the faces to come."""
        ways = 1
        for later in weights or self._later:
            left, count = divmod(left, self.base)
            ways *= later**count
        return ways

    def moves(self, face: int, lefts: set[int]) -> dict[int, list[Placement]]:
        """Go on to that face, and give the moves from each of those states."""
        self._from_here, self._units = self._later, self._equivalent_groups.get(face, self._units)
        self._later = [*self._from_here]
        for place, group in enumerate(self._groups):
            self._later[place] -= group.weights.get(face, 0)
        self.work.spend(len(lefts) * 3 * len(self._runs))
        known: dict[int, list[Placement]] = {}
        moves = {}
        for left in lefts:
            found = _STAY
            for low, high, places in self._runs:
                if part := left % high - left % low:
                    if part not in known:
                        known[part] = self._run_placements(part, places)
                    found = (
                        known[part]
                        if found is _STAY
                        else self._cross_placements(found, known[part])
                    )
            moves[left] = found
        return moves

    def _run_placements(self, left: int, places: list[int]) -> list[Placement]:
        shown = self._groups[places[0]].shown
        kept, room, placed, found = self._kept.get(shown), self.base, 0, _STAY
        if kept:
            unplaced = sum([left // self._first_units[place] % self.base for place in places])
            placed = max(kept.size - unplaced, 0)
            room = kept.stop - placed
        for place in places:
            if count := left // self._first_units[place] % self.base:
                own = self._group_placements(place, count, room)
                found = own if found is _STAY else self._cross_placements(found, own)
        if not kept:
            return found
        # Every way to place the last kept die is one move, which leaves nothing to place.
        moves, rest = [], self.remaining_weight(left, self._from_here)
        self.work.spend_on_products(len(found), bits := rest.bit_length() // 2, bits, 12)
        unseen = max(kept.start - placed, 0) * shown
        for dice, then_left, ways in found:
            if dice < room * shown:
                moves.append((dice - unseen if dice > unseen else 0, then_left, ways))
                rest -= ways * self.remaining_weight(then_left)
        return [*moves, (room * shown - unseen, 0, rest)] if rest else moves

    def _group_placements(self, place: int, count: int, room: int) -> list[Placement]:
        """Moves that place `room` dice or more may be left out."""
        later, shown, unit = self._later[place], self._groups[place].shown, self._units[place]
        weight = self._from_here[place] - later
        if not later:
            return [(count * shown, 0, weight**count)]
        moves, ways = [(0, count * unit, 1)], 1
        most = 0 if not weight else count if count < room else room - 1
        self.work.spend(15 + most * (4 + count // 200))
        for placed in range(1, most + 1):
            ways = ways * (weight * (count + 1 - placed)) // placed
            moves.append((placed * shown, (count - placed) * unit, ways))
        return moves

    def _cross_placements(self, some: list[Placement], more: list[Placement]) -> list[Placement]:
        self.work.spend(10 + 3 * len(some) * len(more))
        return [(a + x, b + y, c * z) for a, b, c in some for x, y, z in more]
