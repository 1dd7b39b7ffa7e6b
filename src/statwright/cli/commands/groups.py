"""Commands that organize a campaign: `group` and `settings`."""

from collections.abc import Sequence
from typing import Any

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.reports import lines_by_name
from statwright.cli.render.text import bold, table, wrap
from statwright.service.games.settings import Settings, merge_options
from statwright.service.roster.groups import Members


@command(
    "statwright group heroes Ada Bo",
    "statwright group heroes Bo --remove",
    "statwright do @heroes end_round",
)
@click.argument("group", required=False, shell_complete=suggestions.groups)
@argument.characters("names", metavar="[NAME]...")
@option.flag("--remove", help="Take them out; with no names, disband the group.")
def group_command(group: str | None, names: tuple[str, ...], remove: bool) -> None:
    """Put characters in a group, so that @GROUP stands for all of them.

    With no names this shows who is in it, and with no GROUP it shows every group.
    """
    campaign = open_campaign()
    if group is not None:
        members = (campaign.ungroup if remove else campaign.group)(group, names or None)
        emit(members, lambda: _group_lines([members]))
    elif remove:
        raise click.UsageError("Name the group.")
    else:
        groups = campaign.groups()
        emit(groups, lambda: _group_lines(groups) or ["There are no groups yet."])


def _group_lines(groups: list[Members]) -> list[str]:
    return lines_by_name((f"@{g.name}", [", ".join(g.members) or "Disbanded."]) for g in groups)


@command("statwright settings GAME KEY=20 --method METHOD --option OPTION")
@argument.ruleset
@argument.values
@option.method
@option.add_rules
@option.drop_rules
@option.flag("--reset", help="First forget all of this game's settings.")
def settings_command(
    ruleset: str, options: Sequence[str], dropped: Sequence[str], **how: Any
) -> None:
    """Show or change this campaign's defaults for new characters in a game.

    KEY= with nothing after it forgets that key. Existing characters stay as they are.
    """
    campaign = open_campaign()
    game = campaign.load_game(ruleset)
    settings: Settings = campaign.settings(game)
    if any([options, dropped, *how.values()]):
        chosen = merge_options(game, () if how["reset"] else settings.options, options, dropped)
        settings = campaign.configure(game, options=chosen, **how)
    emit(settings, lambda: _settings_lines(game.name, settings))


def _settings_lines(game: str, settings: Settings) -> list[str]:
    chosen = [("--method", settings.method), *(("--option", each) for each in settings.options)]
    rows = [[k, bold(str(v))] for k, v in [*chosen, *settings.values.items()] if v is not None]
    if not rows:
        return wrap(f"New characters in {game} take the game's own defaults.")
    return wrap(f"New characters in {game} start with:") + table(rows, indent="  ")
