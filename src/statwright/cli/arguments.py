"""Arguments and options that several commands take. Each is a decorator."""

from collections.abc import Iterable

import click

from statwright.cli import suggestions
from statwright.errors import InputError


def read_pairs(words: Iterable[str]) -> dict[str, str]:
    """`key=value` words as a mapping. The values stay text, for the game to read."""
    pairs: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (equals and key.strip()):
            raise click.UsageError(
                f"Expected key=value, not '{word}'. Put quotes around anything with a space in it."
            )
        if key.strip() in pairs:
            raise InputError(f"'{key}' is given twice.")
        pairs[key.strip()] = value
    return pairs


# Passes `ruleset: str`, for `Campaign.load_game`.
ruleset_argument = click.argument("ruleset", shell_complete=suggestions.games)
# Passes `name: str`.
name_argument = click.argument("name", shell_complete=suggestions.characters)
# Passes `values: dict[str, str]`.
values_argument = click.argument(
    "values",
    nargs=-1,
    metavar="[KEY=VALUE]...",
    callback=lambda _context, _argument, words: read_pairs(words),
    shell_complete=suggestions.inputs,
)
# Passes `method: str | None`.
method_option = click.option(
    "--method",
    metavar="M",
    help="The way of creating a character, if not the usual one.",
    shell_complete=suggestions.methods,
)
# Passes `options: tuple[str, ...]`.
options_option = click.option(
    "--option",
    "options",
    metavar="O",
    multiple=True,
    help="One of the game's optional rules. May be repeated.",
    shell_complete=suggestions.options,
)
# Passes `seed: int | None`.
seed_option = click.option("--seed", type=int, metavar="N", help="Make the dice repeatable.")
