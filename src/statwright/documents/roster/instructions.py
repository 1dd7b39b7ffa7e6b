"""What the user said about how to read a roster."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from statwright.documents.intake import Pools
from statwright.documents.roster.formula_map import columns_named
from statwright.documents.roster.grid import spelling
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

    def is_header(self, spellings: set[str]) -> bool:
        """The header is the row that has the column of names."""
        for key, text in self.formulas.items():
            if spelling(key) == "name":
                return spelling(text) in spellings or not spellings.isdisjoint(columns_named(text))
        return not spellings.isdisjoint(NAME_HEADINGS)
