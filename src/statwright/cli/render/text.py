"""Lay out lines of text in terminal columns, wide characters included.

Styles travel as noncharacters, which `output` turns into escape codes. No real escape code is
ever let through, so nobody's name or ruleset can drive the terminal.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import zip_longest

_PLAIN, _BOLD, _DIM, _RED, _GREEN, _YELLOW = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"
STYLE_CODES = {_PLAIN: 0, _BOLD: 1, _DIM: 2, _RED: 31, _GREEN: 32, _YELLOW: 33}
# A space at which no line is broken.
_NO_BREAK_SPACE = "\ufdd6"
UNSTYLED = dict.fromkeys(map(ord, STYLE_CODES)) | {ord(_NO_BREAK_SPACE): " "}
# Our own symbols, which are measured without loading a table of all of Unicode.
_ONE_CELL = dict.fromkeys(map(ord, "─│┼█▌░═●▲▼▶·–—−×↑↓→…°’"))
_GAP = "  "
_NARROWEST_COLUMN = 8


def _styled(style: str, text: str) -> str:
    return text and f"{style}{text}{_PLAIN}"


bold = partial(_styled, _BOLD)
dim = partial(_styled, _DIM)
red = partial(_styled, _RED)
green = partial(_styled, _GREEN)
yellow = partial(_styled, _YELLOW)


def non_breaking(text: str) -> str:
    return text.replace(" ", _NO_BREAK_SPACE)


def screen_width() -> int:
    """The terminal's columns, within what reads well. A pipe or a file gets 80."""
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return min(max(columns or 80, 40), 120)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    if (text := text.translate(UNSTYLED)).translate(_ONE_CELL).isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad(text: str, columns: int, align: str = "<") -> str:
    fill = " " * (columns - width(text))
    return fill + text if align == ">" else text + fill


def heading(title: str, columns: int = 0) -> list[str]:
    """A title with a rule after it, across the columns or the screen."""
    columns = columns or screen_width()
    *earlier, last = wrap(bold(title), columns)
    rule = "─" * (columns - width(last) - 1)
    return [*earlier, f"{last} {dim(rule)}".rstrip()]


def section(title: str, lines: list[str]) -> list[str]:
    """The lines under a heading, or nothing if there are none."""
    return lines and heading(title) + lines


def bar(share: Fraction, columns: int) -> str:
    """A bar for a share from 0 to 1, to the nearest half column."""
    whole, half = divmod(round(share * columns * 2), 2)
    return "█" * whole + "▌" * half


def wrap(text: str, columns: int = 0, first: str = "", rest: str | None = None) -> list[str]:
    """Lines that fit the columns, or the screen. `first` and `rest` start them."""
    rest = " " * width(first) if rest is None else rest
    columns = columns or screen_width()
    room = max(columns - width(rest), 2)
    opening, *others = text.expandtabs(4).split("\n")
    lines = [*_wrap_paragraph(opening, room, width(first) - width(rest))]
    lines += [line for paragraph in others for line in _wrap_paragraph(paragraph, room, 0)]
    return [
        (rest if number else first) + line
        for number, line in enumerate(_carry_styles_over_lines(lines))
    ]


def wrap_all(texts: Iterable[str], first: str = "", rest: str | None = None) -> list[str]:
    """`wrap` each text that is not empty."""
    return [line for text in texts if text for line in wrap(text, first=first, rest=rest)]


def _wrap_paragraph(paragraph: str, room: int, used: int) -> Iterator[str]:
    """`used` is how much less room the first line has than the others."""
    if used + width(paragraph) <= room:
        yield paragraph
        return
    line = ""
    for space, word in re.findall("( *)([^ ]+)", paragraph.rstrip(" ")):
        for piece in _split_long_word(word, room - max(used, 0) * (not line)):
            if used + len(space) + width(piece) > room:
                if line:
                    yield line
                    line, used = "", 0
                space = ""
            line, used, space = line + space + piece, used + len(space) + width(piece), ""
    yield line


def _split_long_word(word: str, room: int) -> Iterable[str]:
    """A word that is too long for a line breaks after a `|` or a comma, or else anywhere."""
    if width(word) <= room:
        return [word]
    parts = re.split("(?<=[|,])", word)
    return [piece for part in parts for piece in ([part] if width(part) <= room else part)]


def _carry_styles_over_lines(lines: list[str]) -> Iterator[str]:
    """Close a style at the end of each line and open it on the next, so that lines stand alone."""
    style = ""
    for line in lines:
        line = style + line
        style = "".join(re.findall(f"[{_BOLD}-{_YELLOW}]", line.rpartition(_PLAIN)[2]))
        yield line + _PLAIN if style else line


def table(
    rows: Iterable[Sequence[str]],
    headings: Sequence[str] = (),
    align: str = "",
    indent: str = "",
    columns: int = 0,
) -> list[str]:
    """Aligned columns: `align` has `<` for text and `>` for figures. Only text wraps to fit."""
    body = [*([[dim(each) for each in headings]] if any(headings) else []), *rows]
    widths = [max(map(_widest_line, cells)) for cells in zip_longest(*body, fillvalue="")]
    gaps = len(_GAP) * (sum(map(bool, widths)) - 1)
    sides = align.ljust(len(widths), "<")
    widths = _shrink_columns(widths, sides, (columns or screen_width()) - len(indent) - gaps)
    lines = []
    for row in body:
        wrapped = [_cell_lines(cell, room) for cell, room in zip(row, widths, strict=False)]
        for cells in zip_longest(*wrapped, fillvalue=""):
            padded = (pad(*each) for each in zip(cells, widths, sides, strict=False) if each[1])
            lines.append((indent + _GAP.join(padded)).rstrip())
    return lines


def _widest_line(cell: str) -> int:
    return max(map(width, cell.split("\n")))


def _cell_lines(cell: str, room: int) -> list[str]:
    return [cell] if "\n" not in cell and width(cell) <= room else wrap(cell, room)


def _shrink_columns(widths: list[int], sides: str, room: int) -> list[int]:
    """The widest columns of text give way first."""
    for cap in range(max(room, _NARROWEST_COLUMN), _NARROWEST_COLUMN - 1, -1):
        capped = [w if s == ">" else min(w, cap) for w, s in zip(widths, sides, strict=False)]
        if sum(capped) <= room:
            break
    return capped


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """The blocks that have any lines, with a blank line between them."""
    return [line for block in map(list, blocks) if block for line in ["", *block]][1:]
