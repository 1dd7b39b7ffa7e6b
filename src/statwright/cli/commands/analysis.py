"""`generate`, `optimize`, `convert` and `balance`."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from statwright.analysis import limits
from statwright.cli import argument, option, suggestions
from statwright.cli.argument import read_pairs
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit, progress_bar
from statwright.cli.render.builds import converted_lines, generated_lines, optimum_lines
from statwright.language.values import plain

_require_option = click.option(
    "--require", metavar="FORMULA", multiple=True, help="What must be true. May be repeated."
)


@command(
    "statwright generate RULESET --count 5 --name Guard",
    "statwright generate RULESET --count 1000000 --seed 1 --out study.csv",
)
@argument.ruleset
@argument.values
@option.integer("--count", default=1, help="How many. The default is 1.")
@_require_option
@option.method
@option.add_rules
@option.seed
@click.option("--name", metavar="NAME", help="They are called NAME 1, NAME 2 and so on.")
@click.option("--group", metavar="GROUP", help="The group that they join, if not NAME.")
@option.file("--out", help="Write a roster, and save nobody.")
@option.force
def generate_command(
    ruleset: str, count: int, group: str | None, out: str | None, force: bool, **how: Any
) -> None:
    """Make many legal characters. Values that you give are the same for all of them."""
    if out is not None and group:
        raise click.UsageError("A group is part of the campaign, so it cannot go with --out.")
    campaign = open_campaign()
    game = campaign.load_game(ruleset)
    if out is None:
        made = campaign.generate(game, count, group=group, **how)
    else:
        with progress_bar("Generating", count) as update:
            how["progress"] = lambda done: update(advance=done)
            made = campaign.generate_file(out, game, count, force=force, **how)
    emit(made, lambda: generated_lines(made))


@command(
    'statwright optimize RULESET "VALUE + 5*OTHER" --require "THIRD >= 12"',
    'statwright optimize RULESET "chance(CHECK, difficulty=20)" --save Ada',
)
@argument.ruleset
@click.argument("goal")
@argument.values
@_require_option
@option.method
@option.add_rules
@option.integer("--top", default=limits.DEFAULT_BUILDS, help="How many builds to show.")
@click.option("--save", metavar="NAME", help="Save the best build as a character.")
@option.integer("--pick", help="Save build N instead of the best.")
@click.option("--effort", type=float, default=1, metavar="X", help="Multiply the work limit.")
def optimize_command(ruleset: str, pick: int | None, **how: Any) -> None:
    """Find the legal point buy that makes a formula greatest. Negate it for the least."""
    if pick is not None and how["save"] is None:
        raise click.UsageError("--pick says which build to save, so it needs --save NAME.")
    campaign = open_campaign()
    game = campaign.load_game(ruleset)
    with progress_bar("Searching"):
        optimum = campaign.optimize(game, pick=1 if pick is None else pick, **how)
    emit(optimum, lambda: optimum_lines(optimum))


@command('statwright convert Ada RULESET --name "Ada the Second"')
@argument.name
@argument.ruleset
@argument.values
@option.add_rules
@click.option("--name", "new_name", metavar="NEW", help="What to call the new version.")
@option.flag("--dry-run", help="Show the result, and save nothing.")
def convert_command(name: str, ruleset: str, new_name: str | None, **how: Any) -> None:
    """Save an approximate version of a character in another game, beside the original."""
    campaign = open_campaign()
    converted = campaign.convert(name, campaign.load_game(ruleset), name=new_name, **how)
    emit(converted, lambda: converted_lines(converted, how["dry_run"]))


@command(
    "statwright balance RULESET", "statwright balance RULESET house-rules.toml --out changes.html"
)
@argument.ruleset
@argument.words(metavar="[VARIANT] [KEY=VALUE]...", shell_complete=suggestions.games)
@option.add_rules
@option.file("--out", help="Where the report goes, if not RULESET-balance.html.")
@option.force
@option.integer(
    "--sample",
    default=limits.DEFAULT_SAMPLE,
    help="How many characters to draw for figures that cannot be exact.",
)
@option.integer(
    "--fights", default=limits.DEFAULT_DUELS, help="How often to play each duel. 0 skips them."
)
@option.character("--on", help="Who fights the duels, if not a typical character.")
@option.seed
def balance_command(
    ruleset: str, words: Sequence[str], out: str | None, seed: int | None, **how: Any
) -> None:
    """Write a designer's report on a game as a web page, and sum it up here.

    With a second ruleset, such as a house rule, show what that changes.
    """
    from statwright.cli.render.balance import balance_lines

    names = [ruleset, *(word for word in words[:1] if "=" not in word)]
    values = read_pairs(words[len(names) - 1 :])
    campaign = open_campaign()
    games = [campaign.load_game(each) for each in names]
    variant = games[1] if games[1:] else None
    if out is None:
        out = _unused_report_name("-".join(each.id for each in games))
    with progress_bar("Studying"):
        report = campaign.balance(games[0], variant, values, seed=seed or 0, out=out, **how)
    emit(plain(report) | {"file": out}, lambda: balance_lines(report, out))


def _unused_report_name(stem: str) -> str:
    """A designer runs this again and again, and an earlier report is never replaced unasked."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (f"{stem}-balance{ending}.html" for ending in endings)
    return next(name for name in names if not Path(name).exists())
