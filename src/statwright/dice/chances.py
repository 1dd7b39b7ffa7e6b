"""The exact odds of an expression, and the questions that they answer."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from math import lcm, log10, sqrt
from typing import TYPE_CHECKING, NotRequired, TypedDict

from statwright import limits
from statwright.dice.describe import is_comparison
from statwright.dice.expression import Expression, explodes, located, read
from statwright.dice.work import Work
from statwright.errors import ExpressionError, InputError, LimitError
from statwright.language.operators import simplest
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Node, Number
from statwright.language.values import plain

if TYPE_CHECKING:
    from statwright.dice.exact.solver import Solver

DEFAULT_DEPTH = 10
PERCENTILES = (5, 25, 50, 75, 95)


def odds(expression: Expression, depth: int = DEFAULT_DEPTH, work: Work | None = None) -> "Odds":
    """Exact, except that an exploding die gets at most `depth` extra rolls.

    Calls that are given the same `work` share one limit.
    """
    if not isinstance(depth, int) or depth < 0:
        raise InputError(f"The depth must be a whole number from 0 up, not {depth!r}.")
    if depth > limits.ODDS_DEPTH:
        raise LimitError(f"The depth is past the limit of {limits.ODDS_DEPTH:,} extra rolls.")
    try:
        tree = read(expression)
        weights, denominator = solver_class()(depth, work=work or Work()).totals(tree)
    except ExpressionError as error:
        raise located(error, expression) from None
    return Odds(tree, depth, weights, denominator)


@cache
def solver_class() -> "type[Solver]":
    """Imported on first use, so that a program that only rolls starts sooner."""
    from statwright.dice.exact.solver import Solver

    return Solver


class OddsData(TypedDict):
    """Fractions are text, such as `5/8`. Only a comparison has a `chance`."""

    expression: str
    chance: NotRequired[str]
    mean: int | str
    spread: float
    lowest: int | str
    highest: int | str
    percentiles: dict[str, int | str]
    depth: int
    cutoff: int | str
    denominator: int
    weights: dict[str, int]


class Odds:
    """An outcome's chance is its weight over the denominator. Outcomes are in rising order."""

    def __init__(self, tree: Node, depth: int, weights: dict[Number, int], denominator: int):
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
    def chance(self) -> Fraction:
        """The chance that a comparison holds, or that any other total is not 0."""
        return 1 - self.exactly(0)

    @property
    def lowest(self) -> Number:
        return next(iter(self.weights))

    @property
    def highest(self) -> Number:
        return next(reversed(self.weights))

    def exactly(self, total: Number) -> Fraction:
        return Fraction(self.weights.get(total, 0), self.denominator)

    def at_least(self, total: Number) -> Fraction:
        return Fraction(self.denominator - self.weight_below(total), self.denominator)

    def at_most(self, total: Number) -> Fraction:
        return Fraction(self._running[bisect_right(self._outcomes, total)], self.denominator)

    def weight_below(self, total: Number) -> int:
        return self._running[bisect_left(self._outcomes, total)]

    def percentile(self, percent: float | Fraction) -> Number:
        """The lowest total that at least that percentage of rolls do not exceed."""
        if not 0 <= percent <= 100:
            raise InputError(f"A percentile is from 0 to 100, not {percent}.")
        needed = Fraction(str(percent)) * self.denominator / 100
        return self._outcomes[bisect_left(self._running, needed, lo=1) - 1]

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
            "mean": plain(simplest(self.mean)),
            "spread": self.spread,
            "lowest": plain(self.lowest),
            "highest": plain(self.highest),
            "percentiles": {str(each): plain(self.percentile(each)) for each in PERCENTILES},
            "depth": self.depth,
            "cutoff": plain(simplest(self.cutoff)),
            "denominator": self.denominator,
            "weights": {str(total): weight for total, weight in self.weights.items()},
        }
        if self.is_comparison:
            data["chance"] = str(self.chance)
        return data

    def __repr__(self) -> str:
        return f"<Odds of {self.expression}: {self.lowest} to {self.highest}>"

    @cached_property
    def _outcomes(self) -> list[Number]:
        return list(self.weights)

    @cached_property
    def _running(self) -> list[int]:
        """The weight of the first n outcomes, from n = 0."""
        return list(accumulate(self.weights.values(), initial=0))

    def _moment(self, power: int) -> Fraction:
        # Over one denominator, since adding fractions one by one reduces each partial sum.
        scale = lcm(*{total.denominator for total in self.weights}) ** power
        scaled = sum(
            total.numerator**power * weight * (scale // total.denominator**power)
            for total, weight in self.weights.items()
        )
        return Fraction(scaled, scale * self.denominator)
