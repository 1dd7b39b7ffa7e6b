"""Import a file: look at its columns, bring it in, and watch it arrive."""

from msgspec import Struct
from pydantic import BaseModel, Field

from statwright.errors import InputError
from statwright.service.campaign import Campaign
from statwright.service.files.imports import Imported
from statwright.web.api.operations import Arguments, adapter_for
from statwright.web.api.routes import ApiRoutes
from statwright.web.web_user import GM, WebUser

api = ApiRoutes("Files")


class ImportProgress(Struct):
    """Both are 0 until the file has been opened, and once the import is over."""

    done: int = 0
    total: int = 0


# The imports that are under way, by ticket.
_under_way: dict[str, ImportProgress] = {}


class ImportQuery(BaseModel):
    map: list[str] = Field([], description="KEY=FORMULA, over the columns.")
    column: list[str] = Field(
        [], description="KEY=HEADING reads it as that alone; =HEADING skips it."
    )
    ticket: str = Field("", description="Any text, by which to ask for progress.")


@adapter_for(Campaign.import_bytes, ImportQuery)
def import_characters(user: WebUser, query: ImportQuery, given: Arguments) -> Imported:
    """The file's `characters`, as one step. A bad row stops it, unless `skip_bad` is given."""
    matched = [_split_assignment(each) for each in query.column if each]
    formulas = [*map(_split_assignment, query.map), *(pair for pair in matched if pair[0])]
    given["ignore"] = [*given["ignore"], *(heading for _, heading in matched)]

    def progress(done: int, total: int) -> None:
        _under_way[query.ticket] = ImportProgress(done, total)

    try:
        return user.campaign.import_bytes(
            **given, formulas=_refuse_repeated_keys(formulas), progress=progress
        )
    finally:
        _under_way.pop(query.ticket, None)


@api("GET /import/progress")
def import_progress(user: GM, ticket: str) -> ImportProgress:
    """How many characters the import with this `ticket` has read."""
    return _under_way.get(ticket, ImportProgress())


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
