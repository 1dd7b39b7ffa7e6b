"""Commands that make and unmake characters: `new`, `edit`, `rename`, `copy` and `remove`."""

import click

from statwright.cli import suggestions
from statwright.cli.arguments import (
    merge_options,
    method_option,
    name_argument,
    no_option_option,
    options_option,
    ruleset_argument,
    seed_option,
    values_argument,
)
from statwright.cli.command import command, open_service
from statwright.cli.commands.show import emit_sheet
from statwright.cli.output import emit
from statwright.cli.render.reports import abbreviate_names, emit_outcome, report_lines
from statwright.cli.render.text import wrap
from statwright.service.outcome import Outcome
from statwright.service.roster.bestiary import Bestiary
from statwright.service.roster.characters import Characters


@command(
    "new",
    example="statwright new GAME Ada ATTRIBUTE=13\n"
    "statwright new house.toml Bo --method entered --option OPTION",
)
@ruleset_argument
@click.argument("name")
@values_argument
@method_option
@options_option
@seed_option
def new_command(
    ruleset: str,
    name: str,
    values: dict[str, str],
    method: str | None,
    options: tuple[str, ...],
    seed: int | None,
) -> None:
    """Create a character, save it and show its sheet.

    RULESET is a game from 'rules list', or a ruleset file. 'rules show RULESET' lists its keys,
    methods and options. Whatever is left out takes the campaign's setting or the game's default.
    With --method entered, a number that the rules work out can be given as it is printed.
    """
    campaign = open_service(Characters)
    made = campaign.new(campaign.load_game(ruleset), name, values, method, options, seed)
    emit_sheet(campaign.lookup(made.name))


@command("edit", example='statwright edit Ada KEY=14 notes="Owes the guild"')
@name_argument
@values_argument
@method_option
@options_option
@no_option_option
@click.option(
    "--ruleset",
    metavar="R",
    help="Move to a variant of the game, such as a file of house rules.",
    shell_complete=suggestions.games,
)
def edit_command(
    name: str,
    values: dict[str, str],
    method: str | None,
    options: tuple[str, ...],
    dropped: tuple[str, ...],
    ruleset: str | None,
) -> None:
    """Correct what was entered.

    Gains, wounds and banked points stay, and the build is checked again under its method. A number
    that the rules work out can be given as printed, and KEY= hands it back to the rules.
    """
    if not (values or method or options or dropped or ruleset):
        raise click.UsageError("Say what to change: key=value, --method, --option or --ruleset.")
    campaign = open_service(Characters)
    game = campaign.load_game(ruleset) if ruleset else None
    chosen, revision = None, None
    if options or dropped:
        saved = campaign.lookup(name)
        current, revision = saved.character.record.options, saved.revision
        chosen = merge_options(game or saved.character.game, current, options, dropped)
    emit_outcome(campaign.edit(name, values, method, chosen, game, revision))


@command("rename", example='statwright rename Ada "Ada the Bold"')
@name_argument
@click.argument("new")
def rename_command(name: str, new: str) -> None:
    """Rename a character, who keeps their history, groups and place in the fight."""
    emit_outcome(open_service(Characters).rename(name, new))


count_option = click.option(
    "--count", type=int, metavar="N", help="Make this many, with numbered names."
)
group_option = click.option(
    "--group", metavar="G", help="Put the copies in a group.", shell_complete=suggestions.groups
)


@command(
    "copy",
    example="statwright copy Ada Bo\nstatwright copy Mook --count 6 --group mooks\n"
    "statwright copy Mook --bestiary",
)
@name_argument
@click.argument("new", required=False)
@count_option
@group_option
@click.option("--wounded", is_flag=True, help="Copy wounds too.")
@click.option("--bestiary", is_flag=True, help="Keep the copy in the bestiary.")
@click.option("--replace", is_flag=True, help="Replace the bestiary's creature of that name.")
def copy_command(
    name: str,
    new: str | None,
    count: int | None,
    group: str | None,
    wounded: bool,
    bestiary: bool,
    replace: bool,
) -> None:
    """Copy a character, unhurt. Without NEW, or with --count, the copies are numbered."""
    if bestiary and (count is not None or group or wounded):
        raise click.UsageError("The bestiary keeps one unhurt copy, in no group.")
    if replace and not bestiary:
        raise click.UsageError("--replace goes with --bestiary.")
    if bestiary:
        emit_outcome(open_service(Bestiary).keep_creature(name, new, replace=replace))
    else:
        emit_copies(open_service(Characters).copy(name, new, count, group, wounded=wounded), group)


def emit_copies(outcome: Outcome, group: str | None) -> None:
    names = abbreviate_names([report.name for report in outcome.reports])
    place = f" in @{group.removeprefix('@')}" if group else ""
    emit(outcome, lambda: wrap(" ".join([f"Made {names}{place}.", *outcome.reports[0].notices])))


@command("remove", example="statwright remove Bo\nstatwright remove @mooks")
@click.argument(
    "names", nargs=-1, required=True, metavar="NAME...", shell_complete=suggestions.names_and_groups
)
@click.option("--bestiary", is_flag=True, help="Remove creatures from the bestiary.")
def remove_command(names: tuple[str, ...], bestiary: bool) -> None:
    """Remove characters from the campaign, their groups and the fight. This can be undone."""
    campaign = open_service(Bestiary)
    outcome = campaign.remove_creatures(names) if bestiary else campaign.remove(names)
    emit(outcome, lambda: [*report_lines(outcome.reports), "'undo' brings them back."])
