"""The column in which our own rosters carry the gaps of printed numbers."""

import re

from statwright.character.build.printed import PREFIX, PrintedOffset, is_printable
from statwright.character.record import number_from_stored
from statwright.character.state import State
from statwright.documents.quotes import shorten
from statwright.errors import InputError
from statwright.language.values import show_signed
from statwright.rules.model.inputs import plain_signs, read_number

GAPS_COLUMN = "printed_gaps"

_GAP = re.compile(r"(\S.{0,200}?) ?([+-][0-9./]{1,62})")


def write_gaps(state: State) -> str:
    """Such as `ac +2, hp.max +48`."""
    return ", ".join(
        f"{key} {show_signed(number_from_stored(gap))}"
        for key, gap in state.record.printed.items()
        if key in state.values and is_printable(state.program.definitions[key])
    )


def read_gaps(cell: str) -> dict[str, PrintedOffset]:
    """The gaps, as values to be typed."""
    gaps = {}
    for part in filter(None, map(str.strip, re.split("[,;]", plain_signs(cell)))):
        if not (found := _GAP.fullmatch(part)) or (size := read_number(found[2])) is None:
            raise InputError(f"'{shorten(part)}' is not a key and its gap, such as 'speed +5'.")
        gaps[PREFIX + found[1]] = PrintedOffset(size)
    return gaps
