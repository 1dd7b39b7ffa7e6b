"""`odds`."""

from pathlib import Path

import click

from statwright import dice
from statwright.cli.arguments import as_option
from statwright.cli.command import FILE, command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.dice_odds import odds_lines
from statwright.cli.render.text import paragraphs, wrap
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import VIEWS, odds_chart
from statwright.documents.files import write_bytes


@command(
    "odds",
    example="statwright odds 4d6kh3\n"
    "statwright odds 3d6 d20 --view at-least --plot odds.png\n"
    "statwright odds 'd20 + 5 >= 15'",
)
@click.argument("expressions", nargs=-1, required=True, metavar="EXPR...")
@as_option
@click.option(
    "--depth",
    default=DEFAULT_DEPTH,
    metavar="N",
    show_default=True,
    help="The most extra rolls for an exploding die.",
)
@click.option(
    "--view",
    type=click.Choice([view.replace("_", "-") for view in VIEWS], case_sensitive=False),
    default="exactly",
    help="The chance that is drawn and compared.",
)
@click.option("--explain", is_flag=True, help="Also say in words how each was read.")
@click.option("--plot", type=FILE, metavar="FILE", help="Write a PNG or SVG.")
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
def odds_command(
    expressions: tuple[str, ...],
    speaker: str | None,
    depth: int,
    view: str,
    explain: bool,
    plot: str | None,
    force: bool,
) -> None:
    """Work out the exact odds of dice. Several expressions are compared side by side.

    A comparison gives one chance. Put quotes around an expression that has spaces, < or >.
    """
    solve = dice.odds if speaker is None else open_campaign().get(speaker).odds
    named = dice.odds_of_each(expressions, depth, solve)
    view = view.replace("-", "_")
    if plot is not None:
        chart = odds_chart(named, Path(plot).suffix.lower().removeprefix("."), view)
        write_bytes(plot, chart, campaign=open_campaign().path, force=force)
    readings = (f"{name}: {dice.describe(odds.tree)}" for name, odds in named.items() if explain)
    emit(
        list(named.values()),
        lambda: paragraphs(
            (line for reading in readings for line in wrap(reading, rest="  ")),
            odds_lines(named, view),
            [f"Wrote {plot}."] if plot else [],
        ),
    )
