"""Look at a file before it is imported."""

from typing import TYPE_CHECKING

from statwright.facade.game import Game
from statwright.service.files import imports
from statwright.service.ledger import Session
from statwright.service.operation import change, query
from statwright.views.history.step_kind import StepKind

if TYPE_CHECKING:
    from statwright.documents.roster.preview import Columns


class Imports(Session):
    import_file = imports.import_file
    import_bytes = change(
        StepKind(
            "import", did="was imported", cause="imported", said_in_full=True, sets_inputs=True
        ),
        replays=False,
    )(imports.import_bytes)

    @query()
    def import_columns(
        self,
        data: bytes,
        file_name: str,
        ruleset: str | Game | None = None,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
    ) -> "Columns":
        """A roster's sheets, first rows and columns, with the key that each column would fill."""
        from statwright.documents.import_formats import open_file
        from statwright.documents.roster.grid import Table
        from statwright.documents.roster.instructions import Instructions
        from statwright.documents.roster.preview import Columns, preview

        find_game = self.games_now().game
        game = find_game(ruleset) if isinstance(ruleset, str) else ruleset
        how = Instructions(find_game=find_game, game=game, header_row=header_row)
        opened = open_file(data, file_name, how, encoding=encoding, sheet=sheet, mapping=None)
        if isinstance(opened.content, Table):
            return preview(opened.content, opened.sheets, how)
        return Columns()
