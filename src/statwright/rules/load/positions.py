"""Find where each key stands in a TOML text, which `tomllib` does not tell."""

import re
import tomllib
from collections import Counter
from typing import NamedTuple

from statwright.language.values import fold

_TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\n]*|[\w+:-]+|\S''',
    re.DOTALL,
)
# What is written for one character of a text in double quotes.
_CHARACTER = re.compile(r"(?:\\\s*\n\s*)?(\\u.{4}|\\U.{8}|\\.|.)", re.DOTALL)
_OPENING = re.compile("(\"\"\"|''')\n?|[\"']")


class Span(NamedTuple):
    """Offsets in the text, in code points."""

    start: int
    end: int


class KeyPositions:
    """The text must be valid TOML. A list's tables are numbered from 1, as in `example.2.name`."""

    def __init__(self, text: str) -> None:
        self._text = text
        # The next is last.
        self._tokens = [each for each in _TOKEN.finditer(text) if each[0][0] != "#"][::-1]
        self._keys: dict[str, Span] = {}
        self._strings: dict[str, Span] = {}
        self._repeats: Counter[str] = Counter()
        table = ""
        while self._tokens:
            if self._skip("["):
                table = self._read_heading()
            else:
                self._read_value(self._read_key(table))

    def find(self, key: str, column: int = 0) -> Span | None:
        """The word at that column of the key's text, or the key, or else what would hold it."""
        key = fold(key)
        if column and key in self._strings:
            return self._word_at(self._strings[key], column)
        while key and key not in self._keys:
            key = key.rpartition(".")[0]
        return self._keys.get(key)

    def _word_at(self, string: Span, column: int) -> Span:
        opening = _OPENING.match(self._text, string.start)
        assert opening
        first, last = opening.end(), string.end - len(opening[0].strip())
        starts = [*range(first, last)]
        if opening[0][0] == '"':
            starts = [each.start(1) for each in _CHARACTER.finditer(self._text, first, last)]
        if column > len(starts):
            return Span(last, string.end)
        return word_at(self._text, starts[column - 1])

    def _skip(self, mark: str) -> bool:
        return bool(self._tokens and self._tokens[-1][0] == mark and self._tokens.pop())

    def _read_heading(self) -> str:
        repeats = self._skip("[")
        start, table = self._tokens[-1].start(), self._read_key("", repeats=repeats)
        if repeats:
            self._repeats[table] += 1
            table = f"{table}.{self._repeats[table]}"
            self._skip("]")
        self._keys[table] = Span(start, self._tokens.pop().start() - repeats)
        return table

    def _read_key(self, path: str, *, repeats: bool = False) -> str:
        while True:
            token = self._tokens.pop()
            name = tomllib.loads(f"x = {token[0]}")["x"] if token[0][0] in "\"'" else token[0]
            path = f"{path}.{fold(name)}" if path else fold(name)
            self._keys.setdefault(path, Span(*token.span()))
            more = self._skip(".")
            if path in self._repeats and (more or not repeats):
                path = f"{path}.{self._repeats[path]}"
            if not more:
                self._skip("=")
                return path

    def _read_value(self, path: str) -> None:
        token, count = self._tokens.pop(), 0
        if token[0] == "{":
            self._keys.setdefault(path, Span(*token.span()))
            while not self._skip("}"):
                self._read_value(self._read_key(path))
                self._skip(",")
        elif token[0] == "[":
            while not self._skip("]"):
                self._read_value(f"{path}.{(count := count + 1)}")
                self._skip(",")
        elif token[0][0] in "\"'":
            self._strings[path] = Span(*token.span())
        else:
            # A decimal or a date is several tokens.
            while self._tokens and re.fullmatch(
                r" ?(\.|[\d+:-]\S*)", self._text[token.end() : self._tokens[-1].end()]
            ):
                token = self._tokens.pop()


def word_at(text: str, offset: int) -> Span:
    found = re.compile(r"\w+|.?").match(text, offset)
    return Span(*found.span()) if found else Span(offset, offset)
