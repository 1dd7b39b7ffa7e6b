"""Decorators for the arguments that several commands take, and readers for their words."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from statwright.cli import suggestions
from statwright.cli.command import FILE
from statwright.errors import InputError

if TYPE_CHECKING:
    from statwright.service.parameters import Who


def read_pairs(words: Iterable[str], listed_by: str = "") -> dict[str, str]:
    """`key=value` words as a mapping. The values stay text, for the game to read.

    `listed_by` is a command that lists the keys, for someone who has left one out.
    """
    pairs: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (equals and key.strip()):
            keys = f" '{listed_by}' lists the keys." if listed_by else ""
            quotes = "Put quotes around anything with a space in it."
            raise click.UsageError(f"Expected key=value, not '{word}'.{keys} {quotes}")
        if key.strip() in pairs:
            raise InputError(f"'{key}' is given twice.")
        pairs[key.strip()] = value
    return pairs


def read_who(words: Sequence[str], everyone: bool) -> "tuple[Who, Sequence[str]]":
    """The characters meant, and the words that follow. `--all` goes in place of the first word."""
    from statwright.service.parameters import ALL

    if everyone:
        return ALL, words
    if not words:
        raise click.UsageError("Name a character, several (Ada,Bo or @group), or give --all.")
    return words[0], words[1:]


# Kinds of argument. Each takes what `click.argument` takes.
character = partial(click.argument, metavar="NAME", shell_complete=suggestions.characters)
# Each word is a name, several with commas, or a group.
characters = partial(click.argument, nargs=-1, shell_complete=suggestions.names_and_groups)
# Passes `words: tuple[str, ...]`: whatever is left of the line.
words = partial(click.argument, "words", nargs=-1)

# Passes `ruleset: str`, for `Campaign.load_game`.
ruleset = click.argument("ruleset", shell_complete=suggestions.games)
file = click.argument("file", type=FILE)
name = character("name")
who = characters("who", metavar="NAME", nargs=1)
names = characters("names", metavar="NAME...", required=True)
# Passes `values: dict[str, str]`.
values = click.argument(
    "values",
    nargs=-1,
    metavar="[KEY=VALUE]...",
    callback=lambda _context, _argument, words: read_pairs(words),
    shell_complete=suggestions.inputs,
)
