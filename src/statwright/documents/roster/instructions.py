"""What the user said about how to read a roster."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from statwright.character.record import Record
from statwright.documents.intake import Pools
from statwright.documents.roster.column_match import key_of
from statwright.documents.roster.columns import LEADING
from statwright.documents.roster.formula_map import columns_named
from statwright.documents.roster.grid import HeaderSearch
from statwright.facade.game import Game

# What the column of names may be headed, the first choice first.
NAME_HEADINGS = ("name", "character_name", "character")


class Instructions(Struct, kw_only=True):
    find_game: Callable[[str], Game]
    # For the rows that name none.
    game: Game | None = None
    method: str = "entered"
    options: Sequence[str] = ()
    # A formula over the columns, by the key that it fills.
    formulas: Mapping[str, str] = {}
    ignore: Sequence[str] = ()
    pools: Pools | None = None
    seed: int | None = None
    header_row: int | None = None
    # The character that one of this name would replace.
    replaced: Callable[[str], Record | None] = lambda _name: None

    def header_search(self) -> HeaderSearch:
        """A heading is known if any roster may have it, a formula reads it, or the game has it."""
        named = {*LEADING, *NAME_HEADINGS}.union(*map(columns_named, self.formulas.values()))
        rules = self.game.ruleset.base if self.game else None
        return HeaderSearch(
            lambda heading: heading in named or bool(rules and key_of(rules, heading)),
            self.header_row,
        )
