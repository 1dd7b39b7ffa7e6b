"""Commands that read rulesets: `rules list`, `rules show` and `rules test`."""

import click

from statwright.authoring.examples import ExampleResult, run_examples
from statwright.cli import argument, option
from statwright.cli.command import command, open_service
from statwright.cli.output import emit
from statwright.cli.render.reference import SECTIONS, overview_lines
from statwright.cli.render.text import bold, green, red, table, wrap, wrap_all
from statwright.phrases import plural
from statwright.service.games.rulesets import Games


@command("statwright rules list")
def list_command() -> None:
    """List the games that this campaign can play: the bundled ones, and any that it stores."""
    games = open_service(Games).games()
    rows = []
    for game in games:
        origin = "" if game.bundled else "Stored in this campaign."
        played = f"{plural(game.characters, 'character')} here." if game.characters else ""
        about = " ".join(filter(None, [game.about, origin, played]))
        rows.append([bold(game.id), f"{game.name}\n{about}".strip()])
    emit(games, lambda: table(rows))


@command("statwright rules show GAME", "statwright rules show house.toml rulings")
@argument.ruleset
@click.argument("section", required=False, metavar="[SECTION]", type=option.one_of(list(SECTIONS)))
@option.add_rules
def show_command(ruleset: str, section: str | None, options: tuple[str, ...]) -> None:
    """Show a game's rules, under any options given.

    SECTION is one of methods, options, stats, inputs, values, conditions, actions, checks,
    calculators, lists, effects, triggers, charges, parts, shared, tables and rulings.
    """
    overview = open_service(Games).load_game(ruleset).overview(options)
    data = getattr(overview, section) if section else overview
    emit(data, lambda: overview_lines(overview, section))


@command("statwright rules test examples.toml")
@argument.file
def test_command(file: str) -> None:
    """Run worked examples, and exit 1 if any fails.

    FILE is an examples file, a ruleset file that has one beside it, or a bundled game's id.
    """
    verdicts = run_examples(file, open_service(Games).load_game)
    failed = [verdict for verdict in verdicts if verdict.failures]
    passed = len(verdicts) - len(failed)
    summary = {"passed": passed, "failed": len(failed), "examples": verdicts}
    total = f"{passed:,} of {plural(len(verdicts), 'example')} passed."
    emit(summary, lambda: [*_failure_lines(failed), (red if failed else green)(total)])
    if failed:
        raise click.ClickException(f"{plural(len(failed), 'example')} failed in {file}.")


def _failure_lines(failed: list[ExampleResult]) -> list[str]:
    lines = []
    for verdict in failed:
        lines += wrap(f"{red('Failed')}: {bold(verdict.name)}", rest="  ")
        lines += wrap_all(verdict.failures, first="  ", rest="    ")
    return lines
