"""`odds`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from statwright import dice
from statwright.cli import option
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.dice_odds import odds_lines
from statwright.cli.render.text import paragraphs, wrap_all
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import VIEWS, odds_chart
from statwright.documents.files import write_bytes


@command(
    "statwright odds 4d6kh3",
    "statwright odds 3d6 d20 --view at-least --plot odds.png",
    "statwright odds 'd20 + 5 >= 15'",
)
@click.argument("expressions", nargs=-1, required=True, metavar="EXPR...")
@option.speaker
@option.tables
@option.integer(
    "--depth",
    default=DEFAULT_DEPTH,
    show_default=True,
    help="The most extra rolls for an exploding die.",
)
@click.option(
    "--view",
    type=option.one_of([view.replace("_", "-") for view in VIEWS]),
    default="exactly",
    help="The chance that is drawn and compared.",
)
@option.flag("--explain", help="Also say in words how each was read.")
@option.plot
@option.flag("--force", help="Replace that file if it exists.")
def odds_command(
    expressions: tuple[str, ...],
    speaker: str | None,
    ruleset: str | None,
    depth: int,
    view: str,
    explain: bool,
    plot: str | None,
    force: bool,
) -> None:
    """Work out the exact odds of dice. Several expressions are compared side by side.

    A comparison gives one chance. Put quotes around an expression that has spaces, < or >.
    """
    option.refuse_both(speaker, ruleset)
    solve: Callable[[str, int], dice.Odds] = dice.odds
    if speaker is not None:
        solve = open_campaign().get(speaker).odds
    elif ruleset is not None:
        campaign = open_campaign()
        game = campaign.load_game(ruleset)
        solve = partial(game.odds, options=campaign.settings(game).options)
    named = dice.odds_of_each(expressions, depth, solve)
    view = view.replace("-", "_")
    if plot is not None:
        chart = odds_chart(named, Path(plot).suffix.lower().removeprefix("."), view)
        write_bytes(plot, chart, campaign=open_campaign().path, force=force)
    readings = (f"{name}: {dice.describe(odds.tree)}" for name, odds in named.items() if explain)
    emit(
        list(named.values()),
        lambda: paragraphs(
            wrap_all(readings, rest="  "),
            odds_lines(named, view),
            [f"Wrote {plot}."] if plot else [],
        ),
    )
