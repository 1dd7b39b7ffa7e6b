"""Commands that manage characters: `new`, `edit`, `rename`, `copy` and `remove`."""

from collections.abc import Sequence
from typing import Any

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.command import command, open_service
from statwright.cli.commands.show import emit_sheet
from statwright.cli.output import emit
from statwright.cli.render.reports import emit_outcome, report_lines
from statwright.cli.render.text import wrap
from statwright.phrases import abbreviate_names
from statwright.service.games.settings import merge_options
from statwright.service.outcome import Outcome
from statwright.service.roster.bestiary import Bestiary
from statwright.service.roster.characters import Characters


@command(
    "statwright new GAME Ada ATTRIBUTE=13",
    "statwright new house.toml Bo --method entered --option OPTION",
)
@argument.ruleset
@click.argument("name")
@argument.values
@option.method
@option.add_rules
@option.seed
def new_command(ruleset: str, **how: Any) -> None:
    """Create a character, save it and show its sheet.

    RULESET is a game from 'rules list', or a ruleset file. 'rules show RULESET' lists its keys,
    methods and options. Whatever is left out takes the campaign's setting or the game's default.
    With --method entered, a number that the rules work out can be given as it is printed.
    """
    campaign = open_service(Characters)
    made = campaign.new(campaign.load_game(ruleset), **how)
    emit_sheet(campaign.lookup(made.name))


@command('statwright edit Ada KEY=14 notes="Owes the guild"')
@argument.name
@argument.values
@option.method
@option.add_rules
@option.drop_rules
@option.ruleset(
    "--ruleset", metavar="R", help="Move to a variant of the game, such as a file of house rules."
)
def edit_command(
    name: str, ruleset: str | None, options: Sequence[str], dropped: Sequence[str], **how: Any
) -> None:
    """Correct what was entered.

    Gains, wounds and banked points stay, and the build is checked again under its method. A number
    that the rules work out can be given as printed, and KEY= hands it back to the rules.
    """
    if not any([ruleset, options, dropped, *how.values()]):
        raise click.UsageError("Say what to change: key=value, --method, --option or --ruleset.")
    campaign = open_service(Characters)
    game = campaign.load_game(ruleset) if ruleset else None
    chosen, revision = None, None
    if options or dropped:
        saved = campaign.lookup(name)
        current, revision = saved.character.record.options, saved.revision
        chosen = merge_options(game or saved.character.game, current, options, dropped)
    emit_outcome(campaign.edit(name, options=chosen, ruleset=game, revision=revision, **how))


@command('statwright rename Ada "Ada the Bold"')
@argument.name
@click.argument("new")
def rename_command(name: str, new: str) -> None:
    """Rename a character, who keeps their history, groups and place in the fight."""
    emit_outcome(open_service(Characters).rename(name, new))


count_option = option.integer("--count", help="Make this many, with numbered names.")
group_option = click.option(
    "--group", metavar="G", help="Put the copies in a group.", shell_complete=suggestions.groups
)


@command(
    "statwright copy Ada Bo",
    "statwright copy Mook --count 6 --group mooks",
    "statwright copy Mook --bestiary",
)
@argument.name
@click.argument("new", required=False)
@count_option
@group_option
@option.flag("--wounded", help="Copy wounds too.")
@option.flag("--bestiary", help="Keep the copy in the bestiary.")
@option.flag("--replace", help="Replace the bestiary's creature of that name.")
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


@command("statwright remove Bo", "statwright remove @mooks")
@argument.names
@option.flag("--bestiary", help="Remove creatures from the bestiary.")
def remove_command(names: tuple[str, ...], bestiary: bool) -> None:
    """Remove characters from the campaign, their groups and the fight. This can be undone."""
    campaign = open_service(Bestiary)
    outcome = campaign.remove_creatures(names) if bestiary else campaign.remove(names)
    emit(outcome, lambda: [*report_lines(outcome.reports), "'undo' brings them back."])
