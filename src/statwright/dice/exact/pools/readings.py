"""The odds of an expression that reads pools or names its rolls.

The readings of the named pools are worked out together, and the rest of the expression once for
each way that they can come out.
"""

from collections.abc import Mapping, Sequence
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

from statwright.dice.exact.distribution import Distribution, certain, combine, either, follow
from statwright.dice.exact.pools import every_hand
from statwright.dice.exact.pools.lone import lone_reading
from statwright.dice.exact.pools.model import (
    Dice,
    Rerolled,
    TangledError,
    Term,
    UnsettledError,
    under,
)
from statwright.dice.exact.pools.names import names_in
from statwright.dice.exact.pools.plan import Plan
from statwright.dice.exact.pools.remainder import readings_in, rows, worked_out
from statwright.dice.exact.pools.sweep import sweep
from statwright.dice.exact.pools.tally import is_additive, tally
from statwright.errors import LimitError
from statwright.language.nesting import any_depth
from statwright.language.syntax.tree import Call, Node, Where

if TYPE_CHECKING:
    from statwright.dice.exact.solver import Solver


class _Question(NamedTuple):
    rolls: Mapping[str, Node]
    body: Node
    # Only the rolls count in which each of these readings has the value that the scope gives it.
    guessed: Sequence[Node]
    is_reading: bool


def solve_named(solver: "Solver", rolls: Mapping[str, Node], body: Node) -> Distribution:
    """With no rolls, the body must be a call that reads pools."""
    if solver.scope and not solver.scope.keys().isdisjoint(rolls):
        # A name means one roll before its own definition, and another after.
        return every_hand.of_name(solver, rolls, next(iter(rolls)), body)
    if lone := lone_reading(solver, rolls, body):
        return lone
    try:
        return _solve(solver, _Question(rolls, body, (), is_reading=not rolls))
    except TangledError as error:
        name, cause = error.name, error.args[0] if error.args else None
    try:
        if isinstance(body, Call) and not rolls:
            return every_hand.of_call(solver, body)
        return every_hand.of_name(solver, rolls, name or next(iter(rolls)), body)
    except LimitError as error:
        raise cause or error from None


@any_depth
def _solve(solver: "Solver", question: _Question) -> Distribution:
    rolls, body, guessed, is_reading = question
    plan = Plan(solver, rolls)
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
        plan.cover_unread()
    except UnsettledError as unsettled:
        return _for_each_value(solver, question, unsettled)

    joint = _totals(plan)
    for name in alone:
        joint = combine(solver.work, joint, solver.solve(rolls[name]), lambda a, b: (*a, (b,)), 6)
    columns, ways = readings_in(plan, joint, alone, len(guessed))
    if not plan.rolls_more:
        rest = Where(body, tuple(later.items())) if later else body
        return Distribution(worked_out(plan, rest, columns, ways), joint.denominator)

    def rolled(row: tuple[Any, ...]) -> Distribution:
        known = solver.knowing(dict(zip(columns, row, strict=True)))
        return solve_named(known, later, body) if later else known.solve(body)

    return follow(solver.work, Distribution(rows(columns, ways), joint.denominator), rolled)


def _for_each_value(
    solver: "Solver", question: _Question, unsettled: UnsettledError
) -> Distribution:
    rolls, body, guessed, _ = question
    key, node, odds = unsettled.key, unsettled.node, unsettled.odds
    others = {name: roll for name, roll in rolls.items() if name != key}
    if odds is None:
        needed = names_in(solver.work, node)
        for name, roll in reversed([*rolls.items()]):
            needed |= names_in(solver.work, roll) if name in needed else set()
        own = {name: roll for name, roll in rolls.items() if name in needed}
        others = {name: roll for name, roll in rolls.items() if name not in own}
        odds = _solve(solver, _Question(own, node, (), is_reading=True))
        elsewhere = (names_in(solver.work, each, but=node) for each in [body, *others.values()])
        if guessed or not all(map(own.keys().isdisjoint, elsewhere)):
            guessing = question._replace(guessed=[*guessed, node])
            cases = [_solve(solver.knowing({key: value}), guessing) for value in odds.weights]
            return either(solver.work, cases)

    def given(value: Any) -> Distribution:
        settled = solver.knowing({key: (value,) if key in rolls else value})
        lone = None if guessed else lone_reading(settled, others, body)
        return lone or _solve(settled, question._replace(rolls=others))

    return follow(solver.work, odds, given)


def _totals(plan: Plan) -> Distribution:
    """Terms that share no dice are worked out apart."""
    work, count = plan.solver.work, len(plan.totals)
    groups: list[tuple[list[Term], dict[Dice, None], bool]] = []
    for term in plan.terms.values():
        terms, pools = [term], dict.fromkeys(under(term.pools))
        additive = is_additive(term, [*pools])
        work.spend(100 + 10 * len(groups) * len(pools))
        for group in [each for each in groups if not each[1].keys().isdisjoint(pools)]:
            groups.remove(group)
            terms, pools, additive = group[0] + terms, group[1] | pools, group[2] and additive
        groups.append((terms, pools, additive))

    parts = []
    for terms, pools, additive in groups:
        try:
            parts += [] if additive else [sweep(work, terms, [*pools], count)]
        except TangledError as tangled:
            firsts = under([each for each in pools if type(each) is Rerolled]) or pools
            tangled.name = next((n for n in plan.rolls if plan.pools.get(n) in firsts), None)
            raise
    if terms := [term for each, _, additive in groups if additive for term in each]:
        parts.append(tally(work, terms, count))
    joint = parts.pop() if parts else certain(())
    for part in parts:
        joint = combine(work, joint, part, lambda a, b: tuple(map(add, a, b)), 6 + count)
    return joint
