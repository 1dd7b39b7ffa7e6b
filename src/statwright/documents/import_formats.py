"""Read a file of characters, in the format that its extension names."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from msgspec import structs

from statwright.documents.archive import is_archive, read_archive
from statwright.documents.encodings import decode_text, encoding_sample
from statwright.documents.import_options import NAME_HEADINGS, ImportOptions
from statwright.documents.mapping.reader import (
    detect_mapping,
    find_stat_blocks,
    parse_json,
    read_records,
    records_as_table,
)
from statwright.documents.parsed_file import ParsedFile, check_size
from statwright.documents.roster.delimited import read_delimited
from statwright.documents.roster.grid import Table
from statwright.documents.roster.preview import Columns, preview_columns
from statwright.documents.roster.reader import RosterReader
from statwright.errors import BadImportError, FileError, InputError, Remedy, StatwrightError

_DELIMITED = ("csv", "tsv", "txt")
_WORKBOOKS = ("xlsx", "xlsm", "ods")
_PROSE = ("txt", "md")
IMPORT_FORMATS = ("json", *_DELIMITED, "md", *_WORKBOOKS)


class _OpenedFile(NamedTuple):
    # A roster, or a function that reads an export or JSON records through a mapping.
    content: Table | Callable[[], ParsedFile]
    text: str = ""
    # None for a workbook.
    encoding: str | None = None
    sheets: Sequence[str] = ()
    # The sheet that was taken, and any others that are as likely to be the roster.
    rosters: Sequence[str] = ()


def _open_file(data: bytes, how: ImportOptions) -> _OpenedFile:
    """What the file holds, before any character is made of it."""
    file_name = how.file_name
    extension = PurePath(file_name).suffix.lower().removeprefix(".")
    if extension not in IMPORT_FORMATS:
        known = ", ".join(f".{each}" for each in IMPORT_FORMATS)
        raise InputError(f"Cannot import {file_name}. Its name must end in one of: {known}.")
    check_size(data, file_name)
    if how.sheet and extension not in _WORKBOOKS:
        raise InputError(f"{file_name} is not a workbook, so it has no sheets.", key="sheet")
    if how.mapping and extension not in ("json", *_PROSE):
        message = f"A mapping is for JSON records or stat blocks, and {file_name} is neither."
        raise InputError(message, key="mapping")
    if extension == "json" and how.header_row is not None:
        raise InputError(f"{file_name} is JSON, so it has no header row.", key="header_row")
    if extension in _WORKBOOKS:
        return _open_workbook(data, how)
    text, encoding = decode_text(data, file_name, how.encoding)
    content = _open_json(text, how) if extension == "json" else _open_text(text, extension, how)
    if content is None:
        raise _no_characters_error(how)
    return _OpenedFile(content, text, encoding)


def list_columns(data: bytes, how: ImportOptions) -> Columns:
    content = (opened := _open_file(data, how)).content
    return preview_columns(content, opened.sheets, how) if isinstance(content, Table) else Columns()


def read_characters(data: bytes, how: ImportOptions) -> ParsedFile:
    """A fault of the whole file is raised. Those of single characters are in the result."""
    content = (opened := _open_file(data, how)).content
    if len(opened.rosters) > 1:
        raise InputError(
            f"{how.file_name} has several rosters: {', '.join(opened.rosters)}.",
            remedy=Remedy("sheet", purpose="choose one"),
        )
    if isinstance(content, Table):
        parsed = _read_nested(content, how) if content.nested else RosterReader(content, how).read()
        if others := [each for each in opened.sheets if each != content.sheet]:
            parsed.notices.append(f"Sheets not read: {', '.join(others)}.")
    else:
        parsed = content()
    if not (parsed.characters or parsed.problems):
        raise _no_characters_error(how)
    parsed.encoding = opened.encoding
    parsed.sample = encoding_sample(opened.text, (each.record.name for each in parsed.characters))
    return parsed


def _no_characters_error(how: ImportOptions) -> FileError:
    return FileError(f"{how.file_name} has no characters in it.")


def _open_json(text: str, how: ImportOptions) -> Table | Callable[[], ParsedFile]:
    data = parse_json(text, how.file_name)
    if is_archive(data) and not how.mapping:
        return partial(read_archive, data, how)
    if how.game is None:
        raise FileError(
            f"{how.file_name} is not a Statwright export.",
            remedy=Remedy("ruleset", purpose="read its records as a game's characters"),
        )
    if mapping := how.mapping or detect_mapping(data, how.game):
        return partial(read_records, data, mapping, how.game, how)
    return records_as_table(data, how.file_name)


def _open_text(
    text: str, extension: str, how: ImportOptions
) -> Table | Callable[[], ParsedFile] | None:
    """A .txt file is a roster, unless it has stat blocks in it."""
    if extension in _PROSE and how.game and (read := find_stat_blocks(text, how.game, how)):
        return read
    if extension in _DELIMITED and not how.mapping:
        return read_delimited(text, how.header_search())
    if how.game is None:
        remedy = Remedy("ruleset", purpose="say whose stat blocks they are")
        raise FileError(f"{how.file_name} does not name its game.", remedy=remedy)
    raise FileError(
        f"No stat block of {how.game.name} was found in {how.file_name}. Each starts with its"
        " name on a line of its own, and goes on as the book prints it."
    )


def _open_workbook(data: bytes, how: ImportOptions) -> _OpenedFile:
    from statwright.documents.roster.workbooks import read_workbook

    def score(table: Table) -> tuple[bool, int]:
        has_names = any(map(table.columns, NAME_HEADINGS))
        return bool(table.rows), 3 if has_names else min(2, search.count_known(table.header))

    search = how.header_search()
    tables, sheets = read_workbook(data, how.file_name, search, how.sheet)
    if not tables:
        raise _no_characters_error(how)
    best = max(tables, key=score)
    rosters = [str(each.sheet) for each in tables if score(each) == score(best)]
    return _OpenedFile(best, sheets=sheets, rosters=rosters)


def _read_nested(table: Table, how: ImportOptions) -> ParsedFile:
    """Each problem suggests a mapping, since columns often cannot express nested fields."""
    remedy = Remedy("mapping", purpose="read fields within fields")
    try:
        parsed = RosterReader(table, how).read()
    except StatwrightError as error:
        raise BadImportError(
            "These records cannot be read:", error.problems, remedy=remedy
        ) from None
    parsed.problems = [structs.replace(p, remedy=p.remedy or remedy) for p in parsed.problems]
    if parsed.unused_columns:
        parsed.notices.append("A mapping can read fields within fields, and lists of them.")
    return parsed
