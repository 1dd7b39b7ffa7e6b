"""`forecast`."""

from typing import Any

import click

from statwright.cli import argument, option
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit, progress_bar
from statwright.cli.render.forecast import forecast_lines
from statwright.cli.render.text import paragraphs, wrap


@command(
    'statwright forecast @heroes "Villain,Mook*6"',
    "statwright forecast @heroes Mook --vary Mook",
    "statwright forecast Ace Villain --compare Nightjar",
)
@argument.characters("sides", metavar="[SIDE SIDE]")
# `fight start` takes this between its sides, so it may be typed here from habit.
@option.flag("--against", hidden=True, expose_value=False)
@option.integer("--fights", help="Play this many, even if it could be solved.")
@option.seed
@option.flag("--focus", help="Attack the foe with the fewest points left.")
@click.option("--vary", metavar="NAME", help="Try 1, 2, 3… of them, and mark the fair number.")
@option.characters(
    "--compare", metavar="SIDE", help="Another first side, to try against the same foes."
)
@option.ruleset("--variant", help="Try the same fight under an overlay too.")
@option.plot
@option.force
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
    with progress_bar("Forecasting", 1) as update:
        asked["progress"] = lambda share: update(completed=share)
        result = campaign.forecast(*sides, variant=rules, plot=plot, **asked)
    emit(result, lambda: paragraphs(forecast_lines(result), wrap(f"Wrote {plot}.") if plot else []))
