"""Expressions compared on a chart."""

from fractions import Fraction
from typing import Any

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import View
from statwright.documents.charts.plot import plot_of
from statwright.documents.jinja import templates
from statwright.errors import StatwrightError
from statwright.language import types
from statwright.language.syntax.tree import Number
from statwright.rules.model.inputs import Input
from statwright.web.api.rolls import named_odds
from statwright.web.api.routes import QueryList
from statwright.web.forms.fields import FormField
from statwright.web.html_routes import TemplateContext, page
from statwright.web.web_user import GMOrPlayer

_ODDS_ROWS = 64
# As many as fit on a phone.
_AXIS_LETTERS = 40
# These arrive as they were typed, so that a mistake in one is shown beside it.
_DEPTH = Input(key="depth", label="Most extra rolls for one die", min=0, default=DEFAULT_DEPTH)
_TOTAL = Input(key="total", label="Look up a total", type=types.NUMBER, optional=True)


@page("/odds", "odds.html", slow=True)
def odds(
    user: GMOrPlayer,
    e: QueryList = None,
    view: View = "exactly",
    depth: str = "",
    total: str = "",
    who: int | None = None,
    ruleset: str = "",
) -> TemplateContext:
    """Each `e` may hold several expressions, one to a line, as the page's own box does."""
    expressions = [line.strip() for text in e or () for line in text.splitlines() if line.strip()]
    errors: dict[str, str] = {}
    most, wanted = _read_field(_DEPTH, depth, errors), _read_field(_TOTAL, total, errors)
    context = {
        "expressions": expressions,
        "depth": FormField(_DEPTH, depth or None),
        "total": FormField(_TOTAL, total),
        "errors": errors,
        "name": "" if who is None else user.campaign.get(user.one(who)).name,
    }
    try:
        named = named_odds(user, expressions, most, who, ruleset)
        table = dice.odds_table(named, _ODDS_ROWS) if named else None
    except StatwrightError as error:
        return context | {"table": None, "error": str(error)}
    return context | {
        "table": table,
        "error": "",
        "most": most,
        "readings": {name: dice.describe(each.tree) for name, each in named.items()},
        "plot": plot_of(table, view, _AXIS_LETTERS) if table and table.columns else None,
        "svg": templates.get_template("charts/templates/plot.svg").module,
        "looked_up": None
        if wanted is None
        else [_chance(each, wanted, view) for each in named.values() if not each.is_text],
        "wanted": wanted,
    }


def _chance(odds: dice.Odds, total: Number, view: View) -> Fraction:
    at_least, at_most = odds.at_least(total), odds.at_most(total)
    return {"exactly": at_least + at_most - 1, "at_least": at_least, "at_most": at_most}[view]


def _read_field(asked: Input, typed: str, errors: dict[str, str]) -> Any:
    try:
        return asked.read(typed) if typed.strip() else asked.default
    except StatwrightError as error:
        errors[asked.key] = str(error)
        return asked.default
