"""Cuts an expression into tokens, one at a time, since dice are read letter by letter."""

import re
from fractions import Fraction
from typing import Any

from statwright import limits
from statwright.errors import ExpressionError, LimitError
from statwright.language.operators import ARITHMETIC, COMPARISONS, simplest
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.tree import Number
from statwright.language.values import caseless

INFIX_WORDS = frozenset({"and", "or", "in", "then", "else"})
KEYWORDS = INFIX_WORDS | {"if", "not", "true", "false"}

SPACE = r"\s*+(?:\#[^\n]*+\s*+)*+"
# `\w` leaves out combining marks, so take everything past ASCII and let `name_key` judge it.
_LETTERS = r"(?:\w+|[^\x00-\x7f\s−–×÷≥≤≠])"
_QUOTED = r"`(?:[^`]|``)++`"
_NAME = rf"(?:[^\W\d_]{_LETTERS}*+|{_QUOTED})(?:\.(?:{_LETTERS}++|{_QUOTED}))*+"
# `d20kh1` is dice and `d20_bonus` a name. After `dF` more is asked, as words begin that way.
_DICE = (
    r"[dD](?:[%{(]|(?i:[0-9]++(?:k[hl]?|d[hl]?|p[hl]|r[or]?|min?|max?|cs|[ex0-9])*+"
    r"|f(?:(?:k[hl]|d[hl]|p[hl]|x)[0-9]*+|(?:[kde]|r[or]?|min?|max?|cs)(?:[0-9]++|(?=[-<>=(])))*+)"
    rf"(?!\.?{_LETTERS}|\.`))"
)
# A `word` is the commonest sort of name, which needs no closer look.
_TOKEN = regex(
    rf"""{SPACE}(?:
        (?P<symbol>[-+%(),−–×]|[=<>]=?|\*\*?|//?|!=|\[\[|\]\])
      | (?P<number>[0-9]++(?:\.[0-9]+)?|\.[0-9]+)
      | (?P<word>[a-ce-z][a-z_]*+(?![^ (),]))
      | (?P<end>\Z)
      | (?P<dice>{_DICE})
      | (?P<name>{_NAME})
      | (?P<text>'(?:[^']|'')*+'|"(?:[^"]|"")*+")
      | (?P<label>\[[^\[\]]*\])
      | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_RESPELLED = {"−": "-", "–": "-", "×": "*", "[[": "(", "]]": ")"}
_KINDS = {each: each for each in (*KEYWORDS, *ARITHMETIC, *COMPARISONS, "**", *"=(),")} | _RESPELLED
_GROUPS = ("", "symbol", "number", "name", "end", "dice", "name", "text", "label", "stray")
_PART = regex(rf"{_QUOTED}|[^`]+")


class Scanner:
    """Holds the current token.

    `kind` is the name of its group in the pattern above, or the token itself for a symbol or
    a keyword. `start` and `end` are offsets into the text.
    """

    __slots__ = ("depth", "end", "is_typed", "kind", "start", "text", "token")
    start: int
    token: str

    def __init__(self, text: str, offset: int = 0, is_typed: bool = False) -> None:
        self.text, self.end, self.depth, self.is_typed = text, offset, 0, is_typed
        self.advance()

    def advance(self) -> None:
        # The pattern has a case for every character.
        found: Any = _TOKEN.match(self.text, self.end)
        self.start, self.end = found.span(group := found.lastindex)
        self.token = token = found[group]
        self.kind: str = _KINDS.get(token.lower(), _GROUPS[group])

    def resume(self, offset: int) -> None:
        """Move to the first token at or after the offset."""
        self.end = offset
        self.advance()

    def peek(self) -> "Scanner":
        return Scanner(self.text, self.end)

    def error(self, reason: str, offset: int | None = None) -> ExpressionError:
        return ExpressionError(reason, 1 + (self.start if offset is None else offset), self.text)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.EXPRESSION_DEPTH:
            raise LimitError(
                f"The expression is nested past the limit of {limits.EXPRESSION_DEPTH} levels deep."
            )

    def name_key(self) -> str:
        """The current token as a name."""
        token = self.token
        if token.isascii() and "`" not in token:
            return token.lower()
        parts = []
        for part in _PART.finditer(token):
            if part[0].startswith("`"):
                parts.append(part[0][1:-1].replace("``", "`"))
                continue
            for offset, letter in enumerate(part[0], self.start + part.start()):
                if letter != "." and not f"a{letter}".isidentifier():
                    raise self.error(
                        f"A name cannot hold {letter!r} unless it is in `backticks`.", offset
                    )
            parts.append(part[0])
        return caseless("".join(parts))


def read_number(digits: str) -> Number:
    if len(digits) > limits.STORED_DIGITS < sum(map(str.isdigit, digits)):
        raise LimitError(f"A number is past the limit of {limits.STORED_DIGITS} digits.")
    return simplest(Fraction(digits)) if "." in digits else int(digits)
