"""`forecast`."""

from typing import Any

import click

from statwright.cli import suggestions
from statwright.cli.arguments import force_option, seed_option
from statwright.cli.command import FILE, command, open_campaign
from statwright.cli.output import emit, progress_bar
from statwright.cli.render.forecast import forecast_lines
from statwright.cli.render.text import paragraphs, wrap

_STEPS = 1_000


@command(
    "forecast",
    example='statwright forecast @heroes "Villain,Mook*6"\n'
    "statwright forecast @heroes Mook --vary Mook\n"
    "statwright forecast Ace Villain --compare Nightjar",
)
@click.argument(
    "sides", nargs=-1, metavar="[SIDE SIDE]", shell_complete=suggestions.names_and_groups
)
# `fight start` takes this between its sides, so it may be typed here from habit.
@click.option("--against", is_flag=True, hidden=True, expose_value=False)
@click.option("--fights", type=int, metavar="N", help="Play this many, even if it could be solved.")
@seed_option
@click.option("--focus", is_flag=True, help="Attack the foe with the fewest points left.")
@click.option("--vary", metavar="NAME", help="Try 1, 2, 3… of them, and mark the fair number.")
@click.option(
    "--compare",
    metavar="SIDE",
    help="Another first side, to try against the same foes.",
    shell_complete=suggestions.names_and_groups,
)
@click.option(
    "--variant",
    metavar="RULESET",
    help="Try the same fight under an overlay too.",
    shell_complete=suggestions.games,
)
@click.option("--plot", type=FILE, metavar="FILE", help="Write a PNG or SVG.")
@force_option
def forecast_command(
    sides: tuple[str, ...], variant: str | None, plot: str | None, **asked: Any
) -> None:
    """Forecast a fight: who wins, how fast, and who falls. Nobody is changed.

    A side is names, groups and creatures from the bestiary, with commas between them. NAME*N is
    that many of one. With no sides, it is the fight that is under way, from the present turn.
    """
    if len(sides) > 2:
        raise click.UsageError("Give two sides, with commas between each one's names: Ada,Bo @foes")
    campaign = open_campaign()
    rules = None if variant is None else campaign.load_game(variant)
    with progress_bar("Forecasting", _STEPS) as advance:
        shown = 0

        def report(done: float) -> None:
            nonlocal shown
            advance(round(done * _STEPS) - shown)
            shown = round(done * _STEPS)

        result = campaign.forecast(*sides, **asked, variant=rules, plot=plot, progress=report)
    emit(result, lambda: paragraphs(forecast_lines(result), wrap(f"Wrote {plot}.") if plot else []))
