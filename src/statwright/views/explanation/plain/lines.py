"""Write a working out as one line, in pieces that a page or a terminal can style."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.phrases import join_words, upper_first
from statwright.views.explanation.context import ExplainedValue
from statwright.views.explanation.plain.working import Parts, Phrase, Precedence, Sum, Term, Working


class Piece(Struct, frozen=True):
    """Without its labels and notes, a line of numbers is arithmetic that comes out right."""

    kind: Literal["label", "value", "note", "words"]
    text: str


class Line(Struct):
    """One value in plain words."""

    key: str
    label: str
    value: Value
    # Such as `Constitution 13 + Mod 6 × (Level 5 − 1) = 37`.
    text: str
    pieces: list[Piece]


def write_line(subject: ExplainedValue, working: Working, origin: str = "") -> Line:
    """`origin` stands in for the working of a value that has none."""
    if origin:
        value = _value_text(working.value) or "Blank"
        pieces = [Piece("value", value), Piece("note", f", {origin}")]
    else:
        pieces = list(_LineWriter(subject.stat).pieces(working, alone=True))
    if not isinstance(working, Term):
        pieces += [Piece("words", " = "), Piece("value", _value_text(working.value))]
    if said := _reason_texts([reason for each in working.walk() for reason in each.because]):
        pieces.append(Piece("note", f", because {join_words(said)}"))
    text = "".join(piece.text for piece in pieces)
    return Line(subject.public_key, subject.label, subject.value, text, pieces)


def field_line(key: str, label: str, value: Value, text: str) -> Line:
    return Line(key, label, value, text, [Piece("value", text)])


def _reason_texts(reasons: list[Working]) -> list[str]:
    """Of `below 14`, `below 5` and `below 2`, as a chain of `if`s tests them, only the last."""
    said = {}
    for reason in reasons:
        claim = text = _LineWriter().text((reason,))
        match reason:
            case Phrase(parts=[*start, Term() as end]) if (
                end.is_constant and " is not " not in start
            ):
                claim = _LineWriter().text(tuple(start))
        said[claim] = text
    return list(said.values())


def _value_text(value: Any) -> str:
    text = show_value(value)
    return text if isinstance(value, str) else text.replace("-", "−")


class _LineWriter:
    """A part goes by its short label, such as `Mod`, straight after a mention of its stat."""

    def __init__(self, stat: str = "") -> None:
        self._last_stat = stat

    def text(self, parts: Parts) -> str:
        return "".join(piece.text for piece in self._write_parts(parts))

    def pieces(self, working: Working, *, alone: bool = False) -> Iterator[Piece]:
        match working:
            case Term():
                yield from self._write_term(working, working.value, alone)
            case Phrase():
                yield from self._write_parts(working.parts)
            case Sum():
                for index, (sign, term) in enumerate(working.terms):
                    yield from self._write_addend(sign == "-", term, first=not index)

    def _write_parts(self, parts: Parts) -> Iterator[Piece]:
        before = " "
        for part in parts:
            if isinstance(part, str):
                yield Piece("words", before := part)
            else:
                # Straight after a word, a negative number or a fraction needs no brackets.
                after_word = before[-2:-1].isalpha() and part.is_constant
                yield from self.pieces(part, alone=after_word)

    def _write_addend(self, minus: bool, term: Working, *, first: bool) -> Iterator[Piece]:
        negative = isinstance(term, Term) and (term.amount or term.is_constant) and term.value < 0
        if minus != negative:
            yield Piece("words", "minus " if first else " − ")
        elif not first:
            yield Piece("words", " + ")
        if isinstance(term, Term):
            yield from self._write_term(term, -term.value if negative else term.value, False)
        else:
            yield from self._write_parts(term.bracketed(Precedence.PRODUCT))

    def _write_term(self, term: Term, value: Any, alone: bool) -> Iterator[Piece]:
        label = term.part if term.part and term.stat == self._last_stat else term.label
        text = _value_text(value) or "blank"
        if label:
            self._last_stat = term.stat
            yield Piece("label", f"{upper_first(label)} ")
        signed = not isinstance(value, str) and not text.replace(".", "").isalnum()
        if label[-1:].isdigit() or (signed and not alone):
            text = f"({text})"
        yield Piece("value", text)
        if term.note:
            yield Piece("note", f" ({_LineWriter().text(term.note)})")
