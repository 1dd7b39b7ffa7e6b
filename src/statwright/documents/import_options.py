"""What the user said about how to read a file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from statwright.character.record import Record
from statwright.documents.limits import IMPORT_CHARACTERS
from statwright.documents.mapping.shipped import MappingFile
from statwright.documents.parsed_file import OnProgress, PoolMeaning
from statwright.documents.roster.column_match import key_for_heading
from statwright.documents.roster.columns import LEADING_COLUMNS
from statwright.documents.roster.formula_map import columns_named
from statwright.documents.roster.grid import HeaderSearch
from statwright.errors import LimitError
from statwright.facade.character import Game

# What the column of names may be headed, the first choice first.
NAME_HEADINGS = ("name", "character_name", "character")

_T = TypeVar("_T")


class ImportOptions(Struct, kw_only=True):
    file_name: str
    find_game: Callable[[str], Game]
    # For the rows that name none.
    game: Game | None = None
    method: str = "entered"
    options: Sequence[str] = ()
    # A formula over the columns, by the key that it fills.
    formulas: Mapping[str, str] = {}
    ignore: Sequence[str] = ()
    pools: PoolMeaning | None = None
    seed: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    mapping: MappingFile | None = None
    progress: OnProgress = lambda _done, _total: None
    # The character that one of this name would replace.
    replaced: Callable[[str], Record | None] = lambda _name: None

    def with_progress(self, characters: Sequence[_T]) -> Iterator[_T]:
        """Each of the file's rows or records, with progress told after it."""
        if len(characters) > IMPORT_CHARACTERS:
            raise LimitError(f"An import has at most {IMPORT_CHARACTERS:,} characters.")
        for done, each in enumerate(characters, 1):
            yield each
            self.progress(done, len(characters))

    def header_search(self) -> HeaderSearch:
        """A heading is known if any roster may have it, a formula reads it, or the game has it."""
        named = {*LEADING_COLUMNS, *NAME_HEADINGS}.union(
            *map(columns_named, self.formulas.values())
        )
        rules = self.game.ruleset.base if self.game else None
        return HeaderSearch(
            lambda heading: heading in named or bool(rules and key_for_heading(rules, heading)),
            self.header_row,
        )
