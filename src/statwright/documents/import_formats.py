"""Read a file of characters, in the format that its extension names."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from msgspec import structs

from statwright.documents.archive import is_archive, read_archive
from statwright.documents.intake import Intake, Progress, check_size, decode, sample_of
from statwright.documents.mapping.reader import as_table, parse_json, read_records, recognized
from statwright.documents.mapping.shipped import MappingFile
from statwright.documents.roster.delimited import read_delimited
from statwright.documents.roster.grid import HeaderSearch, Table
from statwright.documents.roster.instructions import NAME_HEADINGS, Instructions
from statwright.documents.roster.reader import read_roster
from statwright.errors import BadImportError, FileError, InputError, Remedy, StatwrightError
from statwright.facade.game import Game

_DELIMITED = ("csv", "tsv", "txt")
_WORKBOOKS = ("xlsx", "xlsm", "ods")
IMPORT_FORMATS = ("json", *_DELIMITED, *_WORKBOOKS)


class Records(NamedTuple):
    data: Any
    mapping: MappingFile
    game: Game


class Opened(NamedTuple):
    # A roster, records with their mapping, or one of our own exports.
    content: Table | Records | str
    text: str = ""
    # None for a workbook.
    encoding: str | None = None
    sheets: Sequence[str] = ()
    # The sheets that are as likely to be the roster as the one that was taken, with it.
    rosters: Sequence[str] = ()


def open_file(
    data: bytes,
    file_name: str,
    how: Instructions,
    *,
    encoding: str | None,
    sheet: str | None,
    mapping: MappingFile | None,
) -> Opened:
    """What the file holds, before any character is made of it."""
    extension = PurePath(file_name).suffix.lower().removeprefix(".")
    if extension not in IMPORT_FORMATS:
        known = ", ".join(f".{each}" for each in IMPORT_FORMATS)
        raise InputError(f"Cannot import {file_name}. Its name must end in one of: {known}.")
    check_size(data, file_name)
    if sheet and extension not in _WORKBOOKS:
        raise InputError(f"{file_name} is not a workbook, so it has no sheets.", key="sheet")
    if mapping and extension != "json":
        raise InputError(f"A mapping is for JSON records, and {file_name} is not.", key="mapping")
    if extension == "json" and how.header_row is not None:
        raise InputError(f"{file_name} is JSON, so it has no header row.", key="header_row")
    if extension in _WORKBOOKS:
        return _workbook(data, file_name, how.header_search(), sheet)
    text, encoding = decode(data, file_name, encoding)
    if extension == "json":
        return Opened(_json(text, file_name, how.game, mapping), text, encoding)
    if (table := read_delimited(text, how.header_search())) is None:
        raise FileError(f"{file_name} has no characters in it.")
    return Opened(table, text, encoding)


def read_characters(
    opened: Opened, file_name: str, how: Instructions, progress: Progress
) -> Intake:
    """A fault of the whole file is raised. Those of single characters are in the intake."""
    content = opened.content
    if len(opened.rosters) > 1:
        raise InputError(
            f"{file_name} has several rosters: {', '.join(opened.rosters)}.",
            remedy=Remedy("sheet", purpose="choose one"),
        )
    if isinstance(content, Table):
        intake = (_read_nested if content.nested else read_roster)(content, how, progress)
        if others := [each for each in opened.sheets if each != content.sheet]:
            intake.notices.append(f"Sheets not read: {', '.join(others)}.")
    elif isinstance(content, Records):
        if how.formulas or how.ignore:
            raise InputError(
                f"{file_name} is read through {content.mapping.name}, so it has no columns to map"
                " or ignore."
            )
        intake = read_records(*content, how, progress)
    elif how.method != "entered" or how.options or how.formulas or how.ignore:
        raise InputError(
            "An export gives back characters as they were. A method, options, and mapped or"
            " ignored columns are for rosters."
        )
    else:
        intake = read_archive(content, file_name, how.find_game, how.game, progress)
    if not (intake.arrivals or intake.problems):
        raise FileError(f"{file_name} has no characters in it.")
    intake.encoding = opened.encoding
    intake.sample = sample_of(opened.text, (each.record.name for each in intake.arrivals))
    return intake


def _json(
    text: str, file_name: str, game: Game | None, mapping: MappingFile | None
) -> Table | Records | str:
    if not mapping and is_archive(text):
        return text
    data = parse_json(text, file_name)
    if game is None:
        raise FileError(
            f"{file_name} is not a Statwright export.",
            remedy=Remedy("ruleset", purpose="read its records as a game's characters"),
        )
    mapping = mapping or recognized(data, game)
    return Records(data, mapping, game) if mapping else as_table(data, file_name)


def _workbook(data: bytes, file_name: str, search: HeaderSearch, sheet: str | None) -> Opened:
    from statwright.documents.roster.workbooks import read_workbook

    def promise(table: Table) -> tuple[bool, int]:
        has_names = any(map(table.columns, NAME_HEADINGS))
        return bool(table.rows), 3 if has_names else min(2, search.known(table.header))

    tables, sheets = read_workbook(data, file_name, search, sheet)
    if not tables:
        raise FileError(f"{file_name} has no characters in it.")
    best = max(tables, key=promise)
    rosters = [str(each.sheet) for each in tables if promise(each) == promise(best)]
    return Opened(best, sheets=sheets, rosters=rosters)


def _read_nested(table: Table, how: Instructions, progress: Progress) -> Intake:
    """What goes wrong with fields within fields is often more than a column can settle."""
    remedy = Remedy("mapping", purpose="read fields within fields")
    try:
        intake = read_roster(table, how, progress)
    except StatwrightError as error:
        raise BadImportError(
            "These records cannot be read:", error.problems, remedy=remedy
        ) from None
    intake.problems = [structs.replace(p, remedy=p.remedy or remedy) for p in intake.problems]
    if intake.unused_columns:
        intake.notices.append("A mapping can read fields within fields, and lists of them.")
    return intake
