"""The exact odds of an expression, and the questions that they answer."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from math import lcm, log10, sqrt
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from statwright import limits
from statwright.dice.describe import is_comparison
from statwright.dice.expression import (
    Expression,
    explodes,
    list_result_error,
    parse_for_odds,
    tree_of,
    with_source_text,
)
from statwright.dice.odds_budget import OddsBudget
from statwright.dice.pool import fixed_pool
from statwright.errors import ExpressionError, InputError, LimitError
from statwright.language.operators import simplest
from statwright.language.syntax.printer import show
from statwright.language.syntax.simple import parse_simple_roll
from statwright.language.syntax.tree import Constant, Dice, Node, Number, walk
from statwright.language.values import plain

if TYPE_CHECKING:
    from statwright.dice.exact.solver import Solver

DEFAULT_DEPTH = 10
PERCENTILES = (5, 25, 50, 75, 95)


def odds(
    expression: Expression, depth: int = DEFAULT_DEPTH, work: OddsBudget | None = None
) -> "Odds":
    """Exact, except that an exploding die gets at most `depth` extra rolls.

    Calls that are given the same `work` share one limit.
    """
    try:
        solver = _make_solver(depth, work)
        simple = parse_simple_roll(expression) if type(expression) is str else None
        tree = simple or tree_of(expression, True)
        # Neither a simple roll nor one term whose numbers are written out has anything to check.
        if type(tree) is Dice and (pool := fixed_pool(tree)):
            found = solver.total(pool)
        elif simple:
            found = solver.solve(simple)
        else:
            tree, result = parse_for_odds(expression, True)
            if result.kind == "list":
                raise list_result_error(tree)
            found = solver.solve(tree)
            if result.kind in ("text", "dice"):
                return Odds(tree, depth, _in_written_order(tree, found.weights), found.denominator)
    except ExpressionError as error:
        raise with_source_text(error, expression) from None
    weights = found.weights if found.in_order else solver.sorted_weights(found)
    return Odds(tree, depth, weights, found.denominator)


def joint_odds(
    expression: Expression, depth: int = DEFAULT_DEPTH, work: OddsBudget | None = None
) -> tuple[dict[Any, int], int]:
    """The weight of each outcome, in no order, and their denominator.

    For a list of readings, such as `(best(p), count(p, this == 6)) where p = 3d6`, an outcome is
    a tuple.
    """
    try:
        tree, _ = parse_for_odds(expression, True)
        found = _make_solver(depth, work).solve(tree)
    except ExpressionError as error:
        raise with_source_text(error, expression) from None
    return found.weights, found.denominator


def _make_solver(depth: int, work: OddsBudget | None) -> "Solver":
    if not isinstance(depth, int) or depth < 0:
        raise InputError(f"The depth must be a whole number from 0 up, not {depth!r}.")
    if depth > limits.ODDS_DEPTH:
        raise LimitError(f"The depth is past the limit of {limits.ODDS_DEPTH:,} extra rolls.")
    return solver_class()(depth, False, work or OddsBudget())


def _in_written_order(tree: Node, weights: dict[Any, int]) -> dict[Any, int]:
    """Texts in the order of their first mention, and then any others from A to Z."""
    written = [each.value for each in walk(tree) if isinstance(each, Constant)]
    return {text: weights[text] for text in [*written, *sorted(weights)] if text in weights}


@cache
def solver_class() -> "type[Solver]":
    """Imported on first use, so that a program that only rolls starts sooner."""
    from statwright.dice.exact.pools.readings import PoolSolver

    return PoolSolver


class OddsData(TypedDict):
    """Fractions are text, such as `5/8`. Only a comparison has a `chance`.

    The odds of a text have no figures from `mean` to `percentiles`.
    """

    expression: str
    chance: NotRequired[str]
    mean: NotRequired[int | str]
    spread: NotRequired[float]
    lowest: NotRequired[int | str]
    highest: NotRequired[int | str]
    percentiles: NotRequired[dict[str, int | str]]
    depth: int
    cutoff: int | str
    denominator: int
    weights: dict[str, int]


class Odds:
    """An outcome's chance is its weight over the denominator.

    Numbers are in rising order, and texts as the expression has them.
    """

    def __init__(self, tree: Node, depth: int, weights: dict[Any, int], denominator: int):
        self.tree, self.depth, self.denominator = tree, depth, denominator
        self.weights = weights

    @property
    def expression(self) -> str:
        return show(self.tree)

    @property
    def is_comparison(self) -> bool:
        """Whether the expression asks a question, which `chance` then answers."""
        return is_comparison(self.tree)

    @property
    def is_text(self) -> bool:
        """Then only `weights` and `exactly` have a meaning."""
        return isinstance(next(iter(self.weights)), str)

    @property
    def chance(self) -> Fraction:
        """The chance that a comparison holds, or that any other total is not 0."""
        return 1 - Fraction(self._totals.get(0, 0), self.denominator)

    @property
    def lowest(self) -> Number:
        return next(iter(self._totals))

    @property
    def highest(self) -> Number:
        return next(reversed(self._totals))

    def exactly(self, total: Number | str) -> Fraction:
        return Fraction(self.weights.get(total, 0), self.denominator)

    def at_least(self, total: Number) -> Fraction:
        below = self._cumulative_weights[bisect_left(self._outcomes, total)]
        return Fraction(self.denominator - below, self.denominator)

    def at_most(self, total: Number) -> Fraction:
        up_to = self._cumulative_weights[bisect_right(self._outcomes, total)]
        return Fraction(up_to, self.denominator)

    def percentile(self, percent: float | Fraction) -> Number:
        """The lowest total that at least that percentage of rolls do not exceed."""
        if not 0 <= percent <= 100:
            raise InputError(f"A percentile is from 0 to 100, not {percent}.")
        needed = Fraction(str(percent)) * self.denominator / 100
        return self._outcomes[bisect_left(self._cumulative_weights, needed, lo=1) - 1]

    @property
    def median(self) -> Number:
        return self.percentile(50)

    @cached_property
    def mean(self) -> Fraction:
        return self._moment(1)

    @cached_property
    def variance(self) -> Fraction:
        return self._moment(2) - self.mean**2

    @property
    def spread(self) -> float:
        """The standard deviation."""
        return sqrt(self.variance)

    @cached_property
    def cutoff(self) -> Fraction:
        """The chance that some die would have exploded again after its last allowed roll."""
        return solver_class().cutoff(self.tree, self.depth) if explodes(self.tree) else Fraction(0)

    def plain(self) -> OddsData:
        """Data ready for JSON."""
        if len(self.weights) * log10(self.denominator) > limits.ODDS_WRITTEN_DIGITS:
            raise LimitError(
                f"The weights are past the limit of {limits.ODDS_WRITTEN_DIGITS:,} digits "
                "that can be written out."
            )
        data: OddsData = {
            "expression": self.expression,
            **({} if self.is_text else self._statistics()),  # type: ignore[typeddict-item]
            "depth": self.depth,
            "cutoff": plain(simplest(self.cutoff)),
            "denominator": self.denominator,
            "weights": {str(total): weight for total, weight in self.weights.items()},
        }
        if self.is_comparison:
            data["chance"] = str(self.chance)
        return data

    def _statistics(self) -> dict[str, Any]:
        return {
            "mean": plain(simplest(self.mean)),
            "spread": self.spread,
            "lowest": plain(self.lowest),
            "highest": plain(self.highest),
            "percentiles": {str(each): plain(self.percentile(each)) for each in PERCENTILES},
        }

    def __repr__(self) -> str:
        span = ", ".join(self.weights) if self.is_text else f"{self.lowest} to {self.highest}"
        return f"<Odds of {self.expression}: {span}>"

    @property
    def _totals(self) -> dict[Number, int]:
        if self.is_text:
            raise InputError(f"{self.expression} gives a text, and this needs a number.")
        return self.weights

    @cached_property
    def _outcomes(self) -> list[Number]:
        return list(self._totals)

    @cached_property
    def _cumulative_weights(self) -> list[int]:
        """The weight of the first n outcomes, from n = 0."""
        return list(accumulate(self.weights.values(), initial=0))

    def _moment(self, power: int) -> Fraction:
        # Over one denominator, since adding fractions one by one reduces each partial sum.
        scale = lcm(*{total.denominator for total in self._totals}) ** power
        scaled = sum(
            total.numerator**power * weight * (scale // total.denominator**power)
            for total, weight in self.weights.items()
        )
        return Fraction(scaled, scale * self.denominator)
