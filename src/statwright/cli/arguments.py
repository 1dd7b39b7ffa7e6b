"""Arguments and options that several commands take. Each is a decorator."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from statwright.cli import suggestions
from statwright.errors import InputError

if TYPE_CHECKING:
    from statwright.facade.game import Game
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


def merge_options(
    game: "Game", current: Sequence[str], added: Sequence[str], dropped: Sequence[str]
) -> list[str]:
    """The options that are left after `--option` and `--no-option`."""
    from statwright.rules.model.inputs import find_key

    gone = [find_key(name, current) or game.ruleset.choose([name])[0] for name in dropped]
    return [option for option in [*current, *game.ruleset.choose(added)] if option not in gone]


# Passes `ruleset: str`, for `Campaign.load_game`.
ruleset_argument = click.argument("ruleset", shell_complete=suggestions.games)
# Passes `name: str`.
name_argument = click.argument("name", shell_complete=suggestions.characters)
# Passes `who: str`: one name, several with commas, or a group.
who_argument = click.argument("who", metavar="NAME", shell_complete=suggestions.names_and_groups)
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
# Passes `dropped: tuple[str, ...]`.
no_option_option = click.option(
    "--no-option",
    "dropped",
    metavar="O",
    multiple=True,
    help="Stop using an optional rule. May be repeated.",
    shell_complete=suggestions.options,
)
# Passes `speaker: str | None`.
as_option = click.option(
    "--as",
    "speaker",
    metavar="NAME",
    help="Let the dice or amounts use this character's values.",
    shell_complete=suggestions.characters,
)
# Passes `everyone: bool`, for `read_who`.
all_option = click.option("--all", "everyone", is_flag=True, help="Everyone, in place of a name.")
# Passes `force: bool`.
force_option = click.option("--force", is_flag=True, help="Replace a file that already exists.")
# Passes `seed: int | None`.
seed_option = click.option("--seed", type=int, metavar="N", help="Make the dice repeatable.")
