"""Numbers as spreadsheets write them, in any country."""

import re
from decimal import Decimal
from functools import lru_cache

from statwright.errors import InputError
from statwright.language.syntax.tree import Number
from statwright.language.values import show_value
from statwright.rules.model.inputs import read_number

_GROUPED = re.compile(r"[+\-−]?[1-9][0-9]{0,2}([.,'’ \xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*")
_DECIMAL_COMMA = re.compile(r"[+\-−]?[0-9]+,[0-9]+")
# A larger exponent is how Excel shows a number whose last digits it has dropped.
_SCIENTIFIC = re.compile(r"[+-]?[0-9](\.[0-9]{1,20})?[eE][+-]0?[0-9]")
# As a stat block prints it: `68 (8d10 + 24)`.
_WITH_REMARK = re.compile(r"([+\-−]?[0-9]+) ?\([^()]*\)")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９＋－．／", "0123456789+-./")
_LONGEST = 100


# A roster repeats a few numbers many times.
@lru_cache(maxsize=4096)
def parse_cell_number(
    text: str, decimal_points: bool, whole: bool = False, drop_remark: bool = True
) -> Number | str:
    """The number in a cell, or else its text. One that could be two numbers is refused.

    `decimal_points` says that `1.250` can only be one and a quarter, and `whole` that `1,250`
    cannot be. With `drop_remark`, a remark in brackets after it is left off.
    """
    if drop_remark and (found := _WITH_REMARK.fullmatch(text)):
        text = found[1]
    if len(text) > _LONGEST:
        return text
    digits = text = text.translate(_FULL_WIDTH)
    if (grouped := _GROUPED.fullmatch(text)) and not (decimal_points and grouped[1] == "."):
        digits = text.replace(grouped[1], "")
        small = read_number(text.replace(",", "."))
        if small is not None and (small.denominator == 1 or not whole):
            # Only some decimals can be written so that they look like no thousands.
            other = show_value(small) if text.endswith("0") else f"{digits}/1000"
            raise InputError(f"'{text}' can be read in two ways. Write {digits} or {other}.")
    elif _SCIENTIFIC.fullmatch(text):
        digits = f"{Decimal(text):f}"
    elif _DECIMAL_COMMA.fullmatch(text):
        digits = text.replace(",", ".")
    return text if (number := read_number(digits)) is None else number
