"""One function of plain dice that nothing else reads, which is the commonest case by far."""

from collections.abc import Mapping
from itertools import repeat
from math import prod

from statwright.dice.exact.distribution import Distribution, flat_map, sum_weights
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
_ONE = Constant(1)


def solve_single_call(solver: Solver, rolls: Mapping[str, Node], body: Node) -> Distribution | None:
    """The odds, if the body is such a call. It may also read one named number."""
    if type(body) is not Call:
        return None
    function = FUNCTIONS[body.function]
    odds = (
        _solve_plain_dice(solver, rolls, body)
        if function.closed_form or function.die_gain
        else None
    )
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


def _solve_plain_dice(solver: Solver, rolls: Mapping[str, Node], body: Call) -> Distribution | None:
    function, unread = FUNCTIONS[body.function], dict(rolls)
    pools, others, bits = [], [], 0
    for node, kind in zip(body.arguments, function.takes, strict=False):
        if kind != "pool":
            others.append(node)
        elif terms := _plain_terms(unread.pop(node.name, node) if type(node) is Bound else node):
            pools.append(terms)
            bits += sum([power_bits(sides, count) for count, sides in terms])
        else:
            return None
    check_size(0, bits)
    if function.die_gain:
        return _solve_count_or_sum(solver, rolls, unread, body, pools[0])
    numbers = [node.value for node in map(unlabelled, others) if type(node) is Constant]
    if unread or len(numbers) < len(others) or not function.closed_form:
        return None
    if not (weights := function.closed_form(solver.work.spend, *pools, *numbers)):
        return None
    denominator = prod([sides**count for terms in pools for count, sides in terms])
    return Distribution({result: ways for result, ways in weights.items() if ways}, denominator)


def _plain_terms(node: Node) -> list[tuple[int, int]] | None:
    """The count and sides of each term, if all are known and there are no modifiers."""
    if type(node) is Call and node.function == "pool":
        parts = [*map(_plain_terms, node.arguments)]
        return [term for part in parts for term in part or ()] if all(parts) else None
    if type(node) is not Dice or node.modifiers:
        return None
    count, sides = (
        each.value if type(each) is Constant else 0 for each in (node.count, node.sides)
    )
    if type(count) is int and type(sides) is int and count > 0 and 1 < sides <= _MOST_SIDES:
        return [(count, sides)]
    return None


def _solve_count_or_sum(
    solver: Solver,
    rolls: Mapping[str, Node],
    unread: Mapping[str, Node],
    call: Call,
    terms: list[tuple[int, int]],
) -> Distribution | None:
    """A count or a sum, for each value of the number that it reads, if there is one."""
    if len(terms) > 1 or len(unread) > 1 or len(call.arguments) < 2:
        return None
    [(count, sides)], work = terms, solver.work
    formula = call.arguments[1]
    if rolls and not _reads_only_totals(solver, formula, rolls, unread):
        return None
    faces, die_gain = range(1, sides + 1), FUNCTIONS[call.function].die_gain
    assert die_gain

    def given(known: Solver) -> Distribution | None:
        gains = [*map(die_gain, faces, repeat(known.per_face(formula, faces).__getitem__))]
        if {*gains} <= {0, 1}:
            return count_hits(work, count, gains.count(1), sides)
        if not all(type(gain) is int and abs(gain) <= _MOST_GAIN for gain in gains):
            return None
        return add_copies(work, Distribution(sum_weights(gains, [1] * sides), sides), count)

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
