"""Sorts the dice of a sweep into groups, within which they are independent and alike.

Rerolls and explosions tie dice together only by how many there are of each kind. Given that three
of five dice were rerolled, two stayed and show in both pools, three show only in the first, and
three fresh dice only in the second. So the sweep starts from every such set of counts at once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import gcd
from typing import NamedTuple

from statwright.dice.exact.distribution import Distribution, certain, either
from statwright.dice.exact.each_die import fresh_die
from statwright.dice.exact.pools.model import Alike, Dice, Picked, Rerolled, Source, TangledError
from statwright.dice.exact.sums import add, add_alike
from statwright.dice.pool import Pool
from statwright.dice.work import Work
from statwright.language.nesting import any_depth


class Group(NamedTuple):
    weights: dict[int, int]
    # What one of its dice adds to the number that has a digit for each pool's dice on a face.
    shown: int


class Groups:
    """`start` has the ways for each number of dice in each group, whatever faces they then show.

    Each of its outcomes has one digit for each of the `groups`.
    """

    def __init__(self, work: Work, base: int, shown: Callable[[Dice, int], int]) -> None:
        """`shown` is a group's number, for a die that is in one pool and on one face."""
        self.work, self.base, self._shown = work, base, shown
        self.groups: list[Group] = []
        self.start = certain(0)
        self._rerolls: defaultdict[Dice, list[Rerolled]] = defaultdict(list)
        self._units: dict[tuple[object, ...], int] = {}
        self._by_unit: dict[int, Group] = {}
        self._new_rolls: dict[tuple[Dice, Sequence[int]], Distribution] = {}

    def follow(self, pool: Rerolled) -> None:
        """Every reroll must be followed before a source is added."""
        for part in self._parts(pool.pools[0]):
            self._rerolls[part].append(pool)

    def add(self, source: Source, shown: int) -> None:
        for alike in source.groups:
            if alike.rules or source in self._rerolls:
                one = self._one_die(source, alike)
            else:
                one = Distribution({self._new(alike.die.weights, shown): 1}, alike.die.denominator)
            self.start = add(self.work, add_alike(self.work, one, alike.count), self.start)

    def _parts(self, pool: Dice) -> Iterator[Dice]:
        pending = [pool]
        while pending:
            self.work.spend(10)
            if not isinstance(part := pending.pop(), Picked):
                yield part
            elif part.function == "pool":
                pending += part.pools
            else:
                raise TangledError

    def _one_die(self, source: Source, alike: Alike) -> Distribution:
        fates = partial(self._fates, source, alike.faces)
        return alike.rules.summed(alike.steps, fates) if alike.rules else fates(alike.die)

    @any_depth
    def _fates(self, pool: Dice, faces: Sequence[int] | None, die: Distribution) -> Distribution:
        """The groups that gain from a die that is rolled into the pool, and from its rerolls."""
        kinds: defaultdict[tuple[int, tuple[Dice, ...]], dict[int, int]] = defaultdict(dict)
        for face, weight in die.weights.items():
            shown, stays_in, rolled_for = 0, [pool], list[Dice]()
            for each in stays_in:
                self.work.spend(15 + 5 * len(self._rerolls[each]))
                shown += self._shown(each, face)
                for later in self._rerolls[each]:
                    (rolled_for if faces and face in later.again else stays_in).append(later)
            kinds[shown, tuple(rolled_for)][face] = weight
        cases = []
        for (shown, pools), weights in kinds.items():
            case = Distribution(self._joining(weights, shown), die.denominator)
            for each in pools:
                case = add(self.work, case, self._new_roll(each, faces or ()))
            cases.append(case)
        return self._merged(either(self.work, cases))

    def _new_roll(self, pool: Dice, faces: Sequence[int]) -> Distribution:
        if (pool, faces) not in self._new_rolls:
            fresh = fresh_die(self.work, Pool(1, faces))
            self._new_rolls[pool, faces] = self._fates(pool, faces, fresh)
        return self._new_rolls[pool, faces]

    def _merged(self, fates: Distribution) -> Distribution:
        """Fates that each end in one die, in the same pools, need only one group between them."""
        weights, mixed = {}, defaultdict[int, Counter[int]](Counter)
        for outcome, ways in fates.weights.items():
            if group := self._by_unit.get(outcome):
                self.work.spend(5 * len(group.weights))
                mixed[group.shown].update({face: w * ways for face, w in group.weights.items()})
            else:
                weights[outcome] = ways
        for shown, faces in mixed.items():
            weights |= self._joining(faces, shown)
        return Distribution(weights, fates.denominator)

    def _joining(self, weights: dict[int, int], shown: int) -> dict[int, int]:
        """One die in the group that has those odds. A die that nothing reads needs none."""
        if not shown:
            return {0: sum(weights.values())}
        self.work.spend(50 + 5 * len(weights))
        common = gcd(*weights.values())
        weights = {face: weight // common for face, weight in sorted(weights.items())}
        if (key := (shown, *weights.items())) not in self._units:
            self._units[key] = self._new(weights, shown)
        return {self._units[key]: common}

    def _new(self, weights: dict[int, int], shown: int) -> int:
        unit: int = self.base ** len(self.groups)
        self._by_unit[unit] = group = Group(weights, shown)
        self.groups.append(group)
        return unit
