"""Decorators for each kind of option, and for the options that several commands take."""

from collections.abc import Iterable
from functools import partial

import click

from statwright.cli import suggestions
from statwright.cli.command import FILE

# Kinds of option. Each takes what `click.option` takes.
flag = partial(click.option, is_flag=True)
integer = partial(click.option, type=int, metavar="N")
file = partial(click.option, type=FILE, metavar="FILE")
character = partial(click.option, metavar="NAME", shell_complete=suggestions.characters)
characters = partial(character, shell_complete=suggestions.names_and_groups)
ruleset = partial(click.option, metavar="RULESET", shell_complete=suggestions.games)
_optional_rules = partial(
    click.option, metavar="O", multiple=True, shell_complete=suggestions.options
)

method = click.option(
    "--method",
    metavar="M",
    help="The way of creating a character, if not the usual one.",
    shell_complete=suggestions.methods,
)
add_rules = _optional_rules(
    "--option", "options", help="One of the game's optional rules. May be repeated."
)
drop_rules = _optional_rules(
    "--no-option", "dropped", help="Stop using an optional rule. May be repeated."
)
speaker = character("--as", "speaker", help="Let the dice or amounts use this character's values.")
tables = ruleset("--ruleset", help="Let the dice roll on this game's tables, with no character.")
# For `read_who`.
everyone = flag("--all", "everyone", help="Everyone, in place of a name.")
out = file("--out", required=True, help="The file to write.")
plot = file("--plot", help="Write a PNG or SVG.")
force = flag("--force", help="Replace a file that already exists.")
seed = integer("--seed", help="Make the dice repeatable.")


def refuse_both(speaker: str | None, game: str | None) -> None:
    if speaker is not None and game is not None:
        raise click.UsageError("A character brings their own game's tables. Leave out --ruleset.")


def one_of(choices: Iterable[str]) -> "click.Choice[str]":
    """A parameter's type, in which letter case does not count."""
    return click.Choice(choices, case_sensitive=False)
