"""Walks an expression, working out the distribution of each part from those of its parts."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from math import lcm
from typing import Any

from msgspec import Struct, field

from statwright import limits
from statwright.dice.exact.die_modifiers import DieModifiers, fresh_die
from statwright.dice.exact.distribution import (
    Distribution,
    certain,
    combine,
    flat_map,
    merge_cases,
    scale_by_chance,
    transform,
)
from statwright.dice.exact.order import compare, max_or_min
from statwright.dice.exact.rows import NotSimpleError, Rows
from statwright.dice.exact.sums import add, multiply
from statwright.dice.exact.totals import pool_total
from statwright.dice.expression import division_by_zero_error
from statwright.dice.odds_budget import OddsBudget, check_size, checked_outcome, checked_outcomes
from statwright.dice.pool import Pool, fixed_pool, make_pool
from statwright.dice.roll_compiler import RollCompiler, function_called
from statwright.dice.thrower import Roller
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.implementations import hand_value
from statwright.language.nesting import stack_safe
from statwright.language.operators import ARITHMETIC, COMPARISONS, DIVISIONS, SUMS
from statwright.language.resolved import Apply
from statwright.language.syntax.tree import (
    THIS,
    Bound,
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Items,
    Label,
    Logic,
    Node,
    Unary,
    Where,
    as_branches,
    parameters,
)
from statwright.language.values import check_result


class _BudgetedRoller(Roller, kw_only=True):
    """Evaluates the parts that throw no dice, and charges the work to the odds' budget."""

    work: OddsBudget

    def spend(self, steps: int) -> None:
        self.work.spend(10 * steps)


class Solver(Struct, gc=False):
    """Parts of an expression are independent unless they share a named roll.

    `PoolSolver` adds the methods for those. `depth` is the most extra rolls of an exploding die.
    With `omit_cutoff`, rolls that would go deeper are left out of the weights.
    """

    depth: int
    omit_cutoff: bool = False
    work: OddsBudget = field(default_factory=OddsBudget)
    # What is taken as known: a named roll's pool by its name, and a node's value by its id.
    scope: dict[Any, Any] | None = None

    @classmethod
    def cutoff(cls, tree: Node, depth: int) -> Fraction:
        """Solve again without the rolls that are cut off, and see how much is missing."""
        # The full odds were within the limit, but leaving rolls out can change the methods used.
        whole = cls(depth, True, OddsBudget(2 * limits.ODDS_STEPS)).solve(tree)
        return 1 - Fraction(whole.mass, whole.denominator)

    def with_known(self, more: dict[Any, Any]) -> "Solver":
        self.work.spend(200)
        return type(self)(self.depth, self.omit_cutoff, self.work, (self.scope or {}) | more)

    def roller(self) -> Roller:
        return _BudgetedRoller(int, [], scope=self.scope, work=self.work)

    def per_face(self, formula: Node, faces: Collection[int]) -> dict[int, Any]:
        """The value of a formula over `this` at each face."""
        self.work.spend(30 + 10 * len(faces))
        try:
            found = Rows(self.work, len(faces), {THIS: [*faces]}, self.scope).values(formula)
        except NotSimpleError:
            found = self.evaluate(formula, [THIS], [*zip(faces)])
        return dict(zip(faces, found, strict=True))

    def evaluate(self, node: Node, keys: Sequence[Any], rows: Collection[Any]) -> list[Any]:
        """The value of a node that throws no dice, with each row known in turn under those keys."""
        scope = (self.scope or {}) | dict.fromkeys(keys)
        maker, roller, results = RollCompiler(scope), self.roller(), []
        program, roller.scope = maker.value(node), scope
        self.work.spend(len(rows) * (15 + 4 * maker.size))
        for row in rows:
            scope.update(zip(keys, row, strict=False))
            results.append(program(roller))
        return results

    def sorted_weights(self, result: Distribution) -> dict[Any, int]:
        """The weights of numbers, lowest first."""
        if not result.is_whole:
            self._pay_for_fractions(result)
        weights = result.weights
        return {total: weights[total] for total in sorted(weights)}

    def solve(self, node: Node) -> Distribution:
        if self.scope:
            # With something known, this node may be solved a great many times.
            self.work.spend(60)
            if id(node) in self.scope:
                return certain(self.scope[id(node)])
        if type(node) is Dice and (pool := fixed_pool(node)):
            return self.total(pool)
        if type(node) is Constant:
            value = node.value
            return certain(value if isinstance(value, (str, tuple)) else checked_outcome(value))
        return self._solve_compound(node)

    def solve_pools(self, rolls: Mapping[str, Node], body: Node) -> Distribution:
        """The odds of `body where rolls`, or with no rolls, of a call that reads pools."""
        raise NotImplementedError

    @stack_safe
    def _solve_compound(self, node: Node) -> Distribution:
        if type(node) is Chain:
            if len(node.rest) > 2 and all(sign in SUMS for sign, _ in node.rest):
                return self._long_sum([("+", node.first), *node.rest])
            result = self.solve(node.first)
            for sign, operand in node.rest:
                result = self._apply_operator(result, sign, self.solve(operand), operand)
            return result
        # These are the commonest, and `match` takes several times as long to tell them.
        if type(node) is Compare:
            return self._compare(self.solve(node.left), node.operator, self.solve(node.right))
        if type(node) is Call and FUNCTIONS[node.function].reads_dice:
            return self.solve_pools({}, node)
        if type(node) is Where and node.rolls:
            return self.solve_pools(dict(node.rolls), node.body)
        match node:
            case Label(operand) | Where(operand):
                return self.solve(operand)
            case Dice():
                parts = self.parameter_odds(node)
                return flat_map(
                    self.work, parts, lambda each: self.total(self._make_pool(node, each))
                )
            case Call(arguments=arguments) | Apply(arguments=arguments):
                return self._call(node, [*map(self.solve, arguments)])
            case Bound(name):
                return certain(hand_value((self.scope or {})[name]))
            case Unary(sign, operand):
                return self._map(self.solve(operand), operator.neg if sign == "-" else _not)
            case If() | Logic():
                return self.solve_branches(node, self.solve)
            case Items(items):
                return self.joint_odds([*map(self.solve, items)])
        raise AssertionError("The type checker lets no other node through")

    def possible_pools(self, dice: Dice) -> list[Pool]:
        """Every pool that the term can turn out to be."""
        values = self.parameter_odds(dice).weights
        self.work.spend(100 * len(values))
        return [self._make_pool(dice, each) for each in values]

    def total(self, pool: Pool) -> Distribution:
        return pool_total(self.work, pool, self.depth, self.omit_cutoff)

    def die_modifiers(self, pool: Pool) -> DieModifiers:
        return DieModifiers(self.work, fresh_die(self.work, pool), self.depth, self.omit_cutoff)

    def _make_pool(self, dice: Dice, values: Sequence[Any]) -> Pool:
        listed = len(dice.sides) if isinstance(dice.sides, tuple) else 0
        self.work.spend(100 * (1 + len(dice.modifiers)) + 2 * listed)
        return make_pool(dice, values)

    def parameter_odds(self, dice: Dice) -> Distribution:
        return self.joint_odds([*map(self.solve, parameters(dice))])

    def joint_odds(self, parts: Sequence[Distribution]) -> Distribution:
        """The odds of independent parts, with a tuple of their outcomes as each outcome."""
        result, steps = certain(()), 4
        for part in parts:
            steps += 1 + part.outcome_steps
            result = combine(self.work, result, part, lambda some, one: (*some, one), steps)
        return result

    def _map(self, source: Distribution, change: Callable[[Any], Any]) -> Distribution:
        return transform(self.work, source, change, 5 + 2 * source.outcome_steps)

    def _apply_operator(
        self, left: Distribution, sign: str, right: Distribution, operand: Node
    ) -> Distribution:
        if sign in DIVISIONS and 0 in right.weights:
            raise division_by_zero_error(operand)
        apply = ARITHMETIC[sign].apply
        if sign == "/" or not (left.is_whole and right.is_whole):
            steps = 50 + left.outcome_steps + right.outcome_steps
            return combine(self.work, left, right, lambda a, b: checked_outcome(apply(a, b)), steps)
        if sign == "+":
            result = add(self.work, left, right)
        elif sign == "-":
            result = add(self.work, left, self._map(right, operator.neg))
        elif sign == "*":
            result = multiply(self.work, left, right)
        else:
            result = combine(self.work, left, right, apply)
        self.work.spend(2 * len(result.weights))
        return result.within_limit()

    def _long_sum(self, terms: Sequence[tuple[str, Node]]) -> Distribution:
        """By halves, so that the long distributions are added only a few times."""
        if len(terms) == 1:
            [(sign, node)] = terms
            return self.solve(node) if sign == "+" else self._map(self.solve(node), operator.neg)
        first, second = terms[: len(terms) // 2], terms[len(terms) // 2 :]
        return self._apply_operator(
            self._long_sum(first), "+", self._long_sum(second), second[0][1]
        )

    def _compare(self, left: Distribution, sign: str, right: Distribution) -> Distribution:
        holds = COMPARISONS[sign].apply
        if sign != "in" and not isinstance(next(iter(left.weights), 0), tuple):
            return compare(self.work, left, right, holds)
        steps = 3 + (1 + left.outcome_steps) * (1 + right.outcome_steps)
        return combine(self.work, left, right, lambda a, b: int(holds(a, b)), steps)

    def _call(self, call: Call | Apply, arguments: list[Distribution]) -> Distribution:
        function = FUNCTIONS[call.function] if isinstance(call, Call) else None
        if function and function.prefers:
            pick = partial(max_or_min, self.work, highest=function.prefers == ">=")
            return reduce(pick, arguments)
        if function and function.safe and len(arguments) == 1:
            return self._map(arguments[0], function.apply)
        apply, joint = function_called(call), self.joint_odds(arguments)
        result = transform(self.work, joint, lambda values: check_result(apply(*values)), 40)
        checked_outcomes(result.weights)
        return result

    def solve_branches(
        self, node: If | Logic, solve: Callable[[Node], Distribution]
    ) -> Distribution:
        """A branch that cannot be reached is not solved, so its faults do not matter."""
        branches, otherwise, taken_on = as_branches(node)
        cases, reached, denominator = [], 1, 1
        for condition, result in branches:
            tested = self.solve(condition)
            self.work.spend_on_weights(len(tested.weights), tested.bits, 3 + tested.outcome_steps)
            taken, passed = tested.split(bool if taken_on else operator.not_)
            denominator *= tested.denominator
            check_size(0, denominator.bit_length())
            if taken.weights:
                weight = reached * taken.mass
                cases.append(scale_by_chance(self.work, weight, denominator, solve(result)))
            if not (reached := reached * passed.mass):
                return merge_cases(self.work, cases)
        cases.append(scale_by_chance(self.work, reached, denominator, solve(otherwise)))
        return merge_cases(self.work, cases)

    def _pay_for_fractions(self, result: Distribution) -> None:
        """Fractions are slow to sort, and their mean needs a common denominator."""
        self.work.spend(len(result.weights) * 4 * result.outcome_steps)
        common = 1
        for denominator in {total.denominator for total in result.weights}:
            common = lcm(common, denominator)
            check_size(0, common.bit_length() + result.bits)
        self.work.spend_on_products(len(result.weights), common.bit_length(), result.bits)


def _not(value: Any) -> int:
    return int(not value)
