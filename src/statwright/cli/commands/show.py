"""Commands that look at characters: `list`, `show` and `explain`."""

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.command import command, open_campaign, open_service, wants_json
from statwright.cli.output import emit
from statwright.cli.render.panels import status_text
from statwright.cli.render.sheet import sheet_lines
from statwright.cli.render.text import bold, dim, table, wrap
from statwright.service.roster.bestiary import Bestiary
from statwright.service.roster.characters import Characters, RosterRow
from statwright.service.transaction import Saved

# A longer roster is listed without working out any sheet.
_MOST_DETAILED = 200
_BRIEF = ("id", "name", "ruleset", "groups")


@command("statwright list", "statwright list @mooks")
@click.argument(
    "search", default="", metavar="[TEXT|@GROUP]", shell_complete=suggestions.names_and_groups
)
@option.flag("--details", help="Add pools and conditions to a long list or to JSON.")
def list_command(search: str, details: bool) -> None:
    """List the characters: all of them, a group, or those with TEXT in their name."""
    campaign = open_service(Characters)
    text, group = ("", search[1:]) if search[:1] == "@" and search[1:] else (search, None)
    rows = campaign.roster(text, group, details=details).rows
    if not (details or wants_json()) and len(rows) <= _MOST_DETAILED:
        rows = campaign.roster(text, group).rows
    nobody = (
        f"Nobody's name has '{search}' in it."
        if search
        else f"There is nobody in {campaign.path} yet. Try 'statwright new --help'."
    )
    data = rows if details else [{key: getattr(row, key) for key in _BRIEF} for row in rows]
    emit(data, lambda: _roster_lines(rows) if rows else [nobody])


def _roster_lines(rows: list[RosterRow]) -> list[str]:
    cells = [
        [
            bold(row.name),
            row.ruleset,
            " ".join(f"@{group}" for group in row.groups),
            status_text(row.pools, row.conditions) or dim(row.subtitle),
        ]
        for row in rows
    ]
    return table(cells)


@command("statwright show Ada")
@argument.name
@option.flag("--bestiary", help="Show a creature from the bestiary.")
def show_command(name: str, bestiary: bool) -> None:
    """Show a character's sheet."""
    campaign = open_service(Bestiary)
    emit_sheet(campaign.creature(name) if bestiary else campaign.lookup(name))


def emit_sheet(saved: Saved) -> None:
    emit(saved, lambda: sheet_lines(saved.character.sheet()))


@command("statwright explain Ada VALUE", "statwright explain Ada Rope --full")
@argument.character("who")
@argument.words(required=True, metavar="VALUE", shell_complete=suggestions.values)
@option.flag("--full", help="Every formula as the ruleset has it, and every value.")
def explain_command(who: str, words: tuple[str, ...], full: bool) -> None:
    """Show how a number came about, in the game's own words, with its effects and triggers.

    VALUE is a key or a label on the sheet, a tracker, an entry of a list, or the row and column
    of a table. For an action or a check, it gives the triggers and the rulings.
    """
    explanation = open_campaign().explain(who, " ".join(words))
    emit(
        explanation, lambda: _explanation_lines(explanation.in_full() if full else str(explanation))
    )


def _explanation_lines(explanation: str) -> list[str]:
    title, *rest = explanation.split("\n")
    lines = wrap(bold(title))
    for line in rest:
        lines += (
            wrap(line[2:], first="  ", rest="    ") if line[:2] == "  " else wrap(line, rest="  ")
        )
    return lines
