"""The balance report as one HTML page, drawn from its plain data. It fetches nothing."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

# A fraction may come as text, such as `1/3`.
PlainNumber = int | float | Fraction | str

_CHART_WIDTH, _CHART_HEIGHT = 200, 56
_LARGE = 10**9


class SvgBar(NamedTuple):
    x: float
    width: float
    height: float
    title: str


class Histogram(NamedTuple):
    """Histograms over one axis."""

    series: list[list[SvgBar]]
    lowest: str
    highest: str


def render(report: Mapping[str, Any]) -> str:
    from statwright.documents.jinja import templates

    templates.filters |= {"figure": figure, "percent": percent, "amount": amount}
    templates.filters |= {"alike": _group_identical, "chart": _histogram, "number": _to_float}
    return templates.get_template("balance_report.html").render(
        report, width=_CHART_WIDTH, height=_CHART_HEIGHT
    )


def figure(number: PlainNumber, signed: bool = False) -> str:
    """To two places at most, and in powers of ten where that would be long or would read as 0."""
    size = _to_float(number)
    if size and not 0.005 <= abs(size) < _LARGE:
        text = f"{size:.3g}"
    else:
        text = f"{size + 0.0:,.2f}".rstrip("0").rstrip(".")
    return f"+{text}" if signed and size > 0 else text


def percent(share: PlainNumber, signed: bool = False, places: int = 1) -> str:
    """Never 0% or 100% for what is only nearly so."""
    exact, least = Fraction(share), Fraction(1, 10 ** (places + 2))
    sign = "-" if exact < 0 else "+" if signed and exact else ""
    if 0 < abs(exact) < least / 2:
        return f"{sign}<{figure(100 * least)}%"
    if 1 - least / 2 <= abs(exact) < 1:
        return f"{sign}>{figure(100 - 100 * least)}%"
    return f"{sign}{figure((abs(exact) / least + Fraction(1, 2)) // 1 * least * 100)}%"


def amount(number: PlainNumber, is_chance: bool, signed: bool = True) -> str:
    return percent(number, signed) if is_chance else figure(number, signed)


def _to_float(number: PlainNumber) -> float:
    return float(Fraction(number))


def _group_identical(
    items: Sequence[Mapping[str, Any]],
) -> list[tuple[list[str], Mapping[str, Any]]]:
    """Each distinct set of figures once, with the labels of all that have it."""

    def figures(item: Any) -> Any:
        if not isinstance(item, Mapping):
            return item
        return [figures(value) for key, value in item.items() if key not in ("key", "label")]

    groups: dict[str, tuple[list[str], Mapping[str, Any]]] = {}
    for item in items:
        groups.setdefault(repr(figures(item)), ([], item))[0].append(item["label"])
    return list(groups.values())


def _histogram(spreads: Sequence[Mapping[str, Any]]) -> Histogram:
    bars = [bar for spread in spreads for bar in spread["bars"]]
    starts = sorted({Fraction(bar["low"]) for bar in bars})
    lowest, end = starts[0], max(Fraction(bar["high"]) for bar in bars)
    # A bar for a single outcome is as wide as the nearest two are apart.
    steps = [_bar_spacing(spread["bars"]) for spread in spreads]
    least = min(filter(None, steps), default=0) or (end - lowest) / 8 or 1
    scale = _CHART_WIDTH / (max(end, starts[-1] + max(least, *steps)) - lowest)
    # A wider bar holds more outcomes, so it is its area that shows its share.
    height_scales = [float(least / (step or least)) for step in steps]
    tallest = max(
        b["share"] * by for s, by in zip(spreads, height_scales, strict=True) for b in s["bars"]
    )
    series = [
        [
            SvgBar(
                round(float((Fraction(bar["low"]) - lowest) * scale), 2),
                round(max(0.86 * float((step or least) * scale), 0.8), 2),
                round(max(_CHART_HEIGHT * bar["share"] * by / tallest, 0.5), 2),
                f"{_bar_label(bar)}: {percent(bar['share'], places=2)}",
            )
            for bar in spread["bars"]
        ]
        for spread, step, by in zip(spreads, steps, height_scales, strict=True)
    ]
    ends = [Fraction(spread[side]) for spread in spreads for side in ("lowest", "highest")]
    return Histogram(series, figure(min(ends)), figure(max(ends)))


def _bar_spacing(bars: Sequence[Mapping[str, Any]]) -> Fraction:
    starts = [Fraction(bar["low"]) for bar in bars]
    return min((b - a for a, b in pairwise(starts)), default=Fraction(0))


def _bar_label(bar: Mapping[str, Any]) -> str:
    return " to ".join(dict.fromkeys([figure(bar["low"]), figure(bar["high"])]))
