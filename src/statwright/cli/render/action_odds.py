"""The odds of an action, as lines for the terminal."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from statwright.cli.render.reports import group_pairs
from statwright.cli.render.text import bar, bold, paragraphs, screen_width, table, wrap, wrap_all
from statwright.dice import percent
from statwright.language.values import show_value
from statwright.views.action_odds import Prospect

_MOST_ROWS = 12
# With more characters than this, there is no room for a chart of each.
_MOST_CHARTS = 2


def action_odds_lines(prospects: list[Prospect]) -> list[str]:
    charts = len(prospects) <= _MOST_CHARTS
    return paragraphs(*(_character_odds_lines(each, charts) for each in prospects))


def _character_odds_lines(each: Prospect, chart: bool) -> list[str]:
    parts = [] if each.hit is None else [f"hit {percent(each.hit)}"]
    if any(each.loses):
        verb = "loses" if each.mean >= 0 else "regains"
        parts.append(f"{verb} {float(abs(each.mean)):.1f} on average")
    if each.down or each.hit is not None:
        parts.append(f"down {percent(each.down)}")
    if each.refused:
        parts.append(f"refused {percent(each.refused)}")
    summary = ", ".join(parts) or ("" if each.is_affected else "nothing changes")
    lines = wrap(f"{bold(each.name)}  {summary}".rstrip(), rest="  ")
    checks = group_pairs((key.check, (key.verdict, p)) for key, p in each.results.items())
    notes = [
        *(_list_chances(f"{check}: ", dict(verdicts)) for check, verdicts in checks.items()),
        _list_chances("Sets off ", each.triggers),
        _list_chances("Gains ", each.gains),
        _list_chances("No longer ", each.ends),
        *(_list_chances(f"{label} ends at ", spread) for label, spread in each.values.items()),
        *each.notices,
    ]
    lines += wrap_all(notes, first="  ", rest="    ")
    if chart and len(each.loses) > 1:
        lines += _loss_chart(each.loses, "Loses" if each.mean >= 0 else "Regains")
    return lines


def _list_chances(lead: str, chances: Mapping[Any, Fraction]) -> str:
    shown = [f"{show_value(name)} ({percent(chance)})" for name, chance in chances.items()]
    more = ["…"] * (len(shown) > _MOST_ROWS)
    return lead + ", ".join(shown[:_MOST_ROWS] + more) if shown else ""


def _loss_chart(loses: Mapping[int, Fraction], heading: str) -> list[str]:
    """Zero has a row of its own, and the other amounts are grouped into ranges."""
    sign = 1 if heading == "Loses" else -1
    amounts = sorted(sign * each for each in loses if each)
    size = -(-len(amounts) // _MOST_ROWS)
    groups = [[0]] * (0 in loses) + [amounts[i : i + size] for i in range(0, len(amounts), size)]
    chances = [sum((loses[sign * each] for each in group), Fraction(0)) for group in groups]
    rows = [
        [
            " to ".join(map(str, dict.fromkeys([group[0], group[-1]]))),
            percent(chance),
            bar(chance / max(chances), screen_width() // 3),
        ]
        for group, chance in zip(groups, chances, strict=True)
    ]
    return [f"  {line}" for line in table(rows, [heading, "Chance", ""], align=">><")]
