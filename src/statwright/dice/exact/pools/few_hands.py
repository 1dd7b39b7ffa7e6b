"""Named dice with so few hands that going through them all is quicker than making a plan.

Where the readings only add up something of each die, faces that add the same are taken as one.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement as hands_of
from itertools import repeat
from math import comb
from operator import add, truth
from typing import Any

from statwright.dice.exact.distribution import Distribution, sum_weights
from statwright.dice.exact.pools.names import STEPS_PER_NODE
from statwright.dice.exact.rows import NotSimpleError, Rows
from statwright.dice.odds_budget import OddsBudget
from statwright.dice.pool import Pool, fixed_pool
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import POOLS
from statwright.language.functions.implementations import Hand
from statwright.language.syntax.tree import (
    THIS,
    Bound,
    Call,
    Constant,
    Dice,
    Node,
    Where,
    children,
    mentions_this,
)
from statwright.language.values import SMALL

# Past this many hands, counting the shorter ones on the way to them, a plan is quicker.
_MOST_HANDS = 500
# To find a set or a run in a hand takes several times as long as to add it up.
_MOST_SEARCHED_HANDS = 60
_MOST_DICE = 12
_MOST_SIDES = 30


def solve_few_hands(work: OddsBudget, rolls: Mapping[str, Node], body: Node) -> Distribution | None:
    pools, denominator = {}, 1
    for name, roll in rolls.items():
        if type(roll) is not Dice or roll.modifiers or not (pool := fixed_pool(roll)):
            return None
        faces = pool.faces
        if not (0 < pool.count <= _MOST_DICE and len(faces) <= _MOST_SIDES):
            return None
        if faces[0] < -SMALL or faces[-1] > SMALL:
            return None
        pools[name] = pool
        denominator *= len(faces) ** pool.count
    try:
        gains = _gains_by_face(work, pools, body)
        rows, ways = _merged_hands(work, pools, gains) if gains else _whole_hands(work, pools)
        return Distribution(sum_weights(rows.values(body), ways), denominator)
    except NotSimpleError:
        return None


def _gains_by_face(
    work: OddsBudget, pools: Mapping[str, Pool], body: Node
) -> dict[str, dict[Any, Sequence[int]]] | None:
    """For each pool and each reading of it, what each face adds. None unless all of them add up."""
    gains: dict[str, dict[Any, Sequence[int]]] = {name: {} for name in pools}
    pending = [body]
    for node in pending:
        if type(node) is Bound and node.name in pools:
            gains[node.name][node.name] = pools[node.name].faces
        elif type(node) is Call and not FUNCTIONS[node.function].safe:
            if not (name := _pool_added_up(node)) or name not in pools:
                return None
            faces = pools[name].faces
            try:
                gains[name][id(node)] = _gains(Rows(work, len(faces), {THIS: faces}), node, 0)
            except NotSimpleError:
                return None
        elif type(node) is Dice or type(node) is Where:
            raise NotSimpleError
        elif type(node) is not Constant:
            pending += children(node)
    work.spend(STEPS_PER_NODE * len(pending))
    return gains


def _pool_added_up(call: Call) -> str | None:
    """The name, if the call adds up a formula over each die of a named roll."""
    if FUNCTIONS[call.function].die_gain and len(call.arguments) == 2:
        dice = call.arguments[0]
        return dice.name if type(dice) is Bound else None
    return None


def _gains(rows: Rows, call: Call, level: int) -> Sequence[int]:
    """What the die that is `this` adds."""
    found = rows.values(call.arguments[1], level)
    return [*map(truth, found)] if FUNCTIONS[call.function].takes[1] == "test" else found


def _merged_hands(
    work: OddsBudget, pools: Mapping[str, Pool], gains: Mapping[str, dict[Any, Sequence[int]]]
) -> tuple[Rows, list[int]]:
    rows, ways = Rows(work, 1, {}), [1]
    for name, pool in pools.items():
        if not (columns := gains[name]):
            raise NotSimpleError
        kinds: dict[tuple[int, ...], int] = {}
        for kind in zip(*columns.values(), strict=True):
            kinds[kind] = kinds.get(kind, 0) + 1
        own = _hand_weights(work, [*kinds.values()], pool.count, _MOST_HANDS // len(ways))
        for key, added in zip(columns, zip(*kinds, strict=True), strict=True):
            columns[key] = [*map(sum, hands_of(added, pool.count))] if pool.count > 1 else added
        ways = _cross(rows, ways, columns, own)
    return rows, ways


def _whole_hands(work: OddsBudget, pools: Mapping[str, Pool]) -> tuple[Rows, list[int]]:
    rows, ways = _HandRows(work, 1, {}), [1]
    for name, pool in pools.items():
        faces = dict.fromkeys(pool.faces, 0)
        for face in pool.faces:
            faces[face] += 1
        own = _hand_weights(work, [*faces.values()], pool.count, _MOST_HANDS // len(ways))
        hands = [*hands_of(faces, pool.count)]
        ways = _cross(rows, ways, {name: [*map(sum, hands)], (name,): hands}, own)
    return rows, ways


def _hand_weights(work: OddsBudget, faces: Sequence[int], count: int, most: int) -> Sequence[int]:
    """In the order of `hands_of`, given each face's weight."""
    if count == 1 and len(faces) <= most:
        return faces
    if (steps := comb(len(faces) + count, count)) > most:
        raise NotSimpleError
    work.spend(10 * steps)
    # Each hand so far: its weight, its highest face, and how many dice show that.
    hands, last = [*zip(faces, range(len(faces)), repeat(1))], len(faces)
    for size in range(2, count + 1):
        hands, shorter = [], hands
        for ways, top, alike in shorter:
            hands.append((ways * size * faces[top] // (alike + 1), top, alike + 1))
            while (top := top + 1) < last:
                hands.append((ways * size * faces[top], top, 1))
    return [hand[0] for hand in hands]


def _cross(rows: Rows, ways: Sequence[int], columns: dict[Any, Any], own: Sequence[int]) -> Any:
    """Pairs each row so far with each of another pool's, and gives the weights of the pairs."""
    if rows.columns:
        rows.work.spend((1 + len(rows.columns) + len(columns)) * (10 + len(ways) * len(own)))
        columns = {key: [each for each in new for _ in ways] for key, new in columns.items()}
        columns |= {key: [*old] * len(own) for key, old in rows.columns.items()}
        own = [weight * other for weight in own for other in ways]
    rows.columns, rows.size = columns, len(own)
    return own


class _HandRows(Rows, gc=False):
    """A pool's total is under its name, and its dice are under a tuple of its name."""

    def call(self, call: Call, level: int) -> Sequence[Any]:
        function = FUNCTIONS[call.function]
        if function.safe:
            return super().call(call, level)
        if _pool_added_up(call) and THIS not in self.columns:
            totals = [0] * self.size
            for dice in zip(*self._hands(call.arguments[0], level), strict=True):
                self.columns[THIS] = dice
                totals = [*map(add, totals, _gains(self, call, level))]
            del self.columns[THIS]
            return totals
        found = self._apply(call, level)
        found = [*map(sum, found)] if function.gives == "pool" else found
        if not mentions_this(call):
            # Inside a formula over `this`, it is wanted again for each die.
            self.columns[id(call)] = found
        return found

    def _apply(self, call: Call, level: int) -> list[Any]:
        function, columns = FUNCTIONS[call.function], list[Any]()
        # These hands are plain numbers, which do not know the dice that they came from.
        if not function.reads_dice or function.throws or call.function == "die_size":
            raise NotSimpleError
        if function.counted and self.size > _MOST_SEARCHED_HANDS:
            raise NotSimpleError
        for node, kind in zip(call.arguments, function.wants(len(call.arguments)), strict=True):
            if kind in POOLS:
                columns.append(hands := self._hands(node, level))
                self.work.spend(20 * self.size + 4 * sum(map(len, hands)))
            elif kind == "size":
                columns.append(self.values(node, level))
            else:
                raise NotSimpleError
        return [*map(function.apply, *columns)]

    def _hands(self, node: Node, level: int) -> Sequence[Hand]:
        if type(node) is Bound and (node.name,) in self.columns:
            return self.columns[node.name,]  # type: ignore[return-value]
        if type(node) is Call and FUNCTIONS[node.function].gives == "pool" and level < 4:
            return self._apply(node, level + 1)
        raise NotSimpleError
