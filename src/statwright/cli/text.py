"""Lay out lines of text in terminal columns, wide characters included.

Styles travel as noncharacters, which `output` turns into escape codes. No real escape code is
ever let through, so nobody's name or ruleset can drive the terminal.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import zip_longest

_PLAIN, _BOLD, _DIM, _RED, _GREEN, _YELLOW = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"
STYLE_CODES = {_PLAIN: 0, _BOLD: 1, _DIM: 2, _RED: 31, _GREEN: 32, _YELLOW: 33}
# A space at which no line is broken.
TIE = "\ufdd6"
_UNSTYLED = dict.fromkeys(map(ord, STYLE_CODES)) | {ord(TIE): " "}
_GAP = "  "
_NARROWEST_COLUMN = 8


def bold(text: str) -> str:
    return _styled(_BOLD, text)


def dim(text: str) -> str:
    return _styled(_DIM, text)


def red(text: str) -> str:
    return _styled(_RED, text)


def green(text: str) -> str:
    return _styled(_GREEN, text)


def yellow(text: str) -> str:
    return _styled(_YELLOW, text)


def _styled(style: str, text: str) -> str:
    return text and f"{style}{text}{_PLAIN}"


def unbroken(text: str) -> str:
    return text.replace(" ", TIE)


def screen_width() -> int:
    """The terminal's columns, within what reads well. A pipe or a file gets 80."""
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return min(max(columns or 80, 40), 120)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text.translate(_UNSTYLED))


def pad(text: str, columns: int, align: str = "<") -> str:
    fill = " " * (columns - width(text))
    return fill + text if align == ">" else text + fill


def heading(title: str, columns: int = 0) -> list[str]:
    """A title with a rule after it, across the columns or the screen."""
    columns = columns or screen_width()
    *earlier, last = wrap(bold(title), columns)
    rule = "─" * (columns - width(last) - 1)
    return [*earlier, f"{last} {dim(rule)}".rstrip()]


def bar(share: Fraction, columns: int) -> str:
    """A bar for a share from 0 to 1, to the nearest half column."""
    whole, half = divmod(round(share * columns * 2), 2)
    return "█" * whole + "▌" * half


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def wrap(text: str, columns: int = 0, first: str = "", rest: str | None = None) -> list[str]:
    """Lines that fit the columns, or the screen. `first` and `rest` start them."""
    rest = " " * width(first) if rest is None else rest
    room = max((columns or screen_width()) - max(width(first), width(rest)), 2)
    lines = [line for each in text.expandtabs(4).split("\n") for line in _filled(each, room)]
    return [(rest if number else first) + line for number, line in enumerate(_restyled(lines))]


def _filled(paragraph: str, room: int) -> Iterator[str]:
    if width(paragraph) <= room:
        yield paragraph
        return
    line, used = "", 0
    for space, word in re.findall("( *)([^ ]+)", paragraph):
        for piece in _pieces(word, room):
            if line and used + len(space) + width(piece) > room:
                yield line
                line, used, space = "", 0, ""
            line, used, space = line + space + piece, used + len(space) + width(piece), ""
    yield line


def _pieces(word: str, room: int) -> Iterable[str]:
    """A word that is too long for a line is broken wherever it must be."""
    return [word] if width(word) <= room else word


def _restyled(lines: list[str]) -> Iterator[str]:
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
    """Aligned columns: `align` has `<` or `>` for each. The widest wrap if they must to fit."""
    body = [*([[dim(each) for each in headings]] if any(headings) else []), *rows]
    widths = [max(map(_widest_line, cells)) for cells in zip_longest(*body, fillvalue="")]
    gaps = len(_GAP) * (sum(map(bool, widths)) - 1)
    widths = _narrowed(widths, (columns or screen_width()) - len(indent) - gaps)
    sides = align.ljust(len(widths), "<")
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


def _narrowed(widths: list[int], room: int) -> list[int]:
    cap = min(max(widths, default=0), room)
    while cap > _NARROWEST_COLUMN and sum(min(each, cap) for each in widths) > room:
        cap -= 1
    return [min(each, max(cap, _NARROWEST_COLUMN)) for each in widths]


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """The blocks that have any lines, with a blank line between them."""
    return [line for block in map(list, blocks) if block for line in ["", *block]][1:]
