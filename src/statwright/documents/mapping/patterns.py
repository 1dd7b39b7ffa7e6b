"""Patterns over the words of a text, such as `<cone|line> [of {feet:#} ft]`.

Regular expressions are not used for this, since nothing can stop one that backtracks. Here every
word that is looked at is paid for from the file's budget.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from statwright.documents.limits import PATTERN_BRANCHES, PATTERN_DEPTH, PATTERN_SKIP
from statwright.documents.mapping.paths import StepBudget
from statwright.documents.quotes import shorten
from statwright.errors import InputError

STOP = "."
_WORD = r"[0-9]+(?:,[0-9]{3}(?![0-9]))*|[^\W\d_]+(?:'[^\W\d_]+)?|\S"
_WORDS = re.compile(_WORD)
_PATTERN_PIECES = re.compile(r"\.\.\.|\$\w+|\{[@\w.]+:|" + _WORD)
_PLAIN_SIGNS = str.maketrans("−–—‐‑’‘\u00a0", "-----'' ")
_ITEMS_A_STEP, _MOST_OPENERS = 20, 200
_CLOSERS = {"<": ">", "[": "]", "{": "}"}


class Words:
    """A text as lower-case words and signs, each replaced by what it `means`. It ends in a stop."""

    def __init__(self, text: str, means: Mapping[str, str], budget: StepBudget) -> None:
        budget.spend(1, text)
        self.text = text = text.translate(_PLAIN_SIGNS)
        self._means, self.budget = means, budget
        self.words: list[str] = []
        self._spans: list[tuple[int, int]] = []
        for found in _WORDS.finditer(text):
            budget.spend(1)
            word, (start, end) = found[0].lower(), found.span()
            if word == STOP and self.words and (whole := self._written(-1) + STOP) in means:
                word, start = whole, self._spans.pop()[0]
                self.words.pop()
            self.words.append(means.get(word, word))
            self._spans.append((start, end))
        if self.words[-1:] != [STOP]:
            self.words.append(STOP)
            self._spans.append((len(text), len(text)))

    def _written(self, place: int) -> str:
        return self.text[slice(*self._spans[place])].lower()

    def quote(self, start: int, end: int) -> str:
        text = self.text[self._spans[start][0] : self._spans[end - 1][1]] if start < end else ""
        self.budget.spend(text=text)
        return text

    def value(self, start: int, end: int) -> str:
        """As it is written, unless it is one word that means another, or a number with commas."""
        if end - start == 1 and ("," in self.words[start] or self._written(start) in self._means):
            return self.words[start].replace(",", "")
        return self.quote(start, end)


class _Alternatives(NamedTuple):
    ways: list["_Sequence"]
    # The words and wildcards with which it can start, and "" if it can match no words.
    openers: frozenset[str]
    # The name under which what it matches is kept.
    name: str = ""
    # With `&` it must come next, and with `!` it must not. Neither uses up any word.
    ahead: str = ""

    def may_start(self, word: str) -> bool:
        openers = self.openers
        if word in openers or "" in openers or _ANY in openers:
            return True
        return _NUMBER in openers and _fits(_NUMBER, word)


# These are never words of a text, in which each of their signs stands alone.
_NUMBER, _ANY, _SKIP = "##", "**", "..."
_WILDCARDS = {"#": _NUMBER, "*": _ANY, "...": _SKIP}
_NOT_WORDS = frozenset(_WILDCARDS.values())
_Sequence: TypeAlias = list[str | _Alternatives]
# Where a match ends, and where each of its named parts starts and ends.
_Progress: TypeAlias = tuple[int, dict[str, tuple[int, int]]]


def _alternatives(ways: list[_Sequence]) -> _Alternatives:
    openers: set[str] = set()
    for way in ways:
        for item in (each for each in way if isinstance(each, str) or not each.ahead):
            first = {_ANY if item == _SKIP else item} if isinstance(item, str) else item.openers
            openers |= first - {""}
            if "" not in first:
                break
        else:
            openers.add("")
    few = openers if len(openers) <= _MOST_OPENERS else {_ANY} | (openers & {""})
    return _Alternatives(ways, frozenset(few))


class Match(NamedTuple):
    end: int
    parts: dict[str, str]


class Vocabulary:
    """What the patterns of one mapping share."""

    def __init__(self, phrases: Mapping[str, str], means: Mapping[str, str]) -> None:
        self.means = means
        # Every word that some pattern has.
        self.known: set[str] = set(means)
        self._phrases: dict[str, _Alternatives] = {}
        for name, text in phrases.items():
            self._phrases[name] = self.parse(text)

    def parse(self, text: str) -> _Alternatives:
        pieces = _PATTERN_PIECES.findall(text)
        try:
            return self._choice(iter(pieces), "", 0)
        except InputError as error:
            raise error.with_prefix(f"'{shorten(text)}' is not a pattern") from None

    def _choice(self, pieces: Iterator[str], closer: str, depth: int) -> _Alternatives:
        if depth > PATTERN_DEPTH:
            raise InputError(f"Brackets go at most {PATTERN_DEPTH} deep.")
        ways: list[_Sequence] = [[]]
        for piece in pieces:
            if piece == closer:
                return _alternatives(ways)
            if piece == "|":
                ways.append([])
            else:
                ways[-1].append(self._item(piece, pieces, depth))
        if closer:
            raise InputError(f"A '{closer}' is missing.")
        return _alternatives(ways)

    def _item(self, piece: str, pieces: Iterator[str], depth: int) -> str | _Alternatives:
        if piece in "&!" and next(pieces, "") == "<":
            return self._choice(pieces, ">", depth + 1)._replace(ahead=piece)
        if piece[0] in _CLOSERS:
            inner = self._choice(pieces, _CLOSERS[piece[0]], depth + 1)
            return _alternatives(inner.ways + [[]] * (piece == "["))._replace(name=piece[1:-1])
        if piece in _WILDCARDS:
            return _WILDCARDS[piece]
        if piece[0] == "$" and piece[1:] in self._phrases:
            return self._phrases[piece[1:]]
        if piece[0] in "$&!>]}":
            raise InputError(f"'{piece}' is out of place, or is no phrase that comes before it.")
        self.known.add(word := piece.lower())
        return self.means.get(word, word)


class Pattern:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._whole = vocabulary.parse(text)

    def match(self, text: Words, start: int) -> Match | None:
        """The first way in which it matches at least one word from `start`."""
        text.budget.spend(1)
        if not self._whole.may_start(text.words[start]):
            return None
        for end, parts in _branches(self._whole, text.words, (start, {}), text.budget, 0):
            if end > start:
                return Match(end, {name: text.value(*span) for name, span in parts.items()})
        return None


def _matches(
    items: _Sequence,
    first: int,
    words: list[str],
    so_far: _Progress,
    budget: StepBudget,
    depth: int,
) -> Iterator[_Progress]:
    """Each way in which the items from `first` on can match, the shortest skip first."""
    budget.spend(1 + len(items) // _ITEMS_A_STEP)
    if depth > PATTERN_BRANCHES:
        raise InputError(f"A pattern has at most {PATTERN_BRANCHES} brackets and skips in a row.")
    at, parts = so_far
    for place in range(first, len(items)):
        item, word = items[place], words[at] if at < len(words) else ""
        if isinstance(item, _Alternatives) and not (item.ahead or item.may_start(word)):
            return
        if isinstance(item, _Alternatives) or item == _SKIP:
            for each in _branches(item, words, (at, parts), budget, depth + 1):
                yield from _matches(items, place + 1, words, each, budget, depth + 1)
            return
        if not _fits(item, word):
            return
        at += 1
    yield at, parts


def _branches(
    item: str | _Alternatives, words: list[str], so_far: _Progress, budget: StepBudget, depth: int
) -> Iterator[_Progress]:
    at, parts = so_far
    if isinstance(item, str):
        for end in range(at, min(at + PATTERN_SKIP, len(words))):
            yield end, parts
            if words[end] == STOP:
                return
        return
    if item.ahead:
        tried = _branches(item._replace(ahead=""), words, so_far, budget, depth)
        if (next(tried, None) is not None) == (item.ahead == "&"):
            yield so_far
        return
    budget.spend(1 + len(item.ways) // _ITEMS_A_STEP)
    word = words[at] if at < len(words) else ""
    for way in item.ways:
        # Most are ruled out by their first word.
        if way and type(first := way[0]) is str and first != word and first not in _NOT_WORDS:
            continue
        for end, found in _matches(way, 0, words, so_far, budget, depth):
            yield end, found | {item.name: (at, end)} if item.name else found


def _fits(item: str, word: str) -> bool:
    if item == _NUMBER:
        return "0" <= word[:1] <= "9"
    return word not in ("", STOP) if item == _ANY else word == item
