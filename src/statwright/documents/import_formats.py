"""Read a file of characters, in the format that its extension names."""

from pathlib import PurePath
from typing import Any, NamedTuple

from statwright.documents.archive import is_archive, read_archive
from statwright.documents.intake import Intake, Progress, check_size, decode, sample_of
from statwright.documents.mapping.reader import as_table, parse_json, read_records, recognized
from statwright.documents.mapping.shipped import MappingFile
from statwright.documents.roster.delimited import read_delimited
from statwright.documents.roster.grid import HeaderTest, Table
from statwright.documents.roster.instructions import Instructions
from statwright.documents.roster.reader import read_roster
from statwright.errors import FileError, InputError, Remedy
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
    other_sheets: tuple[str, ...] = ()


def open_file(
    data: bytes,
    file_name: str,
    game: Game | None,
    is_header: HeaderTest,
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
    if extension in _WORKBOOKS:
        from statwright.documents.roster.workbooks import read_workbook

        table, others = read_workbook(data, file_name, is_header, sheet)
        return Opened(_with_header(table, file_name), other_sheets=tuple(others))
    text, encoding = decode(data, file_name, encoding)
    if extension == "json":
        return Opened(_json(text, file_name, game, mapping), text, encoding)
    table = _with_header(read_delimited(text, is_header), f"{file_name}, read as {encoding},")
    return Opened(table, text, encoding)


def read_characters(
    opened: Opened, file_name: str, how: Instructions, progress: Progress
) -> Intake:
    """A fault of the whole file is raised. Those of single characters are in the intake."""
    content = opened.content
    if isinstance(content, Table):
        intake = read_roster(content, how, progress)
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
    if opened.other_sheets:
        intake.notices.append(f"Sheets not read: {', '.join(opened.other_sheets)}.")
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


def _with_header(table: Table | None, file: str) -> Table:
    if table is None:
        raise FileError(
            f"{file} has no header row with a 'name' column.",
            kind="missing",
            remedy=Remedy("formulas", ("name=HEADING",), "take the names from another column"),
        )
    return table
