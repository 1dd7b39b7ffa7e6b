"""What an operation's parameters mean beyond their types, as `Annotated` metadata."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Struct

from statwright.facade.character import Game

MOST_ROWS = 1_000


class Param(Struct, frozen=True):
    # Its name in the API and in a step's fields, where that differs from the library's.
    called: str = ""
    about: str = ""
    # What it names. A player can name only their own character, and their own game.
    names: Literal["", "character", "characters", "game"] = ""
    # A player can also name whomever they see in their fight.
    in_sight: bool = False
    # Only the GM can give it. This ends the sentence "Only the GM can".
    gm_only: str = ""
    # The API does not take it, as for a path on this machine.
    local: bool = False
    # The range that the API allows.
    least: int | None = None
    most: int | None = None


class Everyone(Enum):
    # As a recording spells it, which no name can be.
    ALL = "\0all"


ALL = Everyone.ALL
IN_SIGHT = Param(in_sight=True)
LOCAL = Param(local=True)

# One character: a name, or a permanent id.
One: TypeAlias = Annotated[str | int, Param(names="character")]
# Several: also `Ada,Bo`, `@group`, a list of any of these, or ALL.
Who: TypeAlias = Annotated[One | Sequence[One] | Everyone, Param(names="characters")]
Typed: TypeAlias = Mapping[str, Any] | None
Seed = Annotated[int | None, Param(about="Repeats the dice.", gm_only="choose a seed")]
Revision = Annotated[int | None, Param(about="Refuse if there has been a change since.")]
GameOrId = Annotated[str | Game, Param(about="A bundled or stored game's id.", names="game")]
RowLimit = Annotated[int, Param(least=0, most=MOST_ROWS)]
PageSize = Annotated[int | None, Param(least=0, most=MOST_ROWS)]
Offset = Annotated[int, Param(least=0)]
