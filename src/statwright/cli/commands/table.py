"""Commands that set by hand what the rules count: `table` and `recharge`."""

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.argument import read_who
from statwright.cli.command import command, open_service
from statwright.cli.output import emit
from statwright.cli.render.reports import emit_outcome
from statwright.cli.render.text import bold, dim, table
from statwright.service.play.table import TableValues
from statwright.views.tallies import TableValue


@command(
    "statwright table",
    "statwright table fear=3",
    "statwright table morale --gain -1 --side 2",
)
@click.argument("setting", required=False, metavar="[KEY[=VALUE]]")
@option.integer("--gain", help="Add this much. It may be negative.")
@option.integer("--side", help="The side whose value it is: 1 or 2.")
@option.ruleset("--game", help="The game whose value it is, if two have one of that name.")
def table_command(
    setting: str | None, gain: int | None, side: int | None, game: str | None
) -> None:
    """Show or set the values that a game keeps for the table, the fight and each side."""
    campaign = open_service(TableValues)
    if setting is not None:
        name, equals, value = setting.partition("=")
        values = campaign.set_table_value(name, value if equals else None, gain, side, game)
    elif (gain, side, game) == (None, None, None):
        values = campaign.table_values()
    else:
        raise click.UsageError("Name the value to change.")
    nothing = "Nobody here plays a game that keeps values for the table, or for this fight."
    emit(values, lambda: table(map(_row, values), align="<>") if values else [nothing])


def _row(each: TableValue) -> list[str]:
    notes = ["Hidden."] * each.hidden + ["Worked out."] * each.worked_out
    return [each.title, bold(each.text), dim(each.key), " ".join([*notes, each.about]).strip()]


@command("statwright recharge Ada", 'statwright recharge Ada "Second wind" --left 1')
@argument.words(metavar="NAME [MOVE]", shell_complete=suggestions.charges)
@option.everyone
@option.integer("--left", help="Leave this many, and not all.")
def recharge_command(words: tuple[str, ...], everyone: bool, left: int | None) -> None:
    """Give back the charges of a move or a trigger. With no MOVE, give back all of them."""
    who, rest = read_who(words, everyone)
    emit_outcome(open_service(TableValues).recharge(who, " ".join(rest) or None, left))
