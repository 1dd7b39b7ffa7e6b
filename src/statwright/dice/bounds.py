"""The lowest and highest totals, found without the full odds wherever that is possible."""

from collections.abc import Callable
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias

from statwright.dice.arithmetic import DIVISIONS, check_number, check_result
from statwright.dice.chances import DEFAULT_DEPTH, solver_class
from statwright.dice.expression import Expression, explodes, parse_for_odds, with_source_text
from statwright.dice.pool import KEEPS, Pool, fixed_pool, kept_rank_range
from statwright.errors import ExpressionError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.operators import ARITHMETIC, COMPARISONS
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Logic,
    Node,
    Number,
    Unary,
    as_branches,
    unlabelled,
)

if TYPE_CHECKING:
    from statwright.dice.exact.solver import Solver

# The lowest and the highest: each a number, or a float infinity.
_Span: TypeAlias = tuple[Any, Any]


def bounds(expression: Expression) -> tuple[Number | None, Number | None]:
    """The lowest and highest totals. An end that exploding dice leave open is None."""
    try:
        tree, result = parse_for_odds(expression)
        if not result.numeric and result.kind != "flag":
            raise ExpressionError(f"This gives {result}, where a number is needed.", tree.column)
        low, high = _BoundsFinder(explodes(tree)).span_of(tree)
    except ExpressionError as error:
        raise with_source_text(error, expression) from None
    return None if low == -inf else low, None if high == inf else high


class _BoundsFinder:
    """Terms are independent, so a monotonic operator's bounds follow from its operands'."""

    def __init__(self, can_explode: bool) -> None:
        self.can_explode = can_explode

    @cached_property
    def solver(self) -> "Solver":
        return solver_class()(DEFAULT_DEPTH)

    @stack_safe
    def span_of(self, node: Node) -> _Span:
        span: _Span | None = None
        match node := unlabelled(node):
            case Constant(value):
                span = check_result(value), check_result(value)
            case Dice():
                pools = [fixed] if (fixed := fixed_pool(node)) else self.solver.possible_pools(node)
                span = _min_and_max([end for pool in pools for end in self._pool_bounds(pool)])
            case Chain():
                span = self._chain_bounds(node)
            case Unary("-", operand):
                low, high = self.span_of(operand)
                span = -high, -low
            case Unary("not", operand):
                span = _min_and_max([int(not truth) for truth in self._possible_truths(operand)])
            case Compare("<" | "<=" | ">" | ">=" as sign, left, right):
                holds = COMPARISONS[sign].apply
                span = _corner_bounds(
                    lambda a, b: int(holds(a, b)), self.span_of(left), self.span_of(right)
                )
            case Compare() if explodes(node):
                span = 0, 1  # The total that decides it may lie past any cut-off.
            case If() | Logic():
                span = self._branch_bounds(node)
            case Call(function, arguments) if FUNCTIONS[function].keeps_order:
                span = _monotonic_bounds(FUNCTIONS[function].apply, [*map(self.span_of, arguments)])
            case Call("abs", [operand]):
                low, high = self.span_of(operand)
                span = None if low < 0 < high else _min_and_max([abs(low), abs(high)])
        return span or self._span_from_odds(lambda: self.solver.solve(node).weights)

    def _span_from_odds(self, outcomes: Callable[[], Any]) -> _Span:
        """A bound that moves when one more explosion is allowed is taken to be infinite."""
        self.solver.work.spend(300)
        low, high = _min_and_max(outcomes())
        if not self.can_explode:
            return low, high
        self.solver.depth += 1
        deeper = _min_and_max(outcomes())
        self.solver.depth -= 1
        return -inf if deeper[0] < low else low, inf if deeper[1] > high else high

    def _pool_bounds(self, pool: Pool) -> _Span:
        kinds = {step.kind for step in pool.steps}
        if "!" in kinds and not kinds.isdisjoint(KEEPS):
            return self._span_from_odds(lambda: self.solver.total(pool).weights)
        # The extremes come when all dice show the same face, whichever of them are kept.
        start, stop = kept_rank_range(pool.steps, pool.count)
        steps = [step for step in pool.steps if step.kind not in KEEPS]
        clamps = []
        while steps and steps[-1].kind in ("min", "max"):
            clamps.append(steps.pop())
        if not steps:
            low, high = pool.faces[0], pool.faces[-1]
        else:
            die = Pool(1, pool.faces, steps)
            low, high = self._span_from_odds(lambda: self.solver.total(die).weights)
        for step in reversed(clamps):
            low, high = step.adjust(low), step.adjust(high)
        return _calculate("*", stop - start, low), _calculate("*", stop - start, high)

    def _chain_bounds(self, chain: Chain) -> _Span | None:
        span = self.span_of(chain.first)
        for sign, operand in chain.rest:
            low, high = self.span_of(operand)
            safe_divisor = 0 < low <= high < inf or -inf < low <= high < 0
            if sign == "%" or (sign in DIVISIONS and not safe_divisor):
                return None
            if sign == "-":
                sign, low, high = "+", -high, -low
            if sign == "+":
                span = _calculate("+", span[0], low), _calculate("+", span[1], high)
            else:
                span = _corner_bounds(partial(_calculate, sign), span, (low, high))
        return span

    def _possible_truths(self, node: Node) -> set[bool]:
        """Which of true and false the node can be."""
        low, high = self.span_of(node)
        if not low < 0 < high:
            return {bool(low), bool(high)}
        return {True, False} if explodes(node) else {*map(bool, self.solver.solve(node).weights)}

    def _branch_bounds(self, node: If | Logic) -> _Span:
        branches, otherwise, taken_on = as_branches(node)
        ends: list[Any] = []
        for condition, result in branches:
            truths = self._possible_truths(condition)
            if taken_on in truths:
                ends += self.span_of(result)
            if truths <= {taken_on}:
                return _min_and_max(ends)
        return _min_and_max([*ends, *self.span_of(otherwise)])


def _calculate(sign: str, left: Any, right: Any) -> Any:
    """Arithmetic in which an infinity never meets a number, which may not fit in a float."""
    open_ends = [end for end in (left, right) if isinstance(end, float)]
    if not open_ends:
        return check_number(ARITHMETIC[sign].apply(left, right))
    if sign == "+":
        return open_ends[0]
    if not (left and right):
        return 0
    return inf if (left > 0) == (right > 0) else -inf


def _monotonic_bounds(apply: Callable[..., Any], spans: list[_Span]) -> _Span:
    """For a function that never falls as an argument rises."""
    low, high = (
        ends[0] if len(ends) == 1 and isinstance(ends[0], float) else apply(*ends)
        for ends in zip(*spans, strict=True)
    )
    return low, high


def _corner_bounds(apply: Callable[[Any, Any], Any], left: _Span, right: _Span) -> _Span:
    return _min_and_max([apply(a, b) for a in left for b in right])


def _min_and_max(values: Any) -> _Span:
    return min(values), max(values)
