"""Characters, blank sheets and rulebooks out to files. `imports` is the way in."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from msgspec import Struct

from statwright.documents.files import FileName, atomic_write
from statwright.errors import StatwrightError
from statwright.service.parameters import ALL, GameOrId, Who
from statwright.service.roster.bestiary import Bestiary, creatures

if TYPE_CHECKING:
    from statwright.documents.export_formats import Document


class Exported(Struct):
    file: str
    format: str
    names: list[str]
    # What the file could not carry or show.
    notices: list[str]


class Exports(Bestiary):
    def export(
        self,
        path: FileName,
        who: Who = ALL,
        *,
        paper: str = "a4",
        cards: bool = False,
        bestiary: bool = False,
        force: bool = False,
    ) -> Exported:
        """The format follows the extension. Only with `force` is a file replaced."""
        draw = partial(self.export_bytes, who=who, paper=paper, cards=cards, bestiary=bestiary)
        return self._export_to(path, force, draw)

    def export_bytes(
        self,
        format: str,
        who: Who = ALL,
        *,
        paper: str = "a4",
        cards: bool = False,
        bestiary: bool = False,
    ) -> "Document":
        """`format` is an extension, such as `pdf`. This touches no file but the campaign."""
        from statwright.documents.export_formats import render

        chosen = creatures(self, who) if bestiary else self.snapshot(who)
        characters = [saved.character for saved in chosen]
        return render(characters, format, paper=paper, cards=cards)

    def export_blank(
        self,
        path: FileName,
        ruleset: GameOrId,
        *,
        options: Sequence[str] = (),
        paper: str = "a4",
        force: bool = False,
    ) -> Exported:
        """A sheet to fill in by hand, or a roster with only its header."""
        draw = partial(self.export_blank_bytes, ruleset=ruleset, options=options, paper=paper)
        return self._export_to(path, force, draw)

    def export_blank_bytes(
        self, format: str, ruleset: GameOrId, *, options: Sequence[str] = (), paper: str = "a4"
    ) -> "Document":
        from statwright.documents.export_formats import render_blank

        return render_blank(self.resolve(ruleset), format, options=options, paper=paper)

    def export_book(
        self, path: FileName, ruleset: GameOrId, *, paper: str = "a4", force: bool = False
    ) -> Exported:
        """The rules in plain words, as HTML or PDF."""
        draw = partial(self.export_book_bytes, ruleset=ruleset, paper=paper)
        return self._export_to(path, force, draw, PurePath(path).suffix.removeprefix("."))

    def export_book_bytes(self, format: str, ruleset: GameOrId, *, paper: str = "a4") -> "Document":
        from statwright.analysis.chance_tables import ranked_chances
        from statwright.documents.export_formats import render_book
        from statwright.views.rulebook.book import make_rulebook

        game = self.resolve(ruleset)
        game.ruleset.vet_options()
        try:
            chances, notices = ranked_chances(game), []
        except StatwrightError as error:
            chances, notices = [], [f"The book has no tables of chances. {error}"]
        book = render_book(make_rulebook(game.ruleset, chances), format, paper)
        return book._replace(notices=notices + book.notices)

    def _export_to(
        self,
        path: FileName,
        force: bool,
        draw: Callable[[str], "Document"],
        format: str | None = None,
    ) -> Exported:
        from statwright.documents.export_formats import format_of_path

        with atomic_write(path, campaign=self.path, force=force) as draft:
            document = draw(format_of_path(path) if format is None else format)
            draft.write_bytes(document.data)
        return Exported(str(path), document.format, document.names, document.notices)
