"""Commands for what a character has beyond the game's values: `add`, `drop` and `track`."""

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.argument import read_pairs
from statwright.cli.command import command, open_service
from statwright.cli.render.reference import emit_choices
from statwright.cli.render.reports import emit_outcome
from statwright.service.play.belongings import Belongings


@command(
    "statwright add Ada gear Torch quantity=3",
    'statwright add Ada gear "Lucky belt" effect.KEY=2',
    'statwright add Ada gear "Lucky belt" active=false',
)
@argument.who
@argument.words(metavar="[LIST ENTRY [KEY=VALUE]...]", shell_complete=suggestions.list_entries)
@click.option("--from", "item", metavar="ITEM", help="The item in the catalogue that it is.")
@option.flag("--link", help="Make one that was typed the item of its name.")
@option.flag("--own", help="It is not the catalogue's item of that name.")
def add_command(who: str, words: tuple[str, ...], item: str | None, link: bool, own: bool) -> None:
    """Add a skill, power or item, paying any cost. Adding it again changes the keys given.

    A name from the game's catalogue brings its fields, effects and actions. effect.KEY=N gives it
    an effect, and active=false switches that off. With no LIST, this shows the game's lists.
    """
    if not words:
        return emit_choices(who, "lists")
    if len(words) == 1:
        raise click.UsageError("Give a list and then the entry's name, as in 'gear Rope'.")
    fields = read_pairs(words[2:], "add NAME")
    if bool(item) + link + own > 1:
        raise click.UsageError("Give only one of --from, --link and --own.")
    item = words[1] if link else "" if own else item
    return emit_outcome(open_service(Belongings).add(who, words[0], words[1], fields, item=item))


@command("statwright drop Ada Torch")
@argument.who
@argument.words(required=True, metavar="ENTRY", shell_complete=suggestions.entries)
def drop_command(who: str, words: tuple[str, ...]) -> None:
    """Drop a skill, power or item. What it cost is refunded."""
    emit_outcome(open_service(Belongings).drop(who, " ".join(words)))


@command(
    "statwright track Ada arrows max=20",
    "statwright track Ada arrows lose=1d4",
    "statwright track Ada gold value=15",
)
@argument.who
@argument.words(
    required=True,
    metavar="KEY [value=N] [max=N] [lose=N] [gain=N] [refill=ACTION]",
    shell_complete=suggestions.trackers,
)
@option.flag("--remove", help="Stop tracking it.")
@option.seed
def track_command(who: str, words: tuple[str, ...], remove: bool, seed: int | None) -> None:
    """Keep a number that the game lacks; with a max, a pool.

    It shows on the sheet, and works in rolls and effects. refill=rest has a rest refill it.
    """
    key, values = words[0], read_pairs(words[1:])
    if bool(values) == remove:
        raise click.UsageError("Give value=, max=, lose= or gain=, or else --remove.")
    campaign = open_service(Belongings)
    emit_outcome(campaign.untrack(who, key) if remove else campaign.track(who, key, values, seed))
