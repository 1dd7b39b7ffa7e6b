"""One function of plain dice that nothing else reads, which is the commonest case by far."""

from collections.abc import Mapping
from typing import Any

from statwright.dice.exact.die_modifiers import DieModifiers, fresh_die, reroll
from statwright.dice.exact.distribution import Distribution, flat_map
from statwright.dice.exact.pools.names import names_in, reads_pools
from statwright.dice.exact.solver import Solver
from statwright.dice.exact.sums import add_copies, count_hits
from statwright.dice.odds_budget import check_size, power_bits
from statwright.dice.pool import FixedModifier, Pool, fixed_pool
from statwright.language.functions import FUNCTIONS
from statwright.language.syntax.tree import Bound, Call, Constant, Dice, Node, unlabelled

# The general methods are as quick with more, and they look after the limits.
_MOST_SIDES = 1_000
_MOST_GAIN = 1_000_000
_KEEPS = {"best": "kh", "worst": "kl"}
_PER_DIE = ("ro", "rr", "min", "max")
_ONE = Constant(1)


def solve_single_call(solver: Solver, rolls: Mapping[str, Node], body: Node) -> Distribution | None:
    """The odds, if the body is such a call. It may also read one named number."""
    if type(body) is not Call:
        return None
    function = FUNCTIONS[body.function]
    if function.die_gain:
        return _solve_count_or_sum(solver, rolls, body)
    odds = _solve_closed_form(solver, rolls, body) if function.closed_form else None
    return odds if odds or rolls or body.function not in _KEEPS else _solve_as_keep(solver, body)


def _solve_as_keep(solver: Solver, call: Call) -> Distribution | None:
    """The total of the highest or lowest of one term is that of one more modifier."""
    dice, size = unlabelled(call.arguments[0]), unlabelled((*call.arguments, _ONE)[1])
    if type(dice) is not Dice or type(size) is not Constant or type(size.value) is not int:
        return None
    if not (pool := fixed_pool(dice)):
        return None
    steps = [*pool.steps, FixedModifier(_KEEPS[call.function], max(size.value, 0))]
    return solver.total(Pool(pool.count, pool.faces, steps))


def _solve_closed_form(
    solver: Solver, rolls: Mapping[str, Node], body: Call
) -> Distribution | None:
    function, unread = FUNCTIONS[body.function], dict(rolls)
    arguments, denominator = list[Any](), 1
    for place, node in enumerate(body.arguments):
        if function.takes[place] != "pool":
            if type(node := unlabelled(node)) is not Constant:
                return None
            arguments.append(node.value)
        elif terms := _plain_terms(unread.pop(node.name, node) if type(node) is Bound else node):
            arguments.append(terms)
            for count, sides in terms:
                check_size(0, denominator.bit_length() - 1 + power_bits(sides, count))
                denominator *= sides**count
        else:
            return None
    assert function.closed_form
    if unread or not (weights := function.closed_form(solver.work.spend, *arguments)):
        return None
    if 0 in weights.values():
        weights = {result: ways for result, ways in weights.items() if ways}
    return Distribution(weights, denominator, in_order=True)


def _plain_terms(node: Node) -> list[tuple[int, int]] | None:
    """The count and sides of each term, if all are known and there are no modifiers."""
    if type(node) is Call and node.function == "pool":
        parts = [*map(_plain_terms, node.arguments)]
        return [term for part in parts for term in part or ()] if all(parts) else None
    if type(node) is not Dice or node.modifiers or type(node.sides) is tuple:
        return None
    if (pool := fixed_pool(node)) and pool.count and 1 < len(pool.faces) <= _MOST_SIDES:
        return [(pool.count, len(pool.faces))]
    return None


def _solve_count_or_sum(
    solver: Solver, rolls: Mapping[str, Node], call: Call
) -> Distribution | None:
    """Over one term, after any filters and rerolls, for each value of any number that it reads."""
    unread, steps, dice, work = dict(rolls), list[Call](), call.arguments[0], solver.work
    while type(dice) is Call and dice.function in ("only", "reroll") and len(dice.arguments) == 2:
        steps.insert(0, dice)
        dice = dice.arguments[0]
    dice = unread.pop(dice.name, dice) if type(dice) is Bound else dice
    if len(unread) > 1 or type(dice) is not Dice:
        return None
    if dice.modifiers and not all(each.kind in _PER_DIE for each in dice.modifiers):
        return None
    if not (pool := fixed_pool(dice)) or not pool.count or not 1 < len(pool.faces) <= _MOST_SIDES:
        return None
    formulas = [formula for each in (*steps, call) for formula in each.arguments[1:]]
    if rolls and not all(_reads_only_totals(solver, each, rolls, unread) for each in formulas):
        return None
    count, fresh, die_gain = pool.count, fresh_die(work, pool), FUNCTIONS[call.function].die_gain
    assert die_gain
    check_size(0, power_bits(fresh.denominator, count))
    first = (
        DieModifiers(work, fresh, 0, False).die_total(fresh, pool.steps) if pool.steps else fresh
    )

    def given(known: Solver) -> Distribution | None:
        die = first
        for step in steps:
            passes = known.per_face(step.arguments[1], die.weights).__getitem__
            if step.function == "only":
                die = die.split(passes)[0]
            else:
                die = reroll(work, die, {*filter(passes, die.weights)}, fresh)
        at = known.per_face(call.arguments[1], die.weights).get if call.arguments[1:] else None
        # A die that was left out adds nothing.
        gains = {0: left_out} if (left_out := die.denominator - die.mass) else {}
        for face, weight in die.weights.items():
            gain = die_gain(face, at)
            gains[gain] = gains.get(gain, 0) + weight
        if gains.keys() <= {0, 1}:
            return count_hits(work, count, gains.get(1, 0), die.denominator)
        if not all(type(gain) is int and abs(gain) <= _MOST_GAIN for gain in gains):
            return None
        return add_copies(work, Distribution(gains, die.denominator), count).within_limit()

    if not unread:
        return given(solver)
    [(name, roll)] = unread.items()
    values = solver.solve(roll)
    cases = {n: case for n in values.weights if (case := given(solver.with_known({name: (n,)})))}
    return flat_map(work, values, cases.__getitem__) if len(cases) == len(values.weights) else None


def _reads_only_totals(
    solver: Solver, formula: Node, rolls: Mapping[str, Node], unread: Mapping[str, Node]
) -> bool:
    """Whether the formula uses only the totals of `unread` rolls that need no other name."""
    alone = all(names_in(solver.work, roll).isdisjoint(rolls) for roll in unread.values())
    if not (alone and names_in(solver.work, formula) & rolls.keys() <= unread.keys()):
        return False
    return not (unread and reads_pools(formula))
