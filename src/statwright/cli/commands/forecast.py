"""`forecast`."""

from typing import Any

import click

from statwright.analysis.forecast import words
from statwright.analysis.forecast.model import Forecast
from statwright.cli import argument, option
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit, progress_bar
from statwright.cli.render.forecast import forecast_lines
from statwright.cli.render.text import paragraphs, wrap_all


@command(
    'statwright forecast @heroes "Villain,Mook*6"',
    "statwright forecast @heroes Mook --vary Mook",
    'statwright forecast @party Ogre --then "rest length=short" --then Troll',
    "statwright forecast Wyn Ogre --vary Wyn.gear=Mace,Maul --vary Wyn.level=1,3,5",
    "statwright forecast Ace Villain --compare Nightjar",
)
@argument.characters("sides", metavar="[SIDE SIDE]")
# `fight start` takes this between its sides, so it may be typed here from habit.
@option.flag("--against", hidden=True, expose_value=False)
@option.integer("--fights", help="Play this many, even if it could be solved.")
@option.seed
@option.flag("--focus", help="Attack the foe with the fewest points left.")
@option.integer("--catches", help="How many foes an area catches.")
@option.characters(
    "--then", metavar="SIDE", multiple=True, help="The day's next foes, or a rest before them."
)
@option.flag("--example", help="Also tell one fight, blow by blow.")
@click.option(
    "--vary",
    metavar="WHAT",
    multiple=True,
    help="NAME for their number, NAME.KEY=10..18, or NAME.LIST=Axe,Bow or =all. Two make a grid.",
)
@option.characters(
    "--compare", metavar="SIDE", multiple=True, help="Another first side. May be repeated."
)
@option.ruleset("--variant", help="Try the same fight under an overlay too.")
@option.integer("--variant-side", metavar="1|2", help="Put only this side under the overlay.")
@option.file("--out", help="Write what is varied as CSV or XLSX.")
@option.plot
@option.force
def forecast_command(
    sides: tuple[str, ...], variant: str | None, compare: tuple[str, ...], **asked: Any
) -> None:
    """Forecast a fight: who wins, who falls, and what it costs. Nobody is changed.

    A side is names, groups and creatures from the bestiary, with commas between them. NAME*N is
    that many of one. With no sides, it is the fight that is under way, from the present turn.
    Ctrl-C stops a long run, and gives the answer so far.
    """
    if len(sides) > 2:
        raise click.UsageError("Give two sides, with commas between each one's names: Ada,Bo @foes")
    campaign, early = open_campaign(), list[Forecast]()
    asked["variant"] = None if variant is None else campaign.load_game(variant)
    asked["compare"] = [[each] for each in compare] or None
    try:
        with progress_bar("Forecasting", 1) as update:

            def so_far(forecast: Forecast) -> None:
                early[:] = [forecast]
                update(description=words.so_far(forecast))

            asked["progress"] = lambda share: update(completed=share)
            result = campaign.forecast(*sides, so_far=so_far, **asked)
    except KeyboardInterrupt:
        if early:
            early[0].warnings.append("It was stopped, so this is only the answer so far.")
            emit(early[0], lambda: forecast_lines(early[0]))
        raise
    wrote = [f"Wrote {file}." for file in (asked["out"], asked["plot"]) if file]
    emit(result, lambda: paragraphs(forecast_lines(result), wrap_all(wrote)))
