"""Import a file: look at its columns, bring it in, and watch it arrive."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Query
from msgspec import Struct

from statwright.documents.parsed_file import PoolMeaning, Progress
from statwright.documents.roster.preview import Columns
from statwright.errors import InputError
from statwright.service.files.imports import Existing, Imported
from statwright.web.api.routes import TAKES_A_FILE, ApiRoutes, QueryList, Upload, file_name_only
from statwright.web.web_user import GM

FileName = Annotated[str, Query(description="The file's name, whose extension gives the format.")]

api = ApiRoutes("Files")


class ImportProgress(Struct):
    """Both are 0 until the file has been opened, and once the import is over."""

    done: int = 0
    total: int = 0


# The imports that are under way, by ticket.
_under_way: dict[str, ImportProgress] = {}


@api("POST /import", "imported", openapi_extra=TAKES_A_FILE)
def import_characters(
    user: GM,
    data: Upload,
    name: FileName,
    ruleset: str | None = None,
    method: str | None = None,
    option: QueryList = None,
    map: Annotated[list[str] | None, Query(description="KEY=FORMULA, over the columns.")] = None,
    ignore: QueryList = None,
    column: Annotated[
        list[str] | None,
        Query(description="KEY=HEADING reads it as that alone; =HEADING skips it."),
    ] = None,
    existing: Existing = "refuse",
    pools: PoolMeaning | None = None,
    bestiary: bool = False,
    mapping: Annotated[str | None, Query(description="A mapping's TOML, for JSON records.")] = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    skip_bad: bool = False,
    seed: int | None = None,
    dry_run: bool = False,
    ticket: Annotated[str, Query(description="Any text, by which to ask for progress.")] = "",
) -> Imported:
    """The file's `characters`, as one step. A bad row stops it, unless `skip_bad` is given."""
    matched = [_split_assignment(each) for each in column or [] if each]
    formulas = [
        *(_split_assignment(each) for each in map or []),
        *(pair for pair in matched if pair[0]),
    ]
    with _track_progress(ticket) as progress:
        return user.campaign.import_bytes(
            data,
            file_name_only(name),
            ruleset=ruleset,
            method=method,
            options=option or (),
            formulas=_refuse_repeated_keys(formulas),
            ignore=[*(ignore or ()), *(heading for _, heading in matched)],
            existing=existing,
            pools=pools,
            bestiary=bestiary,
            mapping=mapping,
            encoding=encoding,
            sheet=sheet,
            header_row=header_row,
            skip_bad=skip_bad,
            seed=seed,
            dry_run=dry_run,
            progress=progress,
        )


@api("POST /import/columns", "columns", openapi_extra=TAKES_A_FILE)
def import_columns(
    user: GM,
    data: Upload,
    name: FileName,
    ruleset: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Columns:
    """A roster's `columns`, each with the key that it would fill. Nothing is changed."""
    return user.campaign.import_columns(
        data, file_name_only(name), ruleset, encoding=encoding, sheet=sheet, header_row=header_row
    )


@api("GET /import/progress", "advance")
def import_progress(user: GM, ticket: str) -> ImportProgress:
    """How many characters the import with this `ticket` has read."""
    return _under_way.get(ticket, ImportProgress())


@contextmanager
def _track_progress(ticket: str) -> Iterator[Progress]:
    try:
        yield lambda done, total: _under_way.update({ticket: ImportProgress(done, total)})
    finally:
        _under_way.pop(ticket, None)


def _split_assignment(typed: str) -> tuple[str, str]:
    key, equals, formula = typed.partition("=")
    if not equals:
        raise InputError(f"'{typed}' is not KEY=FORMULA.")
    return key.strip(), formula


def _refuse_repeated_keys(pairs: list[tuple[str, str]]) -> dict[str, str]:
    formulas: dict[str, str] = {}
    for key, formula in pairs:
        if key in formulas:
            raise InputError(f"'{key}' is given twice. Fill it from one column.")
        formulas[key] = formula
    return formulas
