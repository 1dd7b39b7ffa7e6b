"""Look at a file before it is imported."""

from typing import TYPE_CHECKING

from statwright.errors import FileError
from statwright.facade.game import Game
from statwright.service.ledger import Session

if TYPE_CHECKING:
    from statwright.documents.roster.preview import Columns


def import_columns(
    session: Session,
    data: bytes,
    file_name: str,
    ruleset: str | Game,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> "Columns":
    """A roster's columns, each with a few of its cells and the key that it would fill."""
    from statwright.documents.import_formats import Opened, open_file
    from statwright.documents.roster.grid import HeaderTest, Table
    from statwright.documents.roster.instructions import NAME_HEADINGS
    from statwright.documents.roster.preview import Columns, preview

    game = session.games_now().game(ruleset) if isinstance(ruleset, str) else ruleset

    def opened(is_header: HeaderTest) -> Opened:
        how = {"encoding": encoding, "sheet": sheet}
        return open_file(data, file_name, game, is_header, mapping=None, **how)

    try:
        content = opened(lambda spellings: not spellings.isdisjoint(NAME_HEADINGS)).content
    except FileError as error:
        if error.problem.kind != "missing":
            raise
        # Which column holds the names is one of the things to be chosen.
        content = opened(lambda _: True).content
    return preview(content, game) if isinstance(content, Table) else Columns()
