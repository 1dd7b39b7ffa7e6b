"""Commands for the creatures that are kept apart from the roster: `bestiary` and `spawn`."""

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.command import command, open_service, wants_json
from statwright.cli.commands.characters import count_option, emit_copies, group_option
from statwright.cli.output import emit
from statwright.cli.render.text import bold, dim, non_breaking, table, wrap
from statwright.service.roster.bestiary import USUAL_PAGE, Bestiary
from statwright.service.roster.characters import Roster


@command("statwright bestiary", "statwright bestiary red dragon --bundled")
@argument.words(metavar="[TEXT]")
@option.flag("--all", "everything", help=f"List more than the first {USUAL_PAGE}.")
@option.flag("--bundled", help="Also list those that come with the campaign's games.")
def bestiary_command(words: tuple[str, ...], everything: bool, bundled: bool) -> None:
    """List the creatures in the bestiary, or those with TEXT in their name.

    'import', 'copy', 'show', 'export' and 'remove' work on the bestiary when given --bestiary.
    """
    search, limit = " ".join(words), None if everything or wants_json() else USUAL_PAGE
    found = open_service(Bestiary).bestiary(search, limit, bundled=bundled)
    emit(found.rows, lambda: _bestiary_lines(found, search, bundled))


def _bestiary_lines(found: Roster, search: str, bundled: bool) -> list[str]:
    hint = "" if bundled else " To see those that come with a game, add --bundled."
    if not found.rows and search:
        return wrap(f"No creature's name has '{search}' in it.{hint}")
    if not found.rows:
        return wrap(
            f"The bestiary is empty. Fill it with 'import' or 'copy', and --bestiary.{hint}"
        )
    several_games = len({row.ruleset for row in found.rows}) > 1
    cells = [
        [
            bold(row.name),
            *[row.ruleset] * several_games,
            "".join(non_breaking(f"{pool.short} {pool.max}") for pool in row.pools[:1]),
            dim(row.subtitle),
        ]
        for row in found.rows
    ]
    more = found.total - len(found.rows)
    return table(cells) + [dim(f"and {more:,} more. Add a word, or --all.")] * (more > 0)


@command("statwright spawn Ogre", "statwright spawn Goblin --count 6 --group raid")
@click.argument("creature", shell_complete=suggestions.creatures)
@count_option
@group_option
@click.option("--name", metavar="NAME", help="Call the copies this instead.")
def spawn_command(creature: str, count: int | None, group: str | None, name: str | None) -> None:
    """Bring unhurt copies of a creature into play: your own, or one that its game has."""
    emit_copies(open_service(Bestiary).spawn(creature, count, group, name), group)
