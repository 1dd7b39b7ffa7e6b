"""Odds where each die is judged against the highest or lowest of a named roll.

The rolls whose highest die is 4 are those of dice that stop at 4, less those of dice that stop
at 3. In both, `best(p)` can be written as 4, which leaves simpler expressions to solve.
"""

from collections.abc import Mapping
from math import gcd

from statwright.dice.exact.distribution import Distribution, merge_cases, scale_by_chance
from statwright.dice.exact.pools.names import STEPS_PER_NODE
from statwright.dice.exact.solver import Solver
from statwright.dice.odds_budget import check_size, power_bits
from statwright.dice.pool import fixed_pool
from statwright.errors import StatwrightError
from statwright.language.functions import FUNCTIONS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Bound, Call, Constant, Dice, Node, Where


def solve_by_extreme(
    solver: Solver, rolls: Mapping[str, Node], body: Node, reading: Node
) -> Distribution | None:
    """The odds, if the reading is the best or worst die of a plain named term."""
    if not (name := _pool_picked_from(reading)) or solver.scope:
        return None
    dice, work = rolls[name], solver.work
    if type(dice) is not Dice or dice.modifiers or not (pool := fixed_pool(dice)) or not pool.count:
        return None
    parts = [each for root in (body, *rolls.values()) for each in tree.walk(root)]
    if any(map(_needs_real_dice, parts)):
        return None
    assert type(reading) is Call
    function, cases, before = reading.function, [], 0
    check_size(0, power_bits(len(pool.faces), pool.count))
    faces = pool.faces[:: -1 if FUNCTIONS[function].starts_low else 1]

    def written(node: Node) -> Node:
        if type(node) is Call and node.function == function and _pool_picked_from(node) == name:
            return Constant(face, column=node.column)
        return node if type(node) in (Constant, Bound) else tree.map_children(node, written)

    for within, face in enumerate(faces, 1):
        if within < len(faces) and faces[within] == face:
            continue
        work.spend(400 + STEPS_PER_NODE * len(parts) + 2 * within)
        given = {each: roll if each == name else written(roll) for each, roll in rolls.items()}
        rest = written(body)
        for sides, sign in [(within, 1), (before, -1)] if before else [(within, 1)]:
            given[name] = Dice(dice.count, tuple(faces[:sides]))
            try:
                odds = solver.solve_pools(given, rest)
            except StatwrightError:
                # The fault may be in a roll that would have been taken away again.
                return None
            # Cancelled first, or the cases' common denominator would be enormous.
            common = gcd(ways := sign * sides**pool.count, odds.denominator)
            odds = Distribution(odds.weights, odds.denominator // common)
            cases.append(scale_by_chance(work, ways // common, len(faces) ** pool.count, odds))
        before = within
    found = merge_cases(work, cases)
    return Distribution({n: ways for n, ways in found.weights.items() if ways}, found.denominator)


def _pool_picked_from(node: Node) -> str | None:
    if type(node) is Call and FUNCTIONS[node.function].picks_by_rank and len(node.arguments) == 1:
        return dice.name if type(dice := node.arguments[0]) is Bound else None
    return None


def _needs_real_dice(node: Node) -> bool:
    """Whether it could tell that the dice have lost faces, or could give their name to others."""
    if type(node) is Call:
        return FUNCTIONS[node.function].throws or node.function == "die_size"
    return type(node) is Where
