"""The column in which our own rosters carry the gaps of printed numbers."""

import re

from statwright.character.build.printed import PREFIX, Gap
from statwright.character.state import State
from statwright.documents.quotes import shortened
from statwright.errors import InputError
from statwright.rules.model.inputs import plain_signs

GAPS = "printed_gaps"

_GAP = re.compile(r"(\S.{0,200}?) ?([+-][0-9]{1,30})")


def write_gaps(state: State) -> str:
    """Such as `ac +2, hp.max +48`."""
    gaps = state.record.printed.items()
    return ", ".join(f"{key} {gap:+}" for key, gap in gaps if key in state.values)


def read_gaps(cell: str) -> dict[str, Gap]:
    """The gaps, as values to be typed."""
    gaps = {}
    for part in filter(None, map(str.strip, re.split("[,;]", plain_signs(cell)))):
        if not (found := _GAP.fullmatch(part)):
            raise InputError(f"'{shortened(part)}' is not a key and its gap, such as 'speed +5'.")
        gaps[PREFIX + found[1]] = Gap(int(found[2]))
    return gaps
