"""The commands that read characters from files, write them to files, and copy the campaign."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, get_args

import click

from statwright.cli import suggestions
from statwright.cli.advice import flag_advice
from statwright.cli.arguments import (
    force_option,
    method_option,
    options_option,
    read_pairs,
    seed_option,
)
from statwright.cli.command import FILE, command, open_campaign
from statwright.cli.output import emit, progress_bar
from statwright.cli.render.reports import abbreviate_names
from statwright.cli.render.text import dim, wrap, yellow
from statwright.documents.archive import write_schema
from statwright.documents.export_formats import PAPERS
from statwright.documents.files import write_bytes
from statwright.documents.parsed_file import PoolMeaning, read_file
from statwright.documents.roster.preview import Columns
from statwright.service.files import imports
from statwright.service.files.transfer import Exported
from statwright.service.parameters import ALL
from statwright.shell import quote


@command(
    "export",
    example="statwright export Ada --out ada.pdf --paper letter\n"
    "statwright export @goblins --out goblins.pdf --cards\n"
    "statwright export --out everyone.xlsx\n"
    "statwright export --blank RULESET --out blank.pdf",
)
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=suggestions.names_and_groups)
@click.option("--out", required=True, type=FILE, metavar="FILE", help="The file to write.")
@click.option(
    "--paper", type=click.Choice(PAPERS, case_sensitive=False), default="a4", help="For a PDF."
)
@click.option("--cards", is_flag=True, help="A PDF of compact cards, several to a page.")
@click.option("--bestiary", is_flag=True, help="Creatures from the bestiary.")
@click.option(
    "--blank",
    metavar="RULESET",
    help="An empty sheet or roster for this game.",
    shell_complete=suggestions.games,
)
@options_option
@click.option("--schema", is_flag=True, help="The JSON format's schema, in place of characters.")
@force_option
def export_command(
    names: Sequence[str],
    out: str,
    paper: str,
    cards: bool,
    bestiary: bool,
    blank: str | None,
    options: Sequence[str],
    schema: bool,
    force: bool,
) -> None:
    """Write characters to a file. With no names, everyone.

    The format follows the extension: a sheet in .pdf or .html, a stat block in .md, a roster in
    .csv, .tsv or .xlsx, or everything about them in .json.
    """
    campaign = open_campaign()
    if (blank is not None) + schema + bool(names or cards or bestiary) > 1:
        raise click.UsageError("--blank and --schema each go alone, with no names or cards.")
    if options and blank is None:
        raise click.UsageError("--option goes with --blank.")
    if schema:
        write_bytes(out, write_schema(), campaign=campaign.path, force=force)
        done, what = Exported(out, "json", [], []), "the schema"
    elif blank is not None:
        game = campaign.load_game(blank)
        done = campaign.export_blank(out, game, options=options, paper=paper, force=force)
        what = f"a blank for {game.name}"
    else:
        done = campaign.export(
            out, names or ALL, paper=paper, cards=cards, bestiary=bestiary, force=force
        )
        what = abbreviate_names(done.names)
    emit(done, lambda: [*wrap(f"Wrote {what} to {out}."), *_warning_lines(done.notices)])


@command(
    "import",
    example="statwright import party.json\n"
    "statwright import guards.xlsx --ruleset RULESET --pools max --dry-run\n"
    "statwright import monsters.json --ruleset RULESET --bestiary\n"
    'statwright import old.csv --ruleset RULESET --map "KEY=(Column-10)//2"',
)
@click.argument("file", type=FILE)
@click.option(
    "--ruleset",
    metavar="R",
    help="The game, for a roster with no 'ruleset' column.",
    shell_complete=suggestions.games,
)
@method_option
@options_option
@click.option(
    "--map",
    "formulas",
    metavar="KEY=FORMULA",
    multiple=True,
    callback=lambda _context, _option, words: read_pairs(words),
    help="Fill a key from a column, or from a formula over columns. May be repeated.",
)
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Skip a column. May be repeated.")
@click.option(
    "--existing",
    type=click.Choice(get_args(imports.Existing), case_sensitive=False),
    default="refuse",
    show_default=True,
    help="What to do with a name that is in use.",
)
@click.option(
    "--pools",
    type=click.Choice(get_args(PoolMeaning), case_sensitive=False),
    help="What a pool's column holds, if it has no maximum beside it.",
)
@click.option("--bestiary", is_flag=True, help="Keep them in the bestiary, unhurt.")
@click.option("--mapping", type=FILE, metavar="FILE", help="How to read JSON records, in TOML.")
@click.option("--encoding", metavar="NAME", help="The text's encoding, if it is read wrongly.")
@click.option("--sheet", metavar="NAME", help="The sheet to read, in a workbook with several.")
@click.option("--header-row", type=int, metavar="N", help="The row of headings, if it is mistaken.")
@click.option("--skip-bad", is_flag=True, help="Take the sound rows, and list the others.")
@click.option("--columns", is_flag=True, help="Only list the columns, and what each would fill.")
@seed_option
@click.option("--dry-run", is_flag=True, help="Only show what would happen.")
def import_command(file: str, ruleset: str | None, columns: bool, **how: Any) -> None:
    """Read characters from an exported .json, or from a roster in .csv, .tsv, .xlsx or .ods.

    A roster has a 'name' column and a column for each value, and its rows are taken as 'entered'
    unless --method says otherwise. Another program's JSON records are read through a mapping: the
    game's own, or yours. A bad row stops it unless you give --skip-bad, and 'undo' reverses it.
    """
    campaign = open_campaign()
    game = None if ruleset is None else campaign.load_game(ruleset)
    if columns:
        opening = {key: how[key] for key in ("encoding", "sheet", "header_row")}
        found = campaign.import_columns(read_file(file), file, game, **opening)
        emit(found, lambda: _column_lines(found))
        return
    with _import_progress() as report:
        done = campaign.import_file(file, ruleset=game, progress=report, **how)
    emit(done, lambda: _import_lines(done))


@contextmanager
def _import_progress() -> Iterator[Callable[[int, int], None]]:
    """In hundredths, since the number of characters is known only once the file is open."""
    with progress_bar("Importing", 100) as advance:
        yield lambda done, total: advance(100 * done // total - 100 * (done - 1) // total)


def _column_lines(found: Columns) -> Iterator[str]:
    if len(found.sheets) > 1:
        yield from wrap(f"Sheet {found.sheet}, of: {', '.join(found.sheets)}.")
    if found.header_row:
        yield from wrap(f"The header is row {found.header_row}: {found.rows[found.header_row]}")
    for each in found.columns:
        fills = f"fills {each.key}" if each.key else "is not read"
        if each.same_as:
            fills += f", as does column_{each.same_as}"
        elif each.suggestion:
            fills += f", and may be {each.suggestion}"
        title = f" ({each.heading})" if each.heading else ""
        yield from wrap(f"column_{each.letter}{title} {fills}. {dim(', '.join(each.samples))}")
    if not found.columns:
        yield "To match the columns, use --ruleset." if found.rows else "It has no columns."


def _import_lines(done: imports.Imported) -> Iterator[str]:
    verbs = {
        "added": ("Imported", "Would import"),
        "renamed": ("Imported under a new name:", "Would import under a new name:"),
        "replaced": ("Replaced", "Would replace"),
        "skipped": ("Skipped", "Would skip"),
    }
    place = "Bestiary: " if done.bestiary else ""
    for status, verb in verbs.items():
        if names := [each.name for each in done.characters if each.status == status]:
            yield from wrap(f"{place}{verb[done.dry_run]} {abbreviate_names(names)}.")
    if done.bad_rows:
        yield yellow("Would leave out:" if done.dry_run else "Left out:")
        yield from _warning_lines([f"- {each.describe(flag_advice)}" for each in done.bad_rows])
    if done.rulesets:
        stored = "Would store" if done.dry_run else "Stored"
        yield from wrap(f"{stored} the rules of {abbreviate_names(done.rulesets)}.")
    if done.sample or done.mapping:
        through = f" through {done.mapping}" if done.mapping else ""
        sample = f", which gives '{done.sample}'" if done.sample else ""
        yield from wrap(dim(f"Read{through} as {done.encoding}{sample}."))
    if done.printed_columns:
        yield from wrap(dim(f"Taken as printed: {abbreviate_names(done.printed_columns)}."))
    if derived := abbreviate_names(done.derived_columns):
        yield from wrap(dim(f"Not read, since the rules work them out: {derived}."))
    unused = [f"Columns not used: {', '.join(done.unused_columns)}."] if done.unused_columns else []
    if done.left_behind:
        fields = (f"{name} ({count:,})" for name, count in done.left_behind.items())
        unused.append(f"Left behind, and in how many records: {', '.join(fields)}.")
    about = defaultdict(list)
    for each in done.characters:
        for notice in each.notices:
            about[notice].append(each.name)
    personal = [f"{abbreviate_names(names)}: {notice}" for notice, names in about.items()]
    yield from _warning_lines([*unused, *done.notices, *personal])
    if done.dry_run:
        yield "Nothing was changed."


@command(
    "backup",
    example="statwright backup friday.campaign\nstatwright backup --restore friday.campaign",
)
@click.argument("file", type=FILE)
@click.option("--restore", is_flag=True, help="Put this backup in place of the campaign.")
@force_option
def backup_command(file: str, restore: bool, force: bool) -> None:
    """Copy the whole campaign with its history, or go back to such a copy.

    Both are safe to do while the server runs. Restoring checks the backup and never alters it,
    and keeps the campaign that it replaces.
    """
    if restore:
        restored = open_campaign().restore_backup(file)
        emit(restored, lambda: (line for each in restored.said for line in wrap(each)))
    else:
        done = open_campaign().backup(file, force=force)
        emit(done, lambda: wrap(f"Saved {file}. Open it with --campaign {quote(file)}"))


def _warning_lines(notices: Sequence[str]) -> Iterator[str]:
    for notice in notices:
        yield from wrap(yellow(notice))
