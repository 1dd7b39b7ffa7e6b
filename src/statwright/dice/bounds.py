"""The lowest and highest totals, found without the full odds wherever that is possible."""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from math import inf
from typing import TYPE_CHECKING, Any

from statwright.dice.chances import DEFAULT_DEPTH, solver_class
from statwright.dice.describe import is_comparison
from statwright.dice.expression import Expression, explodes, parse_for_odds, with_source_text
from statwright.dice.pool import KEEPS, Pool, fixed_pool, kept_rank_range
from statwright.dice.spans import Span, calculate, corner_bounds, min_and_max, monotonic_bounds
from statwright.errors import ExpressionError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.operators import COMPARISONS, DIVISIONS
from statwright.language.syntax.tree import (
    Bound,
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Label,
    Logic,
    Node,
    Number,
    Unary,
    Where,
    as_branches,
    parameters,
    unlabelled,
    walk,
)
from statwright.language.values import check_result

if TYPE_CHECKING:
    from statwright.dice.exact.distribution import Distribution
    from statwright.dice.exact.solver import Solver


def bounds(expression: Expression) -> tuple[Number | None, Number | None]:
    """The lowest and highest totals. An end that exploding dice may leave open is None.

    With exploding dice they can be wider than what comes up. Otherwise they are exact.
    """
    try:
        tree, result = parse_for_odds(expression)
        if not result.numeric and result.kind != "flag":
            raise ExpressionError(f"This gives {result}, where a number is needed.", tree.column)
        low, high = _BoundsFinder().span_of(tree)
    except ExpressionError as error:
        raise with_source_text(error, expression) from None
    return None if low == -inf else low, None if high == inf else high


class _BoundsFinder:
    """Terms are independent, so a monotonic operator's bounds follow from its operands'."""

    def __init__(self) -> None:
        # Each enclosing `where` whose dice explode, and the spans of the rolls that they name.
        self._wheres: list[Where] = []
        self._named: dict[str, Span] = {}

    @cached_property
    def solver(self) -> "Solver":
        return solver_class()(DEFAULT_DEPTH)

    @stack_safe
    def span_of(self, node: Node) -> Span:
        span: Span | None = None
        match node := unlabelled(node):
            case Constant(value):
                span = check_result(value), check_result(value)
            case Bound(name):
                span = self._named[name]
            case Where() if self._can_explode(node):
                span = self._where_bounds(node)
            case Dice() if not any(map(self._can_explode, parameters(node))):
                pools = [fixed] if (fixed := fixed_pool(node)) else self.solver.possible_pools(node)
                span = min_and_max([end for pool in pools for end in self._pool_bounds(pool)])
            case Chain():
                span = self._chain_bounds(node)
            case Unary("-", operand):
                low, high = self.span_of(operand)
                span = -high, -low
            case Unary("not", operand):
                span = min_and_max([int(not truth) for truth in self._possible_truths(operand)])
            case Compare("<" | "<=" | ">" | ">=" as sign, left, right):
                holds = COMPARISONS[sign].apply
                span = corner_bounds(
                    lambda a, b: int(holds(a, b)), self.span_of(left), self.span_of(right)
                )
            case If() | Logic():
                span = self._branch_bounds(node)
            case Call(function, arguments) if FUNCTIONS[function].keeps_order:
                span = monotonic_bounds(FUNCTIONS[function].apply, [*map(self.span_of, arguments)])
            case Call("abs", [operand]):
                low, high = self.span_of(operand)
                span = None if low < 0 < high else min_and_max([abs(low), abs(high)])
        if span is None and self._can_explode(node):
            return self._widest_span(node)
        return span or self._exact_span(self.solver.solve(node))

    def _can_explode(self, node: Node) -> bool:
        """Then the odds cannot tell, since a total that matters may lie past any cut-off."""
        return explodes(node) or (bool(self._wheres) and Bound in map(type, walk(node)))

    def _where_bounds(self, where: Where) -> Span:
        """Each mention of a name is taken as a roll of its own, which can only widen them."""
        self._raise_faults(where)
        outside, self._named = self._named, {**self._named}
        self._wheres.append(where)
        for name, roll in where.rolls:
            self._named[name] = self.span_of(roll)
        span, self._named = self.span_of(where.body), outside
        self._wheres.pop()
        return span

    def _widest_span(self, node: Node) -> Span:
        """What follows from the kind of node alone."""
        if is_comparison(node):
            return 0, 1
        self._raise_faults(node)
        if _is_never_negative(node):
            return 0, inf
        whole = reduce(lambda body, where: Where(body, where.rolls), reversed(self._wheres), node)
        if type(node) is not Call or not _only_picks_dice(whole):
            return -inf, inf
        return self._span_from_odds(lambda: self.solver.solve(whole))[0], inf

    def _raise_faults(self, node: Node) -> None:
        """Solving finds any division by zero. What is inside a `where` was solved with it."""
        if not self._wheres:
            self.solver.solve(node)

    def _exact_span(self, odds: "Distribution") -> Span:
        self.solver.work.spend(300)
        return min_and_max(odds.weights)

    def _span_from_odds(self, solve: Callable[[], "Distribution"]) -> Span:
        """A bound that moves when one more explosion is allowed is taken to be infinite."""
        low, high = self._exact_span(solve())
        self.solver.depth += 1
        deeper = self._exact_span(solve())
        self.solver.depth -= 1
        return -inf if deeper[0] < low else low, inf if deeper[1] > high else high

    def _pool_bounds(self, pool: Pool) -> Span:
        kinds = {step.kind for step in pool.steps}
        if "!!" in kinds and "cs" in kinds:
            return 0, inf if "!" in kinds else pool.count
        if "!" in kinds and not kinds.isdisjoint(KEEPS):
            return self._span_from_odds(lambda: self.solver.total(pool))
        # The extremes come when all dice show the same face, whichever of them are kept.
        start, stop = kept_rank_range(pool.steps, pool.count)
        steps = [step for step in pool.steps if step.kind not in KEEPS]
        clamps = []
        # A floor or a cap is for each die, and so says nothing of one that explodes into more.
        while steps and steps[-1].kind in ("min", "max") and "!" not in kinds:
            clamps.append(steps.pop())
        low: Any
        high: Any
        if not steps:
            low, high = pool.faces[0], pool.faces[-1]
        else:
            die = Pool(1, pool.faces, steps)
            low, high = self._span_from_odds(lambda: self.solver.total(die))
        if "!!" in [step.kind for step in steps[:-1]]:
            # A later step may treat a long run in a way that it treats no short one.
            low, high = min(low, pool.faces[0]) if pool.faces[0] >= 0 else -inf, inf
        for step in reversed(clamps):
            low, high = step.adjust(low), step.adjust(high)
        return calculate("*", stop - start, low), calculate("*", stop - start, high)

    def _chain_bounds(self, chain: Chain) -> Span | None:
        span = self.span_of(chain.first)
        for sign, operand in chain.rest:
            low, high = self.span_of(operand)
            if sign in DIVISIONS and low <= 0 <= high:
                return None
            if sign == "%":
                if not self._can_explode(chain):
                    return None
                span = min(low, 0), max(high, 0)
                continue
            if sign == "-":
                sign, low, high = "+", -high, -low
            if sign == "+":
                span = calculate("+", span[0], low), calculate("+", span[1], high)
            else:
                span = corner_bounds(partial(calculate, sign), span, (low, high))
        return span

    def _possible_truths(self, node: Node) -> set[bool]:
        """Which of true and false the node can be."""
        low, high = self.span_of(node)
        if not low < 0 < high:
            return {bool(low), bool(high)}
        if self._can_explode(node):
            return {True, False}
        return {*map(bool, self.solver.solve(node).weights)}

    def _branch_bounds(self, node: If | Logic) -> Span:
        branches, otherwise, taken_on = as_branches(node)
        ends: list[Any] = []
        for condition, result in branches:
            truths = self._possible_truths(condition)
            if taken_on in truths:
                ends += self.span_of(result)
            if truths <= {taken_on}:
                return min_and_max(ends)
        return min_and_max([*ends, *self.span_of(otherwise)])


def _is_never_negative(node: Node) -> bool:
    match node:
        case Call(name):
            function = FUNCTIONS[name]
            return name == "abs" or (function.reads_dice and function.gives == "whole")
        case Dice(sides=Node(), modifiers=()):
            return True
    return False


def _only_picks_dice(node: Node) -> bool:
    """Whether it only joins ordinary dice and picks among them. Long runs then lower nothing."""
    for each in walk(node):
        match each:
            case Call("pool" | "best" | "worst") | Constant() | Bound() | Where() | Label():
                pass
            case Dice(sides=Constant(), modifiers=() | (_,)):
                pass
            case _:
                return False
    return True
