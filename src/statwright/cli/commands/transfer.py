"""The commands that read characters from files, write them to files, and copy the campaign."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

import click

from statwright.cli import argument, option
from statwright.cli.argument import read_pairs
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit, flag_advice, progress_bar
from statwright.cli.render.reports import group_pairs
from statwright.cli.render.text import dim, wrap, wrap_all, yellow
from statwright.documents.archive import write_schema
from statwright.documents.export_formats import PAPERS
from statwright.documents.files import write_bytes
from statwright.documents.parsed_file import PoolMeaning, read_file
from statwright.documents.roster.preview import Columns
from statwright.phrases import abbreviate_names
from statwright.service.files import imports
from statwright.service.files.transfer import Exported
from statwright.service.parameters import ALL
from statwright.shell import quote


@command(
    "statwright export Ada --out ada.pdf --paper letter",
    "statwright export @goblins --out goblins.pdf --cards",
    "statwright export --out everyone.xlsx",
    "statwright export --blank RULESET --out blank.pdf",
)
@argument.characters("names", metavar="[NAME]...")
@option.out
@click.option("--paper", type=option.one_of(PAPERS), default="a4", help="For a PDF.")
@option.flag("--cards", help="A PDF of compact cards, several to a page.")
@option.flag("--bestiary", help="Creatures from the bestiary.")
@option.ruleset("--blank", help="An empty sheet or roster for this game.")
@option.add_rules
@option.flag("--schema", help="The JSON format's schema, in place of characters.")
@option.force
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
    emit(done, lambda: wrap_all([f"Wrote {what} to {out}.", *map(yellow, done.notices)]))


@command(
    "statwright import party.json",
    "statwright import guards.xlsx --ruleset RULESET --pools max --dry-run",
    "statwright import monsters.json --ruleset RULESET --bestiary",
    "statwright import ogre.txt --ruleset RULESET --dry-run",
    'statwright import old.csv --ruleset RULESET --map "KEY=(Column-10)//2"',
)
@argument.file
@option.ruleset("--ruleset", metavar="R", help="The game, for a roster with no 'ruleset' column.")
@option.method
@option.add_rules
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
    type=option.one_of(get_args(imports.IfExisting)),
    default="refuse",
    show_default=True,
    help="What to do with a name that is in use.",
)
@click.option(
    "--pools",
    type=option.one_of(get_args(PoolMeaning)),
    help="What a pool's column holds, if it has no maximum beside it.",
)
@option.flag("--bestiary", help="Keep them in the bestiary, unhurt.")
@option.file("--mapping", help="How to read JSON records or stat blocks, in TOML.")
@click.option("--encoding", metavar="NAME", help="The text's encoding, if it is read wrongly.")
@click.option("--sheet", metavar="NAME", help="The sheet to read, in a workbook with several.")
@option.integer("--header-row", help="The row of headings, if it is mistaken.")
@option.flag("--skip-bad", help="Take the sound rows, and list the others.")
@option.flag("--columns", help="Only list the columns, and what each would fill.")
@option.seed
@option.flag("--dry-run", help="Only show what would happen.")
def import_command(file: str, ruleset: str | None, columns: bool, **how: Any) -> None:
    """Read characters from an exported .json, or from a roster in .csv, .tsv, .xlsx or .ods.

    A roster has a 'name' column and a column for each value, and its rows are taken as 'entered'
    unless --method says otherwise. Another program's JSON records are read through a mapping: the
    game's own, or yours. So are stat blocks in .txt or .md, and --dry-run shows what was understood
    of them. A bad row stops it unless you give --skip-bad, and 'undo' reverses it.
    """
    campaign = open_campaign()
    game = None if ruleset is None else campaign.load_game(ruleset)
    if columns:
        opening = {key: how[key] for key in ("encoding", "sheet", "header_row")}
        found = campaign.import_columns(read_file(file), file, game, **opening)
        emit(found, lambda: wrap_all(_column_notes(found)))
        return
    with progress_bar("Importing", 1) as update:
        how["progress"] = lambda done, total: update(completed=done / total)
        done = campaign.import_file(file, ruleset=game, **how)
    emit(done, lambda: wrap_all(_import_notes(done)))


def _column_notes(found: Columns) -> Iterator[str]:
    if len(found.sheets) > 1:
        yield f"Sheet {found.sheet}, of: {', '.join(found.sheets)}."
    if found.header_row:
        yield f"The header is row {found.header_row}: {found.rows[found.header_row]}"
    for each in found.columns:
        fills = f"fills {each.key}" if each.key else "is not read"
        if each.same_as:
            fills += f", as does column_{each.same_as}"
        elif each.suggestion:
            fills += f", and may be {each.suggestion}"
        title = f" ({each.heading})" if each.heading else ""
        yield f"column_{each.letter}{title} {fills}. {dim(', '.join(each.samples))}"
    if not found.columns:
        yield "To match the columns, use --ruleset." if found.rows else "It has no columns."


def _import_notes(done: imports.Imported) -> Iterator[str]:
    verbs = {
        "added": ("Imported", "Would import"),
        "renamed": ("Imported under a new name:", "Would import under a new name:"),
        "replaced": ("Replaced", "Would replace"),
        "skipped": ("Skipped", "Would skip"),
    }
    place = "Bestiary: " if done.bestiary else ""
    for status, verb in verbs.items():
        if names := [each.name for each in done.characters if each.status == status]:
            yield f"{place}{verb[done.dry_run]} {abbreviate_names(names)}."
    for each in (each for each in done.characters if each.understood):
        yield f"{each.name} has:"
        yield from (f"- {line}" for line in each.understood)
    if done.bad_rows:
        yield yellow("Would leave out:" if done.dry_run else "Left out:")
        yield from (yellow(f"- {each.describe(flag_advice)}") for each in done.bad_rows)
    if done.rulesets:
        stored = "Would store" if done.dry_run else "Stored"
        yield f"{stored} the rules of {abbreviate_names(done.rulesets)}."
    if done.sample or done.mapping:
        through = f" through {done.mapping}" if done.mapping else ""
        sample = f", which gives '{done.sample}'" if done.sample else ""
        yield dim(f"Read{through} as {done.encoding}{sample}.")
    if done.printed_columns:
        yield dim(f"Taken as printed: {abbreviate_names(done.printed_columns)}.")
    if derived := abbreviate_names(done.derived_columns):
        yield dim(f"Not read, since the rules work them out: {derived}.")
    unused = [f"Columns not used: {', '.join(done.unused_columns)}."] if done.unused_columns else []
    if done.left_behind:
        fields = (f"{name} ({count:,})" for name, count in done.left_behind.items())
        unused.append(f"Left behind, and in how many records: {', '.join(fields)}.")
    about = group_pairs((notice, each.name) for each in done.characters for notice in each.notices)
    personal = [f"{abbreviate_names(names)}: {notice}" for notice, names in about.items()]
    yield from map(yellow, [*unused, *done.notices, *personal])
    if done.dry_run:
        yield "Nothing was changed."


@command("statwright backup friday.campaign", "statwright backup --restore friday.campaign")
@argument.file
@option.flag("--restore", help="Put this backup in place of the campaign.")
@option.force
def backup_command(file: str, restore: bool, force: bool) -> None:
    """Copy the whole campaign with its history, or go back to such a copy.

    Both are safe to do while the server runs. Restoring checks the backup and never alters it,
    and keeps the campaign that it replaces.
    """
    if restore:
        restored = open_campaign().restore_backup(file)
        emit(restored, lambda: wrap_all(restored.said))
    else:
        done = open_campaign().backup(file, force=force)
        emit(done, lambda: wrap(f"Saved {file}. Open it with --campaign {quote(file)}"))
