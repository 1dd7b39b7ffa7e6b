"""Commands that change characters in play: `do` and `effect`."""

import click

from statwright.cli import suggestions
from statwright.cli.arguments import all_option, as_option, read_pairs, read_who, seed_option
from statwright.cli.command import command, open_campaign
from statwright.cli.render.reference import emit_choices
from statwright.cli.render.reports import emit_outcome


@command(
    "do",
    example="statwright do Ada\n"
    "statwright do Ada,Bo ACTION amount=2d6\n"
    "statwright do @mooks ACTION amount=VALUE --as Ada\n"
    "statwright do --all end_round",
)
@click.argument(
    "words", nargs=-1, metavar="NAME [ACTION [KEY=VALUE]...]", shell_complete=suggestions.actions
)
@all_option
@as_option
@seed_option
def do_command(
    words: tuple[str, ...], everyone: bool, speaker: str | None, seed: int | None
) -> None:
    """Take one of the game's actions, and show what changed. With no ACTION, list them.

    NAME may be several (Ada,Bo or @group), as one step. An amount may be dice, which are rolled
    once for all. A list is typed with commas.
    """
    who, rest = read_who(words, everyone)
    if not rest:
        return emit_choices(who, "actions")
    params = read_pairs(rest[1:], "do NAME")
    return emit_outcome(open_campaign().do(who, rest[0], params, speaker, seed))


@command(
    "effect",
    example="statwright effect Ada Blessing KEY=2 --rounds 3\n"
    "statwright effect Ada Blessing --remove",
)
@click.argument(
    "words", nargs=-1, metavar="NAME LABEL [KEY=VALUE]...", shell_complete=suggestions.effects
)
@all_option
@click.option("--rounds", type=int, metavar="N", help="End it after this many rounds.")
@click.option("--lasting", is_flag=True, help="It is semi-permanent, as from something worn.")
@click.option("--remove", is_flag=True, help="End it now.")
def effect_command(
    words: tuple[str, ...], everyone: bool, rounds: int | None, lasting: bool, remove: bool
) -> None:
    """Put an effect on characters, or end it.

    Each VALUE is a number or a formula to add to that KEY. The same LABEL again replaces the
    effect. Without --rounds it stays until it is removed.
    """
    who, rest = read_who(words, everyone)
    if not rest or "=" in rest[0]:
        raise click.UsageError("Give the effect a label before its changes, such as Blessing.")
    label, changes, campaign = rest[0], read_pairs(rest[1:]), open_campaign()
    if not remove:
        emit_outcome(campaign.effect(who, label, changes, rounds, lasting))
    elif changes or rounds is not None or lasting:
        raise click.UsageError("--remove takes only a name and a label.")
    else:
        emit_outcome(campaign.remove_effect(who, label))
