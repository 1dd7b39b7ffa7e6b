"""Odds side by side, in few enough rows for a screen. Every view draws this one model."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, pairwise
from math import gcd

from msgspec import Struct, structs

from statwright import limits
from statwright.dice.chances import PERCENTILES, Odds
from statwright.errors import InputError, LimitError
from statwright.language.operators import simplest
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Constant, Number

# Unless the totals are few, those this unlikely at either end share one row.
_FEW_TOTALS = 40
_TAIL_PERCENT = Fraction(1, 100)
_FEWEST_ROWS = 5


class Column(Struct, frozen=True):
    """One expression in brief. Only a comparison has a `chance`."""

    name: str
    mean: Fraction
    spread: float
    lowest: Number
    highest: Number
    percentiles: dict[int, Number]
    cutoff: Fraction
    chance: Fraction | None


class Cell(Struct, frozen=True):
    """The chances of a total within the row, from its `low` up, and from its `high` down."""

    exactly: Fraction
    at_least: Fraction
    at_most: Fraction


class Row(Struct, frozen=True):
    """The totals from `low` to `high`, with a cell for each column."""

    label: str
    low: Number
    high: Number
    cells: tuple[Cell, ...]
    is_tail: bool = False

    def label_for(self, view: str) -> str:
        """What the cells' `view` is the chance of: with several totals, it counts from one end."""
        if self.low == self.high or view == "exactly":
            return self.label
        return f"{self.low} or more" if view == "at_least" else f"{self.high} or less"


class OddsTable(Struct, frozen=True):
    """`bin_width` is None where each total, tails apart, has a row to itself.

    An expression that gives a text has no column. It is among the `texts`, by its name, with the
    chance of each.
    """

    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    bin_width: Number | None = None
    texts: dict[str, dict[str, Fraction]] = {}

    def view_for(self, asked: str) -> str:
        """Yes and no have no order, so there is no "at least" of them."""
        return "exactly" if all(each.chance is not None for each in self.columns) else asked

    @property
    def peak(self) -> Fraction:
        """The greatest `exactly`, to scale bars by."""
        return max(cell.exactly for row in self.rows for cell in row.cells)


def odds_of_each(
    expressions: Sequence[str], depth: int, solve: Callable[[str, int], Odds]
) -> dict[str, Odds]:
    """The odds to compare, by expression. Too many are refused before any is worked out."""
    _check_count(len(expressions))
    return {expression.strip(): solve(expression, depth) for expression in expressions}


def _check_count(count: int) -> None:
    if count > limits.ODDS_COMPARED:
        raise LimitError(f"At most {limits.ODDS_COMPARED} expressions can be compared at once.")


def odds_table(named: Mapping[str, Odds], most_rows: int = 40) -> OddsTable:
    """A column for each of the odds, in the order given."""
    if not named:
        raise InputError("Give at least one expression.")
    _check_count(len(named))
    texts = {
        name: {text: odds.exactly(text) for text in odds.weights}
        for name, odds in named.items()
        if odds.is_text
    }
    totals = {name: odds for name, odds in named.items() if name not in texts}
    table = _table_of_totals(totals, most_rows) if totals else OddsTable((), ())
    return structs.replace(table, texts=texts)


def _table_of_totals(named: Mapping[str, Odds], most_rows: int) -> OddsTable:
    everyone, most_rows = list(named.values()), max(most_rows, _FEWEST_ROWS)
    columns = tuple(_column(name, odds) for name, odds in named.items())
    totals = sorted(dict.fromkeys(total for odds in everyone for total in odds.weights))

    def row(group: Sequence[Number], label: str = "", is_tail: bool = False) -> Row:
        low, high = group[0], group[-1]
        cells = tuple(_cell(odds, low, high) for odds in everyone)
        return Row(label or _range_label(low, high), low, high, cells, is_tail)

    if all(odds.is_comparison for odds in everyone):
        return OddsTable(columns, tuple(row([n], "yes" if n else "no") for n in totals))
    if len(totals) <= min(most_rows, _FEW_TOTALS):
        return OddsTable(columns, tuple(row([total]) for total in totals))

    start = bisect_left(totals, min(odds.percentile(_TAIL_PERCENT) for odds in everyone))
    stop = bisect_right(totals, max(odds.percentile(100 - _TAIL_PERCENT) for odds in everyone))
    body = totals[start:stop]
    width: Number | None = None
    if len(body) + (start > 0) + (stop < len(totals)) <= most_rows:
        rows = [row([total]) for total in body]
    else:
        whole = all(isinstance(total, int) for total in body)
        # With no tail below, bins count from the lowest total, so that a d100 splits evenly.
        origin = totals[0] if whole and not start else 0
        width, first, last = _fit_bins(body, whole, origin, most_rows - 2)
        # Widen the body to whole bins, or the first and last would look less likely than they are.
        edges = [bisect_left(totals, origin + place * width) for place in range(first, last + 2)]
        start, stop = edges[0], edges[-1]
        rows = [
            row(totals[begin:end], "" if whole else _bin_label(place, width))
            for place, (begin, end) in enumerate(pairwise(edges), first)
            if begin < end
        ]
    before = [row(totals[:start], is_tail=True)] if start else []
    after = [row(totals[stop:], is_tail=True)] if stop < len(totals) else []
    return OddsTable(columns, (*before, *rows, *after), width)


def percent(chance: Fraction) -> str:
    """To two places, but never 0% or 100% for what is only nearly so."""
    hundredths = (chance * 20_000 + 1) // 2
    if chance in (0, 1):
        return f"{hundredths // 100}%"
    if hundredths in (0, 10_000):
        return ">99.99%" if hundredths else "<0.01%"
    return f"{hundredths // 100}.{hundredths % 100:02}%"


def _column(name: str, odds: Odds) -> Column:
    percentiles = {each: odds.percentile(each) for each in PERCENTILES}
    chance = odds.chance if odds.is_comparison else None
    return Column(
        name, odds.mean, odds.spread, odds.lowest, odds.highest, percentiles, odds.cutoff, chance
    )


def _cell(odds: Odds, low: Number, high: Number) -> Cell:
    at_least, at_most = odds.at_least(low), odds.at_most(high)
    return Cell(at_least + at_most - 1, at_least, at_most)


def _fit_bins(
    totals: Sequence[Number], whole: bool, origin: Number, most: int
) -> tuple[Number, int, int]:
    """The narrowest round width that fits, and the numbers of the first and last bins."""
    fits = (
        (width, (totals[0] - origin) // width, (totals[-1] - origin) // width)
        for width in _bin_widths(totals, whole)
    )
    return next((width, first, last) for width, first, last in fits if last - first < most)


def _bin_widths(totals: Sequence[Number], whole: bool) -> Iterator[Number]:
    """Round widths, rising. Totals that go up in steps get the same number in every bin."""
    if whole:
        unit: Number = gcd(*[int(total - totals[0]) for total in totals])
    else:
        unit = Fraction(1, 10 ** len(str(len(totals) // (totals[-1] - totals[0]))))
    for power in count():
        for size in (1, 2, 5):
            yield simplest(unit * size * 10**power)


def _range_label(low: Number, high: Number) -> str:
    return str(low) if low == high else f"{low} to {high}"


def _bin_label(place: int, width: Number) -> str:
    return f"{show(Constant(place * width))} to under {show(Constant((place + 1) * width))}"
