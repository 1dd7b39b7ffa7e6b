"""Expressions compared on a chart."""

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.errors import StatwrightError
from statwright.web.api.play import View, named_odds
from statwright.web.api.routes import Repeated
from statwright.web.chart import make_chart
from statwright.web.pages.routes import Context, Pages
from statwright.web.visit import Seated

_ODDS_ROWS = 64

pages = Pages()


@pages("/odds", "odds.html")
def odds(
    visit: Seated,
    e: Repeated = None,
    view: View = "exactly",
    depth: int = DEFAULT_DEPTH,
    who: int | None = None,
) -> Context:
    """Each `e` may hold several expressions, one to a line, as the page's own box does."""
    expressions = [line.strip() for text in e or () for line in text.splitlines() if line.strip()]
    name = "" if who is None else visit.campaign.get(visit.one(who)).name
    context = {"expressions": expressions, "view": view, "depth": depth, "who": who, "name": name}
    try:
        named = named_odds(visit, expressions, depth, who)
        table = dice.odds_table(named, _ODDS_ROWS) if named else None
    except StatwrightError as error:
        return context | {"table": None, "error": str(error)}
    readings = [dice.describe(each.tree) for each in named.values()]
    chart = table and make_chart(table, view)
    return context | {"table": table, "error": "", "readings": readings, "chart": chart}
