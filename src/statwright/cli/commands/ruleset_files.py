"""The commands that write, check and share a ruleset."""

import json
import sys
from collections.abc import Iterator

import click

from statwright.authoring.lint import lint
from statwright.cli import argument, option
from statwright.cli.command import command, open_campaign, wants_json
from statwright.cli.output import emit, print_error, print_lines
from statwright.cli.render.reports import group_pairs, lines_by_name
from statwright.cli.render.text import dim, wrap, wrap_all
from statwright.documents.files import write_bytes
from statwright.errors import RefusedError
from statwright.facade.character import Game
from statwright.phrases import plural
from statwright.service.games.additions import Addition
from statwright.shell import quote


@command(
    "statwright rules new my-game.toml", "statwright rules new house.toml --extends my-game.toml"
)
@argument.file
@click.option(
    "--extends", metavar="RULESET", help="Start house rules for this game: an id or a file."
)
@option.force
def new_command(file: str, extends: str | None, force: bool) -> None:
    """Write a small game that works as it stands, with its examples beside it."""
    written = open_campaign().start_game(file, extends, force)
    typed = quote(written.files[0])
    steps = [f"rules check {typed}", f"rules test {typed}", f"new {typed} NAME"]
    lines = wrap(f"Wrote {' and '.join(written.files)}. Edit them, then:")
    emit(written, lambda: lines + [f"  statwright {step}" for step in steps])


@command("statwright rules check my-game.toml")
@argument.file
def check_command(file: str) -> None:
    """Find every mistake in a ruleset, each with its file, key and column."""
    game = open_campaign().load_game(file)
    lint(game)
    counts = _count_rules(game)
    has = ", ".join(plural(count, noun[:-1]) for noun, count in counts.items() if count)
    said = [f"{file} has no mistakes.", dim(f"{game.name}: {has}.")]
    emit({"id": game.id, "name": game.name, **counts}, lambda: wrap_all(said))


def _count_rules(game: Game) -> dict[str, int]:
    rules = game.ruleset.base
    sections = ("methods", "actions", "checks", "calculators", "lists")
    counts = {section: len(getattr(rules, section)) for section in sections}
    return {"values": len(rules.definitions), **counts, "options": len(game.ruleset.options)}


@command("statwright rules add my-game.toml --dry-run")
@argument.file
@click.option("--id", "store_as", metavar="ID", help="Store it under this id, and not its own.")
@option.flag("--dry-run", help="Only show what would change.")
@option.flag("--yes", help="Do not ask, even if characters' numbers change.")
def add_command(file: str, store_as: str | None, dry_run: bool, yes: bool) -> None:
    """Store a ruleset in the campaign, or a new version of one.

    It first shows all that would change, and on a terminal it asks. Stored games that extend this
    one follow it. Nothing that a character stores is dropped, and 'undo' brings back the old
    version.
    """
    campaign = open_campaign()
    game = campaign.load_game(file)
    preview = campaign.add_game(game, dry_run=True, store_as=store_as)
    if dry_run:
        emit(preview, lambda: [*_change_lines(preview), *wrap(_dry_run_message(preview))])
        return
    show = print_error if wants_json() else print_lines
    asks = bool(preview.reports) and not yes and sys.stdin is not None and sys.stdin.isatty()
    if (changes := list(_change_lines(preview))) and (asks or not wants_json()):
        show("\n".join(changes))
    if asks and not click.confirm("Store this version?", err=True):
        raise RefusedError("Nothing was stored.")
    addition = campaign.add_game(game, store_as=store_as)
    emit(addition, lambda: wrap(_stored_message(addition)))


def _change_lines(addition: Addition) -> Iterator[str]:
    if addition.rules:
        yield f"This version changes {plural(len(addition.rules), 'rule')}:"
    yield from wrap_all((change.text for change in addition.rules), first="  ", rest="    ")
    followers = (f"{each.name} extends it, and follows this version." for each in addition.overlays)
    yield from wrap_all([*followers, *addition.notices])
    if addition.reports:
        yield f"This version changes {plural(len(addition.reports), 'character')}:"
    alike = group_pairs((tuple(report.lines()), report.name) for report in addition.reports)
    yield from lines_by_name((", ".join(names), list(lines)) for lines, names in alike.items())


def _dry_run_message(addition: Addition) -> str:
    if addition.status == "unchanged":
        return _stored_message(addition)
    if addition.status == "new":
        where = f"'{addition.id}'{_duplicate_game_note(addition)}"
        return f"{addition.name} would be stored as {where} Nothing was stored."
    other = addition.alternative
    beside = f" To keep both versions, add --id {quote(other)}." if other else ""
    return f"{_no_sheet_changes_note(addition)}Nothing was stored.{beside}"


def _stored_message(addition: Addition) -> str:
    if addition.status == "unchanged":
        return f"The campaign already has this version of {addition.name}."
    if addition.status == "new":
        return f"Stored {addition.name} as '{addition.id}'{_duplicate_game_note(addition)}"
    note = _no_sheet_changes_note(addition)
    return f"{note}Stored this version of {addition.name}. 'undo' reverses it."


def _duplicate_game_note(addition: Addition) -> str:
    if (twin := addition.alternative) is None:
        return "."
    how = f"{'' if addition.step is None else 'undo this and '}add --id {quote(twin)}"
    return f", a second game beside '{twin}'. To replace that one instead, {how}."


def _no_sheet_changes_note(addition: Addition) -> str:
    """A changed check or action shows on no sheet, so this says who is affected all the same."""
    if addition.reports or not addition.players:
        return ""
    return f"It applies to {plural(addition.players, 'character')}. No number on a sheet moves. "


@command('statwright rules rename my-game-2 "My Game, revised"')
@argument.ruleset
@click.argument("name")
def rename_command(ruleset: str, name: str) -> None:
    """Change what a stored game is called in this campaign. Its id stays the same."""
    game = open_campaign().rename_game(ruleset, name)
    emit(game, lambda: wrap(f"'{game.id}' is called {game.name}."))


@command("statwright rules remove my-game-2")
@argument.ruleset
def remove_command(ruleset: str) -> None:
    """Remove a stored game, unless a character, a creature or another game uses it."""
    game = open_campaign().remove_game(ruleset)
    emit(game, lambda: wrap(f"Removed {game.name}. 'undo' brings it back."))


@command("statwright rules export my-game --out for-a-friend.toml")
@argument.ruleset
@option.out
@option.force
def export_command(ruleset: str, out: str, force: bool) -> None:
    """Write a ruleset as one file, with everything that it extends inside it."""
    written = open_campaign().export_game(ruleset, out, force)
    emit(written, lambda: wrap(f"Wrote {written.name} to {written.files[0]}."))


@command("statwright rules book my-game.toml --out my-game.pdf")
@argument.ruleset
@option.out
@click.option("--paper", type=option.one_of(("a4", "letter")), default="a4", help="For a PDF.")
@option.force
def book_command(ruleset: str, out: str, paper: str, force: bool) -> None:
    """Write a game's rules in plain words, as .html or .pdf, for people to play from."""
    campaign = open_campaign()
    game = campaign.load_game(ruleset)
    done = campaign.export_book(out, game, paper=paper, force=force)
    emit(done, lambda: wrap_all([f"Wrote the rulebook of {game.name} to {out}.", *done.notices]))


@command("statwright rules schema --out ruleset.schema.json")
@option.file("--out", help="Write it to this file.")
@option.force
def schema_command(out: str | None, force: bool) -> None:
    """Print the ruleset format as a JSON Schema, with which an editor can complete keys."""
    from statwright.rules.load.schema import json_schema

    text = json.dumps(json_schema(), indent=2)
    if out is None:
        print_lines(text)
        return
    write_bytes(out, f"{text}\n".encode(), campaign=open_campaign().path, force=force)
    emit({"files": [out]}, lambda: wrap(f"Wrote {out}."))
