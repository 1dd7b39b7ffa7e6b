"""Commands for what a character has beyond the game's values: `add`, `drop` and `track`."""

import click

from statwright.cli import suggestions
from statwright.cli.arguments import read_pairs, seed_option, who_argument
from statwright.cli.command import command, open_campaign
from statwright.cli.render.reference import emit_choices
from statwright.cli.render.reports import emit_outcome


@command(
    "add",
    example="statwright add Ada gear Torch quantity=3\n"
    'statwright add Ada gear "Lucky belt" effect.KEY=2\n'
    'statwright add Ada gear "Lucky belt" active=false',
)
@who_argument
@click.argument(
    "words", nargs=-1, metavar="[LIST ENTRY [KEY=VALUE]...]", shell_complete=suggestions.additions
)
def add_command(who: str, words: tuple[str, ...]) -> None:
    """Add a skill, power or item, paying any cost. Adding it again changes the keys given.

    effect.KEY=N gives it an effect, and active=false switches that off. With no LIST, this shows
    the game's lists and their keys.
    """
    if not words:
        return emit_choices(who, "lists")
    if len(words) == 1:
        raise click.UsageError("Give a list and then the entry's name, as in 'gear Rope'.")
    fields = read_pairs(words[2:], "add NAME")
    return emit_outcome(open_campaign().add(who, words[0], words[1], fields))


@command("drop", example="statwright drop Ada Torch")
@who_argument
@click.argument(
    "words", nargs=-1, required=True, metavar="ENTRY", shell_complete=suggestions.entries
)
def drop_command(who: str, words: tuple[str, ...]) -> None:
    """Drop a skill, power or item. What it cost is refunded."""
    emit_outcome(open_campaign().drop(who, " ".join(words)))


@command(
    "track",
    example="statwright track Ada arrows max=20\n"
    "statwright track Ada arrows lose=1d4\n"
    "statwright track Ada gold value=15",
)
@who_argument
@click.argument(
    "words",
    nargs=-1,
    required=True,
    metavar="KEY [value=N] [max=N] [lose=N] [gain=N]",
    shell_complete=suggestions.trackers,
)
@click.option("--remove", is_flag=True, help="Stop tracking it.")
@seed_option
def track_command(who: str, words: tuple[str, ...], remove: bool, seed: int | None) -> None:
    """Keep a number that the game lacks; with a max, a pool.

    It shows on the sheet, and works in rolls and effects.
    """
    key, values = words[0], read_pairs(words[1:])
    if bool(values) == remove:
        raise click.UsageError("Give value=, max=, lose= or gain=, or else --remove.")
    campaign = open_campaign()
    emit_outcome(campaign.untrack(who, key) if remove else campaign.track(who, key, values, seed))
