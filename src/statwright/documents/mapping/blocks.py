"""Cut a text into stat blocks and their paragraphs, whatever broke its lines or marked it up."""

import html
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from statwright.documents.mapping.paths import StepBudget
from statwright.documents.mapping.patterns import Pattern, Vocabulary, Words
from statwright.documents.mapping.spec import ProseSpec

_LINE_BREAKS = re.compile(r"<br ?/?>|</(?:p|div|h[1-6]|li|tr)>", re.IGNORECASE)
# With any code that is too long to be a letter's, which `html.unescape` may fail on.
_TAGS = re.compile(r"</?[A-Za-z][^<>]{0,200}>|&#[0-9]{9,}")
_LINKS = re.compile(r"\[([^\[\]]{1,200})\]\([^()]{0,500}\)")
_MARKS = str.maketrans(
    {"*": "", "_": "", "\\": "", "|": " ", "\u00ad": "", "\ufb01": "fi", "\ufb02": "fl"}
    | dict.fromkeys("\v\f\x85\u2028\u2029", "\n")
)
# `Fire Breath (Recharge 5-6). It exhales`
_TITLED = re.compile(
    r"(?P<title>(?P<name>[^\W\d_][^.:;()]{0,50})(?:\([^()]{1,80}\) ?){0,2})\.(?: |$)"
)
# The end of a line that comes before a title's brackets, or inside them.
_BROKEN_TITLE = re.compile(r"\r?\n(?=\(?[^()\n.:]{0,80}\)\.)")
_SMALL_WORD = 4
# No heading is longer, and no more of a line is needed to tell how it starts.
_LINE_START = 120
_STEPS_A_LINE = 20


class Paragraph(NamedTuple):
    # Empty in the block's head.
    section: str
    title: str
    text: str


class Block(NamedTuple):
    name: str
    paragraphs: list[Paragraph]


class _Line(NamedTuple):
    text: str
    is_heading: bool
    follows_gap: bool


def _plain_text(text: str) -> str:
    """Without its HTML, and Markdown's links, emphasis and table bars."""
    text = _LINKS.sub(r"\1", _TAGS.sub(" ", _LINE_BREAKS.sub("\n", text)))
    return html.unescape(text).translate(_MARKS)


def _lines(text: str, budget: StepBudget) -> Iterator[_Line]:
    gap = True
    for raw in io.StringIO(_BROKEN_TITLE.sub(" ", _plain_text(text)), newline=None):
        budget.spend(_STEPS_A_LINE, raw)
        line = " ".join(raw.lstrip("#>•-: \t").split())
        # A dash before a digit is a minus, and no bullet.
        if raw.lstrip()[:1] == "-" and raw.lstrip()[1:2].isdecimal():
            line = f"-{line}"
        if line:
            yield _Line(line, raw.lstrip("> ").startswith("#"), gap)
        gap = not line


def _title_of(line: str) -> re.Match[str] | None:
    """A title has capitals on its first and last words, and on every long one."""
    if not (found := _TITLED.match(line)):
        return None
    words = found["name"].split()
    capitals = (words[0], words[-1], *(each for each in words if len(each) > _SMALL_WORD))
    return None if any(each[0].islower() for each in capitals) else found


def paragraphs_of(section: str, title: str, text: str, budget: StepBudget) -> list[Paragraph]:
    """A record's text, in which a line with a title of its own starts another paragraph."""
    found: list[tuple[str, list[str]]] = [(title, [])]
    for line in _lines(text, budget):
        if section and found[-1][1] and (titled := _title_of(line.text)):
            found.append((titled["title"].strip(), [line.text[titled.end() :]]))
        else:
            found[-1][1].append(line.text)
    return [Paragraph(section, called, " ".join(lines)) for called, lines in found]


class BlockCutter:
    def __init__(self, spec: ProseSpec, vocabulary: Vocabulary, budget: StepBudget) -> None:
        self._vocabulary, self._budget = vocabulary, budget
        # Several patterns are tried on each line in turn.
        self._words = lru_cache(1)(lambda text: Words(text, vocabulary.means, budget))
        self._starts, self._head, self._breaks, self._skip = (
            Pattern(each, vocabulary) for each in (spec.starts, spec.head, spec.breaks, spec.skip)
        )
        self._headings = {k: Pattern(each.heading, vocabulary) for k, each in spec.sections.items()}

    def blocks(self, text: str) -> list[Block]:
        """Each starts with its name, a line that `starts` matches, and a line of its head."""
        lines = list(_lines(text, self._budget))
        starts = [
            n
            for n in range(len(lines) - 2)
            if self._begins(self._starts, lines[n + 1]) and self._begins(self._head, lines[n + 2])
        ]
        return [
            Block(lines[start].text, self._paragraphs(lines[start + 1 : end]))
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=False)
        ]

    def _begins(self, pattern: Pattern, line: _Line) -> bool:
        return pattern.match(self._words(line.text[:_LINE_START]), 0) is not None

    def _paragraphs(self, lines: list[_Line]) -> list[Paragraph]:
        # The heading of the next group of blocks may stand before its first name.
        while (
            len(lines) > 1 and lines[-2].text.endswith(".") and not set(".:") & set(lines[-1].text)
        ):
            lines.pop()
        found: list[tuple[str, str, list[str]]] = []
        section, last, in_list = "", "", False
        for line in lines:
            if section and self._begins(self._skip, line):
                continue
            if heading := self._heading(line):
                section, last = heading, ""
                continue
            if line.is_heading:
                break
            is_head = not section and self._begins(self._head, line)
            # A list has no stop at its end, and its last item may look like a title.
            ends_list = in_list and (
                line.text.endswith(").") or not line.text.endswith(".") or ". " in line.text
            )
            may_start = line.follows_gap or ends_list or not section or last[-1:] in ".:!"
            if may_start and not is_head and found and (titled := _title_of(line.text)):
                section = section or next(iter(self._headings), "")
                found.append((section, titled["title"].strip(), [line.text[titled.end() :]]))
                in_list = False
            elif is_head or not last:
                found.append((section, "", [line.text]))
            else:
                in_list = in_list or self._begins(self._breaks, line)
                self._continue(found[-1][2], line.text)
            last = line.text
        return [Paragraph(section, title, " ".join(text).strip()) for section, title, text in found]

    def _heading(self, line: _Line) -> str:
        """A heading's word can also be the end of a broken sentence, which then has its stop."""
        if line.text.endswith("."):
            return ""
        return next((k for k, each in self._headings.items() if self._begins(each, line)), "")

    def _continue(self, pieces: list[str], line: str) -> None:
        """A word that was hyphenated at the end of a line is mended, if it is a known one."""
        if not (pieces[-1].endswith("-") and pieces[-1][-2:-1].isalnum()):
            pieces.append(line)
            return
        self._budget.spend(text=pieces[-1])
        halves = re.split(r"\W", pieces[-1][-40:-1])[-1], re.split(r"\W", line[:40])[0]
        is_one_word = "".join(halves).lower() in self._vocabulary.known
        pieces[-1] = pieces[-1][: -1 if is_one_word else None] + line
