"""The odds of an expression that reads pools or names its rolls.

The readings of the named pools are worked out together, and the rest of the expression once for
each way that they can come out.
"""

from collections.abc import Iterable, Mapping, Sequence
from operator import add
from typing import Any, NamedTuple

from statwright.dice.exact.distribution import Distribution, combine, flat_map, merge_cases
from statwright.dice.exact.pools import every_hand
from statwright.dice.exact.pools.additive import is_additive, solve_additive
from statwright.dice.exact.pools.extremes import solve_by_extreme
from statwright.dice.exact.pools.few_hands import solve_few_hands
from statwright.dice.exact.pools.model import (
    LimitedReroll,
    NoFastMethodError,
    PoolNode,
    PoolTerm,
    RerolledPool,
    VaryingValueError,
    with_dependencies,
)
from statwright.dice.exact.pools.names import is_only_added, names_in, written_out
from statwright.dice.exact.pools.plan import PoolPlan
from statwright.dice.exact.pools.remainder import evaluate_rows, reading_columns, row_weights
from statwright.dice.exact.pools.single_call import solve_single_call
from statwright.dice.exact.pools.sweep import sweep_faces
from statwright.dice.exact.solver import Solver
from statwright.dice.odds_budget import OddsBudget
from statwright.errors import LimitError
from statwright.language.nesting import stack_safe
from statwright.language.syntax.tree import Bound, Call, Node, Where


class _Problem(NamedTuple):
    rolls: Mapping[str, Node]
    body: Node
    # Rolls are counted only if each of these readings has the value that the scope gives it.
    guessed: Sequence[Node]
    is_reading: bool


class PoolSolver(Solver, gc=False):
    """Tries each method for pools in turn, fastest first."""

    def solve_pools(self, rolls: Mapping[str, Node], body: Node) -> Distribution:
        if self.scope and not self.scope.keys().isdisjoint(rolls):
            # A name means one roll before its own definition, and another after.
            return every_hand.enumerate_named_roll(self, rolls, next(iter(rolls)), body)
        if odds := solve_single_call(self, rolls, body):
            return odds
        # The scope may know nodes by their identity, which a new tree would not have.
        if rolls and not self.scope:
            if odds := solve_few_hands(self.work, rolls, body):
                return odds
            if alone := written_out(self.work, rolls, body):
                return self.solve(alone)
        try:
            return _solve(self, _Problem(rolls, body, (), is_reading=not rolls))
        except NoFastMethodError as error:
            name, cause = error.name, error.args[0] if error.args else None
        try:
            if isinstance(body, Call) and not rolls:
                return every_hand.enumerate_call(self, body)
            return every_hand.enumerate_named_roll(self, rolls, name or next(iter(rolls)), body)
        except LimitError as error:
            raise cause or error from None


@stack_safe
def _solve(solver: Solver, problem: _Problem) -> Distribution:
    rolls, body, guessed, is_reading = problem
    plan = PoolPlan(solver, rolls)
    numbers = {name: roll for name, roll in rolls.items() if name not in plan.pool_names}
    alone = [
        name for name, roll in numbers.items() if names_in(solver.work, roll).isdisjoint(rolls)
    ]
    later = {name: roll for name, roll in numbers.items() if name not in alone}
    try:
        for node in guessed:
            plan.read(node)
        for roll in later.values():
            plan.find_readings(roll)
        if is_reading:
            plan.read(body)
        else:
            plan.find_readings(body)
        plan.add_unread_rolls()
    except VaryingValueError as varying:
        return _for_each_value(solver, problem, varying)

    joint = _totals_for_each_reroll(plan, plan.limited_rerolls)
    for name in alone:
        joint = combine(solver.work, joint, solver.solve(rolls[name]), lambda a, b: (*a, (b,)), 6)
    columns, ways = reading_columns(plan, joint, alone, len(guessed))
    if not plan.rolls_more:
        rest = Where(body, tuple(later.items())) if later else body
        return Distribution(evaluate_rows(plan, rest, columns, ways), joint.denominator)

    def rolled(row: tuple[Any, ...]) -> Distribution:
        known = solver.with_known(dict(zip(columns, row, strict=True)))
        return known.solve_pools(later, body) if later else known.solve(body)

    return flat_map(
        solver.work, Distribution(row_weights(columns, ways), joint.denominator), rolled
    )


def _for_each_value(solver: Solver, problem: _Problem, varying: VaryingValueError) -> Distribution:
    rolls, body, guessed, _ = problem
    key, node, odds = varying.key, varying.node, varying.odds
    if odds is None and type(node) is Bound and _is_lone_total(solver, node.name, problem):
        key, odds = node.name, solver.solve(rolls[node.name])
    others = {name: roll for name, roll in rolls.items() if name != key}
    if odds is None:
        needed = names_in(solver.work, node)
        for name, roll in reversed([*rolls.items()]):
            needed |= names_in(solver.work, roll) if name in needed else set()
        own = {name: roll for name, roll in rolls.items() if name in needed}
        others = {name: roll for name, roll in rolls.items() if name not in own}
        elsewhere = (names_in(solver.work, each, but=node) for each in [body, *others.values()])
        is_shared = guessed or not all(map(own.keys().isdisjoint, elsewhere))
        if is_shared and (found := solve_by_extreme(solver, rolls, body, node)):
            return found
        odds = _solve(solver, _Problem(own, node, (), is_reading=True))
        if is_shared:
            guessing = problem._replace(guessed=[*guessed, node])
            cases = [_solve(solver.with_known({key: value}), guessing) for value in odds.weights]
            return merge_cases(solver.work, cases)

    def given(value: Any) -> Distribution:
        settled = solver.with_known({key: (value,) if key in rolls else value})
        odds = None if guessed else solve_single_call(settled, others, body)
        return odds or _solve(settled, problem._replace(rolls=others))

    return flat_map(solver.work, odds, given)


def _is_lone_total(solver: Solver, name: str, problem: _Problem) -> bool:
    """Whether that roll needs no other, and is never read as a pool."""
    rolls, work = problem.rolls, solver.work
    whole = Where(problem.body, tuple(rolls.items()))
    return names_in(work, rolls[name]).isdisjoint(rolls) and is_only_added(work, name, whole)


@stack_safe
def _totals_for_each_reroll(plan: PoolPlan, rerolls: Sequence[LimitedReroll]) -> Distribution:
    if not rerolls:
        return _joint_totals(plan)
    reroll, cases = rerolls[0], []
    plan.work.spend(reroll.most)
    for replaced, groups in reroll.cases():
        reroll.new.groups, reroll.new.most = groups, sum([each.count for each in groups])
        joint = _totals_for_each_reroll(plan, rerolls[1:])
        weights = {row: w for row, w in joint.weights.items() if row[reroll.place] == replaced}
        cases.append(Distribution(weights, joint.denominator))
    return merge_cases(plan.work, cases)


def _joint_totals(plan: PoolPlan) -> Distribution:
    """Terms that share no dice are solved separately, and then combined."""
    work, count = plan.solver.work, len(plan.totals)
    terms = [*plan.terms.values()]
    work.spend(100 * len(terms))
    if is_additive(terms, pools := with_dependencies([p for term in terms for p in term.pools])):
        return solve_additive(work, terms, pools, count)
    parts, added = [], []
    for terms, pools in _independent_groups(work, plan.terms.values()):
        if is_additive(terms, pools):
            added += terms
            continue
        try:
            parts.append(sweep_faces(work, terms, pools, count))
        except NoFastMethodError as error:
            rerolled = [each for each in pools if type(each) is RerolledPool]
            firsts = with_dependencies(rerolled) or pools
            error.name = next((n for n in plan.rolls if plan.pools.get(n) in firsts), None)
            raise
    if added:
        pools = with_dependencies([term.pools[0] for term in added])
        parts.append(solve_additive(work, added, pools, count))
    joint = parts.pop()
    for part in parts:
        joint = combine(work, joint, part, lambda a, b: tuple(map(add, a, b)), 6 + count)
    return joint


def _independent_groups(
    work: OddsBudget, terms: Iterable[PoolTerm]
) -> list[tuple[list[PoolTerm], list[PoolNode]]]:
    """The terms that share dice, each with their pools."""
    groups: list[tuple[list[PoolTerm], dict[PoolNode, None]]] = []
    for term in terms:
        joined, pools = [term], dict.fromkeys(with_dependencies(term.pools))
        work.spend(10 * len(groups) * len(pools))
        for group in [each for each in groups if not each[1].keys().isdisjoint(pools)]:
            groups.remove(group)
            joined, pools = group[0] + joined, group[1] | pools
        groups.append((joined, pools))
    return [(joined, [*pools]) for joined, pools in groups]
