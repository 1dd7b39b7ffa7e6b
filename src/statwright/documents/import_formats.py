"""Read a file of characters, in the format that its extension names."""

from pathlib import PurePath

from statwright.documents.archive import read_archive
from statwright.documents.intake import Intake, Progress, check_size, decode
from statwright.documents.roster.delimited import read_delimited
from statwright.documents.roster.instructions import Instructions
from statwright.documents.roster.reader import read_roster
from statwright.errors import FileError, InputError, Remedy

_DELIMITED = ("csv", "tsv", "txt")
_WORKBOOKS = ("xlsx", "xlsm", "ods")
IMPORT_FORMATS = ("json", *_DELIMITED, *_WORKBOOKS)


def read_characters(
    data: bytes,
    file_name: str,
    how: Instructions,
    *,
    encoding: str | None,
    sheet: str | None,
    progress: Progress,
) -> Intake:
    """A fault of the whole file is raised. Those of single characters are in the intake."""
    extension = PurePath(file_name).suffix.lower().removeprefix(".")
    if extension not in IMPORT_FORMATS:
        known = ", ".join(f".{each}" for each in IMPORT_FORMATS)
        raise InputError(f"Cannot import {file_name}. Its name must end in one of: {known}.")
    check_size(data, file_name)
    if sheet and extension not in _WORKBOOKS:
        raise InputError(f"{file_name} is not a workbook, so it has no sheets.", key="sheet")
    if extension in _WORKBOOKS:
        intake = _read_workbook(data, file_name, how, sheet, progress)
    else:
        text, encoding = decode(data, file_name, encoding)
        if extension == "json":
            _refuse_roster_instructions(how)
            intake = read_archive(text, file_name, how.find_game, how.game, progress)
        elif table := read_delimited(text, how.is_header):
            intake = read_roster(table, how, progress)
        else:
            raise _no_header(f"{file_name}, read as {encoding},")
        intake.encoding = encoding
    if not (intake.arrivals or intake.problems):
        raise FileError(f"{file_name} has no characters in it.")
    return intake


def _read_workbook(
    data: bytes, file_name: str, how: Instructions, sheet: str | None, progress: Progress
) -> Intake:
    from statwright.documents.roster.workbooks import read_workbook

    table, others = read_workbook(data, file_name, how.is_header, sheet)
    if table is None:
        raise _no_header(file_name)
    intake = read_roster(table, how, progress)
    if others:
        intake.notices.append(f"Sheets not read: {', '.join(others)}.")
    return intake


def _refuse_roster_instructions(how: Instructions) -> None:
    if how.method != "entered" or how.options or how.formulas or how.ignore:
        raise InputError(
            "JSON gives back characters as they were. A method, options, and mapped or ignored"
            " columns are for rosters."
        )


def _no_header(file: str) -> FileError:
    return FileError(
        f"{file} has no header row with a 'name' column.",
        remedy=Remedy("formulas", ("name=HEADING",), "take the names from another column"),
    )
